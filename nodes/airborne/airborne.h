/* The airborne states of water, after section 4.2 of Stomakhin et al., Pahi: A Unified Water
 * Pipeline and Toolset, 2023. Spray breaks off the bulk and breaks up into mist, the air drags
 * both, and both fall back into the bulk. They are one solver and one set of particles, which runs
 * as a liquid's companion or on any surface with a velocity. */
#pragma once

#include "brine_methods.h"
#include "engine/geometry/split.h"

#define AIRBORNE(name) BRINE_ISA(airborne_##name)

#define AIRBORNE_PARCEL 0.31017525  /* voxels: the radius of an eighth of a cell */
#define AIRBORNE_FASTEST_SLIP 10.0F /* m/s: a faster flow of air drags a surface no harder */

/* The inputs of the states' nodes. Their thresholds come first. */
enum {
    SPRAY_AGE, /* these six are in the order of a parcel's measures */
    SPRAY_DEPTH,
    SPRAY_CLEARANCE,
    SPRAY_SPEED,
    SPRAY_FILL,
    SPRAY_GRADIENT,
    SPRAY_WHERE,
    SPRAY_RETURN_AGE,
    SPRAY_RETURN_DEPTH,
    SPRAY_INITIAL,
    SPRAY_INPUTS
};

enum {
    MIST_AGE,
    MIST_CLEARANCE,
    MIST_NEIGHBOURS,
    MIST_SPEED,
    MIST_WHERE,
    MIST_INITIAL,
    MIST_INPUTS
};

/* The solver's inputs. */
enum {
    AIRBORNE_WATER,
    AIRBORNE_COLLIDER,
    AIRBORNE_REGION, /* a mask */
    AIRBORNE_DRAIN,  /* a surface, which removes what enters it */
    AIRBORNE_VELOCITY,
    AIRBORNE_EARLIER, /* the velocity a frame before; 0 in a liquid */
    AIRBORNE_SOLID_VELOCITY,
    AIRBORNE_MOTION, /* the velocity of the nearer of the water and the collider */
    AIRBORNE_WIND,
    AIRBORNE_SPRAY,
    AIRBORNE_MIST = AIRBORNE_SPRAY + SPRAY_INPUTS,
    AIRBORNE_INPUTS = AIRBORNE_MIST + MIST_INPUTS
};

#define AIRBORNE_SOLID ((brine_solid){AIRBORNE_COLLIDER, AIRBORNE_SOLID_VELOCITY})

typedef struct spray_parameters {
    BRINE_SPLIT_MEMBERS;
    double jitter, cohesion, mutual_drag, life;
    int budget, seed;
} spray_parameters;

typedef struct mist_parameters {
    BRINE_SPLIT_MEMBERS;
    double radius;
    bool collisions;
} mist_parameters;

typedef struct air_parameters {
    bool two_way;
    enum {
        AIR_PHYSICAL,
        AIR_PAHI
    } preset;
    double drag_scale, degree, surface_drag, density, viscosity;
} air_parameters;

typedef struct airborne_parameters {
    BRINE_CLOCK_MEMBERS;
    double voxel, gravity[3], density, rate;
    bool has_spray, has_mist, has_air;
    bool pools; /* drops at rest return to the bulk where there is none */
    spray_parameters spray;
    mist_parameters mist;
    air_parameters air;
} airborne_parameters;

/* The particles' columns. */
enum {
    AIRBORNE_RADIUS = BRINE_OWN_COLUMNS, /* m; 0 marks one that is to be removed */
    AIRBORNE_AGE,                        /* in its present state */
    AIRBORNE_IS_SPRAY,
    AIRBORNE_CROWDING,
    AIRBORNE_NEIGHBOURS,
    AIRBORNE_RESTS, /* 1 if it lies on a collider, and may gather there into new bulk */
    AIRBORNE_GAIN   /* three: the velocity that gravity and drag add in this substep */
};

/* The state's numbers. */
enum {
    AIRBORNE_LOST /* m^3 that has drained or outlived its life */
};

enum {
    AIRBORNE_COUNT, /* the statistics of spray, and then of mist */
    AIRBORNE_VOLUME,
    AIRBORNE_MOMENTUM,
    AIRBORNE_EACH_STATE = AIRBORNE_MOMENTUM + 3,
    AIRBORNE_LOST_VOLUME = 2 * AIRBORNE_EACH_STATE,
    AIRBORNE_AIR_SPEED,
    AIRBORNE_AIR_ITERATIONS
};

/* The solver's features. */
enum {
    AIRBORNE_MOVES_AIR = 1 << 0,
    AIRBORNE_IN_LIQUID = 1 << 1 /* as its companion */
};

