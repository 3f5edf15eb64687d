/* A flow plus the potential flow that takes it round a collider. It has no memory, so it is solved
 * when a snapshot is made, on a solver's tiles but with no frames. */
#include "engine/nodekit/grid_field.h"
#include "engine/sim/solver.h"

#include "brine_linear.h"
#include "brine_solver.h"
#include "engine/base/error.h"
#include "engine/graph/builder.h"

#define USUAL_REACH 24 /* voxels */
#define FADED 0.3F     /* the outer share of the reach, across which the change fades */

enum {
    FLOW,
    COLLIDER,
    MOTION, /* the collider's velocity */
    WATER,  /* in which the flow's own divergence is removed */
    INPUTS
};

typedef struct parameters {
    BRINE_GRID_MEMBERS;
    double reach;
} parameters;

typedef struct potential_flow {
    brine_solver solver;
    float reach; /* voxels */
    float *room, *source, *potential, *change[3], *result[3];
    struct {
        float *own[3];      /* the flow */
        float *relative[3]; /* the same, past the collider */
        float *depth;
    } given;
    brine_poisson_arrays system;
} potential_flow;

static bool configure(brine_solver *solver, brine_error *error) {
    potential_flow *self = (potential_flow *)solver;
    const parameters *options = solver->parameters;
    brine_state *state = &solver->state;
    state->voxel = options->voxel;
    self->reach =
        isnan(options->reach) ? USUAL_REACH : (float)brine_max(options->reach / state->voxel, 4);
    return true;
}

static bool is_within_reach(const void *user, const brine_box *box, int worker) {
    const potential_flow *self = user;
    brine_interval range = brine_solver_range(&self->solver, COLLIDER, worker, box);
    double voxel = self->solver.state.voxel;
    return range.low < self->reach * voxel && range.high > -3 * voxel;
}

static bool lay_tiles(potential_flow *self, brine_error *error) {
    brine_places wanted = {0};
    brine_tile_search search = {.box = brine_solver_loose_bounds(&self->solver, COLLIDER, COLLIDER),
                                .margin = self->reach,
                                .may_hold = is_within_reach,
                                .user = self,
                                .tile_bytes = 25 * sizeof(float[BRINE_CELLS]),
                                .endless = "'collider' is endless: intersect it with a box"};
    bool ok = brine_search_tiles(&self->solver.state, &search, &wanted, error) &&
              brine_state_retile(&self->solver.state, &wanted, error);
    free(wanted.items);
    return ok;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const potential_flow *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    float *own[3], *relative[3];
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = brine_cells_of(self->given.own[axis], tile);
        relative[axis] = brine_cells_of(self->given.relative[axis], tile);
    }
    if (!brine_probe_distance(&probe, COLLIDER, BRINE_CENTRE, self->reach,
                              brine_cells_of(self->room, tile)) ||
        !brine_probe_pad(&probe, COLLIDER, BRINE_CENTRE, NULL, brine_cells_of(self->room, tile),
                         NULL) ||
        !brine_probe_distance(&probe, WATER, BRINE_CENTRE, 3,
                              brine_cells_of(self->given.depth, tile)) ||
        !brine_probe_coarsely(&probe, FLOW, own) || !brine_probe_coarsely(&probe, MOTION, relative))
        return false;
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(relative[axis] + i, vload(own[axis] + i) - vload(relative[axis] + i));
    return true;
}

/* The divergence to remove: what the collider blocks, and under water the flow's own. */
static void find_source(void *user, size_t tile) {
    const potential_flow *self = user;
    const brine_tiles *tiles = &self->solver.state.tiles;
    brine_star room = brine_star_of(tiles, self->room, tile), own[3], relative[3];
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = brine_star_of(tiles, self->given.own[axis], tile);
        relative[axis] = brine_star_of(tiles, self->given.relative[axis], tile);
    }
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat open = vclamp(0.5F + vload(room.own + i), 0, 1), spreading = {0};
        vfloat wet = vclamp(-0.5F - vload(brine_cells_of(self->given.depth, tile) + i), 0, 1);
        BRINE_EACH_AXIS (axis)
            spreading += vbetween(&own[axis], i, axis, 1) - vbetween(&own[axis], i, axis, -1);
        vstore(brine_cells_of(self->source, tile) + i,
               vblocked(&room, relative, i) + wet * open * spreading);
    }
}

