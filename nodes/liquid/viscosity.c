/* Variational viscosity (Batty and Bridson, Accurate Viscous Free Surfaces for Buckling, Coiling,
 * and Rotating Liquids, 2008): the velocity that minimises its change plus the work of viscous
 * stresses, each weighted by the liquid around it. The surface is then free of stress, and a rigid
 * motion has no stress to lose. Solids and driven cells hold the liquid to their own velocity.
 *
 * An adaptive liquid's levels are solved from coarse to fine, each held at its edge by the last. */
#include "nodes/liquid/liquid.h"

#define LEAST_MASS 1e-3F /* of a face that a stress reaches */
#define MOST_ITERATIONS 2000

/* ---- Weights ---- */

BRINE_INLINE vfloat around_edge(const brine_block *block, size_t i, int along) {
    int a = brine_block_stride((along + 1) % 3), b = brine_block_stride((along + 2) % 3);
    return 0.25F * (vblock(block, i, 0) + vblock(block, i, -a) + vblock(block, i, -b) +
                    vblock(block, i, -a - b));
}

/* Next to a wall, the liquid shears over less than a voxel, which makes it stiffer. */
BRINE_INLINE vfloat wall_factor(vfloat clearance) {
    return vwhere(clearance > -0.5F, 1.0F / vclamp(0.5F + clearance, 0.25F, 1));
}

static void stiffen_tile(void *user, size_t tile) {
    const liquid *self = user;
    double voxel = brine_tile_voxel(&self->solver.state, tile);
    float scale = (float)(self->kick / (voxel * voxel));
    brine_block surface, clearance, viscosity;
    liquid_fill_block(self, &surface, self->surface, tile);
    liquid_fill_block(self, &clearance, self->clearance, tile);
    liquid_fill_block(self, &viscosity, self->viscosity, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat normal = vinside(vblock(&surface, i, 0)) * vmax(vblock(&viscosity, i, 0), vsplat(0));
        vstore(self->stress.normal + cell,
               vwhere(vblock(&clearance, i, 0) > -0.5F, 2 * scale * normal));
        BRINE_EACH_AXIS (along)
            vstore(self->stress.shear[along] + cell,
                   scale * vinside(around_edge(&surface, i, along)) *
                       vmax(around_edge(&viscosity, i, along), vsplat(0)) *
                       wall_factor(around_edge(&clearance, i, along)));
    }
}

typedef struct stiffness {
    brine_star normal, shear[3];
} stiffness;

static stiffness stiffness_of(const liquid *self, size_t tile) {
    stiffness result = {liquid_star(self, self->stress.normal, tile)};
    for (int along = 0; along < 3; along++)
        result.shear[along] = liquid_star(self, self->stress.shear[along], tile);
    return result;
}

/* Sets the masses and the Jacobi preconditioner. It also makes the first guess, which has the
 * boundaries' velocity on their faces. */
static void weigh_tile(void *user, size_t tile) {
    const liquid *self = user;
    vint is_solved =
        (vint){0} - (brine_tile_level(liquid_tiles(self), tile) == self->stress_level &&
                     !brine_tile_is_ghost(&self->solver.state, tile));
    stiffness stiff = stiffness_of(self, tile);
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile);
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    BRINE_EACH_AXIS (axis) {
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat sum =
                2.0F * (vbetween(&stiff.normal, i, axis, -1) + vbetween(&stiff.shear[a], i, b, 1) +
                        vbetween(&stiff.shear[b], i, a, 1));
            vint is_free = (vbetween(&clearance, i, axis, -1) > 0) &
                           (vload(self->face_fraction[axis] + cell) > 0);
            vfloat velocity = vload(self->velocity[axis] + cell);
            vfloat mass = vmax(vinside(vbetween(&surface, i, axis, -1)), vsplat(LEAST_MASS));
            vint is_unknown = is_free & is_solved & (sum > 0);
            vstore(self->stress.mass[axis] + cell, vwhere(is_unknown, mass));
            vstore(self->stress.solve.inverse_diagonal[axis] + cell,
                   vwhere(is_unknown, 1.0F / (mass + sum)));
            vstore(self->diffused[axis] + cell,
                   vselect(is_free, vknown_or(velocity, vsplat(0)),
                           vboundary_velocity(&boundary, i, axis, -1)));
        }
    }
}

