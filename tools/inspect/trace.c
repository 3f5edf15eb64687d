/* Watching a tape run: for the values of one sample, or for where the time of many goes. */
#include "tools/inspect/inspect.h"

#include "engine/base/clock.h"
#include "engine/eval/gpu/routine.h"
#include "engine/eval/sampler.h"

#include <string.h>

typedef struct record {
    bool ran, is_settled; /* the second if its range is the one `value` */
    uint64_t live, samples;
    double value[3], position[3], seconds;
} record;

static record *push_records(lua_State *lua, const inspect_view *view) {
    size_t size = view->program->plan.steps.count * sizeof(record);
    return memset(lua_newuserdatauv(lua, size, 0), 0, size);
}

static void push_lowered(lua_State *lua, const brine_node *node) {
    lua_newtable(lua);
    brine_set_origin(lua, &node->origin);
    brine_set_key(lua, "key", node->key);
}

/* ---- One sample ---- */

static void note_value(void *user, const brine_sampler *sampler, const brine_entry *entry) {
    if (!entry || !sampler->slots[entry->step].call.count)
        return;
    const brine_call *call = &sampler->slots[entry->step].call;
    record *note = (record *)user + entry->step;
    *note = (record){.ran = true, .live = entry->live};
    if (!brine_step_makes_value(&sampler->program->plan.steps.items[entry->step]))
        return;
    for (int c = 0; c < 3; c++) {
        note->value[c] = call->result->value[c][0] + 0.0;
        note->position[c] = call->frame->position[c][0];
    }
}

static void note_settled(const brine_pruner *pruner, const brine_tape *tape, record *records) {
    for (const brine_entry *entry = tape->entries; entry < tape->entries + tape->count; entry++) {
        const brine_step *step = &pruner->plan->steps.items[entry->step];
        if (step->kind != BRINE_STEP_FIELD || brine_components(step->node) != 1 ||
            !brine_bound_reaches(pruner, entry->step))
            continue;
        brine_interval value = pruner->bounds[entry->step].range.value[0];
        records[entry->step] =
            (record){.is_settled = value.low == value.high, .value = {value.low}};
    }
}

/* The tape is first pruned for the point itself, as it would be for a small cell around it. */
static bool run_pruned(brine_sampler *sampler, const double p[3], float width, record *records,
                       brine_error *error) {
    const brine_snapshot *whole = sampler->snapshot;
    brine_result nothing = {0};
    if (!brine_sample_one(sampler, p, width, &nothing, error))
        return false;
    brine_snapshot pruned = *whole;
    brine_sampler_range(sampler, 0,
                        &(brine_region){{{p[0], p[1], p[2]}, {p[0], p[1], p[2]}}, {width, width}});
    note_settled(&sampler->cells.pruner, &whole->tape, records);
    pruned.tape = brine_prune(&sampler->cells.pruner);
    pruned.tape.choices = 0;
    sampler->snapshot = &pruned;
    sampler->observe = note_value;
    sampler->observer = records;
    bool ok = brine_sample_one(sampler, p, width, &nothing, error);
    sampler->observe = NULL;
    sampler->snapshot = whole;
    return ok;
}

/* The step that computes what this one passes on. */
static uint32_t source_of(const brine_tape_plan *plan, uint32_t index) {
    while (plan->steps.items[index].kind > BRINE_STEP_FIELD)
        index = *brine_step_inputs(plan, &plan->steps.items[index]);
    return index;
}

static void push_step(lua_State *lua, const brine_tape_plan *plan, const brine_step *step,
                      const record *note) {
    push_lowered(lua, step->node);
    brine_set_boolean(lua, "constant", step->node->uniform);
    brine_set_boolean(lua, "cpu_only",
                      step->kind == BRINE_STEP_FIELD && brine_shader_kernels->kernel &&
                          !brine_form_of(step));
    if (note->ran)
        brine_set_numbers(lua, "value", note->value, brine_components(step->node));
    if (note->is_settled)
        brine_set_number(lua, "settled", note->value[0] + 0.0);
    if (note->ran && !step->node->uniform && !(step->node->type->flags & BRINE_POINTWISE))
        brine_set_numbers(lua, "position", note->position, 3);
    lua_newtable(lua);
    for (uint32_t i = 0; i < step->input_count; i++) {
        uint32_t source = source_of(plan, brine_step_inputs(plan, step)[i]);
        if (source == 0)
            continue;
        const brine_input *input = brine_input_at(step->node->type, i);
        lua_newtable(lua);
        brine_set_number(lua, "step", source);
        brine_set_text(lua, "name", input->name);
        brine_set_boolean(lua, "live", (note->live >> i) & 1);
        brine_set_boolean(lua, "gated", input->gate);
        brine_set_boolean(lua, "absent",
                          (input->flags & BRINE_OPTIONAL) && brine_is_absent(step->node, i));
        brine_append(lua);
    }
    lua_setfield(lua, -2, "inputs");
}

