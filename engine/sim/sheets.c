/* Laying a sheet's tiles, and sampling inputs in its columns. */
#include "brine_sheets.h"

#include "engine/base/memory.h"

#define FARTHEST_GROUND 1e3 /* m beyond the heights that are searched closely */

enum {
    POLISHES = 2
};

brine_box brine_sheet_box(const brine_state *state, brine_span span, brine_interval heights) {
    double x = BRINE_SHEET_ROWS * state->voxel, z = BRINE_SHEET_LENGTH * state->voxel;
    return (brine_box){{span.low.x * x, heights.low, span.low.z * z},
                       {(span.high.x + 1.0) * x, heights.high, (span.high.z + 1.0) * z}};
}

void brine_sheet_samples(const brine_probe *probe, double y, double width, brine_samples *samples) {
    samples->count = BRINE_CELLS;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        samples->at[0][i] = brine_sheet_coordinate(&probe->solver->state, probe->tile, i, 0);
        samples->at[1][i] = y;
        samples->at[2][i] = brine_sheet_coordinate(&probe->solver->state, probe->tile, i, 1);
        samples->width[i] = (float)width;
    }
}

/* ---- Searching, by a quadtree descent ---- */

typedef struct descent {
    const brine_solver *solver;
    size_t input;
    brine_interval heights;
    double margin;
    size_t most; /* tiles that fit in memory */
    brine_places *found;
} descent;

/* It stops early once it has found too many. False if out of memory. */
static bool descend(const descent *job, brine_span span) {
    brine_box box = brine_sheet_box(&job->solver->state, span, job->heights);
    for (int axis = 0; axis < 3; axis += 2) {
        box.low[axis] -= job->margin;
        box.high[axis] += job->margin;
    }
    if (job->found->count > job->most ||
        !(brine_solver_range(job->solver, job->input, 0, &box).low < 0))
        return true;
    int32_t x = span.high.x - span.low.x, z = span.high.z - span.low.z;
    if (!x && !z)
        return BRINE_PUSH(*job->found, span.low);
    brine_span second = span;
    if (x > 2 * z)
        second.low.x = (span.high.x = span.low.x + x / 2) + 1;
    else
        second.low.z = (span.high.z = span.low.z + z / 2) + 1;
    return descend(job, span) && descend(job, second);
}

bool brine_search_sheet(const brine_solver *solver, size_t input, const char *name,
                        brine_interval heights, double margin, brine_places *found,
                        brine_error *error) {
    const brine_state *state = &solver->state;
    brine_box box = brine_solver_loose_bounds(solver, input, input);
    int32_t ends[2][2];
    if (brine_box_is_empty(&box))
        return true;
    for (int i = 0; i < 4; i++) {
        int way = i % 2;
        brine_interval side = brine_box_side(&box, 2 * way);
        double end = (i / 2 ? side.high + margin : side.low - margin) / state->voxel;
        if (!(fabs(end) < BRINE_VOXEL_LIMIT / 2.0))
            return brine_fail(error,
                              "'%s' must have an end in x and z, within %.3g m of the origin", name,
                              BRINE_VOXEL_LIMIT / 2.0 * state->voxel);
        ends[i / 2][way] = (int32_t)floor(end / (way ? BRINE_SHEET_LENGTH : BRINE_SHEET_ROWS));
    }
    double available = (double)brine_memory_available() * state->tiles.ranks->size,
           tile_bytes = (double)(state->array_count + 1) * sizeof(float[BRINE_CELLS]);
    descent job = {solver, input, heights, margin, (size_t)(available / tile_bytes), found};
    brine_span span = {{ends[0][0], 0, ends[0][1]}, {ends[1][0], 0, ends[1][1]}};
    if (!descend(&job, span))
        return brine_fail_memory(error);
    return found->count <= job.most ||
           brine_fail(error,
                      "'%s' would need over %.2g cells of %g m, and so more than the %.3g GB here: "
                      "try a 'cell' of %.2g",
                      name, (double)job.most * BRINE_CELLS, state->voxel, available / 1e9,
                      state->voxel * sqrt(2 * brine_span_size(&span) / (double)job.most));
}

/* ---- The ground ----
 *
 * Each column is sphere-traced upward, into the solid and out again. The solid is thickened by
 * `skin` meanwhile, so that a sheet has an inside and no step passes through one. */

