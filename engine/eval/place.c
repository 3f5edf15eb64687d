/* Placing, the first pass of placement.h: finding each node's instances and their scopes. */
#include "engine/eval/placement.h"

#include <string.h>

/* Each scope keeps a copy of its frame, so nesting is limited; deeper inputs run ungated. An input
 * that is gated off only where a mask is 1 rarely saves much, and gives up first. */
enum {
    MAX_SCOPE_DEPTH = 64,
    MAX_DEPTH_BELOW_ONE = 4
};

/* What a user needs of a node. */
typedef struct demand {
    const brine_node *node;
    uint32_t frame, scope;
    double time_shift;
    bool gradient, true_distance;
    bool differenced; /* part of a finite difference, so kept apart from the node's own instance */
} demand;

typedef struct step_notes {
    uint32_t next_instance; /* of the same node; 0 ends the list */
    uint32_t scope_depth;   /* of a gate */
} step_notes;

typedef struct placer {
    brine_tape_plan *plan;
    brine_map steps_by_key;
    BRINE_ARRAY(step_notes) notes;
    uint32_t *first_instance; /* by node id */
    brine_error *error;
} placer;

static brine_step *step_at(const placer *placer, uint32_t index) {
    return &placer->plan->steps.items[index];
}

static void set_input(const placer *placer, uint32_t step, size_t input, uint32_t source) {
    placer->plan->inputs.items[step_at(placer, step)->first_input + input] = source;
}

static uint32_t common_scope(const placer *placer, uint32_t a, uint32_t b) {
    while (a != b) {
        if (placer->notes.items[a].scope_depth > placer->notes.items[b].scope_depth)
            a = step_at(placer, a)->gate;
        else
            b = step_at(placer, b)->gate;
    }
    return a;
}

static bool add_step(placer *placer, brine_step step, uint32_t *index) {
    if (!BRINE_RESERVE(placer->notes, placer->notes.count + 1) || !placer->notes.items)
        return brine_fail_memory(placer->error);
    placer->notes.items[placer->notes.count++] = (step_notes){0};
    return brine_add_step(placer->plan, step, index, placer->error);
}

/* Adds the step, or widens the one that already has this key to serve another user. */
static bool share_step(placer *placer, brine_key key, brine_step step, uint32_t *index) {
    size_t found = 0;
    key = brine_key_add(key, &step.kind, sizeof step.kind);
    if (brine_map_find(&placer->steps_by_key, key, &found)) {
        *index = (uint32_t)found;
        brine_step *shared = step_at(placer, *index);
        shared->gate = common_scope(placer, shared->gate, step.gate);
        shared->gradient |= step.gradient;
        return true;
    }
    return add_step(placer, step, index) &&
           (brine_map_put(&placer->steps_by_key, key, *index) || brine_fail_memory(placer->error));
}

static bool instantiate(placer *placer, demand demand, uint32_t *index) {
    const brine_node *node = demand.node;
    if (node->uniform)
        demand.frame = demand.scope = 0;
    brine_step step = {.kind = node->uniform ? BRINE_STEP_CONSTANT : BRINE_STEP_FIELD,
                       .node = node,
                       .input_count = node->uniform ? 0 : (uint32_t)node->input_count,
                       .frame = demand.frame,
                       .gate = demand.scope,
                       .gradient = demand.gradient,
                       .true_distance = demand.true_distance && node->traits.narrow_band,
                       .time_shift = node->traits.animated ? demand.time_shift : 0};
    double identity[] = {node->id, step.frame, step.time_shift, step.true_distance,
                         demand.differenced};
    size_t known = placer->plan->steps.count;
    if (!share_step(placer, BRINE_KEY_OF(identity), step, index))
        return false;
    if (*index == known && !demand.differenced) {
        placer->notes.items[*index].next_instance = placer->first_instance[node->id];
        placer->first_instance[node->id] = *index;
    }
    return true;
}

static bool enter_gate(placer *placer, brine_gate test, uint32_t mask, uint32_t *scope) {
    uint32_t depth = placer->notes.items[*scope].scope_depth;
    if (depth >= (test == BRINE_IF_BELOW_ONE ? MAX_DEPTH_BELOW_ONE : MAX_SCOPE_DEPTH))
        return true;
    brine_step gate = {
        .kind = BRINE_STEP_GATE, .input_count = 1, .gate = *scope, .detail = (int)test};
    uint32_t identity[] = {*scope, mask, test};
    if (!share_step(placer, BRINE_KEY_OF(identity), gate, scope))
        return false;
    set_input(placer, *scope, 0, mask);
    placer->notes.items[*scope].scope_depth = depth + 1;
    return true;
}

/* Nodes that differ only in their warped input, like a surface and its channel, share a frame. */
static bool enter_warp(placer *placer, uint32_t user, uint32_t *frame) {
    brine_step warp = *step_at(placer, user);
    uint32_t inputs[BRINE_MAX_INPUTS];
    memcpy(inputs, brine_step_inputs(placer->plan, &warp), warp.input_count * sizeof *inputs);
    double identity[] = {warp.frame, warp.time_shift};
    brine_key key = brine_key_add_text(warp.node->parameters_key, warp.node->type->name);
    key = brine_key_add(key, identity, sizeof identity);
    key = brine_key_add(key, inputs, warp.input_count * sizeof *inputs);
    key = brine_key_add(key, &warp.node->traits.gradient_inputs, sizeof(uint64_t));
    for (size_t i = 0; i < warp.node->input_count; i++)
        if (brine_input_at(warp.node->type, i)->flags & BRINE_UNSAMPLED)
            key = brine_key_join(key, warp.node->inputs[i]->key);
    warp.kind = BRINE_STEP_WARP;
    warp.gradient = false;
    if (!share_step(placer, key, warp, frame))
        return false;
    for (size_t i = 0; i < warp.input_count; i++)
        set_input(placer, *frame, i, inputs[i]);
    return true;
}

