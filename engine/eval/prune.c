/* Interval arithmetic over a tape, and the pruning that it allows (Keeter, Massively Parallel
 * Rendering of Complex Closed-Form Implicit Surfaces, 2020). A forward pass bounds each step over a
 * region, and a backward pass keeps the steps that the outputs still need. Within that region, the
 * pruned tape gives the same bits as the whole one. */
#include "engine/eval/prune.h"

#include <assert.h>

bool brine_pruner_start(brine_pruner *pruner, const brine_tape_plan *plan,
                        const void *const *states) {
    size_t count = plan->steps.count;
    *pruner = (brine_pruner){.plan = plan,
                             .states = states,
                             .bounds = calloc(count, sizeof *pruner->bounds),
                             .sources = calloc(plan->inputs.count + 1, sizeof(const brine_range *)),
                             .entries = calloc(count, sizeof *pruner->entries),
                             .needed = calloc(count, sizeof *pruner->needed)};
    if (!pruner->bounds || !pruner->sources || !pruner->entries || !pruner->needed)
        return false;
    for (size_t i = 0; i < plan->inputs.count; i++)
        pruner->sources[i] = &pruner->bounds[plan->inputs.items[i]].range;
    return true;
}

void brine_pruner_release(brine_pruner *pruner) {
    free(pruner->bounds);
    free(pruner->sources);
    free(pruner->entries);
    free(pruner->needed);
}

static brine_gate_state gate_state(brine_gate test, brine_interval mask) {
    bool always = false, never = false;
    if (test == BRINE_IF_BELOW_ONE) {
        always = mask.high < 1;
        never = mask.low >= 1;
    } else {
        always = test == BRINE_IF_POSITIVE ? mask.low > 0 : mask.high <= 0;
        never = test == BRINE_IF_POSITIVE ? mask.high <= 0 : mask.low > 0;
    }
    return always ? BRINE_GATE_OPEN : never ? BRINE_GATE_SHUT : BRINE_GATE_VARIES;
}

/* Overflow can leave NaN in a bound, which then says nothing. */
static void tidy_range(brine_range *range, int components) {
    brine_interval value = {0};
    for (int c = 0; c < 3; c++) {
        if (c < components)
            value = range->value[c];
        if (__builtin_expect(isunordered(value.low, value.high), 0))
            value =
                (brine_interval){brine_max(value.low, -INFINITY), brine_min(value.high, INFINITY)};
        range->value[c] = value;
    }
    range->lipschitz = brine_min(range->lipschitz, INFINITY);
}

static void tidy_region(brine_region *region) {
    for (int axis = 0; axis < 3; axis++) {
        region->box.low[axis] =
            brine_min(brine_max(region->box.low[axis], -BRINE_HUGE), BRINE_HUGE);
        region->box.high[axis] =
            brine_max(brine_min(region->box.high[axis], BRINE_HUGE), -BRINE_HUGE);
    }
}

static uint64_t bound_field(brine_bound *bound) {
    const brine_node *node = bound->node;
    brine_range *range = bound->result;
    range->lipschitz = range->feature_size = INFINITY;
    node->type->range(bound);
    tidy_range(range, brine_components(node));
    if (!node->type->warp)
        BRINE_EACH_LIVE (i, bound->live)
            range->feature_size = brine_min(range->feature_size, bound->inputs[i]->feature_size);
    return bound->live;
}

static brine_range constant_range(const brine_node *node) {
    brine_range range = {.feature_size = INFINITY};
    for (int c = 0; c < 3; c++)
        range.value[c].low = range.value[c].high = (float)node->value[c];
    return range;
}

static brine_region nudged(brine_region region, int direction) {
    double shift = direction % 2 ? -BRINE_NUDGE : BRINE_NUDGE;
    region.box.low[direction / 2] += shift;
    region.box.high[direction / 2] += shift;
    return region;
}

void brine_bound_start(brine_pruner *pruner, const brine_region *region) {
    pruner->bounds[0].region = *region;
    pruner->entry_count = 0;
}

bool brine_bound_reaches(const brine_pruner *pruner, uint32_t step) {
    uint32_t gate = pruner->plan->steps.items[step].gate;
    return gate == 0 || pruner->bounds[gate].gate_state != BRINE_GATE_SHUT;
}

static void bound_step(brine_pruner *pruner, brine_entry *entry) {
    const brine_step *step = &pruner->plan->steps.items[entry->step];
    brine_step_bound *result = &pruner->bounds[entry->step];
    brine_bound bound = {step->node,
                         pruner->states[entry->step],
                         &pruner->bounds[step->frame].region,
                         pruner->sources + step->first_input,
                         entry->live,
                         &result->range,
                         pruner->plan->isa};
    switch (step->kind) {
    case BRINE_STEP_FIELD:
        entry->live = bound_field(&bound);
        break;
    case BRINE_STEP_CONSTANT:
        result->range = constant_range(step->node);
        break;
    case BRINE_STEP_GATE:
        if (entry->gate_state == BRINE_GATE_VARIES)
            entry->gate_state = gate_state((brine_gate)step->detail, bound.inputs[0]->value[0]);
        entry->live = entry->gate_state == BRINE_GATE_VARIES;
        result->gate_state = entry->gate_state;
        break;
    case BRINE_STEP_WARP:
        step->node->type->warp_region(&bound, &result->region);
        tidy_region(&result->region);
        break;
    case BRINE_STEP_NUDGE:
        result->region = nudged(*bound.region, step->detail);
        break;
    case BRINE_STEP_GATHER_FRAME:
        result->region = *bound.region;
        break;
    default:
        result->range = *bound.inputs[0];
    }
}

void brine_bound_entry(brine_pruner *pruner, brine_entry entry) {
    if (!brine_bound_reaches(pruner, entry.step)) {
        pruner->bounds[entry.step].gate_state = BRINE_GATE_SHUT; /* in case it is a gate */
        return;
    }
    bound_step(pruner, &entry);
    pruner->entries[pruner->entry_count++] = entry;
}

void brine_bound_tape(brine_pruner *pruner, const brine_tape *tape, const brine_region *region) {
    assert(tape->count < pruner->plan->steps.count);
    brine_bound_start(pruner, region);
    for (uint32_t i = 0; i < tape->count; i++)
        brine_bound_entry(pruner, tape->entries[i]);
}

static bool is_choice(const brine_step *step, const brine_entry *entry) {
    return step->kind == BRINE_STEP_FIELD && (step->node->type->flags & BRINE_PRUNES) &&
           (entry->live & (entry->live - 1));
}

brine_tape brine_prune(brine_pruner *pruner) {
    const brine_tape_plan *plan = pruner->plan;
    bool *needed = pruner->needed;
    for (size_t i = 0; i < plan->outputs.count; i++)
        needed[plan->outputs.items[i]] = true;
    uint32_t first = pruner->entry_count, choices = 0;
    for (uint32_t i = pruner->entry_count; i-- > 0;) {
        const brine_entry entry = pruner->entries[i];
        if (!needed[entry.step])
            continue;
        const brine_step *step = &plan->steps.items[entry.step];
        needed[entry.step] = false;
        needed[step->frame] = needed[step->gate] = true;
        BRINE_EACH_LIVE (input, entry.live)
            needed[brine_step_inputs(plan, step)[input]] = true;
        choices += is_choice(step, &entry);
        pruner->entries[--first] = entry;
    }
    needed[0] = false;
    return (brine_tape){pruner->entries + first, pruner->entry_count - first, choices};
}
