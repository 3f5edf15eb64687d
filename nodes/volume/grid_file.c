#include "nodes/volume/grid_file.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/bridge/vdb.h"

#include <string.h>

enum {
    MOST_FRAMES_PROBED = 1000
};

/* ---- Choosing a grid ---- */

static bool fail_listing_grids(const brine_vdb_file *file, brine_error *error) {
    size_t count = brine_vdb_grid_count(file);
    for (size_t i = 0; i < count; i++) {
        const brine_grid_header *header = brine_vdb_header(file, i);
        brine_error_append(error, "%s%zu = '%s' (%s)",
                           i ? ", " : "; set 'grid' to a name or a number: ", i + 1, header->name,
                           header->type);
    }
    return false;
}

/* How many grids the name could mean; a number that names none is a position, from 1. */
static size_t count_matches(const brine_vdb_file *file, const char *name, size_t *index) {
    size_t count = brine_vdb_grid_count(file), matches = 0;
    for (size_t i = 0; i < count; i++) {
        if (!name || strcmp(brine_vdb_header(file, i)->name, name) == 0) {
            *index = i;
            matches++;
        }
    }
    if (matches || !name || name[strspn(name, "0123456789")])
        return matches;
    *index = strtoul(name, NULL, 10) - 1;
    return *index < count;
}

static bool choose_grid(const brine_vdb_file *file, const char *path, const char *name,
                        size_t *index, brine_error *error) {
    size_t matches = count_matches(file, name, index);
    const brine_grid_header *header = matches == 1 ? brine_vdb_header(file, *index) : NULL;
    if (header)
        return header->components ||
               brine_fail(error, "%s: the grid '%s' holds %s, not numbers or vectors", path,
                          header->name, header->type);
    if (!name)
        brine_fail(error, "%s has %zu grids", path, matches);
    else if (matches)
        brine_fail(error, "%s has %zu grids named '%s'", path, matches, name);
    else
        brine_fail(error, "%s has no grid '%s'", path, name);
    return fail_listing_grids(file, error);
}

static bool probe_file(const char *path, const char *name, brine_grid_type *type,
                       brine_error *error) {
    brine_key unused = {{0}};
    brine_vdb_file *file =
        brine_key_add_file(&unused, path, error) ? brine_vdb_open(path, error) : NULL;
    size_t index = 0;
    bool ok = file && choose_grid(file, path, name, &index, error);
    if (ok) {
        const brine_grid_header *header = brine_vdb_header(file, index);
        *type = header->components == 3                      ? BRINE_AS_VEC3
                : header->grid_class == BRINE_GRID_LEVEL_SET ? BRINE_AS_SURFACE
                : header->grid_class == BRINE_GRID_FOG       ? BRINE_AS_DENSITY
                                                             : BRINE_AS_SCALAR;
    }
    brine_vdb_close(file);
    return ok;
}

/* The first frames of a simulation often lack a grid, or leave it without a class. So this goes on
 * past frames that fail, and asks the last frame about a grid that seems to be a plain scalar. */
static bool probe_sequence(const brine_grid_source *source, brine_grid_type *type,
                           brine_error *error) {
    brine_path path;
    long frame = LONG_MIN;
    if (!brine_sequence_next(source->path, frame, 1, &frame))
        return source->missing == BRINE_MISSING_EMPTY ||
               brine_fail(error, "no file matches %s (each # stands for one digit)", source->path);
    bool found = false;
    for (int tried = 0; !found && tried < MOST_FRAMES_PROBED; tried++) {
        found = brine_sequence_path(source->path, frame, &path, error) &&
                probe_file(path.text, source->grid, type, error);
        if (!found && !brine_sequence_next(source->path, frame + 1, 1, &frame))
            break;
    }
    if (found && *type == BRINE_AS_SCALAR &&
        brine_sequence_next(source->path, LONG_MAX, -1, &frame) &&
        brine_sequence_path(source->path, frame, &path, NULL))
        probe_file(path.text, source->grid, type, NULL);
    return found;
}

bool brine_grid_probe(const brine_grid_source *source, brine_grid_type *type, brine_error *error) {
    brine_key unused = {{0}};
    *type = BRINE_AS_SURFACE; /* for when there is no file to ask */
    if (brine_is_sequence(source->path))
        return probe_sequence(source, type, error);
    return (source->missing == BRINE_MISSING_EMPTY &&
            !brine_key_add_file(&unused, source->path, NULL)) ||
           probe_file(source->path, source->grid, type, error);
}

/* ---- Loading it ---- */

typedef struct loading {
    const brine_setup *setup;
    const brine_grid_source *source;
    const char *path; /* NULL for an empty grid */
} loading;

/* The grid's voxels, with the background replaced where the source asks. */
typedef struct patched_leaves {
    const brine_leaves *original;
    float background;
} patched_leaves;

static void read_patched(const void *user, size_t leaf, int component, float *voxels) {
    const patched_leaves *patch = user;
    patch->original->read(patch->original->user, leaf, component, voxels);
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        if (voxels[i] == patch->original->background[component])
            voxels[i] = patch->background;
}

