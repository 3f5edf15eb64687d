/* On several ranks, an input that reads another solver's grids is opened only around the rank's own
 * slab. So no rank has to hold the whole of a frame upstream. */
#include "engine/sim/solver.h"

#include "engine/sim/stored.h"

#define MARGIN 3 /* tiles: the halo, and as much again as a fast particle crosses in a substep */

typedef struct search {
    brine_map seen;
    const brine_node *simulation; /* the first whose grids are read */
} search;

static bool is_pending(void *user, const brine_node *node, size_t input) {
    size_t place = 0;
    return !brine_simulation_of(node) &&
           !brine_map_find(&((search *)user)->seen, node->inputs[input]->key, &place);
}

static bool note_grid(void *user, const brine_node *node) {
    search *job = user;
    if (!job->simulation && node->type->prepare == brine_prepare_stored_grid)
        job->simulation = node->inputs[0];
    return brine_map_put(&job->seen, node->key, 0);
}

/* A solver that has no tiles yet takes even shares of what the one upstream covers. Every rank
 * finds the same, and the balancing of later frames moves them. */
static bool divide_like(brine_solver *solver, const brine_node *upstream, brine_error *error) {
    brine_communicator *ranks = solver->state.tiles.ranks;
    brine_history *history = brine_history_open(&solver->setup, upstream, error);
    int frame = history ? (int)brine_max(solver->frame, history->first) : 0;
    bool ok = history && brine_history_find(history, frame, error);
    brine_box box = ok ? history->manifest.extent : brine_box_empty();
    free(history);
    if (brine_box_is_empty(&box))
        return ok;
    for (int axis = 0; axis < 3; axis++)
        if (box.high[axis] - box.low[axis] > box.high[ranks->axis] - box.low[ranks->axis])
            ranks->axis = axis;
    int32_t width = 1 << ranks->coarsest;
    brine_interval side = brine_box_side(&box, ranks->axis);
    for (int rank = 1; rank < ranks->size; rank++)
        ranks->cuts[rank] =
            width *
            (int32_t)round(brine_clamp((side.low + (side.high - side.low) * rank / ranks->size) /
                                           solver->state.voxel,
                                       -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT) /
                           (8 * width));
    solver->state.is_divided = true;
    return true;
}

bool brine_solver_slab(brine_solver *solver, const brine_node *input, brine_box *slab,
                       brine_error *error) {
    const brine_communicator *ranks = solver->state.tiles.ranks;
    search job = {{0}};
    *slab = brine_box_world();
    if (ranks->size == 1 || input->traits.kind == BRINE_GEOMETRY || !(solver->state.voxel > 0) ||
        solver->type->flags & (BRINE_REPLICATED | BRINE_SHEETS))
        return true;
    bool ok = brine_walk_inputs(&(brine_walk){is_pending, note_grid, &job}, input, error) ||
              brine_fail_memory(error);
    brine_map_release(&job.seen);
    if (!ok || !job.simulation)
        return ok;
    if (!solver->state.is_divided && !divide_like(solver, job.simulation, error))
        return false;
    double tile = 8 * solver->state.voxel, margin = MARGIN << solver->state.tiles.coarsest;
    if (solver->state.is_divided && ranks->rank > 0)
        slab->low[ranks->axis] = (ranks->cuts[ranks->rank] - margin) * tile;
    if (solver->state.is_divided && ranks->rank + 1 < ranks->size)
        slab->high[ranks->axis] = (ranks->cuts[ranks->rank + 1] + margin) * tile;
    return true;
}
