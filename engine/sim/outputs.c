#include "engine/sim/outputs.h"

#include "engine/bridge/vdb.h"
#include "engine/sparse/levels.h"
#include "engine/store/points.h"

#define OCCUPANCY 0.5 /* of an output grid: what its band and its compression leave, as a rule */

/* A grid's tiles of one level that are not empty. */
typedef struct grid {
    brine_ending ending;
    brine_grid_name name;
    int level;
    brine_baked_grid baked; /* whose leaves point to the rest */
    brine_coordinate *places;
    size_t *slots; /* of each among the voxels */
    float *voxels; /* for every tile and component */
} grid;

struct brine_outputs {
    brine_point_table *points[1 + BRINE_MAX_COMPANIONS]; /* by place; NULL if not to be written */
    size_t grid_count;
    grid grids[];
};

/* ---- Which there are ---- */

/* Steps through the output grids of a leader and its companions. */
typedef struct cursor {
    const brine_solver *solver;
    const brine_binding *binding; /* NULL before the first */
} cursor;

static bool next_grid(cursor *at) {
    for (; at->solver; *at = (cursor){at->solver->next}) {
        const brine_solver_core *core = at->solver->core;
        at->binding = at->binding ? at->binding + 1 : core->bindings;
        for (; at->binding < core->bindings + core->binding_count; at->binding++)
            if (at->binding->is_live && at->binding->row->output)
                return true;
    }
    return false;
}

static brine_ending ending_of(const brine_quantity *row) {
    return row->on_demand ? brine_grid_ending(row->output) : (brine_ending){BRINE_GRIDS_FILE};
}

void brine_list_outputs(const brine_solver *leader, const brine_endings *wanted,
                        brine_endings *sealed, brine_endings *written) {
    for (cursor at = {leader}; next_grid(&at);) {
        brine_ending ending = ending_of(at.binding->row);
        if (at.binding->row->on_demand)
            brine_endings_add(sealed, ending.text);
        if (!at.binding->row->on_demand || brine_endings_have(wanted, ending.text))
            brine_endings_add(written, ending.text);
    }
    int place = 0;
    for (const brine_solver *solver = leader; solver; solver = solver->next) {
        brine_ending ending = brine_points_ending(place++);
        if (solver->type->flags & BRINE_BARE_PARTICLES)
            continue;
        brine_endings_add(sealed, ending.text);
        size_t usual = solver->state.roles ? 2 : 1; /* the velocity; and with levels, the size */
        if (!(solver->type->flags & BRINE_POINTS_ON_DEMAND) ||
            solver->state.attribute_count > usual || brine_endings_have(wanted, ending.text))
            brine_endings_add(written, ending.text);
    }
}

static bool is_lossless(const brine_solver *solver) {
    return ((const brine_clock *)(solver->leader ? solver->leader : solver)->parameters)->lossless;
}

static bool takes_halves(const brine_solver *solver, const brine_quantity *row) {
    return row->codec == BRINE_HALVES && !is_lossless(solver);
}

/* The first attribute is the velocity. */
static brine_point_codecs codecs_of(const brine_solver *solver) {
    bool is_compact = solver->type->flags & BRINE_COMPACT_POINTS && !is_lossless(solver);
    brine_point_codecs codecs = {is_compact, is_compact};
    for (size_t i = 0; i < solver->core->binding_count; i++) {
        const brine_quantity *row = solver->core->bindings[i].row;
        if (row->site != BRINE_PARTICLES || !row->output || !takes_halves(solver, row))
            continue;
        for (size_t a = 0; a < solver->state.attribute_count; a++)
            codecs.halves |= (uint32_t)(strcmp(solver->state.attributes[a].name, row->output) == 0)
                             << a;
    }
    return codecs;
}

double brine_outputs_bytes(const brine_solver *leader, const brine_endings *files) {
    double bytes = 0;
    for (cursor at = {leader}; next_grid(&at);) {
        const brine_tiles *tiles = &at.solver->state.tiles;
        const brine_quantity *row = at.binding->row;
        if (brine_endings_have(files, ending_of(row).text))
            bytes += OCCUPANCY * (double)(tiles->end - tiles->first) * BRINE_CELLS *
                     row->components * (takes_halves(at.solver, row) ? 2 : 4);
    }
    int place = 0;
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        if (brine_endings_have(files, brine_points_ending(place++).text))
            bytes += brine_point_table_bytes(&solver->state, codecs_of(solver));
    return bytes;
}

