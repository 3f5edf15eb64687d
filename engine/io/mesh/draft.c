/* What the readers share. */
#include "engine/io/mesh/readers.h"

#include "engine/base/srgb.h"
#include "engine/geometry/faces.h"
#include "engine/io/file.h"

#include <errno.h>

bool brine_fail_empty(brine_error *error) {
    return brine_fail(error, "the file is empty, as a failed export leaves it");
}

void brine_make_colors_linear(const brine_mesh_file *file, const brine_geometry *mesh) {
    const brine_attribute *colors =
        file->keeps_srgb ? NULL : brine_geometry_find_sized(mesh, "color", 3);
    for (int c = 0; colors && c < 3; c++)
        for (size_t i = 0; i < mesh->point_count; i++)
            brine_attribute_set(colors, c, i,
                                brine_from_srgb((float)brine_attribute_get(colors, c, i)));
}

/* ---- Other files ---- */

FILE *brine_open_reference(brine_mesh_file *file, const char *path, brine_error *error) {
    brine_mesh_reference reference = {NULL};
    bool exists = file->is_alone ? brine_fail(error, "%s, which may not be opened", path)
                                 : brine_key_add_file(&reference.version, path, error);
    bool is_known = strcmp(path, file->path) == 0;
    for (size_t i = 0; i < file->references.count; i++)
        is_known |= strcmp(path, file->references.items[i].path) == 0;
    if (!is_known &&
        !((reference.path = strdup(path)) && BRINE_PUSH(file->references, reference))) {
        free(reference.path);
        brine_fail_memory(error);
        return NULL;
    }
    FILE *stream = exists ? fopen(path, "rbe") : NULL;
    if (exists && !stream)
        brine_fail(error, "%s: %s", path, strerror(errno));
    return stream;
}

void brine_mesh_file_release(brine_mesh_file *file) {
    for (size_t i = 0; i < file->references.count; i++)
        free(file->references.items[i].path);
    free(file->references.items);
    brine_finish_set_release(file->finishes);
}

/* ---- Text ---- */

bool brine_mesh_number(brine_text word, double *number, brine_error *error) {
    char copy[64] = "";
    size_t length = (size_t)(word.end - word.start);
    const char *comma = memchr(word.start, ',', length);
    brine_text plain = word;
    if (comma && length < sizeof copy) {
        memcpy(copy, word.start, length);
        copy[comma - word.start] = '.';
        plain = (brine_text){copy, copy + length};
    }
    return (brine_text_number(plain, number) && isfinite(*number)) ||
           brine_fail(error, "'%.*s' is not a number", brine_text_excerpt(word), word.start);
}

bool brine_take_vertex(brine_text *line, double position[3], brine_error *error) {
    brine_text word;
    for (int axis = 0; axis < 3; axis++)
        if (!(brine_text_word(line, &word) ? brine_mesh_number(word, &position[axis], error)
                                           : brine_fail(error, "a vertex needs three numbers")))
            return false;
    return true;
}

/* ---- One object ---- */

static bool resize(brine_floats *array, size_t count, float fill) {
    if (count > array->count && !BRINE_RESERVE(*array, count))
        return false;
    for (size_t i = array->count; i < count; i++)
        array->items[i] = fill;
    array->count = count;
    return true;
}

/* Sets the last item, unless `values` is NULL. Any that were skipped become `fill`. */
static bool put(brine_floats *array, size_t index, size_t size, const double *values, float fill) {
    if (values && !resize(array, (index + 1) * size, fill))
        return false;
    for (size_t i = 0; values && i < size; i++)
        array->items[index * size + i] = (float)brine_clamp(values[i], -BRINE_HUGE, BRINE_HUGE);
    return true;
}

bool brine_draft_point(brine_draft *draft, const double position[3], const double color[3],
                       brine_error *error) {
    bool ok = put(&draft->colors, draft->point_count++, 3, color, 1);
    for (int axis = 0; ok && axis < 3; axis++)
        ok = BRINE_PUSH(draft->positions, position[axis]);
    return ok || brine_fail_memory(error);
}

