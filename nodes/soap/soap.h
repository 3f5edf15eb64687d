/* Soap foam as bubbles joined by springs, after Harder and Mangnall, "Bubbles and Foam in
 * Partysaurus Rex". Each substep copies them into flat arrays, finds their
 * springs and the surfaces that they may touch, takes some Verlet steps, and copies them back.
 *
 * Lengths are in voxels, which are sized from the largest bubble. */
#pragma once

#include "brine_solver.h"
#include "brine_stencil.h"
#include "engine/spatial/neighbours.h"
#include "nodes/soap/springs.h"

/* The solver's inputs. Scum has those up to the force. */
enum {
    SOAP_BUBBLES,
    SOAP_WATER,
    SOAP_COLLIDER,
    SOAP_SINK,
    SOAP_DROPS,
    SOAP_FORCE,
    SOAP_WIND,
    SOAP_NODE_INPUTS,
    SOAP_WATER_VELOCITY = SOAP_NODE_INPUTS,
    SOAP_COLLIDER_VELOCITY,
    SOAP_INPUTS
};

enum {
    SOAP_RADIUS = BRINE_OWN_COLUMNS, /* m; 0 marks a bubble that is to go */
    SOAP_MEMORY,                     /* of its springs to larger bubbles */
    SOAP_SLOTS = 12 /* each is 0, or the bits of the other's name and a soap_state */
};

/* ---- What foam and scum share ---- */

static inline bool soap_has(const brine_solver *solver, size_t input) {
    return !brine_solver_node(solver, input)->uniform;
}

bool SOAP(open_inputs)(brine_solver *solver, double time, brine_error *error);
/* Makes the first frame's particles, with the bubbles' other attributes after the solver's own
 * columns. A voxel is `scale` of the largest radius. */
bool SOAP(take_bubbles)(brine_solver *solver, double scale, brine_error *error);
/* Marks those whose centres are inside a surface. */
bool SOAP(mark_inside)(const brine_probe *probe, size_t input);
/* Removes those that are marked or in the sink, and puts the rest in their tiles. */
bool SOAP(settle)(brine_solver *solver, brine_error *error);
/* Marks those that drops have passed through in the substep, and counts them. */
bool SOAP(burst)(brine_solver *solver, double fragility, double *count, brine_error *error);

/* Points are numbered through the tiles in order. */
typedef struct soap_index {
    size_t *starts; /* by tile, and then their count */
    brine_neighbours near;
    float *radii; /* m, in sorted order */
    double widest, mean;
} soap_index;

/* It must be released even if this fails. */
bool SOAP(index_build)(soap_index *index, const brine_state *state, brine_error *error);
void SOAP(index_release)(soap_index *index);

/* In radii: a bubble may be squeezed this near to a collider, and keep its side. */
#define SOAP_CORE 0.05F
#define SOAP_SOLID ((brine_solid){SOAP_COLLIDER, SOAP_COLLIDER_VELOCITY})

/* clang-format off */
#define SOAP_SHARED_INPUTS(water_flags) \
    {"bubbles", BRINE_GEOMETRY, \
     "On the first frame. They need a radius, and keep their other attributes.", BRINE_UNSAMPLED}, \
    {"water", BRINE_FLOAT, "A surface that they float on, and whose velocity carries them.", \
     BRINE_UNSAMPLED | (water_flags), BRINE_NOWHERE}, \
    {"collider", BRINE_FLOAT | BRINE_GEOMETRY, \
     "Solids, whose velocity they take on contact: a surface or a mesh.", \
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_SOLID, BRINE_NOWHERE}, \
    {"sink", BRINE_FLOAT, "Removes the bubbles that enter it.", BRINE_UNSAMPLED | BRINE_OPTIONAL, \
     BRINE_NOWHERE}, \
    {"drops", BRINE_GEOMETRY, \
     "Points with a velocity and perhaps a radius, which burst the bubbles that they pass through.", \
     BRINE_UNSAMPLED | BRINE_OPTIONAL}

#define SOAP_FRAGILITY_PARAMETER(record) \
    {BRINE_PARAMETER(record, fragility, BRINE_NUMBER), \
     .doc = "The chance that a bubble bursts when a drop hits it.", .initial = {1}, .maximum = 1}
/* clang-format on */

/* For `expand`. */
static inline const brine_node *soap_expand(brine_builder *builder, const brine_node *node,
                                            const brine_solver_type *type) {
    const brine_node *inputs[SOAP_INPUTS];
    for (size_t i = 0; i < SOAP_NODE_INPUTS; i++)
        inputs[i] = i < node->input_count ? node->inputs[i] : brine_make_number(builder, 0);
    inputs[SOAP_WATER_VELOCITY] = brine_make_channel(builder, inputs[SOAP_WATER], "velocity");
    inputs[SOAP_COLLIDER_VELOCITY] = brine_make_channel(builder, inputs[SOAP_COLLIDER], "velocity");
    return brine_make_stored_points(
        builder, brine_make_simulation(builder, node, type, inputs, SOAP_INPUTS), 0);
}

/* ---- Foam ---- */

typedef struct soap_parameters {
    BRINE_CLOCK_MEMBERS;
    double rest, snap, relaxation, gravity[3], drag, damping, friction, fragility;
    int steps, iterations;
} soap_parameters;

typedef struct soap_spring {
    uint32_t small : 30, state : 2;
    uint32_t large;
    float rest;
} soap_spring;

/* A surface near a bubble, as a plane that moves. */
typedef struct soap_touch {
    vquad normal, velocity; /* per second; their last lanes are 0 */
    float offset;           /* the distance of the point 0, at the substep's end */
    float radius, rest;     /* the bubble's, and how far from the surface it settles */
    uint32_t bubble;
} soap_touch;

/* Of a tile's bubbles. A spring is with its larger one. */
typedef struct soap_bonds {
    BRINE_ARRAY(soap_spring) springs;
    BRINE_ARRAY(soap_touch) touches;
    double closed, snapped;
    float slip; /* the square of the greatest speed across any of these */
} soap_bonds;

/* The state's numbers. */
enum {
    SOAP_SLIP, /* m/s */
    SOAP_MEAN_RADIUS
};

#define SOAP_PERIOD 32.0F /* of the flat positions, which keeps them precise anywhere */

typedef struct soap {
    brine_solver solver;
    const soap_parameters *options;

    /* These last for a substep. */
    soap_index index;
    soap_bonds *bonds; /* by tile */
    vquad *now;        /* positions, whose last lanes are 0 */
    vquad *before;     /* a step ago */
    vquad *kicks;      /* what forces and the wind add to a step's move */
    uint32_t *names;   /* hashes of the ids, whose lowest two bits are 0 */
    uint32_t (*memories)[SOAP_SLOTS];
    int steps;
    float step;                /* s */
    float relaxation, damping; /* for steps of that length */
} soap;

/* Where a tile's corner is, among the flat positions. */
static inline vquad soap_corner(const brine_tiles *tiles, size_t tile) {
    brine_coordinate at = tiles->places[tile];
    return 8.0F * (vquad){(float)(at.x & 3), (float)(at.y & 3), (float)(at.z & 3)};
}

static inline float soap_dot(vquad a, vquad b) {
    vquad parts = a * b;
    return parts[0] + parts[1] + parts[2];
}

brine_solver_action soap_flatten, soap_find_springs, soap_find_touches, soap_move, soap_remember;
/* The greatest speed, in m/s, between a surface and bubbles that may meet it in this frame. */
bool SOAP(closing_speed)(brine_solver *solver, double *speed, brine_error *error);
void SOAP(release_flat)(soap *self);
