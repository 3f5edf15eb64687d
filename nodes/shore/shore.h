/* The shore solver's state. It is a MAC grid in plan: depths at the centres of a sheet's cells, and
 * depth-averaged velocities on their faces. scheme.h has the equations. */
#pragma once

#include "brine_sheets.h"
#include "brine_stencil.h"

#define SHORE_STILL_WIDTH 1e4 /* m: a filter that leaves only a sea's level and its current */

/* The simulation's inputs. The node's own come first. */
enum {
    SHORE_SEA,
    SHORE_BED,
    SHORE_REGION,
    SHORE_INITIAL,
    SHORE_EMITTER,
    SHORE_RAIN,
    SHORE_MANNING,
    SHORE_THRESHOLD,
    SHORE_SEA_VELOCITY,
    SHORE_INITIAL_VELOCITY,
    SHORE_EMITTER_VELOCITY,
    SHORE_INPUTS
};

enum {
    SHORE_HAS_SEA = 1 << 0,
    SHORE_EMITS = 1 << 1,
    SHORE_RAINS = 1 << 2,
    SHORE_DIRECTED = 1 << 3
};

/* The state's numbers. */
enum {
    SHORE_LOWEST, /* the region's heights */
    SHORE_HIGHEST,
    SHORE_DEEPEST,     /* under the still sea; 0 without one */
    SHORE_FLOOR,       /* the depth below which a bed is not followed */
    SHORE_EDGE,        /* the rim's width */
    SHORE_WIDTH,       /* the filter that leaves the long waves, which are simulated */
    SHORE_CALM_UNTIL,  /* the time from which those rise */
    SHORE_LONG_WAVES,  /* their RMS height, */
    SHORE_FREQUENCY,   /* their mean frequency in rad/s, */
    SHORE_PHASE_SPEED, /* and their speed in the sea itself */
    SHORE_SHORT_WAVES, /* the RMS height of the rest */
    SHORE_HEADING,     /* the long waves' mean direction, as x and z; short if they spread */
    SHORE_DRIFT = SHORE_HEADING + 2, /* how far a river's foam has gone on average, as x and z */
    SHORE_NUMBERS = SHORE_DRIFT + 2
};

enum {
    SHORE_VOLUME,
    SHORE_WET_AREA,
    SHORE_BREAKING_AREA,
    SHORE_TOP_SPEED,
    SHORE_CELLS,
    SHORE_FILTER_WIDTH
};

typedef struct shore_breaker {
    double at[3], frame, period, direction, height;
} shore_breaker;

typedef struct shore_parameters {
    BRINE_CLOCK_MEMBERS;
    double cell, edge, max_depth, settle, foam_life, drying;
    bool walls;
    brine_rows breakers;
} shore_parameters;

/* The wave that is sent in for a breaker. */
typedef struct shore_wave {
    double entry[2],
        heading[2]; /* where its middle crosses the region's boundary, and its course */
    double time;    /* at which its crest does */
    double run;     /* m from there to its place */
    double amplitude, frequency, speed;
    double breaking_time, breaking_depth;
} shore_wave;

