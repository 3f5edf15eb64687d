/* The liquid solver. Particles carry the velocity, and a level set carries the surface. The two
 * move through one flow, and where they drift apart the particles win.
 *
 * Distances here are in voxels, and velocities in m/s. A velocity that is not known is NaN. */
#pragma once

#include "engine/solve/linear.h"
#include "engine/solve/solver.h"

#define LIQUID(name) BRINE_ISA(brine_liquid_##name)

#define LIQUID_FAR 5.0F        /* as far as the level set measures into the air */
#define LIQUID_UNSAMPLED -1e3F /* of solids, in a tile that is new or absent */
#define LIQUID_PER_CELL 8      /* particles */
#define LIQUID_EVENING 0.25F   /* the share of a bubble's unevenness that a substep removes */

/* The solver's inputs: the node's own, and then channels of those. */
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
    LIQUID_STATES,                                    /* the node's last */
    LIQUID_VELOCITY_OF = LIQUID_STATES,               /* plus one of the first five */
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
} liquid_parameters;

/* The state's numbers. */
enum {
    LIQUID_TARGET,      /* the volume that there should be, in cells */
    LIQUID_INFLOW,      /* cells a second, through emitters */
    LIQUID_STRONGEST,   /* of the forces on the liquid, besides gravity */
    LIQUID_SOLID_SPEED, /* of the fastest moving boundary */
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

enum {
    LIQUID_WORK = 8,
    LIQUID_VISCOUS_WORK = 22
};

typedef struct liquid {
    brine_solver solver;
    const liquid_parameters *options;
    bool has[LIQUID_ATTRIBUTES]; /* which inputs were given, or are not 0 */
    float depth, edge;           /* of a guided layer */
    float deepest;               /* as far as the level set measures inwards */
    bool is_narrow;              /* it has particles only near its surface */
    bool is_cohesive;            /* particles that stray a little are drawn back */
    int modes;                   /* for each component, besides its value */
    size_t age_column;           /* only its states need the particles' ages; or else this is 0 */
    size_t heir_column; /* 1 if it was born among others; this is 0 unless they carry a reference */
    size_t attribute_column; /* the reference comes first */

    float speed;     /* the greatest along any axis, when the substep starts */
    float blur;      /* the share of an ambient fluid's inertia that reaches a voxel inside */
    int hop;         /* within it */
    float hop_scale; /* the voxels that a hop moves at 1 m/s */
    double volume;   /* in cells, before it is corrected */

    /* Arrays marked ? are NULL unless an input needs them. */
    float *surface; /* NaN in absent tiles */
    float *velocity[3];
    float *pressure;  /* Pa */
    float *solid;     /* the distance to colliders and walls, at the corners */
    float *clearance; /* the same, at the centres */
    float *driven;  /* ? negative where the flow is given: in emitters and outside a guided layer */
    float *guide;   /* ? */
    float *inset;   /* ? how far inside a guided region */
    float *emitter; /* ? */
    float *sink;    /* ? */
    float *pull;    /* ? how much of the way to the given flow this substep goes */
    float *given[3];                  /* ? that flow, at the centres, where it is near */
    float *motion[3];                 /* ? the nearest solid's velocity, likewise */
    float *force[3];                  /* ? at the centres */
    float *viscosity;                 /* ? */
    float *current[3];                /* ? of an ambient fluid, at the centres */
    float *wake[3];                   /* ? what the liquid adds to that, on the faces */
    float *inner;                     /* ? with one, 1 in all cells but the outermost */
    float *fill;                      /* the particles' volume, as a share of the cell's */
    float *before[3];                 /* the velocity before forces act */
    float *open[3];                   /* the share of each face that is not solid or driven */
    float *work[LIQUID_VISCOUS_WORK]; /* only the first LIQUID_WORK, unless it is viscous */
} liquid;

/* ---- The phases of a substep, in order ---- */

brine_solver_action LIQUID(advect), LIQUID(splat), LIQUID(update_surface), LIQUID(merge_velocity),
    LIQUID(reseed), LIQUID(apply_forces), LIQUID(project), LIQUID(complete_velocity),
    LIQUID(diffuse), LIQUID(gather), LIQUID(keep_wake), LIQUID(turn_references);

/* ---- Their parts ---- */

extern const brine_solver_type LIQUID(solver);

/* What lies in and around a tile. */
typedef struct liquid_outlook {
    float reach[3]; /* the furthest that anything there moves along each axis, in a hop */
    float nearest;  /* the least value of the surface */
} liquid_outlook;

/* One for each tile, for a hop of `scale` voxels at 1 m/s; and after those, one for each tile
 * without its surroundings. The caller frees them. NULL if out of memory. */
liquid_outlook *LIQUID(survey)(const liquid *self, float scale);
/* The tiles for such a hop. With `searches`, also all that a guide wets. */
bool LIQUID(retile)(liquid *self, float scale, bool searches, brine_error *error);
/* In a tile, along an axis. It is infinite if a particle's is not a number. */
float LIQUID(top_speed)(const liquid *self, size_t tile, size_t axis);
/* The first tiles; or a refusal, if they cannot fit in memory. */
bool LIQUID(first_tiles)(liquid *self, brine_error *error);

bool LIQUID(open_inputs)(liquid *self, brine_error *error);
/* Sets the arrays from `solid` to `viscosity`, and the surface in new tiles. */
bool LIQUID(sample_inputs)(liquid *self, brine_error *error);
/* Sets the surface and `before`. */
bool LIQUID(sample_initial)(liquid *self, brine_error *error);

void LIQUID(apply_sources)(liquid *self);
/* Between hops: makes good what has left the emitters and the guide, and applies the sinks. */
bool LIQUID(refill)(liquid *self, brine_error *error);
void LIQUID(pull_carried)(liquid *self);
void LIQUID(splat_fill)(liquid *self);
/* Gives the flow's velocity to particles that have none yet. */
void LIQUID(launch_newborn)(liquid *self);
/* Gives the newborn what the reference is between the particles around them. */
void LIQUID(inherit_references)(liquid *self);
void LIQUID(open_faces)(liquid *self);
/* Extends to the other faces what the solved ones have gained since `base`. */
void LIQUID(extend_change)(liquid *self, float *const base[3]);
void LIQUID(guide_flow)(liquid *self);
/* A second solve in one substep is a correction: it starts from 0 and adds to the pressure. */
bool LIQUID(solve_pressure)(liquid *self, bool corrects, brine_error *error);
/* Sets a work array to the curvature, in 1 / voxels, times `scale`. */
void LIQUID(find_tension)(liquid *self, float scale, float **cells);
void LIQUID(export)(liquid *self);

/* For an ambient fluid. This adds the tiles of its band; false if out of memory. */
bool LIQUID(want_band)(const liquid *self, const liquid_outlook *outlooks, brine_places *wanted);
/* Sets `inner`, and the velocity in new tiles. */
void LIQUID(flood)(liquid *self);
/* Eases the surface toward the particles, which are a bubble's volume. */
void LIQUID(fit_surface)(liquid *self);

/* ---- Shared by kernels ---- */

BRINE_INLINE const brine_tiles *liquid_tiles(const liquid *self) {
    return &self->solver.state.tiles;
}

/* The furthest that anything moves in the substep, along an axis. */
BRINE_INLINE double liquid_reach(const liquid *self) {
    return self->speed * self->solver.step / self->solver.state.voxel;
}

/* The longest that surface tension allows; infinite if there is none. */
BRINE_INLINE double liquid_capillary_step(const liquid *self) {
    const liquid_parameters *options = self->options;
    return sqrt((options->density + options->ambient_density) * pow(options->voxel, 3) /
                (2 * BRINE_PI * options->surface_tension));
}

/* A guided layer is held at its level by its edges, and a bubble by its particles. */
BRINE_INLINE bool liquid_keeps_volume(const liquid *self) {
    return self->options->keep_volume && !self->guide && !self->inner && self->solver.substep > 0;
}

BRINE_INLINE brine_star liquid_star(const liquid *self, float *cells, size_t tile) {
    return brine_star_of(liquid_tiles(self), cells, tile);
}

BRINE_INLINE void liquid_fill_block(const liquid *self, brine_block *block, const float *cells,
                                    size_t tile) {
    BRINE_ISA(brine_block_fill)(block, liquid_tiles(self), cells, tile, BRINE_ONE_CELL);
}

BRINE_INLINE void liquid_share(const liquid *self, float *const *cells, int count) {
    for (int i = 0; i < count; i++)
        if (cells[i])
            brine_tiles_share(liquid_tiles(self), cells[i]);
}

/* Steps `at` through a tile's places in the arrays, and `i` through those in the tile. */
#define LIQUID_EACH_VECTOR(i, at, tile)                                                            \
    for (size_t i = 0, at = (tile)*BRINE_CELLS; i < BRINE_CELLS;                                   \
         i += BRINE_LANES, at += BRINE_LANES)

/* The share of a cell that lies on the negative side of a distance from its centre. */
BRINE_INLINE vfloat vinside(vfloat distance) {
    return vclamp(0.5F - distance, 0, 1);
}

/* The same under the tent kernel that particles are splatted with. */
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

/* ... and by those and the liquid together. */
BRINE_INLINE vfloat liquid_volume(const liquid *self, size_t cell, vfloat surface) {
    return vinside(surface) * vinside(-vload(self->clearance + cell)) +
           liquid_spray(self, cell, surface);
}

/* Whether cells touch a solid, and have air nearby. */
BRINE_INLINE vint liquid_may_peel(const liquid *self, size_t cell) {
    return (vload(self->clearance + cell) < 1) & (vload(self->surface + cell) > -2.5F);
}

/* Whether the faces at `i` touch a liquid cell. */
BRINE_INLINE vint vis_wet(const brine_star *surface, size_t i, int axis) {
    return (vload(surface->own + i) < 0) | (vbeside(surface, i, axis, -1) < 0);
}

/* The density between the cells at `i` and those on one side, over the liquid's own. */
BRINE_INLINE vfloat vinertia(const liquid *self, const brine_star *surface, size_t i, int axis,
                             int side) {
    vfloat own = vload(surface->own + i);
    vfloat other = vknown_or(vbeside(surface, i, axis, side), vsplat(LIQUID_FAR));
    vfloat outside =
        vmax((vmax(own, vsplat(0)) + vmax(other, vsplat(0))) / (vabs(own) + vabs(other) + 1e-20F),
             self->blur * vfill_of_distance(-0.5F * (own + other)));
    return vlerp(vsplat(1),
                 vsplat((float)(self->options->ambient_density / self->options->density)), outside);
}

/* A component of the current, on its faces. */
BRINE_INLINE vfloat vcurrent(const brine_star *current, size_t i, int axis) {
    return vknown_or(vbetween(current, i, axis, -1), vload(current->own + i));
}

/* What the particles' fill would be if they were even, and ended at the surface. Their kernel has a
 * variance of 1/6, so it reads less where that bulges. */
BRINE_INLINE vfloat vexpected_fill(const brine_star *surface, size_t i) {
    vfloat own = vload(surface->own + i), bend = {0};
    BRINE_EACH_AXIS (axis)
        bend += (vbeside(surface, i, axis, -1) - own) + (vbeside(surface, i, axis, 1) - own);
    return vfill_of_distance(own + vknown_or(bend, vsplat(0)) * (1.0F / 12));
}

/* In an ambient fluid, particles are never added or removed to even them out. This outflow from a
 * cell, in m/s, does that, and so holds each bubble to the volume of its own particles. */
BRINE_INLINE vfloat liquid_crowding(const liquid *self, const brine_star *surface, size_t i,
                                    size_t cell) {
    if (!self->options->keep_volume || self->solver.substep == 0)
        return vsplat(0);
    vfloat excess = vload(self->fill + cell) - vexpected_fill(surface, i);
    vint counts = vload(surface->own + i) < 0;
    if (self->emitter)
        counts &= vload(self->emitter + cell) > 1;
    if (self->sink)
        counts &= vload(self->sink + cell) > 1;
    excess = vselect(vload(self->clearance + cell) > 1, excess, vmax(excess, vsplat(0)));
    /* If shorter substeps made it faster, it would shorten them further. */
    double span = brine_max(self->solver.step, 0.15 * sqrt(self->options->voxel / BRINE_GRAVITY));
    return vwhere(counts, vclamp(excess, -0.5F, 2)) *
           (float)(LIQUID_EVENING * self->options->voxel / span);
}

/* What closes faces, and how it moves. A star that the liquid lacks is all NULL. */
typedef struct liquid_boundary {
    brine_star clearance, driven, given[3], motion[3];
} liquid_boundary;

BRINE_INLINE liquid_boundary liquid_boundary_of(const liquid *self, size_t tile) {
    liquid_boundary boundary = {liquid_star(self, self->clearance, tile)};
    if (self->driven)
        boundary.driven = liquid_star(self, self->driven, tile);
    for (int axis = 0; axis < 3; axis++) {
        if (self->driven)
            boundary.given[axis] = liquid_star(self, self->given[axis], tile);
        if (self->motion[0])
            boundary.motion[axis] = liquid_star(self, self->motion[axis], tile);
    }
    return boundary;
}

/* These are at the faces on one side of the cells at `i`, -1 or 1, along an axis. */

BRINE_INLINE vfloat vface_or_zero(const brine_star *star, size_t i, int axis, int side) {
    return star->own ? vbetween(star, i, axis, side) : vsplat(0);
}

/* How much of what closes them is a given flow, and not a solid. */
BRINE_INLINE vfloat vdriven_share(const liquid_boundary *boundary, size_t i, int axis, int side) {
    if (!boundary->driven.own)
        return vsplat(0);
    return vinside(vbetween(&boundary->driven, i, axis, side) -
                   vbetween(&boundary->clearance, i, axis, side));
}

/* The velocity across them, of the two together. */
BRINE_INLINE vfloat vboundary_velocity(const liquid_boundary *boundary, size_t i, int axis,
                                       int side) {
    return vlerp(vface_or_zero(&boundary->motion[axis], i, axis, side),
                 vface_or_zero(&boundary->given[axis], i, axis, side),
                 vdriven_share(boundary, i, axis, side));
}
