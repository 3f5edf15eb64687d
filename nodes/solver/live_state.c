/* The one way by which a solver's inputs depend on it: they read what it has reached. */
#include "brine_kernel.h"

#include "brine_levels.h"
#include "engine/geometry/names.h"
#include "engine/sim/solver.h"

typedef struct named {
    const char *name;
} named;

typedef struct state {
    const brine_solver *solver;
    const brine_binding *binding;
    float factor;
} state;

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const char *name = ((const named *)node->parameters)->name;
    traits->kind = brine_parse_name(brine_text_of(name)).components == 3 ? BRINE_VEC3 : BRINE_FLOAT;
    traits->role = strcmp(name, "surface") == 0 ? BRINE_SURFACE : BRINE_SCALAR;
    return true;
}

static void keep(void *data) {}

static brine_resource token(const void *user, brine_error *error) {
    return (brine_resource){(void *)user, 0, keep, true};
}

/* `has_any` tells whether any of the solvers' quantities can be read. */
static bool find_binding(state *state, const brine_solver *reader, const char *name,
                         bool *has_any) {
    for (const brine_solver *solver = reader->leader ? reader->leader : reader; solver;
         solver = solver->next) {
        for (size_t i = 0; i < solver->core->binding_count; i++) {
            const brine_binding *binding = &solver->core->bindings[i];
            const brine_quantity *row = binding->row;
            *has_any |= row->live != NULL;
            if (binding->exists && row->live && strcmp(row->live, name) == 0) {
                *state = (struct state){solver, binding, row->to_si ? row->to_si(solver) : 1};
                return true;
            }
        }
    }
    return false;
}

/* The snapshot holds a token of this very substep, so that what is made from the state is never
 * taken for that of another. */
static const void *prepare(const brine_setup *setup, brine_error *error) {
    const char *name = ((const named *)setup->node->parameters)->name;
    const brine_solver *solver = setup->snapshot->solver;
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state)
        return NULL;
    if (!solver) {
        brine_fail(error, "it has a value only in the inputs of a solver");
        return NULL;
    }
    bool has_any = false;
    if (!find_binding(state, solver, name, &has_any)) {
        brine_fail(error, "the solver '%s' has no state '%s'%s",
                   (solver->leader ? solver->leader : solver)->type->name, name,
                   has_any ? "" : ", only particles: use b.attribute");
        return NULL;
    }
    int moment[] = {solver->substep, solver->leader != NULL, solver->state.tiles.ranks->rank,
                    solver->state.tiles.ranks->size};
    return brine_setup_share(setup, brine_key_add(solver->core->key, moment, sizeof moment), token,
                             name, error)
               ? state
               : NULL;
}

/* The tile that was last looked up, since most cells are in the same. */
typedef struct finder {
    const state *state;
    brine_coordinate place;
    size_t tile;
    int level; /* that is being read */
} finder;

static inline size_t find_tile(finder *finder, brine_coordinate cell) {
    brine_coordinate place = brine_place_on_level(brine_coordinate_coarsen(cell, 3), finder->level);
    if (place.x != finder->place.x || place.y != finder->place.y || place.z != finder->place.z) {
        finder->place = place;
        finder->tile = brine_tiles_find(&finder->state->solver->state.tiles, place);
    }
    return finder->tile;
}

/* The finest that has a leaf there, or else the coarsest. */
static void find_level(finder *finder, const double position[3]) {
    const brine_state *solver = &finder->state->solver->state;
    int32_t cell[3];
    for (int axis = 0; solver->roles && axis < 3; axis++)
        cell[axis] = (int32_t)floor(
            brine_clamp(position[axis] / solver->voxel, -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT));
    for (finder->level = 0; solver->roles && finder->level < solver->tiles.coarsest;
         finder->level++)
        if (find_tile(finder, brine_coordinate_coarsen(
                                  (brine_coordinate){cell[0], cell[1], cell[2]}, finder->level)) &&
            !brine_tile_is_ghost(solver, finder->tile))
            return;
}

static float factor_on(const state *state, int level) {
    return state->factor * (state->binding->row->is_in_voxels ? (float)(1 << level) : 1);
}

