/* What a shore works out before its first frame: its tiles, what kind of sea it has, which of that
 * sea's waves it simulates, and its rim. */
#include "nodes/shore/shore.h"

#define UNFELT_CELLS 100 /* the floor under a sea that has no waves to tell it by */

enum {
    BATCHES = 8 /* of samples of the sea */
};

static bool lay_tiles(shore *self, brine_box *box, brine_error *error) {
    brine_solver *solver = &self->solver;
    if (!brine_solver_open(solver, SHORE_REGION, NULL, NULL, error) ||
        !brine_solver_bounds(solver, SHORE_REGION, box, error))
        return false;
    if (brine_box_is_empty(box))
        return brine_fail(error, "'region' is empty");
    bool is_endless = !(box->high[1] - box->low[1] < 1e6);
    solver->state.numbers[SHORE_LOWEST] = is_endless ? -100 : box->low[1];
    solver->state.numbers[SHORE_HIGHEST] = is_endless ? 100 : box->high[1];
    brine_places wanted = {0};
    bool ok = brine_search_sheet(solver, SHORE_REGION, "region",
                                 (brine_interval){shore_middle(self), shore_middle(self)},
                                 3 * self->options->cell, &wanted, error) &&
              brine_state_retile(&solver->state, &wanted, error);
    free(wanted.items);
    return ok;
}

/* ---- The sea ---- */

/* Root mean squares at the surface, about the still sea and its current. */
typedef struct sea_state {
    double height, sideways, upward;
    double heading[2]; /* how the height goes with the velocity along x and z, from -1 to 1 */
} sea_state;

/* On a spiral that goes well beyond the region, which may be smaller than a wave. */
static void scatter(const brine_box *box, int batch, double width, brine_samples *samples) {
    double middle[3], radius = brine_box_center(box, middle);
    samples->count = BRINE_CELLS;
    for (int i = 0; i < BRINE_CELLS; i++) {
        double n = i * BATCHES + batch + 0.5, angle = n * BRINE_PI * (3 - sqrt(5));
        double out = (8 * radius + 300) * n / (BATCHES * BRINE_CELLS);
        samples->at[0][i] = middle[0] + out * cos(angle);
        samples->at[2][i] = middle[2] + out * sin(angle);
        samples->width[i] = (float)width;
    }
}

static bool measure_sea(const shore *self, const brine_box *box, double width, sea_state *found,
                        brine_error *error) {
    brine_probe probe = {&self->solver, .error = error};
    sea_state sums = {0};
    for (int batch = 0; batch < BATCHES; batch++) {
        brine_samples samples[2];
        brine_triples velocities[2];
        for (int k = 0; k < 2; k++) {
            scatter(box, batch, k ? width : SHORE_STILL_WIDTH, &samples[k]);
            if (!shore_probe_sea(&probe, &samples[k]) ||
                !brine_probe_vectors(&probe, SHORE_SEA_VELOCITY, &samples[k], velocities[k]))
                return false;
        }
        for (size_t i = 0; i < BRINE_CELLS; i++) {
            double height = samples[1].at[1][i] - samples[0].at[1][i];
            sums.height += height * height;
            sums.upward += pow(velocities[1][1][i] - velocities[0][1][i], 2);
            for (int axis = 0; axis < 3; axis += 2) {
                double velocity = velocities[1][axis][i] - velocities[0][axis][i];
                sums.sideways += velocity * velocity;
                sums.heading[axis / 2] += height * velocity;
            }
        }
    }
    double count = BATCHES * BRINE_CELLS;
    *found = (sea_state){sqrt(sums.height / count), sqrt(sums.sideways / count),
                         sqrt(sums.upward / count)};
    for (int way = 0; way < 2; way++)
        found->heading[way] = sums.heading[way] / (sqrt(sums.height * sums.sideways) + 1e-30);
    return true;
}

static bool has_waves(sea_state sea) {
    return sea.height > 1e-7 && sea.sideways > 0 && sea.upward > 0;
}

/* At any depth, a linear wave's two velocities multiply to g k times its height squared. */
static double wavelength_of(sea_state sea) {
    return has_waves(sea) ? 2 * BRINE_PI * BRINE_GRAVITY * sea.height * sea.height /
                                (sea.sideways * sea.upward)
                          : INFINITY;
}

