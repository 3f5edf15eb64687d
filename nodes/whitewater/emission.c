/* Emission tops the water up to the share of air that is asked for, and the surface to its cover of
 * foam. What is there is counted in each eighth of a tile, since one cell holds too few to tell. */
#include "nodes/whitewater/whitewater.h"

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/geometry/geometry.h"
#include "engine/solve/search.h"

#define LOOSE 0.2 /* the share of their disc that a large bubble's pieces cover */

typedef struct emission {
    whitewater *self;
    double most; /* births in a tile, so that one substep cannot go far beyond the budget */
} emission;

/* ---- Where ---- */

/* A liquid's live state has no ranges to search by, but it has tiles. */
static bool want_leaders(const brine_solver *leader, brine_places *wanted, brine_error *error) {
    const brine_tiles *tiles = &leader->state.tiles;
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        if (!BRINE_PUSH(*wanted, tiles->places[tile]))
            return brine_fail_memory(error);
    return true;
}

static bool want_sources(const whitewater *self, size_t input, brine_places *wanted,
                         brine_error *error) {
    const brine_solver *solver = &self->solver;
    if (!whitewater_has(self, input))
        return true;
    if (solver->leader && input == WHITEWATER_AIR)
        return want_leaders(solver->leader, wanted, error);
    return brine_search_source(
        &(brine_source){solver, input, WHITEWATER_WATER, input == WHITEWATER_COVER,
                        input == WHITEWATER_AIR
                            ? "air could be drawn in anywhere, without end: give a 'region'"
                            : "'foam' is endless: give a 'region'"},
        wanted, error);
}

/* ---- How much: at a random place in each cell ---- */

typedef struct survey {
    const emission *job;
    brine_probe probe;
    uint64_t seed;
    brine_triples local; /* in voxels */
    brine_spots spots;
    float depth[BRINE_CELLS], wanted[BRINE_CELLS];
} survey;

/* The cells of a column share their offsets, so that a level surface passes through just one. */
static void place_spots(survey *survey) {
    const brine_state *state = &survey->probe.solver->state;
    brine_coordinate place = state->tiles.places[survey->probe.tile];
    int32_t parts[] = {survey->probe.solver->frame, survey->probe.solver->substep, place.x, place.z,
                       survey->job->self->options->seed};
    uint64_t seed = BRINE_KEY_OF(parts).words[0];
    survey->spots.count = BRINE_CELLS;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        uint64_t bits = brine_random_bits(seed, i & ~(size_t)070);
        survey->spots.width[i] = 0;
        for (int axis = 0; axis < 3; axis++, bits >>= 16) {
            survey->local[axis][i] =
                (float)(i >> (6 - 3 * axis) & 7) + (float)(bits & 0xffff) / 65536;
            survey->spots.at[axis][i] =
                brine_state_coordinate(state, survey->probe.tile, axis, survey->local[axis][i]);
        }
    }
}

static size_t eighth_at(float x, float y, float z) {
    return (size_t)(x >= 4) * 4 + (size_t)(y >= 4) * 2 + (z >= 4);
}

static size_t eighth_of(const survey *survey, size_t i) {
    return eighth_at(survey->local[0][i], survey->local[1][i], survey->local[2][i]);
}

/* A bubble's volume or foam's area, of a cell's, from the cube or square of its radius in voxels.
 */
static double share_of_cell(double power, bool is_foam) {
    return BRINE_PI * (is_foam ? power : 4 * power / 3);
}

