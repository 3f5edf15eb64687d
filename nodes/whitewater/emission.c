/* Emission tops the water up to the share of air that is asked for, and the surface to its cover of
 * foam. What is there is counted in each eighth of a tile, since one cell holds too few to tell. */
#include "nodes/whitewater/whitewater.h"

#define FILLING 0.06 /* seconds in which it makes good most of what is lacking */

enum {
    FEW_CELLS = 20, /* of a tile, that a source is found in */
    MOST_SAMPLES = 2048,
    SMALL_SOURCE = 64 /* cells around a steady one, for which that many are too few */
};

/* The amounts of bubbles and of foam in each eighth of a tile, in units of a cell. */
typedef struct account {
    float wanted[2][8], held[2][8];
} account;

typedef struct emission {
    whitewater *self;
    double most;       /* births in a tile, so that one substep cannot go far beyond the budget */
    account *accounts; /* by tile */
} emission;

/* ---- Where ---- */

/* The finest tiles that hold a coarser tile's particles. */
static bool want_within(const brine_state *state, size_t tile, brine_place_set *found) {
    const brine_bucket *bucket = &state->particles.buckets[tile];
    brine_coordinate first = brine_place_span(state->tiles.places[tile]).low;
    float scale = brine_tile_size(&state->tiles, tile) / 8;
    for (size_t i = 0; i < bucket->count; i++) {
        brine_coordinate within = {(int32_t)(scale * brine_column(bucket, 0)[i]),
                                   (int32_t)(scale * brine_column(bucket, 1)[i]),
                                   (int32_t)(scale * brine_column(bucket, 2)[i])};
        if (!brine_place_set_add(found, brine_coordinate_add(first, within)))
            return false;
    }
    return true;
}

/* A liquid's live state has no ranges to search by, but it has tiles. */
static bool want_leaders(const brine_solver *leader, brine_places *wanted, brine_error *error) {
    const brine_tiles *tiles = &leader->state.tiles;
    brine_place_set coarse = {0};
    bool ok = true;
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++)
        ok = brine_tile_level(tiles, tile) ? want_within(&leader->state, tile, &coarse)
                                           : BRINE_PUSH(*wanted, tiles->places[tile]);
    for (size_t i = 0; ok && i < coarse.places.count; i++)
        ok = BRINE_PUSH(*wanted, coarse.places.items[i]);
    brine_place_set_release(&coarse);
    return ok || brine_fail_memory(error);
}

static bool want_sources(const whitewater *self, size_t input, brine_places *wanted,
                         brine_error *error) {
    const brine_solver *solver = &self->solver;
    if (!brine_solver_has(&self->solver, input))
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

/* Picks a place in each cell, in voxels. The cells of a column share their offsets, so that a level
 * surface passes through just one of them. */
static void place_samples(const whitewater *self, size_t tile, brine_triples local) {
    brine_coordinate place = self->solver.state.tiles.places[tile];
    int32_t parts[] = {self->solver.frame, self->solver.substep, place.x, place.z,
                       self->options->seed};
    uint64_t seed = BRINE_KEY_OF(parts).words[0];
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        uint64_t bits = brine_random_bits(seed, i & ~(size_t)070);
        for (int axis = 0; axis < 3; axis++, bits >>= 16)
            local[axis][i] = (float)brine_cell_place(i, axis) + (float)(bits & 0xffff) / 65536;
    }
}

static size_t eighth_of(size_t cell) {
    return (cell >> 6 & 4) | (cell >> 4 & 2) | (cell >> 2 & 1);
}

/* A bubble's volume or foam's area as a share of a cell's, given the cube or square of its radius
 * in voxels. */
static double share_of_cell(double power, bool is_foam) {
    return BRINE_PI * (is_foam ? power : 4 * power / 3);
}

/* The share of the volume of new bubbles that is left if none counts for more than `most`. */
static double share_within(const whitewater *self, double most) {
    const brine_power_law *law = &self->sizes[0];
    double least =
        share_of_cell(pow(self->options->feature_size / self->solver.state.voxel, 3), false);
    brine_power_law below = {law->exponent, brine_clamp(cbrt(most / least), 1, law->ratio)};
    double share = law->ratio > 1
                       ? log(below.ratio) * brine_power_integral(&below, 1 - law->exponent) /
                             (log(law->ratio) * brine_power_integral(law, 1 - law->exponent))
                       : 0;
    double capped = brine_min(most / least, pow(law->ratio, 3));
    return (share * brine_power_moment(&below, 3) + (1 - share) * capped) /
           brine_power_moment(law, 3);
}