typedef struct airborne {
    brine_solver solver;
    const airborne_parameters *options;
    double split_share; /* scales the pieces in a split: it falls from 1 to 0 at the budget */
    double lag;         /* seconds from the earlier velocity to the present one */

    brine_perturbation air;
    float *shedding; /* about the share of each cell that has lately become spray */
    float *kick[3];  /* the velocity that a liquid is to gain in its next substep */
} airborne;

static inline bool airborne_moves_air(const airborne *self) {
    return brine_has_features(&self->solver, AIRBORNE_MOVES_AIR);
}

extern const brine_solver_type airborne_solver;
extern const brine_joiner airborne_joiner;

/* As in brine_coupling. */
const brine_node *airborne_output(brine_builder *builder, const brine_solver_frames *frames,
                                  const char *name);

/* ---- The phases of a substep ---- */

brine_solver_action airborne_begin, airborne_prepare, airborne_press_spray, airborne_atomise,
    airborne_drag, airborne_collide, airborne_move, airborne_exchange, airborne_finish;
brine_solver_action AIRBORNE(fly), AIRBORNE(land);
bool airborne_want_resting(const brine_solver *solver, brine_places *wanted);

/* ---- The bulk, which is a liquid or a field ---- */

typedef struct airborne_bulk {
    /* Adds the tiles of its surface. */
    bool (*want)(const airborne *self, brine_places *wanted, brine_error *error);
    bool (*shed)(const brine_probe *probe);
    /* These two are optional. `absorb` takes in the drops that have landed in each cell: their
     * volume, as a share of the cell's, and that volume times their velocity. */
    bool (*absorb)(const brine_probe *probe, float *volume, brine_triples momentum);
    void (*account)(airborne *self, double gained); /* once a substep, in m^3 */
} airborne_bulk;

extern const airborne_bulk AIRBORNE(liquid_bulk), AIRBORNE(field_bulk);

static inline const airborne_bulk *airborne_bulk_of(const airborne *self) {
    return self->solver.leader ? &AIRBORNE(liquid_bulk) : &AIRBORNE(field_bulk);
}

/* The frame that speeds are judged in: the wind's, if that is the same everywhere. Any other wind
 * may be air that the water itself has dragged along. */
static inline const double *airborne_frame(const brine_solver *solver) {
    static const double still[3] = {0};
    const brine_node *wind = brine_solver_node(solver, AIRBORNE_WIND);
    return wind->uniform ? wind->value : still;
}

static inline float airborne_speed(const brine_solver *solver, float x, float y, float z) {
    const double *frame = airborne_frame(solver);
    return (float)brine_length((const double[]){x - frame[0], y - frame[1], z - frame[2]});
}

/* Turns the parcels that pass the thresholds into spray, and marks them as taken. */
bool AIRBORNE(shed_parcels)(const brine_probe *probe, brine_parcels *parcels);

/* ---- Splitting ---- */

typedef struct airborne_drop {
    double position[3], radius;
    float velocity[3];
    uint64_t seed;
} airborne_drop;

typedef struct airborne_fragments {
    brine_pieces pieces;
    brine_samples samples;
    brine_triples velocity; /* the flow at each piece, which the caller sets */
} airborne_fragments;

/* The pieces stay within `clearance` of the drop, and so on its side of any collider. */
void AIRBORNE(break_up)(const airborne *self, const airborne_drop *drop, double clearance,
                        bool to_spray, airborne_fragments *fragments);
/* Adds the fragments to the tile, with the drop's momentum. */
bool AIRBORNE(add_fragments)(const brine_probe *probe, const airborne_drop *drop, bool to_spray,
                             airborne_fragments *fragments);
bool AIRBORNE(add)(const brine_probe *probe, const airborne_drop *drop, bool is_spray);

/* ---- Parts of the phases ---- */

/* Pushes the tile's particles from `first` on out of the colliders. */
bool AIRBORNE(leave_colliders)(const brine_probe *probe, size_t first);
/* The air's velocity at the tile's centres. */
bool AIRBORNE(sample_air)(const brine_probe *probe, brine_triples velocity);

/* Clears `holds` where a value is not above its threshold; with a `sign` of -1, not below. */
bool AIRBORNE(require)(const brine_probe *probe, size_t threshold, const brine_samples *samples,
                       const float *values, float sign, bool *holds);

static inline brine_bucket *airborne_bucket(const brine_probe *probe) {
    return &probe->solver->state.particles.buckets[probe->tile];
}

static inline void airborne_remove_marked(const brine_probe *probe) {
    brine_bucket_remove_marked(&probe->solver->state.particles, airborne_bucket(probe), 0,
                               AIRBORNE_RADIUS);
}

static inline double airborne_volume(double radius) {
    return 4 * BRINE_PI / 3 * radius * radius * radius;
}
