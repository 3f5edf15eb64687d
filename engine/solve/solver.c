#include "engine/solve/solver.h"

#include "engine/base/error.h"
#include "engine/eval/sampler.h"
#include "engine/graph/context.h"
#include "engine/graph/nodes.h"

static bool create(brine_solver **solver, brine_solver *leader, const brine_simulation *simulation,
                   const brine_setup *setup, brine_team *team, brine_error *error) {
    brine_solver *self = *solver = calloc(1, simulation->type->size);
    if (!self)
        return brine_fail_memory(error);
    *self = (brine_solver){
        simulation->type, simulation->parameters, brine_state_create(setup->context, team),
        leader,           .setup = *setup,        .input_count = setup->node->input_count};
    for (size_t i = 0; i < simulation->companion_count; i++)
        self->input_count -= simulation->companions[i]->input_count;
    /* Snapshots of the inputs are made within this one, and take the solver from it. */
    self->host = (brine_snapshot){
        setup->snapshot->program, setup->context, .nesting = setup->snapshot->nesting,
        .solver = brine_simulation_of(setup->node) ? self : setup->snapshot->solver,
        .listener = setup->snapshot->listener};
    self->setup.snapshot = &self->host;
    self->inputs = calloc(self->input_count, sizeof *self->inputs);
    return self->inputs ? self->type->declare(self, error) : brine_fail_memory(error);
}

bool brine_solver_create(brine_solver **solver, const brine_simulation *simulation,
                         const brine_setup *setup, brine_team *team, brine_error *error) {
    if (!create(solver, NULL, simulation, setup, team, error))
        return false;
    brine_solver *last = *solver;
    for (size_t i = 0; i < simulation->companion_count; i++, last = last->next) {
        brine_setup its = *setup;
        its.node = simulation->companions[i];
        if (!create(&last->next, *solver, brine_simulation_of(its.node), &its, team, error))
            return false;
    }
    return true;
}

void brine_solver_destroy(brine_solver *solver) {
    if (!solver)
        return;
    brine_solver_destroy(solver->next);
    if (solver->type->release)
        solver->type->release(solver);
    for (size_t i = 0; solver->inputs && i < solver->input_count; i++)
        if (solver->inputs[i].is_open)
            brine_fields_release(&solver->inputs[i].fields);
    free(solver->inputs);
    brine_arena_release(&solver->host.arena);
    brine_state_release(&solver->state);
    free(solver);
}

void brine_solver_warn(const brine_solver *solver, const char *message) {
    brine_solver *leader = solver->leader ? solver->leader : (brine_solver *)solver;
    brine_warnings_add(&leader->warnings, brine_text_of(message));
}

int brine_frame_before(int first, double time, double fps, double *age) {
    double exact = brine_clamp(time * fps + 1, first, BRINE_LAST_FRAME);
    double frame = floor(exact + 1e-6);
    *age = exact - frame > 1e-6 ? (exact - frame) / fps : 0;
    return (int)frame;
}

uint64_t brine_solver_seed(const brine_solver *solver, size_t tile) {
    brine_coordinate place = solver->state.tiles.places[tile];
    int32_t parts[] = {solver->frame, solver->substep, place.x, place.y, place.z};
    return BRINE_KEY_OF(parts).words[0];
}

static bool open_input(brine_solver *solver, size_t input, double time, const brine_box *region,
                       const brine_geometry *points, brine_error *error) {
    brine_solver_input *slot = &solver->inputs[input];
    const brine_node *node = brine_solver_node(solver, input);
    if (slot->is_open && !node->traits.animated)
        return true;
    if (slot->is_open)
        brine_fields_release(&slot->fields);
    slot->is_open = true;
    slot->fields = (brine_fields){
        {node},
        {{.gradient = slot->has_gradient, .true_distance = node->traits.role == BRINE_SURFACE}},
        1,
        region && node->traits.animated ? *region : brine_box_world(),
        points};
    solver->setup.time = time;
    return brine_fields_start(&slot->fields, &solver->setup, error);
}

bool brine_solver_open(brine_solver *solver, size_t input, const brine_box *region,
                       const brine_geometry *points, brine_error *error) {
    return open_input(solver, input, solver->time, region, points, error);
}

bool brine_solver_open_at(brine_solver *solver, size_t input, double time, brine_error *error) {
    return open_input(solver, input, time, NULL, NULL, error);
}

double brine_solver_earlier(const brine_solver *solver) {
    const brine_clock *clock = solver->parameters;
    double fps = solver->setup.fps;
    double frames =
        round(solver->time * fps * 0x1p20) / 0x1p20; /* so that frames are found cached */
    return brine_max(frames - 1, clock->start - clock->preroll - 1) / fps;
}

const brine_geometry *brine_solver_geometry(const brine_solver *solver, size_t input) {
    return solver->inputs[input].fields.snapshot->geometries[0];
}

brine_interval brine_solver_range_within(const brine_solver *solver, size_t input, int worker,
                                         const brine_box *box, double width) {
    const brine_node *node = brine_solver_node(solver, input);
    brine_range range;
    if (node->uniform)
        return (brine_interval){node->value[0], node->value[0]};
    return brine_range_over(brine_solver_sampler(solver, input, worker), 0,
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
    if (!brine_bounds(brine_solver_sampler(solver, input, 0), 0, 0, box, error))
        return false;
    take_in_the_inside(solver, input, box);
    return true;
}

brine_box brine_solver_rough_bounds(const brine_solver *solver, size_t input, size_t effort) {
    brine_box box = brine_sampler_bounds(brine_solver_sampler(solver, input, 0), 0, 0, effort);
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

/* Of `stride` values for each sample. */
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

bool brine_solver_sample(const brine_solver *solver, size_t input, int worker,
                         const brine_batch *batch, float *const *values, int components,
                         brine_error *error) {
    const brine_node *node = brine_solver_node(solver, input);
    size_t stride = (size_t)brine_components(node);
    float mixed[3 * BRINE_CELLS];
    if (!brine_sample(brine_solver_sampler(solver, input, worker), batch, &(brine_result){mixed},
                      error) ||
        !check_finite(node, batch, mixed, stride, error))
        return false;
    separate(mixed, stride, batch->count, values, components);
    return true;
}

bool brine_solver_sample_slope(const brine_solver *solver, size_t input, int worker,
                               const brine_batch *batch, float *const values[4],
                               brine_error *error) {
    const brine_node *node = brine_solver_node(solver, input);
    float mixed[3 * BRINE_CELLS];
    if (!brine_sample(brine_solver_sampler(solver, input, worker), batch,
                      &(brine_result){values[0], mixed}, error) ||
        !check_finite(node, batch, values[0], 1, error))
        return false;
    separate(mixed, 3, batch->count, values + 1, 3);
    return true;
}

typedef struct trial {
    const brine_tiles *tiles;
    brine_tile_attempt *attempt;
    void *user;
} trial;

static bool try_tile(void *user, size_t index, int worker, brine_error *error) {
    const trial *job = user;
    return job->attempt(job->user, job->tiles->first + index, worker, error);
}

bool brine_try_tiles(const brine_tiles *tiles, brine_tile_attempt *attempt, void *user,
                     brine_error *error) {
    return brine_try_all(tiles->context, tiles->end - tiles->first, try_tile,
                         &(trial){tiles, attempt, user}, error);
}
