/* The wave-curve solver, after Skrivan et al. (2020). Each curve is a wavefront that lies on the
 * water, and stands for a stripe of ripples. Its points run along normal x direction.
 *
 * Within a frame the points are one array, in order. Between frames they are the state's particles,
 * whose ids keep that order. */
#pragma once

#include "brine_solver.h"
#include "engine/base/waves.h"

#define FRONT_GROWING 0.25F /* seconds for which a curve that the flow has raised gains energy */

#define FRONTS_SEASON (1.0 / 24) /* seconds between sowings, whatever the frame rate */

enum {
    FRONTS_WATER,
    FRONTS_EMISSION,
    FRONTS_COLLIDER,
    FRONTS_EMITTER,
    FRONTS_INITIAL,
    FRONTS_VELOCITY,
    FRONTS_EARLIER, /* the velocity, a frame before */
    FRONTS_INPUTS
};

typedef struct fronts_parameters {
    BRINE_CLOCK_MEMBERS;
    double min_wavelength, max_wavelength, steepness, least_steepness, crests, spacing;
    double layers, threshold, rate, viscosity;
    int bands, budget, seed;
} fronts_parameters;

/* The state's numbers. */
enum {
    FRONTS_LEAST, /* the steepness below which points go; the budget raises it */
    FRONTS_STRAIN /* the RMS rate at which the flow changes wavevectors, in 1/s */
};

typedef struct front_point {
    double position[3];
    float velocity[3], normal[3]; /* of the water */
    float direction[3], wavenumber, phase;
    float action;      /* for each unit of area and of density; negative once the point is dead */
    float radius;      /* of the stripe */
    float gravity;     /* as the water's surface feels it */
    float age, growth; /* the second is of the squared steepness, in 1/s */
    float strain;      /* its squared share in FRONTS_STRAIN */
    bool is_last;      /* of its curve */
} front_point;

typedef BRINE_ARRAY(front_point) front_points;

typedef struct fronts {
    brine_solver solver;
    const fronts_parameters *options;
    front_points points, spare;
    bool has_warned;
    double lag; /* seconds from the earlier velocity to the present one */
} fronts;

extern const brine_solver_type brine_fronts_solver;

brine_solver_action brine_fronts_transport, brine_fronts_raise, brine_fronts_ring,
    brine_fronts_resample;

/* Adds the curves of the input 'initial'. */
brine_solver_action brine_fronts_start;

/* Once in a run. */
void brine_fronts_warn_of_budget(fronts *self);

/* ---- Runs of up to BRINE_CELLS points ---- */

typedef struct front_run {
    const fronts *self;
    brine_probe probe;
    front_point *points;
    size_t count;
} front_run;

typedef bool front_run_action(const front_run *run);
bool brine_fronts_each_run(const fronts *self, front_point *points, size_t count,
                           front_run_action *act, brine_error *error);

/* Puts them on the water, and turns their directions into its plane. Those that are over a radius
 * from it, on its walls or in a collider die. */
bool brine_fronts_land(const front_run *run);

/* At a point, a step along its direction, and a step along its curve. */
typedef struct front_flow {
    brine_samples samples[3];
    brine_triples velocity[3];
} front_flow;

bool brine_fronts_sample_flow(const front_run *run, front_flow *flow);

/* The rate at which the velocity along `of` changes along `along`: 0 is the point's direction, and
 * 1 is its curve's. */
float brine_front_shear(const front_point *point, const front_flow *flow, size_t i, int of,
                        int along);

/* ---- One point ---- */

static inline float front_dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void front_normalise(float a[3]) {
    float scale = 1 / sqrtf(front_dot(a, a) + 1e-30F);
    for (int axis = 0; axis < 3; axis++)
        a[axis] *= scale;
}

static inline void front_tangent(const front_point *point, float tangent[3]) {
    const float *a = point->normal, *b = point->direction;
    tangent[0] = a[1] * b[2] - a[2] * b[1];
    tangent[1] = a[2] * b[0] - a[0] * b[2];
    tangent[2] = a[0] * b[1] - a[1] * b[0];
}

/* Toward its tangent. */
static inline void front_turn(front_point *point, float radians) {
    float tangent[3], cosine = cosf(radians), sine = sinf(radians);
    front_tangent(point, tangent);
    for (int axis = 0; axis < 3; axis++)
        point->direction[axis] = cosine * point->direction[axis] + sine * tangent[axis];
}

static inline bool front_is_alive(const front_point *point) {
    return point->action >= 0;
}

static inline float front_wavelength(const front_point *point) {
    return (float)(2 * BRINE_PI) / point->wavenumber;
}

/* How far apart the flow is sampled, and so the filter's width. */
static inline float front_step(const front_point *point) {
    return front_wavelength(point) / 4;
}

static inline float front_frequency(const front_point *point) {
    float k = point->wavenumber;
    return sqrtf(k * (point->gravity + (float)BRINE_CAPILLARITY * k * k));
}

static inline float front_group_speed(const front_point *point) {
    float k = point->wavenumber;
    return (point->gravity + (float)(3 * BRINE_CAPILLARITY) * k * k) / (2 * front_frequency(point));
}

/* The action of a squared steepness of 1. */
static inline float front_unit_action(const front_point *point) {
    float k = point->wavenumber;
    return front_frequency(point) / (2 * k * k * k);
}

/* Squared, and counting what it has yet to gain. */
static inline float front_promise(const front_point *point) {
    return point->action / front_unit_action(point) +
           point->growth * (float)brine_max(FRONT_GROWING - point->age, 0);
}

static inline float front_wrap(float phase) {
    return phase - (float)(2 * BRINE_PI) * floorf(phase * (float)(0.5 / BRINE_PI) + 0.5F);
}

static inline double front_distance(const front_point *a, const front_point *b) {
    return brine_length((double[]){b->position[0] - a->position[0], b->position[1] - a->position[1],
                                   b->position[2] - a->position[2]});
}

/* A point with no energy yet, of a wave that travels along `heading` from +x on level water. */
static inline front_point front_point_of(const fronts *self, double wavelength, float heading) {
    return (front_point){.normal = {0, 1, 0},
                         .direction = {cosf(heading), 0.1F, sinf(heading)},
                         .wavenumber = (float)(2 * BRINE_PI / wavelength),
                         .radius = (float)(self->options->crests * wavelength / 2),
                         .gravity = (float)BRINE_GRAVITY};
}
