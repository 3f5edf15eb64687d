/* Body forces before the pressure solve, and velocity extrapolation after it, with free slip along
 * solids (Bridson, Fluid Simulation for Computer Graphics). */
#include "nodes/liquid/liquid.h"

#define SHEAR_FADING 0.85
/* A face that is less open than this may be the only outlet of its cell, and then has any speed. It
 * carries little, so if it jumps, it takes the velocity of the faces around it. */
#define SLIVER 0.2F

/* The share of gravity that an ambient fluid does not bear, with the lift of stray particles. */
BRINE_INLINE vfloat unborne(const liquid *self, const brine_star *surface, size_t i, size_t cell,
                            int axis) {
    float ratio = (float)(self->options->ambient_density / self->options->density);
    vfloat strays = vmin(liquid_spray(self, cell, vload(surface->own + i)), vsplat(0.5F));
    return 1.0F - ratio / vinertia(self, surface, i, axis, -1) + strays * (1 / ratio - 1);
}

BRINE_INLINE vfloat impulse(const liquid *self, const brine_star *force, vfloat weight, size_t i,
                            int axis) {
    vfloat gravity = weight * (float)self->options->gravity[axis];
    return (float)self->kick *
           (liquid_is(self, LIQUID_FORCED) ? gravity + vbetween(force, i, axis, -1) : gravity);
}

BRINE_INLINE vfloat pulled(const liquid_boundary *boundary, const brine_star *pull, vfloat velocity,
                           size_t i, int axis) {
    vfloat share = vmax(vload(pull->own + i), vbeside(pull, i, axis, -1));
    return vlerp(velocity, vface_or_zero(&boundary->given[axis], i, axis, -1), share);
}

static void pull_tile(void *user, size_t tile) {
    const liquid *self = user;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    brine_star pull = liquid_star(self, self->sources.pull, tile);
    BRINE_EACH_AXIS (axis)
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->before[axis] + cell,
                   pulled(&boundary, &pull, vload(self->before[axis] + cell), i, axis));
}

void LIQUID(pull_carried)(liquid *self) {
    brine_each_tile(liquid_tiles(self), pull_tile, self);
    brine_exchange_halos(liquid_tiles(self), self->before, 3);
}

static void force_tile(void *user, size_t tile) {
    const liquid *self = user;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star pull = liquid_is(self, LIQUID_DRIVEN) ? liquid_star(self, self->sources.pull, tile)
                                                     : (brine_star){0};
    BRINE_EACH_AXIS (axis) {
        brine_star force =
            liquid_is(self, LIQUID_FORCED) ? liquid_star(self, self->force[axis], tile) : pull;
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat velocity = vload(self->before[axis] + cell);
            if (liquid_is(self, LIQUID_DRIVEN))
                velocity = pulled(&boundary, &pull, velocity, i, axis);
            vfloat weight = liquid_is(self, LIQUID_IMMERSED)
                                ? unborne(self, &surface, i, cell, axis)
                                : vsplat(1);
            vstore(self->velocity[axis] + cell, velocity + impulse(self, &force, weight, i, axis));
        }
    }
}

/* Interpolates another component of the velocity to the faces along `axis`. */
BRINE_INLINE vfloat crosswise(const brine_block *block, size_t i, int axis, int component) {
    int back = -brine_block_stride(axis), up = brine_block_stride(component);
    return 0.25F * (vblock(block, i, 0) + vblock(block, i, up) + vblock(block, i, back) +
                    vblock(block, i, back + up));
}

/* A solid's stress is the density times `friction` times the square of the slip. The liquid within
 * a voxel of it takes that, implicitly, and each face has its share by how much of it lies so near.
 */
static void drag_tile(void *user, size_t tile) {
    const liquid *self = user;
    if (!brine_cells_below(self->clearance, tile, 2))
        return;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    brine_block before[3];
    for (int axis = 0; axis < 3; axis++)
        liquid_fill_block(self, &before[axis], self->before[axis], tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat slip[3], square = {0};
            for (int c = 0; c < 3; c++) {
                vfloat flow =
                    c == axis ? vblock(&before[c], i, 0) : crosswise(&before[c], i, axis, c);
                slip[c] =
                    vknown_or(flow - vface_or_zero(&boundary.motion[c], i, axis, -1), vsplat(0));
                square += slip[c] * slip[c];
            }
            vfloat clearance = vbetween(&boundary.clearance, i, axis, -1);
            vfloat drag = vwhere(clearance > -2, vclamp(1.5F - clearance, 0, 1)) * vsqrt(square) *
                          (float)(self->options->friction * self->kick /
                                  brine_tile_voxel(&self->solver.state, tile));
            vstore(self->velocity[axis] + cell,
                   vload(self->velocity[axis] + cell) - slip[axis] * drag / (1.0F + drag));
        }
    }
}