static bool sound_tile(void *user, size_t tile, int worker, brine_error *error) {
    const shore *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    brine_samples samples;
    brine_sheet_samples(&probe, 0, SHORE_STILL_WIDTH, &samples);
    if (!shore_probe_sea(&probe, &samples))
        return false;
    float *bed = brine_cells_of(self->bed, tile), *still = brine_cells_of(self->rim.still, tile);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        bed[i] = fmaxf(bed[i], (float)(samples.at[1][i] - shore_number(self, SHORE_FLOOR)));
        still[i] = fmaxf((float)samples.at[1][i] - bed[i], 0);
    }
    return true;
}

static double deepest_in_tile(void *user, size_t tile) {
    float most = 0;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        most = fmaxf(most, brine_cells_of(((const shore *)user)->rim.still, tile)[i]);
    return most;
}

/* Raises the bed to the floor, and finds the deepest water. */
static bool sound(shore *self, brine_error *error) {
    if (!brine_try_tiles(shore_tiles(self), sound_tile, self, error))
        return false;
    self->solver.state.numbers[SHORE_DEEPEST] =
        brine_reduce_tiles(shore_tiles(self), BRINE_MOST, deepest_in_tile, self);
    return true;
}

/* Waves do not feel a bed that is half their length down, and the equations would hurry them. */
static double floor_for(const shore_parameters *options, double wavelength) {
    const shore_breaker *breakers = options->breakers.rows;
    double depth = isfinite(wavelength) ? wavelength / 2 : UNFELT_CELLS * options->cell;
    for (size_t i = 0; i < options->breakers.count; i++)
        depth = brine_max(depth, BRINE_GRAVITY * pow(breakers[i].period, 2) / (8 * BRINE_PI));
    return isnan(options->max_depth) ? depth : options->max_depth;
}

/* Waves are simulated if they are over about twice the depth long, or are the sea's main ones. A
 * filter leaves half of those that are 3.2 times its width, and all from 8 times. */
static bool survey_sea(shore *self, const brine_box *box, brine_error *error) {
    double *numbers = self->solver.state.numbers, cell = self->options->cell;
    sea_state all, resolved, kept;
    if (!sound(self, error) || !measure_sea(self, box, 0, &all, error) ||
        !measure_sea(self, box, 2 * cell, &resolved, error))
        return false;
    numbers[SHORE_WIDTH] =
        brine_max(brine_min(numbers[SHORE_DEEPEST] / 1.6, wavelength_of(resolved) / 8), 2 * cell);
    if (!measure_sea(self, box, numbers[SHORE_WIDTH], &kept, error))
        return false;
    numbers[SHORE_SHORT_WAVES] = sqrt(fabs(all.height * all.height - kept.height * kept.height));
    if (has_waves(kept)) {
        numbers[SHORE_LONG_WAVES] = kept.height;
        numbers[SHORE_FREQUENCY] = kept.upward / kept.height;
        numbers[SHORE_PHASE_SPEED] = BRINE_GRAVITY * kept.height / kept.sideways;
        memcpy(numbers + SHORE_HEADING, kept.heading, sizeof kept.heading);
    }
    numbers[SHORE_FLOOR] = floor_for(self->options, wavelength_of(kept));
    return sound(self, error);
}

/* ---- The rim ---- */

typedef struct outline {
    const shore *self;
    brine_box box;
} outline;

/* It rises gently, from the region's middle to the rim that the waves head for. */
static double lee_at(const outline *job, double coordinate, int way) {
    brine_interval side = brine_box_side(&job->box, 2 * way);
    double heading = shore_number(job->self, SHORE_HEADING + way);
    double past = (2 * coordinate - side.low - side.high) /
                  (side.high - side.low - 2 * shore_number(job->self, SHORE_EDGE));
    return brine_min(4 * fabs(heading), 1) * brine_clamp(heading < 0 ? -past : past, 0, 1);
}

