/* Sampling the graph onto the liquid's tiles. */
#include "nodes/liquid/liquid.h"

/* How fast a guided region's very edge draws the water to the guide, in units of sqrt(g / edge). */
#define EDGE_RATE 12.0

/* ---- Guides and emitters. Each cell takes its velocity from the nearest. ---- */

typedef struct nearest {
    _Alignas(64) float distance[BRINE_CELLS];
    float *const *velocity; /* where the nearest's velocity goes; NULL if it is not needed */
} nearest;

static void start_nearest(nearest *nearest, float *const *velocity, size_t tile) {
    nearest->velocity = velocity;
    brine_cells_fill(nearest->distance, 0, INFINITY);
    for (int axis = 0; velocity && axis < 3; axis++)
        brine_cells_fill(velocity[axis], tile, 0);
}

static bool offer_velocity(const brine_probe *probe, nearest *nearest, size_t input,
                           const float *distances) {
    _Alignas(64) float velocity[3][BRINE_CELLS];
    if (!nearest->velocity || !brine_cells_below(distances, 0, LIQUID_NEAR - 1))
        return true;
    float *values[] = {velocity[0], velocity[1], velocity[2]};
    if (!(input == LIQUID_GUIDE
              ? brine_probe_coarsely(probe, LIQUID_VELOCITY_OF + input, values)
              : brine_probe_values(probe, LIQUID_VELOCITY_OF + input, BRINE_CENTRE, values, 3)))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vint wins = vload(distances + i) < vload(nearest->distance + i);
        vstore(nearest->distance + i, vmin(vload(distances + i), vload(nearest->distance + i)));
        BRINE_EACH_AXIS (axis)
            vstore(nearest->velocity[axis] + cell,
                   vselect(wins, vload(velocity[axis] + i), vload(nearest->velocity[axis] + cell)));
    }
    return true;
}

/* The layer reaches a depth below the guide, below the water's own surface, and around colliders.
 * Towards the region's edge it slopes up to nothing, and the pull of the guide grows.
 * `preference` is low where the guide's velocity is needed. */
static void shape_layer(const liquid *self, size_t tile, float *preference) {
    double gravity = brine_max(brine_length(self->options->gravity), 1e-3 * BRINE_GRAVITY);
    float edge = liquid_edge_in(self, tile), full = liquid_depth_in(self, tile);
    float rate = (float)(EDGE_RATE * self->solver.step *
                         sqrt(gravity / (edge * brine_tile_voxel(&self->solver.state, tile))));
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat inset = -vload(self->guide.inset + cell), guide = vload(self->guide.surface + cell);
        vfloat surface =
            vknown_or(vload(self->surface + cell), vclamp(guide, -self->deepest, LIQUID_FAR));
        vfloat outward = vclamp(1.0F - inset / edge, 0, 1);
        vfloat depth =
            self->options->slope ? full * (1.0F - outward * outward * outward) : vsplat(full);
        vfloat clearance = vload(self->clearance + cell);
        vfloat nearness = vmax(guide, vselect(clearance > 0, vmax(surface, -clearance), clearance));
        vfloat driven = vmin(inset, nearness + depth);
        vfloat pull = vselect(driven < 0, vsplat(1), 1.0F - vexp(-rate * outward * outward));
        vstore(self->surface + cell, surface);
        vstore(self->guide.inset + cell, inset);
        vstore(self->sources.driven + cell, driven);
        vstore(self->sources.pull + cell, vwhere((driven < 0) | (outward > 0), pull));
        vint is_guided = (outward > 0) | ((vint){0} - (self->options->guiding > 0));
        vfloat urgency = vselect(is_guided, vmin(driven, vsplat(LIQUID_NEAR - 2)), driven);
        vstore(preference + i,
               vselect((vmin(surface, guide) < LIQUID_NEAR) & (driven > -2 * LIQUID_NEAR), urgency,
                       vsplat(LIQUID_NEAR)));
    }
}

static bool sample_guide(const brine_probe *probe, nearest *nearest) {
    const liquid *self = (const liquid *)probe->solver;
    _Alignas(64) float preference[BRINE_CELLS];
    if (!brine_probe_distance(probe, LIQUID_DOMAIN, BRINE_CENTRE, self->guide.edge + self->deepest,
                              brine_cells_of(self->guide.inset, probe->tile)) ||
        !brine_probe_distance(probe, LIQUID_GUIDE, BRINE_CENTRE, 1e6F,
                              brine_cells_of(self->guide.surface, probe->tile)))
        return false;
    shape_layer(self, probe->tile, preference);
    if (liquid_is(self, LIQUID_COUPLED))
        liquid_shelter_hulls(self, probe->tile);
    return offer_velocity(probe, nearest, LIQUID_GUIDE, preference);
}

/* An emitter with no flow of its own drives nothing: it only stays full. */
static bool sample_emitter(const brine_probe *probe, nearest *nearest) {
    const liquid *self = (const liquid *)probe->solver;
    float *emitter = brine_cells_of(self->sources.emitter, probe->tile);
    if (!brine_probe_distance(probe, LIQUID_EMITTER, BRINE_CENTRE, self->deepest, emitter))
        return false;
    bool drives = liquid_is(self, LIQUID_JETS);
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vfloat driven = liquid_is(self, LIQUID_GUIDED) ? vload(self->sources.driven + cell)
                                                       : vsplat(LIQUID_NEAR);
        vfloat pull = liquid_is(self, LIQUID_GUIDED) ? vload(self->sources.pull + cell) : vsplat(0);
        vfloat distance = drives ? vload(emitter + i) : vsplat(LIQUID_NEAR);
        vstore(self->sources.driven + cell, vmin(driven, distance));
        vstore(self->sources.pull + cell, vmax(pull, vcount(distance < 0)));
    }
    return offer_velocity(probe, nearest, LIQUID_EMITTER, emitter);
}

