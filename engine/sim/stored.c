#include "engine/sim/stored.h"

#include "engine/geometry/combine.h"
#include "engine/grid/sheet.h"
#include "engine/nodekit/share.h"
#include "engine/sim/solver.h"
#include "engine/store/checkpoint.h"
#include "engine/store/points.h"

const brine_input brine_simulation_input[] = {
    {"simulation", BRINE_GEOMETRY, "The solver.", BRINE_UNSAMPLED},
    {0},
};

const brine_input brine_result_inputs[] = {
    {"particles", BRINE_GEOMETRY, "Its value.", BRINE_UNSAMPLED},
    {"simulation", BRINE_GEOMETRY, "The solver.", BRINE_UNSAMPLED},
    {0},
};

int brine_nearest_frame(const brine_setup *setup, double *age) {
    const brine_tempo *tempo = brine_setup_tempo(setup);
    int frame =
        brine_frame_before(brine_first_frame(setup->node->inputs[0]), setup->time, tempo, age);
    double length = brine_frame_length(tempo, frame + 1);
    if (*age < 0.5 * length)
        return frame;
    *age -= length;
    return frame + 1;
}

/* A frame that is wanted. Its files are looked at only if the context does not have its data. */
typedef struct request {
    const brine_setup *setup;
    brine_history *history;
    brine_key key;
    int place;        /* of the state whose points are wanted, as in a checkpoint */
    brine_box region; /* of a grid */
} request;

static bool find_frame(request *request, const brine_setup *setup, int frame, brine_error *error) {
    *request = (struct request){setup, brine_history_open(setup, setup->node->inputs[0], error)};
    if (!request->history || !brine_history_find(request->history, frame, error))
        return false;
    const brine_manifest *manifest = &request->history->manifest;
    request->key = brine_key_add(manifest->key, manifest->parts,
                                 (size_t)manifest->part_count * sizeof *manifest->parts);
    return true;
}

static brine_path part_path(const brine_history *history, int part, const char *ending) {
    return brine_part_path(history->edition.folder.text, history->manifest.frame, part,
                           history->manifest.part_count, ending);
}

/* ---- Grids ---- */

/* One grid from each part of a frame. */
typedef struct grid_parts {
    brine_vdb_file *files[BRINE_MAX_RANKS];
    const brine_leaves *parts[BRINE_MAX_RANKS];
    brine_places places;
    brine_leaves whole;
    double voxel;
} grid_parts;

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const brine_leaves *const *part = ((const grid_parts *)user)->parts;
    for (; leaf >= (*part)->count; part++)
        leaf -= (*part)->count;
    (*part)->read((*part)->user, leaf, component, voxels);
}

static bool add_part(grid_parts *grid_parts, int part, const char *path, const char *name,
                     const brine_box *region, brine_error *error) {
    brine_vdb_file *file = grid_parts->files[part] = brine_vdb_open(path, error);
    size_t index = 0, count = file ? brine_vdb_grid_count(file) : 0;
    while (index < count && strcmp(brine_vdb_header(file, index)->name, name) != 0)
        index++;
    if (index == count)
        return file && brine_fail(error, "%s has no grid '%s'", path, name);
    const brine_vdb_grid *grid = brine_vdb_read_within(file, index, region, error);
    if (!grid)
        return false;
    grid_parts->parts[part] = &grid->leaves;
    grid_parts->voxel = grid->to_world.rows[0][0];
    memcpy(grid_parts->whole.background, grid->leaves.background, sizeof grid->leaves.background);
    for (size_t i = 0; i < grid->leaves.count; i++)
        if (!BRINE_PUSH(grid_parts->places, grid->leaves.places[i]))
            return brine_fail_memory(error);
    return true;
}

/* The parts must be closed even if this fails. */
static bool open_parts(grid_parts *grid_parts, const request *request, brine_error *error) {
    const brine_stored_grid *self = request->setup->node->parameters;
    brine_history *history = request->history;
    *grid_parts = (struct grid_parts){.whole = {.read = read_leaf, .user = grid_parts}};
    brine_ending ending = brine_grid_ending(self->name);
    if (!brine_endings_have(&history->manifest.sealed, ending.text))
        ending = (brine_ending){BRINE_GRIDS_FILE};
    bool ok = brine_history_require(history, ending.text, error);
    for (int part = 0; ok && part < history->manifest.part_count; part++)
        ok = add_part(grid_parts, part, part_path(history, part, ending.text).text,
                      brine_name_on_level(self->name, self->level).text, &request->region, error);
    grid_parts->whole.places = grid_parts->places.items;
    grid_parts->whole.count = grid_parts->places.count;
    return ok;
}

static void close_parts(grid_parts *grid_parts) {
    for (int part = 0; part < BRINE_MAX_RANKS && grid_parts->files[part]; part++)
        brine_vdb_close(grid_parts->files[part]);
    free(grid_parts->places.items);
}

static bool load_grid(const void *user, brine_loaded_grid *grid, double *voxel,
                      brine_error *error) {
    const request *request = user;
    grid_parts grid_parts;
    bool ok = open_parts(&grid_parts, request, error);
    for (int c = 0; ok && c < grid->components; c++)
        ok = brine_volume_build(grid->pyramids[c].levels, request->setup->context,
                                &grid_parts.whole, c, 1, error);
    grid->is_of_cells = true;
    *voxel = grid_parts.voxel;
    close_parts(&grid_parts);
    return ok;
}

/* One rank of a solver loads only where it samples. That is rounded out, so that its inputs can
 * share what they load; and it is kept within the frame's extent, as OpenVDB allocates nodes all
 * over the faces of a box that it clips to. */
