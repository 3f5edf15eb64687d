#include "engine/eval/gpu/routine.h"

enum {
    LARGE_KERNEL = 1500,  /* instructions */
    LONGEST_STAGE = 1024, /* steps: lavapipe limits the rounds of a shader's loops */
    LEAST_LANES = 128     /* of a shader, so that one serves most graphs */
};

/* As a brine_slot is to a sampler. */
typedef struct brine_routine_slot {
    brine_call call;
    union {
        brine_lanes lanes;
        brine_frame frame;
    };
    uint32_t stage;   /* that makes it */
    uint32_t held_in; /* the last stage that has it in its lanes */
    bool is_spilt;
} slot;

typedef struct maker {
    brine_routine *routine;
    const brine_snapshot *snapshot;
    const brine_step *steps;
    brine_cargo *cargo;
    bool has_shutter;
    bool ok;
    brine_shader_plan bare,
        light; /* with only the kernel that copies; and with the small ones too */
} maker;

static const brine_shader_form *form_for(brine_kernel *kernel, bool gradient) {
    for (const brine_shader_kernel *known = brine_shader_kernels; known->kernel; known++)
        if (known->kernel == kernel)
            return &known->forms[gradient];
    return NULL;
}

const brine_shader_form *brine_form_of(const brine_step *step) {
    if (!brine_step_has_kernel(step))
        return NULL;
    const brine_node_type *type = step->node->type;
    brine_kernel *kernel = step->kind == BRINE_STEP_WARP ? type->warp
                           : type->evaluate == brine_evaluate_by_output
                               ? ((brine_kernel *const *)type->variant)[step->node->output]
                               : type->evaluate;
    return form_for(kernel, step->gradient);
}

/* ---- Calls ---- */

