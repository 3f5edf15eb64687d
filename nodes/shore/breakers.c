/* Directing a wave. It is rehearsed in a flume: one row of the solver's own cells, along its course
 * from the region's boundary. Bisection finds the highest wave that does not break before its
 * place, and the rehearsal times it. */
#include "nodes/shore/breakers.h"

#include "engine/base/waves.h"
#include "nodes/shore/scheme.h"

#define HIGHEST 0.55 /* the wave's crest as it enters, over the depth there */

enum {
    REHEARSALS = 9,
    MARGIN = 32, /* floats before and after each row */
    MOST_CELLS = 1 << 16
};

enum {
    BED,
    THRESHOLD,
    MANNING,
    DEPTH, /* the first of those that a rehearsal changes */
    VELOCITY,
    FLUX,
    PRESSURE,
    PRESSURE_RATE,
    BREAKING,
    NEXT,
    ZEROS = NEXT + 4,
    ROWS
};

typedef struct flume {
    const shore *self;
    size_t count, target; /* cells, and the one where it is to break */
    double level;         /* of the still sea */
    float *rows[ROWS];
} flume;

typedef struct outcome {
    double breaks_at; /* m past the target; infinite if it had not broken by then */
    double haste;     /* the most that it rose on the target, over sqrt(g h) */
    double arrival;   /* seconds from the crest's entry until its front is on the target */
} outcome;

static float still_depth(const flume *tank, size_t cell) {
    return fmaxf((float)tank->level - tank->rows[BED][cell], 0);
}

/* In one dimension the rim is a plain sponge. */
static void make_wave(const flume *tank, const shore_wave *wave, double time,
                      shore_substep substep) {
    double edge = shore_number(tank->self, SHORE_EDGE);
    for (size_t i = 0; i < tank->count && (double)i * substep.cell < edge; i++) {
        for (int is_face = 0; is_face < 2; is_face++) {
            double along = ((double)i + 0.5 * !is_face) * substep.cell;
            vfloat phase = vsplat((float)(wave->frequency * (time - along / wave->speed)));
            double height = wave->amplitude * shore_pulse_at(phase).height[0];
            double goal = is_face ? wave->speed * height / fmaxf(tank->rows[DEPTH][i], substep.cell)
                                  : brine_max(still_depth(tank, i) + height, 0);
            double pull = substep.seconds * shore_damping(tank->self, 1 - along / edge);
            float *value = &tank->rows[is_face ? VELOCITY : DEPTH][i];
            *value = (float)((*value + pull * goal) / (1 + pull));
        }
    }
}

static shore_stencil stencil_of(const flume *tank) {
    float *const *rows = tank->rows;
    return (shore_stencil){rows[BED],
                           rows[DEPTH],
                           {rows[ZEROS], rows[VELOCITY]},
                           {rows[ZEROS], rows[FLUX]},
                           rows[PRESSURE],
                           rows[BREAKING],
                           {0, 1}};
}

static void step(const flume *tank, shore_substep substep) {
    static const int changed[] = {VELOCITY, FLUX, PRESSURE, BREAKING};
    float *const *rows = tank->rows;
    shore_stencil grids = stencil_of(tank);
    BRINE_EACH_VECTOR (i, tank->count) {
        ptrdiff_t at = (ptrdiff_t)i;
        vfloat rate = vload(rows[PRESSURE_RATE] + i);
        vfloat velocity =
            shore_next_velocity(&grids, at, 1, substep, vload(rows[MANNING] + i), true);
        vfloat breaking = shore_next_breaking(&grids, at, substep, vload(rows[THRESHOLD] + i));
        vstore(rows[NEXT + 1] + i, shore_flux(&grids, at, 1, substep, &velocity));
        vstore(rows[NEXT] + i, velocity);
        vstore(rows[NEXT + 2] + i,
               shore_next_pressure(&grids, at, substep, breaking, vsplat(0), &rate));
        vstore(rows[NEXT + 3] + i, breaking);
        vstore(rows[PRESSURE_RATE] + i, rate);
    }
    for (size_t k = 0; k < BRINE_COUNT_OF(changed); k++)
        memcpy(rows[changed[k]], rows[NEXT + k], tank->count * sizeof(float));
    BRINE_EACH_VECTOR (i, tank->count) {
        vfloat outflow = vload(rows[FLUX] + i + 1) - vload(rows[FLUX] + i);
        vstore(rows[DEPTH] + i,
               vwhere(vwithin(i, tank->count),
                      vmax(vload(rows[DEPTH] + i) - substep.seconds / substep.cell * outflow,
                           vsplat(0))));
    }
}

