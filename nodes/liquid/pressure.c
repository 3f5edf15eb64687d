/* The pressure projection. Fluxes are weighted by face fractions (Batty, Bertails and Bridson, A
 * Fast Variational Framework for Accurate Solid-Fluid Coupling, 2007), and the free surface has the
 * ghost-fluid condition (Gibou et al., 2002; Enright et al., 2003).
 *
 * The matrix is symmetric: a face couples two cells only if both are unknowns. */
#include "nodes/liquid/drift.h"
#include "nodes/liquid/junctions.h"

#define LEAST_OPENING 0.02F

#define PEELING 20.0F      /* the anchor of a cell that leaves a solid */
#define VOLUME_RATE 0.1    /* the share of an error in volume that one substep makes good */
#define MOST_SWELLING 0.01 /* in one substep */

/* ---- Face fractions ---- */

/* A corner that lies on a solid counts as inside it. In a gap so narrow that the corners miss it,
 * the face's middle counts too. An emitter closes whole cells: one that it cut
 * would be liquid, and would have to feed its back through a sliver. */
static void open_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_block corners;
    brine_star clearance = liquid_star(self, self->clearance, tile);
    brine_star surface = liquid_star(self, self->surface, tile);
    bool is_thin = liquid_has_thin_walls(self, tile);
    brine_star emitter = liquid_is(self, LIQUID_JETS)
                             ? liquid_star(self, self->sources.emitter, tile)
                             : (brine_star){0};
    liquid_fill_block(self, &corners, liquid_is(self, LIQUID_GUIDED) ? self->closed : self->solid,
                      tile);
    BRINE_EACH_AXIS (axis) {
        int up = brine_block_stride((axis + 1) % 3), side = brine_block_stride((axis + 2) % 3);
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat outside = {0}, all = vsplat(1e-20F);
            for (int corner = 0; corner < 4; corner++) {
                vfloat distance =
                    vblock(&corners, i, (corner & 1) * up + (corner >> 1) * side) - 1e-3F;
                outside += vmax(distance, vsplat(0));
                all += vabs(distance);
            }
            vfloat middle = vbetween(&clearance, i, axis, -1);
            if (liquid_is(self, LIQUID_GUIDED))
                middle = vmin(middle, vload(self->sources.driven + cell) - 1.0F);
            middle = 4.0F * vmax(middle, vsplat(0)) *
                     vclamp(8.0F * middle - 2.0F * (2.0F * outside - all) - 1.0F, 0, 1);
            vfloat open = (outside + middle) / (all + middle);
            if (is_thin)
                open = vwhere(~vparts_two_sides(&surface, &clearance, i, axis, -1), open);
            if (liquid_is(self, LIQUID_JETS))
                open = vwhere(~vis_wet(&emitter, i, axis), open);
            vstore(self->face_fraction[axis] + cell,
                   vselect(open > 0.99F, vsplat(1), vwhere(open > LEAST_OPENING, open)));
        }
    }
}

static void close_driven(void *user, size_t tile) {
    const liquid *self = user;
    brine_block driven;
    liquid_fill_block(self, &driven, self->sources.driven, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat sum = {0};
        for (int k = 0; k < 8; k++)
            sum += vblock(&driven, i,
                          -(k >> 2) * BRINE_BLOCK_X - (k >> 1 & 1) * BRINE_BLOCK_Y - (k & 1));
        vstore(self->closed + cell, vmin(vload(self->solid + cell), 0.125F * sum));
    }
}

/* A cell that a body's dry deck mostly fills may lie below the waterline. It would be taken for
 * shallow water, which never runs dry. So it is marked in the back buffer, and closed. */
static void mark_decks(void *user, size_t tile) {
    const liquid *self = user;
    int axis = liquid_upright_axis(self), up = self->options->gravity[axis] > 0 ? -1 : 1;
    brine_star clearance = liquid_star(self, self->clearance, tile);
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(clearance.own + i), above = vbeside(&clearance, i, axis, up);
        vstore(self->solver.state.back_buffer + cell,
               vcount((vload(self->owner + cell) > 0) & (own < 0) & (above > own + 0.5F) &
                      (above > 0) & (vbeside(&surface, i, axis, up) > 0)));
    }
}

