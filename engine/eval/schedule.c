/* Scheduling, the last pass of placement.h: a depth-first order of the steps, and then register
 * allocation of their lanes. Afterwards every step comes after all that it depends on. */
#include "engine/eval/placement.h"

#include <assert.h>
#include <string.h>

enum {
    UNSEEN = 0,
    MAX_LANES_PER_STEP = 12
};

uint32_t brine_step_dependency(const brine_tape_plan *plan, const brine_step *step, uint32_t i) {
    if (i < step->input_count)
        return brine_step_inputs(plan, step)[i];
    return i == step->input_count ? step->frame : step->gate;
}

/* The deepest dependency goes first, so that a long chain holds few results at a time. */
static uint32_t next_dependency(const brine_tape_plan *plan, const brine_step *step,
                                const uint32_t *places) {
    uint32_t best = 0;
    int64_t best_depth = -1;
    for (uint32_t i = 0; i < step->input_count + 2; i++) {
        uint32_t candidate = brine_step_dependency(plan, step, i);
        const brine_node *node = plan->steps.items[candidate].node;
        int64_t depth = node ? node->depth : 0;
        if (candidate != 0 && places[candidate] == UNSEEN && depth > best_depth) {
            best = candidate;
            best_depth = depth;
        }
    }
    return best;
}

/* Gives each step that an output needs its place in the order, and returns how many there are. */
static uint32_t order_steps(const brine_tape_plan *plan, uint32_t *places, uint32_t *stack) {
    uint32_t count = 1;
    for (size_t i = 0; i < plan->outputs.count; i++) {
        size_t height = 0;
        if (plan->outputs.items[i] != 0 && places[plan->outputs.items[i]] == UNSEEN)
            stack[height++] = plan->outputs.items[i];
        while (height) {
            uint32_t next = next_dependency(plan, &plan->steps.items[stack[height - 1]], places);
            if (next)
                stack[height++] = next;
            else
                places[stack[--height]] = count++;
        }
    }
    return count;
}

static bool renumber(brine_tape_plan *plan, const uint32_t *places, uint32_t count) {
    brine_step *ordered = calloc(count, sizeof *ordered);
    if (!ordered)
        return false;
    for (size_t i = 0; i < plan->steps.count; i++) {
        if (i != 0 && places[i] == UNSEEN)
            continue;
        brine_step *step = &ordered[places[i]];
        *step = plan->steps.items[i];
        step->frame = places[step->frame];
        step->gate = places[step->gate];
    }
    for (size_t i = 0; i < plan->inputs.count; i++)
        plan->inputs.items[i] = places[plan->inputs.items[i]];
    for (size_t i = 0; i < plan->outputs.count; i++)
        plan->outputs.items[i] = places[plan->outputs.items[i]];
    free(plan->steps.items);
    plan->steps.items = ordered;
    plan->steps.count = plan->steps.capacity = count;
    return true;
}

static void find_last_users(const brine_tape_plan *plan, uint32_t *last_user) {
    for (uint32_t index = 0; index < plan->steps.count; index++) {
        const brine_step *step = &plan->steps.items[index];
        for (uint32_t i = 0; i < step->input_count + 2; i++)
            last_user[brine_step_dependency(plan, step, i)] = index;
    }
    last_user[0] = UINT32_MAX;
    for (size_t i = 0; i < plan->outputs.count; i++)
        last_user[plan->outputs.items[i]] = UINT32_MAX;
}

/* A step takes over the lanes of a finished one of the same size, but never those of its inputs.
 * Dropping steps from the order leaves this valid. */
static void assign_lanes(brine_tape_plan *plan, uint32_t *last_user, uint32_t *next_finished) {
    uint32_t finished[MAX_LANES_PER_STEP + 1] = {0}; /* lists of steps, by size */
    for (uint32_t index = 0; index < plan->steps.count; index++) {
        brine_step *step = &plan->steps.items[index];
        assert(brine_step_lanes(step) <= MAX_LANES_PER_STEP);
        uint32_t *donor = &finished[brine_step_lanes(step)];
        step->lane = *donor ? plan->steps.items[*donor].lane : plan->lane_count;
        if (*donor)
            *donor = next_finished[*donor];
        else
            plan->lane_count += brine_step_lanes(step);
        for (uint32_t i = 0; i < step->input_count + 2; i++) {
            uint32_t used = brine_step_dependency(plan, step, i);
            assert(used < index || index == 0);
            if (last_user[used] != index)
                continue;
            uint32_t *list = &finished[brine_step_lanes(&plan->steps.items[used])];
            last_user[used] = UINT32_MAX;
            next_finished[used] = *list;
            *list = used;
        }
    }
}

bool brine_schedule(brine_tape_plan *plan, brine_error *error) {
    uint32_t *per_step = calloc(plan->steps.count, sizeof *per_step);
    uint32_t *stack = calloc(plan->steps.count, sizeof *stack);
    bool ok = per_step && stack && renumber(plan, per_step, order_steps(plan, per_step, stack));
    if (ok) {
        find_last_users(plan, per_step);
        assign_lanes(plan, per_step, stack);
    }
    free(per_step);
    free(stack);
    return ok || brine_fail_memory(error);
}
