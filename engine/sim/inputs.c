/* Opening, bounding and sampling a solver's inputs. */
#include "engine/sim/solver.h"

#include "engine/eval/sampler.h"
#include "engine/geometry/geometry.h"
#include "engine/graph/nodes.h"
#include <assert.h>

static brine_sampler *sampler_of(const brine_solver *solver, size_t input, int worker) {
    assert(solver->core->inputs[input].is_open);
    return solver->core->inputs[input].fields.workers.samplers[worker];
}

bool brine_solver_has(const brine_solver *solver, size_t input) {
    const brine_node *node = brine_solver_node(solver, input);
    const double *value = node->value;
    return !node->uniform ||
           (fabs(value[0]) < BRINE_NOWHERE && (value[0] != 0 || value[1] != 0 || value[2] != 0));
}

static bool open_slot(brine_solver *solver, brine_solver_input *slot, brine_fields fields,
                      double time, brine_error *error) {
    if (slot->is_open && !fields.nodes[0]->traits.animated)
        return true;
    brine_solver_input old = *slot;
    slot->is_open = true;
    slot->fields = fields;
    solver->setup.time = time;
    bool ok = brine_fields_start(&slot->fields, &solver->setup, error);
    if (old.is_open) /* only now, so that the data that both use stays loaded */
        brine_fields_release(&old.fields);
    return ok;
}

static bool open_input(brine_solver *solver, size_t input, double time, const brine_box *region,
                       const brine_geometry *points, brine_error *error) {
    const brine_node *node = brine_solver_node(solver, input);
    brine_fields fields = {
        {node},
        {{.gradient = solver->type->gradient_inputs >> (input < 63 ? input : 63) & 1,
          .true_distance = node->traits.role == BRINE_SURFACE}},
        1,
        region && node->traits.animated ? *region : brine_box_world(),
        points};
    brine_solver_input *slot = &solver->core->inputs[input];
    brine_box slab, world = brine_box_world();
    if (!brine_solver_slab(solver, node, &slab, error))
        return false;
    brine_box within = brine_box_intersection(&fields.region, &slab);
    bool is_cut = false;
    for (int axis = 0; axis < 3; axis++)
        is_cut |= slab.low[axis] != world.low[axis] || slab.high[axis] != world.high[axis];
    slot->is_slab = is_cut && !brine_box_is_empty(&within);
    fields.region = slot->is_slab ? within : fields.region;
    return open_slot(solver, slot, fields, time, error);
}

bool brine_open_past(brine_solver *solver, brine_moment moment, const brine_node *solid,
                     double time, brine_error *error) {
    brine_fields fields = {
        {solid},
        {{.gradient = true, .true_distance = solid->traits.role == BRINE_SURFACE}},
        1,
        brine_box_world()};
    return open_slot(solver, &solver->core->inputs[brine_past(solver, moment)], fields, time,
                     error);
}

bool brine_solver_open(brine_solver *solver, size_t input, const brine_box *region,
                       const brine_geometry *points, brine_error *error) {
    return open_input(solver, input, solver->time, region, points, error);
}

bool brine_solver_open_at(brine_solver *solver, size_t input, double time, brine_error *error) {
    return open_input(solver, input, time, NULL, NULL, error);
}

bool brine_open_inputs(brine_solver *solver, brine_error *error) {
    for (size_t input = 0; input < solver->core->input_count; input++)
        if (!brine_solver_open(solver, input, NULL, NULL, error))
            return false;
    return true;
}

const brine_geometry *brine_solver_geometry(const brine_solver *solver, size_t input) {
    return solver->core->inputs[input].fields.snapshot->geometries[0];
}

brine_interval brine_solver_range_within(const brine_solver *solver, size_t input, int worker,
                                         const brine_box *box, double width) {
    const brine_node *node = brine_solver_node(solver, input);
    brine_range range;
    if (node->uniform)
        return (brine_interval){node->value[0], node->value[0]};
    return brine_range_over(sampler_of(solver, input, worker), 0,
                            &(brine_region){*box, {0, width * solver->state.voxel}}, &range, NULL)
               ? range.value[0]
               : (brine_interval){-INFINITY, INFINITY};
}

brine_interval brine_solver_range(const brine_solver *solver, size_t input, int worker,
                                  const brine_box *box) {
    return brine_solver_range_within(solver, input, worker, box, 1);
}