bool brine_draft_corner(brine_draft *draft, size_t point, const double uv[2],
                        const double normal[3], brine_error *error) {
    return (put(&draft->uvs, draft->corners.count, 2, uv, 0) &&
            put(&draft->normals, draft->corners.count, 3, normal, 0) &&
            BRINE_PUSH(draft->corners, (uint32_t)point)) ||
           brine_fail_memory(error);
}

bool brine_draft_face(brine_draft *draft, brine_error *error) {
    size_t start = draft->ends.count ? draft->ends.items[draft->ends.count - 1] : 0;
    if (draft->corners.count >= start + 3)
        return (BRINE_PUSH(draft->ends, draft->corners.count) &&
                BRINE_PUSH(draft->finishes, draft->finish)) ||
               brine_fail_memory(error);
    draft->corners.count = start;
    draft->uvs.count = draft->uvs.count < 2 * start ? draft->uvs.count : 2 * start;
    draft->normals.count = draft->normals.count < 3 * start ? draft->normals.count : 3 * start;
    return true;
}

void brine_draft_scale_colors(brine_draft *draft) {
    bool is_whole = true, is_large = false;
    for (size_t i = 0; i < draft->colors.count; i++) {
        is_whole &= draft->colors.items[i] == floorf(draft->colors.items[i]);
        is_large |= draft->colors.items[i] > 1;
    }
    for (size_t i = 0; is_whole && is_large && i < draft->colors.count; i++)
        draft->colors.items[i] /= 255;
}

static bool copy_points(brine_geometry *mesh, brine_draft *draft) {
    for (size_t i = 0; i < draft->positions.count; i++)
        mesh->position[i % 3][i / 3] = draft->positions.items[i];
    if (!draft->colors.count)
        return true;
    const brine_attribute *colors = brine_geometry_add(mesh, "color", BRINE_ATTRIBUTE_FLOAT, 3);
    if (!colors || !resize(&draft->colors, 3 * draft->point_count, 1))
        return false;
    for (size_t i = 0; i < draft->colors.count; i++)
        brine_attribute_set(colors, (int)(i % 3), i / 3, draft->colors.items[i]);
    return true;
}

static bool copy_faces(brine_geometry *mesh, brine_draft *draft) {
    if (!brine_geometry_copy_faces(mesh, draft->ends.items, draft->ends.count,
                                   draft->corners.items) ||
        (draft->uvs.count && !resize(&draft->uvs, 2 * draft->corners.count, 0)))
        return false;
    if (draft->uvs.count) {
        mesh->elements.uvs = draft->uvs.items;
        draft->uvs.items = NULL;
    }
    return true;
}

static bool copy_finishes(brine_elements *faces, const brine_draft *draft) {
    bool has_any = false;
    for (size_t face = 0; face < faces->count; face++)
        has_any |= draft->finishes.items[face] != NULL;
    if (has_any && !(faces->finishes = calloc(faces->count, sizeof(brine_finish *))))
        return false;
    for (size_t face = 0; has_any && face < faces->count; face++)
        brine_finishes_append(faces->finishes, face, draft->finishes.items[face]);
    return true;
}

static brine_geometry *make_mesh(brine_draft *draft, brine_vertex_identity identity) {
    brine_geometry *mesh = brine_geometry_create(draft->point_count);
    bool ok = mesh && copy_points(mesh, draft) && copy_faces(mesh, draft) &&
              copy_finishes(&mesh->elements, draft);
    if (ok && identity == BRINE_LOOSE) {
        brine_geometry *loose = mesh;
        ok = (mesh = brine_geometry_stitch(loose));
        brine_geometry_destroy(loose);
    }
    ok = ok && (!draft->normals.count || (resize(&draft->normals, 3 * draft->corners.count, 0) &&
                                          brine_set_corner_normals(mesh, draft->normals.items)));
    return brine_geometry_keep_if(ok, mesh);
}

brine_geometry *brine_draft_finish(brine_draft *draft, bool ok, brine_vertex_identity identity,
                                   brine_error *error) {
    brine_geometry *mesh = ok ? make_mesh(draft, identity) : NULL;
    if (ok && !mesh)
        brine_fail_memory(error);
    free(draft->positions.items);
    free(draft->corners.items);
    free(draft->ends.items);
    free(draft->colors.items);
    free(draft->uvs.items);
    free(draft->normals.items);
    free(draft->finishes.items);
    return mesh;
}
