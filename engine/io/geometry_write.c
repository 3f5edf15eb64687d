#include "engine/io/geometry_file.h"

#include "engine/base/srgb.h"
#include "engine/bridge/vdb.h"
#include "engine/geometry/faces.h"
#include "engine/io/csv.h"
#include "engine/io/file.h"

#include <stdlib.h>
#include <string.h>

/* PLY's names are single words. */
static brine_name ply_name_of(const brine_attribute *attribute, int component) {
    brine_name name = brine_column_name(attribute, component);
    for (char *letter = name.text; *letter; letter++)
        *letter = (unsigned char)*letter <= ' ' ? '_' : *letter;
    return name;
}

/* Other programs expect a mesh's colours as sRGB bytes. Any that those cannot hold stay linear. */
static bool fits_color_bytes(const brine_geometry *geometry, const brine_attribute *attribute) {
    bool fits = geometry->elements.kind == BRINE_FACES &&
                attribute == brine_geometry_find_sized(geometry, "color", 3);
    for (size_t i = 0; fits && i < 3 * geometry->point_count; i++)
        fits = fabs(brine_attribute_get(attribute, (int)(i % 3), i / 3) - 0.5) <= 0.5;
    return fits;
}

/* Not every reader of PLY takes doubles, so they are written only where floats would lose 10 um. */
static const char *ply_type_of(const brine_geometry *geometry, const brine_attribute *attribute) {
    if (fits_color_bytes(geometry, attribute))
        return "uchar";
    bool is_integer = attribute->type == BRINE_ATTRIBUTE_INTEGER;
    for (int c = 0; c < attribute->components && attribute->type != BRINE_ATTRIBUTE_FLOAT; c++)
        for (size_t i = 0; i < geometry->point_count; i++)
            if (fabs(brine_attribute_get(attribute, c, i)) > (is_integer ? INT32_MAX : 256))
                return "double";
    return is_integer ? "int" : "float";
}

