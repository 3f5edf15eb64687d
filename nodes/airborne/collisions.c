/* Collisions between mist drops whose paths cross in the coming substep. Two drops collide if each
 * is the first that the other would hit. The boundary of reflexive separation is from Ashgriz and
 * Poo (1990), and that of stretching separation from Brazier-Smith et al. (1972). The satellite
 * drops are our own model. */
#include "nodes/airborne/airborne.h"

#include "engine/base/waves.h"
#include "engine/spatial/bins.h"

#define LIGAMENT 0.3 /* the most of the drops' overlapping parts that is drawn out between them */
#define PARTNER_COLUMN AIRBORNE_GAIN /* both are free until the drag */
#define WHEN_COLUMN (AIRBORNE_GAIN + 1)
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

/* A drop's address is 27 times its place in its bucket, plus its tile's among those around. */
static const brine_bucket *bucket_at(const brine_probe *probe, uint32_t step) {
    const brine_state *state = &probe->solver->state;
    return &state->particles.buckets[state->tiles.around[probe->tile][step]];
}

/* Of such a tile, in voxels from the middle one's. */
static float corner_of(uint32_t step, size_t axis) {
    return 8 * ((float)(step / (axis == 0 ? 9 : axis == 1 ? 3 : 1) % 3) - 1);
}

/* Only the drops' velocities and sizes change, so none is carried through a wall. */
typedef struct collision {
    airborne_drop drops[2]; /* at the substep's start, the larger first */
    double volumes[2];
    int own; /* which of them is the tile's to change */
    size_t particle;
} collision;

static collision collision_of(const brine_probe *probe, uint32_t own, uint32_t other) {
    airborne_drop drops[2];
    for (int k = 0; k < 2; k++) {
        uint32_t step = (k ? other : own) % 27, i = (k ? other : own) / 27;
        const brine_bucket *bucket = bucket_at(probe, step);
        drops[k].radius = brine_column(bucket, AIRBORNE_RADIUS)[i];
        drops[k].seed = brine_particle_id(bucket, i);
        for (size_t axis = 0; axis < 3; axis++) {
            drops[k].velocity[axis] = brine_column(bucket, BRINE_VELOCITY + axis)[i];
            drops[k].position[axis] = brine_state_coordinate(
                &probe->solver->state, probe->tile, (int)axis,
                (double)brine_column(bucket, axis)[i] + corner_of(step, axis));
        }
    }
    int place = drops[0].radius == drops[1].radius ? drops[0].seed > drops[1].seed
                                                   : drops[0].radius < drops[1].radius;
    return (collision){
        {drops[place], drops[!place]},
        {airborne_volume(drops[place].radius), airborne_volume(drops[!place].radius)},
        place,
        own / 27};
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
    job->volumes[0] += job->volumes[1];
    job->volumes[1] = 0;
}

/* The ligament takes the same volume from each, and breaks into equal drops, whose velocities lie
 * evenly between theirs. `excess` is the Weber number over its threshold. */
static bool shed_satellites(const brine_probe *probe, collision *job, double excess, double miss) {
    const airborne *self = (const airborne *)probe->solver;
    double taken = LIGAMENT * (1 - 1 / excess) * (1 - miss) * job->volumes[1];
    double fitting = 2 * taken / airborne_volume(SMALLEST * self->options->mist.radius);
    int count = (int)brine_min(brine_min(self->split_share * MOST_SATELLITES, excess / 2), fitting);
    for (int i = 0; job->own == 0 && i < count; i++) {
        const airborne_drop *ends = job->drops;
        airborne_drop drop = {
            .radius = cbrt(2 * taken / count / airborne_volume(1)),
            .seed = brine_random_bits(ends[0].seed ^ brine_solver_seed(&self->solver, probe->tile),
                                      (uint64_t)i)};
        float share = (float)(i + 1) / (float)(count + 1);
        for (int axis = 0; axis < 3; axis++) {
            drop.velocity[axis] =
                ends[0].velocity[axis] + share * (ends[1].velocity[axis] - ends[0].velocity[axis]);
            drop.position[axis] = ends[0].position[axis];
        }
        if (!AIRBORNE(add)(probe, &drop, false))
            return false;
    }
    for (int k = 0; count && k < 2; k++)
        job->volumes[k] -= taken;
    return true;
}

