#include "engine/sim/outputs.h"

#include "engine/bridge/vdb.h"
#include "engine/geometry/geometry.h"
#include "engine/store/checkpoint.h"

/* An output grid, and its tiles that are not empty. */
typedef struct output {
    const brine_solver *solver;
    const brine_binding *binding;
    float background;
    BRINE_ARRAY(size_t) tiles;
    brine_places places;
} output;

/* Counts the output grids of a leader and its companions, and fills `outputs` unless it is NULL. */
static size_t list_outputs(const brine_solver *solver, output *outputs) {
    size_t count = 0;
    for (; solver; solver = solver->next) {
        for (size_t i = 0; i < solver->core->binding_count; i++) {
            const brine_binding *binding = &solver->core->bindings[i];
            if (!binding->is_live || !binding->row->output)
                continue;
            float band = (float)BRINE_BAND_VOXELS * (float)solver->state.voxel;
            if (outputs)
                outputs[count] =
                    (output){solver, binding, binding->row->role == BRINE_SURFACE ? band : 0};
            count++;
        }
    }
    return count;
}

static void read_tile(const output *self, size_t tile, int axis, float *voxels) {
    float *cells = brine_bound_cells(self->solver, self->binding, axis);
    const float *own = brine_cells_of(cells, tile);
    if (self->binding->row->site != BRINE_STAGGERED) {
        memcpy(voxels, own, sizeof(float[BRINE_CELLS]));
        return;
    }
    const float *next =
        brine_cells_of(cells, brine_tile_beside(&self->solver->state.tiles, tile, axis, 1));
    size_t shift = 6 - 3 * (size_t)axis, stride = 1U << shift;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        float mean =
            0.5F * (own[i] + ((i >> shift & 7) < 7 ? own[i + stride] : next[i - 7 * stride]));
        voxels[i] = isnan(mean) ? 0 : mean;
    }
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const output *self = user;
    read_tile(self, self->tiles.items[leaf], component, voxels);
}

static bool list_leaves(output *self) {
    const brine_tiles *tiles = &self->solver->state.tiles;
    float voxels[BRINE_CELLS];
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        bool is_empty = true;
        for (int c = 0; is_empty && c < self->binding->row->components; c++) {
            read_tile(self, tile, c, voxels);
            is_empty = *voxels == self->background && brine_cells_are_alike(voxels, 0);
        }
        if (!is_empty &&
            !(BRINE_PUSH(self->tiles, tile) && BRINE_PUSH(self->places, tiles->places[tile])))
            return false;
    }
    return true;
}

static brine_baked_grid grid_of(const output *self) {
    const brine_quantity *row = self->binding->row;
    const int32_t most = BRINE_VOXEL_LIMIT;
    return (brine_baked_grid){row->output,
                              row->components,
                              row->role == BRINE_SURFACE   ? BRINE_GRID_LEVEL_SET
                              : row->role == BRINE_DENSITY ? BRINE_GRID_FOG
                                                           : BRINE_GRID_UNKNOWN,
                              self->solver->state.voxel,
                              {{-most, -most, -most}, {most, most, most}},
                              {{self->background},
                               self->places.items,
                               self->places.count,
                               .read = read_leaf,
                               .user = self},
                              .is_of_cells = true};
}

static bool write_grids(const char *path, const brine_solver *solver, const brine_geometry *points,
                        brine_error *error) {
    size_t count = list_outputs(solver, NULL);
    output *outputs = calloc(count + 1, sizeof *outputs);
    brine_baked_grid *grids = outputs ? calloc(count + 1, sizeof *grids) : NULL;
    bool ok = grids && list_outputs(solver, outputs) == count;
    for (size_t i = 0; ok && i < count; i++) {
        ok = list_leaves(&outputs[i]);
        grids[i] = grid_of(&outputs[i]);
    }
    ok = ok ? brine_vdb_write(path, grids, count, points, error) : brine_fail_memory(error);
    for (size_t i = 0; outputs && i < count; i++) {
        free(outputs[i].tiles.items);
        free(outputs[i].places.items);
    }
    free(outputs);
    free(grids);
    return ok;
}

/* The first of a leader and its companions that writes its particles; or NULL. */
static const brine_solver *exporter_of_particles(const brine_solver *solver) {
    while (solver && !(solver->type->flags & BRINE_WRITES_PARTICLES))
        solver = solver->next;
    return solver;
}

static bool write_outputs(const char *path, const void *solver, brine_error *error) {
    const brine_solver *exporter = exporter_of_particles(solver);
    if (!exporter)
        return write_grids(path, solver, NULL, error);
    const brine_state *state = &exporter->state;
    brine_geometry *points = brine_state_points(state, state->tiles.first, state->tiles.end);
    bool ok = points ? write_grids(path, solver, points, error) : brine_fail_memory(error);
    brine_geometry_destroy(points);
    return ok;
}

static void print_states(FILE *stream, const void *leader) {
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        brine_checkpoint_print(stream, &solver->state);
}

typedef struct part {
    const brine_solver *solver;
    const char *folder;
    brine_key *contents;
} part;

static bool write_file(void *user, size_t kind, int worker, brine_error *error) {
    const part *job = user;
    const brine_solver *solver = job->solver;
    brine_path path = brine_part_path(job->folder, solver->frame, solver->state.tiles.ranks->rank,
                                      solver->state.tiles.ranks->size, (brine_part_kind)kind);
    if (kind == BRINE_VDB_PART && !list_outputs(solver, NULL) && !exporter_of_particles(solver))
        return true;
    return (kind == BRINE_VDB_PART
                ? brine_replace_file_unsynced(path.text, write_outputs, solver, error)
                : brine_replace_file_unsynced(path.text, brine_write_printed,
                                              &(brine_printing){print_states, solver}, error)) &&
           brine_key_of_content(path.text, &job->contents[kind], error);
}

/* Each file takes mostly one thread, so they are written side by side. */
bool brine_write_part(const brine_solver *solver, const char *folder, brine_key *contents,
                      brine_error *error) {
    return brine_try_all(solver->setup.context, BRINE_PART_KINDS, write_file,
                         &(part){solver, folder, contents}, error);
}
