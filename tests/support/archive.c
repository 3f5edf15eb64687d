#include "tests/support/archive.h"

#include "brine_base.h"
#include "tests/support/check.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef BRINE_ARRAY(char) bytes;
typedef BRINE_ARRAY(uint64_t) entries;

static FILE *stream;

static void append(bytes *to, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        assert_true(BRINE_PUSH(*to, ((const char *)data)[i]));
}

static void append_count(bytes *to, size_t count) {
    append(to, &count, 4);
}

static void append_text(bytes *to, const char *string) {
    append_count(to, string ? strlen(string) : 0);
    append(to, string, string ? strlen(string) : 0);
}

/* Each of these two frees what it writes. */
static uint64_t put(void *items, uint64_t count, size_t size) {
    uint64_t offset = (uint64_t)ftell(stream);
    fwrite(&count, 8, 1, stream);
    if (count)
        fwrite(items, size, count, stream);
    free(items);
    return offset;
}

static void add_block(entries *group, bytes block) {
    uint64_t entry = put(block.items, block.count, 1) | UINT64_C(1) << 63;
    assert_true(BRINE_PUSH(*group, entry));
}

static void add_group(entries *group, entries child) {
    uint64_t entry = put(child.items, child.count, 8);
    assert_true(BRINE_PUSH(*group, entry));
}

static void append_number(bytes *to, char type, double value) {
    if (type == 'f' || type == 'd')
        append(to, type == 'd' ? (void *)&value : &(float){(float)value}, type == 'd' ? 8 : 4);
    else
        append(to, &(int64_t){(int64_t)value}, type == 'Q' ? 8 : type == 'i' ? 4 : 1);
}

static entries samples_of(const archive_property *property) {
    entries group = {0};
    const double *next = property->values;
    for (size_t sample = 0; !sample || sample < property->samples; sample++) {
        bytes block = {0};
        append(&block, (const char[16]){0}, 16);
        if (property->text)
            append(&block, property->text, strlen(property->text) + 1);
        size_t size = property->sizes  ? property->sizes[sample]
                      : property->size ? property->size
                                       : (size_t)property->extent;
        for (size_t i = 0; next && i < size; i++)
            append_number(&block, property->type, *next++);
        add_block(&group, block);
        if (property->size || property->sizes)
            add_block(&group, (bytes){0});
    }
    return group;
}

/* Every header has 32-bit sizes, its own metadata, and the second sampling. */
static entries compound_of(const archive_property *property) {
    static const char types[] = "?BbHhIiQqefds";
    entries group = {0};
    bytes headers = {0};
    for (; property && property->name; property++) {
        size_t bits = 2 << 2 | 255 << 20;
        if (property->type)
            bits |= (property->size || property->sizes ? 2 : 1) |
                    (size_t)(strchr(types, property->type) - types) << 4 | 1 << 8 |
                    (size_t)property->extent << 12;
        append_count(&headers, bits);
        if (property->type) {
            append_count(&headers, property->samples ? property->samples : 1);
            append_count(&headers, 1);
        }
        append_text(&headers, property->name);
        append_text(&headers, property->metadata);
        add_group(&group, property->type ? samples_of(property) : compound_of(property->children));
    }
    add_block(&group, headers);
    return group;
}

static entries object_of(const archive_object *object) {
    entries group = {0};
    bytes headers = {0};
    archive_property schema = {object->schema && strstr(object->schema, "Xform") ? ".xform"
                                                                                 : ".geom",
                               .children = object->properties};
    add_group(&group, compound_of(PROPERTIES(schema, object->own)));
    for (const archive_object *child = object->children; child && child->name; child++) {
        add_group(&group, object_of(child));
        append_text(&headers, child->name);
        append(&headers, "\xff", 1);
        append_text(&headers,
                    child->schema ? text("schema=AbcGeom_%s_v1", child->schema) : "isInstance=1");
    }
    append(&headers, (const char[32]){0}, 32);
    add_block(&group, headers);
    return group;
}

static void append_sampling(bytes *to, archive_times times) {
    append_count(to, 0);
    append_number(to, 'd', times.cycle > 0 ? times.cycle : DBL_MAX / 32);
    append_count(to, times.count);
    append(to, times.times, 8 * times.count);
}

void write_archive(const char *path, archive_times times, const archive_object *objects) {
    assert_non_null(stream = fopen(path, "wb"));
    fwrite("Ogawa\xff\0\1........", 16, 1, stream);
    entries root = {0};
    bytes samplings = {0};
    append_sampling(&samplings, (archive_times){1, NUMBERS(0), 1});
    append_sampling(&samplings, times);
    add_block(&root, (bytes){0});
    add_block(&root, (bytes){0});
    add_group(&root, object_of(&(archive_object){.children = objects}));
    add_block(&root, (bytes){0});
    add_block(&root, samplings);
    add_block(&root, (bytes){0});
    uint64_t offset = put(root.items, root.count, 8);
    fseek(stream, 8, SEEK_SET);
    fwrite(&offset, 8, 1, stream);
    fclose(stream);
}
