#include "engine/graph/builder.h"

#include "engine/graph/arguments.h"
#include "engine/graph/context.h"
#include "engine/graph/inferred.h"
#include "engine/graph/varying.h"

void brine_builder_release(brine_builder *builder) {
    brine_nodes_release(&builder->nodes);
    brine_map_release(&builder->lowered);
    brine_map_release(&builder->channels);
}

brine_error *brine_builder_error(brine_builder *builder) {
    builder->failed = true;
    return builder->error;
}

static bool check_kinds(const brine_node *node, brine_error *error) {
    for (size_t i = 0; i < node->input_count; i++) {
        const brine_input *input = brine_input_at(node->type, i);
        unsigned kind = node->inputs[i]->traits.kind;
        bool may_stand_in = (input->flags & (BRINE_OPTIONAL | BRINE_REPEATS)) == BRINE_OPTIONAL;
        bool fits = (input->accepts & kind) ||
                    (node->inputs[i]->uniform && input->accepts & BRINE_VEC3) ||
                    (may_stand_in && brine_is_absent(node, i));
        if (!fits)
            return brine_fail(error, "'%s' must be %s, not %s", input->name,
                              brine_kind_name(input->accepts), brine_kind_name(kind));
    }
    return true;
}

static bool infer(brine_node *node, brine_error *error) {
    brine_traits traits = node->type->traits;
    bool any_vec3 = false;
    for (size_t i = 0; i < node->input_count; i++) {
        const brine_traits *input = &node->inputs[i]->traits;
        traits.animated |= input->animated;
        traits.filtered |= input->filtered;
        traits.narrow_band |= input->narrow_band;
        any_vec3 |= input->kind == BRINE_VEC3;
    }
    if (!traits.kind)
        traits.kind = any_vec3 ? BRINE_VEC3 : BRINE_FLOAT;
    if (node->output && node->type->outputs) {
        traits.kind = node->type->outputs[node->output - 1].kind;
        traits.role = BRINE_SCALAR;
    }
    if (node->type->infer && !node->type->infer(node, &traits, error))
        return false;
    traits.animated |= brine_node_varies(node);
    node->traits = traits;
    return true;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *result = node->type->expand(builder, node);
    bool has_outputs = result && result != node && node->type->outputs && !node->output;
    if (has_outputs && !brine_map_put(&builder->channels, result->key, node->id + 1))
        brine_fail_memory(brine_builder_error(builder));
    return result;
}

static const brine_node *finish(brine_builder *builder, brine_node *draft) {
    const brine_node *node = NULL;
    draft->uniform = false;
    if (check_kinds(draft, builder->error) && infer(draft, builder->error))
        node = brine_nodes_intern(&builder->nodes, draft, builder->error);
    if (node && !node->uniform && node->type->expand)
        node = expand(builder, node);
    builder->failed |= !node;
    return builder->failed ? NULL : node;
}

const brine_node *brine_make_like(brine_builder *builder, const brine_node *model) {
    brine_node draft = *model;
    return builder->failed ? NULL : finish(builder, &draft);
}

const brine_node *brine_make_edited(brine_builder *builder, const brine_node *model) {
    brine_node draft = *model;
    draft.parameters =
        brine_arena_copy(&builder->nodes.arena, model->parameters, model->type->parameters.size);
    if (!draft.parameters)
        brine_fail_memory(brine_builder_error(builder));
    return brine_make_like(builder, &draft);
}

const brine_node *brine_make_completed(brine_builder *builder, const brine_node *node,
                                       const brine_value *parameters, size_t count) {
    brine_node draft = *node;
    builder->failed = builder->failed || !brine_add_parameters(&builder->nodes, parameters, count,
                                                               &draft, builder->error);
    return brine_make_like(builder, &draft);
}

const brine_node *brine_make(brine_builder *builder, const char *type, const brine_value *arguments,
                             size_t count) {
    if (builder->failed)
        return NULL;
    brine_context *context = builder->nodes.context;
    bool is_plugins = brine_may_be_shadowed(type) && builder->author &&
                      !brine_is_built_in(context, builder->author->type);
    const brine_node_type *found =
        (is_plugins ? brine_context_authors_type : brine_context_type)(context, type);
    brine_node draft;
    if (!found)
        brine_context_unknown_type(context, type, builder->error);
    else if (brine_nodes_draft(&builder->nodes, found, arguments, count, &draft, builder->error))
        return finish(builder, &draft);
    builder->failed = true;
    return NULL;
}

const brine_node *brine_make_number(brine_builder *builder, double number) {
    return BRINE_MAKE(builder, "constant", {.type = BRINE_VALUE_NUMBER, .number = number});
}

bool brine_walk_inputs(const brine_walk *walk, const brine_node *root, brine_error *error) {
    typedef struct place {
        const brine_node *node;
        size_t input;
    } place;
    BRINE_ARRAY(place) stack = {0};
    bool ok = BRINE_PUSH(stack, (place){root, 0}) || brine_fail_memory(error);
    while (ok && stack.count) {
        const brine_node *node = stack.items[stack.count - 1].node;
        size_t input = stack.items[stack.count - 1].input++;
        if (input == node->input_count) {
            stack.count--;
            ok = walk->visit(walk->user, node);
        } else if (walk->pending(walk->user, node, input)) {
            ok = BRINE_PUSH(stack, (place){node->inputs[input], 0}) || brine_fail_memory(error);
        }
    }
    free(stack.items);
    return ok;
}

const brine_node *brine_lowered(const brine_builder *builder, const brine_node *node) {
    size_t id = 0;
    return brine_map_find(&builder->lowered, node->key, &id) ? builder->nodes.all.items[id] : NULL;
}

static bool needs_lowering(void *builder, const brine_node *node, size_t input) {
    return !node->uniform && !brine_lowered(builder, node->inputs[input]);
}

static const brine_node *lower_with_inputs(brine_builder *builder, const brine_node *node) {
    brine_node model = *node;
    if (node->uniform) {
        model.input_count = 0;
        return brine_nodes_intern(&builder->nodes, &model, builder->error);
    }
    const brine_node **inputs = calloc(node->input_count + 1, sizeof(const brine_node *));
    if (!inputs) {
        brine_fail_memory(builder->error);
        return NULL;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        inputs[i] = brine_lowered(builder, node->inputs[i]);
        if (brine_input_at(node->type, i)->flags & BRINE_SOLID &&
            inputs[i]->traits.kind == BRINE_GEOMETRY)
            inputs[i] = BRINE_MAKE(builder, "mesh_solid", {.node = inputs[i]});
    }
    model.inputs = inputs;
    brine_inferred inferred = brine_infer_parameters(node, builder->first_frame);
    const brine_node *result =
        builder->failed ? NULL
        : inferred.count
            ? brine_make_completed(builder, &model, inferred.parameters, inferred.count)
            : brine_make_like(builder, &model);
    free(inputs);
    return result;
}

static bool lower_one(void *user, const brine_node *node) {
    brine_builder *builder = user;
    builder->nodes.origin = node->origin;
    builder->author = node;
    const brine_node *result = lower_with_inputs(builder, node);
    if (!result)
        return brine_error_at(builder->error, &node->origin);
    return brine_map_put(&builder->lowered, node->key, result->id) ||
           brine_fail_memory(builder->error);
}

const brine_node *brine_lower(brine_builder *builder, const brine_node *node) {
    brine_walk walk = {needs_lowering, lower_one, builder};
    return brine_walk_inputs(&walk, node, builder->error) ? brine_lowered(builder, node) : NULL;
}
