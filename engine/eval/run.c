/* The interpreter: one pass over a tape, for one block of samples. */
#include "engine/eval/run.h"

#include "engine/eval/columns.h"

static void copy_lane(float *to, const float *from, size_t count) {
    BRINE_EACH_VECTOR (i, count)
        vstore(to + i, vload(from + i));
}

static void fill_lane(float *to, float value, size_t count) {
    BRINE_EACH_VECTOR (i, count)
        vstore(to + i, vsplat(value));
}

/* A scope's indices are padded like a frame, so gathering whole vectors pads the result too. */
static size_t padded(size_t count) {
    return (count + BRINE_LANES - 1) / BRINE_LANES * BRINE_LANES;
}

static void gather_lane(float *to, const float *from, const brine_scope *scope) {
    if (scope->all)
        copy_lane(to, from, scope->count);
    else
        for (size_t i = 0, count = padded(scope->count); i < count; i++)
            to[i] = from[scope->indices[i]];
}

static void scatter_lane(float *to, const float *from, const brine_scope *scope) {
    if (scope->all)
        copy_lane(to, from, scope->count);
    else
        for (size_t i = 0; i < scope->count; i++)
            to[scope->indices[i]] = from[i];
}

BRINE_INLINE void move_value(const brine_call *call, const brine_scope *scope,
                             void (*move)(float *, const float *, const brine_scope *)) {
    for (int c = 0; c < brine_components(call->node); c++) {
        move(call->result->value[c], call->inputs[0]->value[c], scope);
        for (int axis = 0; axis < 3 && call->gradient; axis++)
            move(call->result->gradient[c][axis], call->inputs[0]->gradient[c][axis], scope);
    }
}

static void gather_frame(const brine_call *call, const brine_scope *scope) {
    for (int axis = 0; axis < 3; axis++) {
        double *to = call->warped->position[axis];
        const double *from = call->frame->position[axis];
        if (scope->all)
            BRINE_EACH_VECTOR (i, scope->count)
                vstore_double(to + i, vload_double(from + i));
        else
            for (size_t i = 0, count = padded(scope->count); i < count; i++)
                to[i] = from[scope->indices[i]];
    }
    gather_lane(call->warped->width, call->frame->width, scope);
    if (brine_extra_lane(call->frame))
        gather_lane(brine_extra_lane(call->warped), brine_extra_lane(call->frame), scope);
}

static void nudge_frame(const brine_call *call, int direction) {
    gather_frame(call, &(brine_scope){.count = call->count, .all = true});
    double *position = call->warped->position[direction / 2];
    vdouble shift = vdouble_splat(direction % 2 ? -BRINE_NUDGE : BRINE_NUDGE);
    BRINE_EACH_VECTOR (i, call->count)
        vstore_double(position + i, vdouble_add(vload_double(position + i), shift));
}

static void warp_frame(const brine_call *call) {
    call->node->type->warp(call);
    if (brine_extra_lane(call->frame))
        copy_lane(brine_extra_lane(call->warped), brine_extra_lane(call->frame), call->count);
}

static void select_samples(const brine_call *call, brine_gate test, brine_scope *scope) {
    size_t count = 0;
    BRINE_EACH_VECTOR (i, call->count) {
        vfloat mask = vload(call->inputs[0]->value[0] + i);
        vint passes = test == BRINE_IF_BELOW_ONE  ? mask < 1
                      : test == BRINE_IF_POSITIVE ? mask > 0
                                                  : ~(mask > 0);
        count += vcompress(scope->indices + count, vlane_numbers() + (int32_t)i,
                           passes & vwithin(i, call->count));
    }
    if (count)
        vstore_int(scope->indices + count, (vint){0} + scope->indices[count - 1]);
    scope->count = count;
    scope->all = count == call->count;
}

static void run_gate(const brine_call *call, const brine_entry *entry, brine_gate test,
                     brine_scope *scope) {
    if (entry->gate_state == BRINE_GATE_VARIES && call->count) {
        select_samples(call, test, scope);
        return;
    }
    scope->count = entry->gate_state == BRINE_GATE_OPEN ? call->count : 0;
    scope->all = true;
}

static void fill_constant(const brine_call *call) {
    for (int c = 0; c < brine_components(call->node); c++) {
        fill_lane(call->result->value[c], (float)call->node->value[c], call->count);
        for (int axis = 0; axis < 3 && call->gradient; axis++)
            fill_lane(call->result->gradient[c][axis], 0, call->count);
    }
}

static void take_differences(const brine_call *call) {
    for (int c = 0; c < brine_components(call->node); c++) {
        copy_lane(call->result->value[c], call->inputs[0]->value[c], call->count);
        for (int axis = 0; axis < 3; axis++) {
            const float *ahead = call->inputs[1 + 2 * axis]->value[c];
            const float *behind = call->inputs[2 + 2 * axis]->value[c];
            BRINE_EACH_VECTOR (i, call->count)
                vstore(call->result->gradient[c][axis] + i,
                       (vload(ahead + i) - vload(behind + i)) * (float)(0.5 / BRINE_NUDGE));
        }
    }
}

static void run_plumbing(brine_sampler *sampler, const brine_step *step, const brine_call *call) {
    const brine_slot *slots = sampler->slots;
    switch (step->kind) {
    case BRINE_STEP_WARP:
        warp_frame(call);
        break;
    case BRINE_STEP_NUDGE:
        nudge_frame(call, step->detail);
        break;
    case BRINE_STEP_GATHER_FRAME:
        gather_frame(call, &slots[step->gate].scope);
        break;
    case BRINE_STEP_CONSTANT:
        fill_constant(call);
        break;
    case BRINE_STEP_DIFFERENCE:
        take_differences(call);
        break;
    case BRINE_STEP_GATHER:
        move_value(call, &slots[step->gate].scope, gather_lane);
        break;
    default:
        move_value(call, &slots[brine_step_inputs(&sampler->program->plan, step)[1]].scope,
                   scatter_lane);
    }
}

void BRINE_ISA(brine_run_tape)(brine_sampler *sampler, const brine_tape *tape, size_t count) {
    const brine_step *steps = sampler->program->plan.steps.items;
    brine_observer *observe = sampler->observe;
    if (observe)
        observe(sampler->observer, sampler, NULL);
    for (const brine_entry *entry = tape->entries; entry < tape->entries + tape->count; entry++) {
        const brine_step *step = &steps[entry->step];
        brine_slot *slot = &sampler->slots[entry->step];
        brine_call *call = &slot->call;
        call->count = step->gate ? sampler->slots[step->gate].scope.count : count;
        call->live = entry->live;
        slot->samples_run += call->count;
        if (step->kind == BRINE_STEP_GATE)
            run_gate(call, entry, (brine_gate)step->detail, &slot->scope);
        else if (call->count && slot->columns)
            BRINE_ISA(brine_evaluate_columns)(sampler, slot);
        else if (call->count && step->kind == BRINE_STEP_FIELD)
            step->node->type->evaluate(call);
        else if (call->count)
            run_plumbing(sampler, step, call);
        if (observe)
            observe(sampler->observer, sampler, entry);
    }
}
