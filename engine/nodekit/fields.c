#include "engine/nodekit/fields.h"

#include "engine/eval/snapshot.h"

static brine_key key_of(const brine_fields *fields, double time) {
    const brine_snapshot *snapshot = fields->snapshot;
    brine_key key = {{0}};
    for (size_t i = 0; i < fields->count; i++) {
        key = brine_key_add(key, &fields->nodes[i]->key, sizeof key);
        if (fields->nodes[i]->traits.animated)
            key = brine_key_add(key, &time, sizeof time);
    }
    for (size_t i = 0; i < snapshot->shared.count; i++)
        key = brine_key_add(key, &snapshot->shared.items[i].key, sizeof key);
    return fields->may_use_gpu && snapshot->offload ? brine_key_add_text(key, "GPU") : key;
}

/* The program borrows the nodes of the one that is being prepared, and owns only its plan. */
bool brine_fields_start(brine_fields *fields, const brine_setup *setup, brine_error *error) {
    const brine_program *parent = setup->snapshot->program;
    fields->program = (brine_program){parent->graph, parent->builder, fields->nodes,
                                      fields->requests, fields->count};
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = setup->time;
    options.region = brine_box_is_empty(&fields->region) ? (brine_box){{0}} : fields->region;
    if (!brine_program_plan(&fields->program, error) ||
        !(fields->snapshot = brine_snapshot_create_within(setup->snapshot, &fields->program,
                                                          &options, fields->points, error)))
        return false;
    fields->key = key_of(fields, setup->time);
    return fields->nodes[0]->traits.kind == BRINE_GEOMETRY ||
           brine_workers_start(&fields->workers, fields->snapshot, error);
}

void brine_fields_release(brine_fields *fields) {
    brine_workers_release(&fields->workers);
    brine_snapshot_destroy(fields->snapshot);
    brine_tape_plan_release(&fields->program.plan);
}
