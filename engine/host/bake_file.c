/* Baking a graph's outputs into a file. */
#include "brine_tools.h"
#include "engine/bake/bake.h"
#include "engine/base/error.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/io/file.h"
#include "engine/io/geometry_file.h"

#include <string.h>

typedef struct baking {
    const brine_graph *graph;
    const char *path;
    brine_bake_request request; /* with at least one output */
    bool is_empty;
} baking;

/* One output at the request's time. It must be released even if it fails to start. */
typedef struct view {
    brine_program *program;
    brine_snapshot *snapshot;
} view;

/* A surface that goes to voxels needs true distance, since its new band may be wider than that of
 * a source. */
static bool start_view(view *self, const brine_graph *graph, const char *output, double time,
                       brine_error *error) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    *self = (view){brine_program_compile(graph, &(brine_request){output}, 1, error)};
    if (self->program && brine_program_is_surface(self->program, 0)) {
        brine_program_destroy(self->program);
        self->program =
            brine_program_compile(graph, &(brine_request){output, .true_distance = true}, 1, error);
    }
    return self->program &&
           (self->snapshot = brine_snapshot_create(self->program, &options, error));
}

static void release_view(view *self) {
    brine_snapshot_destroy(self->snapshot);
    brine_program_destroy(self->program);
}

/* ---- Geometry ---- */

static bool write_geometry(baking *job, const brine_graph *graph, const char *output,
                           brine_error *error) {
    view view;
    bool ok = start_view(&view, graph, output, job->request.time, error) &&
              brine_geometry_write(job->path, view.snapshot->geometries[0], error);
    job->is_empty = ok && !view.snapshot->geometries[0]->point_count;
    release_view(&view);
    return ok;
}

static brine_value number(const char *name, double value) {
    return (brine_value){name, BRINE_VALUE_NUMBER, .number = value};
}

/* Gives an empty graph the to_mesh node that the request describes, as its output. */
static bool add_mesh(const baking *job, brine_graph *graph, brine_error *error) {
    const brine_bake_request *request = &job->request;
    const char *channel = NULL;
    const brine_node *node = brine_graph_owner(job->graph, *request->outputs, &channel, error);
    if (node && channel)
        node = brine_graph_add_node(
            graph, "channel", NULL,
            (brine_value[]){{.node = node}, {.type = BRINE_VALUE_TEXT, .text = channel}}, 2, error);
    if (!node)
        return false;
    brine_value *channels =
        brine_arena_allocate(&graph->nodes.arena, request->channel_count, sizeof *channels);
    if (!channels)
        return brine_fail_memory(error);
    for (size_t i = 0; i < request->channel_count; i++)
        channels[i] = (brine_value){.type = BRINE_VALUE_TEXT, .text = request->channels[i]};
    brine_value low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = number(NULL, request->bounds.low[axis]);
        high[axis] = number(NULL, request->bounds.high[axis]);
    }
    const brine_value corners[] = {{NULL, BRINE_VALUE_LIST, .items = low, .count = 3},
                                   {NULL, BRINE_VALUE_LIST, .items = high, .count = 3}};
    brine_value arguments[6] = {
        {.node = node},
        {"channels", BRINE_VALUE_LIST, .items = channels, .count = request->channel_count},
        number("width", fmax(request->width, 0)),
        number("adaptivity", fmax(request->adaptivity, 0))};
    size_t count = 4;
    if (!isnan(request->voxel))
        arguments[count++] = number("voxel", request->voxel);
    if (!isnan(request->bounds.low[0]))
        arguments[count++] =
            (brine_value){"bounds", BRINE_VALUE_LIST, .items = corners, .count = 2};
    return (node = brine_graph_add_node(graph, "to_mesh", NULL, arguments, count, error)) &&
           brine_graph_set_output(graph, "mesh", node, error);
}

static bool bake_geometry(baking *job, brine_kind kind, brine_error *error) {
    const brine_bake_request *request = &job->request;
    const char *output = *request->outputs;
    if (request->output_count > 1)
        return brine_fail(error, "%s: only a .vdb file of fields can hold several outputs",
                          job->path);
    if (kind == BRINE_VEC3)
        return brine_fail(
            error, "the output '%s' is not a surface, so it has no mesh; write it as .vdb", output);
    if (kind == BRINE_FLOAT) {
        brine_graph *graph = brine_graph_create_like(job->graph, error);
        bool ok = graph && add_mesh(job, graph, error) && write_geometry(job, graph, "mesh", error);
        brine_graph_destroy(graph);
        return ok;
    }
    if (!isnan(request->voxel) || !isnan(request->bounds.low[0]) || !isnan(request->width) ||
        !isnan(request->adaptivity) || request->channel_count)
        return brine_fail(
            error,
            "the output '%s' is geometry already, so the flags for voxels and meshing do not apply",
            output);
    bool ok = write_geometry(job, job->graph, output, error);
    job->is_empty = false; /* no bounds have cut it */
    return ok;
}

