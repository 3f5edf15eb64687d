#include "engine/graph/inferred.h"

#include "engine/graph/builder.h"
#include "engine/graph/written.h"
#include "engine/io/mesh/file.h"
#include <string.h>

static const char *path_of(const brine_node *node) {
    const char *path = NULL;
    return brine_next_path(node, &(size_t){0}, &path) ? path : NULL;
}

static bool is_ply(const brine_node *node) {
    return path_of(node) && brine_is_ply(path_of(node));
}

static bool is_not_ply(const brine_node *node) {
    return !is_ply(node);
}

static bool is_asset(const brine_node *node) {
    return path_of(node) && !brine_is_plain_mesh(path_of(node));
}

static bool has_file(const brine_node *node) {
    return path_of(node) != NULL;
}

/* How stored graphs migrate: each default that has changed, as it was up to a YAML format. To
 * change another, add a row here and raise the format that lua/brine/yaml writes. */
static const struct former_default {
    int last_format;
    const char *type; /* NULL for every type whose parameter of this name is BRINE_INFERRED */
    brine_value value;
    bool (*applies)(const brine_node *node); /* NULL for always */
} former_defaults[] = {
    {1, NULL, BRINE_NAMED_NUMBER("start", 1)},
    {1, "hold", BRINE_NAMED_NUMBER("frame", 1)},
    {1, "mesh", BRINE_NAMED_NUMBER("unit", 1)},
    {1, "mesh", {"up", BRINE_VALUE_TEXT, .text = "y"}},
    {1, "mesh", BRINE_NAMED_BOOLEAN("weld", true), is_not_ply},
    {1, "mesh", BRINE_NAMED_BOOLEAN("shading", false), is_not_ply},
    {1, "mesh", BRINE_NAMED_BOOLEAN("still", true), is_asset},
    {1, "mesh", BRINE_NAMED_BOOLEAN("legacy", true), is_ply},
    {1, "points", BRINE_NAMED_BOOLEAN("legacy", true), has_file},
    {1, "curves", BRINE_NAMED_BOOLEAN("legacy", true), has_file},
    {1, "buoy_spectrum", BRINE_NAMED_BOOLEAN("legacy", true)},
    {1, "ocean", BRINE_NAMED_BOOLEAN("legacy", true)},
    {1, "image", BRINE_NAMED_BOOLEAN("legacy", true)},
    {1, "mesh_sdf", BRINE_NAMED_BOOLEAN("fill_cavities", true)},
    {1, "scatter", BRINE_NAMED_BOOLEAN("fill_cavities", true)},
    {1, "vdb", BRINE_NAMED_BOOLEAN("detect_vectors", false)},
};

static const brine_value *former_default(const brine_node *node, const brine_parameter *parameter) {
    int format = node->written->format;
    for (size_t i = 0; format && i < BRINE_COUNT_OF(former_defaults); i++) {
        const struct former_default *row = &former_defaults[i];
        if (format <= row->last_format && strcmp(row->value.name, parameter->name) == 0 &&
            (row->type ? strcmp(row->type, node->type->name) == 0
                       : parameter->flags & BRINE_INFERRED) &&
            (!row->applies || row->applies(node)))
            return &row->value;
    }
    return NULL;
}

/* Whitewater without water is one of a liquid's states, and keeps the liquid's time. */
static bool has_own_clock(const brine_node *node) {
    return strcmp(node->type->name, "whitewater") != 0 || brine_is_given(node, "water");
}

brine_inferred brine_infer_parameters(const brine_node *node, double first_frame) {
    brine_inferred inferred;
    inferred.count = 0;
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++) {
        bool is_frame = (p->flags & BRINE_SHOT_FRAME) == BRINE_SHOT_FRAME;
        const brine_value *former = former_default(node, p);
        if (!(is_frame ? has_own_clock(node) : former != NULL) || brine_is_given(node, p->name))
            continue;
        inferred.parameters[inferred.count++] =
            former ? *former : (brine_value)BRINE_NAMED_NUMBER(p->name, floor(first_frame));
    }
    return inferred;
}

static bool is_listed(const brine_inferred *inferred, const char *name) {
    for (size_t i = 0; i < inferred->count; i++)
        if (strcmp(inferred->parameters[i].name, name) == 0)
            return true;
    return false;
}

static brine_value value_of(const brine_parameter *parameter, const void *record) {
    const void *member = (const char *)record + parameter->offset;
    if (parameter->type == BRINE_CHOICE)
        return (brine_value){parameter->name, BRINE_VALUE_TEXT,
                             .text = parameter->choices[*(const int *)member]};
    if (parameter->type == BRINE_BOOLEAN)
        return (brine_value)BRINE_NAMED_BOOLEAN(parameter->name, *(const bool *)member);
    return (brine_value)BRINE_NAMED_NUMBER(parameter->name, parameter->type == BRINE_INTEGER
                                                                ? *(const int *)member
                                                                : *(const double *)member);
}

void brine_infer_from_files(brine_context *context, const brine_node *node,
                            brine_inferred *inferred) {
    brine_error ignored;
    brine_builder builder = {{context, ""}, .error = &ignored};
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++) {
        if ((p->flags & BRINE_SHOT_FRAME) != BRINE_INFERRED || brine_is_given(node, p->name) ||
            is_listed(inferred, p->name))
            continue;
        const brine_node *lowered = brine_lower(&builder, node);
        if (lowered && lowered->type == node->type)
            inferred->parameters[inferred->count++] = value_of(p, lowered->parameters);
    }
    brine_builder_release(&builder);
}
