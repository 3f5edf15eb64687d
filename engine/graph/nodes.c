#include "engine/graph/nodes.h"

#include "engine/graph/arguments.h"
#include "engine/graph/context.h"
#include "engine/graph/written.h"
#include <ctype.h>
#include <string.h>

void brine_nodes_release(brine_nodes *nodes) {
    brine_arena_release(&nodes->arena);
    brine_map_release(&nodes->by_key);
    free(nodes->all.items);
}

const brine_input *brine_input_at(const brine_node_type *type, size_t index) {
    const brine_input *input = type->inputs;
    for (; index > 0 && !(input->flags & BRINE_REPEATS); index--)
        input++;
    return input;
}

/* Whether a message already starts with a place in this file, as it does when an input was at
 * fault. A script's tail call has no line. */
static bool is_located(const brine_error *error, const struct brine_origin *origin) {
    size_t length = origin->file ? strlen(origin->file) : 0;
    return length && strncmp(error->message, origin->file, length) == 0 &&
           error->message[length] == ':' &&
           (origin->line <= 0 || isdigit((unsigned char)error->message[length + 1]));
}

bool brine_error_at(brine_error *error, const struct brine_origin *origin) {
    if (!error || is_located(error, origin))
        return false;
    if (origin->label)
        brine_error_prepend(error, "%s '%s': ", origin->type_name, origin->label);
    else if (origin->type_name)
        brine_error_prepend(error, "%s: ", origin->type_name);
    if (origin->line > 0)
        return brine_error_prepend(error, "%s:%d: ", origin->file, origin->line);
    return origin->file && brine_error_prepend(error, "%s: ", origin->file);
}

const char *brine_kind_name(unsigned kinds) {
    switch (kinds) {
    case BRINE_FLOAT:
        return "a float field";
    case BRINE_VEC3:
        return "a vec3 field";
    case BRINE_GEOMETRY:
        return "geometry";
    case BRINE_FIELD | BRINE_GEOMETRY:
        return "a field or geometry";
    case BRINE_FLOAT | BRINE_GEOMETRY:
        return "a surface or a mesh";
    case BRINE_WAVES:
        return "a layer of waves";
    case BRINE_SETTINGS:
        return "settings";
    default:
        return "a field";
    }
}

bool brine_nodes_draft(brine_nodes *nodes, const brine_node_type *type,
                       const brine_value *arguments, size_t count, brine_node *draft,
                       brine_error *error) {
    *draft = (brine_node){.type = type, .traits = type->traits};
    return brine_parse_arguments(nodes, arguments, count, draft, error) &&
           (!type->check || type->check(draft, error));
}

bool brine_next_path(const brine_node *node, size_t *next, const char **path) {
    const brine_parameter *all = node->type->parameters.parameters;
    while (all && all[*next].name) {
        const brine_parameter *parameter = &all[(*next)++];
        if (parameter->type != BRINE_PATH)
            continue;
        memcpy(path, (const char *)node->parameters + parameter->offset, sizeof *path);
        return true;
    }
    return false;
}

/* Keys were stored before there was a `legacy`, so that one counts only when it is on. */
brine_key brine_settings_key(const brine_node *node) {
    brine_key key = brine_key_add_text(node->parameters_key, node->type->name);
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++) {
        const char *member = (const char *)node->parameters + p->offset;
        if (p->flags & BRINE_REVERTS && (*member || strcmp(p->name, "legacy") != 0))
            key = brine_key_add(key, member, sizeof(bool));
    }
    return brine_key_add(key, &node->output, sizeof node->output);
}

static brine_key key_of(const brine_nodes *nodes, const brine_node *node) {
    if (node->uniform && !nodes->is_authored)
        return brine_key_add(BRINE_KEY_OF(node->value), &node->traits.kind, sizeof(brine_kind));
    brine_key key = brine_settings_key(node);
    const char *path = NULL;
    for (size_t next = 0; brine_next_path(node, &next, &path);)
        key = brine_key_add_text(key, path);
    for (size_t i = 0; i < node->input_count; i++)
        key = brine_key_add(key, &node->inputs[i]->key, sizeof key);
    if (!nodes->is_authored)
        return key;
    return brine_key_add_text(brine_key_add(key, &node->written->links, sizeof key),
                              nodes->origin.label);
}

static bool fold(brine_node *node, brine_error *error) {
    node->uniform = false;
    if (!node->type->fold)
        return true;
    for (size_t i = 0; i < node->input_count; i++)
        if (!node->inputs[i]->uniform)
            return true;
    int components = node->type->fold(node, node->value);
    if (components == 0)
        return true;
    node->uniform = true;
    node->traits = (brine_traits){.kind = components == 3 ? BRINE_VEC3 : BRINE_FLOAT};
    for (int c = 0; c < 3; c++) {
        node->value[c] = node->value[c % components];
        if (!(fabs(node->value[c]) <= BRINE_HUGE))
            return brine_fail(error, "the result, %g, is too large", node->value[c]);
    }
    return true;
}

static brine_node *store(brine_nodes *nodes, const brine_node *draft, brine_key key) {
    brine_node *node = brine_arena_copy(&nodes->arena, draft, sizeof *draft);
    size_t input_bytes = draft->input_count * sizeof(const brine_node *);
    if (!node || !(node->inputs = brine_arena_copy(&nodes->arena, draft->inputs, input_bytes)))
        return NULL;
    node->key = key;
    node->origin = nodes->origin;
    node->id = (uint32_t)nodes->all.count;
    node->depth = 0;
    for (size_t i = 0; i < node->input_count; i++)
        if (node->inputs[i]->depth >= node->depth)
            node->depth = node->inputs[i]->depth + 1;
    return BRINE_PUSH(nodes->all, node) && brine_map_put(&nodes->by_key, key, node->id) ? node
                                                                                        : NULL;
}

const brine_node *brine_nodes_intern(brine_nodes *nodes, const brine_node *draft,
                                     brine_error *error) {
    brine_key key = key_of(nodes, draft);
    size_t id = 0;
    if (brine_map_find(&nodes->by_key, key, &id)) {
        brine_node *twin = nodes->all.items[id];
        if (!twin->origin.label && nodes->origin.label)
            twin->origin = nodes->origin;
        return twin;
    }
    brine_node folded = *draft;
    if (!draft->uniform && !fold(&folded, error))
        return NULL;
    const brine_node *node = store(nodes, &folded, key);
    if (!node)
        brine_fail_memory(error);
    return node;
}

const brine_node *brine_nodes_add(brine_nodes *nodes, const char *type,
                                  const brine_value *arguments, size_t count, brine_error *error) {
    const brine_node_type *found = brine_context_type(nodes->context, type);
    brine_node draft;
    if (!found)
        brine_context_unknown_type(nodes->context, type, error);
    else if (brine_nodes_draft(nodes, found, arguments, count, &draft, error))
        return brine_nodes_intern(nodes, &draft, error);
    return NULL;
}
