#include "tests/support/sea.h"

#include "engine/eval/snapshot.h"

#include <string.h>

sea_data sea_data_of(brine_snapshot *snapshot) {
    brine_node *const *node = snapshot->program->builder.nodes.all.items;
    while (strcmp((*node)->type->name, "ocean") != 0)
        node++;
    brine_setup setup = {.node = *node, .context = snapshot->context, .snapshot = snapshot};
    const brine_cascade *cascade = brine_cascade_prepare(&setup, NULL);
    return (sea_data){
        cascade, brine_sea_state_prepare(&setup, cascade, snapshot->options.time, false, NULL)};
}