static void print_ply_header(FILE *stream, const brine_geometry *geometry, const char **types) {
    fprintf(stream, "ply\nformat binary_%s_endian 1.0\nelement vertex %zu\n",
            __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big", geometry->point_count);
    for (size_t a = 0; a < geometry->attribute_count; a++)
        for (int c = 0; c < geometry->attributes[a].components; c++)
            fprintf(stream, "property %s %s\n", types[a],
                    ply_name_of(&geometry->attributes[a], c).text);
    if (geometry->elements.kind == BRINE_FACES)
        fprintf(stream, "element face %zu\nproperty list uchar uint vertex_indices\n",
                geometry->elements.count);
    fputs("end_header\n", stream);
}

static void print_ply_value(FILE *stream, const char *type, double value) {
    if (type[0] == 'd')
        fwrite_unlocked(&value, sizeof value, 1, stream);
    else if (type[0] == 'u')
        fputc_unlocked((int)lroundf(255 * brine_to_srgb((float)value)), stream);
    else if (type[0] == 'f')
        fwrite_unlocked(&(float){(float)value}, sizeof(float), 1, stream);
    else
        fwrite_unlocked(&(int32_t){(int32_t)value}, sizeof(int32_t), 1, stream);
}

typedef struct ply_job {
    const brine_geometry *geometry;
    const char **types; /* by attribute */
} ply_job;

static void print_ply(FILE *stream, const void *user) {
    const ply_job *job = user;
    const brine_geometry *geometry = job->geometry;
    print_ply_header(stream, geometry, job->types);
    for (size_t i = 0; i < geometry->point_count; i++)
        for (size_t a = 0; a < geometry->attribute_count; a++)
            for (int c = 0; c < geometry->attributes[a].components; c++)
                print_ply_value(stream, job->types[a],
                                brine_attribute_get(&geometry->attributes[a], c, i));
    for (size_t face = 0; geometry->elements.kind == BRINE_FACES && face < geometry->elements.count;
         face++) {
        size_t count = geometry->elements.starts[face + 1] - geometry->elements.starts[face];
        fputc_unlocked((int)count, stream);
        fwrite_unlocked(geometry->elements.corners + geometry->elements.starts[face],
                        sizeof(uint32_t), count, stream);
    }
}

static bool write_ply(const char *path, const brine_geometry *geometry, brine_error *error) {
    for (size_t face = 0; geometry->elements.kind == BRINE_FACES && face < geometry->elements.count;
         face++)
        if (geometry->elements.starts[face + 1] - geometry->elements.starts[face] > UINT8_MAX)
            return brine_fail(error, "%s: a face has over 255 corners; write it as .obj", path);
    ply_job job = {geometry, calloc(geometry->attribute_count, sizeof(const char *))};
    if (!job.types)
        return brine_fail_memory(error);
    for (size_t a = 0; a < geometry->attribute_count; a++)
        job.types[a] = ply_type_of(geometry, &geometry->attributes[a]);
    bool ok = brine_print_file(path, print_ply, &job, error);
    free(job.types);
    return ok;
}

typedef struct obj_job {
    const brine_geometry *geometry;
    float *corner_normals; /* only if the mesh has hard edges */
} obj_job;

static void print_triple(FILE *stream, const brine_attribute *attribute, size_t point) {
    for (int c = 0; c < 3; c++)
        fprintf(stream, " %.6f", brine_attribute_get(attribute, c, point));
}

static void print_obj_vertices(FILE *stream, const obj_job *job, const brine_attribute *normals) {
    const brine_geometry *geometry = job->geometry;
    const brine_attribute *colors = brine_geometry_find_sized(geometry, "color", 3);
    bool is_mesh = geometry->elements.kind == BRINE_FACES;
    for (size_t i = 0; i < geometry->point_count; i++) {
        fputc('v', stream);
        print_triple(stream, geometry->attributes, i);
        for (int c = 0; colors && c < 3; c++) {
            double color = brine_attribute_get(colors, c, i);
            fprintf(stream, " %.6f", is_mesh ? brine_to_srgb((float)color) : color);
        }
        fputc('\n', stream);
    }
    for (size_t i = 0; normals && !job->corner_normals && i < geometry->point_count; i++) {
        fputs("vn", stream);
        print_triple(stream, normals, i);
        fputc('\n', stream);
    }
    for (size_t i = 0; job->corner_normals && i < 3 * brine_corner_count(geometry); i += 3)
        fprintf(stream, "vn %.6f %.6f %.6f\n", job->corner_normals[i], job->corner_normals[i + 1],
                job->corner_normals[i + 2]);
}

static void print_obj(FILE *stream, const void *user) {
    const obj_job *job = user;
    const brine_elements *elements = &job->geometry->elements;
    bool faces = elements->kind == BRINE_FACES;
    const brine_attribute *normals =
        faces ? brine_geometry_find_sized(job->geometry, "normal", 3) : NULL;
    print_obj_vertices(stream, job, normals);
    for (size_t corner = 0; elements->uvs && corner < elements->starts[elements->count]; corner++)
        fprintf(stream, "vt %.7g %.7g\n", elements->uvs[2 * corner], elements->uvs[2 * corner + 1]);
    for (size_t element = 0; element < elements->count; element++) {
        size_t first = elements->starts[element], end = elements->starts[element + 1];
        fputc(faces ? 'f' : end - first > 1 ? 'l' : 'p', stream);
        for (size_t corner = first; corner < end; corner++) {
            size_t point = (size_t)elements->corners[corner] + 1;
            fprintf(stream, " %zu", point);
            if (elements->uvs)
                fprintf(stream, "/%zu", corner + 1);
            if (normals)
                fprintf(stream, elements->uvs ? "/%zu" : "//%zu",
                        job->corner_normals ? corner + 1 : point);
        }
        fputc('\n', stream);
    }
}

static bool write_obj(const char *path, const brine_geometry *geometry, brine_error *error) {
    obj_job job = {geometry};
    bool ok = true;
    if (geometry->elements.kind == BRINE_FACES &&
        brine_geometry_find_sized(geometry, "normal", 3) &&
        brine_geometry_find_sized(geometry, "crease", 1)) {
        job.corner_normals = calloc(brine_corner_count(geometry) + 1, 3 * sizeof(float));
        ok = job.corner_normals ? brine_geometry_corner_normals(geometry, job.corner_normals, error)
                                : brine_fail_memory(error);
    }
    ok = ok && brine_print_file(path, print_obj, &job, error);
    free(job.corner_normals);
    return ok;
}

static void print_csv(FILE *stream, const void *user) {
    const brine_geometry *geometry = user;
    for (size_t row = 0; row <= geometry->point_count; row++) {
        for (size_t a = 0; a < geometry->attribute_count; a++) {
            const brine_attribute *attribute = &geometry->attributes[a];
            for (int c = 0; c < attribute->components; c++) {
                fputs(a || c ? "," : "", stream);
                if (row == 0)
                    brine_print_csv_text(stream, brine_column_name(attribute, c).text);
                else
                    fprintf(stream, "%.*g",
                            attribute->type == BRINE_ATTRIBUTE_FLOAT    ? 9
                            : attribute->type == BRINE_ATTRIBUTE_DOUBLE ? 15
                                                                        : 19,
                            brine_attribute_get(attribute, c, row - 1));
            }
        }
        fputc('\n', stream);
    }
}

bool brine_is_geometry_file(const char *path) {
    static const char *const extensions[] = {".ply", ".obj", ".csv", ".bgeo", ".bhclassic", ".vdb"};
    for (size_t i = 0; i < BRINE_COUNT_OF(extensions); i++)
        if (brine_has_extension(path, extensions[i]))
            return true;
    return false;
}

static bool share_a_column(const brine_attribute *first, const brine_attribute *second) {
    for (int a = 0; a < first->components; a++)
        for (int b = 0; b < second->components; b++)
            if (strcmp(ply_name_of(first, a).text, ply_name_of(second, b).text) == 0)
                return true;
    return false;
}

static bool share_a_houdini_name(const brine_attribute *first, const brine_attribute *second) {
    return strcmp(brine_houdini_name(first->name), brine_houdini_name(second->name)) == 0;
}

/* A file with one name for two attributes could not be read. */
static bool check_names(const char *path, const brine_geometry *geometry, brine_error *error) {
    const brine_attribute *all = geometry->attributes;
    bool has_columns = brine_has_extension(path, ".ply") || brine_has_extension(path, ".csv");
    for (size_t i = 0; i < geometry->attribute_count; i++)
        for (size_t j = 0; j < i; j++)
            if ((has_columns ? share_a_column : share_a_houdini_name)(all + i, all + j))
                return brine_fail(
                    error,
                    "%s: the attributes '%s' and '%s' would have the same name in this format",
                    path, all[j].name, all[i].name);
    return true;
}

bool brine_geometry_write(const char *path, const brine_geometry *geometry, brine_error *error) {
    if (!brine_is_geometry_file(path))
        return brine_fail(error, "%s: the name must end in .vdb, .ply, .obj, .bgeo or .csv", path);
    if (!brine_has_extension(path, ".obj") && !check_names(path, geometry, error))
        return false;
    if (brine_has_extension(path, ".ply"))
        return write_ply(path, geometry, error);
    if (brine_has_extension(path, ".vdb"))
        return brine_replace_file(path, brine_vdb_write_points, geometry, error);
    if (brine_has_extension(path, ".obj"))
        return write_obj(path, geometry, error);
    if (brine_has_extension(path, ".csv"))
        return brine_print_file(path, print_csv, geometry, error);
    return brine_houdini_write(path, geometry, error);
}
