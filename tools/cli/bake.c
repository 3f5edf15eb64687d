#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/eval/snapshot.h"
#include "engine/grid/bake.h"
#include "engine/io/file.h"
#include "engine/io/geometry_file.h"

#include <string.h>

static brine_bake_options bake_options(const cli_options *options, brine_box *bounds) {
    memcpy(bounds->low, options->bounds, sizeof bounds->low);
    memcpy(bounds->high, options->bounds + 3, sizeof bounds->high);
    return (brine_bake_options){isnan(options->voxel) ? 0 : options->voxel,
                                isnan(options->width) ? 0 : (float)options->width,
                                isnan(options->bounds[0]) ? NULL : bounds};
}

/* A surface is baked with true distance, since its new band may be wider than a source's. */
static bool start_view(cli_view *view, const cli_session *session, const char *output, double time,
                       bool as_surface, brine_error *error) {
    brine_request request = {output};
    brine_program *plain = brine_program_compile(session->graph, &request, 1, error);
    *view = (cli_view){0};
    if (!plain)
        return false;
    request.true_distance = as_surface || brine_program_role(plain, 0) == BRINE_SURFACE;
    brine_program_destroy(plain);
    return cli_view_start(view, session, &request, 1, time, error);
}

static void warn_empty(const char *path) {
    fprintf(stderr, "%s is empty: there is nothing within the bounds\n", path);
}

static bool bake_mesh(const cli_view *view, brine_bake_options options, const char *path,
                      brine_error *error) {
    if (brine_program_kind(view->program, 0) == BRINE_VEC3 ||
        brine_program_role(view->program, 0) == BRINE_DENSITY)
        return brine_fail(error,
                          "the output '%s' is not a surface, so it has no mesh; write it as .vdb "
                          "(or outline a density with as_surface(0.5 - density))",
                          view->program->requests[0].output);
    brine_bake bake;
    options.for_mesh = true;
    brine_geometry *mesh = NULL;
    bool ok = brine_bake_field(&bake, view->snapshot, &options, error) &&
              (mesh = brine_vdb_mesh(&bake.grid, &bake.box, error)) &&
              brine_geometry_write(path, mesh, error);
    if (ok && mesh->point_count == 0)
        warn_empty(path);
    brine_geometry_destroy(mesh);
    brine_bake_release(&bake);
    return ok;
}

static bool bake_geometry(const cli_session *session, const cli_moment *moment,
                          brine_bake_options options, brine_error *error) {
    cli_list outputs = cli_outputs(session);
    if (outputs.count > 1)
        return brine_fail(error, "%s: only a .vdb file can hold several outputs",
                          moment->destination);
    cli_view view;
    bool ok = start_view(&view, session, outputs.items[0], moment->time, true, error);
    if (ok && view.snapshot->geometries[0])
        ok = brine_geometry_write(moment->destination, view.snapshot->geometries[0], error);
    else if (ok)
        ok = bake_mesh(&view, options, moment->destination, error);
    cli_view_release(&view);
    return ok;
}

typedef struct grid_list {
    brine_baked_grid grids[CLI_MAX_LIST];
    size_t count;
} grid_list;

static bool write_grids(const char *path, const void *user, brine_error *error) {
    const grid_list *list = user;
    return brine_vdb_write(path, list->grids, list->count, error);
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
        ok = start_view(&view, session, outputs.items[i], moment->time, false, error);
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

bool cli_bake(const cli_session *session, const cli_moment *moment, brine_error *error) {
    brine_box bounds;
    brine_bake_options options = bake_options(session->options, &bounds);
    const char *path = moment->destination;
    if (brine_has_extension(path, ".vdb"))
        return bake_grids(session, moment, options, error);
    if (brine_is_geometry_file(path))
        return bake_geometry(session, moment, options, error);
    return brine_fail(error, "%s: the name must end in .vdb, .ply, .obj or .csv", path);
}
