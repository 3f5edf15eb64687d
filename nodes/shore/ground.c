/* Sampling all that a shore is given but its sea's waves: the bed, emitters, rain and the rest. */
#include "nodes/shore/shore.h"

bool shore_probe_sea(const brine_probe *probe, brine_samples *samples) {
    float above[BRINE_CELLS];
    memset(samples->at[1], 0, samples->count * sizeof *samples->at[1]);
    if (!brine_probe_floats(probe, SHORE_SEA, samples, above))
        return false;
    for (size_t i = 0; i < samples->count; i++)
        samples->at[1][i] = -above[i];
    return true;
}

static bool probe_heights(const brine_probe *probe, brine_samples *samples) {
    float heights[2][BRINE_CELLS];
    for (int k = 0; k < 2; k++) {
        for (size_t i = 0; i < samples->count; i++)
            samples->at[1][i] = k;
        if (!brine_probe_floats(probe, SHORE_BED, samples, heights[k]))
            return false;
    }
    for (size_t i = 0; i < samples->count; i++) {
        if (fabsf(heights[1][i] - heights[0][i]) > 1e-4F * (1 + fabsf(heights[0][i])))
            return brine_fail(probe->error,
                              "'bed' is plain numbers, and so a height, but it changes with y: use "
                              "as_surface if it is a distance, or else read_at to flatten it");
        samples->at[1][i] = heights[0][i];
    }
    return true;
}

bool shore_probe_bed(const brine_probe *probe, brine_samples *samples) {
    const shore *self = (const shore *)probe->solver;
    brine_samples level = *samples;
    bool has_sea = brine_has_features(probe->solver, SHORE_HAS_SEA);
    for (size_t i = 0; i < samples->count; i++)
        level.width[i] = SHORE_STILL_WIDTH;
    if ((has_sea && !shore_probe_sea(probe, &level)) ||
        !(brine_solver_node(probe->solver, SHORE_BED)->traits.role == BRINE_SURFACE
              ? brine_probe_ground(probe, SHORE_BED, shore_heights(self), samples)
              : probe_heights(probe, samples)))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        double *y = &samples->at[1][i];
        *y = has_sea     ? fmax(*y, level.at[1][i] - shore_number(self, SHORE_FLOOR))
             : isnan(*y) ? shore_number(self, SHORE_LOWEST)
                         : *y;
    }
    return true;
}

static bool sample_bed(const brine_probe *probe) {
    const shore *self = (const shore *)probe->solver;
    float region[BRINE_CELLS], *bed = brine_cells_of(self->bed, probe->tile);
    double wall = 2 * shore_number(self, SHORE_HIGHEST) - shore_middle(self);
    brine_samples samples;
    brine_sheet_samples(probe, shore_middle(self), self->options->cell, &samples);
    if (!brine_probe_floats(probe, SHORE_REGION, &samples, region) ||
        !shore_probe_bed(probe, &samples))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        bed[i] = shore_rounded(self->options->walls && region[i] >= 0
                                   ? brine_max(wall, samples.at[1][i] + 1)
                                   : samples.at[1][i]);
    return true;
}

/* It drives the faces that water leaves its cells by, unless it is at rest. */
static bool sample_emitter_faces(const brine_probe *probe, int way) {
    const shore *self = (const shore *)probe->solver;
    float *given = brine_cells_of(self->emitter.velocity[way], probe->tile);
    brine_triples velocity;
    brine_samples samples;
    for (int side = 0; side < 2; side++) {
        brine_sheet_samples(probe, 0, 0, &samples);
        for (size_t i = 0; i < BRINE_CELLS; i++)
            samples.at[way ? 2 : 0][i] -= side * self->options->cell;
        if (!brine_probe_ground(probe, SHORE_EMITTER, shore_heights(self), &samples))
            return false;
        bool is_under[BRINE_CELLS];
        for (size_t i = 0; i < BRINE_CELLS; i++) {
            is_under[i] = !isnan(samples.at[1][i]);
            if (way == 0 && side == 0)
                brine_cells_of(self->emitter.level, probe->tile)[i] =
                    is_under[i] ? (float)samples.at[1][i] : -INFINITY;
            samples.at[1][i] = is_under[i] ? samples.at[1][i] : 0;
        }
        if (!brine_probe_vectors(probe, SHORE_EMITTER_VELOCITY, &samples, velocity))
            return false;
        for (size_t i = 0; i < BRINE_CELLS; i++)
            if (is_under[i] && (velocity[0][i] != 0 || velocity[2][i] != 0))
                given[i] = velocity[way ? 2 : 0][i];
    }
    return true;
}

