/* The liquid solver: FLIP or APIC on a MAC grid, after Bridson, Fluid Simulation for Computer
 * Graphics, 2nd edition. Particles carry the velocity, and a level set carries the surface. The two
 * move through one flow, and where they drift apart the particles win. solver.c lists its state and
 * its phases.
 *
 * Distances here are in voxels, each of its own tile's level, and velocities in m/s. A velocity
 * that is not known is NaN. */
#pragma once

#include "brine_levels.h"
#include "brine_linear.h"
#include "brine_rigid.h"

/* Names a function that one of the liquid's kernels shares with another. */
#define LIQUID(name) BRINE_ISA(liquid_##name)

#define LIQUID_FAR 5.0F        /* the level set is clamped to this in the air */
#define LIQUID_UNSAMPLED -1e3F /* the distance to solids, in a new or absent tile */
#define LIQUID_NEAR 4.0F       /* how far the distances to boundaries are measured */
#define LIQUID_USUAL_DEPTH 12  /* of a guided layer */
#define LIQUID_USUAL_EDGE 16
#define LIQUID_LONGEST_HOP 5.0F
#define LIQUID_PARTICLES_RULE 2.0F /* in a narrow band, faces deeper than this ignore particles */
#define LIQUID_PER_CELL 8          /* particles */
#define LIQUID_EVENING 0.25F       /* the share of a bubble's unevenness that a substep removes */

/* The solver's inputs: the node's fields, and then their channels. With bodies, the collider
 * includes them, and a further input tells which is nearest. An adaptive liquid's last is `refine`.
 */
enum {
    LIQUID_INITIAL,
    LIQUID_DOMAIN,
    LIQUID_COLLIDER,
    LIQUID_EMITTER,
    LIQUID_GUIDE,
    LIQUID_SINK,
    LIQUID_FORCE,
    LIQUID_VISCOSITY,
    LIQUID_CURRENT,
    LIQUID_REFERENCE,
    LIQUID_BODIES,
    LIQUID_REFINE,
    LIQUID_DRAFT,
    LIQUID_STATES,                                    /* the node's last */
    LIQUID_VELOCITY_OF = LIQUID_BODIES,               /* plus one of the first five */
    LIQUID_FLUXED = LIQUID_VELOCITY_OF + LIQUID_SINK, /* 1 if the emitter has a flow of its own */
    LIQUID_ATTRIBUTES
};

typedef enum liquid_transfer {
    LIQUID_APIC,
    LIQUID_FLIP,
    LIQUID_POLYPIC
} liquid_transfer;

typedef struct liquid_parameters {
    BRINE_CLOCK_MEMBERS;
    double voxel, gravity[3], density, surface_tension, contact_angle;
    double ambient_density, band;
    int transfer;
    double flip, cfl, capillary_cfl, tolerance;
    bool narrow_band, keep_volume, cohesive, walls, slope;
    double depth, edge, guiding, guiding_size;
    const char *attributes;
    double friction;
    int seed;
    double max_voxel;
} liquid_parameters;

/* The state's numbers. */
enum {
    LIQUID_TARGET,      /* the volume that there should be, in the finest cells */
    LIQUID_INFLOW,      /* cells a second, through emitters */
    LIQUID_STRONGEST,   /* the greatest acceleration of the liquid, besides gravity */
    LIQUID_SOLID_SPEED, /* of the fastest moving boundary */
    LIQUID_LEAD,        /* seconds by which the velocity is ahead of the positions */
};

enum {
    LIQUID_VOLUME,
    LIQUID_DROPLET_VOLUME,
    LIQUID_KINETIC_ENERGY,
    LIQUID_POTENTIAL_ENERGY,
    LIQUID_MOMENTUM,
    LIQUID_TOP_SPEED = LIQUID_MOMENTUM + 3,
    LIQUID_PARTICLES,
    LIQUID_CELLS,
    LIQUID_BYTES,
    LIQUID_PRESSURE_ITERATIONS,
    LIQUID_VISCOSITY_ITERATIONS
};