/* ---- The matrix ---- */

typedef struct multiplication {
    const liquid *self;
    float *const *input, *const *output;
    float mass, stress; /* factors of the two terms */
} multiplication;

BRINE_INLINE vfloat shear_at(const brine_block *velocity, size_t i, int offset, int a, int b) {
    return vblock(&velocity[a], i, offset) -
           vblock(&velocity[a], i, offset - brine_block_stride(b)) +
           (vblock(&velocity[b], i, offset) -
            vblock(&velocity[b], i, offset - brine_block_stride(a)));
}

/* The derivative of the stresses' work by the faces at `i`. */
BRINE_INLINE vfloat drag(const brine_block *velocity, const stiffness *stiff, size_t i, int axis) {
    int step = brine_block_stride(axis);
    vfloat own = vblock(&velocity[axis], i, 0);
    vfloat sum = vload(stiff->normal.own + i) * (own - vblock(&velocity[axis], i, step)) +
                 vbeside(&stiff->normal, i, axis, -1) * (own - vblock(&velocity[axis], i, -step));
#pragma GCC unroll 2
    for (int turn = 1; turn < 3; turn++) {
        int other = (axis + turn) % 3;
        const brine_star *edges = &stiff->shear[3 - axis - other];
        sum += vload(edges->own + i) * shear_at(velocity, i, 0, axis, other) -
               vbeside(edges, i, other, 1) *
                   shear_at(velocity, i, brine_block_stride(other), axis, other);
    }
    return sum;
}

static double multiply_tile(void *user, size_t tile) {
    const multiplication *job = user;
    const liquid *self = job->self;
    if (brine_tile_level(liquid_tiles(self), tile) != self->stress_level) {
        for (int axis = 0; axis < 3; axis++)
            brine_cells_fill(job->output[axis], tile, 0);
        return 0;
    }
    stiffness stiff = stiffness_of(self, tile);
    brine_block velocity[3];
    for (int axis = 0; axis < 3; axis++)
        liquid_fill_block(self, &velocity[axis], job->input[axis], tile);
    vfloat dot = {0};
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat mass = vload(self->stress.mass[axis] + cell), result = {0};
            vfloat own = vload(job->input[axis] + cell);
            if (vany(mass > 0))
                result = vwhere(mass > 0, job->mass * mass * own +
                                              job->stress * drag(velocity, &stiff, i, axis));
            vstore(job->output[axis] + cell, result);
            dot = vfma(result, own, dot);
        }
    }
    return vsum(dot);
}

static double multiply(multiplication job) {
    return brine_reduce_tiles(liquid_tiles(job.self), BRINE_SUM, multiply_tile, &job);
}

static double apply(void *user) {
    const liquid *self = user;
    return multiply(
        (multiplication){self, self->stress.solve.direction, self->stress.solve.product, 1, 1});
}

static double scale_tile(void *user, size_t tile) {
    const liquid *self = user;
    vfloat dot = {0};
    for (int axis = 0; axis < 3; axis++) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat residual = vload(self->stress.solve.residual[axis] + cell);
            vfloat result = residual * vload(self->stress.solve.inverse_diagonal[axis] + cell);
            vstore(self->stress.solve.product[axis] + cell, result);
            dot = vfma(result, residual, dot);
        }
    }
    return vsum(dot);
}

static double precondition(void *self) {
    return brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, scale_tile, self);
}

/* Leaves the new velocity in both `velocity` and `diffused`. */
static void keep_solution(void *user, size_t tile) {
    const liquid *self = user;
    for (int axis = 0; axis < 3; axis++) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat velocity =
                vselect(vload(self->stress.mass[axis] + cell) > 0,
                        vload(self->diffused[axis] + cell), vload(self->velocity[axis] + cell));
            vstore(self->velocity[axis] + cell, velocity);
            vstore(self->diffused[axis] + cell, velocity);
        }
    }
}

