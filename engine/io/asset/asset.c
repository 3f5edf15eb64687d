/* Opening an asset, and finding things in it. */
#include "engine/io/asset/formats.h"

#include "engine/base/error.h"
#include "engine/io/geometry_file.h"

#include <fnmatch.h>

/* ---- Opening ---- */

static bool has_any_extension(const char *path, const char *const *extensions) {
    while (*extensions && !brine_has_extension(path, *extensions))
        extensions++;
    return *extensions;
}

static bool read_whole(brine_mesh_file *file, brine_asset **asset, brine_error *error) {
    size_t size = 0;
    char *content = brine_read_file(file->path, &size, error);
    bool ok = content && (size || brine_fail_empty(error)) &&
              (brine_has_extension(file->path, ".fbx") ? brine_fbx_parse : brine_gltf_parse)(
                  file, (brine_text){content, content + size}, asset, error);
    free(content);
    return ok;
}

static brine_asset_reader *reader_of(const char *path) {
    if (has_any_extension(path, BRINE_WORDS_OF(".usd", ".usda", ".usdc", ".usdz")))
        return brine_usd_read;
    if (brine_has_extension(path, ".abc"))
        return brine_alembic_read;
    if (has_any_extension(path, BRINE_WORDS_OF(".gltf", ".glb", ".gltf.gz", ".glb.gz", ".fbx")))
        return read_whole;
    if (brine_is_plain_mesh(path))
        return NULL;
    return brine_file_starts(path, "glTF") ? read_whole : brine_assimp_read;
}

bool brine_is_asset(const char *path) {
    return reader_of(path);
}

bool brine_is_cache_asset(const char *path) {
    return reader_of(path) == brine_usd_read || reader_of(path) == brine_alembic_read;
}

brine_asset *brine_asset_open(brine_mesh_file *file, brine_error *error) {
    brine_asset *asset = NULL;
    brine_asset_reader *read = reader_of(file->path);
    if (read ? read(file, &asset, error)
             : brine_fail(error,
                          "it has no objects, clips or cameras; glTF, FBX, Alembic and USD do"))
        return asset;
    brine_asset_destroy(asset);
    if (error && !brine_text_starts(brine_text_of(error->message), file->path))
        brine_error_prepend(error, "%s: ", file->path);
    return NULL;
}

void *brine_asset_create(size_t size, const brine_asset_format *format, const char *format_name,
                         brine_asset **asset, brine_error *error) {
    if ((*asset = calloc(1, size)))
        **asset = (brine_asset){format, format_name, .space = {1}};
    else
        brine_fail_memory(error);
    return *asset;
}

void brine_asset_destroy(brine_asset *asset) {
    if (!asset)
        return;
    asset->format->release(asset);
    free(asset->objects.items);
    free(asset->clips.items);
    brine_arena_release(&asset->arena);
    free(asset);
}

bool brine_asset_add(brine_asset *asset, brine_object object, brine_error *error) {
    if (asset->objects.count == BRINE_MOST_OBJECTS)
        return brine_fail(error, "it has over %d objects", BRINE_MOST_OBJECTS);
    return ((object.name = brine_arena_text(&asset->arena, object.name)) &&
            BRINE_PUSH(asset->objects, object)) ||
           brine_fail_memory(error);
}

void *brine_asset_allocate(brine_asset *asset, size_t count, size_t size, brine_error *error) {
    void *memory = brine_arena_allocate(&asset->arena, count + 1, size);
    if (!memory)
        brine_fail_memory(error);
    return memory;
}

void *brine_asset_copy(brine_asset *asset, const void *data, size_t size, brine_error *error) {
    void *copy = brine_asset_allocate(asset, size, 1, error);
    return copy ? memcpy(copy, data, size) : NULL;
}

/* ---- Objects ---- */

/* One that is too long loses its start. */
brine_path brine_object_path(const brine_asset *asset, size_t object) {
    brine_path path;
    char *start = path.text + sizeof path.text - 1;
    *start = '\0';
    for (; object != BRINE_NO_OBJECT; object = asset->objects.items[object].parent) {
        const char *name = asset->objects.items[object].name;
        if (strlen(name) >= (size_t)(start - path.text))
            break;
        start -= strlen(name);
        memcpy(start, name, strlen(name));
        *--start = '/';
    }
    return brine_path_of("%s", start);
}

const char *brine_object_kind_name(brine_object_kind kind) {
    static const char *const names[] = {"group", "mesh", "points", "curves", "camera", "patch"};
    return names[__builtin_ctz(kind)];
}

size_t brine_object_mover(const brine_asset *asset, size_t object) {
    while (object != BRINE_NO_OBJECT && !asset->objects.items[object].moves)
        object = asset->objects.items[object].parent;
    return object;
}

/* ---- Clips ---- */

/* An FBX clip from Blender is called "armature|action". */
static bool is_named(const brine_clip *clip, const char *name) {
    const char *bar = clip->name ? strrchr(clip->name, '|') : NULL;
    return clip->name && (strcmp(clip->name, name) == 0 || (bar && strcmp(bar + 1, name) == 0));
}

static bool find_clip(const brine_asset *asset, const char *name, size_t *clip,
                      brine_error *error) {
    brine_suggestion suggestion = {.wrong = name};
    for (*clip = 0; *clip < asset->clips.count; ++*clip) {
        if (is_named(&asset->clips.items[*clip], name))
            return true;
        if (asset->clips.items[*clip].name)
            brine_suggestion_offer(&suggestion, asset->clips.items[*clip].name);
    }
    double number = 0;
    if (brine_text_number(brine_text_of(name), &number) && number >= 1 &&
        number <= (double)asset->clips.count) {
        *clip = (size_t)number - 1;
        return true;
    }
    if (!suggestion.count)
        return brine_fail(error, "it has no named clips, so leave out 'clip'");
    brine_fail(error, "it has no clip '%.80s'", name);
    return brine_error_suggest(error, &suggestion);
}