static inline float cell_value(finder *finder, int component, brine_coordinate cell) {
    const state *state = finder->state;
    float value =
        find_tile(finder, cell)
            ? brine_cells_of(brine_bound_cells(state->solver, state->binding, component),
                             finder->tile)[(cell.x & 7) * 64 + (cell.y & 7) * 8 + (cell.z & 7)]
            : NAN;
    return isnan(value) ? state->binding->row->unknown : value;
}

static float interpolate(finder *finder, int component, const double position[3]) {
    const state *state = finder->state;
    const brine_quantity *row = state->binding->row;
    if (row->site == BRINE_GLOBAL)
        return (float)state->solver->state.numbers[row->index + (size_t)component] * state->factor;
    int32_t whole[3];
    float shares[3], sum = 0;
    find_level(finder, position);
    double voxel = state->solver->state.voxel * (1 << finder->level);
    for (int axis = 0; axis < 3; axis++) {
        double shift = state->binding->row->site == BRINE_STAGGERED && axis == component ? 0 : 0.5;
        double at =
            brine_clamp(position[axis] / voxel - shift, -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT);
        whole[axis] = (int32_t)floor(at);
        shares[axis] = (float)(at - floor(at));
    }
#pragma GCC unroll 8
    for (int32_t corner = 0; corner < 8; corner++) {
        brine_coordinate up = brine_coordinate_in_cube(corner, 2, 0);
        float weight = (up.x ? shares[0] : 1 - shares[0]) * (up.y ? shares[1] : 1 - shares[1]) *
                       (up.z ? shares[2] : 1 - shares[2]);
        if (weight > 1e-6F)
            sum += weight * cell_value(finder, component,
                                       brine_coordinate_add(
                                           (brine_coordinate){whole[0], whole[1], whole[2]}, up));
    }
    return sum * factor_on(state, finder->level);
}

BRINE_PLAIN_KERNEL(evaluate_live_state) {
    double *const *position = call->frame->position;
    finder finder = {call->state, {INT32_MAX}};
    for (int c = 0; c < brine_components(call->node); c++) {
        float *values = call->result->value[c];
        for (size_t i = 0; i < call->count; i++)
            values[i] =
                interpolate(&finder, c, (double[]){position[0][i], position[1][i], position[2][i]});
        vstore(values + call->count, vsplat(values[call->count - 1]));
    }
}

/* False for a box of many tiles, which would take long to tell. */
static bool is_absent_around(const brine_state *solver, const brine_box *box) {
    int32_t ends[2][3];
    double voxel = ldexp(solver->voxel, solver->tiles.coarsest);
    for (int axis = 0; axis < 3; axis++) {
        double low = box->low[axis] / voxel - 1, high = box->high[axis] / voxel + 1;
        if (!(low > -BRINE_VOXEL_LIMIT && high < BRINE_VOXEL_LIMIT && high - low < 40))
            return false;
        ends[0][axis] = (int32_t)floor(low / 8);
        ends[1][axis] = (int32_t)floor(high / 8);
    }
    brine_span span = {{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
    BRINE_EACH_CELL (place, span)
        if (brine_tiles_find(&solver->tiles, brine_place_on_level(place, solver->tiles.coarsest)))
            return false;
    return true;
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    bool is_absent = state->binding->row->site != BRINE_GLOBAL &&
                     is_absent_around(&state->solver->state, &bound->region->box);
    float otherwise =
        state->binding->row->unknown * factor_on(state, state->solver->state.tiles.coarsest);
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = is_absent ? (brine_interval){otherwise, otherwise}
                                            : (brine_interval){-INFINITY, INFINITY};
    bound->result->lipschitz = is_absent ? 0 : INFINITY;
    bound->result->feature_size = state->solver->state.voxel;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(named, name, BRINE_TEXT),
     .doc = "A liquid has \"velocity\", \"surface\" and \"pressure\". Its states can read them "
            "too. Smoke has \"density\" and \"velocity\".",
     .flags = BRINE_REQUIRED},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(state) = {
    .name = "state",
    .doc = "In an input of a solver, a field of that solver as it is when the substep starts.",
    .example = "b.liquid { initial = b.sphere { radius = 1.2 }, voxel = 0.3, force = -2 * b.state "
               "'velocity' }",
    .traits = {.animated = true, .numeric_gradient = true},
    .parameters = {sizeof(named), parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_live_state,
};