static outcome rehearse(const flume *tank, const shore_wave *wave) {
    double cell = tank->self->options->cell, period = 2 * BRINE_PI / wave->frequency;
    double deepest = shore_number(tank->self, SHORE_DEEPEST) + wave->amplitude,
           duration = period / 2;
    for (int row = DEPTH; row < ROWS; row++)
        memset(tank->rows[row], 0, tank->count * sizeof(float));
    for (size_t i = 0; i < tank->count; i++) {
        tank->rows[DEPTH][i] = still_depth(tank, i);
        duration += i < tank->target ? cell / brine_min(sqrt(BRINE_GRAVITY * still_depth(tank, i)),
                                                        0.6 * wave->speed)
                                     : 0;
    }
    shore_substep substep =
        shore_substep_of(shore_longest_substep(cell, deepest, 0), cell, deepest);
    shore_stencil grids = stencil_of(tank);
    outcome result = {INFINITY};
    double fastest = 0;
    for (long count = 0; (double)count * substep.seconds < period + duration; count++) {
        double time = (double)count * substep.seconds - period;
        step(tank, substep);
        make_wave(tank, wave, time, substep);
        double upwelling = shore_upwelling(&grids, (ptrdiff_t)tank->target, substep.cell)[0];
        if (upwelling < 0 && tank->rows[DEPTH][tank->target] >
                                 still_depth(tank, tank->target) + 0.3 * wave->amplitude)
            break; /* its crest has passed */
        result.arrival = upwelling > fastest ? time : result.arrival;
        fastest = brine_max(upwelling, fastest);
        for (size_t i = 0; isinf(result.breaks_at) && i <= tank->target; i++)
            if (tank->rows[BREAKING][i] == 1)
                result.breaks_at = ((double)i - (double)tank->target) * cell;
    }
    result.haste = fastest / sqrt(BRINE_GRAVITY * still_depth(tank, tank->target));
    return result;
}

/* ---- Laying it out ---- */

static void place_samples(const shore *self, const double from[2], const double heading[2],
                          size_t first, size_t end, brine_samples *samples) {
    samples->count = end - first < BRINE_CELLS ? end - first : BRINE_CELLS;
    for (size_t i = 0; i < samples->count; i++) {
        double along = ((double)(first + i) + 0.5) * self->options->cell;
        samples->at[0][i] = from[0] + along * heading[0];
        samples->at[1][i] = shore_middle(self);
        samples->at[2][i] = from[1] + along * heading[1];
        samples->width[i] = (float)self->options->cell;
    }
}

/* Walks back from the breaker's place to the boundary. */
static bool find_entry(const brine_probe *probe, const shore_breaker *breaker, shore_wave *wave,
                       flume *tank) {
    const double place[] = {breaker->at[0], breaker->at[2]},
                 back[] = {-wave->heading[0], -wave->heading[1]};
    float region[BRINE_CELLS];
    brine_samples samples;
    for (tank->target = 0; tank->target < MOST_CELLS; tank->target++) {
        size_t i = tank->target % BRINE_CELLS;
        if (i == 0) {
            place_samples(tank->self, place, back, tank->target, MOST_CELLS, &samples);
            if (!brine_probe_floats(probe, SHORE_REGION, &samples, region))
                return false;
        }
        if (region[i] >= 0)
            break;
    }
    wave->run = ((double)tank->target + 0.5) * tank->self->options->cell;
    for (int way = 0; way < 2; way++)
        wave->entry[way] = place[way] + wave->run * back[way];
    return wave->run > shore_number(tank->self, SHORE_EDGE) ||
           brine_fail(probe->error, "its place is not within the region's rim");
}