/* The solver's features, which choose its grids and phases. */
enum {
    LIQUID_GUIDED = 1 << 0,
    LIQUID_RELAXED = 1 << 1, /* all of the guided layer is drawn toward the guide's velocity */
    LIQUID_EMITS = 1 << 2,
    LIQUID_JETS = 1 << 3,   /* its emitter has a flow of its own */
    LIQUID_DRIVEN = 1 << 4, /* the flow is given somewhere, by a guide or an emitter */
    LIQUID_DRAINS = 1 << 5,
    LIQUID_SOLIDS_MOVE = 1 << 6,
    LIQUID_FORCED = 1 << 7,
    LIQUID_VISCOUS = 1 << 8,
    LIQUID_CAPILLARY = 1 << 9,
    LIQUID_IMMERSED = 1 << 10,   /* in an ambient fluid */
    LIQUID_NARROW = 1 << 11,     /* it has particles only near its surface */
    LIQUID_COHESIVE = 1 << 12,   /* particles that stray a little are drawn back */
    LIQUID_AFFINE = 1 << 13,     /* APIC or PolyPIC: particles keep the velocity's gradient */
    LIQUID_POLYNOMIAL = 1 << 14, /* PolyPIC: they keep its mixed derivatives too */
    LIQUID_ACCOMPANIED = 1 << 15,
    LIQUID_TEXTURED = 1 << 16, /* particles carry a reference position */
    LIQUID_COLLIDES = 1 << 17,
    LIQUID_COUPLED = 1 << 18, /* to rigid bodies */
    LIQUID_ADAPTIVE = 1 << 19
};

/* The tables in solver.c and in the components' files say which grids exist, where and when. */
typedef struct liquid {
    brine_solver solver;
    const liquid_parameters *options;
    float deepest;      /* the level set is clamped to this depth */
    int modes;          /* how many derivatives of each component a particle keeps */
    size_t age_column;  /* particles have an age only if there are companions */
    size_t size_column; /* in an adaptive liquid: the voxel, in m, that a particle is a share of */
    size_t inherits_column;  /* holds 1 if a new particle is to take its neighbours' reference */
    size_t attribute_column; /* the first of the attributes, starting with any reference */

    float speed;      /* the greatest along any axis, when the substep starts */
    float bulk_speed; /* that of the liveliest part of the liquid, or of a solid */
    double kick;      /* the seconds for which forces act in this substep; see leapfrog.c */
    int hop;          /* advection goes in hops, of which this is the present one */
    float hop_scale;  /* the finest voxels that a hop moves at 1 m/s */
    double volume;    /* in cells, before it is corrected */

    float *surface; /* the level set */
    float *velocity[3];
    float *pressure;          /* Pa */
    float *solid;             /* the distance to colliders and walls, at the corners */
    float *clearance;         /* the same, at the centres */
    float *padding;           /* how much further the true solid is than that; see solids.c */
    float *solid_velocity[3]; /* of the nearest solid */
    float *bare;  /* the distance to the true face of the collider, without padding or walls */
    float *owner; /* the nearest solid: a rigid body, from 1; or else 0 */
    float *force[3];
    float *fill;             /* the particles' volume, as a share of the cell's */
    float *before[3];        /* the velocity before forces act */
    float *face_fraction[3]; /* the share of each face that is not solid or driven */
    float *loss;             /* the share of each cell that companions took in this substep */
    float *rim; /* 1 where particles have just come from another level, or are missing */

    struct {
        float *velocity[3], *surface;
        float *diffusion[3]; /* that interpolating the velocity has caused, along each axis */
    } advected;
    float *weight[3]; /* of the particles at each face */
    brine_poisson_arrays system;
    float *unknown;    /* the system's solution: pressure times dt / (rho dx), in m/s */
    float *change[3];  /* what the solves added to the velocity, to be extrapolated */
    float *sliding[3]; /* the velocity without what would enter solids */
    struct {
        float *surface, *velocity[3], *pressure;
        float *uncut; /* the surface, where it runs on into solids */
    } output;

    struct {
        /* Negative where the flow is given: in emitters, and outside a guided layer. */
        float *driven;
        float *given[3]; /* the given flow, near where it applies */
        float *pull;     /* how far this substep blends toward the given flow, from 0 to 1 */
        float *emitter, *sink;
    } sources;

    struct {
        float depth, edge; /* of the simulated layer, in the finest voxels */
        float *surface;
        float *inset; /* how far inside the region */
    } guide;
    float *closed; /* the distance to solids or to the guided layer's ends, at the corners */
    struct {
        float *difference[3], *weight;
    } relaxation;
    struct {
        float *mask, *change;
    } composite;

    float *jump;      /* of the unknown across the surface, from surface tension */
    float *laplacian; /* of the level set */

    int stress_level; /* that is being solved for */
    float *viscosity;
    float *diffused[3]; /* the velocity that the viscous solve gives */
    struct {
        float *mass[3];  /* 0 on faces that are not unknowns */
        float *shear[3]; /* the stiffness of the edge along each axis */
        float *normal;   /* the stiffness of the cell's centre */
        struct {
            float *inverse_diagonal[3], *residual[3], *direction[3], *product[3];
        } solve;
    } stress;

    struct {
        float blur;        /* the share of its inertia that reaches a voxel into the liquid */
        float *current[3]; /* at the centres */
        float *wake[3];    /* what the liquid adds to the current */
        float *inner;      /* 1 in all cells but the outermost */
    } ambient;
} liquid;

