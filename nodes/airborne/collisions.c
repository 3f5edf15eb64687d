/* Collisions between mist drops whose paths cross in the coming substep. A drop collides with at
 * most one other, of its own tile. The boundary of reflexive separation is from Ashgriz and Poo
 * (1990), and that of stretching separation from Brazier-Smith et al. (1972). The satellite drops
 * are our own model. */
#include "nodes/airborne/airborne.h"

#include "engine/base/waves.h"
#include "engine/spatial/bins.h"

#define LIGAMENT 0.3  /* the most of the drops' overlapping parts that is drawn out between them */
#define SMALLEST 0.25 /* of the mist's radius: no satellite is smaller */

enum {
    SLICES = 128, /* along x */
    MOST_SATELLITES = 3
};

/* ---- One collision ---- */

/* These two give the Weber number above which the drops separate again. `ratio` is the smaller
 * radius over the larger. `miss` is the impact parameter: the miss distance over the sum of the
 * radii. */

static double reflexive_threshold(double ratio, double miss) {
    double x = miss * (1 + ratio) / 2, cube = ratio * ratio * ratio;
    double large = 2 * (1 - x) * (1 - x) * sqrt(brine_max(1 - x * x, 0)) - 1;
    double small = 2 * (ratio - x) * (ratio - x) * sqrt(brine_max(ratio * ratio - x * x, 0)) - cube;
    double rebound = cube * cube * large + small, merged = cbrt(1 + cube);
    return rebound > 0 ? 3 * ratio * (1 + cube) * (1 + cube) *
                             (7 * merged * merged - 4 * (1 + ratio * ratio)) / rebound
                       : INFINITY;
}

static double stretching_threshold(double ratio, double miss) {
    double inverse = 1 / ratio;
    return 4.8 * inverse * (inverse * inverse - 2.4 * inverse + 2.7) / (miss * miss + 1e-30);
}

typedef struct collision {
    const brine_probe *probe;
    size_t particles[2];
    airborne_drop drops[2]; /* as they touch, the larger first */
    double volumes[2], seconds;
} collision;

static void read_drops(collision *job) {
    const brine_bucket *bucket = airborne_bucket(job->probe);
    for (int k = 0; k < 2; k++) {
        airborne_drop *drop = &job->drops[k];
        drop->radius = brine_column(bucket, AIRBORNE_RADIUS)[job->particles[k]];
        drop->seed = brine_particle_id(bucket, job->particles[k]);
        job->volumes[k] = airborne_volume(drop->radius);
        for (int axis = 0; axis < 3; axis++) {
            drop->velocity[axis] =
                brine_column(bucket, BRINE_VELOCITY + (size_t)axis)[job->particles[k]];
            drop->position[axis] =
                job->seconds * drop->velocity[axis] +
                brine_state_coordinate(&job->probe->solver->state, job->probe->tile, axis,
                                       brine_column(bucket, (size_t)axis)[job->particles[k]]);
        }
    }
}

/* Moves the drops back along their new paths to the start of the substep, and stores them. */
static void write_drops(const collision *job) {
    const brine_state *state = &job->probe->solver->state;
    const brine_bucket *bucket = airborne_bucket(job->probe);
    for (int k = 0; k < 2; k++) {
        const airborne_drop *drop = &job->drops[k];
        brine_column(bucket, AIRBORNE_RADIUS)[job->particles[k]] =
            (float)cbrt(job->volumes[k] / airborne_volume(1));
        for (int axis = 0; axis < 3; axis++) {
            brine_column(bucket, BRINE_VELOCITY + (size_t)axis)[job->particles[k]] =
                drop->velocity[axis];
            brine_column(bucket, (size_t)axis)[job->particles[k]] =
                (float)((drop->position[axis] - job->seconds * drop->velocity[axis] -
                         brine_state_coordinate(state, job->probe->tile, axis, 0)) /
                        state->voxel);
        }
    }
}

/* Scales their velocities about that of their centre of mass. */
static void keep_motion(collision *job, double share) {
    double weight = job->volumes[1] / (job->volumes[0] + job->volumes[1]);
    for (int axis = 0; axis < 3; axis++) {
        float *large = &job->drops[0].velocity[axis], *small = &job->drops[1].velocity[axis];
        double loss = (1 - share) * (*small - *large);
        *large += (float)(weight * loss);
        *small -= (float)((1 - weight) * loss);
    }
}

static void merge(collision *job) {
    keep_motion(job, 0);
    double *at = job->drops[0].position, whole = job->volumes[0] + job->volumes[1];
    for (int axis = 0; axis < 3; axis++)
        at[axis] += (job->drops[1].position[axis] - at[axis]) * job->volumes[1] / whole;
    job->volumes[0] = whole;
    job->volumes[1] = 0;
}