int inspect_view_trace(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    const brine_tape_plan *plan = &view->program->plan;
    double position[3];
    inspect_check_triple(lua, 2, position);
    float width = (float)luaL_checknumber(lua, 3);
    record *records = push_records(lua, view);
    brine_error error;
    if (!run_pruned(*view->workers.samplers, position, width, records, &error))
        return brine_raise(lua, &error);
    lua_newtable(lua);
    for (uint32_t index = 1; index < plan->steps.count; index++) {
        const brine_step *step = &plan->steps.items[index];
        if (step->kind != BRINE_STEP_FIELD && step->kind != BRINE_STEP_CONSTANT)
            continue;
        push_step(lua, plan, step, &records[index]);
        lua_rawseti(lua, -2, index);
    }
    lua_pushinteger(lua, source_of(plan, *plan->outputs.items));
    return 2;
}

/* ---- Many samples ---- */

typedef struct stopwatch {
    record *records; /* the first takes what lies between passes */
    double last;
} stopwatch;

static void note_time(void *user, const brine_sampler *sampler, const brine_entry *entry) {
    stopwatch *watch = user;
    record *note = &watch->records[entry ? entry->step : 0];
    double time = brine_now();
    note->seconds += time - watch->last;
    note->samples += entry ? sampler->slots[entry->step].call.count : 0;
    watch->last = time;
}

/* Moving samples and values between scopes counts for no node. */
static void push_timings(lua_State *lua, const brine_tape_plan *plan, const record *records) {
    double overhead = records->seconds;
    lua_newtable(lua);
    for (uint32_t index = 1; index < plan->steps.count; index++) {
        const brine_step *step = &plan->steps.items[index];
        if (step->kind != BRINE_STEP_FIELD && step->kind != BRINE_STEP_WARP) {
            overhead += records[index].seconds;
            continue;
        }
        push_lowered(lua, step->node);
        brine_set_number(lua, "seconds", records[index].seconds);
        if (step->kind == BRINE_STEP_FIELD)
            brine_set_number(lua, "samples", (double)records[index].samples);
        brine_append(lua);
    }
    lua_pushnumber(lua, overhead);
}

int inspect_view_profile(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    inspect_lattice lattice = inspect_check_lattice(lua, 2);
    brine_sampler *sampler = *view->workers.samplers;
    stopwatch watch = {push_records(lua, view), brine_now()};
    brine_error error;
    bool ok = true;
    sampler->observe = note_time;
    sampler->observer = &watch;
    for (size_t chunk = 0; ok && chunk * INSPECT_CHUNK < lattice.total; chunk++)
        ok = inspect_sample_chunk(&lattice, chunk, sampler, NULL, &error);
    sampler->observe = NULL;
    if (!ok)
        return brine_raise(lua, &error);
    push_timings(lua, &view->program->plan, watch.records);
    return 2;
}

int inspect_view_memory(lua_State *lua) {
    const brine_snapshot *snapshot =
        ((inspect_view *)luaL_checkudata(lua, 1, INSPECT_VIEW))->snapshot;
    lua_newtable(lua);
    for (size_t i = 0; snapshot && i < snapshot->shared.count; i++) {
        brine_holding held = snapshot->shared.items[i];
        push_lowered(lua, held.node);
        brine_set_key(lua, "data", held.key);
        brine_set_number(lua, "bytes",
                         (double)brine_cache_describe(snapshot->context->cache, held.key).bytes);
        brine_append(lua);
    }
    return 1;
}

int inspect_view_lowered(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    const brine_node *node = brine_check_node(lua, 2);
    node = view->program ? brine_lowered(&view->program->builder, node) : NULL;
    if (node)
        push_lowered(lua, node);
    return node != NULL;
}