typedef struct shore {
    brine_solver solver;
    const shore_parameters *options;
    float deepest;                   /* water, at the substep's start */
    double uncarried;                /* seconds of this frame by which `carried` is behind */
    double drift_speed[2], slipping; /* of the foam's pattern in this frame, in m/s and 1/s */
    shore_wave *waves;               /* one for each breaker; NULL until they are planned */

    float *bed; /* its height */
    float *depth;
    float *velocity[2];
    float *flux[2];       /* m^2/s through each face, in the last substep */
    float *pressure;      /* non-hydrostatic, integrated over the depth and divided by density */
    float *pressure_rate; /* half a substep earlier */
    float *breaking;      /* 1 on a breaking front, and falling off around it and after it */
    float *manning, *threshold, *rain;
    float *next[7];

    struct {
        float *level, *velocity[2]; /* the level is -infinity where there is none */
    } emitter;

    struct {
        float *mask;         /* 1 inside the rim, falling to 0 at the boundary */
        float *damping[2];   /* 1/s, along each axis */
        float *place[2];     /* across the region, from -1 to 1 between the rims */
        float *surplus[2];   /* the depth over the sea's that has come along each axis */
        float *flux[2];      /* the sea's, now */
        float *flux_rate[2]; /* which goes on to the frame's end at this rate */
        float *drift;        /* m/s of surplus that no flux accounts for */
        float *still;        /* the depth under the sea without its waves */
    } rim;

    /* The sea at the frame's end, at the centres. */
    struct {
        float *still, *waves;
        float *steady_flux[2], *flux[2];
    } sea;

    struct {
        float *foam, *travel[2];
        float *shear; /* its gradient is the surface's velocity, less the mean over the depth */
    } carried;
    float *wetness;

    struct {
        float *change, *calm, *surface_velocity[3], *bed_velocity[3], *travel[3];
    } output;
} shore;

static inline const brine_tiles *shore_tiles(const shore *self) {
    return &self->solver.state.tiles;
}

static inline double shore_number(const shore *self, int which) {
    return self->solver.state.numbers[which];
}

static inline brine_interval shore_heights(const shore *self) {
    return (brine_interval){shore_number(self, SHORE_LOWEST), shore_number(self, SHORE_HIGHEST)};
}

/* Where the region's outline is read. */
static inline double shore_middle(const shore *self) {
    return (shore_number(self, SHORE_LOWEST) + shore_number(self, SHORE_HIGHEST)) / 2;
}

static inline double shore_first_time(const shore *self) {
    return brine_setup_frame_time(&self->solver.setup,
                                  self->options->start - self->options->preroll);
}

/* A height or a depth, in steps of 4 microns. Such beds and depths add up to a level that is exact,
 * so a lake feels no force from rounding. */
static inline float shore_rounded(double metres) {
    return (float)(nearbyint(metres * 0x1p18) * 0x1p-18);
}

static inline bool shore_is_rim(const shore *self, size_t tile) {
    return !self->options->walls && brine_cells_below(self->rim.mask, tile, 1);
}

/* The rim's damping in 1/s, a share of the way out through it. It starts two cells in, so that the
 * sea is known on both sides of every face that it acts on. A long wave that crosses the rim once
 * keeps e^-7 of its height. */
static inline double shore_damping(const shore *self, double share) {
    double edge = shore_number(self, SHORE_EDGE), width = edge - 2 * self->options->cell;
    double speed =
        sqrt(BRINE_GRAVITY * brine_max(shore_number(self, SHORE_DEEPEST), self->options->cell));
    return 21 * speed / width * pow(brine_max(1 - (1 - share) * edge / width, 0), 2);
}

/* ---- ground.c ---- */

/* Replaces each sample's y with the height of the sea, as its width filters that. */
bool shore_probe_sea(const brine_probe *probe, brine_samples *samples);
/* Likewise, of the bed. */
bool shore_probe_bed(const brine_probe *probe, brine_samples *samples);
/* Opens all but the sea, which hold still until the first frame. */
bool shore_open_ground(shore *self, brine_error *error);
/* Samples those of them that can have changed; or all. */
bool shore_sample_ground(shore *self, bool is_first, brine_error *error);

/* ---- sea_state.c: these set the numbers from SHORE_LONG_WAVES to SHORE_HEADING ---- */

bool shore_measure_sea(shore *self, brine_error *error);
/* Once in a frame, from fewer samples. */
bool shore_follow_sea(shore *self, brine_error *error);

/* ---- Phases ---- */

brine_solver_action shore_survey, shore_plan_breakers, shore_go_back, shore_update_ground,
    shore_sample_sea, shore_aim_rim, shore_fill, shore_balance_pressure, shore_check_water,
    shore_accelerate, shore_conserve, shore_carry, shore_make_outputs;
bool shore_pace(brine_solver *solver, double *longest, brine_error *error);

extern const brine_solver_type shore_solver;