static bool sample_flume(const brine_probe *probe, const shore_wave *wave, flume *tank) {
    brine_samples samples;
    for (size_t first = 0; first < tank->count; first += samples.count) {
        place_samples(tank->self, wave->entry, wave->heading, first, tank->count, &samples);
        if (!shore_probe_bed(probe, &samples) ||
            !brine_probe_floats(probe, SHORE_THRESHOLD, &samples, tank->rows[THRESHOLD] + first) ||
            !brine_probe_floats(probe, SHORE_MANNING, &samples, tank->rows[MANNING] + first))
            return false;
        for (size_t i = 0; i < samples.count; i++)
            tank->rows[BED][first + i] = (float)samples.at[1][i];
    }
    place_samples(tank->self, wave->entry, wave->heading, 0, 1, &samples);
    samples.width[0] = SHORE_STILL_WIDTH;
    if (!shore_probe_sea(probe, &samples))
        return false;
    tank->level = samples.at[1][0];
    for (ptrdiff_t i = 0; i < MARGIN; i++)
        tank->rows[BED][-1 - i] = tank->rows[BED][(ptrdiff_t)tank->count + i] =
            (float)tank->level + 1e3F;
    for (size_t i = 0; (double)i * tank->self->options->cell < shore_number(tank->self, SHORE_EDGE);
         i++)
        tank->rows[THRESHOLD][i] = INFINITY;
    for (size_t i = 0; i <= tank->target; i++)
        if (still_depth(tank, i) < tank->self->options->cell)
            return brine_fail(
                probe->error,
                "the water is under a cell deep %.3g m before its place (choose another "
                "'at' or 'direction')",
                (double)(tank->target - i) * tank->self->options->cell);
    return true;
}

static void choose_height(const flume *tank, const shore_breaker *breaker, shore_wave *wave) {
    const brine_solver *solver = &tank->self->solver;
    double low = 0, high = HIGHEST * still_depth(tank, 0);
    for (int round = 0; isnan(breaker->height) && round < REHEARSALS; round++) {
        wave->amplitude = (low + high) / 2;
        *(rehearse(tank, wave).breaks_at < 0 ? &high : &low) = wave->amplitude;
    }
    wave->amplitude = isnan(breaker->height) ? low : breaker->height / (1 + SHORE_TROUGH);
    outcome result = rehearse(tank, wave);
    wave->time = wave->breaking_time - result.arrival;
    if (result.breaks_at < -wave->breaking_depth)
        brine_solver_warn(
            solver, "the breaker of frame %g is too high for its course, and breaks %.2g m early",
            breaker->frame, -result.breaks_at);
    if (isinf(result.breaks_at) && result.haste < 0.5 * tank->rows[THRESHOLD][tank->target])
        brine_solver_warn(
            solver,
            "the breaker of frame %g is %.2g m high, which is too low to break in %.2g m of water",
            breaker->frame, wave->amplitude * (1 + SHORE_TROUGH), wave->breaking_depth);
}

static bool plan(const shore *self, const shore_breaker *breaker, shore_wave *wave,
                 brine_error *error) {
    brine_probe probe = {&self->solver, .error = error};
    double angle = breaker->direction * BRINE_PI / 180, cell = self->options->cell;
    flume tank = {self};
    *wave =
        (shore_wave){.heading = {cos(angle), sin(angle)},
                     .frequency = 2 * BRINE_PI / breaker->period,
                     .breaking_time = brine_setup_frame_time(&self->solver.setup, breaker->frame)};
    if (!find_entry(&probe, breaker, wave, &tank))
        return false;
    double beyond = breaker->period * sqrt(BRINE_GRAVITY * shore_number(self, SHORE_DEEPEST));
    tank.count = tank.target + 2 + (size_t)brine_min(beyond / cell, MOST_CELLS);
    size_t stride = tank.count + 2 * (size_t)MARGIN;
    float *memory = calloc(ROWS * stride, sizeof *memory);
    if (!memory)
        return brine_fail_memory(error);
    for (size_t row = 0; row < ROWS; row++)
        tank.rows[row] = memory + row * stride + MARGIN;
    bool ok = sample_flume(&probe, wave, &tank);
    if (ok) {
        wave->speed = wave->frequency /
                      brine_wavenumber(&(brine_water){still_depth(&tank, 0)}, wave->frequency);
        wave->breaking_depth = still_depth(&tank, tank.target);
        choose_height(&tank, breaker, wave);
    }
    free(memory);
    return ok;
}

/* Every rank plans alike, from the first frame's inputs; and so does a run that is resumed. */
BRINE_PHASE(shore_plan_breakers) {
    shore *self = (shore *)solver;
    const shore_breaker *breakers = self->options->breakers.rows;
    if (self->waves)
        return true;
    for (size_t input = 0; input < SHORE_SEA_VELOCITY; input++)
        if (!brine_solver_open_at(solver, input, shore_first_time(self), error))
            return false;
    if (!(self->waves = brine_setup_allocate(
              &solver->setup, self->options->breakers.count * sizeof *self->waves, error)))
        return false;
    for (size_t i = 0; i < self->options->breakers.count; i++)
        if (!plan(self, &breakers[i], &self->waves[i], error))
            return brine_error_prepend(error, "breaker %zu: ", i + 1);
    return true;
}