static void close_decks(void *user, size_t tile) {
    const liquid *self = user;
    brine_star decks = liquid_star(self, self->solver.state.back_buffer, tile);
    BRINE_EACH_AXIS (axis)
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->face_fraction[axis] + cell,
                   vwhere(vbetween(&decks, i, axis, -1) == 0,
                          vload(self->face_fraction[axis] + cell)));
}

void LIQUID(find_face_fractions)(liquid *self) {
    if (liquid_is(self, LIQUID_GUIDED)) {
        brine_each_tile(liquid_tiles(self), close_driven, self);
        brine_exchange_halo(liquid_tiles(self), self->closed);
    }
    brine_each_tile(liquid_tiles(self), open_tile, self);
    if (liquid_is(self, LIQUID_COUPLED) && brine_length(self->options->gravity) > 0) {
        brine_cells_fill(self->solver.state.back_buffer, 0, 0);
        brine_each_tile(liquid_tiles(self), mark_decks, self);
        brine_exchange_halo(liquid_tiles(self), self->solver.state.back_buffer);
        brine_each_tile(liquid_tiles(self), close_decks, self);
    }
    if (liquid_is(self, LIQUID_ADAPTIVE))
        liquid_open_junctions(self);
}

/* ---- The system ---- */

typedef struct projection {
    liquid *self;
    bool corrects;
    float to_unknown;                 /* from Pa */
    bool has_jump;                    /* from surface tension */
    float swelling;                   /* the outflow of a full cell */
    const liquid_flow_sum *flow_sums; /* for the drift */
} projection;

static brine_star jump_star(const projection *job, size_t tile) {
    return job->has_jump ? liquid_star(job->self, job->self->jump, tile) : (brine_star){0};
}

/* The ghost-fluid condition: where the surface lies between cells and their neighbours, if one of
 * the two is liquid, and the pressure that it has there. */
typedef struct crossing {
    vint own_is_wet, other_is_wet;
    vfloat wet;      /* the liquid fraction of the way between the centres: theta */
    vfloat pressure; /* at the surface, where only surface tension makes it other than 0 */
} crossing;

BRINE_INLINE crossing crossing_of(const projection *job, const brine_star *surface,
                                  const brine_star *tension, size_t i, int axis, int side) {
    vfloat own = vload(surface->own + i);
    vfloat other = vknown_or(vbeside(surface, i, axis, side), vsplat(LIQUID_FAR));
    vfloat depth = vmax(-vmin(own, other), vsplat(LIQUID_LEAST_WET));
    crossing result = {
        own < 0, other < 0,
        vmax(depth / (depth + vmax(vmax(own, other), vsplat(0))), vsplat(LIQUID_LEAST_WET))};
    if (job->has_jump)
        result.pressure = vlerp(vload(tension->own + i), vbeside(tension, i, axis, side),
                                vclamp(own / (own - other), 0, 1));
    return result;
}

typedef struct stars {
    brine_star surface, tension, roles, open[3], velocity[3];
    liquid_boundary boundary;
    float size; /* of the cells, which scales the couplings; and twice, the fluxes */
} stars;

/* What a cell's two faces along an axis add to its row. */
typedef struct row {
    vfloat anchor, right, openness;
} row;

static stars stars_of(const projection *job, size_t tile) {
    const liquid *self = job->self;
    stars stars = {liquid_star(self, self->surface, tile), jump_star(job, tile),
                   liquid_roles(self, tile), .boundary = liquid_boundary_of(self, tile),
                   .size = liquid_size(self, tile)};
    for (int axis = 0; axis < 3; axis++) {
        stars.open[axis] = liquid_star(self, self->face_fraction[axis], tile);
        stars.velocity[axis] = liquid_star(self, self->velocity[axis], tile);
    }
    return stars;
}

/* Adds the flux through one face to the divergence, and returns the face fraction. */
BRINE_INLINE vfloat add_flux(row *row, const stars *stars, size_t i, int axis, int side) {
    const brine_star *opens = &stars->open[axis], *speeds = &stars->velocity[axis];
    vfloat open = side < 0 ? vload(opens->own + i) : vbeside(opens, i, axis, 1);
    vfloat flux = side < 0 ? vload(speeds->own + i) : vbeside(speeds, i, axis, 1);
    flux = vwhere(open > 0, open * flux);
    if (vany(open < 1))
        flux += (1.0F - open) * vboundary_velocity(&stars->boundary, i, axis, side);
    row->right -= (float)side * stars->size * stars->size * flux;
    row->openness += open;
    return open;
}

