/* Two-way coupling of a liquid with a companion's rigid bodies, inside its pressure solve (Batty,
 * Bertails and Bridson, A Fast Variational Framework for Accurate Solid-Fluid Coupling, 2007).
 *
 * A six-vector has a linear part and then an angular one, along the world's axes and about the
 * body's centre of mass. All is in SI units, and is the same on every rank. */
#ifndef BRINE_RIGID_H
#define BRINE_RIGID_H

#include "brine_solver.h"

/* The channel of a companion's solid that tells which body is nearest, counting from 1. */
#define BRINE_BODY_CHANNEL " body"

/* What acts on a body in a substep. Its velocity changes by `impulse` over the sum of its own
 * inertia and this one, so a drag or a spring that adds to both is implicit. */
typedef struct brine_load {
    double inertia[6][6], impulse[6];
} brine_load;

typedef struct brine_body {
    double centre[3];
    double velocity[6];
    double radius; /* of a sphere about the centre that holds it; 0 if it is not a solid */
    double volume, lift_arm[3]; /* what it displaces when it is all under water, and where */
    double mobility[6][6];      /* its change in velocity for an impulse of the pressure */

    /* The liquid sets these before each `kick`. */
    brine_load load; /* its part besides the pressure */
    double wetted[6]
                 [6]; /* the integral of the square of the six-vector normal, over the wet area */
} brine_body;

typedef struct brine_rigid_coupling {
    /* The bodies as a live surface, with their velocity and BRINE_BODY_CHANNEL. */
    const brine_node *(*solid)(brine_builder *builder, const brine_node *simulation);
    brine_body *(*bodies)(const brine_solver *solver, size_t *count);
    /* Just before the pressure solve: applies all other forces for `seconds`, and sets each
     * mobility. */
    bool (*kick)(brine_solver *solver, double seconds, brine_error *error);
    /* Marks those cells of one of the liquid's tiles that a hull keeps the sea out of. */
    void (*shelter)(const brine_solver *solver, size_t tile, bool is_dry[BRINE_CELLS]);
} brine_rigid_coupling;

/* The six-vector of a push along `direction`, at `arm` from the centre. Its dot product with a
 * body's velocity is the speed of that point along that direction. */
static inline void brine_lever(const double arm[3], const double direction[3], double lever[6]) {
    memcpy(lever, direction, 3 * sizeof *lever);
    brine_cross(arm, direction, lever + 3);
}

static inline double brine_dot6(const double a[6], const double b[6]) {
    return brine_dot(a, b) + brine_dot(a + 3, b + 3);
}

static inline void brine_add6(double sum[6], const double added[6], double factor) {
    for (int i = 0; i < 6; i++)
        sum[i] += factor * added[i];
}

/* Adds a matrix, which is left unchanged, times a vector. */
static inline void brine_add_product6(double sum[6], double matrix[6][6], const double vector[6],
                                      double factor) {
    for (int i = 0; i < 6; i++)
        sum[i] += factor * brine_dot6(matrix[i], vector);
}

static inline void brine_add_square6(double sum[6][6], const double vector[6], double factor) {
    for (int i = 0; i < 6; i++)
        brine_add6(sum[i], vector, factor * vector[i]);
}

static inline void brine_point_velocity(const double velocity[6], const double arm[3],
                                        double result[3]) {
    brine_cross(velocity + 3, arm, result);
    for (int c = 0; c < 3; c++)
        result[c] += velocity[c];
}

static inline void brine_load_push(brine_load *load, const double arm[3], const double impulse[3]) {
    double lever[6];
    brine_lever(arm, impulse, lever);
    brine_add6(load->impulse, lever, 1);
}

/* Ties a mass to a point of the body. It was moving at `slip` relative to that point. */
static inline void brine_load_tie(brine_load *load, const double arm[3], double mass,
                                  const double slip[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double lever[6];
        brine_lever(arm, (double[]){axis == 0, axis == 1, axis == 2}, lever);
        brine_add_square6(load->inertia, lever, mass);
        brine_add6(load->impulse, lever, mass * slip[axis]);
    }
}

#endif
