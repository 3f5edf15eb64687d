/* Variational viscosity: the velocity that minimises its change plus the work of viscous stresses,
 * each weighted by the liquid around it. The surface is then free of stress, and a rigid motion has
 * no stress to lose. Solids and driven cells hold the liquid to their own velocity. */
#include "nodes/liquid/liquid.h"

#define LEAST_MASS 1e-3F /* of a face that a stress reaches */

enum {
    MASS = 0,   /* the work arrays; 0 on faces that are no unknowns */
    SHEAR = 3,  /* the stiffness of the edge along each axis, */
    NORMAL = 6, /* and of the centre */
    RESIDUAL,
    DIRECTION = RESIDUAL + 3,
    IMAGE = DIRECTION + 3,
    SOLUTION = IMAGE + 3,
    DIAGONAL = SOLUTION + 3,
    MOST_ITERATIONS = 2000
};

_Static_assert((int)SOLUTION >= LIQUID_WORK, "it must outlast a projection");
_Static_assert(DIAGONAL + 3 <= LIQUID_VISCOUS_WORK, "it needs more work arrays");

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
    double voxel = self->options->voxel;
    float scale = (float)(self->solver.step / (voxel * voxel));
    brine_block surface, clearance, viscosity;
    liquid_fill_block(self, &surface, self->surface, tile);
    liquid_fill_block(self, &clearance, self->clearance, tile);
    liquid_fill_block(self, &viscosity, self->viscosity, tile);
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat normal = vinside(vblock(&surface, i, 0)) * vmax(vblock(&viscosity, i, 0), vsplat(0));
        vstore(self->work[NORMAL] + cell,
               vwhere(vblock(&clearance, i, 0) > -0.5F, 2 * scale * normal));
        BRINE_EACH_AXIS (along)
            vstore(self->work[SHEAR + along] + cell,
                   scale * vinside(around_edge(&surface, i, along)) *
                       vmax(around_edge(&viscosity, i, along), vsplat(0)) *
                       wall_factor(around_edge(&clearance, i, along)));
    }
}

typedef struct stiffness {
    brine_star normal, shear[3];
} stiffness;

static stiffness stiffness_of(const liquid *self, size_t tile) {
    stiffness result = {liquid_star(self, self->work[NORMAL], tile)};
    for (int along = 0; along < 3; along++)
        result.shear[along] = liquid_star(self, self->work[SHEAR + along], tile);
    return result;
}

/* Also makes the first guess, which has the boundaries' velocity on their faces. */
static void weigh_tile(void *user, size_t tile) {
    const liquid *self = user;
    stiffness stiff = stiffness_of(self, tile);
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile);
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    BRINE_EACH_AXIS (axis) {
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        LIQUID_EACH_VECTOR (i, cell, tile) {
            vfloat sum =
                2.0F * (vbetween(&stiff.normal, i, axis, -1) + vbetween(&stiff.shear[a], i, b, 1) +
                        vbetween(&stiff.shear[b], i, a, 1));
            vint is_free =
                (vbetween(&clearance, i, axis, -1) > 0) & (vload(self->open[axis] + cell) > 0);
            vfloat velocity = vload(self->velocity[axis] + cell);
            vfloat mass = vmax(vinside(vbetween(&surface, i, axis, -1)), vsplat(LEAST_MASS));
            vint is_unknown = is_free & (sum > 0);
            vstore(self->work[MASS + axis] + cell, vwhere(is_unknown, mass));
            vstore(self->work[DIAGONAL + axis] + cell, vwhere(is_unknown, 1.0F / (mass + sum)));
            vstore(self->work[SOLUTION + axis] + cell,
                   vselect(is_free, vknown_or(velocity, vsplat(0)),
                           vboundary_velocity(&boundary, i, axis, -1)));
        }
    }
}

/* ---- The matrix ---- */

