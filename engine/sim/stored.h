/* For the nodes that read a solver's frames, whose first input is the simulation. */
#pragma once

#include "engine/nodekit/grid_field.h"
#include "engine/sim/history.h"

/* The parameters of a `stored_grid` or a `stored_sheet` node. */
typedef struct brine_stored_grid {
    BRINE_GRID_MEMBERS;
    const char *name;
    int kind, level;
} brine_stored_grid;

extern const brine_input brine_simulation_input[];

/* One level of an output grid, in the nearest frame. */
const brine_node *brine_make_level_grid(brine_builder *builder, const brine_node *simulation,
                                        const char *name, brine_stored_kind kind,
                                        brine_interpolation interpolation, int level);

/* Whose points such a node reads. It has no parameters, or else only this. */
static inline int brine_stored_place(const brine_node *node) {
    return node->type->parameters.size ? *(const int *)node->parameters : 0;
}

/* The frame nearest to the setup's time, and the seconds from that to the time. */
int brine_nearest_frame(const brine_setup *setup, double *age);

const void *brine_prepare_stored_grid(const brine_setup *setup, brine_error *error);
/* The node's sheet in one frame. It lasts as long as the snapshot. */
const struct brine_sheet *brine_stored_sheet(const brine_setup *setup, int frame,
                                             brine_error *error);
/* Of the nearest frame. */
bool brine_stored_statistic(const brine_setup *setup, const char *name, double *value,
                            brine_error *error);
/* `place` is 0 for the solver's own, and counts on through its companions. */
brine_geometry *brine_stored_points(const brine_setup *setup, int frame, int place,
                                    brine_error *error);

/* For a node whose inputs are a solver's particles, which are its value, and then that solver. */
extern const brine_input brine_result_inputs[];
const brine_geometry *brine_build_result(const brine_setup *setup, brine_error *error);