/* A cell is as far through the rim, along an axis, as a step of the rim's width goes outside. */
static bool lay_rim(void *user, size_t tile, int worker, brine_error *error) {
    const outline *job = user;
    const shore *self = job->self;
    brine_probe probe = {&self->solver, tile, worker, error};
    double edge = shore_number(self, SHORE_EDGE);
    float region[5][BRINE_CELLS];
    brine_samples samples;
    for (int k = 0; k < 5; k++) {
        brine_sheet_samples(&probe, shore_middle(self), 0, &samples);
        for (size_t i = 0; k < 4 && i < BRINE_CELLS; i++)
            samples.at[k & 2][i] += k % 2 ? edge : -edge;
        if (!brine_probe_floats(&probe, SHORE_REGION, &samples, region[k]))
            return false;
    }
    for (size_t i = 0, cell = tile * BRINE_CELLS; i < BRINE_CELLS; i++, cell++) {
        double shares[2], inward = 1;
        self->rim.mask[cell] = region[4][i] < 0;
        if (self->options->walls)
            continue;
        for (size_t way = 0; way < 2; way++)
            shares[way] = brine_clamp(
                (fmaxf(region[2 * way][i], region[2 * way + 1][i]) - fmaxf(region[4][i], 0)) / edge,
                0, 1);
        double slant = hypot(shares[0], shares[1]), most = brine_max(shares[0], shares[1]);
        for (size_t way = 0; way < 2; way++) {
            double share = most > 0 ? brine_min(shares[way] * slant / most, 1) : 0;
            self->rim.damping[way][cell] = (float)shore_damping(self, share);
            inward = brine_min(inward, 1 - share);
            self->rim.lee[way][cell] = (float)lee_at(job, samples.at[2 * way][i], (int)way);
        }
        self->rim.mask[cell] *= (float)(inward * inward * (3 - 2 * inward));
    }
    return true;
}

static bool choose_edge(shore *self, const brine_box *box, brine_error *error) {
    double cell = self->options->cell, edge = self->options->edge;
    double side = brine_min(box->high[0] - box->low[0], box->high[2] - box->low[2]);
    if (isnan(edge))
        edge = brine_max(
            brine_min(brine_max(2 * shore_number(self, SHORE_DEEPEST), 12 * cell), side / 5),
            4 * cell);
    self->solver.state.numbers[SHORE_EDGE] = edge;
    return 2 * edge < side ||
           brine_fail(
               error,
               "'region' is %.3g m wide, which leaves nothing within a rim of %.3g m (lower '%s')",
               side, edge, isnan(self->options->edge) ? "cell" : "edge");
}

bool shore_survey(brine_solver *solver, brine_error *error) {
    shore *self = (shore *)solver;
    brine_box box;
    solver->state.numbers[SHORE_FLOOR] =
        isnan(self->options->max_depth) ? 1e3 : self->options->max_depth;
    if (!lay_tiles(self, &box, error) || !brine_open_inputs(solver, error) ||
        !shore_sample_ground(self, true, error) ||
        (solver->features & SHORE_HAS_SEA && !survey_sea(self, &box, error)))
        return false;
    return (self->options->walls || choose_edge(self, &box, error)) &&
           brine_try_tiles(shore_tiles(self), lay_rim, &(outline){self, box}, error);
}

/* By default, for as long as the sea's waves take to cross the region. A breaker's wave must not
 * have entered yet. */
bool shore_go_back(brine_solver *solver, brine_error *error) {
    const shore *self = (const shore *)solver;
    const shore_breaker *breakers = self->options->breakers.rows;
    double seconds = self->options->settle;
    if (isnan(seconds)) {
        brine_box box = brine_solver_loose_bounds(solver, SHORE_REGION, SHORE_REGION);
        double speed = brine_min(sqrt(BRINE_GRAVITY * shore_number(self, SHORE_DEEPEST)),
                                 shore_number(self, SHORE_PHASE_SPEED));
        double side = brine_max(box.high[0] - box.low[0], box.high[2] - box.low[2]);
        seconds = speed > 0 && !brine_solver_has(solver, SHORE_INITIAL)
                      ? brine_min(side / speed, 120)
                      : 0;
    }
    for (size_t i = 0; i < self->options->breakers.count; i++)
        seconds = brine_max(seconds, solver->time - (self->waves[i].time - breakers[i].period));
    brine_solver_settle(solver, seconds);
    return true;
}
