/* What a kind of solver provides, and what it is given while it runs. Stepping, the cache and the
 * outputs are the same for all kinds. */
#pragma once

#include "engine/bridge/vdb.h"
#include "engine/eval/snapshot.h"
#include "engine/nodekit/fields.h"
#include "engine/solve/state.h"
#include "engine/solve/warnings.h"

enum {
    BRINE_MAX_STATISTICS = 96,
    BRINE_MAX_EXPORTS = 12, /* of a leader and its companions together */
    BRINE_MAX_COMPANIONS = 4,
    BRINE_LAST_FRAME = 10000000
};

/* A solver's parameters start with these. */
#define BRINE_CLOCK_MEMBERS int start, preroll, min_substeps, max_substeps

typedef struct brine_clock {
    BRINE_CLOCK_MEMBERS;
} brine_clock;

/* clang-format off */
#define BRINE_CLOCK_PARAMETERS(record, least, most) \
    {BRINE_PARAMETER(record, start, BRINE_INTEGER), \
     .doc = "The frame at which it starts. If absent, settings.first_frame.", \
     .flags = BRINE_SHOT_FRAME, .initial = {1}, .minimum = -1e6, .maximum = 1e6}, \
    {BRINE_PARAMETER(record, preroll, BRINE_INTEGER), .unit = "frames", \
     .doc = "How long before that it begins, so as to settle.", .maximum = 1e6}, \
    {BRINE_PARAMETER(record, min_substeps, BRINE_INTEGER), .doc = "In a frame.", \
     .initial = {least}, .minimum = 1, .maximum = 1e6}, \
    {BRINE_PARAMETER(record, max_substeps, BRINE_INTEGER), \
     .doc = "In a frame. It warns if it needs more.", \
     .initial = {most}, .minimum = 1, .maximum = 1e6}
/* clang-format on */

typedef struct brine_solver brine_solver;
typedef bool brine_solver_action(brine_solver *solver, brine_error *error);

/* One phase of a substep. Those that share a name are timed together. */
typedef struct brine_component {
    const char *name;
    brine_solver_action *run;
} brine_component;

/* A grid for the frame's OpenVDB file, in SI units. */
typedef struct brine_export {
    const char *name;
    float *cells[3]; /* at the cells' centres; a float grid has only the first */
    float background;
    bool is_surface, is_density;
} brine_export;

/* Live state, for fields to read: `factor` times the cells. */
typedef struct brine_reading {
    float *const *cells;
    bool is_on_faces; /* or else at the centres */
    float factor, otherwise;
} brine_reading;

typedef struct brine_solver_type {
    const char *name;
    int version;                   /* rises when its results change, which outdates its caches */
    size_t size;                   /* of a struct that starts with a brine_solver */
    bool is_distributed;           /* or else it runs on one rank */
    bool exports_particles;        /* as the frame's OpenVDB file */
    const char *const *statistics; /* ends with NULL */

    brine_solver_action *declare; /* the state's voxel, quantities and attributes */
    brine_solver_action *begin;   /* makes the first frame */
    /* The longest substep that is accurate from here, in seconds. Optional. */
    bool (*pace)(brine_solver *solver, double *longest, brine_error *error);
    const brine_component *components; /* ends with an entry that has no name */
    brine_solver_action *finish;       /* a frame: sets its statistics and exports */
    bool (*read)(const brine_solver *solver, const char *name,
                 brine_reading *reading); /* optional */
    /* Adds tiles that it wants its leader to have. Optional; false if out of memory. */
    bool (*invite)(const brine_solver *solver, brine_places *wanted);
    void (*release)(brine_solver *solver); /* what it holds besides its state; optional */
} brine_solver_type;

/* The parameters of a `simulation` node, whose inputs are the solver's and then its companions'.
 *
 * A companion is a solver that shares its leader's substeps, partitions and cache; and its voxel,
 * if they are distributed. It steps after the leader, and the fields of each may read the state of
 * the others. */
typedef struct brine_simulation {
    const brine_solver_type *type;
    const void *parameters;
    const brine_node *companions[BRINE_MAX_COMPANIONS]; /* their own simulation nodes */
    size_t companion_count;
    const struct brine_recipe *recipe;
} brine_simulation;

static inline const brine_simulation *brine_simulation_of(const brine_node *node) {
    return strcmp(node->type->name, "simulation") == 0 ? node->parameters : NULL;
}

/* The frame at which it begins, pre-roll included. */
static inline int brine_first_frame(const brine_node *simulation) {
    const brine_clock *clock = brine_simulation_of(simulation)->parameters;
    return clock->start - clock->preroll;
}

