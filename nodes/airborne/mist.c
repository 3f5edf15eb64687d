/* How spray that is fast and nearly alone breaks up into mist, by the thresholds of Pahi's section
 * 4.2. docs/papers.md lists where we read them otherwise. */
#include "nodes/airborne/airborne.h"

#define NEAR 5 /* radii, within which a drop's pieces take after its neighbours */

enum {
    MOST_NEAR = 50
};

typedef struct neighbourhood {
    size_t count;
    double position[MOST_NEAR][3];
    float velocity[MOST_NEAR][3];
} neighbourhood;

/* Finds a drop's neighbours among the spray of its own tile, including the drop itself. */
static void find_neighbours(const brine_probe *probe, size_t drop, size_t end,
                            neighbourhood *found) {
    const brine_state *state = &probe->solver->state;
    const brine_bucket *bucket = airborne_bucket(probe);
    float reach = NEAR * brine_column(bucket, AIRBORNE_RADIUS)[drop] / (float)state->voxel;
    found->count = 0;
    BRINE_EACH_VECTOR (i, end) {
        vfloat square = {0};
        BRINE_EACH_AXIS (axis) {
            const float *column = brine_column(bucket, (size_t)axis);
            square += (vload(column + i) - column[drop]) * (vload(column + i) - column[drop]);
        }
        vint is_near = vwithin(i, end) & (square < reach * reach) &
                       (vload(brine_column(bucket, AIRBORNE_IS_SPRAY) + i) > 0);
        for (unsigned rest = vbits(is_near); rest && found->count < MOST_NEAR;
             rest &= rest - 1, found->count++) {
            size_t other = i + (size_t)__builtin_ctz(rest);
            for (int axis = 0; axis < 3; axis++) {
                found->position[found->count][axis] = brine_state_coordinate(
                    state, probe->tile, axis, brine_column(bucket, (size_t)axis)[other]);
                found->velocity[found->count][axis] =
                    brine_column(bucket, BRINE_VELOCITY + (size_t)axis)[other];
            }
        }
    }
}

/* Gives each fragment the neighbours' mean velocity, weighted by inverse distance. */
static void take_after(const neighbourhood *near, airborne_fragments *fragments) {
    for (size_t i = 0; i < fragments->samples.count; i++) {
        double sum[3] = {0}, total = 1e-30;
        for (size_t k = 0; k < near->count; k++) {
            double square = 1e-12;
            for (int axis = 0; axis < 3; axis++)
                square += pow(fragments->samples.at[axis][i] - near->position[k][axis], 2);
            double weight = 1 / sqrt(square);
            total += weight;
            for (int axis = 0; axis < 3; axis++)
                sum[axis] += weight * near->velocity[k][axis];
        }
        for (int axis = 0; axis < 3; axis++)
            fragments->velocity[axis][i] = (float)(sum[axis] / total);
    }
}

static bool atomise_drop(const brine_probe *probe, size_t particle, size_t end, float clearance) {
    const brine_bucket *bucket = airborne_bucket(probe);
    airborne_drop drop = {.radius = brine_column(bucket, AIRBORNE_RADIUS)[particle],
                          .seed = brine_particle_id(bucket, particle)};
    airborne_fragments fragments;
    neighbourhood near;
    for (int axis = 0; axis < 3; axis++) {
        drop.position[axis] = brine_state_coordinate(&probe->solver->state, probe->tile, axis,
                                                     brine_column(bucket, (size_t)axis)[particle]);
        drop.velocity[axis] = brine_column(bucket, BRINE_VELOCITY + (size_t)axis)[particle];
    }
    find_neighbours(probe, particle, end, &near);
    AIRBORNE(break_up)((const airborne *)probe->solver, &drop, clearance, false, &fragments);
    take_after(&near, &fragments);
    brine_column(bucket, AIRBORNE_RADIUS)[particle] = 0;
    return AIRBORNE(add_fragments)(probe, &drop, false, &fragments);
}

/* If any drop holds, `values` is left with their clearances. */
static bool judge(const brine_probe *probe, size_t first, const brine_samples *samples, bool *holds,
                  float *values) {
    const brine_bucket *bucket = airborne_bucket(probe);
    for (size_t i = 0; i < samples->count; i++) {
        holds[i] = brine_column(bucket, AIRBORNE_IS_SPRAY)[first + i] > 0;
        values[i] = airborne_speed(probe->solver, brine_column(bucket, BRINE_VELOCITY)[first + i],
                                   brine_column(bucket, BRINE_VELOCITY + 1)[first + i],
                                   brine_column(bucket, BRINE_VELOCITY + 2)[first + i]);
    }
    if (!AIRBORNE(require)(probe, AIRBORNE_MIST + MIST_SPEED, samples, values, 1, holds) ||
        !AIRBORNE(require)(probe, AIRBORNE_MIST + MIST_AGE, samples,
                           brine_column(bucket, AIRBORNE_AGE) + first, 1, holds) ||
        !AIRBORNE(require)(probe, AIRBORNE_MIST + MIST_NEIGHBOURS, samples,
                           brine_column(bucket, AIRBORNE_NEIGHBOURS) + first, -1, holds))
        return false;
    return !memchr(holds, true, samples->count) ||
           (AIRBORNE(require)(probe, AIRBORNE_MIST + MIST_WHERE, samples, NULL, -1, holds) &&
            brine_probe_floats(probe, AIRBORNE_COLLIDER, samples, values) &&
            AIRBORNE(require)(probe, AIRBORNE_MIST + MIST_CLEARANCE, samples, values, 1, holds));
}

static bool atomise_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {user, tile, worker, error};
    size_t end = airborne_bucket(&probe)->count;
    for (size_t first = 0; first < end; first += BRINE_CELLS) {
        brine_samples samples;
        bool holds[BRINE_CELLS];
        float clearances[BRINE_CELLS];
        brine_samples_of_particles(&probe, first, end, &samples);
        if (!judge(&probe, first, &samples, holds, clearances))
            return false;
        for (size_t i = 0; i < samples.count; i++)
            if (holds[i] && !atomise_drop(&probe, first + i, end, clearances[i]))
                return false;
    }
    airborne_remove_marked(&probe);
    return true;
}

BRINE_PHASE(airborne_atomise) {
    return !((const airborne *)solver)->options->has_mist ||
           brine_try_tiles(&solver->state.tiles, atomise_tile, solver, error);
}
