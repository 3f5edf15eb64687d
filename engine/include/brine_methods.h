/* Whole methods that a solver may use as its phases. */
#ifndef BRINE_METHODS_H
#define BRINE_METHODS_H

#include "brine_linear.h"
#include "brine_solver.h"

/* ---- Two-way coupling of particles with the water or the air around them ----
 *
 * The unknown is only the perturbation: the velocity that they add to a given flow. So with no
 * particles, that flow is exactly as it was. The water's surface and the colliders are walls, and
 * where the tiles end it is open. */

typedef struct brine_perturbation {
    brine_solver *solver;
    size_t water, collider, flow; /* indices among the solver's inputs */
    size_t motion; /* the input with the walls' velocity; 0 if they move with the flow */
    bool is_air;
    double fading; /* 1/s */
    float still;   /* m/s: a tile that moves less, and has no source near, is dropped */
    float fastest; /* m/s, along any axis */
    bool (*is_source)(const brine_solver *solver, size_t tile);

    float *push[3];     /* the velocity that particles added in this substep, at the centres */
    float *velocity[3]; /* the perturbation */
    float *room, *potential, *source, *advected[3], *passing[3];
    brine_poisson_arrays system;
} brine_perturbation;

/* A perturbation's rows of a state table, and its two phases. `title` names its output or timer. */
/* clang-format off */
#define BRINE_PERTURBATION_STATE(record, field, features, title) \
    {BRINE_GRID(record, field.push, BRINE_CENTRE), .lifetime = BRINE_DERIVED, .needs = (features)}, \
    {BRINE_GRID(record, field.velocity, BRINE_STAGGERED), .needs = (features), .output = (title), \
     .codec = BRINE_HALVES, .on_demand = true}, \
    {BRINE_GRID(record, field.room, BRINE_CENTRE), .lifetime = BRINE_PHASES, .needs = (features), \
     .background = NAN}, \
    {BRINE_GRID(record, field.potential, BRINE_CENTRE), .lifetime = BRINE_PHASES, .needs = (features)}, \
    {BRINE_GRID(record, field.source, BRINE_CENTRE), .lifetime = BRINE_PHASES, .needs = (features)}, \
    {BRINE_GRID(record, field.advected, BRINE_STAGGERED), .lifetime = BRINE_PHASES, .needs = (features)}, \
    {BRINE_GRID(record, field.passing, BRINE_CENTRE), .lifetime = BRINE_PHASES, .needs = (features)}, \
    {BRINE_GRID(record, field.system, BRINE_CENTRE), .lifetime = BRINE_PHASES, .needs = (features)}

#define BRINE_PERTURBATION_PHASES(field, features, title, advect, project) \
    {"advect_" #field, advect, .needs = (features), .timer = (title), \
     .writes = #field ".push " #field ".velocity " #field ".room " #field ".potential " \
               #field ".source " #field ".advected " #field ".passing"}, \
    {"project_" #field, project, .needs = (features), .timer = (title), \
     .reads = #field ".room " #field ".source", \
     .writes = #field ".velocity " #field ".potential " #field ".system"}
/* clang-format on */

/* The two phases call these. The projection adds its iterations to `iterations`. */
BRINE_API bool brine_perturbation_advect(brine_perturbation *self, brine_error *error);
BRINE_API bool brine_perturbation_project(brine_perturbation *self, double *iterations,
                                          brine_error *error);

/* Adds the tiles that the perturbation needs. False if out of memory. */
BRINE_API bool brine_perturbation_want(const brine_perturbation *self, brine_places *wanted);
/* Adds the tiles where any of `pushes` is not 0. False if out of memory. */
BRINE_API bool brine_want_pushed(const brine_tiles *tiles, float *const pushes[3],
                                 brine_places *wanted);

/* The perturbation around one tile. */
typedef struct brine_perturbation_blocks {
    bool is_on;
    brine_block blocks[3];
} brine_perturbation_blocks;

/* Unless `is_on`, the blocks read as 0. */
BRINE_INLINE void brine_perturbation_fill(brine_perturbation_blocks *blocks,
                                          const brine_perturbation *self, bool is_on, size_t tile) {
    blocks->is_on = is_on;
    for (int axis = 0; is_on && axis < 3; axis++)
        brine_block_fill(&blocks->blocks[axis], &self->solver->state.tiles, self->velocity[axis],
                         tile, BRINE_ONE_CELL);
}

/* `where` is in voxels from the tile's corner. */
BRINE_INLINE vvec3 vperturbation(const brine_perturbation_blocks *blocks, vvec3 where) {
    vfloat at[] = {where.x, where.y, where.z}, parts[3] = {{0}};
    for (int axis = 0; blocks->is_on && axis < 3; axis++)
        parts[axis] = vinterpolate(&blocks->blocks[axis], at, (brine_site)axis, BRINE_ONE_CELL);
    return (vvec3){parts[0], parts[1], parts[2]};
}

/* ---- SPH: pressure, cohesion and viscosity between particles of many sizes. A particle's mass is
 * its area or its volume, and two interact within twice the sum of their radii. ---- */

typedef struct brine_sph {
    brine_solver *solver;
    int dimensions; /* 2 for particles that lie on a surface, or 3 */
    /* The particles' columns. Radii are in metres, and 2 voxels at most. */
    size_t radius, takes_part;
    size_t crowding;   /* set to the share of the space around that they fill */
    size_t neighbours; /* set to how many it interacts with; 0 if there is no such column */

    double smallest;      /* m: about the least radius */
    float packed;         /* the crowding at which pressure starts */
    double squared_sound; /* m^2/s^2 */
    double cohesion;      /* m/s^2 */
    double viscosity;     /* 1/s */
} brine_sph;

/* Applies one substep of the SPH forces to the particles' velocities. */
BRINE_API bool brine_sph_press(const brine_sph *sph, brine_error *error);

/* ---- Migration for particles of which many leave their tile at once ---- */

/* Runs `move` on each tile, and copies the particles that leave it straight to their new buckets.
 * The new tiles cover all that is within `margin` voxels of a particle. When many particles change
 * tile, this is several times quicker than brine_state_settle. It is only for solvers on one rank.
 */
BRINE_API bool brine_state_regroup(brine_state *state, brine_tile_attempt *move, void *user,
                                   float margin, brine_error *error);

#endif