/* Turns the shares that are wanted into the numbers to be born. */
static void count_births(survey *survey, bool is_foam) {
    const whitewater *self = survey->job->self;
    const brine_bucket *bucket = whitewater_bucket(self, survey->probe.tile);
    double voxel = self->solver.state.voxel, wanted[8] = {0}, held[8] = {0}, lacking[8], total = 0;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        bool is_there = is_foam ? fabsf(survey->depth[i]) < voxel / 2 : survey->depth[i] < 0;
        survey->wanted[i] = is_there ? (float)(brine_clamp(survey->wanted[i], 0, 1) *
                                               (1 - self->solver.state.numbers[WHITEWATER_THINNED]))
                                     : 0;
        wanted[eighth_of(survey, i)] += survey->wanted[i];
    }
    for (size_t i = 0; i < bucket->count; i++) {
        double radius = brine_column(bucket, WHITEWATER_RADIUS)[i] / voxel;
        if ((brine_column(bucket, WHITEWATER_IS_FOAM)[i] > 0) == is_foam)
            held[eighth_at(brine_column(bucket, 0)[i], brine_column(bucket, 1)[i],
                           brine_column(bucket, 2)[i])] += radius * radius * (is_foam ? 1 : radius);
    }
    double each = share_of_cell(brine_power_moment(&self->sizes[is_foam], 3 - is_foam) *
                                    pow(self->options->feature_size / voxel, 3 - is_foam),
                                is_foam);
    for (size_t part = 0; part < 8; part++)
        total += lacking[part] =
            brine_max(wanted[part] - share_of_cell(held[part], is_foam), 0) / each;
    for (size_t part = 0; part < 8; part++)
        lacking[part] *= brine_min(1, survey->job->most / (total + 1)) / (wanted[part] + 1e-30);
    for (size_t i = 0; i < BRINE_CELLS; i++)
        survey->wanted[i] *= (float)lacking[eighth_of(survey, i)];
}

/* ---- Births ---- */

static float draw_radius(const whitewater *self, uint64_t id, bool is_foam) {
    return (float)(self->options->feature_size *
                   brine_power_size(&self->sizes[is_foam], brine_random_share(13, id)));
}

static bool add_particle(const brine_probe *probe, const float at[3], uint64_t id, bool is_foam) {
    whitewater *self = (whitewater *)probe->solver;
    brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    if (!brine_bucket_add(&self->solver.state.particles, bucket, at, id))
        return brine_fail_memory(probe->error);
    brine_column(bucket, WHITEWATER_RADIUS)[bucket->count - 1] = draw_radius(self, id, is_foam);
    brine_column(bucket, WHITEWATER_IS_FOAM)[bucket->count - 1] = is_foam;
    return true;
}

/* A cell's first is born where the cell was sampled, and the rest anywhere in it. */
static bool bear(const survey *survey, size_t cell, uint64_t id, bool is_first, bool is_foam) {
    float at[3];
    for (size_t axis = 0; axis < 3; axis++)
        at[axis] = is_first ? survey->local[axis][cell]
                            : floorf(survey->local[axis][cell]) + brine_random_share(axis + 10, id);
    return add_particle(&survey->probe, at, id, is_foam);
}

static void level_axes(const double gravity[3], double across[2][3]) {
    double strength = brine_length(gravity), down[3] = {0, -1, 0};
    for (int axis = 0; strength > 0 && axis < 3; axis++)
        down[axis] = gravity[axis] / strength;
    double sign = copysign(1, down[1]), scale = -1 / (sign + down[1]),
           both = down[0] * down[2] * scale;
    const double axes[2][3] = {{1 + sign * down[0] * down[0] * scale, -sign * down[0], sign * both},
                               {both, -down[2], sign + down[2] * down[2] * scale}};
    memcpy(across, axes, sizeof axes);
}

/* Its pieces are strewn over a level disc, and have its volume on average. */
static bool shatter(const brine_probe *probe, size_t parent) {
    const whitewater *self = (const whitewater *)probe->solver;
    const brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    double smallest = self->options->feature_size, across[2][3];
    uint64_t seed = brine_particle_id(bucket, parent);
    double count = pow(brine_column(bucket, WHITEWATER_RADIUS)[parent] / smallest, 3) /
                   brine_power_moment(&self->sizes[1], 3);
    double each =
        brine_power_moment(&self->sizes[1], 2) * pow(smallest / self->solver.state.voxel, 2);
    level_axes(self->options->gravity, across);
    brine_column(bucket, WHITEWATER_RADIUS)[parent] = 0;
    for (uint64_t i = 1; (double)i <= count + brine_random_share(15, seed); i++) {
        uint64_t id = brine_random_bits(seed, i) & BRINE_ID_MASK;
        double angle = 2 * BRINE_PI * brine_random_share(10, id),
               distance = sqrt(each * (double)i / LOOSE);
        float at[3];
        for (size_t axis = 0; axis < 3; axis++)
            at[axis] =
                brine_column(bucket, axis)[parent] +
                (float)(distance * (cos(angle) * across[0][axis] + sin(angle) * across[1][axis]));
        if (!add_particle(probe, at, id, true))
            return false;
    }
    return true;
}