static bool resolve(const brine_probe *probe, collision *job) {
    double apart[3], closing[3], across[3];
    const airborne_drop *large = &job->drops[0], *small = &job->drops[1];
    for (int axis = 0; axis < 3; axis++) {
        closing[axis] = (double)small->velocity[axis] - large->velocity[axis];
        apart[axis] = small->position[axis] - large->position[axis];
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
    if (excess > 1 && !shed_satellites(probe, job, excess, miss))
        return false;
    const brine_bucket *bucket = airborne_bucket(probe);
    brine_column(bucket, AIRBORNE_RADIUS)[job->particle] =
        (float)cbrt(job->volumes[job->own] / airborne_volume(1));
    for (size_t axis = 0; axis < 3; axis++)
        brine_column(bucket, BRINE_VELOCITY + axis)[job->particle] =
            job->drops[job->own].velocity[axis];
    return true;
}

/* ---- Sweep and prune along x. Lengths are in voxels from the tile's corner, and paths are
 * relative to the mean of its mist. ---- */

enum {
    START = 0, /* a sweep's arrays */
    PATH = 3,
    RADIUS = 6,
    WHEN, /* the share of the substep before its first hit */
    ARRAYS
};

typedef struct path {
    float values[ARRAYS];
    uint32_t address;
} path;

typedef struct sweep {
    BRINE_ARRAY(path) paths;
    uint32_t starts[SLICES + 2]; /* by the least x that a drop reaches */
    uint32_t *addresses, *partners;
    float *arrays[ARRAYS];
} sweep;

static size_t slice_at(float x) {
    return (size_t)brine_clamp((x + 1) * (SLICES / 10.0F), 0, SLICES - 1);
}

static size_t first_slice(const float values[ARRAYS]) {
    return slice_at(values[START] + fminf(values[PATH], 0) - values[RADIUS]);
}

static brine_box box_of(const float values[ARRAYS]) {
    brine_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = values[START + axis] + brine_min(values[PATH + axis], 0) - values[RADIUS];
        box.high[axis] = values[START + axis] + brine_max(values[PATH + axis], 0) + values[RADIUS];
    }
    return box;
}

/* Lists the paths of the tile's own mist, and then those around it that come within their box. */
static bool list_paths(const brine_probe *probe, const float mean[3], sweep *sweep) {
    float per_voxel = (float)(1 / probe->solver->state.voxel),
          scale = per_voxel * (float)probe->solver->step;
    brine_box own = brine_box_empty();
    for (uint32_t turn = 0; turn < 27; turn++) {
        uint32_t step = (turn + BRINE_ITSELF) % 27;
        const brine_bucket *bucket = bucket_at(probe, step);
        for (uint32_t i = 0; i < bucket->count; i++) {
            if (brine_column(bucket, AIRBORNE_IS_SPRAY)[i] != 0)
                continue;
            path path = {
                {[RADIUS] = brine_column(bucket, AIRBORNE_RADIUS)[i] * per_voxel, [WHEN] = 1},
                27 * i + step};
            for (size_t axis = 0; axis < 3; axis++) {
                path.values[START + axis] = brine_column(bucket, axis)[i] + corner_of(step, axis);
                path.values[PATH + axis] =
                    (brine_column(bucket, BRINE_VELOCITY + axis)[i] - mean[axis]) * scale;
            }
            brine_box box = box_of(path.values);
            if (turn == 0)
                brine_box_include(&own, &box);
            box = brine_box_intersection(&box, &own);
            if (!brine_box_is_empty(&box) && !BRINE_PUSH(sweep->paths, path))
                return false;
        }
    }
    return true;
}

/* The arrays are one allocation, which the first owns. */
static bool sort_paths(sweep *sweep) {
    size_t room = sweep->paths.count + BRINE_LANES;
    if (!(*sweep->arrays = calloc((ARRAYS + 2) * room, sizeof(float))))
        return false;
    for (size_t k = 1; k < ARRAYS; k++)
        sweep->arrays[k] = *sweep->arrays + k * room;
    sweep->addresses = (uint32_t *)(*sweep->arrays + ARRAYS * room);
    sweep->partners = sweep->addresses + room;
    const path *end = sweep->paths.items + sweep->paths.count;
    for (const path *path = sweep->paths.items; path < end; path++)
        brine_bins_count(sweep->starts, first_slice(path->values));
    brine_bins_accumulate(sweep->starts, SLICES);
    for (const path *path = sweep->paths.items; path < end; path++) {
        uint32_t to = brine_bins_place(sweep->starts, first_slice(path->values));
        sweep->addresses[to] = path->address;
        for (size_t k = 0; k < ARRAYS; k++)
            sweep->arrays[k][to] = path->values[k];
    }
    return true;
}

static void offer_hit(const sweep *sweep, size_t i, size_t other, float when) {
    if (when < sweep->arrays[WHEN][i]) {
        sweep->arrays[WHEN][i] = when;
        sweep->partners[i] = sweep->addresses[other];
    }
}

/* Tests a drop against those after it. Drops that already overlap, as the fragments of one may,
 * pass through each other. */
