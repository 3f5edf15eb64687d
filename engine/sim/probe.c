/* Sampling a solver's inputs at the cells of one tile. */
#include "engine/sim/solver.h"

/* A cube of `side`^3 points, `spacing` voxels apart. */
static inline bool sample_afresh(const brine_probe *probe, size_t input, brine_site site,
                                 size_t side, double spacing, float *const *values,
                                 int components) {
    const brine_state *state = &probe->solver->state;
    double positions[3][BRINE_CELLS], steps[3][8];
    float widths[BRINE_CELLS];
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < side; i++)
            steps[axis][i] = brine_state_coordinate(
                state, probe->tile, axis, spacing * (double)i + brine_site_offset(site, axis));
    for (size_t row = 0; row < side * side; row++) {
        for (size_t z = 0, i = row * side; z < side; z++, i++) {
            positions[0][i] = steps[0][row / side];
            positions[1][i] = steps[1][row % side];
            positions[2][i] = steps[2][z];
            widths[i] = probe->width * (float)brine_probe_voxel(probe);
        }
    }
    return brine_solver_sample(
        probe->solver, input, probe->worker,
        &(brine_batch){side * side * side, positions[0], positions[1], positions[2], widths},
        values, components, probe->error);
}

/* An input that does not change is not sampled again in later substeps. */
static inline bool sample_lattice(const brine_probe *probe, size_t input, brine_site site,
                                  size_t side, double spacing, float *const *values,
                                  int components) {
    const brine_solver *solver = probe->solver;
    const brine_fields *fields = &solver->core->inputs[input].fields;
    if (fields->nodes[0]->traits.animated || fields->nodes[0]->uniform || fields->points)
        return sample_afresh(probe, input, site, side, spacing, values, components);
    brine_coordinate place = solver->state.tiles.places[probe->tile];
    double parts[] = {place.x, place.y,    place.z,      site,
                      spacing, components, probe->width, solver->state.voxel};
    brine_key key = brine_key_add(fields->nodes[0]->key, parts, sizeof parts);
    if (brine_reuse_find(&solver->core->reuse, key, values, components, side * side * side))
        return true;
    if (!sample_afresh(probe, input, site, side, spacing, values, components))
        return false;
    brine_reuse_keep(&solver->core->reuse, key, values, components, side * side * side);
    return true;
}

bool brine_probe_values(const brine_probe *probe, size_t input, brine_site site,
                        float *const *values, int components) {
    return sample_lattice(probe, input, site, 8, 1, values, components);
}

/* From five values to eight along one axis, of an array that is `outer` x 5 x `inner`. */
static inline void refine(const float *from, float *to, size_t outer, size_t inner) {
    for (size_t row = 0; row < 8 * outer; row++) {
        const float *low = from + (row / 8 * 5 + row % 8 / 2) * inner;
        float share = row % 2 ? 0.75F : 0.25F;
        for (size_t i = 0; i < inner; i++)
            to[row * inner + i] = low[i] + share * (low[inner + i] - low[i]);
    }
}

bool brine_probe_coarsely(const brine_probe *probe, size_t input, float *const values[3]) {
    float coarse[3][125], along_z[5 * 5 * 8], along_y[5 * 8 * 8];
    if (!sample_lattice(probe, input, BRINE_CORNER, 5, 2,
                        (float *const[]){coarse[0], coarse[1], coarse[2]}, 3))
        return false;
    for (int c = 0; c < 3; c++) {
        refine(coarse[c], along_z, 25, 1);
        refine(along_z, along_y, 5, 8);
        refine(along_y, values[c], 1, 64);
    }
    return true;
}

bool brine_probe_distance(const brine_probe *probe, size_t input, brine_site site, float limit,
                          float *values) {
    const brine_state *state = &probe->solver->state;
    brine_box box = brine_tile_box(state, probe->tile);
    double voxel = brine_probe_voxel(probe);
    brine_interval range =
        brine_solver_range_within(probe->solver, input, probe->worker, &box,
                                  probe->width * brine_tile_size(&state->tiles, probe->tile));
    if (range.low >= limit * voxel || range.high <= -limit * voxel) {
        brine_cells_fill(values, 0, range.low > 0 ? limit : -limit);
        return true;
    }
    if (!brine_probe_values(probe, input, site, &values, 1))
        return false;
    float scale = (float)(1 / voxel);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        float distance = values[i] * scale, held = distance < limit ? distance : limit;
        values[i] = held > -limit ? held : -limit;
    }
    return true;
}
