/* What a shore works out before its first frame: its tiles, which of its
 * sea's waves it simulates, and its rim. */
#include "nodes/shore/shore.h"

#include "engine/base/waves.h"

#define UNFELT_CELLS 100 /* the floor under a sea that has no waves to tell it by */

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

static bool sound_tile(void *user, size_t tile, int worker, brine_error *error) {
    const shore *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    brine_samples samples;
    brine_sheet_samples(&probe, 0, SHORE_STILL_WIDTH, &samples);
    if (!shore_probe_sea(&probe, &samples))
        return false;
    float *bed = brine_cells_of(self->bed, tile), *still = brine_cells_of(self->rim.still, tile);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        bed[i] = fmaxf(bed[i], shore_rounded(samples.at[1][i] - shore_number(self, SHORE_FLOOR)));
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

static double wavelength_of(const shore *self) {
    double frequency = shore_number(self, SHORE_FREQUENCY);
    return frequency > 0 ? 2 * BRINE_PI * shore_number(self, SHORE_PHASE_SPEED) / frequency
                         : INFINITY;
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
static bool survey_sea(shore *self, brine_error *error) {
    double *numbers = self->solver.state.numbers, cell = self->options->cell;
    numbers[SHORE_WIDTH] = 2 * cell;
    if (!sound(self, error) || !shore_measure_sea(self, error))
        return false;
    numbers[SHORE_WIDTH] =
        brine_max(brine_min(numbers[SHORE_DEEPEST] / 1.6, wavelength_of(self) / 8), 2 * cell);
    if (!shore_measure_sea(self, error))
        return false;
    numbers[SHORE_FLOOR] = floor_for(self->options, wavelength_of(self));
    return sound(self, error);
}

/* ---- The rim ---- */

typedef struct outline {
    const shore *self;
    brine_box box;
} outline;

static double place_across(const outline *job, double coordinate, int way) {
    brine_interval side = brine_box_side(&job->box, 2 * way);
    return (2 * coordinate - side.low - side.high) /
           (side.high - side.low - 2 * shore_number(job->self, SHORE_EDGE));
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
        if (!brine_has_features(&self->solver, SHORE_HAS_SEA))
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
            self->rim.place[way][cell] = (float)place_across(job, samples.at[2 * way][i], (int)way);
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
        (solver->features & SHORE_HAS_SEA &&
         (!survey_sea(self, error) || !choose_edge(self, &box, error))))
        return false;
    return brine_try_tiles(shore_tiles(self), lay_rim, &(outline){self, box}, error);
}

/* How long the sea's waves take to rise and to cross the region; 0 if it has none. */
static double crossing_time(const shore *self) {
    double frequency = shore_number(self, SHORE_FREQUENCY);
    brine_water water = {shore_number(self, SHORE_DEEPEST)};
    if (!(frequency > 0 && water.depth > 0))
        return 0;
    brine_box box = brine_solver_loose_bounds(&self->solver, SHORE_REGION, SHORE_REGION);
    double side = brine_max(box.high[0] - box.low[0], box.high[2] - box.low[2]);
    return brine_min(side / brine_group_speed(&water, brine_wavenumber(&water, frequency)) +
                         2 * BRINE_PI / frequency,
                     120);
}

/* Given the time, it starts calm, so that sheltered water stays so. A breaker's wave must not have
 * entered yet. */
bool shore_go_back(brine_solver *solver, brine_error *error) {
    const shore *self = (const shore *)solver;
    const shore_breaker *breakers = self->options->breakers.rows;
    double seconds = self->options->settle, crossing = crossing_time(self);
    if (isnan(seconds))
        seconds = brine_solver_has(solver, SHORE_INITIAL) ? 0 : crossing;
    for (size_t i = 0; i < self->options->breakers.count; i++)
        seconds = brine_max(seconds, solver->time - (self->waves[i].time - breakers[i].period));
    brine_solver_settle(solver, seconds);
    solver->state.numbers[SHORE_CALM_UNTIL] = seconds >= crossing ? solver->time : -BRINE_HUGE;
    return true;
}