static void *lane_address(uint32_t lane) {
    uintptr_t address = BRINE_LANE_TAG + sizeof(float) * lane;
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static void bind_slots(const maker *maker) {
    const brine_tape_plan *plan = &maker->snapshot->plan;
    brine_routine *routine = maker->routine;
    brine_cargo_add(maker->cargo, routine->slots, plan->steps.count * sizeof(slot));
    brine_cargo_add(maker->cargo, routine->sources, (plan->inputs.count + 1) * sizeof(void *));
    for (size_t i = 0; i < plan->inputs.count; i++) {
        routine->sources[i] = &routine->slots[plan->inputs.items[i]].lanes;
        brine_cargo_follow(maker->cargo, &routine->sources[i], 0);
    }
    for (size_t i = 0; i < plan->steps.count; i++) {
        const brine_step *step = &maker->steps[i];
        if (brine_step_makes_frame(step))
            brine_bind_frame(&routine->slots[i].frame, lane_address(step->lane), 1,
                             maker->has_shutter);
        else if (brine_step_makes_value(step))
            brine_bind_lanes(&routine->slots[i].lanes, step, lane_address(step->lane), 1);
    }
}

static const brine_call *bind_call(const maker *maker, const brine_entry *entry) {
    const brine_step *step = &maker->steps[entry->step];
    slot *slots = maker->routine->slots, *own = &slots[entry->step];
    brine_call *call = &own->call;
    *call = (brine_call){.node = step->node,
                         .state = maker->snapshot->states[entry->step],
                         .live = entry->live,
                         .frame = &slots[step->frame].frame,
                         .inputs = maker->routine->sources + step->first_input,
                         .result = &own->lanes,
                         .warped = &own->frame};
    const void *const places[] = {&call->state, &call->frame, &call->inputs, &call->result,
                                  &call->warped};
    for (size_t i = 0; i < BRINE_COUNT_OF(places); i++)
        brine_cargo_follow(maker->cargo, places[i], 0);
    brine_cargo_follow(maker->cargo, &call->node, sizeof *call->node);
    brine_cargo_follow(maker->cargo, &step->node->parameters, step->node->type->parameters.size);
    return call;
}

/* ---- Stages ---- */

static void include(brine_shader_plan *shader, const brine_shader_form *form) {
    shader->forms[form->number / 64] |= UINT64_C(1) << form->number % 64;
}

/* They are for all of the plan, so that what a time or a region prunes makes no new shader. */
static void plan_shaders(maker *maker) {
    const brine_tape_plan *plan = &maker->snapshot->plan;
    brine_shader_plan *whole = &maker->routine->whole;
    maker->bare = (brine_shader_plan){"sample", .lanes = LEAST_LANES};
    while (maker->bare.lanes < plan->lane_count)
        maker->bare.lanes *= 2;
    include(&maker->bare, form_for(brine_evaluate_first, false));
    include(&maker->bare, form_for(brine_evaluate_first, true));
    *whole = maker->light = maker->bare;
    whole->task = "cast";
    for (size_t i = 0; i < plan->steps.count; i++) {
        const brine_shader_form *form = brine_form_of(&maker->steps[i]);
        if (form)
            include(whole, form);
        if (form && form->instructions < LARGE_KERNEL)
            include(&maker->light, form);
    }
}

static brine_shader_plan shader_for(const maker *maker, const brine_shader_form *form) {
    brine_shader_plan shader = maker->bare;
    if (form)
        include(&shader, form);
    return form && form->instructions < LARGE_KERNEL && !brine_shader_serves(&maker->bare, &shader)
               ? maker->light
               : shader;
}

/* Leaves each stage's `end` counting the tape's entries. A step for the CPU comes last in its own.
 */
static void cut_stages(maker *maker) {
    brine_routine *routine = maker->routine;
    const brine_tape *tape = &maker->snapshot->tape;
    brine_routine_stage stage = {.shader = maker->bare};
    for (uint32_t i = 0; i < tape->count; i++) {
        const brine_step *step = &maker->steps[tape->entries[i].step];
        brine_shader_plan wanted = shader_for(maker, brine_form_of(step));
        if (brine_shader_serves(&wanted, &stage.shader))
            stage.shader = wanted;
        if (stage.then || !brine_shader_serves(&stage.shader, &wanted) ||
            i - stage.start == LONGEST_STAGE) {
            maker->ok &= BRINE_PUSH(routine->stages, stage);
            stage = (brine_routine_stage){i, .shader = wanted};
        }
        stage.end = i + 1;
        stage.then = brine_step_has_kernel(step) && !brine_form_of(step) ? &tape->entries[i] : NULL;
        routine->slots[tape->entries[i].step].stage = (uint32_t)routine->stages.count;
    }
    maker->ok &=
        BRINE_PUSH(routine->stages, stage) &&
        (!stage.then ||
         BRINE_PUSH(routine->stages, (brine_routine_stage){stage.end, stage.end, maker->bare}));
}

/* Gives a step that it reads; or false, if that is an input that does not matter. */
static bool reads(const maker *maker, const brine_entry *entry, uint32_t i, uint32_t *source) {
    const brine_step *step = &maker->steps[entry->step];
    *source = brine_step_dependency(&maker->snapshot->plan, step, i);
    return i < step->input_count ? entry->live >> i & 1
           : i > step->input_count
               ? *source != 0
               : brine_step_makes_frame(step) || (step->kind == BRINE_STEP_FIELD &&
                                                  !(step->node->type->flags & BRINE_POINTWISE));
}

static void find_spills(const maker *maker) {
    const brine_tape *tape = &maker->snapshot->tape;
    const brine_tape_plan *plan = &maker->snapshot->plan;
    slot *slots = maker->routine->slots;
    for (const brine_entry *entry = tape->entries; entry < tape->entries + tape->count; entry++) {
        bool is_for_cpu = entry == maker->routine->stages.items[slots[entry->step].stage].then;
        for (uint32_t i = 0, source = 0; i < maker->steps[entry->step].input_count + 2; i++)
            if (reads(maker, entry, i, &source))
                slots[source].is_spilt |=
                    is_for_cpu || slots[source].stage != slots[entry->step].stage;
    }
    for (size_t i = 0; i < plan->outputs.count; i++)
        slots[plan->outputs.items[i]].is_spilt |=
            slots[plan->outputs.items[i]].stage + 1 != maker->routine->stages.count;
}

/* ---- Operations ---- */

static void add(maker *maker, const brine_step *step, brine_op op) {
    bool is_gated = step->gate && op.kind < BRINE_OP_SPILL;
    op.gate = is_gated ? maker->steps[step->gate].lane : 0;
    op.to += step->lane;
    maker->ok &= BRINE_PUSH(maker->routine->ops, op);
}

static void add_move(maker *maker, uint32_t index, brine_op_kind kind) {
    add(maker, &maker->steps[index],
        (brine_op){kind, .count = brine_step_lanes(&maker->steps[index])});
}

static void restore(maker *maker, uint32_t index, uint32_t stage) {
    slot *own = &maker->routine->slots[index];
    if (own->held_in != stage)
        add_move(maker, index, BRINE_OP_RESTORE);
    own->held_in = stage;
}

static uint32_t lane_of_input(const maker *maker, const brine_step *step, uint32_t input) {
    return maker->steps[brine_step_inputs(&maker->snapshot->plan, step)[input]].lane;
}

static void add_call(maker *maker, const brine_entry *entry) {
    const brine_step *step = &maker->steps[entry->step];
    add(maker, step,
        (brine_op){BRINE_OP_CALL, .detail = brine_form_of(step)->number,
                   .call = bind_call(maker, entry)});
    if (step->kind == BRINE_STEP_WARP && maker->has_shutter)
        add(maker, step,
            (brine_op){BRINE_OP_COPY, .to = BRINE_TIME_LANE,
                       maker->steps[step->frame].lane + BRINE_TIME_LANE, 1});
}

static void add_gate(maker *maker, const brine_entry *entry) {
    const brine_step *step = &maker->steps[entry->step];
    if (entry->gate_state == BRINE_GATE_VARIES) {
        add(maker, step,
            (brine_op){BRINE_OP_GATE, .from = lane_of_input(maker, step, 0),
                       .detail = (uint32_t)step->detail});
    } else if (entry->gate_state == BRINE_GATE_OPEN) {
        add(maker, step, (brine_op){BRINE_OP_GATE, .detail = BRINE_UNGATED});
    } else {
        add(maker, &(brine_step){.lane = step->lane}, (brine_op){BRINE_OP_FILL, .count = 1});
    }
}

static void add_constant(maker *maker, const brine_step *step) {
    uint32_t components = (uint32_t)brine_components(step->node);
    for (uint32_t c = 0; c < components; c++)
        add(maker, step,
            (brine_op){BRINE_OP_FILL, .to = c, .count = 1, .number = (float)step->node->value[c]});
    if (step->gradient)
        add(maker, step, (brine_op){BRINE_OP_FILL, .to = components, .count = 3 * components});
}

static void add_difference(maker *maker, const brine_step *step) {
    uint32_t components = (uint32_t)brine_components(step->node);
    add(maker, step, (brine_op){BRINE_OP_COPY, .from = lane_of_input(maker, step, 0), components});
    for (uint32_t c = 0; c < components; c++)
        for (uint32_t axis = 0; axis < 3; axis++)
            add(maker, step,
                (brine_op){BRINE_OP_SLOPE, .to = components + 3 * c + axis,
                           lane_of_input(maker, step, 1 + 2 * axis) + c,
                           .detail = lane_of_input(maker, step, 2 + 2 * axis) + c,
                           (float)(0.5 / BRINE_NUDGE)});
}

/* Samples are never packed together, so gathering and scattering only copy. */
static void add_entry(maker *maker, const brine_entry *entry) {
    const brine_step *step = &maker->steps[entry->step];
    if (brine_step_has_kernel(step))
        add_call(maker, entry);
    else if (step->kind == BRINE_STEP_GATE)
        add_gate(maker, entry);
    else if (step->kind == BRINE_STEP_CONSTANT)
        add_constant(maker, step);
    else if (step->kind == BRINE_STEP_DIFFERENCE)
        add_difference(maker, step);
    else
        add(maker, step,
            (brine_op){BRINE_OP_COPY,
                       .from = brine_step_makes_frame(step) ? maker->steps[step->frame].lane
                                                            : lane_of_input(maker, step, 0),
                       brine_step_lanes(step)});
    if (step->kind == BRINE_STEP_NUDGE)
        add(maker, step,
            (brine_op){BRINE_OP_NUDGE, .to = (uint32_t)step->detail / 2 * 2,
                       .number = (float)(step->detail % 2 ? -BRINE_NUDGE : BRINE_NUDGE)});
}

static void add_stage(maker *maker, uint32_t number) {
    brine_routine *routine = maker->routine;
    brine_routine_stage *stage = &routine->stages.items[number];
    const brine_entry *entries = maker->snapshot->tape.entries, *entry = entries + stage->start;
    stage->start = (uint32_t)routine->ops.count;
    if (number == 0 && routine->stages.count > 1)
        add_move(maker, 0, BRINE_OP_SPILL);
    for (; entry < entries + stage->end && entry != stage->then; entry++) {
        for (uint32_t i = 0, source = 0; i < maker->steps[entry->step].input_count + 2; i++)
            if (reads(maker, entry, i, &source))
                restore(maker, source, number);
        add_entry(maker, entry);
        routine->slots[entry->step].held_in = number;
        if (routine->slots[entry->step].is_spilt)
            add_move(maker, entry->step, BRINE_OP_SPILL);
    }
    if (stage->then)
        routine->slots[stage->then->step].held_in = number;
    const brine_tape_plan *plan = &maker->snapshot->plan;
    for (size_t i = 0; number + 1 == routine->stages.count && i < plan->outputs.count; i++)
        restore(maker, plan->outputs.items[i], number);
    stage->end = (uint32_t)routine->ops.count;
}

bool brine_routine_make(brine_routine *routine, const brine_snapshot *snapshot, brine_cargo *cargo,
                        brine_error *error) {
    const brine_tape_plan *plan = &snapshot->plan;
    brine_interval shutter = snapshot->options.shutter;
    brine_routine_release(routine);
    *routine = (brine_routine){.domain = {snapshot->options.region, (float)shutter.low,
                                          (float)shutter.high,
                                          (float)brine_clamp(0, shutter.low, shutter.high)},
                               .slots = calloc(plan->steps.count, sizeof(slot)),
                               .sources = calloc(plan->inputs.count + 1, sizeof(void *))};
    maker maker = {routine,
                   snapshot,
                   plan->steps.items,
                   cargo,
                   brine_magnitude(shutter) > 0,
                   routine->slots && routine->sources};
    plan_shaders(&maker);
    if (maker.ok)
        cut_stages(&maker);
    if (maker.ok) {
        find_spills(&maker);
        bind_slots(&maker);
    }
    for (uint32_t i = 0; maker.ok && i < routine->stages.count; i++)
        add_stage(&maker, i);
    brine_cargo_add(cargo, routine->ops.items, routine->ops.count * sizeof(brine_op));
    for (size_t i = 0; i < routine->ops.count; i++)
        brine_cargo_follow(cargo, &routine->ops.items[i].call, 0);
    cargo->lacked_memory |= !maker.ok;
    routine->stages.count *= maker.ok;
    return maker.ok || brine_fail_memory(error);
}

void brine_routine_release(brine_routine *routine) {
    free(routine->ops.items);
    free(routine->stages.items);
    free(routine->slots);
    free(routine->sources);
}