static bool place_input(placer *placer, uint32_t index, size_t i) {
    const brine_step user = *step_at(placer, index);
    const brine_traits *traits = &user.node->traits;
    const brine_input *input = brine_input_at(user.node->type, i);
    demand demand = {.node = user.node->inputs[i],
                     .frame = user.frame,
                     .scope = user.gate,
                     .time_shift = user.time_shift + traits->time_shift,
                     .gradient = user.gradient || ((traits->gradient_inputs >> i) & 1),
                     .true_distance = user.true_distance || traits->needs_distance};
    if (input->flags & BRINE_UNSAMPLED)
        return true;
    if ((input->flags & BRINE_WARPED) && !enter_warp(placer, index, &demand.frame))
        return false;
    uint32_t source = 0;
    uint32_t mask = brine_step_inputs(placer->plan, &user)[input->gate_input];
    if ((input->gate && !enter_gate(placer, input->gate, mask, &demand.scope)) ||
        !instantiate(placer, demand, &source))
        return false;
    set_input(placer, index, i, source);
    return true;
}

/* Gates and warps are made from the ordinary inputs, so those go first. */
static bool place_inputs(placer *placer, uint32_t index) {
    const brine_node *node = step_at(placer, index)->node;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < step_at(placer, index)->input_count; i++) {
            const brine_input *input = brine_input_at(node->type, i);
            bool dependent = input->gate || (input->flags & BRINE_WARPED);
            if (dependent == pass && !place_input(placer, index, i))
                return false;
        }
    }
    return true;
}

static bool enter_nudge(placer *placer, int direction, demand *demand) {
    brine_step nudge = {.kind = BRINE_STEP_NUDGE,
                        .frame = demand->frame,
                        .gate = demand->scope,
                        .detail = direction};
    uint32_t identity[] = {demand->frame, (uint32_t)direction};
    return share_step(placer, BRINE_KEY_OF(identity), nudge, &demand->frame);
}

static bool place_difference(placer *placer, uint32_t index) {
    enum {
        TAPS = 7
    };
    brine_tape_plan *plan = placer->plan;
    const brine_step whole = *step_at(placer, index);
    step_at(placer, index)->kind = BRINE_STEP_DIFFERENCE;
    step_at(placer, index)->first_input = (uint32_t)plan->inputs.count;
    step_at(placer, index)->input_count = TAPS;
    if (!BRINE_RESERVE(plan->inputs, plan->inputs.count + TAPS))
        return brine_fail_memory(placer->error);
    plan->inputs.count += TAPS;
    for (int tap = 0; tap < TAPS; tap++) {
        demand demand = {whole.node,
                         whole.frame,
                         whole.gate,
                         whole.time_shift,
                         .true_distance = whole.true_distance,
                         .differenced = true};
        uint32_t source = 0;
        if ((tap && !enter_nudge(placer, tap - 1, &demand)) ||
            !instantiate(placer, demand, &source) || !place_inputs(placer, source))
            return false;
        set_input(placer, index, (size_t)tap, source);
    }
    return true;
}

static bool place_node(placer *placer, uint32_t id) {
    for (uint32_t index = placer->first_instance[id]; index;
         index = placer->notes.items[index].next_instance) {
        const brine_step *step = step_at(placer, index);
        bool numeric = step->gradient && step->node->traits.numeric_gradient;
        if (!(numeric ? place_difference : place_inputs)(placer, index))
            return false;
    }
    return true;
}

static bool place_all(placer *placer, const brine_program *program) {
    uint32_t index = 0;
    if (!add_step(placer, (brine_step){.kind = BRINE_STEP_INPUT}, &index))
        return false;
    for (size_t i = 0; i < program->request_count; i++) {
        demand demand = {.node = program->nodes[i],
                         .gradient = program->requests[i].gradient,
                         .true_distance = program->requests[i].true_distance};
        index = 0;
        if (demand.node->traits.kind != BRINE_GEOMETRY && !instantiate(placer, demand, &index))
            return false;
        if (!BRINE_PUSH(placer->plan->outputs, index))
            return brine_fail_memory(placer->error);
    }
    /* A node's id is above its inputs', so all of its users have been placed by its turn. */
    for (size_t id = program->builder.nodes.all.count; id-- > 0;)
        if (!place_node(placer, (uint32_t)id))
            return false;
    return true;
}

bool brine_place(const brine_program *program, brine_tape_plan *plan, brine_error *error) {
    placer placer = {.plan = plan, .error = error};
    placer.first_instance = calloc(program->builder.nodes.all.count + 1, sizeof(uint32_t));
    bool ok = placer.first_instance ? place_all(&placer, program) : brine_fail_memory(error);
    free(placer.first_instance);
    free(placer.notes.items);
    brine_map_release(&placer.steps_by_key);
    return ok;
}