extern const brine_solver_type liquid_solver;

/* A guide's channel, if it is a draft in a tank: the surface of that tank. */
#define LIQUID_TANK_CHANNEL "draft_tank"

/* Whether the liquid works out an attribute itself, where no input has it as a channel. */
static inline bool liquid_is_tracer(const char *name) {
    return strcmp(name, "age") == 0 || strcmp(name, "vorticity") == 0;
}

/* Expands a liquid that has a draft into one that has a guide. */
const brine_node *liquid_follow_draft(brine_builder *builder, const brine_node *node);
const brine_node *liquid_composite(brine_builder *builder, const brine_node *result);
extern const brine_output liquid_outputs[];

#define LIQUID_EXAMPLE                                                                             \
    "b.liquid { initial = b.plane {} | b.sphere {}, guide = b.plane {}, domain = b.box { size = "  \
    "5 }, voxel = 0.3, edge = 1, states = { b.spray_state {}, b.air_state {}, b.whitewater { air " \
    "= 0.02 * b.sphere {}:mask {}, "                                                               \
    "feature_size = 0.02 } } }"

/* ---- The liquid's own phases, in order ---- */

brine_solver_action liquid_start, liquid_leap, liquid_advect, liquid_particles_to_grid,
    liquid_update_surface, liquid_merge_velocity, liquid_reseed, liquid_apply_forces,
    liquid_project, liquid_extrapolate_velocity, liquid_grid_to_particles, liquid_synchronise,
    liquid_make_outputs;
brine_solver_action liquid_age_particles, liquid_measure_vorticity;
/* Surface tension's, in drops.c. */
brine_solver_action liquid_balance_drops;

bool liquid_pace(brine_solver *solver, double *longest, brine_error *error);

/* ---- What kernels share ---- */

/* What lies in and around a tile. */
typedef struct liquid_motion {
    float reach[3]; /* the furthest that anything there moves along each axis, in a hop */
    float nearest;  /* the least value of the surface */
} liquid_motion;

/* Finds the motions for a hop of `scale` voxels at 1 m/s. The array has one for each tile with its
 * surroundings, and then one for each tile alone. The caller frees it. NULL if out of memory. */