BRINE_PHASE(liquid_apply_forces) {
    liquid *self = (liquid *)solver;
    LIQUID(find_face_fractions)(self);
    brine_each_tile(liquid_tiles(self), force_tile, self);
    if (self->options->friction > 0)
        brine_each_tile(liquid_tiles(self), drag_tile, self);
    return true;
}

/* ---- Extrapolation. It is the change in velocity that is extrapolated, so that the particles' own
 * shear and spin survive ---- */

typedef struct change {
    const liquid *self;
    float *const *base;

} change;

/* The share of the base that unsolved faces keep. Under gravity, a shear that no pressure corrects
 * feeds ripples. So it fades, at the pace of the shortest wave, unless viscosity has solved for it.
 */
static float share_kept(const liquid *self, size_t tile) {
    double rate =
        sqrt(brine_length(self->options->gravity) / brine_tile_voxel(&self->solver.state, tile));
    return liquid_is(self, LIQUID_VISCOUS) ? 1
                                           : (float)exp(-SHEAR_FADING * rate * self->solver.step);
}

BRINE_INLINE vint is_fluid(const liquid *self, const brine_star *surface, size_t i, int axis) {
    return liquid_is(self, LIQUID_IMMERSED) ? (vint){0} - 1 : vis_wet(surface, i, axis);
}

BRINE_INLINE vint touches_leaves(const brine_star *roles, size_t i, int axis) {
    return roles->own
               ? (vload(roles->own + i) == BRINE_LEAF) | (vbeside(roles, i, axis, -1) == BRINE_LEAF)
               : (vint){0} - 1;
}

static void keep_changes(void *user, size_t tile) {
    const change *job = user;
    const liquid *self = job->self;
    float jump =
        0.5F * self->bulk_speed + (float)(0.1 * brine_length(self->options->gravity) * self->kick);
    float kept = share_kept(self, tile);
    brine_star surface = liquid_star(self, self->surface, tile), roles = liquid_roles(self, tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat open = vload(self->face_fraction[axis] + cell);
            vfloat gain = vload(self->velocity[axis] + cell) - kept * vload(job->base[axis] + cell);
            vint is_solved = is_fluid(self, &surface, i, axis) &
                             (open > vwhere(vabs(gain) > jump, vsplat(SLIVER)));
            is_solved &= touches_leaves(&roles, i, axis);
            vstore(self->change[axis] + cell, vselect(is_solved, gain, vsplat(NAN)));
        }
    }
}

/* Faces within solids are left unknown, to be extrapolated to. So are dry ones around an emitter,
 * where particles that are born again and again would echo their own errors. */
static void add_changes(void *user, size_t tile) {
    const change *job = user;
    const liquid *self = job->self;
    float kept = share_kept(self, tile);
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    brine_star surface = liquid_star(self, self->surface, tile), roles = liquid_roles(self, tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat old = vselect(touches_leaves(&roles, i, axis),
                                 vload(self->velocity[axis] + cell), vsplat(NAN));
            vfloat velocity = vknown_or(
                kept * vload(job->base[axis] + cell) + vload(self->change[axis] + cell), old);
            vint is_closed = vload(self->face_fraction[axis] + cell) == 0;
            if (liquid_is(self, LIQUID_EMITS))
                velocity = vselect((vload(self->sources.emitter + cell) < 2) &
                                       ~is_fluid(self, &surface, i, axis),
                                   vsplat(NAN), velocity);
            velocity = vselect(is_closed & (vbetween(&boundary.clearance, i, axis, -1) < -0.1F),
                               vsplat(NAN), velocity);
            vstore(
                self->velocity[axis] + cell,
                vselect(is_closed & vis_known(old) & (vdriven_share(&boundary, i, axis, -1) > 0.5F),
                        vface_or_zero(&boundary.given[axis], i, axis, -1), velocity));
        }
    }
}

/* A dry cell at the surface has a divergence, which would move the surface by more or less than the
 * water under it, and so feed every steep wave. It is vented through the faces toward the air, each
 * taking a share by the level set's rise across it. This leaves the divergence for each unit of
 * rise in the back buffer. */
static void measure_vents(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile), velocity[3];
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = liquid_star(self, self->velocity[axis], tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(surface.own + i), outflow = {0}, rises = vsplat(0.05F);
        vint vents = (own > 0) & (own < 1) & (vload(self->clearance + cell) > 0);
        for (int axis = 0; axis < 3 && vany(vents); axis++) {
            outflow += vbeside(&velocity[axis], i, axis, 1) - vload(velocity[axis].own + i);
            for (int side = -1; side < 2; side += 2)
                rises += vmax(vbeside(&surface, i, axis, side) - own, vsplat(0));
        }
        vstore(self->solver.state.back_buffer + cell,
               vwhere(vents & vis_known(outflow + rises), outflow / vmax(rises, vsplat(0.5F))));
    }
}