static bool is_inside(const brine_solver *solver, size_t input, const double point[3]) {
    brine_box box = {{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
    return brine_solver_range(solver, input, 0, &box).high < 0;
}

/* The engine bounds only the surface, so each side beyond that is all inside or all outside. */
static void take_in_the_inside(const brine_solver *solver, size_t input, brine_box *box) {
    double middle[3] = {0};
    if (brine_solver_node(solver, input)->traits.role != BRINE_SURFACE)
        return;
    if (brine_box_is_empty(box)) {
        *box = is_inside(solver, input, middle) ? brine_box_world() : *box;
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = brine_clamp(0, box->low[axis], box->high[axis]);
    for (int side = 0; side < 6; side++) {
        double *end = side % 2 ? &box->high[side / 2] : &box->low[side / 2],
               outward = side % 2 ? 1 : -1;
        double point[] = {middle[0], middle[1], middle[2]};
        point[side / 2] = *end + outward * (1 + 1e-3 * fabs(*end));
        if (fabs(point[side / 2]) < BRINE_WORLD_LIMIT && is_inside(solver, input, point))
            *end = outward * INFINITY;
    }
}

bool brine_solver_bounds(const brine_solver *solver, size_t input, brine_box *box,
                         brine_error *error) {
    if (!brine_bounds(sampler_of(solver, input, 0), 0, 0, box, error))
        return false;
    take_in_the_inside(solver, input, box);
    return true;
}

brine_box brine_solver_rough_bounds(const brine_solver *solver, size_t input, size_t effort) {
    brine_box box = brine_sampler_bounds(sampler_of(solver, input, 0), 0, 0, effort);
    take_in_the_inside(solver, input, &box);
    return box;
}

brine_box brine_solver_loose_bounds(const brine_solver *solver, size_t first, size_t second) {
    for (size_t effort = 0;; effort = effort ? 4 * effort : 400) {
        brine_box one = brine_solver_rough_bounds(solver, first, effort);
        brine_box other = second == first ? one : brine_solver_rough_bounds(solver, second, effort);
        brine_box both = brine_box_intersection(&one, &other);
        double widest = 0;
        for (int axis = 0; axis < 3; axis++)
            widest = brine_max(widest, both.high[axis] - both.low[axis]);
        if (widest < 1e5 * solver->state.voxel || effort >= BRINE_TIGHT)
            return both;
    }
}

/* There are `stride` values for each sample. */
static bool check_finite(const brine_node *node, const brine_batch *batch, const float *values,
                         size_t stride, brine_error *error) {
    int faults = 0;
    for (size_t i = 0; i < stride * batch->count; i++)
        faults += !(fabsf(values[i]) <= (float)BRINE_HUGE);
    if (!faults)
        return true;
    size_t i = 0;
    while (fabsf(values[i]) <= (float)BRINE_HUGE)
        i++;
    brine_fail(error, "it is not finite at (%g, %g, %g), where a solver samples it",
               batch->x[i / stride], batch->y[i / stride], batch->z[i / stride]);
    return brine_error_at(error, &node->origin);
}

static void separate(const float *mixed, size_t stride, size_t count, float *const *values,
                     int components) {
    for (int c = 0; c < components; c++)
        for (size_t i = 0; i < count; i++)
            values[c][i] = stride == 3 ? mixed[3 * i + (size_t)c] : mixed[i];
}

static bool sample(const brine_solver *solver, size_t input, int worker, const brine_batch *batch,
                   brine_result result, brine_error *error) {
    const brine_solver_input *slot = &solver->core->inputs[input];
    double held[BRINE_CELLS];
    brine_batch own = *batch;
    assert(batch->count <= BRINE_CELLS);
    if (slot->is_slab) {
        int axis = solver->state.tiles.ranks->axis;
        const double **along = axis == 0 ? &own.x : axis == 1 ? &own.y : &own.z;
        for (size_t i = 0; i < batch->count; i++)
            held[i] = brine_clamp((*along)[i], slot->fields.region.low[axis],
                                  slot->fields.region.high[axis]);
        *along = held;
    }
    return brine_sample(sampler_of(solver, input, worker), &own, &result, error);
}

bool brine_solver_sample(const brine_solver *solver, size_t input, int worker,
                         const brine_batch *batch, float *const *values, int components,
                         brine_error *error) {
    const brine_node *node = solver->core->inputs[input].fields.nodes[0];
    size_t stride = (size_t)brine_components(node);
    float mixed[3 * BRINE_CELLS];
    if (!sample(solver, input, worker, batch, (brine_result){mixed}, error) ||
        !check_finite(node, batch, mixed, stride, error))
        return false;
    separate(mixed, stride, batch->count, values, components);
    return true;
}

bool brine_solver_sample_slope(const brine_solver *solver, size_t input, int worker,
                               const brine_batch *batch, float *const values[4],
                               brine_error *error) {
    const brine_node *node = solver->core->inputs[input].fields.nodes[0];
    float mixed[3 * BRINE_CELLS];
    if (!sample(solver, input, worker, batch, (brine_result){values[0], mixed}, error) ||
        !check_finite(node, batch, values[0], 1, error))
        return false;
    separate(mixed, 3, batch->count, values + 1, 3);
    return true;
}

bool brine_solver_sample_points(const brine_solver *solver, size_t input, int worker,
                                const brine_geometry *points, float *const *values, int components,
                                brine_error *error) {
    double *const *at = points->position;
    sampler_of(solver, input, worker)->points = points;
    return brine_solver_sample(solver, input, worker,
                               &(brine_batch){points->point_count, at[0], at[1], at[2]}, values,
                               components, error);
}