liquid_motion *LIQUID(find_motions)(const liquid *self, float scale);
/* Changes to the tiles that such a hop needs. With `searches`, it adds all that a guide wets. */
bool LIQUID(retile)(liquid *self, float scale, bool searches, brine_error *error);
/* Raises `speed` to the greatest along any axis. Fails if the solve has diverged. */
bool LIQUID(measure_speed)(const liquid *self, double *speed, brine_error *error);
/* Makes the first frame's tiles. Fails if they cannot fit in memory. */
bool LIQUID(first_tiles)(liquid *self, brine_error *error);

bool LIQUID(open_inputs)(liquid *self, brine_error *error);
bool LIQUID(open_solids)(liquid *self, brine_error *error);
bool LIQUID(sample_solids)(const brine_probe *probe);
bool LIQUID(measure_solid_speed)(liquid *self, brine_error *error);
/* Sets the grids that come from the inputs, and the surface in new tiles. */
bool LIQUID(sample_inputs)(liquid *self, brine_error *error);

void LIQUID(apply_sources)(liquid *self);
/* Between hops: makes good what has left the emitters and the guide, and applies the sinks. */
bool LIQUID(refill)(liquid *self, brine_error *error);
void LIQUID(pull_carried)(liquid *self);
void LIQUID(fill_to_grid)(liquid *self);
/* Gives the flow's velocity to particles that have none yet. */
void LIQUID(launch_newborn)(liquid *self);
/* Gives new particles a reference position, interpolated from the particles around them. */
void LIQUID(inherit_references)(liquid *self);
/* The attribute "age" or "vorticity", if the solver is to work it out; or else NULL. */
const brine_particle_attribute *LIQUID(tracer)(const liquid *self, const char *name);
void LIQUID(find_face_fractions)(liquid *self);
/* Extrapolates to the unsolved faces what the solved ones have gained since `base`. */
void LIQUID(extrapolate_change)(liquid *self, float *const base[3]);
/* A second solve in one substep is a correction: it starts from 0 and adds to the pressure. */
bool LIQUID(solve_pressure)(liquid *self, bool corrects, brine_error *error);

/* Splits and merges the particles that are not in leaves. */
void liquid_cross_levels(liquid *self);

/* The rigid bodies' part of one pressure solve. */
typedef struct liquid_bodies liquid_bodies;
/* Adds them to an assembled system. NULL after a failure. */
liquid_bodies *liquid_couple_bodies(liquid *self, bool corrects, brine_poisson *problem,
                                    brine_error *error);
/* Gives them the solution's impulses, and frees `job`. */
void liquid_push_bodies(liquid_bodies *job);
bool liquid_sample_owners(const brine_probe *probe, const float *walls, const float *collider,
                          const float *bare);
/* Keeps the guide out of hulls that are in its rim. */
void liquid_shelter_hulls(const liquid *self, size_t tile);

/* Adds the tiles of an ambient fluid's band. False if out of memory. */
bool LIQUID(want_band)(const liquid *self, const liquid_motion *motions, brine_places *wanted);
/* Sets the ambient fluid's `inner`, and fills new tiles with its current. */
void LIQUID(flood)(liquid *self);
/* Eases the surface toward the particles, which are a bubble's volume. */
void LIQUID(fit_surface)(liquid *self);

BRINE_INLINE bool liquid_is(const liquid *self, unsigned features) {
    return brine_has_features(&self->solver, features);
}

BRINE_INLINE const brine_tiles *liquid_tiles(const liquid *self) {
    return &self->solver.state.tiles;
}

/* A tile's voxel, over the finest. */
BRINE_INLINE float liquid_size(const liquid *self, size_t tile) {
    return brine_tile_size(liquid_tiles(self), tile);
}

BRINE_INLINE float liquid_voxel(const liquid *self, size_t tile) {
    return (float)brine_tile_voxel(&self->solver.state, tile);
}

static inline int liquid_coarsest(const liquid_parameters *options) {
    return options->max_voxel > options->voxel
               ? (int)brine_min(log2(1.001 * options->max_voxel / options->voxel), BRINE_COARSEST)
               : 0;
}

/* Coarse cells would round the edges of a tank, so an adaptive liquid is cut off at its walls as it
 * is sampled. */