/* The frame at or before a time, held to the first; and the seconds from it to the time. */
int brine_frame_before(int first, double time, double fps, double *age);

typedef struct brine_solver_input {
    brine_fields fields;
    bool is_open;
    bool has_gradient; /* for `declare` to set */
} brine_solver_input;

struct brine_solver {
    const brine_solver_type *type;
    const void *parameters;
    brine_state state;
    brine_solver *leader; /* NULL unless it is a companion */
    brine_solver *next;   /* of a leader and its companions */

    int frame, substep; /* that are being worked out */
    double time;        /* at the substep's end */
    double step;        /* its length; 0 for the first frame */
    brine_key key;      /* tells this frame of this run from every other */

    double statistics[BRINE_MAX_STATISTICS]; /* the type's; 0 when a frame starts */
    brine_export exports[BRINE_MAX_EXPORTS];
    size_t export_count;
    brine_warnings warnings; /* a leader has its companions' too */

    brine_setup setup; /* of the simulation node; what it allocates lasts as long as the solver */
    brine_snapshot host;
    brine_solver_input *inputs;
    size_t input_count;
};

/* With its companions. Its inputs are those of the setup's node. It must be destroyed even if it
 * fails to start. */
bool brine_solver_create(brine_solver **solver, const brine_simulation *simulation,
                         const brine_setup *setup, brine_team *team, brine_error *error);
void brine_solver_destroy(brine_solver *solver);

/* It is stored with the frame, and logged once. Only the first rank's count. */
void brine_solver_warn(const brine_solver *solver, const char *message);

/* Random bits for a tile in this substep, which do not depend on the rank. */
uint64_t brine_solver_seed(const brine_solver *solver, size_t tile);

/* ---- Inputs ---- */

/* What stands in for a surface that was left out. */
#define BRINE_NOWHERE 1e20

static inline const brine_node *brine_solver_node(const brine_solver *solver, size_t input) {
    return solver->setup.node->inputs[input];
}

/* Readies an input for sampling at the solver's time. One that is not animated is readied once, for
 * all space. `region` may be NULL; `points` is as in brine_setup. */
bool brine_solver_open(brine_solver *solver, size_t input, const brine_box *region,
                       const brine_geometry *points, brine_error *error);

/* The same, for all space at another time. */
bool brine_solver_open_at(brine_solver *solver, size_t input, double time, brine_error *error);

/* The time of the frame that is being worked out. */
static inline double brine_solver_frame_end(const brine_solver *solver) {
    return (solver->frame - 1) / solver->setup.fps;
}

/* The time a frame ago, but not before the first frame, where the inputs' files may begin. */
double brine_solver_earlier(const brine_solver *solver);

/* Of an open input. */
const brine_geometry *brine_solver_geometry(const brine_solver *solver, size_t input);

static inline brine_sampler *brine_solver_sampler(const brine_solver *solver, size_t input,
                                                  int worker) {
    return solver->inputs[input].fields.crew.samplers[worker];
}

/* Of a float input, for widths up to a voxel. */
brine_interval brine_solver_range(const brine_solver *solver, size_t input, int worker,
                                  const brine_box *box);
/* The same for filter widths up to `width` voxels, and not up to one. */
brine_interval brine_solver_range_within(const brine_solver *solver, size_t input, int worker,
                                         const brine_box *box, double width);

/* Around all of a surface's inside, or around where another field is not 0. */
bool brine_solver_bounds(const brine_solver *solver, size_t input, brine_box *box,
                         brine_error *error);
/* Of what two inputs share, or one given twice. It is far quicker, and only tries not to be vast.
 */
brine_box brine_solver_loose_bounds(const brine_solver *solver, size_t first, size_t second);
/* Of one input, with an effort of up to BRINE_TIGHT. */
brine_box brine_solver_rough_bounds(const brine_solver *solver, size_t input, size_t effort);

/* Up to BRINE_CELLS samples, into an array for each of `components`; a float input fills them all.
 * Fails where it is not finite. */
bool brine_solver_sample(const brine_solver *solver, size_t input, int worker,
                         const brine_batch *batch, float *const *values, int components,
                         brine_error *error);

/* The same for a float input that has its gradient: its value, and then that. */
bool brine_solver_sample_slope(const brine_solver *solver, size_t input, int worker,
                               const brine_batch *batch, float *const values[4],
                               brine_error *error);

/* brine_each_tile, for tasks that sample. */
typedef bool brine_tile_attempt(void *user, size_t tile, int worker, brine_error *error);
bool brine_try_tiles(const brine_tiles *tiles, brine_tile_attempt *attempt, void *user,
                     brine_error *error);