static brine_box region_of(const brine_setup *setup, const brine_box *extent) {
    const brine_solver *reader = setup->snapshot->solver;
    if (!reader || reader->state.tiles.ranks->size == 1 || !(reader->state.voxel > 0) ||
        brine_box_is_empty(extent))
        return brine_box_world();
    brine_box region = *extent;
    double unit = 16 * reader->state.voxel;
    int axis = reader->state.tiles.ranks->axis;
    region.low[axis] = brine_clamp(unit * (floor(setup->region.low[axis] / unit + 0.25) - 0.25),
                                   extent->low[axis], extent->high[axis]);
    region.high[axis] = brine_clamp(unit * (ceil(setup->region.high[axis] / unit - 0.25) + 0.25),
                                    region.low[axis], extent->high[axis]);
    return region;
}

const void *brine_prepare_stored_grid(const brine_setup *setup, brine_error *error) {
    request request;
    double age = 0;
    bool is_found = find_frame(&request, setup, brine_nearest_frame(setup, &age), error);
    if (is_found)
        request.region = region_of(setup, &request.history->manifest.extent);
    brine_key key = brine_key_add(request.key, &request.region, sizeof request.region);
    const void *state =
        is_found ? brine_prepare_made_grid(setup, key, load_grid, &request, error) : NULL;
    free(request.history);
    return state;
}

/* ---- Sheets and statistics ---- */

static brine_resource load_sheet(const void *user, brine_error *error) {
    const request *request = user;
    const brine_setup *setup = request->setup;
    grid_parts grid_parts;
    brine_sheet *sheet = NULL;
    if (open_parts(&grid_parts, request, error) &&
        !(sheet = brine_sheet_build(setup->context, &grid_parts.whole,
                                    brine_components(setup->node), grid_parts.voxel)))
        brine_fail_memory(error);
    close_parts(&grid_parts);
    return (brine_resource){sheet, sheet ? brine_sheet_bytes(sheet) : 0, brine_sheet_destroy,
                            .fleeting = setup->snapshot->listener};
}

const brine_sheet *brine_stored_sheet(const brine_setup *setup, int frame, brine_error *error) {
    request request;
    bool is_found = find_frame(&request, setup, frame, error);
    request.region = brine_box_world();
    const brine_sheet *sheet =
        is_found ? brine_setup_share(setup, brine_key_join(setup->node->key, request.key),
                                     load_sheet, &request, error)
                 : NULL;
    free(request.history);
    return sheet;
}

bool brine_stored_statistic(const brine_setup *setup, const char *name, double *value,
                            brine_error *error) {
    request request;
    double age = 0;
    bool is_found = find_frame(&request, setup, brine_nearest_frame(setup, &age), error);
    *value = NAN;
    for (size_t i = 0; is_found && i < request.history->manifest.statistic_count; i++)
        if (strcmp(request.history->manifest.statistics[i].name, name) == 0)
            *value = request.history->manifest.statistics[i].value;
    free(request.history);
    return is_found && (!isnan(*value) || brine_fail(error, "it has no statistic '%s'", name));
}

/* ---- Points ---- */

typedef struct loading {
    const request *request;
    brine_geometry *points;
} loading;

static bool read_checkpoint(brine_communicator *ranks, void *user, brine_error *error) {
    loading *job = user;
    const brine_history *history = job->request->history;
    brine_state state = brine_state_create(job->request->setup->context, ranks);
    bool ok = brine_checkpoint_read(&state, job->request->place, history->edition.folder.text,
                                    &history->manifest, error) &&
              ((job->points = brine_state_points(&state, state.tiles.first, state.tiles.end)) ||
               brine_fail_memory(error));
    brine_state_release(&state);
    return ok;
}

static brine_geometry *read_parts(brine_history *history, const char *ending, brine_error *error) {
    brine_geometry *parts[BRINE_MAX_RANKS] = {0};
    bool ok = brine_history_require(history, ending, error);
    int count = history->manifest.part_count;
    for (int part = 0; ok && part < count; part++)
        ok = (parts[part] = brine_point_table_read(part_path(history, part, ending).text, error));
    if (ok && count == 1)
        return parts[0];
    brine_geometry *whole =
        ok ? brine_geometry_concatenate((const brine_geometry *const *)parts, (size_t)count, error)
           : NULL;
    for (int part = 0; part < count; part++)
        brine_geometry_destroy(parts[part]);
    return whole;
}

/* Before format 3, the points were only in the checkpoint. */
static brine_geometry *load_points(const void *user, brine_error *error) {
    loading job = {user};
    brine_history *history = job.request->history;
    if (history->manifest.has_seals)
        return read_parts(history, brine_points_ending(job.request->place).text, error);
    if (brine_history_require(history, BRINE_CHECKPOINT_FILE, error))
        brine_run_ranks(1, read_checkpoint, &job, error);
    return job.points;
}

brine_geometry *brine_stored_points(const brine_setup *setup, int frame, int place,
                                    brine_error *error) {
    request request;
    bool is_found = find_frame(&request, setup, frame, error);
    request.place = place;
    brine_geometry *points =
        is_found ? brine_share_geometry(setup, brine_key_add(request.key, &place, sizeof place),
                                        load_points, &request, error)
                 : NULL;
    free(request.history);
    return points;
}

const brine_geometry *brine_build_result(const brine_setup *setup, brine_error *error) {
    return brine_setup_geometry(setup, setup->node->inputs[0], error);
}