static void count_foam(const whitewater *self, size_t tile, account *account) {
    const brine_bucket *bucket = whitewater_bucket(self, tile);
    for (size_t i = 0; i < bucket->count; i++)
        if (brine_column(bucket, WHITEWATER_IS_FOAM)[i] > 0)
            account->held[1][eighth_of(brine_particle_cell(bucket, i))] += (float)share_of_cell(
                pow(brine_column(bucket, WHITEWATER_RADIUS)[i] / self->solver.state.voxel, 2),
                true);
}

/* A bubble counts by how much air its cell wants, so one that has left a source does not.
 *
 * Most of the air is in a few large bubbles. A block that happened to have none would be topped up,
 * and nothing is taken from one that has too many. So where they are rare, the whole tile is one
 * block; and none counts for more than its block wants, so that smaller ones stand in for it. */
static void count_air(const whitewater *self, size_t tile, account *account) {
    const brine_bucket *bucket = whitewater_bucket(self, tile);
    const float *wanted = brine_cells_of(self->wanted[0], tile);
    double voxel = self->solver.state.voxel, total = 0, all[8] = {0}, squares[8] = {0},
           held[8] = {0};
    for (size_t eighth = 0; eighth < 8; eighth++)
        total += account->wanted[0][eighth];
    if (total == 0)
        return;
    double largest =
        share_of_cell(pow(self->sizes[0].ratio * self->options->feature_size / voxel, 3), false);
    size_t blocks = total < 16 * largest ? 0 : 7; /* a mask */
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        all[eighth_of(cell) & blocks] += wanted[cell];
        squares[eighth_of(cell) & blocks] += wanted[cell] * wanted[cell];
    }
    for (size_t i = 0; i < bucket->count; i++) {
        size_t cell = brine_particle_cell(bucket, i), block = eighth_of(cell) & blocks;
        double volume =
            share_of_cell(pow(brine_column(bucket, WHITEWATER_RADIUS)[i] / voxel, 3), false);
        if (!(brine_column(bucket, WHITEWATER_IS_FOAM)[i] > 0))
            held[block] += brine_min(volume, all[block]) * wanted[cell];
    }
    for (size_t eighth = 0; eighth < 8; eighth++) {
        size_t block = eighth & blocks;
        if (held[block] > 0)
            account->held[0][eighth] = (float)(account->wanted[0][eighth] * held[block] /
                                               (squares[block] * share_within(self, all[block])));
    }
}

/* Sets the shares that are wanted at the samples, of which there are `fineness` to a voxel if they
 * are a lattice. Foam's layer is a voxel thick, and one that its edge cuts counts in part. */
static bool sample_wanted(const brine_probe *probe, bool is_foam, const brine_samples *samples,
                          double fineness, float *wanted) {
    const brine_state *state = &probe->solver->state;
    float depth[BRINE_CELLS];
    brine_cells_fill(wanted, 0, 0);
    if (!brine_probe_floats(probe, WHITEWATER_AIR + is_foam, samples, wanted))
        return false;
    if (!brine_cells_exceed(wanted, 0, 0))
        return true;
    if (!brine_probe_floats(probe, WHITEWATER_WATER, samples, depth))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        double is_there =
            is_foam ? brine_clamp(0.5 + fineness * (0.5 - fabsf(depth[i]) / state->voxel), 0, 1)
                    : depth[i] < 0;
        wanted[i] = (float)(is_there * brine_clamp(wanted[i], 0, 1) *
                            (1 - state->numbers[WHITEWATER_THINNED]));
    }
    return true;
}

/* Lists the cells that touch one where a source was found, unless it was found in over `most`. */
static size_t list_around_few(const float *wanted, size_t most, uint16_t *cells) {
    bool is_near[BRINE_CELLS] = {false};
    size_t found = 0, count = 0;
    for (int32_t cell = 0; cell < BRINE_CELLS && found <= most; cell++) {
        found += wanted[cell] > 0;
        for (int32_t step = 0; wanted[cell] > 0 && step < 27; step++) {
            brine_coordinate at = brine_coordinate_add(brine_coordinate_in_cube(cell, 8, 0),
                                                       brine_coordinate_in_cube(step, 3, -1));
            is_near[brine_nearest_cell(at.x, at.y, at.z)] = true;
        }
    }
    for (uint16_t cell = 0; found <= most && cell < BRINE_CELLS; cell++)
        if (is_near[cell])
            cells[count++] = cell;
    return count;
}

