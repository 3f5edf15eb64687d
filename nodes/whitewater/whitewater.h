/* Bubbles and foam, as one set of particles. Bubbles rise through the water and stir it; at the top
 * they become foam, which rides the surface until it bursts or is drawn under again.
 *
 * * At a length scale l, a particle stands for l^3 bubbles that are l times smaller. The outline is
 * that of Wretborn et al., 2022, as Pahi describes it; docs/papers.md tells which parts are our
 * own. */
#pragma once

#include "brine_methods.h"
#include "engine/base/power_law.h"

#define WHITEWATER(name) BRINE_ISA(whitewater_##name)

#define WHITEWATER_CLOSE_UP 0.001   /* m: the smallest radius at a length scale of 1 */
#define WHITEWATER_LARGEST_FOAM 2.5 /* smallest radii */
#define WHITEWATER_VOXEL 20         /* smallest radii */

/* The solver's inputs. The node has the first six, and then its region and its view. */
enum {
    WHITEWATER_WATER,
    WHITEWATER_AIR,
    WHITEWATER_COVER,
    WHITEWATER_COLLIDER,
    WHITEWATER_LIFE,
    WHITEWATER_DRIFT,
    WHITEWATER_SURFACE, /* the water, with its gradient */
    WHITEWATER_VELOCITY,
    WHITEWATER_INPUTS
};

#define WHITEWATER_SOLID ((brine_solid){WHITEWATER_COLLIDER})

typedef struct whitewater_parameters {
    BRINE_CLOCK_MEMBERS;
    double feature_size, size_ratio, exponent, voxel, gravity[3];
    bool two_way;
    double guiding, stiffness, cohesion, mutual_drag, drag, life_spread;
    int budget, seed;
} whitewater_parameters;

/* The particles' columns. */
enum {
    WHITEWATER_RADIUS = BRINE_OWN_COLUMNS, /* m; 0 marks one that is to be removed */
    WHITEWATER_AGE,
    WHITEWATER_IS_FOAM,
    WHITEWATER_WEAR,     /* the share of the mean life that it has spent as foam */
    WHITEWATER_CROWDING, /* the share of the surface around it that foam covers */
    WHITEWATER_FLOW,     /* three: the velocity of what carried it in the last substep */
    WHITEWATER_TRAVEL =
        WHITEWATER_FLOW + 3, /* three: how far it has gone as foam, along x and z, in metres */
    WHITEWATER_COLUMNS = WHITEWATER_TRAVEL + 3
};

/* The state's numbers. */
enum {
    WHITEWATER_THINNED /* the share of the emission that the budget holds back */
};

enum {
    WHITEWATER_BUBBLE_COUNT,
    WHITEWATER_FOAM_COUNT,
    WHITEWATER_AIR_VOLUME,
    WHITEWATER_FOAM_AREA,
    WHITEWATER_ITERATIONS
};

/* The solver's features. Bubbles move the water in one of two ways, or not at all. */
enum {
    WHITEWATER_PERTURBS = 1 << 0, /* a perturbation of its own */
    WHITEWATER_LIFTS = 1 << 1     /* a force on the liquid that leads it */
};

typedef struct whitewater {
    brine_solver solver;
    const whitewater_parameters *options;
    double scale;             /* the length scale */
    brine_power_law sizes[2]; /* of bubbles, and of foam */
    float *wanted[2];         /* the share of each cell to be filled by bubbles, and by foam */

    brine_perturbation perturbation; /* of the water; with LIFTS, only its pushes exist */
} whitewater;

/* As in brine_coupling. */
const brine_node *whitewater_output(brine_builder *builder, const brine_solver_frames *frames,
                                    const char *name);

/* ---- The phases of a substep, in order ---- */

brine_solver_action whitewater_move, whitewater_emit;

/* ---- Parts of the phases ---- */

/* Adds a particle with a random radius. `at` is in voxels from the tile's corner. */
bool WHITEWATER(add)(const brine_probe *probe, const float at[3], uint64_t id, bool is_foam);
/* Gives a tile's particles from `first` on the water's velocity, and removes the misplaced. */
bool WHITEWATER(launch)(const brine_probe *probe, size_t first);
/* Foam from `first` on that is too large breaks into new particles, and is marked for removal. */
bool WHITEWATER(shatter_large)(const brine_probe *probe, size_t first);

static inline brine_bucket *whitewater_bucket(const whitewater *self, size_t tile) {
    return &self->solver.state.particles.buckets[tile];
}