BRINE_INLINE void add_face(row *row, const projection *job, const stars *stars, size_t i, int axis,
                           int side, float *coupling) {
    vfloat open = stars->size * add_flux(row, stars, i, axis, side);
    if (stars->roles.own)
        open = vwhere(vis_plain_face(&stars->roles, i, axis, side), open);
    crossing across = crossing_of(job, &stars->surface, &stars->tension, i, axis, side);
    vfloat anchor = vwhere(~across.other_is_wet, open / across.wet);
    row->anchor += anchor;
    row->right += anchor * across.pressure;
    if (side < 0)
        vstore(coupling, vwhere(across.own_is_wet & across.other_is_wet, open));
}

/* A solid cannot pull on liquid that air can reach. A cell that it pulled in the last substep is
 * held near 0, and so opens up, until its pressure turns positive again. */
BRINE_INLINE vint is_peeling(const liquid *self, size_t cell) {
    if (liquid_is(self, LIQUID_VISCOUS) || self->options->surface_tension > 0)
        return (vint){0};
    return (vload(self->pressure + cell) < 0) & liquid_may_peel(self, cell);
}

/* The slopes of one component of the flow, whose closed faces move with the boundary. They are
 * one-sided, so that their products cancel when summed by parts, and make no volume from noise. */
BRINE_INLINE void slopes_of(const stars *stars, size_t i, int component, vfloat slopes[3]) {
    const brine_star *open = &stars->open[component], *flow = &stars->velocity[component];
    vfloat own = vload(flow->own + i),
           closed = vboundary_velocity(&stars->boundary, i, component, -1);
    own = vlerp(closed, vknown_or(own, closed), vload(open->own + i));
    BRINE_EACH_AXIS (axis) {
        int side = axis == component ? 1 : -1;
        vfloat share = vbeside(open, i, axis, side);
        vfloat other = vlerp(closed, vknown_or(vbeside(flow, i, axis, side), own), share);
        vfloat slope = vknown_or((float)side * (other - own), vsplat(0));
        slopes[axis] = axis == component ? slope : share * slope; /* it slips along a wall */
    }
}

BRINE_INLINE vfloat outflow_of(const projection *job, const liquid_drift *drift, const stars *stars,
                               size_t i, vint is_wet) {
    if (!vany(is_wet))
        return vsplat(0);
    vfloat slopes[3][3];
    BRINE_EACH_AXIS (component)
        slopes_of(stars, i, component, slopes[component]);
    float half = (float)(job->self->solver.step / (2 * job->self->options->voxel)) / stars->size;
    return stars->size * stars->size *
           (stars->size * job->swelling + vmaking_good(drift, slopes, i, half));
}

static void assemble_tile(void *user, size_t tile) {
    const projection *job = user;
    const liquid *self = job->self;
    stars stars = stars_of(job, tile);
    liquid_drift drift = LIQUID(drift_in)(self, job->flow_sums, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        row row = {0};
        vint is_wet = (vload(self->surface + cell) < 0) & vis_leaf(&self->solver.state, cell);
        BRINE_EACH_AXIS (axis) {
            float *coupling = self->system.coupling[axis] + cell;
            vstore(coupling, vsplat(0));
            if (!vany(is_wet))
                continue;
            add_face(&row, job, &stars, i, axis, -1, coupling);
            add_face(&row, job, &stars, i, axis, 1, coupling);
        }
        is_wet &= row.openness > 0;
        vfloat guess = job->corrects ? vsplat(0) : job->to_unknown * vload(self->pressure + cell);
        vstore(self->system.anchor + cell,
               vwhere(is_wet, row.anchor + PEELING * stars.size * vcount(is_peeling(self, cell))));
        vstore(self->system.right + cell,
               vwhere(is_wet,
                      row.right + row.openness * outflow_of(job, &drift, &stars, i, is_wet) / 6));
        vstore(self->unknown + cell, vwhere(is_wet, guess));
    }
}