typedef struct product {
    const liquid *self;
    int input, output;
    float mass, stress; /* factors of the two terms */
} product;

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
    const product *job = user;
    const liquid *self = job->self;
    stiffness stiff = stiffness_of(self, tile);
    brine_block velocity[3];
    for (int axis = 0; axis < 3; axis++)
        liquid_fill_block(self, &velocity[axis], self->work[job->input + axis], tile);
    vfloat dot = {0};
    BRINE_EACH_AXIS (axis) {
        LIQUID_EACH_VECTOR (i, cell, tile) {
            vfloat mass = vload(self->work[MASS + axis] + cell), result = {0};
            vfloat own = vload(self->work[job->input + axis] + cell);
            if (vany(mass > 0))
                result = vwhere(mass > 0, job->mass * mass * own +
                                              job->stress * drag(velocity, &stiff, i, axis));
            vstore(self->work[job->output + axis] + cell, result);
            dot = vfma(result, own, dot);
        }
    }
    return vsum(dot);
}

static double multiply(product job) {
    return brine_reduce_tiles(liquid_tiles(job.self), BRINE_SUM, multiply_tile, &job);
}

static double apply(void *self) {
    return multiply((product){self, DIRECTION, IMAGE, 1, 1});
}

static double scale_tile(void *user, size_t tile) {
    const liquid *self = user;
    vfloat dot = {0};
    for (int axis = 0; axis < 3; axis++) {
        LIQUID_EACH_VECTOR (i, cell, tile) {
            vfloat residual = vload(self->work[RESIDUAL + axis] + cell);
            vfloat result = residual * vload(self->work[DIAGONAL + axis] + cell);
            vstore(self->work[IMAGE + axis] + cell, result);
            dot = vfma(result, residual, dot);
        }
    }
    return vsum(dot);
}

static double precondition(void *self) {
    return brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, scale_tile, self);
}

/* Leaves it in both arrays. */
static void keep_solution(void *user, size_t tile) {
    const liquid *self = user;
    for (int axis = 0; axis < 3; axis++) {
        LIQUID_EACH_VECTOR (i, cell, tile) {
            vfloat velocity = vselect(vload(self->work[MASS + axis] + cell) > 0,
                                      vload(self->work[SOLUTION + axis] + cell),
                                      vload(self->velocity[axis] + cell));
            vstore(self->velocity[axis] + cell, velocity);
            vstore(self->work[SOLUTION + axis] + cell, velocity);
        }
    }
}

/* It comes between two projections, so that the weight of a pool at rest is not sheared. */
bool LIQUID(diffuse)(brine_solver *solver, brine_error *error) {
    liquid *self = (liquid *)solver;
    const brine_tiles *tiles = liquid_tiles(self);
    float **work = self->work;
    if (!self->viscosity || solver->substep == 0)
        return true;
    for (int i = 0; i < DIAGONAL + 3; i++)
        brine_cells_fill(work[i], 0, 0);
    brine_each_tile(tiles, stiffen_tile, self);
    liquid_share(self, work + SHEAR, 4);
    brine_each_tile(tiles, weigh_tile, self);
    liquid_share(self, work + SOLUTION, 3);
    multiply((product){self, SOLUTION, IMAGE, 1, 0});
    double scale = BRINE_ISA(brine_cells_length)(tiles, work + IMAGE, 3);
    multiply((product){self, SOLUTION, RESIDUAL, 0, -1});
    scale = brine_max(0.01 * scale,
                      brine_min(scale, BRINE_ISA(brine_cells_length)(tiles, work + RESIDUAL, 3)));
    brine_convergence result = BRINE_ISA(brine_conjugate_gradients)(&(brine_system){
        tiles, 3, work + SOLUTION, work + RESIDUAL, work + DIRECTION, work + IMAGE, apply,
        precondition, self, scale, 10 * self->options->tolerance, MOST_ITERATIONS});
    solver->statistics[LIQUID_VISCOSITY_ITERATIONS] += result.iterations;
    if (!isfinite(result.residual))
        return brine_fail(error, "the solve has diverged: the viscous stresses are not finite");
    brine_each_tile(tiles, keep_solution, self);
    liquid_share(self, self->velocity, 3);
    if (!LIQUID(solve_pressure)(self, true, error))
        return false;
    LIQUID(extend_change)(self, work + SOLUTION);
    return true;
}
