#include "engine/geometry/columns.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Blender's names are among the aliases. Case does not matter. */
static const struct usual {
    const char *name, *houdini;
    const char *prefix; /* of its columns, if it is a vector */
    const char *aliases[6];
} usuals[] = {
    {"position", "P", "", {"pos", "point", "points", "coordinates", "loc"}},
    {"velocity",
     "v",
     "v",
     {"vel", "velocities", "particles_velocity", "particles_velocity_secondary"}},
    {"normal", "N", "n", {"normals"}},
    {"wavevector", "wavevector", "k"},
    {"color", "Cd", "color_", {"colour", "colors"}},
    {"radius", "pscale", NULL, {"radii", "particle_radius"}},
    {"id", "id", NULL, {"ids", "particle_id"}},
    {"life", "life", NULL, {"particles_life_secondary"}},
};

static const char *const colors[] = {"red", "green", "blue"};

static const struct usual *usual_of(brine_text name, bool vector) {
    for (const struct usual *usual = usuals; usual < usuals + BRINE_COUNT_OF(usuals); usual++) {
        bool found = brine_text_is(name, usual->name) || brine_text_is(name, usual->houdini) ||
                     (usual->prefix && brine_text_is(name, usual->prefix));
        for (size_t i = 0; usual->aliases[i]; i++)
            found |= brine_text_is(name, usual->aliases[i]);
        if (found && vector == (usual->prefix != NULL))
            return usual;
    }
    return NULL;
}

const char *brine_usual_name(const char *name, int components) {
    const struct usual *usual = usual_of(brine_text_of(name), components == 3);
    return usual ? usual->name : name;
}

brine_name brine_column_name(const brine_attribute *attribute, int component) {
    brine_name name;
    const struct usual *usual = usual_of(brine_text_of(attribute->name), true);
    if (attribute->components == 1)
        snprintf(name.text, sizeof name.text, "%s", attribute->name);
    else if (strcmp(attribute->name, "color") == 0)
        snprintf(name.text, sizeof name.text, "%s", colors[component]);
    else if (usual && strcmp(usual->name, attribute->name) == 0)
        snprintf(name.text, sizeof name.text, "%s%c", usual->prefix, "xyz"[component]);
    else
        snprintf(name.text, sizeof name.text, "%.150s_%c", attribute->name, "xyz"[component]);
    return name;
}

const char *brine_houdini_name(const char *name) {
    for (size_t i = 0; i < BRINE_COUNT_OF(usuals); i++)
        if (strcmp(name, usuals[i].name) == 0)
            return usuals[i].houdini;
    return name;
}

bool brine_add_columns(brine_geometry *table, brine_text name, brine_attribute_type type,
                       size_t size, brine_error *error) {
    if (size > BRINE_MAX_COLUMNS || table->attribute_count + size > BRINE_MAX_COLUMNS)
        return brine_fail(error, "the points have over %d values each", BRINE_MAX_COLUMNS);
    for (size_t i = 0; i < size; i++) {
        brine_name column;
        snprintf(column.text, sizeof column.text, size == 1 ? "%.*s" : "%.*s_%zu",
                 (int)brine_min(brine_text_length(name), 128), name.start, i);
        if (brine_geometry_find(table, column.text))
            return brine_fail(error, "the points have '%s' twice", column.text);
        if (!brine_geometry_add(table, column.text, type, 1))
            return brine_fail_memory(error);
    }
    return true;
}

/* ---- Vectors ---- */

int brine_split_component(brine_text name, brine_text *stem) {
    for (int c = 0; c < 3; c++) {
        *stem = brine_text_of("color");
        if (brine_text_is(name, colors[c]))
            return c;
    }
    name.end -= name.start < name.end && name.end[-1] == ']';
    if (name.start == name.end)
        return -1;
    int last = tolower((unsigned char)name.end[-1]);
    *stem = (brine_text){name.start, name.end - 1};
    bool parted = stem->start < stem->end && strchr("_.:[ ", stem->end[-1]);
    stem->end -= parted;
    if (last >= '0' && last <= '3' && parted)
        return last - '0';
    return last >= 'x' && last <= 'z' && (parted || usual_of(*stem, true)) ? last - 'x' : -1;
}

int brine_position_axis(brine_text name) {
    brine_text stem;
    int axis = brine_split_component(name, &stem);
    return axis >= 0 && axis < 3 && usual_of(stem, true) == usuals ? axis : -1;
}

const char *brine_column_attribute(brine_text name) {
    brine_text stem;
    int component = brine_split_component(name, &stem);
    const struct usual *usual =
        component >= 0 && component < 3 ? usual_of(stem, true) : usual_of(name, false);
    return usual ? usual->name : NULL;
}