bool WHITEWATER(shatter_large)(const brine_probe *probe, size_t first) {
    const whitewater *self = (const whitewater *)probe->solver;
    const brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    float largest = (float)(1.001 * self->options->feature_size * self->sizes[1].ratio);
    size_t end = bucket->count;
    for (size_t i = first; i < end; i++)
        if (brine_column(bucket, WHITEWATER_IS_FOAM)[i] > 0 &&
            brine_column(bucket, WHITEWATER_RADIUS)[i] > largest && !shatter(probe, i))
            return false;
    return bucket->count == end || WHITEWATER(launch)(probe, end);
}

static bool top_up(survey *survey, size_t input) {
    bool is_foam = input == WHITEWATER_COVER, is_wanted = false;
    if (!brine_probe_floats(&survey->probe, input, &survey->spots, survey->wanted))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        is_wanted |= survey->wanted[i] > 0;
    if (!is_wanted)
        return true;
    if (!brine_probe_floats(&survey->probe, WHITEWATER_WATER, &survey->spots, survey->depth))
        return false;
    count_births(survey, is_foam);
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        uint64_t seed = brine_random_bits(survey->seed + input, cell);
        uint64_t count = (uint64_t)((double)survey->wanted[cell] + brine_random_share(0, seed));
        for (uint64_t i = 0; i < count; i++)
            if (!bear(survey, cell, brine_random_bits(seed, i) & BRINE_ID_MASK, i == 0, is_foam))
                return false;
    }
    return true;
}

static bool emit_tile(void *user, size_t tile, int worker, brine_error *error) {
    const emission *job = user;
    const brine_solver *solver = &job->self->solver;
    brine_coordinate place = solver->state.tiles.places[tile];
    brine_box box = brine_state_box(&solver->state, (brine_span){place, place}, 0);
    survey survey;
    survey.job = job;
    survey.probe = (brine_probe){solver, tile, worker, error};
    survey.seed =
        brine_random_bits(brine_solver_seed(solver, tile), (uint64_t)job->self->options->seed);
    survey.spots.count = 0;
    for (size_t input = WHITEWATER_AIR; input <= WHITEWATER_COVER; input++) {
        size_t first = whitewater_bucket(job->self, tile)->count;
        if (!(brine_solver_range(solver, input, worker, &box).high > 0))
            continue;
        if (!survey.spots.count)
            place_spots(&survey);
        if (!top_up(&survey, input) || !WHITEWATER(launch)(&survey.probe, first))
            return false;
    }
    return true;
}

/* With the tiles that hold particles or are stirred, and those that are `wanted`. */
static bool settle(whitewater *self, brine_places *wanted, brine_error *error) {
    return (WHITEWATER(want_stirred)(self, wanted) || brine_fail_memory(error)) &&
           brine_state_settle(&self->solver.state, wanted, error);
}

/* Most tiles that could emit do not, and are dropped again before the water is stirred. */
bool WHITEWATER(emit)(brine_solver *solver, brine_error *error) {
    whitewater *self = (whitewater *)solver;
    const brine_tiles *tiles = &solver->state.tiles;
    brine_places wanted = {0};
    bool ok = want_sources(self, WHITEWATER_AIR, &wanted, error) &&
              want_sources(self, WHITEWATER_COVER, &wanted, error);
    if (ok && solver->substep == 0 && !solver->leader)
        brine_tiles_divide(tiles->team, &wanted);
    ok = ok && settle(self, &wanted, error);
    double count = brine_team_total(tiles->team, BRINE_SUM, (double)(tiles->end - tiles->first));
    emission job = {self, 4.0 * self->options->budget / count};
    ok = ok && brine_try_tiles(tiles, emit_tile, &job, error) && settle(self, &wanted, error);
    free(wanted.items);
    return ok;
}