static void update_tile(void *user, size_t tile) {
    const projection *job = user;
    const liquid *self = job->self;
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star tension = jump_star(job, tile), roles = liquid_roles(self, tile);
    if (!brine_tile_has_leaves(&self->solver.state, tile))
        return;
    float inverse_size = 1 / liquid_size(self, tile);
    brine_star solution = liquid_star(self, self->unknown, tile);
    float to_pascals = job->to_unknown > 0 ? 1 / job->to_unknown : 0;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(solution.own + i);
        vint is_unknown = vload(self->system.anchor + cell) > 0;
        BRINE_EACH_AXIS (axis) {
            crossing across = crossing_of(job, &surface, &tension, i, axis, -1);
            vfloat rise =
                vselect(across.own_is_wet, own, across.pressure) -
                vselect(across.other_is_wet, vbeside(&solution, i, axis, -1), across.pressure);
            rise = vselect(across.own_is_wet & across.other_is_wet, rise, rise / across.wet);
            vint is_open = vload(self->face_fraction[axis] + cell) > 0;
            vint is_plain = roles.own ? is_open & vis_plain_face(&roles, i, axis, -1) : is_open;
            vstore(self->velocity[axis] + cell,
                   vload(self->velocity[axis] + cell) - vwhere(is_plain, inverse_size * rise));
            is_unknown |= is_open & across.own_is_wet;
        }
        vfloat earlier = job->corrects ? vload(self->pressure + cell) : vsplat(0);
        is_unknown |= (vload(surface.own + i) < 0) & (vload(self->clearance + cell) > 0);
        vstore(self->pressure + cell, vwhere(is_unknown, earlier + to_pascals * own));
    }
}

/* ---- With an ambient fluid, every inner cell is an unknown, and each face has the inertia of what
 * lies between the two centres. The pressure leaves out the ambient fluid's weight. ---- */

/* The part of the pressure difference from the neighbours that is surface tension's jump. */
BRINE_INLINE vfloat jump_of(const projection *job, const stars *stars, size_t i, int axis,
                            int side) {
    crossing across = crossing_of(job, &stars->surface, &stars->tension, i, axis, side);
    return vwhere(across.own_is_wet != across.other_is_wet,
                  vselect(across.own_is_wet, across.pressure, -across.pressure));
}

static void assemble_both_fluids(void *user, size_t tile) {
    const projection *job = user;
    const liquid *self = job->self;
    stars stars = stars_of(job, tile);
    brine_star inner = liquid_star(self, self->ambient.inner, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        row row = {0};
        vint is_inner = vload(inner.own + i) > 0;
#pragma GCC unroll 6
        for (int face = 0; face < 6; face++) {
            int axis = face / 2, side = face % 2 * 2 - 1;
            vint is_coupled = vbeside(&inner, i, axis, side) > 0;
            vfloat weight = add_flux(&row, &stars, i, axis, side) /
                            vinertia(self, &stars.surface, i, axis, side);
            row.anchor += vwhere(~is_coupled, weight);
            row.right += weight * jump_of(job, &stars, i, axis, side);
            if (side < 0)
                vstore(self->system.coupling[axis] + cell, vwhere(is_inner & is_coupled, weight));
        }
        is_inner &= row.openness > 0;
        vstore(self->system.anchor + cell, vwhere(is_inner, row.anchor));
        vstore(
            self->system.right + cell,
            vwhere(is_inner,
                   row.right + row.openness * liquid_crowding(self, &stars.surface, i, cell) / 6));
        vstore(self->unknown + cell,
               vwhere(is_inner, job->to_unknown * vload(self->pressure + cell)));
    }
}

static void update_both_fluids(void *user, size_t tile) {
    const projection *job = user;
    const liquid *self = job->self;
    stars stars = stars_of(job, tile);
    brine_star inner = liquid_star(self, self->ambient.inner, tile);
    brine_star solution = liquid_star(self, self->unknown, tile);
    float to_pascals = job->to_unknown > 0 ? 1 / job->to_unknown : 0;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(solution.own + i) * vload(inner.own + i);
        BRINE_EACH_AXIS (axis) {
            vfloat rise = own - vbeside(&solution, i, axis, -1) * vbeside(&inner, i, axis, -1) -
                          jump_of(job, &stars, i, axis, -1);
            vstore(self->velocity[axis] + cell,
                   vload(self->velocity[axis] + cell) -
                       vwhere(vload(self->face_fraction[axis] + cell) > 0,
                              rise / vinertia(self, &stars.surface, i, axis, -1)));
        }
        vstore(self->pressure + cell,
               vwhere(vload(self->clearance + cell) > -0.5F, to_pascals * own));
    }
}