/* Without walls, what leaves the domain is gone. */
static bool sample_sink(const brine_probe *probe) {
    const liquid *self = (const liquid *)probe->solver;
    float *sink = brine_cells_of(self->sources.sink, probe->tile);
    _Alignas(64) float domain[BRINE_CELLS];
    if (!brine_probe_distance(probe, LIQUID_SINK, BRINE_CENTRE, self->deepest, sink))
        return false;
    if (self->options->walls || liquid_is(self, LIQUID_GUIDED))
        return true;
    if (!brine_probe_distance(probe, LIQUID_DOMAIN, BRINE_CENTRE, self->deepest, domain))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(sink + i, vmin(vload(sink + i), -vload(domain + i)));
    return true;
}

static bool sample_array(const brine_probe *probe, size_t input, float *const *arrays,
                         int components) {
    float *values[3];
    for (int c = 0; c < components; c++)
        values[c] = brine_cells_of(arrays[c], probe->tile);
    return brine_probe_values(probe, input, BRINE_CENTRE, values, components);
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const liquid *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    nearest nearest;
    start_nearest(&nearest, liquid_is(self, LIQUID_DRIVEN) ? self->sources.given : NULL, tile);
    if (!liquid_is(self, LIQUID_GUIDED) && isnan(*brine_cells_of(self->surface, tile)))
        brine_cells_fill(self->surface, tile, LIQUID_FAR);
    brine_probe filtered = {&self->solver, tile, worker, error, 1};
    return LIQUID(sample_solids)(&probe) &&
           (!liquid_is(self, LIQUID_GUIDED) || sample_guide(&filtered, &nearest)) &&
           (!liquid_is(self, LIQUID_EMITS) || sample_emitter(&probe, &nearest)) &&
           (!liquid_is(self, LIQUID_DRAINS) || sample_sink(&probe)) &&
           (!liquid_is(self, LIQUID_FORCED) ||
            sample_array(&filtered, LIQUID_FORCE, self->force, 3)) &&
           (!liquid_is(self, LIQUID_IMMERSED) ||
            sample_array(&filtered, LIQUID_CURRENT, self->ambient.current, 3)) &&
           (!liquid_is(self, LIQUID_VISCOUS) ||
            sample_array(&probe, LIQUID_VISCOSITY, &self->viscosity, 1));
}

static double strongest_force(void *user, size_t tile) {
    const liquid *self = user;
    vfloat most = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vvec3 force = vvec3_load(self->force, cell);
        most = vmax(vwhere(vload(self->surface + cell) < 0, vdot(force, force)), most);
    }
    return sqrtf(vlargest(most));
}

bool LIQUID(sample_inputs)(liquid *self, brine_error *error) {
    if (!brine_try_tiles(liquid_tiles(self), sample_tile, self, error) ||
        !LIQUID(measure_solid_speed)(self, error))
        return false;
    if (liquid_is(self, LIQUID_FORCED))
        self->solver.state.numbers[LIQUID_STRONGEST] =
            brine_reduce_tiles(liquid_tiles(self), BRINE_MOST, strongest_force, self);
    brine_solver_exchange(
        &self->solver,
        "surface solid clearance solid_velocity bare owner force viscosity sources.driven "
        "sources.given sources.pull sources.emitter");
    if (liquid_is(self, LIQUID_IMMERSED))
        LIQUID(flood)(self);
    return true;
}

/* A guide is readied only around the region, so that an ocean need not make its depths. */
static void bound_region(const liquid *self, brine_box *region) {
    const brine_state *state = &self->solver.state;
    *region = brine_solver_loose_bounds(&self->solver, LIQUID_DOMAIN, LIQUID_DOMAIN);
    brine_box held = brine_state_box(state, brine_tiles_span(&state->tiles), 0);
    if (state->tiles.count > 1 || brine_box_is_empty(region))
        brine_box_include(region, &held);
    for (int axis = 0; axis < 3; axis++) {
        double margin = 24 * self->solver.widest + self->speed * self->solver.step;
        region->low[axis] -= margin;
        region->high[axis] += margin;
    }
}

bool LIQUID(open_inputs)(liquid *self, brine_error *error) {
    brine_solver *solver = &self->solver;
    brine_box region;
    if (!LIQUID(open_solids)(self, error))
        return false;
    if (liquid_is(self, LIQUID_GUIDED))
        bound_region(self, &region);
    for (size_t input = 0; input < LIQUID_ATTRIBUTES + solver->state.attribute_count - 1; input++) {
        size_t owner = input >= LIQUID_VELOCITY_OF ? input - LIQUID_VELOCITY_OF : input;
        if (owner == LIQUID_DOMAIN || owner == LIQUID_COLLIDER ||
            (owner == LIQUID_INITIAL && solver->substep > 0))
            continue;
        if (!brine_solver_open(solver, input,
                               liquid_is(self, LIQUID_GUIDED) && owner == LIQUID_GUIDE ? &region
                                                                                       : NULL,
                               NULL, error))
            return false;
    }
    return !liquid_is(self, LIQUID_ADAPTIVE) ||
           brine_solver_open(solver, liquid_refine_input(self), NULL, NULL, error);
}