/* The three columns that start with this one. A fourth makes them something other than a vector. */
static bool find_triple(const brine_geometry *table, size_t first, brine_text *stem,
                        brine_attribute *parts[3]) {
    brine_attribute *found[4] = {&table->attributes[first]};
    if (brine_split_component(brine_text_of(found[0]->name), stem) != 0)
        return false;
    for (size_t i = 1; i < table->attribute_count; i++) {
        brine_text other;
        brine_attribute *column = &table->attributes[i];
        int c = column->values[0] ? brine_split_component(brine_text_of(column->name), &other) : -1;
        if (c > 0 && !found[c] && brine_text_length(other) == brine_text_length(*stem) &&
            strncasecmp(other.start, stem->start, (size_t)brine_text_length(other)) == 0)
            found[c] = column;
    }
    memcpy(parts, found, 3 * sizeof(brine_attribute *));
    return found[1] && found[2] && !found[3];
}

static void use_up(brine_attribute *column) {
    free(column->values[0]);
    column->values[0] = NULL;
}

/* Ours, unless the file has another column that is or will be called so. */
static brine_name choose_name(const brine_geometry *table, const brine_geometry *result,
                              brine_text given, bool vector) {
    const struct usual *usual = usual_of(given, vector);
    brine_name name;
    snprintf(name.text, sizeof name.text, "%.*s", brine_text_length(given), given.start);
    if (usual && !brine_geometry_find(result, usual->name) &&
        !brine_geometry_find(table, usual->name))
        snprintf(name.text, sizeof name.text, "%s", usual->name);
    for (size_t length = strlen(name.text);
         brine_geometry_find(result, name.text) && length + 1 < sizeof name.text; length++)
        memcpy(name.text + length, "_", 2);
    return name;
}

/* Colours in whole numbers go up to 255. */
static void copy_triple(brine_attribute *const parts[3], const brine_attribute *into,
                        size_t count) {
    bool in_bytes = strcmp(into->name, "color") == 0 && parts[0]->type == BRINE_ATTRIBUTE_INTEGER;
    for (int c = 0; c < 3; c++) {
        for (size_t i = 0; i < count; i++)
            brine_attribute_set(into, c, i,
                                brine_attribute_get(parts[c], 0, i) / (in_bytes ? 255 : 1));
        use_up(parts[c]);
    }
}

static bool gather_vectors(const brine_geometry *table, brine_geometry *result,
                           brine_error *error) {
    bool placed = false;
    for (size_t i = 1; i < table->attribute_count; i++) {
        brine_text stem;
        brine_attribute *parts[3];
        if (!table->attributes[i].values[0] || !find_triple(table, i, &stem, parts))
            continue;
        bool is_position = !placed && usual_of(stem, true) == usuals;
        bool is_double = parts[0]->type == BRINE_ATTRIBUTE_DOUBLE;
        const brine_attribute *into =
            is_position
                ? result->attributes
                : brine_geometry_add(result, choose_name(table, result, stem, true).text,
                                     is_double ? BRINE_ATTRIBUTE_DOUBLE : BRINE_ATTRIBUTE_FLOAT, 3);
        if (!into)
            return brine_fail_memory(error);
        copy_triple(parts, into, table->point_count);
        placed |= is_position;
    }
    return placed || brine_fail(error, "the points need the properties x, y and z");
}

static bool holds_ids(const brine_attribute *column, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double id = brine_attribute_get(column, 0, i);
        if (id != floor(id) || fabs(id) > (double)BRINE_ID_MASK)
            return false;
    }
    return true;
}

static bool gather_scalars(const brine_geometry *table, brine_geometry *result,
                           brine_error *error) {
    for (brine_attribute *column = table->attributes + 1;
         column < table->attributes + table->attribute_count; column++) {
        if (!column->values[0])
            continue;
        brine_name name = choose_name(table, result, brine_text_of(column->name), false);
        bool is_id = strcmp(name.text, "id") == 0;
        if (is_id && !holds_ids(column, table->point_count))
            return brine_fail(error, "the ids in '%s' are not all whole numbers below 2^53",
                              column->name);
        const brine_attribute *into = brine_geometry_add(
            result, name.text, is_id ? BRINE_ATTRIBUTE_INTEGER : column->type, 1);
        if (!into)
            return brine_fail_memory(error);
        for (size_t i = 0; i < table->point_count; i++)
            brine_attribute_set(into, 0, i, brine_attribute_get(column, 0, i));
        use_up(column);
    }
    return true;
}

brine_geometry *brine_gather_columns(brine_geometry *table, brine_error *error) {
    brine_geometry *result = brine_geometry_create(table->point_count);
    if (result ? gather_vectors(table, result, error) && gather_scalars(table, result, error)
               : brine_fail_memory(error)) {
        result->elements = table->elements;
        table->elements = (brine_elements){0};
    } else {
        brine_geometry_destroy(result);
        result = NULL;
    }
    brine_geometry_destroy(table);
    return result;
}