/* ---- Voxels ---- */

typedef struct grid_list {
    brine_bake *bakes;
    brine_baked_grid *grids;
    size_t count;
} grid_list;

static bool write_grids(const char *path, const void *user, brine_error *error) {
    const grid_list *list = user;
    return brine_vdb_write(path, list->grids, list->count, NULL, error);
}

/* All grids have the voxel size of the first. Plain fields after it, such as its velocity, are
 * baked where it has voxels. */
static bool bake_grid(const baking *job, const grid_list *list, size_t index, brine_error *error) {
    const brine_bake_request *request = &job->request;
    const char *output = request->outputs[index], *dot = strrchr(output, '.');
    brine_bake_options options = {index ? list->grids->voxel_size : fmax(request->voxel, 0),
                                  (float)fmax(request->width, 0),
                                  isnan(request->bounds.low[0]) ? NULL : &request->bounds};
    view view;
    bool ok = start_view(&view, job->graph, output, request->time, error) &&
              brine_program_check_field(view.program, 0, error);
    if (ok && index > 0 && brine_program_role(view.program, 0) == BRINE_SCALAR)
        options.like = list->bakes;
    ok = ok && brine_bake_field(&list->bakes[index], view.snapshot, &options, error);
    list->grids[index] = list->bakes[index].grid;
    list->grids[index].name = dot ? dot + 1 : output;
    release_view(&view);
    return ok;
}

static bool bake_grids(baking *job, brine_error *error) {
    if (job->request.channel_count || !isnan(job->request.adaptivity))
        return brine_fail(
            error, "--channel and --adaptivity are for meshes; --output NAME.CHANNEL adds a grid");
    size_t count = job->request.output_count;
    grid_list list = {calloc(count, sizeof *list.bakes), calloc(count, sizeof *list.grids), count};
    bool ok = (list.bakes && list.grids) || brine_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok = bake_grid(job, &list, i, error);
    ok = ok && brine_replace_file(job->path, write_grids, &list, error);
    job->is_empty = ok && !list.bakes->places.count && !list.bakes->tiles.count;
    for (size_t i = 0; list.bakes && i < count; i++)
        brine_bake_release(&list.bakes[i]);
    free(list.bakes);
    free(list.grids);
    return ok;
}

/* ---- The request ---- */

void brine_bake_request_init(brine_bake_request *request, size_t size) {
    static const brine_bake_request defaults = {sizeof defaults, .voxel = NAN, .width = NAN,
                                                .bounds = {{NAN, NAN, NAN}, {NAN, NAN, NAN}},
                                                .adaptivity = NAN};
    brine_give_options(request, size, &defaults);
}

bool brine_bake_check_name(const char *path, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    return brine_is_geometry_file(path) ||
           brine_fail(error, "%s: the name must end in .vdb, .ply, .obj, .bgeo or .csv", path);
}

/* NaN stands for a default, and passes. */
static bool check_request(const brine_bake_request *request, brine_error *error) {
    const brine_box *box = &request->bounds;
    if (request->voxel <= 0 || request->width < 0 || isinf(request->voxel) || isinf(request->width))
        return brine_fail(error,
                          "the voxel size must be above 0, the width at least 0, and both finite");
    for (int axis = 0; !isnan(box->low[0]) && axis < 3; axis++)
        if (!(box->low[axis] < box->high[axis] &&
              brine_magnitude(brine_box_side(box, axis)) <= BRINE_WORLD_LIMIT))
            return brine_fail(error,
                              "the bounds must go from low to high, within %g m of the origin",
                              BRINE_WORLD_LIMIT);
    return true;
}

bool brine_bake_to_file(const brine_graph *graph, const char *path,
                        const brine_bake_request *request, bool *is_empty, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    baking job = {graph, path, brine_bake_defaults()};
    if (!brine_take_options(&job.request, request, "brine_bake_defaults", error) ||
        !check_request(&job.request, error) || !brine_bake_check_name(path, error))
        return false;
    const char *first = brine_graph_output_name(graph, 0);
    if (!job.request.output_count) {
        job.request.outputs = &first;
        job.request.output_count = 1;
    }
    brine_program *program =
        brine_program_compile(graph, &(brine_request){*job.request.outputs}, 1, error);
    if (!program)
        return false;
    brine_kind kind = brine_program_kind(program, 0);
    brine_program_destroy(program);
    bool ok = kind == BRINE_GEOMETRY || !brine_has_extension(path, ".vdb")
                  ? bake_geometry(&job, kind, error)
                  : bake_grids(&job, error);
    if (is_empty)
        *is_empty = job.is_empty;
    return ok;
}