bool brine_asset_clip(const brine_asset *asset, const char *name, size_t *clip,
                      brine_interval *times, brine_error *error) {
    *clip = BRINE_USUAL_CLIPS;
    *times = (brine_interval){INFINITY, -INFINITY};
    if (name && !find_clip(asset, name, clip, error))
        return false;
    for (size_t i = 0; i < asset->clips.count; i++) {
        const brine_clip *own = &asset->clips.items[i];
        if (name ? i != *clip : !own->is_usual)
            continue;
        if (own->problem)
            return brine_fail(error, "the clip '%s' %s", own->name, own->problem);
        *times = brine_hull(*times, own->times);
    }
    return true;
}

brine_cue brine_still_cue(const brine_asset *asset) {
    double start = asset->clips.count ? asset->clips.items->times.low : 0;
    return (brine_cue){BRINE_USUAL_CLIPS, isfinite(start) ? start - 1 : 0, true};
}

/* ---- Choosing objects ---- */

/* A name may have the characters of a pattern in it, like "wheel[2]". */
static bool is_match(const char *pattern, const char *text) {
    return strcmp(pattern, text) == 0 || fnmatch(pattern, text, FNM_PATHNAME) == 0;
}

static bool matches(const brine_asset *asset, size_t object, const char *pattern) {
    if (!strchr(pattern, '/'))
        return is_match(pattern, asset->objects.items[object].name);
    brine_path path = brine_object_path(asset, object);
    for (const char *end = path.text; end; end = *pattern == '/' ? NULL : strchr(end + 1, '/'))
        if (is_match(pattern, end + (*pattern != '/')))
            return true;
    return false;
}

static bool fail_to_select(const brine_asset *asset, const char *pattern, unsigned kinds,
                           bool is_matched, brine_error *error) {
    const char *wanted = kinds & BRINE_CAMERA_OBJECT   ? "camera"
                         : kinds & BRINE_POINTS_OBJECT ? "points"
                                                       : "faces";
    brine_suggestion suggestion = {.wrong = pattern ? pattern : ""};
    bool has_points = false;
    for (size_t i = 0; i < asset->objects.count; i++) {
        const brine_object *object = &asset->objects.items[i];
        has_points |= object->kind & (BRINE_POINTS_OBJECT | BRINE_CURVES_OBJECT);
        if (object->kind & kinds)
            brine_suggestion_offer(&suggestion, object->name);
    }
    if (!suggestion.count)
        return brine_fail(
            error, "there %s no %s%s", kinds & BRINE_CAMERA_OBJECT ? "is" : "are", wanted,
            has_points && kinds == BRINE_MESH_OBJECT ? " (b.points reads points)" : "");
    if (is_matched)
        brine_fail(error, "'%.80s' has no %s", pattern, wanted);
    else
        brine_fail(error, "no object matches '%.80s'", pattern);
    return brine_error_suggest(error, &suggestion);
}

/* What an object has from its ancestors. */
typedef struct lineage {
    bool is_chosen, moves, blinks;
} lineage;

static void show(const brine_asset *asset, size_t object, bool *shown) {
    for (; object != BRINE_NO_OBJECT; object = asset->objects.items[object].parent)
        shown[object] = !asset->objects.items[object].blinks;
}

static bool take(const brine_asset *asset, size_t number, lineage line, brine_selection *selection,
                 brine_error *error) {
    const brine_object *object = &asset->objects.items[number];
    if (object->kind == BRINE_UNREAD_OBJECT)
        return brine_fail(
            error, "%s is not of polygons: export it as a mesh, or choose others with 'object'",
            brine_object_path(asset, number).text);
    selection->moves |= line.moves;
    selection->changes |= line.blinks || object->deforms;
    return BRINE_PUSH(selection->objects, number) || brine_fail_memory(error);
}

bool brine_asset_select(const brine_asset *asset, const char *pattern, unsigned kinds,
                        brine_selection *selection, brine_error *error) {
    *selection = (brine_selection){.shown = calloc(asset->objects.count + 1, sizeof(bool))};
    lineage *lines = calloc(asset->objects.count + 1, sizeof *lines);
    bool ok = (lines && selection->shown) || brine_fail_memory(error), is_matched = false;
    unsigned taken = kinds | (kinds == BRINE_MESH_OBJECT ? BRINE_UNREAD_OBJECT : 0);
    for (size_t i = 0; ok && i < asset->objects.count; i++) {
        const brine_object *object = &asset->objects.items[i];
        lineage line =
            object->parent == BRINE_NO_OBJECT ? (lineage){!pattern} : lines[object->parent];
        bool is_own = pattern && matches(asset, i, pattern);
        if (is_own && !strpbrk(pattern, "*?"))
            show(asset, i, selection->shown);
        is_matched |= is_own;
        lines[i] = (lineage){line.is_chosen || is_own, line.moves || object->moves,
                             line.blinks || object->blinks};
        ok = !lines[i].is_chosen || !(object->kind & taken) ||
             take(asset, i, lines[i], selection, error);
    }
    free(lines);
    return ok &&
           (selection->objects.count || fail_to_select(asset, pattern, kinds, is_matched, error));
}

void brine_selection_release(brine_selection *selection) {
    free(selection->objects.items);
    free(selection->shown);
}