/* ---- Copying ---- */

typedef struct copying {
    cursor source;
    const grid *grid;
} copying;

/* A source without a binding is the levels' mask. */
static void read_tile(cursor source, size_t tile, int axis, float *voxels) {
    if (!source.binding) {
        brine_level_mask(&source.solver->state, tile, voxels);
        return;
    }
    float *cells = brine_bound_cells(source.solver, source.binding, axis);
    const float *own = brine_cells_of(cells, tile);
    if (source.binding->row->site != BRINE_STAGGERED) {
        memcpy(voxels, own, sizeof(float[BRINE_CELLS]));
        return;
    }
    const float *next =
        brine_cells_of(cells, brine_tile_beside(&source.solver->state.tiles, tile, axis, 1));
    size_t shift = 6 - 3 * (size_t)axis, stride = 1U << shift;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        float mean =
            0.5F * (own[i] + ((i >> shift & 7) < 7 ? own[i + stride] : next[i - 7 * stride]));
        voxels[i] = isnan(mean) ? 0 : mean;
    }
}

/* Marks the tile if it is not empty. It finds its slot in `partials`, and leaves there the bits of
 * its greatest magnitude. */
static void copy_tile(void *user, size_t tile) {
    const copying *job = user;
    const brine_tiles *tiles = &job->source.solver->state.tiles;
    const brine_baked_grid *baked = &job->grid->baked;
    int32_t most = 0, bits[BRINE_CELLS];
    tiles->marks[tile] = false;
    for (int c = 0; brine_tile_level(tiles, tile) == job->grid->level && c < baked->components;
         c++) {
        float *voxels =
            brine_cells_of(job->grid->voxels, (size_t)tiles->partials[tile] + (size_t)c);
        read_tile(job->source, tile, c, voxels);
        tiles->marks[tile] |=
            *voxels != *baked->leaves.background || !brine_cells_are_alike(voxels, 0);
        memcpy(bits, voxels, sizeof bits);
        for (size_t i = 0; i < BRINE_CELLS; i++)
            most = (bits[i] & INT32_MAX) > most ? bits[i] & INT32_MAX : most;
    }
    tiles->partials[tile] = most;
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const grid *self = user;
    memcpy(voxels, brine_cells_of(self->voxels, self->slots[leaf] + (size_t)component),
           sizeof(float[BRINE_CELLS]));
}

/* Halves overflow at 2^16, and lose their precision below 2^-14. */
static bool suits_halves(double greatest_bits) {
    float greatest = 0;
    memcpy(&greatest, &(int32_t){(int32_t)greatest_bits}, sizeof greatest);
    return greatest >= 0x1p-12F && greatest <= 0x1p15F;
}

static brine_baked_grid describe_grid(const brine_quantity *row, double voxel) {
    const int32_t most = BRINE_VOXEL_LIMIT;
    return (brine_baked_grid){
        row->output,
        row->components,
        row->role == BRINE_SURFACE   ? BRINE_GRID_LEVEL_SET
        : row->role == BRINE_DENSITY ? BRINE_GRID_FOG
                                     : BRINE_GRID_UNKNOWN,
        voxel,
        {{-most, -most, -most}, {most, most, most}},
        {{row->role == BRINE_SURFACE ? (float)BRINE_BAND_VOXELS * (float)voxel : 0}},
        .is_of_cells = true};
}

static bool copy_grid(grid *self, cursor source, int level) {
    static const brine_quantity mask = {
        .components = 1, .output = BRINE_LEVEL_MASK, .codec = BRINE_HALVES};
    const brine_quantity *row = source.binding ? source.binding->row : &mask;
    const brine_tiles *tiles = &source.solver->state.tiles;
    size_t held = 0, components = (size_t)row->components, count = 0;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        tiles->partials[tile] = (double)(held * components);
        held += brine_tile_level(tiles, tile) == level;
    }
    *self = (grid){ending_of(row),
                   brine_name_on_level(row->output, level),
                   level,
                   describe_grid(row, ldexp(source.solver->state.voxel, level)),
                   calloc(held + 1, sizeof *self->places),
                   calloc(held + 1, sizeof *self->slots),
                   brine_allocate_buffer(held * components + 1, sizeof(float[BRINE_CELLS]))};
    if (!self->places || !self->slots || !self->voxels)
        return false;
    self->baked.name = self->name.text;
    brine_each_tile(tiles, copy_tile, &(copying){source, self});
    double greatest = 0;
    for (size_t tile = tiles->first, slot = 0; tile < tiles->end; tile++) {
        greatest = brine_max(greatest, tiles->partials[tile]);
        self->places[count] = brine_place_on_level(tiles->places[tile], 0);
        self->slots[count] = slot;
        count += tiles->marks[tile];
        slot += brine_tile_level(tiles, tile) == level ? components : 0;
    }
    self->baked.as_halves = takes_halves(source.solver, row) && suits_halves(greatest);
    self->baked.leaves = (brine_leaves){
        {*self->baked.leaves.background}, self->places, count, .read = read_leaf, .user = self};
    return true;
}