static void find_hits(const sweep *sweep, size_t i) {
    float *const *arrays = sweep->arrays;
    size_t end =
        sweep->starts[slice_at(arrays[START][i] + fmaxf(arrays[PATH][i], 0) + arrays[RADIUS][i]) +
                      1];
    for (size_t j = i + 1; j < end; j += BRINE_LANES) {
        vfloat touching = vload(arrays[RADIUS] + j) + arrays[RADIUS][i];
        vfloat gap = -touching * touching, nearing = {0}, square = {0};
        BRINE_EACH_AXIS (axis) {
            vfloat apart = vload(arrays[START + axis] + j) - arrays[START + axis][i];
            vfloat path = vload(arrays[PATH + axis] + j) - arrays[PATH + axis][i];
            gap = vfma(apart, apart, gap);
            nearing = vfma(-apart, path, nearing);
            square = vfma(path, path, square);
        }
        vfloat overlap = nearing * nearing - square * gap;
        BRINE_EACH_LIVE (lane, vbits(vwithin(j, end) & (gap > 0) & (nearing > 0) & (overlap > 0))) {
            float when = gap[lane] / (nearing[lane] + sqrtf(overlap[lane]));
            offer_hit(sweep, i, j + lane, when);
            offer_hit(sweep, j + lane, i, when);
        }
    }
}

static bool choose_partners(void *user, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {user, tile, worker, error};
    const brine_bucket *bucket = airborne_bucket(&probe);
    const float *is_spray = brine_column(bucket, AIRBORNE_IS_SPRAY);
    float mean[3] = {0}, count = 0;
    for (size_t i = 0; i < bucket->count; i++) {
        brine_column(bucket, WHEN_COLUMN)[i] = 1;
        count += is_spray[i] == 0;
        for (size_t axis = 0; is_spray[i] == 0 && axis < 3; axis++)
            mean[axis] += (brine_column(bucket, BRINE_VELOCITY + axis)[i] - mean[axis]) / count;
    }
    sweep sweep = {{0}};
    bool ok = count == 0 || (list_paths(&probe, mean, &sweep) && sort_paths(&sweep));
    for (size_t i = 0; ok && i < sweep.paths.count; i++) {
        find_hits(&sweep, i);
        if (sweep.addresses[i] % 27 != BRINE_ITSELF)
            continue;
        brine_column(bucket, WHEN_COLUMN)[sweep.addresses[i] / 27] = sweep.arrays[WHEN][i];
        memcpy(brine_column(bucket, PARTNER_COLUMN) + sweep.addresses[i] / 27, &sweep.partners[i],
               sizeof(uint32_t));
    }
    free(sweep.paths.items);
    free(*sweep.arrays);
    return ok || brine_fail_memory(error);
}

/* ---- Resolving. A pair's tiles both work its collision out before either changes a drop. ---- */

typedef BRINE_ARRAY(collision) collision_list;

typedef struct resolving {
    const brine_solver *solver;
    collision_list *lists; /* by tile */
} resolving;

/* Its address, if it hits one. */
static uint32_t partner_of(const brine_bucket *bucket, size_t particle) {
    uint32_t address = UINT32_MAX;
    if (brine_column(bucket, WHEN_COLUMN)[particle] < 1)
        memcpy(&address, brine_column(bucket, PARTNER_COLUMN) + particle, sizeof address);
    return address;
}

static bool list_collisions(void *user, size_t tile, int worker, brine_error *error) {
    const resolving *job = user;
    brine_probe probe = {job->solver, tile, worker, error};
    const brine_bucket *bucket = airborne_bucket(&probe);
    for (uint32_t i = 0; i < bucket->count; i++) {
        uint32_t other = partner_of(bucket, i);
        if (other != UINT32_MAX &&
            partner_of(bucket_at(&probe, other % 27), other / 27) == 27 * i + 26 - other % 27 &&
            !BRINE_PUSH(job->lists[tile], collision_of(&probe, 27 * i + BRINE_ITSELF, other)))
            return brine_fail_memory(error);
    }
    return true;
}

static bool resolve_tile(void *user, size_t tile, int worker, brine_error *error) {
    const resolving *job = user;
    brine_probe probe = {job->solver, tile, worker, error};
    for (size_t i = 0; i < job->lists[tile].count; i++)
        if (!resolve(&probe, &job->lists[tile].items[i]))
            return false;
    airborne_remove_marked(&probe);
    return true;
}

BRINE_PHASE(airborne_collide) {
    const airborne_parameters *options = ((const airborne *)solver)->options;
    brine_state *state = &solver->state;
    if (!options->has_mist || !options->mist.collisions)
        return true;
    resolving job = {solver, calloc(state->tiles.count + 1, sizeof(collision_list))};
    if (!job.lists)
        return brine_fail_memory(error);
    brine_exchange_halo_particles(&state->particles, &state->tiles);
    bool ok = brine_try_tiles(&state->tiles, choose_partners, solver, error);
    if (ok)
        brine_exchange_halo_particles(&state->particles, &state->tiles);
    ok = ok && brine_try_tiles(&state->tiles, list_collisions, &job, error);
    brine_drop_halo_particles(&state->particles, &state->tiles);
    ok = ok && brine_try_tiles(&state->tiles, resolve_tile, &job, error);
    for (size_t tile = 0; tile < state->tiles.count; tile++)
        free(job.lists[tile].items);
    free(job.lists);
    return ok;
}