static inline bool liquid_is_cut_by_graph(const brine_node *simulation) {
    const liquid_parameters *options = brine_simulation_of(simulation)->parameters;
    return liquid_coarsest(options) && options->walls &&
           !simulation->inputs[LIQUID_DOMAIN]->uniform && simulation->inputs[LIQUID_GUIDE]->uniform;
}

/* The mass of the particles at `i`, over that of their level's own. A droplet that flies through a
 * coarser level has less. */
BRINE_INLINE vfloat liquid_mass(const liquid *self, size_t tile, size_t i) {
    if (!brine_tile_level(liquid_tiles(self), tile))
        return vsplat(1);
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    vfloat size = vload(brine_column(bucket, self->size_column) + i) / liquid_voxel(self, tile);
    return size * size * size;
}

/* Rigid bodies are the last companion. */
static inline brine_solver *liquid_last_companion(const liquid *self) {
    brine_solver *last = self->solver.next;
    while (last->next)
        last = last->next;
    return last;
}

/* The input that has BRINE_BODY_CHANNEL. */
static inline size_t liquid_owner_input(const liquid *self) {
    return LIQUID_ATTRIBUTES + self->solver.state.attribute_count - 1;
}

static inline size_t liquid_refine_input(const liquid *self) {
    return liquid_owner_input(self) + liquid_is(self, LIQUID_COUPLED);
}

/* A guided layer's depth and the width of its rim, in a tile's own voxels. */
BRINE_INLINE float liquid_depth_in(const liquid *self, size_t tile) {
    return fmaxf(self->guide.depth / liquid_size(self, tile), 3);
}

BRINE_INLINE float liquid_edge_in(const liquid *self, size_t tile) {
    return fmaxf(self->guide.edge / liquid_size(self, tile), 2);
}

/* A guided layer's rim, in voxels. */
static inline double liquid_edge(const liquid_parameters *options) {
    return isnan(options->edge) ? LIQUID_USUAL_EDGE : brine_max(options->edge / options->voxel, 2);
}

/* The axis that is nearest to gravity's. */
BRINE_INLINE int liquid_upright_axis(const liquid *self) {
    const double *gravity = self->options->gravity;
    int axis = fabs(gravity[0]) > fabs(gravity[1]) ? 0 : 1;
    return fabs(gravity[2]) > fabs(gravity[axis]) ? 2 : axis;
}

/* The furthest that anything moves in the substep, along an axis. */
BRINE_INLINE double liquid_reach(const liquid *self) {
    return self->speed * self->solver.step / self->solver.state.voxel;
}

BRINE_INLINE double liquid_bulk_reach(const liquid *self) {
    return self->bulk_speed * self->solver.step / self->solver.state.voxel;
}

/* The capillary limit on the substep (Brackbill, Kothe and Zemach, A Continuum Method for Modeling
 * Surface Tension, 1992). It is infinite without surface tension. */
BRINE_INLINE double liquid_capillary_step(const liquid *self) {
    const liquid_parameters *options = self->options;
    return sqrt((options->density + options->ambient_density) * pow(options->voxel, 3) /
                (2 * BRINE_PI * options->surface_tension));
}

/* The jump in the pressure's unknown across a surface with a curvature of 1 / voxel. */
BRINE_INLINE float liquid_jump_scale(const liquid *self) {
    const liquid_parameters *options = self->options;
    double to_unknown = self->kick / (options->density * options->voxel);
    return (float)(to_unknown * options->surface_tension / options->voxel);
}

/* A guided layer is held at its level by its edges, and a bubble by its particles. */
BRINE_INLINE bool liquid_keeps_volume(const liquid *self) {
    return self->options->keep_volume && !liquid_is(self, LIQUID_GUIDED) &&
           !liquid_is(self, LIQUID_IMMERSED) && self->solver.substep > 0;
}

BRINE_INLINE brine_star liquid_star(const liquid *self, float *cells, size_t tile) {
    return brine_star_of(liquid_tiles(self), cells, tile);
}