/* One sample in a cell would measure a small source differently in each substep, and topping up
 * would fill it to the largest of those measures. So it is measured on a finer lattice, as is the
 * edge of any source that stays where it is. */
static bool measure_finely(const brine_probe *probe, bool is_foam, float *wanted) {
    uint16_t cells[BRINE_CELLS];
    bool moves = brine_solver_node(probe->solver, WHITEWATER_AIR + is_foam)->traits.animated;
    size_t count = list_around_few(wanted, moves ? FEW_CELLS : BRINE_CELLS / 2, cells);
    int32_t side = !moves && count <= SMALL_SOURCE
                       ? 6
                       : (int32_t)brine_clamp(cbrt(MOST_SAMPLES / ((double)count + 1e-9)), 2, 4);
    size_t each = (size_t)side * (size_t)side * (size_t)side;
    for (size_t i = 0; i < count; i++)
        wanted[cells[i]] = 0;
    for (size_t first = 0; first < count * each; first += BRINE_CELLS) {
        brine_samples samples = {(size_t)brine_min((double)(count * each - first), BRINE_CELLS)};
        float shares[BRINE_CELLS];
        for (size_t i = 0; i < samples.count; i++) {
            brine_coordinate part =
                brine_coordinate_in_cube((int32_t)((first + i) % each), side, 0);
            for (int axis = 0; axis < 3; axis++)
                samples.at[axis][i] = brine_state_coordinate(
                    &probe->solver->state, probe->tile, axis,
                    (double)brine_cell_place(cells[(first + i) / each], axis) +
                        ((const int32_t[]){part.x, part.y, part.z}[axis] + 0.5) / side);
        }
        if (!sample_wanted(probe, is_foam, &samples, side, shares))
            return false;
        for (size_t i = 0; i < samples.count; i++)
            wanted[cells[(first + i) / each]] += shares[i] / (float)each;
    }
    return true;
}

static bool count_wanted(const emission *job, const brine_probe *probe, bool is_foam) {
    float *wanted = brine_cells_of(job->self->wanted[is_foam], probe->tile);
    brine_triples local;
    brine_samples samples = {BRINE_CELLS};
    place_samples(job->self, probe->tile, local);
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < BRINE_CELLS; i++)
            samples.at[axis][i] =
                brine_state_coordinate(&probe->solver->state, probe->tile, axis, local[axis][i]);
    if (!sample_wanted(probe, is_foam, &samples, 1e9, wanted) ||
        !measure_finely(probe, is_foam, wanted))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        job->accounts[probe->tile].wanted[is_foam][eighth_of(i)] += wanted[i];
    return true;
}

static bool count_tile(void *user, size_t tile, int worker, brine_error *error) {
    const emission *job = user;
    const brine_solver *solver = &job->self->solver;
    brine_box box = brine_tile_box(&solver->state, tile);
    for (size_t is_foam = 0; is_foam < 2; is_foam++)
        if (brine_solver_range(solver, WHITEWATER_AIR + is_foam, worker, &box).high > 0 &&
            !count_wanted(job, &(brine_probe){solver, tile, worker, error}, is_foam))
            return false;
    count_air(job->self, tile, &job->accounts[tile]);
    count_foam(job->self, tile, &job->accounts[tile]);
    return true;
}

/* The share of what an eighth wants that it lacks. Foam may lie just above or below the cells that
 * want it, so the eighths there count too. */
static double share_lacking(const emission *job, size_t tile, size_t eighth, bool is_foam) {
    size_t beyond = brine_tile_beside(&job->self->solver.state.tiles, tile, 1, eighth & 2 ? 1 : -1);
    const account *own = &job->accounts[tile], *other = &job->accounts[beyond];
    double wanted = own->wanted[is_foam][eighth], held = own->held[is_foam][eighth];
    if (is_foam) {
        wanted += own->wanted[1][eighth ^ 2] + other->wanted[1][eighth ^ 2];
        held += own->held[1][eighth ^ 2] + other->held[1][eighth ^ 2];
    }
    return wanted > held ? 1 - held / wanted : 0;
}

