#include "engine/io/geometry_file.h"

#include "engine/base/error.h"
#include "engine/io/csv.h"
#include "engine/io/file.h"

#include <stdlib.h>
#include <string.h>

const brine_vector_name brine_vector_names[4] = {
    {"position", {"x", "y", "z"}},
    {"normal", {"nx", "ny", "nz"}},
    {"velocity", {"vx", "vy", "vz"}},
    {"wavevector", {"kx", "ky", "kz"}},
};

typedef struct column_name {
    char text[160];
} column_name;

static column_name name_of(const brine_attribute *attribute, int component) {
    column_name name;
    if (attribute->components == 1)
        snprintf(name.text, sizeof name.text, "%s", attribute->name);
    else
        snprintf(name.text, sizeof name.text, "%s_%c", attribute->name, "xyz"[component]);
    for (size_t i = 0; i < BRINE_COUNT_OF(brine_vector_names) && attribute->components == 3; i++)
        if (strcmp(attribute->name, brine_vector_names[i].name) == 0)
            snprintf(name.text, sizeof name.text, "%s", brine_vector_names[i].columns[component]);
    return name;
}

/* Not every reader of PLY takes doubles, so they are written only where floats would lose 10 um. */
static const char *ply_type_of(const brine_geometry *geometry, const brine_attribute *attribute) {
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
                    name_of(&geometry->attributes[a], c).text);
    if (geometry->element_kind == BRINE_FACES)
        fprintf(stream, "element face %zu\nproperty list uchar uint vertex_indices\n",
                geometry->element_count);
    fputs("end_header\n", stream);
}

static void print_ply_value(FILE *stream, const char *type, double value) {
    if (type[0] == 'd')
        fwrite_unlocked(&value, sizeof value, 1, stream);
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
    for (size_t face = 0; geometry->element_kind == BRINE_FACES && face < geometry->element_count;
         face++) {
        size_t count = geometry->starts[face + 1] - geometry->starts[face];
        fputc_unlocked((int)count, stream);
        fwrite_unlocked(geometry->corners + geometry->starts[face], sizeof(uint32_t), count,
                        stream);
    }
}

static bool write_ply(const char *path, const brine_geometry *geometry, brine_error *error) {
    ply_job job = {geometry, calloc(geometry->attribute_count, sizeof(const char *))};
    if (!job.types)
        return brine_fail_memory(error);
    for (size_t a = 0; a < geometry->attribute_count; a++)
        job.types[a] = ply_type_of(geometry, &geometry->attributes[a]);
    bool ok = brine_print_file(path, print_ply, &job, error);
    free(job.types);
    return ok;
}

static void print_obj(FILE *stream, const void *user) {
    const brine_geometry *geometry = user;
    for (size_t i = 0; i < geometry->point_count; i++)
        fprintf(stream, "v %.6f %.6f %.6f\n", geometry->position[0][i], geometry->position[1][i],
                geometry->position[2][i]);
    for (size_t element = 0; element < geometry->element_count; element++) {
        size_t first = geometry->starts[element], end = geometry->starts[element + 1];
        fputc(geometry->element_kind == BRINE_FACES ? 'f' : end - first > 1 ? 'l' : 'p', stream);
        for (size_t corner = first; corner < end; corner++)
            fprintf(stream, " %zu", (size_t)geometry->corners[corner] + 1);
        fputc('\n', stream);
    }
}

static void print_csv(FILE *stream, const void *user) {
    const brine_geometry *geometry = user;
    for (size_t row = 0; row <= geometry->point_count; row++) {
        for (size_t a = 0; a < geometry->attribute_count; a++) {
            const brine_attribute *attribute = &geometry->attributes[a];
            for (int c = 0; c < attribute->components; c++) {
                fputs(a || c ? "," : "", stream);
                if (row == 0)
                    brine_print_csv_text(stream, name_of(attribute, c).text);
                else
                    fprintf(stream, "%.*g", attribute->type == BRINE_ATTRIBUTE_FLOAT ? 9 : 15,
                            brine_attribute_get(attribute, c, row - 1));
            }
        }
        fputc('\n', stream);
    }
}

bool brine_is_geometry_file(const char *path) {
    return brine_has_extension(path, ".ply") || brine_has_extension(path, ".obj") ||
           brine_has_extension(path, ".csv");
}

bool brine_geometry_write(const char *path, const brine_geometry *geometry, brine_error *error) {
    if (brine_has_extension(path, ".ply"))
        return write_ply(path, geometry, error);
    if (brine_is_geometry_file(path))
        return brine_print_file(path, brine_has_extension(path, ".obj") ? print_obj : print_csv,
                                geometry, error);
    return brine_fail(error, "%s: geometry can be written as .ply, .obj or .csv", path);
}