static bool build_component(const loading *job, const brine_vdb_grid *grid,
                            const brine_grid_header *header, int component, brine_pyramid *pyramid,
                            brine_error *error) {
    const brine_grid_source *source = job->source;
    bool is_length = source->type == BRINE_AS_SURFACE || source->type == BRINE_AS_VELOCITY;
    bool turns = source->up && header->components == 3 && (header->is_spatial || is_length);
    int from = turns && component ? 3 - component : component;
    double scale =
        source->value_scale * (is_length ? source->unit : 1) * (turns && component == 2 ? -1 : 1);

    brine_affine offset = brine_affine_scaling(1),
                 space = brine_affine_from_file(source->up, source->unit);
    offset.rows[from][3] =
        header->components == 3 && header->grid_class == BRINE_GRID_STAGGERED ? -0.5 : 0;
    offset = brine_affine_then(&offset, &grid->to_world);
    brine_affine to_world = brine_affine_then(&offset, &space);
    if (!brine_pyramid_place(pyramid, &to_world))
        return brine_fail(error, "its transform is singular");

    brine_leaves leaves = grid->leaves;
    patched_leaves patch = {&grid->leaves, (float)(source->background / scale)};
    if (!isnan(source->background) && scale != 0) {
        leaves.background[from] = patch.background;
        leaves.read = read_patched;
        leaves.user = &patch;
    }
    pyramid->is_level_set = source->type == BRINE_AS_SURFACE && leaves.background[from] * scale > 0;
    pyramid->level_count = 1;
    return brine_volume_build(pyramid->levels, job->setup->context, &leaves, from, (float)scale,
                              error) &&
           (!source->filter || brine_pyramid_raise(pyramid, job->setup->context, error));
}

static bool build(const loading *job, const brine_vdb_grid *grid, const brine_grid_header *header,
                  brine_loaded_grid *loaded, brine_error *error) {
    if (header->components != loaded->components)
        return brine_fail(error, "it holds %s, not %s", header->type,
                          loaded->components == 3 ? "vectors" : "numbers");
    for (int c = 0; c < loaded->components; c++)
        if (!build_component(job, grid, header, c, &loaded->pyramids[c], error))
            return false;
    return true;
}

static bool build_empty(const loading *job, brine_loaded_grid *loaded, brine_error *error) {
    brine_grid_source source = {
        .type = job->source->type, .filter = true, .unit = 1, .value_scale = 1, .background = NAN};
    brine_vdb_grid grid = {{{source.type == BRINE_AS_SURFACE ? BRINE_EMPTY_DISTANCE : 0}},
                           brine_affine_scaling(1)};
    if (!isnan(job->source->background) && source.type != BRINE_AS_SURFACE)
        source.background = job->source->background;
    return build(&(loading){job->setup, &source}, &grid,
                 &(brine_grid_header){.components = loaded->components}, loaded, error);
}

static bool build_from(const loading *job, brine_vdb_file *file, brine_loaded_grid *loaded,
                       brine_error *error) {
    const brine_grid_source *source = job->source;
    size_t index = 0;
    if (brine_vdb_grid_count(file) == 0 ||
        (source->missing == BRINE_MISSING_EMPTY && count_matches(file, source->grid, &index) == 0))
        return build_empty(job, loaded, error);
    if (!choose_grid(file, job->path, source->grid, &index, error))
        return false;
    const brine_vdb_grid *grid = brine_vdb_read(file, index, source->crop, error);
    const brine_grid_header *header = brine_vdb_header(file, index);
    if (grid && !grid->leaves.count && !grid->leaves.tile_count && source->type == BRINE_AS_SURFACE)
        return build_empty(job, loaded, error);
    return grid && (build(job, grid, header, loaded, error) ||
                    brine_error_prepend(error, "%s: the grid '%s': ", job->path, header->name));
}

static void destroy(void *data) {
    brine_loaded_grid *loaded = data;
    for (int c = 0; loaded && c < loaded->components; c++)
        brine_pyramid_release(&loaded->pyramids[c]);
    free(loaded);
}

brine_resource brine_grid_resource(brine_loaded_grid *grid, bool is_whole) {
    brine_resource resource = {grid, sizeof *grid, destroy};
    for (int c = 0; is_whole && c < grid->components; c++)
        resource.bytes += brine_pyramid_bytes(&grid->pyramids[c]);
    if (!is_whole)
        destroy(grid);
    return is_whole ? resource : (brine_resource){0};
}

static brine_resource load(const void *user, brine_error *error) {
    const loading *job = user;
    brine_loaded_grid *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return brine_grid_resource(NULL, brine_fail_memory(error));
    loaded->components = job->source->type >= BRINE_AS_VEC3 ? 3 : 1;
    brine_vdb_file *file = job->path ? brine_vdb_open(job->path, error) : NULL;
    bool ok =
        job->path ? file && build_from(job, file, loaded, error) : build_empty(job, loaded, error);
    brine_vdb_close(file);
    return brine_grid_resource(loaded, ok);
}

const brine_loaded_grid *brine_grid_load(const brine_setup *setup, const brine_grid_source *source,
                                         brine_error *error) {
    brine_frame_file file;
    if (!brine_sequence_locate(setup, source->path, (brine_missing)source->missing, &file, error))
        return NULL;
    double identity[] = {source->type,
                         source->up,
                         source->filter,
                         source->crop,
                         source->missing == BRINE_MISSING_EMPTY,
                         source->unit,
                         source->value_scale,
                         source->background};
    brine_key key =
        brine_key_add_text(brine_key_add_text(BRINE_KEY_OF(identity), "grid"), source->grid);
    if (file.exists && !brine_setup_file(setup, &key, file.path.text, error))
        return NULL;
    return brine_setup_share(setup, key, load,
                             &(loading){setup, source, file.exists ? file.path.text : NULL}, error);
}