static bool sample_emitter(const brine_probe *probe) {
    const shore *self = (const shore *)probe->solver;
    brine_coordinate place = shore_tiles(self)->places[probe->tile];
    brine_span around = {brine_coordinate_add(place, (brine_coordinate){-1, 0, -1}), place};
    brine_box box =
        brine_sheet_box(&self->solver.state, around, brine_widen(shore_heights(self), 1e3));
    brine_cells_fill(self->emitter.level, probe->tile, -INFINITY);
    for (int way = 0; way < 2; way++)
        brine_cells_fill(self->emitter.velocity[way], probe->tile, NAN);
    return brine_solver_range(probe->solver, SHORE_EMITTER, probe->worker, &box).low > 0 ||
           (sample_emitter_faces(probe, 0) && sample_emitter_faces(probe, 1));
}

/* On the bed. */
static bool sample_field(const brine_probe *probe, size_t input, float *cells) {
    const shore *self = (const shore *)probe->solver;
    brine_samples samples;
    brine_sheet_samples(probe, 0, self->options->cell, &samples);
    for (size_t i = 0; i < BRINE_CELLS; i++)
        samples.at[1][i] = brine_cells_of(self->bed, probe->tile)[i];
    return brine_probe_floats(probe, input, &samples, brine_cells_of(cells, probe->tile));
}

/* A directed wave is kept from breaking as it nears its place, and is then made to. */
static void cue_breakers(const brine_probe *probe) {
    const shore *self = (const shore *)probe->solver;
    const shore_breaker *breakers = self->options->breakers.rows;
    for (size_t k = 0; self->waves && k < self->options->breakers.count; k++) {
        const shore_wave *wave = &self->waves[k];
        double late =
            (brine_solver_frame_end(probe->solver) - wave->breaking_time) / breakers[k].period;
        double reach = (late < 0 ? 10 : 1.5) * wave->breaking_depth, factor = late < 0 ? 2 : 0.5;
        for (size_t i = 0; late > -0.4 && late < 0.1 && i < BRINE_CELLS; i++)
            if (hypot(brine_sheet_coordinate(&self->solver.state, probe->tile, i, 0) -
                          breakers[k].at[0],
                      brine_sheet_coordinate(&self->solver.state, probe->tile, i, 1) -
                          breakers[k].at[2]) < reach)
                brine_cells_of(self->threshold, probe->tile)[i] *= (float)factor;
    }
}

typedef struct sampling {
    const shore *self;
    bool is_first;
} sampling;

static bool is_due(const sampling *job, size_t input) {
    return job->is_first || brine_solver_node(&job->self->solver, input)->traits.animated;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const sampling *job = user;
    const shore *self = job->self;
    brine_probe probe = {&self->solver, tile, worker, error};
    unsigned features = self->solver.features;
    if ((is_due(job, SHORE_BED) && !sample_bed(&probe)) ||
        (features & SHORE_EMITS &&
         (is_due(job, SHORE_EMITTER) || is_due(job, SHORE_EMITTER_VELOCITY)) &&
         !sample_emitter(&probe)) ||
        (features & SHORE_RAINS && is_due(job, SHORE_RAIN) &&
         !sample_field(&probe, SHORE_RAIN, self->rain)) ||
        (is_due(job, SHORE_MANNING) && !sample_field(&probe, SHORE_MANNING, self->manning)) ||
        ((is_due(job, SHORE_THRESHOLD) || features & SHORE_DIRECTED) &&
         !sample_field(&probe, SHORE_THRESHOLD, self->threshold)))
        return false;
    cue_breakers(&probe);
    return true;
}

bool shore_sample_ground(shore *self, bool is_first, brine_error *error) {
    return brine_try_tiles(shore_tiles(self), sample_tile, &(sampling){self, is_first}, error);
}

bool shore_open_ground(shore *self, brine_error *error) {
    static const size_t inputs[] = {
        SHORE_BED,     SHORE_REGION,    SHORE_EMITTER,         SHORE_RAIN,
        SHORE_MANNING, SHORE_THRESHOLD, SHORE_EMITTER_VELOCITY};
    double time = brine_max(brine_solver_frame_end(&self->solver), shore_first_time(self));
    for (size_t i = 0; i < BRINE_COUNT_OF(inputs); i++)
        if (!brine_solver_open_at(&self->solver, inputs[i], time, error))
            return false;
    return true;
}

bool shore_update_ground(brine_solver *solver, brine_error *error) {
    shore *self = (shore *)solver;
    if (solver->substep > 1)
        return true;
    if (!shore_open_ground(self, error) || !shore_sample_ground(self, false, error))
        return false;
    if (brine_solver_node(solver, SHORE_BED)->traits.animated)
        brine_solver_exchange(solver, "bed");
    return true;
}