static void vent_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star vents = liquid_star(self, self->solver.state.back_buffer, tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat rise = vload(surface.own + i) - vbeside(&surface, i, axis, -1);
            vfloat vented =
                rise * vselect(rise > 0, vbeside(&vents, i, axis, -1), vload(vents.own + i));
            vstore(self->velocity[axis] + cell,
                   vload(self->velocity[axis] + cell) - vknown_or(vented, vsplat(0)));
        }
    }
}

static void vent_surface(liquid *self) {
    const brine_tiles *tiles = liquid_tiles(self);
    brine_cells_fill(self->solver.state.back_buffer, 0, 0);
    brine_each_tile(tiles, measure_vents, self);
    brine_exchange_halo(tiles, self->solver.state.back_buffer);
    brine_each_tile(tiles, vent_tile, self);
    brine_exchange_halos(tiles, self->velocity, 3);
}

typedef struct wall {
    brine_block velocity[3], solid;
    liquid_boundary boundary;
} wall;

/* Takes away the part of the velocity that would cross the solid. */
BRINE_INLINE vfloat slide(const wall *wall, size_t i, int axis) {
    vfloat own = vblock(&wall->velocity[axis], i, 0);
    vfloat normal =
        vload(wall->boundary.clearance.own + i) - vbeside(&wall->boundary.clearance, i, axis, -1);
    vfloat inflow = normal * (own - vface_or_zero(&wall->boundary.motion[axis], i, axis, -1)),
           square = normal * normal;
    for (int turn = 1; turn < 3; turn++) {
        int other = (axis + turn) % 3, up = brine_block_stride(other);
        int side = brine_block_stride(3 - axis - other);
        vfloat slope = 0.5F * (vblock(&wall->solid, i, up) + vblock(&wall->solid, i, up + side) -
                               vblock(&wall->solid, i, 0) - vblock(&wall->solid, i, side));
        vfloat relative = crosswise(&wall->velocity[other], i, axis, other) -
                          vface_or_zero(&wall->boundary.motion[other], i, axis, -1);
        inflow += slope * vknown_or(relative, vsplat(0));
        square += slope * slope;
    }
    return own - vwhere((square > 1e-4F) & (square < 16), normal * inflow / square);
}

static void slide_tile(void *user, size_t tile) {
    const liquid *self = user;
    if (!(liquid_tiles(self)->marks[tile] = brine_cells_below(self->clearance, tile, 1.5F)))
        return;
    wall wall;
    wall.boundary = liquid_boundary_of(self, tile);
    liquid_fill_block(self, &wall.solid, self->solid, tile);
    for (int axis = 0; axis < 3; axis++)
        liquid_fill_block(self, &wall.velocity[axis], self->velocity[axis], tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat velocity = vload(self->velocity[axis] + cell);
            vint slides = (vload(self->face_fraction[axis] + cell) == 0) & vis_known(velocity) &
                          (vbetween(&wall.boundary.clearance, i, axis, -1) < 0.5F) &
                          (vdriven_share(&wall.boundary, i, axis, -1) <= 0.5F);
            vstore(self->sliding[axis] + cell,
                   vany(slides) ? vselect(slides, slide(&wall, i, axis), velocity) : velocity);
        }
    }
}

static void keep_sliding(void *user, size_t tile) {
    const liquid *self = user;
    for (int axis = 0; liquid_tiles(self)->marks[tile] && axis < 3; axis++)
        brine_cells_copy(self->velocity[axis], self->sliding[axis], tile);
}

void LIQUID(extrapolate_change)(liquid *self, float *const base[3]) {
    const brine_tiles *tiles = liquid_tiles(self);
    change job = {self, base};
    brine_each_tile(tiles, keep_changes, &job);
    for (int axis = 0; axis < 3; axis++)
        liquid_extrapolate(self, self->change[axis], 2);
    brine_each_tile(tiles, add_changes, &job);
    for (int axis = 0; axis < 3; axis++)
        liquid_extrapolate(self, self->velocity[axis], 2);
    if (!liquid_is(self, LIQUID_IMMERSED))
        vent_surface(self);
    brine_each_tile(tiles, slide_tile, self);
    brine_each_tile(tiles, keep_sliding, self);
    liquid_join_faces(self, self->velocity, false);
}

BRINE_PHASE(liquid_extrapolate_velocity) {
    LIQUID(extrapolate_change)((liquid *)solver, ((liquid *)solver)->before);
    return true;
}
