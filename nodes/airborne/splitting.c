/* What the transitions share: their thresholds, and the birth of a drop's pieces. */
#include "nodes/airborne/airborne.h"

#define MOST_SHEAR 0.2F /* of a drop's speed: the most that its pieces differ by */

bool AIRBORNE(require)(const brine_probe *probe, size_t threshold, const brine_samples *samples,
                       const float *values, float sign, bool *holds) {
    const brine_node *node = brine_solver_node(probe->solver, threshold);
    float limits[BRINE_CELLS];
    if (!node->uniform && !brine_probe_floats(probe, threshold, samples, limits))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        float limit = node->uniform ? (float)node->value[0] : limits[i];
        holds[i] &= sign * (values ? values[i] : 0) > sign * limit;
    }
    return true;
}

void AIRBORNE(break_up)(const airborne *self, const airborne_drop *drop, double clearance,
                        bool to_spray, airborne_fragments *fragments) {
    const brine_split *split = to_spray ? (const brine_split *)&self->options->spray
                                        : (const brine_split *)&self->options->mist;
    double speed =
        brine_length((double[]){drop->velocity[0], drop->velocity[1], drop->velocity[2]});
    brine_split_drop(split, 1 + self->split_share * (brine_split_count(split, speed) - 1),
                     brine_random_bits(drop->seed, (uint64_t)self->options->spray.seed),
                     &fragments->pieces);
    if (to_spray)
        brine_separate_pieces(split, &fragments->pieces);
    fragments->samples.count = fragments->pieces.count;
    double scale = brine_clamp(0.9 * clearance / (split->spread + 1e-30), 0, drop->radius);
    for (size_t i = 0; i < fragments->pieces.count; i++) {
        fragments->samples.width[i] = 0;
        for (int axis = 0; axis < 3; axis++)
            fragments->samples.at[axis][i] =
                drop->position[axis] + scale * fragments->pieces.offset[i][axis];
    }
}

bool AIRBORNE(add)(const brine_probe *probe, const airborne_drop *drop, bool is_spray) {
    brine_state *state = (brine_state *)&probe->solver->state;
    brine_bucket *bucket = airborne_bucket(probe);
    float at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] =
            (float)((drop->position[axis] - brine_state_coordinate(state, probe->tile, axis, 0)) /
                    state->voxel);
    if (!brine_bucket_add(&state->particles, bucket, at, drop->seed & BRINE_ID_MASK))
        return brine_fail_memory(probe->error);
    for (size_t axis = 0; axis < 3; axis++)
        brine_column(bucket, BRINE_VELOCITY + axis)[bucket->count - 1] = drop->velocity[axis];
    brine_column(bucket, AIRBORNE_RADIUS)[bucket->count - 1] = (float)drop->radius;
    brine_column(bucket, AIRBORNE_IS_SPRAY)[bucket->count - 1] = is_spray;
    return true;
}

/* Only the differences between the pieces' velocities are kept. */
static void match_momentum(const airborne *self, const airborne_drop *drop,
                           airborne_fragments *fragments) {
    const float *own = drop->velocity;
    float most = MOST_SHEAR * sqrtf(own[0] * own[0] + own[1] * own[1] + own[2] * own[2]);
    float jitter = (float)self->options->spray.jitter;
    for (size_t axis = 0; axis < 3; axis++) {
        float *velocity = fragments->velocity[axis];
        double mean = 0;
        for (size_t i = 0; i < fragments->pieces.count; i++) {
            double radius = fragments->pieces.radius[i];
            velocity[i] = (float)brine_clamp(velocity[i] - own[axis], -most, most) +
                          jitter * (2 * brine_random_share(drop->seed + 1, 3 * i + axis) - 1);
            mean += radius * radius * radius * velocity[i];
        }
        for (size_t i = 0; i < fragments->pieces.count; i++)
            velocity[i] += (float)(own[axis] - mean);
    }
}

bool AIRBORNE(add_fragments)(const brine_probe *probe, const airborne_drop *drop, bool to_spray,
                             airborne_fragments *fragments) {
    const airborne *self = (const airborne *)probe->solver;
    double least = self->options->has_mist ? self->options->mist.radius : 0;
    match_momentum(self, drop, fragments);
    for (size_t i = 0; i < fragments->pieces.count; i++) {
        airborne_drop piece = {.radius = drop->radius * fragments->pieces.radius[i],
                               .seed = brine_random_bits(~drop->seed, i)};
        for (int axis = 0; axis < 3; axis++) {
            piece.position[axis] = fragments->samples.at[axis][i];
            piece.velocity[axis] = fragments->velocity[axis][i];
        }
        if (!AIRBORNE(add)(probe, &piece, to_spray && piece.radius >= least))
            return false;
    }
    return true;
}