static bool diffuse_level(liquid *self, brine_error *error) {
    const brine_tiles *tiles = liquid_tiles(self);
    float *const *residual = self->stress.solve.residual, *const *product =
                                                              self->stress.solve.product;

    brine_each_tile(tiles, weigh_tile, self);
    brine_exchange_halos(tiles, self->diffused, 3);
    multiply((multiplication){self, self->diffused, product, 1, 0});
    double scale = brine_cells_length(tiles, product, 3);
    multiply((multiplication){self, self->diffused, residual, 0, -1});
    scale = brine_max(0.01 * scale, brine_min(scale, brine_cells_length(tiles, residual, 3)));
    brine_convergence result = brine_conjugate_gradients(&(brine_system){
        tiles, 3, self->diffused, residual, self->stress.solve.direction, product, apply,
        precondition, self, scale, 10 * self->options->tolerance, MOST_ITERATIONS});
    self->solver.statistics[LIQUID_VISCOSITY_ITERATIONS] += result.iterations;
    if (!isfinite(result.residual))
        return brine_fail(error, "the solve has diverged: the viscous stresses are not finite");
    brine_each_tile(tiles, keep_solution, self);
    return true;
}

BRINE_PHASE(liquid_diffuse) {
    liquid *self = (liquid *)solver;
    brine_each_tile(liquid_tiles(self), stiffen_tile, self);
    brine_solver_exchange(solver, "stress.shear stress.normal");
    for (self->stress_level = solver->state.tiles.coarsest;; self->stress_level--) {
        if (!diffuse_level(self, error))
            return false;
        if (self->stress_level == 0)
            return true;
        brine_graded_grid grids[3];
        for (int axis = 0; axis < 3; axis++)
            grids[axis] = (brine_graded_grid){self->velocity[axis], (brine_site)axis};
        brine_solver_exchange(solver, "velocity");
        brine_bound_level(&solver->state, self->stress_level - 1, grids, 3);
    }
}

BRINE_PHASE(liquid_project_again) {
    return LIQUID(solve_pressure)((liquid *)solver, true, error);
}

BRINE_PHASE(liquid_extrapolate_again) {
    LIQUID(extrapolate_change)((liquid *)solver, ((liquid *)solver)->diffused);
    return true;
}

#define STRESS(member, site)                                                                       \
    { BRINE_GRID(liquid, stress.member, site), .lifetime = BRINE_PHASES }

static const brine_quantity quantities[] = {
    {BRINE_GRID(liquid, viscosity, BRINE_CENTRE), .lifetime = BRINE_SUBSTEP},
    {BRINE_GRID(liquid, diffused, BRINE_STAGGERED), .lifetime = BRINE_PHASES},
    STRESS(mass, BRINE_STAGGERED),
    STRESS(shear, BRINE_CORNER),
    STRESS(normal, BRINE_CENTRE),
    STRESS(solve, BRINE_CENTRE),
    {0},
};

/* Viscosity comes between two projections, so that the weight of a pool at rest is not sheared. */
/* clang-format off */
static const brine_phase phases[] = {
    {"viscosity", liquid_diffuse, .after = "extrapolate",
     .reads = "viscosity surface " LIQUID_BOUNDARY, .writes = "velocity diffused stress",
     .exchanges = "velocity"},
    {"project_again", liquid_project_again, .after = "extrapolate", .timer = "viscosity",
     .reads = "surface " LIQUID_BOUNDARY " " LIQUID_BODIES_READ,
     .writes = "velocity pressure system unknown " LIQUID_BODIES_WRITE,
     .exchanges = "velocity pressure"},
    {"extrapolate_again", liquid_extrapolate_again, .after = "extrapolate", .timer = "viscosity",
     .reads = "diffused surface solid " LIQUID_BOUNDARY, .writes = "velocity change sliding",
     .exchanges = "velocity"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_component liquid_viscosity = {LIQUID_VISCOUS, quantities, phases};