typedef struct ascent {
    const brine_probe *probe;
    size_t input;
    brine_samples *columns;
    double skin;
    double inside[BRINE_CELLS]; /* the last height that was within the solid; NaN for none */
    float values[BRINE_CELLS];
    uint16_t listed[BRINE_CELLS];
    size_t count; /* of the columns that are listed */
} ascent;

static bool read_listed(ascent *job) {
    brine_samples batch;
    batch.count = job->count;
    for (size_t k = 0; k < job->count; k++) {
        for (int axis = 0; axis < 3; axis++)
            batch.at[axis][k] = job->columns->at[axis][job->listed[k]];
        batch.width[k] = job->columns->width[job->listed[k]];
    }
    return !job->count || brine_probe_floats(job->probe, job->input, &batch, job->values);
}

/* Leaves each column at its first height in the air above the solid. One that has none gets its
 * final answer, and NaN as its `inside`. */
static bool climb(ascent *job, brine_interval heights) {
    double *y = job->columns->at[1], top = heights.high + FARTHEST_GROUND;
    for (size_t i = 0; i < job->columns->count; i++) {
        y[i] = heights.low - FARTHEST_GROUND;
        job->inside[i] = NAN;
        job->listed[job->count++] = (uint16_t)i;
    }
    for (size_t kept = 0; job->count; job->count = kept, kept = 0) {
        if (!read_listed(job))
            return false;
        for (size_t k = 0; k < job->count; k++) {
            size_t i = job->listed[k];
            double value = job->values[k] - job->skin;
            if (value >= 0 && !isnan(job->inside[i]))
                continue;
            if (y[i] >= top) {
                y[i] = value < 0 ? heights.high : NAN;
                job->inside[i] = NAN;
                continue;
            }
            double safe = y[i] + fabs(value) + job->skin;
            double beyond = brine_max(brine_max(heights.low - safe, y[i] - heights.high), 0);
            job->inside[i] = value < 0 ? y[i] : NAN;
            y[i] = brine_min(safe + 0.05 * beyond, top);
            job->listed[kept++] = (uint16_t)i;
        }
    }
    return true;
}

static void list_grounded(ascent *job) {
    for (size_t i = 0; i < job->columns->count; i++)
        if (!isnan(job->inside[i]))
            job->listed[job->count++] = (uint16_t)i;
}

/* To within half a skin. A true distance has overshot by only one, so that is tried first. */
static bool bisect(ascent *job) {
    double *y = job->columns->at[1], outside[BRINE_CELLS], longest = 1.5 * job->skin;
    memcpy(outside, y, job->columns->count * sizeof *y);
    list_grounded(job);
    for (size_t kept = 0; job->count; job->count = kept, kept = 0, longest = INFINITY) {
        for (const uint16_t *i = job->listed; i < job->listed + job->count; i++)
            y[*i] = brine_max((job->inside[*i] + outside[*i]) / 2, outside[*i] - longest);
        if (!read_listed(job))
            return false;
        for (size_t k = 0; k < job->count; k++) {
            size_t i = job->listed[k];
            (job->values[k] < job->skin ? job->inside : outside)[i] = y[i];
            if (outside[i] - job->inside[i] > job->skin / 2)
                job->listed[kept++] = (uint16_t)i;
        }
    }
    return true;
}

/* Takes the skin off again, by the secant method. Beside a wall that leads nowhere, so no step is
 * longer than a few skins. */
static bool polish(ascent *job) {
    double *y = job->columns->at[1], last_y[BRINE_CELLS] = {0}, last_value[BRINE_CELLS] = {0};
    list_grounded(job);
    for (int round = 0; round <= POLISHES; round++) {
        if (!read_listed(job))
            return false;
        for (size_t k = 0; k < job->count; k++) {
            double *height = &y[job->listed[k]], value = job->values[k];
            double slope = round ? (last_value[k] - value) / (last_y[k] - *height) : 2;
            last_y[k] = *height;
            last_value[k] = value;
            if (slope > 0 && fabs(value) > 1e-4 * job->skin)
                *height -= brine_clamp(value / slope, -4 * job->skin, 4 * job->skin);
        }
    }
    return true;
}

bool brine_probe_ground(const brine_probe *probe, size_t input, brine_interval heights,
                        brine_samples *samples) {
    ascent job = {probe, input, samples, probe->solver->state.voxel / 8};
    return climb(&job, heights) && bisect(&job) && polish(&job);
}
