/* How a solver's node expands: into a `simulation` node, which stands for its frames, and nodes
 * that read those. */
#pragma once

#include "engine/nodekit/grid_field.h"
#include "engine/solve/history.h"

/* A `check` callback. */
bool brine_check_clock(const brine_node *node, brine_error *error);

/* `node` gives the parameters. */
const brine_node *brine_make_simulation(brine_builder *builder, const brine_node *node,
                                        const brine_solver_type *type,
                                        const brine_node *const *inputs, size_t count);

/* One simulation of both, with the second as the first's next companion. */
const brine_node *brine_make_accompanied(brine_builder *builder, const brine_node *leader,
                                         const brine_node *companion);

typedef enum brine_stored_kind {
    BRINE_STORED_SCALAR,
    BRINE_STORED_SURFACE,
    BRINE_STORED_VECTOR
} brine_stored_kind;

/* The parameters of a `stored_grid` node. */
typedef struct brine_stored_grid {
    BRINE_GRID_MEMBERS;
    const char *name;
    int kind;
} brine_stored_grid;

/* An export, as it is in the nearest frame. */
const brine_node *brine_make_nearest_grid(brine_builder *builder, const brine_node *simulation,
                                          const char *name, brine_stored_kind kind,
                                          brine_interpolation interpolation);
/* Such a field, carried from that frame to the time. */
const brine_node *brine_make_between_frames(brine_builder *builder, const brine_node *simulation,
                                            const brine_node *still, const brine_node *velocity);
/* An export, which is carried so by the export "velocity" if it is a float. */
const brine_node *brine_make_stored_grid(brine_builder *builder, const brine_node *simulation,
                                         const char *name, brine_stored_kind kind,
                                         brine_interpolation interpolation);

/* b.state */
const brine_node *brine_make_live(brine_builder *builder, const char *name);

/* ---- For the nodes that read frames, whose first input is the simulation ---- */

extern const brine_input brine_simulation_input[];

/* The frame nearest to the setup's time, and the seconds from that to the time. */
int brine_nearest_frame(const brine_setup *setup, double *age);

const void *brine_prepare_stored_grid(const brine_setup *setup, brine_error *error);
/* `place` is 0 for the solver's own, and counts on through its companions. */
brine_geometry *brine_stored_points(const brine_setup *setup, int frame, int place,
                                    brine_error *error);

/* For a node whose value is its first input, a solver's particles, and whose second is that solver.
 */
extern const brine_input brine_result_inputs[];
const brine_geometry *brine_build_result(const brine_setup *setup, brine_error *error);