BRINE_INLINE void liquid_fill_block(const liquid *self, brine_block *block, const float *cells,
                                    size_t tile) {
    brine_block_fill(block, liquid_tiles(self), cells, tile, BRINE_ONE_CELL);
}

/* Exchanges a grid's halo, and extrapolates into its unknown values. */
BRINE_INLINE void liquid_extrapolate(const liquid *self, float *cells, int layers) {
    brine_exchange_halo(liquid_tiles(self), cells);
    brine_extrapolate(liquid_tiles(self), cells, self->solver.state.back_buffer, layers, NULL);
}

/* Empty where a tile and its neighbours are all leaves. */
BRINE_INLINE brine_star liquid_roles(const liquid *self, size_t tile) {
    const brine_state *state = &self->solver.state;
    return state->roles && brine_tile_meets_levels(state, tile)
               ? liquid_star(self, state->roles, tile)
               : (brine_star){0};
}

BRINE_INLINE brine_graded_grid liquid_graded_surface(const liquid *self) {
    return (brine_graded_grid){self->surface, BRINE_CENTRE, self->deepest, LIQUID_FAR};
}

/* These two make an adaptive liquid's levels agree. */
BRINE_INLINE void liquid_join_surface(const liquid *self) {
    if (liquid_is(self, LIQUID_ADAPTIVE))
        brine_join_levels(&self->solver.state, (brine_graded_grid[]){liquid_graded_surface(self)},
                          1);
}

BRINE_INLINE void liquid_join_faces(const liquid *self, float *const faces[3], bool is_stale) {
    brine_graded_grid grids[3];
    for (int axis = 0; axis < 3; axis++)
        grids[axis] = (brine_graded_grid){faces[axis], (brine_site)axis, .is_stale = is_stale};
    if (liquid_is(self, LIQUID_ADAPTIVE))
        brine_join_levels(&self->solver.state, grids, 3);
}

/* The share of a cell that lies on the negative side of a distance from its centre. */
BRINE_INLINE vfloat vinside(vfloat distance) {
    return vclamp(0.5F - distance, 0, 1);
}

/* The same share, weighted by the tent kernel of the particle-to-grid transfer. */
BRINE_INLINE vfloat vfill_of_distance(vfloat distance) {
    vfloat beyond = vmax(1.0F - vabs(distance), vsplat(0)), lesser = 0.5F * beyond * beyond;
    return vselect(distance > 0, lesser, 1.0F - lesser);
}

/* From 0 in the liquid to 1 for a particle this far out of it, which flies freely. */
BRINE_INLINE vfloat vairborne(vfloat surface) {
    return vclamp(vknown_or(surface, vsplat(LIQUID_FAR)) * 2.0F - 1.0F, 0, 1);
}

/* The share of each cell that is taken by particles which have left the surface. */
BRINE_INLINE vfloat liquid_spray(const liquid *self, size_t cell, vfloat surface) {
    return vload(self->fill + cell) * vairborne(surface - 0.25F);
}

BRINE_INLINE vfloat liquid_padding(const liquid *self, size_t cell) {
    return liquid_is(self, LIQUID_COLLIDES) ? vload(self->padding + cell) : vsplat(0);
}

/* Whether it has padding, or may lie on a floor whose padding is all in the tile below. */
BRINE_INLINE bool liquid_has_thin_walls(const liquid *self, size_t tile) {
    int axis = liquid_upright_axis(self);
    size_t below = brine_tile_beside(liquid_tiles(self), tile, axis,
                                     self->options->gravity[axis] > 0 ? 1 : -1);
    return liquid_is(self, LIQUID_COLLIDES) && (brine_cells_exceed(self->padding, tile, 0.01F) ||
                                                brine_cells_exceed(self->padding, below, 1.1F));
}

/* Where two walls meet, the nearer one leaves this share of its room. It matters only in coarse
 * cells. A step away from that wall comes to the distance from the other. */
