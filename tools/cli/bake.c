#include "tools/cli/cli.h"

#include "engine/bake/bake.h"
#include "engine/base/error.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/io/file.h"
#include "engine/io/geometry_file.h"

#include <string.h>

#define MESH_OUTPUT "~mesh" /* sorts after the graph's own, so the default stays the same */

static brine_bake_options bake_options(const cli_options *options, brine_box *bounds) {
    memcpy(bounds->low, options->bounds, sizeof bounds->low);
    memcpy(bounds->high, options->bounds + 3, sizeof bounds->high);
    return (brine_bake_options){isnan(options->voxel) ? 0 : options->voxel,
                                isnan(options->width) ? 0 : (float)options->width,
                                isnan(options->bounds[0]) ? NULL : bounds};
}

/* A surface is baked with true distance, since its new band may be wider than a source's. */
static bool start_view(cli_view *view, const cli_session *session, const char *output, double time,
                       brine_error *error) {
    brine_request request = {output};
    brine_program *plain = brine_program_compile(session->graph, &request, 1, error);
    *view = (cli_view){0};
    if (!plain)
        return false;
    request.true_distance = brine_program_role(plain, 0) == BRINE_SURFACE;
    brine_program_destroy(plain);
    return cli_view_start(view, session, &request, 1, time, error);
}

static void warn_empty(const char *path) {
    fprintf(stderr, "%s is empty: there is nothing within the bounds\n", path);
}

/* Gives the graph one more output, which is a to_mesh of this one as the flags ask. */
static bool add_mesh_output(const cli_session *session, const char *output, brine_error *error) {
    const cli_options *options = session->options;
    brine_value numbers[6], channels[CLI_MAX_LIST];
    for (size_t i = 0; i < 6; i++)
        numbers[i] = cli_number(NULL, options->bounds[i]);
    for (size_t i = 0; i < options->channels.count; i++)
        channels[i] = (brine_value){.type = BRINE_VALUE_TEXT, .text = options->channels.items[i]};
    const brine_value corners[] = {{NULL, BRINE_VALUE_LIST, .items = numbers, .count = 3},
                                   {NULL, BRINE_VALUE_LIST, .items = numbers + 3, .count = 3}};
    brine_value arguments[6] = {
        {.node = cli_find_output(session->graph, output, error)},
        {"channels", BRINE_VALUE_LIST, .items = channels, .count = options->channels.count},
        cli_number("width", fmax(options->width, 0)),
        cli_number("adaptivity", fmax(options->adaptivity, 0))};
    size_t count = 4;
    if (!isnan(options->voxel))
        arguments[count++] = cli_number("voxel", options->voxel);
    if (!isnan(options->bounds[0]))
        arguments[count++] =
            (brine_value){"bounds", BRINE_VALUE_LIST, .items = corners, .count = 2};
    brine_value mesh = {0};
    return arguments->node &&
           (mesh.node = cli_add_node(session->graph, "to_mesh", arguments, count, error)) &&
           brine_graph_add_output(session->graph, MESH_OUTPUT, &mesh, error);
}

static bool bake_geometry(const cli_session *session, const cli_moment *moment, brine_kind kind,
                          brine_error *error) {
    const cli_options *options = session->options;
    cli_list outputs = cli_outputs(session);
    if (outputs.count > 1)
        return brine_fail(error, "%s: only a .vdb file of fields can hold several outputs",
                          moment->destination);
    if (kind == BRINE_VEC3)
        return brine_fail(error,
                          "the output '%s' is not a surface, so it has no mesh; write it as .vdb",
                          outputs.items[0]);
    if (kind == BRINE_GEOMETRY && (!isnan(fmax(fmax(options->voxel, options->bounds[0]),
                                               fmax(options->width, options->adaptivity))) ||
                                   options->channels.count))
        return brine_fail(
            error,
            "the output '%s' is geometry already, so the flags for voxels and meshing do not apply",
            outputs.items[0]);
    if (kind == BRINE_FLOAT && !brine_graph_output(session->graph, MESH_OUTPUT, NULL) &&
        !add_mesh_output(session, outputs.items[0], error))
        return false;
    cli_view view;
    bool ok = cli_view_start(&view, session,
                             &(brine_request){kind == BRINE_FLOAT ? MESH_OUTPUT : outputs.items[0]},
                             1, moment->time, error) &&
              brine_geometry_write(moment->destination, view.snapshot->geometries[0], error);
    if (ok && kind == BRINE_FLOAT && !view.snapshot->geometries[0]->point_count)
        warn_empty(moment->destination);
    cli_view_release(&view);
    return ok;
}

typedef struct grid_list {
    brine_baked_grid grids[CLI_MAX_LIST];
    size_t count;
} grid_list;

static bool write_grids(const char *path, const void *user, brine_error *error) {
    const grid_list *list = user;
    return brine_vdb_write(path, list->grids, list->count, NULL, error);
}

/* Plain fields after the first output, such as its velocity, are baked where it has voxels. */
static bool bake_grids(const cli_session *session, const cli_moment *moment,
                       brine_bake_options options, brine_error *error) {
    cli_list outputs = cli_outputs(session);
    brine_bake bakes[CLI_MAX_LIST] = {0};
    grid_list list = {.count = outputs.count};
    bool ok = true;
    for (size_t i = 0; ok && i < outputs.count; i++) {
        cli_view view;
        ok = start_view(&view, session, outputs.items[i], moment->time, error);
        ok = ok && brine_program_check_field(view.program, 0, error);
        options.like =
            ok && i > 0 && brine_program_role(view.program, 0) == BRINE_SCALAR ? bakes : NULL;
        ok = ok && brine_bake_field(&bakes[i], view.snapshot, &options, error);
        const char *dot = strrchr(outputs.items[i], '.');
        list.grids[i] = bakes[i].grid;
        list.grids[i].name = dot ? dot + 1 : outputs.items[i];
        options.voxel_size = bakes[0].grid.voxel_size;
        cli_view_release(&view);
    }
    ok = ok && brine_replace_file(moment->destination, write_grids, &list, error);
    if (ok && !bakes->places.count && !bakes->tiles.count)
        warn_empty(moment->destination);
    for (size_t i = 0; i < outputs.count; i++)
        brine_bake_release(&bakes[i]);
    return ok;
}

bool cli_check_bake_name(const char *path, brine_error *error) {
    return brine_is_geometry_file(path) ||
           brine_fail(error, "%s: the name must end in .vdb, .ply, .obj, .bgeo or .csv", path);
}

bool cli_bake(const cli_session *session, const cli_moment *moment, brine_error *error) {
    brine_box bounds;
    brine_bake_options options = bake_options(session->options, &bounds);
    const char *path = moment->destination;
    if (!cli_check_bake_name(path, error))
        return false;
    brine_program *program = brine_program_compile(
        session->graph, &(brine_request){cli_outputs(session).items[0]}, 1, error);
    if (!program)
        return false;
    brine_kind kind = brine_program_kind(program, 0);
    brine_program_destroy(program);
    if (kind == BRINE_GEOMETRY || !brine_has_extension(path, ".vdb"))
        return bake_geometry(session, moment, kind, error);
    if (session->options->channels.count || !isnan(session->options->adaptivity))
        return brine_fail(
            error, "--channel and --adaptivity are for meshes; --output NAME.CHANNEL adds a grid");
    return bake_grids(session, moment, options, error);
}
