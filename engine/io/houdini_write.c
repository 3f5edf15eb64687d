/* Points as classic .bgeo; houdini_read.c describes it. Its numbers have 32 bits, so ids that need
 * more keep the rest in a second attribute, id_high. */
#include "engine/io/geometry_file.h"

#include "engine/io/file.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    REAL = 0,
    INTEGER = 1,
    VECTOR = 5
};

static void print_bits(FILE *stream, uint32_t bits) {
    fwrite_unlocked(&(uint32_t){htonl(bits)}, sizeof bits, 1, stream);
}

static void print_short(FILE *stream, size_t value) {
    fwrite_unlocked(&(uint16_t){htons((uint16_t)value)}, sizeof(uint16_t), 1, stream);
}

static void print_real(FILE *stream, double value) {
    union {
        float real;
        uint32_t bits;
    } narrow = {(float)value};
    print_bits(stream, narrow.bits);
}

static bool fits_32_bits(const brine_geometry *points, const brine_attribute *attribute) {
    for (int c = 0; c < attribute->components; c++)
        for (size_t i = 0; i < points->point_count; i++)
            if (fabs(brine_attribute_get(attribute, c, i)) > INT32_MAX)
                return false;
    return true;
}

static void print_entry(FILE *stream, const char *name, int components, uint32_t type) {
    print_short(stream, strlen(name));
    fputs(name, stream);
    print_short(stream, (size_t)components);
    print_bits(stream, type);
    for (int c = 0; c < components; c++)
        print_bits(stream, 0);
}

static void print_header(FILE *stream, const brine_geometry *points, bool long_ids) {
    const size_t counts[] = {
        5, points->point_count, 0, 0, 0, points->attribute_count - 1 + long_ids, 0, 0, 0};
    fputs("BgeoV", stream);
    for (size_t i = 0; i < BRINE_COUNT_OF(counts); i++)
        print_bits(stream, (uint32_t)counts[i]);
    for (size_t a = 1; a < points->attribute_count; a++) {
        const brine_attribute *attribute = &points->attributes[a];
        bool turns =
            strcmp(attribute->name, "velocity") == 0 || strcmp(attribute->name, "normal") == 0;
        print_entry(stream, brine_houdini_name(attribute->name), attribute->components,
                    attribute->type == BRINE_ATTRIBUTE_INTEGER ? INTEGER
                    : turns                                    ? VECTOR
                                                               : REAL);
    }
    if (long_ids)
        print_entry(stream, "id_high", 1, INTEGER);
}

static void print_points(FILE *stream, const void *user) {
    const brine_geometry *points = user;
    const brine_attribute *ids = brine_geometry_find(points, "id");
    bool long_ids = ids && !fits_32_bits(points, ids);
    print_header(stream, points, long_ids);
    for (size_t i = 0; i < points->point_count; i++) {
        double high = long_ids ? floor(brine_attribute_get(ids, 0, i) * 0x1p-31) : 0;
        for (size_t a = 0; a < points->attribute_count; a++) {
            const brine_attribute *attribute = &points->attributes[a];
            for (int c = 0; c < attribute->components; c++) {
                double value =
                    brine_attribute_get(attribute, c, i) - (attribute == ids ? high * 0x1p31 : 0);
                if (attribute->type == BRINE_ATTRIBUTE_INTEGER)
                    print_bits(stream, (uint32_t)(int32_t)value);
                else
                    print_real(stream, value);
            }
            if (a == 0)
                print_real(stream, 1);
        }
        if (long_ids)
            print_bits(stream, (uint32_t)(int32_t)high);
    }
    fwrite("\x00\xff", 1, 2, stream); /* an empty section of extras */
}

bool brine_houdini_write(const char *path, const brine_geometry *geometry, brine_error *error) {
    for (size_t a = 0; a < geometry->attribute_count; a++) {
        const brine_attribute *attribute = &geometry->attributes[a];
        if (attribute->type == BRINE_ATTRIBUTE_INTEGER && strcmp(attribute->name, "id") != 0 &&
            !fits_32_bits(geometry, attribute))
            return brine_fail(error, "%s: '%s' has values beyond the 32 bits of .bgeo", path,
                              attribute->name);
    }
    return brine_print_file(path, print_points, geometry, error);
}