/* Sets each eighth's births for each unit of a cell's wanted share. Returns the tile's total. */
static double count_births(const emission *job, size_t tile, bool is_foam, double births[8]) {
    const whitewater *self = job->self;
    double each =
        share_of_cell(brine_power_moment(&self->sizes[is_foam], 3 - is_foam) *
                          pow(self->options->feature_size / self->solver.state.voxel, 3 - is_foam),
                      is_foam);
    double pace = self->solver.substep ? -expm1(-self->solver.step / FILLING) : 1, total = 0;
    for (size_t eighth = 0; eighth < 8; eighth++) {
        births[eighth] = pace * share_lacking(job, tile, eighth, is_foam) / each;
        total += births[eighth] * job->accounts[tile].wanted[is_foam][eighth];
    }
    for (size_t eighth = 0; total > job->most && eighth < 8; eighth++)
        births[eighth] *= job->most / total;
    return total;
}

/* A cell's first particle is born where the cell was sampled, and the rest anywhere in it. */
static bool top_up(const emission *job, const brine_probe *probe, bool is_foam) {
    const float *wanted = brine_cells_of(job->self->wanted[is_foam], probe->tile);
    size_t first = whitewater_bucket(job->self, probe->tile)->count;
    uint64_t seed = brine_random_bits(brine_solver_seed(probe->solver, probe->tile) + is_foam,
                                      (uint64_t)job->self->options->seed);
    double births[8];
    brine_triples local;
    if (count_births(job, probe->tile, is_foam, births) == 0)
        return true;
    place_samples(job->self, probe->tile, local);
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        uint64_t own = brine_random_bits(seed, cell);
        uint64_t count =
            (uint64_t)(wanted[cell] * births[eighth_of(cell)] + brine_random_share(0, own));
        for (uint64_t i = 0; i < count; i++) {
            uint64_t id = brine_random_bits(own, i) & BRINE_ID_MASK;
            float at[3];
            for (size_t axis = 0; axis < 3; axis++)
                at[axis] = i ? floorf(local[axis][cell]) + brine_random_share(axis + 10, id)
                             : local[axis][cell];
            if (!WHITEWATER(add)(probe, at, id, is_foam))
                return false;
        }
    }
    return WHITEWATER(launch)(probe, first);
}

static bool emit_tile(void *user, size_t tile, int worker, brine_error *error) {
    const emission *job = user;
    brine_probe probe = {&job->self->solver, tile, worker, error};
    return top_up(job, &probe, false) && top_up(job, &probe, true);
}

/* Changes to the tiles that hold particles, are perturbed, or are `wanted`. */
static bool settle(whitewater *self, brine_places *wanted, brine_error *error) {
    const brine_perturbation *perturbation = &self->perturbation;
    bool ok = brine_has_features(&self->solver, WHITEWATER_PERTURBS)
                  ? brine_perturbation_want(perturbation, wanted)
                  : !brine_has_features(&self->solver, WHITEWATER_LIFTS) ||
                        brine_want_pushed(&self->solver.state.tiles, perturbation->push, wanted);
    return (ok || brine_fail_memory(error)) &&
           brine_state_settle(&self->solver.state, wanted, error);
}

/* Most tiles that could emit do not, and are dropped again before the perturbation is solved. */
BRINE_PHASE(whitewater_emit) {
    whitewater *self = (whitewater *)solver;
    const brine_tiles *tiles = &solver->state.tiles;
    brine_places wanted = {0};
    bool ok = want_sources(self, WHITEWATER_AIR, &wanted, error) &&
              want_sources(self, WHITEWATER_COVER, &wanted, error);
    if (!ok || !settle(self, &wanted, error)) {
        free(wanted.items);
        return false;
    }
    double count = brine_all_total(tiles->ranks, BRINE_SUM, (double)(tiles->end - tiles->first));
    emission job = {self, 4.0 * self->options->budget / count,
                    calloc(tiles->count + 1, sizeof(account))};
    ok = (job.accounts || brine_fail_memory(error)) &&
         brine_try_tiles(tiles, count_tile, &job, error) &&
         brine_try_tiles(tiles, emit_tile, &job, error) && settle(self, &wanted, error);
    free(job.accounts);
    return ok;
}
