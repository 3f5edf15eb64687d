/* Smoke that is far finer than the gas which carries it, after Wrenninge et al., Capturing Thin
 * Features in Smoke Simulations. Bare particles hold its mass, and a sparse grid shows it. The gas
 * is a companion with a coarse grid of its own.
 *
 * Distances are in each solver's own voxels, and a mass of 1 fills a voxel with a density of 1. */
#pragma once

#include "brine_methods.h"

#define SMOKE(name) BRINE_ISA(smoke_##name)

/* The node's inputs. Both solvers have them all, and then two channels. */
enum {
    SMOKE_INITIAL,
    SMOKE_EMISSION,
    SMOKE_COLLIDER,
    SMOKE_DOMAIN,
    SMOKE_WIND,
    SMOKE_FORCE,
    SMOKE_EXPANSION,
    SMOKE_FLOW,
    SMOKE_EMISSION_VELOCITY,
    SMOKE_COLLIDER_VELOCITY,
    SMOKE_INPUTS
};

#define SMOKE_SOLID ((brine_solid){SMOKE_COLLIDER, SMOKE_COLLIDER_VELOCITY})

typedef struct smoke_parameters {
    BRINE_CLOCK_MEMBERS;
    double voxel;
    int detail, particles;
    double buoyancy[3], diffusion, fading, smoothing, faintest, flip, cfl;
} smoke_parameters;

/* ---- The smoke ---- */

enum {
    SMOKE_MASS = BRINE_BARE_COLUMNS /* a column */
};

/* The state's numbers. */
enum {
    SMOKE_SPEED, /* m/s: the greatest along any axis, in the last substep */
    SMOKE_EMITTED,
    SMOKE_REMOVED
};

/* What a substep does to a tile. */
typedef struct smoke_plan {
    float moves[3][27]; /* of its corners, and of the points halfway between them */
    float speed, strain;
    double emitted, removed;
} smoke_plan;

typedef struct smoke {
    brine_solver solver;
    const smoke_parameters *options;
    smoke_plan *plans;    /* by tile */
    brine_box source_box; /* beyond which nothing is emitted */

    float *density;
    float *room;   /* the distance to the collider when `density` was splatted; or NULL */
    float *crowd;  /* the particles in a voxel, by their weights; NaN in absent tiles */
    float *change; /* the mass that each particle gains; if negative, the share it loses */
    float *births; /* the mass that goes to new particles */
} smoke;

/* Sets the plans' moves, speeds and strains. */
bool SMOKE(plan)(smoke *self, brine_error *error);
/* Sets the change and the births: from the initial density, or from the source and diffusion. */
brine_solver_action smoke_find_effects;

/* Leaves the density, without its grain, in the array `change`. */
void SMOKE(polish)(smoke *self);

/* What happens to a tile's particles, in order. */
void SMOKE(take_changes)(smoke *self, size_t tile);
void SMOKE(split_and_merge)(smoke *self, size_t tile);
void SMOKE(seed)(smoke *self, size_t tile);
bool SMOKE(move)(smoke *self, size_t tile, int worker, brine_error *error);

/* ---- The gas ---- */

typedef struct smoke_gas {
    brine_solver solver;
    const smoke_parameters *options;
    float *velocity[3];
    float *before[3]; /* the same, before forces act */
    float *potential; /* of the last projection */
    float *room;      /* the distance to the collider; NaN in absent tiles */
    float *density;   /* the smoke's mean */
    float *source;    /* the outflow that the projection is to make good */
    float *weight[3]; /* of the particles at each face */
    struct {
        float *kick[3];    /* the velocity that a cell gains in the substep */
        float *pull;       /* the share of its own velocity that it loses */
        float *passing[3]; /* the collider's velocity, negated */
    } forces;
    brine_poisson_arrays system;
} smoke_gas;

brine_solver_action smoke_move_gas, smoke_gas_to_grid, smoke_grid_to_gas;