BRINE_INLINE vfloat liquid_room_in_corners(const liquid *self, size_t cell, vfloat clearance) {
    if (!brine_tile_level(liquid_tiles(self), cell / BRINE_CELLS) || !vany(vabs(clearance) < 0.5F))
        return vsplat(1);
    brine_star around = liquid_star(self, self->clearance, cell / BRINE_CELLS);
    vfloat other = clearance;
    for (int face = 0; face < 6; face++)
        other = vmax(other, vbeside(&around, cell % BRINE_CELLS, face / 2, face % 2 * 2 - 1));
    return vselect(other < clearance + 0.55F, vinside(-other), vsplat(1));
}

/* The share of each cell that is not solid. A thin wall's padding holds liquid too, which is spread
 * over the cells on its own side by a tent kernel, so that the sum is steady as the wall moves. */
BRINE_INLINE vfloat liquid_room(const liquid *self, size_t cell) {
    vfloat clearance = vload(self->clearance + cell);
    return vinside(-clearance) * liquid_room_in_corners(self, cell, clearance) +
           liquid_padding(self, cell) * vmax(1.0F - vabs(clearance), vsplat(0));
}

/* The share of each cell that is taken by the liquid and those particles together. */
BRINE_INLINE vfloat liquid_volume(const liquid *self, size_t cell, vfloat surface) {
    return vinside(surface) * liquid_room(self, cell) + liquid_spray(self, cell, surface);
}

/* What that counts for, in the finest cells. */
BRINE_INLINE vfloat liquid_counted_volume(const liquid *self, size_t cell, vfloat surface) {
    return liquid_volume(self, cell, surface) * vleaf_volume(&self->solver.state, cell);
}

/* Whether all the cells lie so deep in a still solid that nothing reads them. */
BRINE_INLINE bool liquid_is_buried(const liquid *self, size_t cell) {
    return !liquid_is(self, LIQUID_SOLIDS_MOVE) && self->solver.substep > 0 &&
           !vany(vload(self->clearance + cell) > -LIQUID_NEAR);
}

/* Whether cells touch a solid, and have air nearby. */
BRINE_INLINE vint liquid_may_peel(const liquid *self, size_t cell) {
    return (vload(self->clearance + cell) < 1) & (vload(self->surface + cell) > -2.5F);
}

/* Whether the faces at `i` touch a liquid cell. */
BRINE_INLINE vint vis_wet(const brine_star *surface, size_t i, int axis) {
    return (vload(surface->own + i) < 0) | (vbeside(surface, i, axis, -1) < 0);
}

/* Whether the cells at `i` and those on one side belong to the two sides of a thin wall. Its
 * padding should part them, but may not at an edge. The level set then jumps by more than a
 * distance can. */
BRINE_INLINE vint vparts_two_sides(const brine_star *surface, const brine_star *clearance, size_t i,
                                   int axis, int side) {
    vfloat own = vload(surface->own + i), other = vbeside(surface, i, axis, side);
    vfloat room = vmin(vload(clearance->own + i), vbeside(clearance, i, axis, side));
    return (room < 0) & (own * other < 0) & (vabs(own - other) > 2);
}

/* The density between the cells at `i` and those on one side, over the liquid's own. */
BRINE_INLINE vfloat vinertia(const liquid *self, const brine_star *surface, size_t i, int axis,
                             int side) {
    vfloat own = vload(surface->own + i);
    vfloat other = vknown_or(vbeside(surface, i, axis, side), vsplat(LIQUID_FAR));
    vfloat outside =
        vmax((vmax(own, vsplat(0)) + vmax(other, vsplat(0))) / (vabs(own) + vabs(other) + 1e-20F),
             self->ambient.blur * vfill_of_distance(-0.5F * (own + other)));
    return vlerp(vsplat(1),
                 vsplat((float)(self->options->ambient_density / self->options->density)), outside);
}

/* A component of the current, on its faces. */
BRINE_INLINE vfloat vcurrent(const brine_star *current, size_t i, int axis) {
    return vknown_or(vbetween(current, i, axis, -1), vload(current->own + i));
}