static void centre_and_fade(void *user, size_t tile) {
    const potential_flow *self = user;
    BRINE_EACH_AXIS (axis) {
        brine_star faces = brine_star_of(&self->solver.state.tiles, self->change[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat left = 1.0F - vload(brine_cells_of(self->room, tile) + i) / self->reach;
            vstore(brine_cells_of(self->result[axis], tile) + i,
                   vdual_smoothstep(vdual_constant(left / FADED)).value *
                       vknown_or(vbetween(&faces, i, axis, 1), vsplat(0)));
        }
    }
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    memcpy(voxels, brine_cells_of(((const potential_flow *)user)->result[component], leaf + 1),
           BRINE_CELLS * sizeof *voxels);
}

BRINE_PHASE(flow_find_source) {
    if (!lay_tiles((potential_flow *)solver, error) ||
        !brine_try_tiles(&solver->state.tiles, sample_tile, solver, error))
        return false;
    brine_each_tile(&solver->state.tiles, find_source, solver);
    return true;
}

static void clear_tile(void *user, size_t tile) {
    const potential_flow *self = user;
    brine_cells_fill(self->potential, tile, 0);
    for (int axis = 0; axis < 3; axis++)
        brine_cells_fill(self->change[axis], tile, 0);
}

static bool project(brine_solver *solver, brine_error *error) {
    potential_flow *self = (potential_flow *)solver;
    brine_projection projection = {&solver->state,  self->room,    self->change, self->source,
                                   self->potential, &self->system, 1e-4};
    brine_each_tile(&solver->state.tiles, clear_tile, self);
    if (!brine_project(&projection, &(int){0}, error))
        return false;
    brine_extrapolate_over_closed(&projection, 0.3F, 3);
    return true;
}

BRINE_PHASE(flow_fade) {
    brine_each_tile(&solver->state.tiles, centre_and_fade, solver);
    return true;
}

#define TEMPORARY(member, site) BRINE_GRID(potential_flow, member, site), .lifetime = BRINE_PHASES

static const brine_quantity quantities[] = {
    {TEMPORARY(room, BRINE_CENTRE), .background = NAN},
    {TEMPORARY(given, BRINE_CENTRE)},
    {TEMPORARY(source, BRINE_CENTRE)},
    {TEMPORARY(system, BRINE_CENTRE)},
    {TEMPORARY(potential, BRINE_CENTRE)},
    {TEMPORARY(change, BRINE_STAGGERED)},
    {TEMPORARY(result, BRINE_CENTRE)},
    {0},
};

static const brine_phase phases[] = {
    {"source", flow_find_source, .writes = "room given source", .when = BRINE_STARTING},
    {"project", project, .reads = "room source", .writes = "system potential change",
     .when = BRINE_STARTING},
    {"fade", flow_fade, .reads = "room change", .writes = "result", .when = BRINE_STARTING},
    {0},
};

static bool make_grid(const void *user, brine_loaded_grid *grid, double *voxel,
                      brine_error *error) {
    potential_flow *self = (potential_flow *)user;
    const brine_tiles *tiles = &self->solver.state.tiles;
    bool ok = brine_solver_run(&self->solver, BRINE_STARTING, error);
    for (int c = 0; ok && c < 3; c++)
        ok = brine_volume_build(grid->pyramids[c].levels, tiles->context,
                                &(brine_leaves){.places = tiles->places + 1,
                                                .count = tiles->count - 1,
                                                .read = read_leaf,
                                                .user = self},
                                c, 1, error);
    grid->is_of_cells = true;
    *voxel = self->solver.state.voxel;
    return ok;
}

typedef struct order {
    const brine_setup *setup;
    const void *state;
} order;

static bool prepare_on(brine_communicator *ranks, void *user, brine_error *error) {
    static const brine_solver_type type = {
        BRINE_SOLVER(potential_flow), "flow_around",       .gradient_inputs = 1 << COLLIDER,
        .configure = configure,       .state = quantities, .phases = phases};
    order *job = user;
    brine_solver *solver = NULL;
    brine_key key = {{0}};
    bool ok = brine_solver_create(&solver, &(brine_simulation){&type, job->setup->node->parameters},
                                  job->setup, ranks, error);
    for (size_t input = 0; ok && input < INPUTS; input++) {
        ok = brine_solver_open_at(solver, input, job->setup->time, error);
        key = brine_key_add(key, &solver->core->inputs[input].fields.key, sizeof key);
    }
    job->state = ok ? brine_prepare_made_grid(job->setup, key, make_grid, solver, error) : NULL;
    brine_solver_destroy(solver);
    return job->state;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    order job = {setup};
    return brine_run_ranks(1, prepare_on, &job, error) ? job.state : NULL;
}

/* ---- The nodes ---- */

#define EXAMPLE "b.flow_around { { 1, 0, 0 }, b.sphere {}, voxel = 0.25, reach = 2 }"

static const brine_parameter all_parameters[] = {
    {BRINE_PARAMETER(parameters, voxel, BRINE_NUMBER), .unit = "m",
     .doc = "The cells' size: a tenth of the collider's, or less.", .flags = BRINE_REQUIRED,
     .minimum = 1e-6, .maximum = 1e6},
    {BRINE_PARAMETER(parameters, reach, BRINE_NUMBER), .unit = "m",
     .doc = "Beyond this from the collider, the flow is unchanged. If absent, 24 voxels.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(flow_change) = {
    .name = "flow_change",
    .doc = "What flow_around adds to its flow.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL | BRINE_VOXELS,
    .traits = {BRINE_VEC3, .filtered = true},
    .inputs = (const brine_input[]){{"inputs", BRINE_FIELD, "Its fields.",
                                     BRINE_UNSAMPLED | BRINE_REPEATS},
                                    {0}},
    .parameters = {sizeof(parameters), all_parameters},
    .prepare = prepare,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *given = node->inputs[FLOW], *collider = node->inputs[COLLIDER];
    bool is_surface = given->traits.kind == BRINE_FLOAT;
    if (is_surface && given->traits.role != BRINE_SURFACE)
        brine_fail(brine_builder_error(builder),
                   "'input' must be a velocity or a surface, not a plain number");
    const brine_node *inputs[] = {is_surface ? brine_make_channel(builder, given, "velocity")
                                             : given,
                                  collider, brine_make_channel(builder, collider, "velocity"),
                                  is_surface ? given : brine_make_number(builder, -BRINE_NOWHERE)};
    brine_node change = {&BRINE_TYPE(flow_change), node->parameters, node->parameters_key, inputs,
                         INPUTS};
    const brine_node *flow =
        brine_apply(builder, "add", inputs[FLOW], brine_make_like(builder, &change));
    return is_surface ? brine_make_with_velocity(builder, given, flow) : flow;
}

BRINE_ONCE brine_node_type BRINE_TYPE(flow_around) = {
    .name = "flow_around",
    .doc = "Makes a flow go round a collider, with no divergence near it. It needs no simulation: "
           "any time is worked out on its own.",
    .example = EXAMPLE,
    .flags = BRINE_VOXELS,
    .inputs =
        (const brine_input[]){
            {"input", BRINE_FIELD, "A velocity; or a surface, whose velocity is replaced."},
            {"collider", BRINE_FLOAT | BRINE_GEOMETRY,
             "Solids of any thickness, as a surface or a mesh, with their velocity.", BRINE_SOLID},
            {0}},
    .parameters = {sizeof(parameters), all_parameters},
    .infer = brine_infer_like_first,
    .expand = expand,
};