/* The ligament takes the same volume from each, and breaks into equal drops, whose velocities lie
 * evenly between theirs. `excess` is the Weber number over its threshold. */
static bool shed_satellites(collision *job, double excess, double miss) {
    const airborne *self = (const airborne *)job->probe->solver;
    double taken = LIGAMENT * (1 - 1 / excess) * (1 - miss) * job->volumes[1];
    double fitting = 2 * taken / airborne_volume(SMALLEST * self->options->mist.radius);
    int count = (int)brine_min(brine_min(self->split_share * MOST_SATELLITES, excess / 2), fitting);
    for (int i = 0; i < count; i++) {
        const airborne_drop *ends = job->drops;
        airborne_drop drop = {
            .radius = cbrt(2 * taken / count / airborne_volume(1)),
            .seed = brine_random_bits(
                ends[0].seed ^ brine_solver_seed(&self->solver, job->probe->tile), (uint64_t)i)};
        float share = (float)(i + 1) / (float)(count + 1);
        for (int axis = 0; axis < 3; axis++) {
            drop.velocity[axis] =
                ends[0].velocity[axis] + share * (ends[1].velocity[axis] - ends[0].velocity[axis]);
            drop.position[axis] = ends[0].position[axis] +
                                  share * (ends[1].position[axis] - ends[0].position[axis]) -
                                  job->seconds * drop.velocity[axis];
        }
        if (!AIRBORNE(add)(job->probe, &drop, false))
            return false;
    }
    for (int k = 0; count && k < 2; k++)
        job->volumes[k] -= taken;
    return true;
}

static bool resolve(collision *job) {
    double apart[3], closing[3], across[3];
    read_drops(job);
    const airborne_drop *large = &job->drops[0], *small = &job->drops[1];
    for (int axis = 0; axis < 3; axis++) {
        apart[axis] = small->position[axis] - large->position[axis];
        closing[axis] = (double)small->velocity[axis] - large->velocity[axis];
    }
    brine_cross(apart, closing, across);
    double speed = brine_length(closing), ratio = small->radius / large->radius;
    double miss = brine_min(brine_length(across) / (speed * (large->radius + small->radius)), 1);
    double weber = 2 * small->radius * speed * speed / BRINE_CAPILLARITY;
    double reflexive = reflexive_threshold(ratio, miss),
           stretching = stretching_threshold(ratio, miss);
    if (weber > reflexive) {
        keep_motion(job, -sqrt(1 - reflexive / weber));
    } else if (weber > stretching) {
        double least_miss = miss * sqrt(stretching / weber);
        keep_motion(job, (miss - least_miss) / (1 - least_miss));
    } else {
        merge(job);
    }
    double excess = weber / brine_min(reflexive, stretching);
    if (excess > 1 && !shed_satellites(job, excess, miss))
        return false;
    write_drops(job);
    return true;
}

/* ---- Sweep and prune along x. Lengths are in voxels, and paths are relative to the mean. ---- */

enum {
    START = 0, /* a sweep's arrays */
    PATH = 3,
    RADIUS = 6, /* negative once it has collided */
    ARRAYS
};

typedef struct sweep {
    size_t count;
    uint32_t starts[SLICES + 2]; /* by the least x that a drop reaches */
    uint32_t *particles;
    float *arrays[ARRAYS];
} sweep;

static size_t slice_at(float x) {
    return (size_t)brine_clamp((x + 1) * (SLICES / 10.0F), 0, SLICES - 1);
}

static size_t first_slice(const float values[ARRAYS]) {
    return slice_at(values[START] + fminf(values[PATH], 0) - values[RADIUS]);
}

static void read_path(const brine_probe *probe, size_t i, const float mean[3],
                      float values[ARRAYS]) {
    const brine_bucket *bucket = airborne_bucket(probe);
    float per_voxel = (float)(1 / probe->solver->state.voxel),
          scale = per_voxel * (float)probe->solver->step;
    values[RADIUS] = brine_column(bucket, AIRBORNE_RADIUS)[i] * per_voxel;
    for (size_t axis = 0; axis < 3; axis++) {
        values[START + axis] = brine_column(bucket, axis)[i];
        values[PATH + axis] = (brine_column(bucket, BRINE_VELOCITY + axis)[i] - mean[axis]) * scale;
    }
}