/* The fill that evenly spread particles would give, if they ended at the surface. Their kernel has
 * a variance of 1/6, so the fill is lower where the surface bulges. */
BRINE_INLINE vfloat vexpected_fill(const brine_star *surface, size_t i) {
    vfloat own = vload(surface->own + i), bend = vlaplacian(surface, i);
    return vfill_of_distance(own + vknown_or(bend, vsplat(0)) * (1.0F / 12));
}

/* In an ambient fluid there is no reseeding. Instead, crowded cells are given this outflow, in m/s,
 * which evens the particles out and holds each bubble to the volume of its own. */
BRINE_INLINE vfloat liquid_crowding(const liquid *self, const brine_star *surface, size_t i,
                                    size_t cell) {
    if (!self->options->keep_volume || self->solver.substep == 0)
        return vsplat(0);
    vfloat excess = vload(self->fill + cell) - vexpected_fill(surface, i);
    vint counts = vload(surface->own + i) < 0;
    if (liquid_is(self, LIQUID_EMITS))
        counts &= vload(self->sources.emitter + cell) > 1;
    if (liquid_is(self, LIQUID_DRAINS))
        counts &= vload(self->sources.sink + cell) > 1;
    excess = vselect(vload(self->clearance + cell) > 1, excess, vmax(excess, vsplat(0)));
    /* If shorter substeps made it faster, it would shorten them further. */
    double span = brine_max(self->solver.step, 0.15 * sqrt(self->options->voxel / BRINE_GRAVITY));
    return vwhere(counts, vclamp(excess, -0.5F, 2)) *
           (float)(LIQUID_EVENING * self->options->voxel / span);
}

/* The grids that a phase reads to know what closes the faces. */
#define LIQUID_BOUNDARY "clearance face_fraction solid_velocity sources"

/* What else a pressure solve reads and writes, for rigid bodies. */
#define LIQUID_BODIES_READ "owner bare padding before viscosity"
#define LIQUID_BODIES_WRITE "solid_velocity solid_speed"

/* What closes faces, and how it moves. A star that the liquid lacks is empty, and reads as 0. */
typedef struct liquid_boundary {
    brine_star clearance, driven, given[3], motion[3];
} liquid_boundary;

BRINE_INLINE liquid_boundary liquid_boundary_of(const liquid *self, size_t tile) {
    liquid_boundary boundary = {liquid_star(self, self->clearance, tile)};
    if (liquid_is(self, LIQUID_DRIVEN))
        boundary.driven = liquid_star(self, self->sources.driven, tile);
    for (int axis = 0; axis < 3; axis++) {
        if (liquid_is(self, LIQUID_DRIVEN))
            boundary.given[axis] = liquid_star(self, self->sources.given[axis], tile);
        if (liquid_is(self, LIQUID_SOLIDS_MOVE))
            boundary.motion[axis] = liquid_star(self, self->solid_velocity[axis], tile);
    }
    return boundary;
}

/* The next three give values at the faces on one side, -1 or 1, of the cells at `i`. */

BRINE_INLINE vfloat vface_or_zero(const brine_star *star, size_t i, int axis, int side) {
    return star->own ? vbetween(star, i, axis, side) : vsplat(0);
}

/* How much of what closes the faces is a given flow, and not a solid. */
BRINE_INLINE vfloat vdriven_share(const liquid_boundary *boundary, size_t i, int axis, int side) {
    if (!boundary->driven.own)
        return vsplat(0);
    return vinside(vbetween(&boundary->driven, i, axis, side) -
                   vbetween(&boundary->clearance, i, axis, side));
}

/* The boundary's velocity across the faces, blended from the solid's and the given flow. */
BRINE_INLINE vfloat vboundary_velocity(const liquid_boundary *boundary, size_t i, int axis,
                                       int side) {
    return vlerp(vface_or_zero(&boundary->motion[axis], i, axis, side),
                 vface_or_zero(&boundary->given[axis], i, axis, side),
                 vdriven_share(boundary, i, axis, side));
}