brine_outputs *brine_outputs_copy(const brine_solver *leader, const brine_endings *files) {
    int coarsest = leader->state.tiles.coarsest;
    size_t most = (size_t)coarsest;
    for (cursor at = {leader}; next_grid(&at);)
        most += 1 + (size_t)at.solver->state.tiles.coarsest;
    brine_outputs *self = calloc(1, sizeof *self + most * sizeof(grid));
    bool ok = self;
    for (cursor at = {leader}; ok && next_grid(&at);)
        for (int level = 0; ok && level <= at.solver->state.tiles.coarsest; level++)
            if (brine_endings_have(files, ending_of(at.binding->row).text))
                ok = copy_grid(&self->grids[self->grid_count++], at, level);
    for (int level = 0; ok && level < coarsest && brine_endings_have(files, BRINE_GRIDS_FILE);
         level++)
        ok = copy_grid(&self->grids[self->grid_count++], (cursor){leader}, level);
    int place = 0;
    for (const brine_solver *solver = leader; ok && solver; solver = solver->next, place++)
        if (brine_endings_have(files, brine_points_ending(place).text))
            ok = (self->points[place] = brine_point_table_copy(&solver->state, codecs_of(solver)));
    if (!ok)
        brine_outputs_destroy(self);
    return ok ? self : NULL;
}

void brine_outputs_destroy(brine_outputs *outputs) {
    for (size_t i = 0; outputs && i < outputs->grid_count; i++) {
        free(outputs->grids[i].places);
        free(outputs->grids[i].slots);
        free(outputs->grids[i].voxels);
    }
    for (size_t place = 0; outputs && place < BRINE_COUNT_OF(outputs->points); place++)
        free(outputs->points[place]);
    free(outputs);
}

/* ---- Writing ---- */

typedef struct grid_file {
    const brine_outputs *outputs;
    const char *ending;
} grid_file;

static bool write_grids(const char *path, const void *user, brine_error *error) {
    const grid_file *file = user;
    brine_baked_grid *grids = calloc(file->outputs->grid_count + 1, sizeof *grids);
    size_t count = 0;
    for (size_t i = 0; grids && i < file->outputs->grid_count; i++)
        if (strcmp(file->outputs->grids[i].ending.text, file->ending) == 0)
            grids[count++] = file->outputs->grids[i].baked;
    bool ok = grids ? brine_vdb_write(path, grids, count, NULL, error) : brine_fail_memory(error);
    free(grids);
    return ok;
}

bool brine_outputs_write(const brine_outputs *outputs, const char *folder,
                         const brine_manifest *manifest, int part, brine_key *grids,
                         brine_error *error) {
    bool ok = true, has_usual = false;
    for (const grid *each = outputs->grids; ok && each < outputs->grids + outputs->grid_count;
         each++) {
        bool is_usual = strcmp(each->ending.text, BRINE_GRIDS_FILE) == 0;
        has_usual |= is_usual;
        ok = is_usual || brine_frame_seal(folder, manifest, part, each->ending.text, write_grids,
                                          &(grid_file){outputs, each->ending.text}, error);
    }
    for (int place = 0; ok && place < (int)BRINE_COUNT_OF(outputs->points); place++)
        ok = !outputs->points[place] ||
             brine_frame_seal(folder, manifest, part, brine_points_ending(place).text,
                              brine_point_table_write, outputs->points[place], error);
    brine_path path =
        brine_part_path(folder, manifest->frame, part, manifest->part_count, BRINE_GRIDS_FILE);
    return ok && (!has_usual ||
                  (brine_replace_file_unsynced(path.text, write_grids,
                                               &(grid_file){outputs, BRINE_GRIDS_FILE}, error) &&
                   brine_key_of_content(path.text, grids, error)));
}