static void sort_sweep(const brine_probe *probe, sweep *sweep) {
    const brine_bucket *bucket = airborne_bucket(probe);
    const float *is_spray = brine_column(bucket, AIRBORNE_IS_SPRAY);
    float mean[3] = {0}, values[ARRAYS];
    for (size_t i = 0; i < bucket->count; i++)
        for (size_t axis = 0; is_spray[i] == 0 && axis < 3; axis++)
            mean[axis] += brine_column(bucket, BRINE_VELOCITY + axis)[i] / (float)sweep->count;
    for (size_t i = 0; i < bucket->count; i++) {
        read_path(probe, i, mean, values);
        if (is_spray[i] == 0)
            brine_bins_count(sweep->starts, first_slice(values));
    }
    brine_bins_accumulate(sweep->starts, SLICES);
    for (size_t i = 0; i < bucket->count; i++) {
        if (is_spray[i] != 0)
            continue;
        read_path(probe, i, mean, values);
        uint32_t to = brine_bins_place(sweep->starts, first_slice(values));
        sweep->particles[to] = (uint32_t)i;
        for (size_t k = 0; k < ARRAYS; k++)
            sweep->arrays[k][to] = values[k];
    }
}

/* Returns the drop after `i` in the sweep that it hits first, or `i` if there is none, and sets
 * `when` to the share of the substep by then. Drops that already overlap, as the fragments of one
 * may, pass through each other. */
static size_t find_partner(const sweep *sweep, size_t i, float *when) {
    float *const *arrays = sweep->arrays;
    size_t partner = i;
    size_t end =
        sweep->starts[slice_at(arrays[START][i] + fmaxf(arrays[PATH][i], 0) + arrays[RADIUS][i]) +
                      1];
    *when = 1;
    for (size_t j = i + 1; j < end; j += BRINE_LANES) {
        vfloat other = vload(arrays[RADIUS] + j), touching = other + arrays[RADIUS][i];
        vfloat gap = -touching * touching, nearing = {0}, square = {0};
        BRINE_EACH_AXIS (axis) {
            vfloat apart = vload(arrays[START + axis] + j) - arrays[START + axis][i];
            vfloat path = vload(arrays[PATH + axis] + j) - arrays[PATH + axis][i];
            gap = vfma(apart, apart, gap);
            nearing = vfma(-apart, path, nearing);
            square = vfma(path, path, square);
        }
        vfloat overlap = nearing * nearing - square * gap;
        vint meets = vwithin(j, end) & (other > 0) & (gap > 0) & (nearing > 0) & (overlap > 0);
        for (unsigned rest = vbits(meets); rest; rest &= rest - 1) {
            int lane = __builtin_ctz(rest);
            float share = gap[lane] / (nearing[lane] + sqrtf(overlap[lane]));
            partner = share < *when ? j + (size_t)lane : partner;
            *when = fminf(share, *when);
        }
    }
    return partner;
}

static bool collide_sweep(const brine_probe *probe, sweep *sweep) {
    float *radii = sweep->arrays[RADIUS], when = 0;
    for (size_t i = 0; i < sweep->count; i++) {
        size_t j = radii[i] > 0 ? find_partner(sweep, i, &when) : i;
        if (j == i)
            continue;
        bool is_larger = radii[i] >= radii[j];
        radii[j] = -1;
        if (!resolve(&(collision){
                probe,
                {sweep->particles[is_larger ? i : j], sweep->particles[is_larger ? j : i]},
                .seconds = when * probe->solver->step}))
            return false;
    }
    return true;
}

static bool collide_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {user, tile, worker, error};
    const brine_bucket *bucket = airborne_bucket(&probe);
    sweep sweep = {0};
    for (size_t i = 0; i < bucket->count; i++)
        sweep.count += brine_column(bucket, AIRBORNE_IS_SPRAY)[i] == 0;
    if (sweep.count < 2)
        return true;
    float *values = calloc(ARRAYS * (sweep.count + BRINE_LANES), sizeof *values);
    sweep.particles = calloc(sweep.count, sizeof *sweep.particles);
    bool ok = values && sweep.particles;
    for (size_t k = 0; ok && k < ARRAYS; k++)
        sweep.arrays[k] = values + k * (sweep.count + BRINE_LANES);
    if (ok)
        sort_sweep(&probe, &sweep);
    ok = ok ? collide_sweep(&probe, &sweep) : brine_fail_memory(error);
    free(values);
    free(sweep.particles);
    airborne_remove_marked(&probe);
    return ok;
}

BRINE_PHASE(airborne_collide) {
    return !((const airborne *)solver)->options->mist.collisions ||
           brine_try_tiles(&solver->state.tiles, collide_tile, solver, error);
}
