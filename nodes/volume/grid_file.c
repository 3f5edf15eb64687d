#include "nodes/volume/grid_file.h"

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

/* Houdini keeps a vector field as three grids of numbers, like vel.x, vel.y and vel.z. */
static bool find_split(const brine_vdb_file *file, const char *name, size_t indices[3]) {
    size_t counts[3] = {0};
    for (size_t i = 0; name && i < brine_vdb_grid_count(file); i++) {
        const brine_grid_header *header = brine_vdb_header(file, i);
        brine_text stem;
        int c = brine_split_component(brine_text_of(header->name), &stem);
        if (c >= 0 && c < 3 && header->components == 1 && brine_text_is(stem, name)) {
            indices[c] = i;
            counts[c]++;
        }
    }
    return counts[0] == 1 && counts[1] == 1 && counts[2] == 1;
}

/* The grid that holds each component of a field. They are all one, unless it is split. */
typedef struct choice {
    size_t indices[3];
    bool is_split;
} choice;

static bool has_grid(const brine_vdb_file *file, const brine_grid_source *source) {
    size_t indices[3];
    return count_matches(file, source->grid, indices) ||
           (source->detect_vectors && find_split(file, source->grid, indices));
}

static bool choose_grid(const brine_vdb_file *file, const char *path,
                        const brine_grid_source *source, choice *choice, brine_error *error) {
    const char *name = source->grid;
    size_t index = 0, matches = count_matches(file, name, &index);
    *choice = (struct choice){{index, index, index}};
    choice->is_split =
        !matches && source->detect_vectors && find_split(file, name, choice->indices);
    if (choice->is_split)
        return true;
    const brine_grid_header *header = matches == 1 ? brine_vdb_header(file, index) : NULL;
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

/* ---- What it holds ---- */

/* Whether `up` turns a grid's values, and whether `unit` scales them. */
static bool turns(brine_grid_type type, const brine_grid_header *header) {
    return type == BRINE_AS_VELOCITY || type == BRINE_AS_NORMAL ||
           (type == BRINE_AS_VEC3 && header->components == 3 && header->vectors != BRINE_COLORS);
}

static bool is_length(brine_grid_type type) {
    return type == BRINE_AS_SURFACE || type == BRINE_AS_VELOCITY;
}

/* A usual name counts for more than a vector type, which many writers never set. The type is part
 * of a solver's key, so it stays vec3 wherever another would give the same values. */
static brine_grid_type type_of_vectors(const brine_grid_source *source, const char *name,
                                       const brine_grid_header *header) {
    brine_vector_kind kind = brine_vector_kind_of(name, header->vectors);
    brine_grid_type type = kind == BRINE_COLORS                               ? BRINE_AS_COLOR
                           : kind == BRINE_NORMALS || kind == BRINE_GRADIENTS ? BRINE_AS_NORMAL
                                                                              : BRINE_AS_VELOCITY;
    bool differs = (source->up && turns(type, header) != turns(BRINE_AS_VEC3, header)) ||
                   (source->unit != 1 && is_length(type));
    return source->detect_vectors && differs ? type : BRINE_AS_VEC3;
}

/* A question about one file. False if that file cannot answer it. */
typedef struct probe {
    bool (*ask)(struct probe *probe, const brine_vdb_file *file, const char *path,
                brine_error *error);
    const brine_grid_source *source;
    brine_grid_type type;
    brine_name name;
} probe;

static bool ask_type(probe *probe, const brine_vdb_file *file, const char *path,
                     brine_error *error) {
    const brine_grid_source *source = probe->source;
    choice choice;
    if (!choose_grid(file, path, source, &choice, error))
        return false;
    const brine_grid_header *header = brine_vdb_header(file, choice.indices[0]);
    probe->type = choice.is_split           ? type_of_vectors(source, source->grid, header)
                  : header->components == 3 ? type_of_vectors(source, header->name, header)
                  : header->grid_class == BRINE_GRID_LEVEL_SET ? BRINE_AS_SURFACE
                  : header->grid_class == BRINE_GRID_FOG       ? BRINE_AS_DENSITY
                                                               : BRINE_AS_SCALAR;
    return true;
}

/* Whether this is the only grid of a field of vectors, or one of its three. */
static bool names_vectors(const brine_vdb_file *file, const brine_grid_header *header,
                          brine_name *name) {
    brine_text stem = brine_text_of(header->name);
    bool is_part = header->components == 1 && brine_split_component(stem, &stem) == 0;
    snprintf(name->text, sizeof name->text, "%.*s", brine_text_length(stem), stem.start);
    return header->components == 3 || (is_part && find_split(file, name->text, (size_t[3]){0}));
}

/* Of several, "velocity" itself wins, and then the longest name, since `v` may be anything. */
static bool ask_velocity(probe *probe, const brine_vdb_file *file, const char *path,
                         brine_error *error) {
    size_t best = 0;
    for (size_t i = 0; i < brine_vdb_grid_count(file); i++) {
        brine_name name;
        if (!names_vectors(file, brine_vdb_header(file, i), &name) ||
            strcmp(brine_usual_name(name.text, 3), "velocity") != 0)
            continue;
        size_t rank = strcmp(name.text, "velocity") == 0 ? SIZE_MAX : strlen(name.text);
        if (rank > best) {
            best = rank;
            probe->name = name;
        }
    }
    return best > 0;
}

static bool probe_file(probe *probe, const char *path, brine_error *error) {
    brine_key unused = {{0}};
    brine_vdb_file *file =
        brine_key_add_file(&unused, path, error) ? brine_vdb_open(path, error) : NULL;
    bool ok = file && probe->ask(probe, file, path, error);
    brine_vdb_close(file);
    return ok;
}

static bool probe_frame(probe *probe, long frame, brine_error *error) {
    brine_path path;
    return brine_sequence_path(probe->source->path, frame, &path, error) &&
           probe_file(probe, path.text, error);
}

/* The first frames of a simulation often lack a grid, or leave it without a class. So this goes on
 * past frames that fail, and asks the last frame about a grid that seems to be a plain scalar. */
static bool probe_sequence(probe *probe, brine_error *error) {
    const brine_grid_source *source = probe->source;
    long frame = LONG_MIN;
    if (!brine_sequence_next(source->path, frame, 1, &frame))
        return source->missing == BRINE_MISSING_EMPTY ||
               brine_fail(error, "no file matches %s (each # stands for one digit)", source->path);
    bool found = false;
    for (int tried = 0; !found && tried < MOST_FRAMES_PROBED; tried++) {
        found = probe_frame(probe, frame, error);
        if (!found && !brine_sequence_next(source->path, frame + 1, 1, &frame))
            break;
    }
    if (found && probe->type == BRINE_AS_SCALAR &&
        brine_sequence_next(source->path, LONG_MAX, -1, &frame))
        probe_frame(probe, frame, NULL);
    return found;
}

static bool probe_source(probe *probe, brine_error *error) {
    const brine_grid_source *source = probe->source;
    brine_key unused = {{0}};
    if (brine_is_sequence(source->path))
        return probe_sequence(probe, error);
    return (source->missing == BRINE_MISSING_EMPTY &&
            !brine_key_add_file(&unused, source->path, NULL)) ||
           probe_file(probe, source->path, error);
}

bool brine_grid_probe(const brine_grid_source *source, brine_grid_type *type, brine_error *error) {
    probe probe = {ask_type, source, BRINE_AS_SURFACE}; /* for when there is no file to ask */
    bool ok = probe_source(&probe, error);
    *type = probe.type;
    return ok;
}

bool brine_grid_find_velocity(const brine_grid_source *source, brine_name *name) {
    probe probe = {ask_velocity, source};
    bool found = probe_source(&probe, NULL) && *probe.name.text;
    *name = probe.name;
    return found;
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

/* Turning z up to y up makes (x, y, z) of the file's (x, z, -y). */
static int file_axis(const brine_grid_source *source, const brine_grid_header *header,
                     int component) {
    return source->up && turns(source->type, header) && component ? 3 - component : component;
}

static bool build_component(const loading *job, const brine_vdb_grid *grid,
                            const brine_grid_header *header, int component, brine_pyramid *pyramid,
                            brine_error *error) {
    const brine_grid_source *source = job->source;
    int axis = file_axis(source, header, component), from = header->components == 3 ? axis : 0;
    double scale = source->value_scale * (is_length(source->type) ? source->unit : 1) *
                   (axis < component ? -1 : 1);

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
           (!source->filter || brine_pyramid_raise(pyramid, INFINITY, job->setup->context, error));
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

static bool build_split(const loading *job, brine_vdb_file *file, const size_t indices[3],
                        brine_loaded_grid *loaded, brine_error *error) {
    const brine_grid_source *source = job->source;
    if (loaded->components != 3)
        return brine_fail(error, "%s: the grids of '%s' hold vectors, not numbers", job->path,
                          source->grid);
    for (int c = 0; c < 3; c++) {
        size_t index = indices[file_axis(source, brine_vdb_header(file, indices[0]), c)];
        const brine_grid_header *header = brine_vdb_header(file, index);
        const brine_vdb_grid *grid = brine_vdb_read(file, index, source->crop, error);
        if (!grid)
            return false;
        if (!build_component(job, grid, header, c, &loaded->pyramids[c], error))
            return brine_error_prepend(error, "%s: the grid '%s': ", job->path, header->name);
    }
    return true;
}

static bool build_from(const loading *job, brine_vdb_file *file, brine_loaded_grid *loaded,
                       brine_error *error) {
    const brine_grid_source *source = job->source;
    choice choice;
    if (brine_vdb_grid_count(file) == 0 ||
        (source->missing == BRINE_MISSING_EMPTY && !has_grid(file, source)))
        return build_empty(job, loaded, error);
    if (!choose_grid(file, job->path, source, &choice, error))
        return false;
    if (choice.is_split)
        return build_split(job, file, choice.indices, loaded, error);
    size_t index = choice.indices[0];
    const brine_vdb_grid *grid = brine_vdb_read(file, index, source->crop, error);
    const brine_grid_header *header = brine_vdb_header(file, index);
    if (grid && !grid->leaves.count && !grid->leaves.tile_count && source->type == BRINE_AS_SURFACE)
        return build_empty(job, loaded, error);
    return grid && (build(job, grid, header, loaded, error) ||
                    brine_error_prepend(error, "%s: the grid '%s': ", job->path, header->name));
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
    double identity[] = {source->type,           source->up,
                         source->filter,         source->crop,
                         source->detect_vectors, source->missing == BRINE_MISSING_EMPTY,
                         source->unit,           source->value_scale,
                         source->background};
    brine_key key =
        brine_key_add_text(brine_key_add_text(BRINE_KEY_OF(identity), "grid"), source->grid);
    if (file.exists && !brine_setup_file(setup, &key, file.path.text, error))
        return NULL;
    return brine_setup_share(setup, key, load,
                             &(loading){setup, source, file.exists ? file.path.text : NULL}, error);
}
