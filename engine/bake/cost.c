#include "engine/bake/cost.h"

#include "engine/graph/context.h"
#include "engine/graph/nodes.h"

#define LONG_SECONDS 10.0

/* The voxel that would make it so many times cheaper, if it is a surface: volumes gain more. */
static bool advise(const brine_grid_cost *cost, double saving, brine_error *message) {
    return brine_error_append(message, ": try a 'voxel' of %.2g or more%s",
                              cost->voxel_size * sqrt(saving), cost->advice ? cost->advice : "");
}

bool brine_check_grid_fits(const brine_grid_cost *cost, brine_error *error) {
    double available = (double)brine_memory_available();
    if (cost->bytes <= available)
        return true;
    brine_fail(error,
               "voxels of %g m would not fit in memory, as about %.2g of them need %.3g GB of "
               "memory and there is %.3g GB",
               cost->voxel_size, cost->voxels, cost->bytes / 1e9, available / 1e9);
    return advise(cost, 2 * cost->bytes / available, error);
}

bool brine_warn_of_long_grid(const brine_context *context, const brine_node *node,
                             const brine_grid_cost *cost) {
    double seconds = cost->seconds / brine_context_threads(context);
    if (seconds < LONG_SECONDS)
        return false;
    brine_error note;
    brine_fail(&note, "about %.2g voxels of %g m will take roughly %.0f %s and %.2g GB of memory",
               cost->voxels, cost->voxel_size,
               seconds < 120 ? 10 * round(seconds / 10) : seconds / 60,
               seconds < 120 ? "s" : "minutes", cost->bytes / 1e9);
    advise(cost, 2 * seconds / LONG_SECONDS, &note);
    if (node)
        brine_error_at(&note, &node->origin);
    brine_log(context, BRINE_LOG_WARNING, note.message);
    return true;
}

bool brine_check_grid_cost(const brine_context *context, const brine_node *node,
                           const brine_grid_cost *cost, brine_error *error) {
    if (!brine_check_grid_fits(cost, error))
        return false;
    brine_warn_of_long_grid(context, node, cost);
    return brine_context_proceeds(context, error);
}