/* ---- Keeping the volume ---- */

/* What an emitter's flow brings out of solids, or makes by spreading. The rest of what it adds
 * shows as the refilling of its inside. */
static double emitted_tile(void *user, size_t tile) {
    const liquid *self = user;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    vfloat sum = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat inside = vwhere(vis_leaf(&self->solver.state, cell),
                               vinside(vload(self->sources.emitter + cell)));
        for (int face = 0; vany(inside > 0) && face < 6; face++) {
            int axis = face / 2, side = face % 2 * 2 - 1;
            vfloat room = 0.5F * (vinside(-vload(boundary.clearance.own + i)) +
                                  vinside(-vbeside(&boundary.clearance, i, axis, side)));
            sum +=
                (float)side * inside * room * vface_or_zero(&boundary.given[axis], i, axis, side);
        }
    }
    return vsum(sum);
}

static float swelling_of(const liquid *self) {
    const brine_solver *solver = &self->solver;
    if (!liquid_keeps_volume(self) || self->volume < 1)
        return 0;
    double shortfall = solver->state.numbers[LIQUID_TARGET] / self->volume - 1;
    return (float)(brine_clamp(VOLUME_RATE * shortfall, -MOST_SWELLING, MOST_SWELLING) *
                   solver->state.voxel / solver->step);
}

bool LIQUID(solve_pressure)(liquid *self, bool corrects, brine_error *error) {
    const liquid_parameters *options = self->options;
    const brine_tiles *tiles = liquid_tiles(self);
    double to_unknown = self->kick / (options->density * options->voxel);
    if (liquid_is(self, LIQUID_ADAPTIVE))
        liquid_match_fluxes(self);
    liquid_flow_sum *sums = LIQUID(sum_flow)(self);
    if (!sums)
        return brine_fail_memory(error);
    projection job = {self,
                      corrects,
                      (float)to_unknown,
                      !corrects && liquid_jump_scale(self) != 0,
                      swelling_of(self),
                      sums};
    brine_each_tile(tiles, liquid_is(self, LIQUID_IMMERSED) ? assemble_both_fluids : assemble_tile,
                    &job);
    free(sums);
    liquid_junctions junctions = {self, corrects, job.has_jump};
    liquid_assemble_junctions(junctions);
    brine_exchange_halos(tiles, self->system.coupling, 3);
    brine_exchange_halo(tiles, self->unknown);
    brine_poisson problem = {&self->solver.state, &self->system, self->unknown, options->tolerance};
    liquid_bodies *bodies = NULL;
    if (liquid_is(self, LIQUID_COUPLED) &&
        !(bodies = liquid_couple_bodies(self, corrects, &problem, error)))
        return false;
    brine_convergence result;
    bool is_solved = brine_solve_poisson(&problem, &result);
    if (bodies)
        liquid_push_bodies(bodies);
    if (!is_solved)
        return brine_fail_memory(error);
    self->solver.statistics[LIQUID_PRESSURE_ITERATIONS] += result.iterations;
    if (!(result.residual < 0.5))
        return brine_fail(error,
                          "the solve has diverged: after %d iterations, the pressure's "
                          "residual is %.3g of what it was",
                          result.iterations, result.residual);
    brine_each_tile(tiles, liquid_is(self, LIQUID_IMMERSED) ? update_both_fluids : update_tile,
                    &job);
    if (liquid_is(self, LIQUID_ADAPTIVE)) {
        brine_exchange_halos(tiles, self->velocity, 3);
        liquid_update_junctions(junctions);
        brine_join_levels(&self->solver.state, &(brine_graded_grid){self->pressure, BRINE_CENTRE},
                          1);
    }
    return true;
}

/* The volume that this velocity emits counts from the next substep, which is when it moves. */
BRINE_PHASE(liquid_project) {
    liquid *self = (liquid *)solver;
    if (liquid_is(self, LIQUID_JETS) && !liquid_is(self, LIQUID_GUIDED))
        solver->state.numbers[LIQUID_INFLOW] =
            brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, emitted_tile, self) /
            solver->state.voxel;
    return LIQUID(solve_pressure)(self, false, error);
}
