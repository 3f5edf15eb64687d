#include "engine/eval/placement.h"

#include "engine/base/c_locale.h"
#include <stdio.h>
#include <string.h>

enum {
    MAX_STEPS = 2000000
};

bool brine_add_step(brine_tape_plan *plan, brine_step step, uint32_t *index, brine_error *error) {
    if (plan->steps.count == MAX_STEPS)
        return brine_fail(error,
                          "the graph needs over %d operations per sample (a node is compiled again "
                          "under each transform or warp that samples it)",
                          MAX_STEPS);
    *index = (uint32_t)plan->steps.count;
    step.first_input = (uint32_t)plan->inputs.count;
    if (!BRINE_RESERVE(plan->inputs, plan->inputs.count + step.input_count + 1) ||
        !BRINE_PUSH(plan->steps, step))
        return brine_fail_memory(error);
    memset(plan->inputs.items + step.first_input, 0, step.input_count * sizeof(uint32_t));
    plan->inputs.count += step.input_count;
    return true;
}

void brine_tape_plan_release(brine_tape_plan *plan) {
    free(plan->steps.items);
    free(plan->inputs.items);
    free(plan->outputs.items);
}

/* Leaves `optional` set only if the channel is missing. */
static const brine_node *lower_request(brine_program *program, brine_request *request,
                                       brine_error *error) {
    brine_builder *builder = &program->builder;
    const char *channel = NULL;
    const brine_node *node = brine_graph_owner(program->graph, request->output, &channel, error);
    if (!node || !(node = brine_lower(builder, node)))
        return NULL;
    if (!channel && request->instances && node->traits.kind == BRINE_GEOMETRY) {
        request->optional = false;
        const brine_node *placements = brine_find_channel(builder, node, "placements");
        return placements || builder->failed ? placements : node;
    }
    if (channel)
        node =
            (request->optional ? brine_find_channel : brine_make_channel)(builder, node, channel);
    request->optional = !node;
    return node || builder->failed ? node : brine_make_number(builder, 0);
}

bool brine_program_plan(brine_program *program, brine_error *error) {
    program->plan.isa = brine_context_isa(program->graph->nodes.context);
    return brine_place(program, &program->plan, error) && brine_link(&program->plan, error) &&
           brine_schedule(&program->plan, error);
}

static bool compile(brine_program *program, const brine_request *requests, brine_error *error) {
    brine_nodes *nodes = &program->builder.nodes;
    size_t count = program->request_count;
    nodes->context = program->graph->nodes.context;
    nodes->folder = ""; /* the author's paths are resolved already */
    program->builder.first_frame = brine_graph_frames(program->graph).low;
    program->builder.error = error;
    program->nodes = brine_arena_allocate(&nodes->arena, count, sizeof(const brine_node *));
    program->requests = brine_arena_copy(&nodes->arena, requests, count * sizeof *requests);
    if (!program->nodes || !program->requests)
        return brine_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const char *name = requests[i].output;
        if (!(program->nodes[i] = lower_request(program, &program->requests[i], error)))
            return false;
        name = name ? name : brine_graph_output_name(program->graph, 0);
        if (!(program->requests[i].output = brine_arena_text(&nodes->arena, name)))
            return brine_fail_memory(error);
    }
    return brine_program_plan(program, error) ||
           brine_error_prepend(error, "%s: ", program->graph->path);
}

brine_program *brine_program_compile(const brine_graph *graph, const brine_request *requests,
                                     size_t count, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    if (!graph || !requests) {
        brine_fail(error, "compiling needs a graph and requests, not NULL");
        return NULL;
    }
    brine_program *program = calloc(1, sizeof *program);
    if (!program) {
        brine_fail_memory(error);
        return NULL;
    }
    program->graph = graph;
    program->request_count = count;
    if (compile(program, requests, error))
        return program;
    brine_program_destroy(program);
    return NULL;
}

void brine_program_destroy(brine_program *program) {
    if (!program)
        return;
    brine_tape_plan_release(&program->plan);
    brine_builder_release(&program->builder);
    free(program);
}

brine_kind brine_program_kind(const brine_program *program, size_t output) {
    return program->nodes[output]->traits.kind;
}

brine_role brine_program_role(const brine_program *program, size_t output) {
    return program->nodes[output]->traits.role;
}

bool brine_program_is_animated(const brine_program *program, size_t output) {
    return program->nodes[output]->traits.animated;
}

bool brine_program_has(const brine_program *program, size_t output) {
    return !program->requests[output].optional;
}

const char *brine_program_describe(const brine_program *program, size_t output) {
    static const char *const roles[] = {"scalar", "surface", "density"};
    brine_kind kind = brine_program_kind(program, output);
    return kind == BRINE_VEC3       ? "vec3"
           : kind == BRINE_GEOMETRY ? "geometry"
                                    : roles[brine_program_role(program, output)];
}

bool brine_program_check_field(const brine_program *program, size_t output, brine_error *error) {
    if (output >= program->request_count)
        return brine_fail(error, "the program has no output %zu", output);
    return brine_program_kind(program, output) != BRINE_GEOMETRY ||
           brine_fail(error, "the output '%s' is geometry, not a field",
                      program->requests[output].output);
}

bool brine_program_is_surface(const brine_program *program, size_t output) {
    return brine_program_kind(program, output) == BRINE_FLOAT &&
           (brine_program_role(program, output) == BRINE_SURFACE ||
            program->requests[output].true_distance);
}
