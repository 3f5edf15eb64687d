/* Linking, the second pass of placement.h: steps that move frames and values between scopes. */
#include "engine/eval/placement.h"

typedef struct linker {
    brine_tape_plan *plan;
    brine_map moves; /* a step and a scope -> the step that holds its result there */
    brine_error *error;
} linker;

static bool recall_move(const linker *linker, uint32_t scope, uint32_t *source) {
    uint32_t identity[] = {*source, scope};
    size_t found = *source;
    bool known = brine_map_find(&linker->moves, BRINE_KEY_OF(identity), &found);
    *source = (uint32_t)found;
    return known;
}

/* Replaces `source` with a step of this kind that moves it one scope in or out. */
static bool add_move(linker *linker, brine_step_kind kind, uint32_t scope, uint32_t *source) {
    uint32_t identity[] = {*source, scope};
    if (recall_move(linker, scope, source))
        return true;
    brine_tape_plan *plan = linker->plan;
    const brine_step from = plan->steps.items[*source];
    brine_step move = {.kind = kind, .node = from.node, .gate = scope, .gradient = from.gradient};
    if (kind == BRINE_STEP_GATHER_FRAME)
        move.frame = *source;
    else
        move.input_count = kind == BRINE_STEP_SCATTER ? 2 : 1;
    if (!brine_add_step(plan, move, source, linker->error))
        return false;
    uint32_t inputs[] = {identity[0], from.gate};
    for (uint32_t i = 0; i < move.input_count; i++)
        plan->inputs.items[plan->steps.items[*source].first_input + i] = inputs[i];
    return brine_map_put(&linker->moves, BRINE_KEY_OF(identity), *source) ||
           brine_fail_memory(linker->error);
}

/* The source is in this scope, in one around it, or in one directly inside it. The recursion is as
 * deep as scopes nest, which placing limits. */
static bool bring(linker *linker, uint32_t scope, uint32_t *source) {
    const brine_step *steps = linker->plan->steps.items;
    const brine_step from = steps[*source];
    if (from.gate == scope || from.kind == BRINE_STEP_CONSTANT)
        return true;
    if (from.gate != 0 && steps[from.gate].gate == scope)
        return add_move(linker, BRINE_STEP_SCATTER, scope, source);
    return bring(linker, steps[scope].gate, source) &&
           add_move(linker,
                    brine_step_makes_frame(&from) ? BRINE_STEP_GATHER_FRAME : BRINE_STEP_GATHER,
                    scope, source);
}

static bool reads_frame(const brine_step *step) {
    if (step->kind == BRINE_STEP_FIELD)
        return !(step->node->type->flags & BRINE_POINTWISE);
    return brine_step_makes_frame(step);
}

static bool link_step(linker *linker, size_t index) {
    brine_tape_plan *plan = linker->plan;
    const brine_step step = plan->steps.items[index];
    uint32_t frame = reads_frame(&step) ? step.frame : 0;
    if (reads_frame(&step) && !bring(linker, step.gate, &frame))
        return false;
    plan->steps.items[index].frame = frame;
    for (uint32_t i = 0; i < step.input_count; i++) {
        uint32_t source = plan->inputs.items[step.first_input + i];
        if (source != 0 && !bring(linker, step.gate, &source))
            return false;
        plan->inputs.items[step.first_input + i] = source;
    }
    return true;
}

bool brine_link(brine_tape_plan *plan, brine_error *error) {
    linker linker = {.plan = plan, .error = error};
    bool ok = true;
    for (size_t index = 1, placed = plan->steps.count; ok && index < placed; index++)
        ok = link_step(&linker, index);
    brine_map_release(&linker.moves);
    return ok;
}
