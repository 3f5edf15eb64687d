/* Brine for the authors of solvers. A solver declares its state and its phases in two tables.
 * From those the engine allocates, steps, checkpoints, resumes, divides among ranks and writes the
 * outputs. examples/dye.c is a whole solver, and examples/pump.c one that joins a liquid. */
#ifndef BRINE_SOLVER_H
#define BRINE_SOLVER_H

#include "brine_tiles.h"

typedef struct brine_solver brine_solver;

/* ---- State ---- */

typedef enum brine_lifetime {
    BRINE_RUN,     /* it lasts for the whole run, and is stored in checkpoints */
    BRINE_DERIVED, /* it lasts too, but is not stored: a resumed run must recompute it */
    BRINE_SUBSTEP, /* it lasts until the tiles next change */
    /* It lasts from the first phase that names it to the last, or until the tiles change. Outside
     * those phases, its memory serves other quantities. */
    BRINE_PHASES
} brine_lifetime;

/* How an output is stored, unless the solver is `lossless`. */
typedef enum brine_codec {
    BRINE_FLOATS,
    BRINE_HALVES /* 11 significant bits, so within 0.05% */
} brine_codec;

/* A row of the state table. The macros below start one. Checkpoints hold the rows in their order,
 * so a change to those that last for the run needs a new `version`. */
typedef struct brine_quantity {
    const char *name;
    brine_site site;
    int components;
    /* The offset in the solver's struct of the member that receives a grid's `float *` for each
     * component. For particles it is optional, and the member is a size_t that receives the first
     * column. */
    size_t member;
    size_t index; /* its first index in `numbers`; or its first column, which is checked */

    brine_lifetime lifetime; /* of a grid; particles and numbers last for the run */
    float background;        /* of a grid's absent tiles and new tiles */
    unsigned needs, unless;  /* it exists with all of the first features, and none of the second */

    /* Its name as a grid of each frame's OpenVDB file, which must be in SI units; or as an
     * attribute of the solver's points. Faces are averaged to the centres. */
    const char *output;
    brine_role role; /* of the output grid. A surface must be clamped to 3 voxels either way */
    brine_codec codec;
    bool
        on_demand; /* the grid has a file of its own, which is written only if something reads it */

    /* Its name for b.state, which gives the solver's own inputs its present values. A vector's ends
     * in ":vec3", unless it is "velocity". */
    const char *live;
    /* Gives the factor that turns the live values into SI units. NULL stands for 1. */
    float (*to_si)(const brine_solver *solver);
    float unknown;     /* the live value where the grid has NaN */
    bool is_in_voxels; /* so that its live values are scaled by each level's size too */
} brine_quantity;

/* `field` is a `float *`, or an array or struct of those. */
#define BRINE_GRID(record, field, at)                                                              \
    .name = #field, .site = (at), .member = offsetof(record, field),                               \
    .components = sizeof(((record *)0)->field) / (sizeof(float *)) /* NOLINT: counts pointers */
#define BRINE_NEXT_COLUMN 0 /* for columns whose place depends on the features */
#define BRINE_COLUMNS(title, first, count)                                                         \
    .name = (title), .site = BRINE_PARTICLES, .index = (first), .components = (count)
#define BRINE_ATTRIBUTE(title, first, count) BRINE_COLUMNS(title, first, count), .output = (title)
/* Global values, which lie in the state's `numbers`. */
#define BRINE_NUMBERS_AT(title, first, count)                                                      \
    .name = (title), .site = BRINE_GLOBAL, .index = (first), .components = (count)

/* A `to_si` that turns a velocity that was gained in a substep into an acceleration. */
BRINE_API float brine_per_substep(const brine_solver *solver);

/* ---- Phases ---- */

typedef bool brine_solver_action(brine_solver *solver, brine_error *error);

enum {
    BRINE_STEPPING = 1,  /* in every substep */
    BRINE_STARTING = 2,  /* once, to make the first frame: `substep` and `step` are 0 */
    BRINE_FINISHING = 4, /* after each frame, for its statistics and outputs */
    BRINE_ALWAYS = BRINE_STARTING | BRINE_STEPPING, /* in the first frame, and in every substep */
    BRINE_EARLY = 8 /* with one of those, in a companion: before its leader's phases */
};

/* `reads`, `writes` and `exchanges` list quantities by name, with spaces between. "a" also stands
 * for all that are named like "a.b", and "particles" for the particles and all their columns. In
 * the conformance tests, or with BRINE_CHECK_SOLVERS set, a grid that a phase does not list is
 * NULL, temporary ones start as junk, and it is an error to change what is not in `writes`. */
typedef struct brine_phase {
    const char *name;
    brine_solver_action *run;
    const char *reads, *writes;
    const char *exchanges; /* the grids whose halos the engine exchanges afterwards */
    unsigned when;         /* a mask of the above; 0 is BRINE_STEPPING */
    unsigned needs;        /* the features without which it is left out */
    const char *timer;     /* its seconds go to the statistic `timer`_seconds; NULL for its name */
    const char *after;     /* in a component: the solver's phase that it follows */
} brine_phase;

/* An optional part of a solver, with its own state and phases on the solver's tiles. */
typedef struct brine_component {
    unsigned needs; /* the features without which it is left out */
    const brine_quantity *state;
    const brine_phase *phases; /* may be NULL */
} brine_component;

/* Exchanges the halos of grids in the middle of a phase. `names` is a list as above. */
BRINE_API void brine_solver_exchange(brine_solver *solver, const char *names);

/* ---- Coupling ----
 *
 * A companion is a solver with tiles of its own that takes its leader's substeps, ranks and cache.
 * It steps after the leader, but for its BRINE_EARLY phases. The two meet only through the hooks
 * here. */

/* What a liquid tells the nodes among its `states`. The fields are its live state. */
typedef struct brine_leader {
    const brine_node *water; /* with its velocity */
    const brine_node *solid;
    const brine_node *drain; /* a surface, within which nothing is kept */
    double voxel, density;
    const double *gravity;
    bool is_guided;            /* it is a layer of an endless sea */
    const brine_node *initial; /* its surface on the first frame */
    const brine_node *guide, *region;
    double edge; /* m: the width of that region's rim */
} brine_leader;

/* The `variant` of a node type that is flagged BRINE_JOINS. */
typedef struct brine_joiner {
    /* Makes a companion's simulation node from the leader's states that have this variant. */
    const brine_node *(*join)(brine_builder *builder, const brine_node *const *states, size_t count,
                              const brine_leader *leader);
    int order; /* companions step from the lowest to the highest */
} brine_joiner;

/* The `build` of such a type, which has no value of its own. */
BRINE_API const brine_geometry *brine_build_unjoined(const brine_setup *setup, brine_error *error);

/* Identifies one solver's frames within a simulation. */
typedef struct brine_solver_frames {
    const brine_node *simulation; /* of the leader and its companions */
    int place;                    /* 0 for the leader, and on through its companions */
    const brine_node *surface;    /* the water that it ran in */
} brine_solver_frames;

/* The hooks by which a companion affects its leader. All are optional. */
typedef struct brine_coupling {
    /* An acceleration that is added to the leader's force; or NULL. */
    const brine_node *(*add_force)(brine_builder *builder, const brine_node *simulation);
    /* Adds tiles that the leader is to have. False if out of memory. */
    bool (*want_tiles)(const brine_solver *solver, brine_places *wanted);
    /* The companion's output of this name, which the leader offers as its own; or NULL. */
    const brine_node *(*output)(brine_builder *builder, const brine_solver_frames *frames,
                                const char *name);
    const struct brine_rigid_coupling *rigid; /* if it has bodies, as in brine_rigid.h */
} brine_coupling;

/* Up to a tile's worth of sample positions, in metres. Each array may be read and written up to a
 * whole vector. */
typedef struct brine_samples {
    size_t count;
    double at[3][BRINE_CELLS];
    float width[BRINE_CELLS]; /* of the filter, in metres */
} brine_samples;

typedef float brine_triples[3][BRINE_CELLS];

/* What is measured of a parcel, in SI units. */
enum {
    BRINE_PARCEL_AGE,
    BRINE_PARCEL_DEPTH,
    BRINE_PARCEL_CLEARANCE, /* from solids */
    BRINE_PARCEL_SPEED,
    BRINE_PARCEL_FILL, /* the share of its surroundings that is liquid */
    BRINE_PARCEL_PRESSURE_GRADIENT,
    BRINE_PARCEL_MEASURES
};

/* Parcels of liquid, each an eighth of a cell, that a companion may take. */
typedef struct brine_parcels {
    brine_samples samples;
    brine_triples velocity;
    float measures[BRINE_PARCEL_MEASURES][BRINE_CELLS];
    uint64_t ids[BRINE_CELLS];
    bool is_taken[BRINE_CELLS];
} brine_parcels;

typedef struct brine_parcel_request {
    float slowest, deepest; /* only faster and shallower parcels are offered */
    /* Sets `is_taken` for each parcel. False on failure. */
    bool (*choose)(const void *user, brine_parcels *parcels);
    const void *user;
} brine_parcel_request;

/* The leader's cells in one tile. */
typedef struct brine_leader_tile {
    bool exists;
    const float *surface, *clearance; /* in voxels; `surface` is NaN in an absent tile */
    brine_triples velocity;           /* at the centres */
} brine_leader_tile;

/* How a leader exchanges mass and momentum with a companion that has its voxel. In each substep,
 * `begin` and `end` are called once, and the others between them for any tiles, from any thread. */
typedef struct brine_exchange {
    /* Adds the tiles where the leader has a free surface. False if out of memory. */
    bool (*begin)(brine_solver *leader, brine_places *wanted);
    void (*look)(const brine_solver *leader, brine_coordinate place, brine_leader_tile *tile);
    /* The leader gains `volume`, a share of each cell, at the velocity that `look` gave. It may
     * change that array. This comes before any `offer` of the same tile. */
    void (*absorb)(brine_solver *leader, brine_coordinate place, float *volume,
                   const brine_leader_tile *tile, uint64_t seed);
    /* Offers a tile's parcels to the request. The leader loses those that are taken. */
    bool (*offer)(brine_solver *leader, brine_coordinate place, const brine_parcel_request *request,
                  brine_error *error);
    void (*end)(brine_solver *leader, double gained); /* m^3, over all ranks */
} brine_exchange;

/* ---- The descriptor ---- */

/* A solver's parameters start with these. */
#define BRINE_CLOCK_MEMBERS                                                                        \
    int start, preroll, min_substeps, max_substeps;                                                \
    bool lossless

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
     .initial = {most}, .minimum = 1, .maximum = 1e6}, \
    {BRINE_PARAMETER(record, lossless, BRINE_BOOLEAN), \
     .doc = "Store its outputs unrounded, for measuring. They take about twice the space."}
/* clang-format on */

/* A node's `check` of the clock parameters. */
BRINE_API bool brine_check_clock(const brine_node *node, brine_error *error);

enum {
    BRINE_MAX_STATISTICS = 192,
    BRINE_MAX_COMPANIONS = 4,
    /* A solver's flags. */
    BRINE_DISTRIBUTED = 1 << 0,    /* it may be divided among ranks */
    BRINE_BARE_PARTICLES = 1 << 1, /* they have no id and no velocity */
    /* Its points' positions are stored to 1/8192 of a voxel, and their velocities as halves. */
    BRINE_COMPACT_POINTS = 1 << 2,
    /* They are stored only if something reads them, or if they have a user's `attributes`. */
    BRINE_POINTS_ON_DEMAND = 1 << 3,
    BRINE_REPLICATED = 1 << 4, /* every rank works out all of it, and so samples everywhere */
    BRINE_SHEETS = 1 << 5      /* its grids are in plan, as in brine_sheets.h */
};

typedef struct brine_solver_type {
    size_t layout, size; /* from BRINE_SOLVER */
    const char *name;
    int version; /* rises when its results change, which outdates its caches */
    unsigned flags;
    /* A mask of the inputs that are sampled with their gradients. Its last bit stands for all those
     * from there on. */
    uint64_t gradient_inputs;

    /* Sets any `features`, `attributes` and `widest`, and the state's `voxel` unless the first
     * phase does. */
    brine_solver_action *configure;
    /* Each table ends with an empty entry. All but the phases are optional. */
    const brine_quantity *state;
    const brine_phase *phases;
    const brine_component *const *components;
    const char *const *statistics;

    /* The longest substep that is accurate from here, in seconds. Optional. */
    bool (*pace)(brine_solver *solver, double *longest, brine_error *error);
    void (*release)(brine_solver *solver); /* what it holds besides its state; optional */

    brine_coupling coupling;        /* as a companion */
    const brine_exchange *exchange; /* as a leader; may be NULL */
    /* For fluid_texture: its voxel if its particles carry a reference position, or else NaN. */
    double (*textured_voxel)(const brine_node *simulation);
    /* Optional: the coarsest level that a leader's tiles may have, as in brine_levels.h. */
    int (*coarsest)(const brine_node *simulation);
} brine_solver_type;

struct brine_solver {
    const brine_solver_type *type;
    const void *parameters;
    brine_state state;
    unsigned features;      /* bits of its own, which choose its quantities and phases */
    const char *attributes; /* further columns that a user has named, like "heat spin:vec3" */
    /* The widest filter that it samples with, in metres, which spares making the coarser levels of
     * its inputs' grids. 0 if there is no such limit. */
    double widest;
    brine_solver *leader; /* NULL unless it is a companion */
    brine_solver *next;   /* in the list of a leader and its companions */

    int frame, substep;                      /* the current ones; substeps count from 1 */
    double time;                             /* at the substep's end */
    double step;                             /* the substep's length, in seconds */
    double statistics[BRINE_MAX_STATISTICS]; /* each frame starts at 0 */
    const char *const *statistic_names;      /* the type's, unless `configure` sets others */

    brine_setup setup; /* of the simulation node; what it allocates lasts as long as the solver */
    struct brine_solver_core *core; /* the engine's own */
};

/* Starts a descriptor. `record` is a struct that starts with a brine_solver, and is zeroed. A
 * plugin that was built with another layout of these structs is refused. */
#define BRINE_SOLVER(record) .layout = BRINE_SOLVER_LAYOUT, .size = sizeof(record)
#define BRINE_SOLVER_LAYOUT                                                                        \
    (sizeof(brine_solver) + (sizeof(brine_solver_type) << 16) + (sizeof(brine_quantity) << 26) +   \
     (sizeof(brine_phase) << 36))

/* ---- Nodes. A solver's node expands into a simulation, and nodes that read its frames ---- */

/* `node` gives the parameters. The inputs are the solver's, and may be more than the node's. */
BRINE_API const brine_node *brine_make_simulation(brine_builder *builder, const brine_node *node,
                                                  const brine_solver_type *type,
                                                  const brine_node *const *inputs, size_t count);

/* Nodes as one geometry node, which has no value. Among a solver's inputs it counts as its members,
 * so a solver may have over BRINE_MAX_INPUTS. */
BRINE_API const brine_node *brine_make_bundle(brine_builder *builder,
                                              const brine_node *const *members, size_t count);
/* Lists the nodes, with each bundle replaced by its members, and returns how many that makes.
 * `members` may be NULL. */
BRINE_API size_t brine_unbundle(const brine_node *const *nodes, size_t count,
                                const brine_node **members);

/* The parameters of a `simulation` node, whose inputs are the solver's and then its companions'. */
typedef struct brine_simulation {
    const brine_solver_type *type;
    const void *parameters;
    const brine_node *companions[BRINE_MAX_COMPANIONS]; /* their own simulation nodes */
    size_t companion_count;
    const struct brine_recipe *recipe;
} brine_simulation;

/* NULL for any other node. */
static inline const brine_simulation *brine_simulation_of(const brine_node *node) {
    return strcmp(node->type->name, "simulation") == 0 ? node->parameters : NULL;
}

/* The simulation node of the one solver whose frames these are. */
static inline const brine_node *brine_frames_owner(const brine_solver_frames *frames) {
    return frames->place ? brine_simulation_of(frames->simulation)->companions[frames->place - 1]
                         : frames->simulation;
}

/* A simulation like `leader`, with `companion` added to its companions. */
BRINE_API const brine_node *brine_make_accompanied(brine_builder *builder, const brine_node *leader,
                                                   const brine_node *companion);

/* Makes a simulation for each kind of companion among a leader's `states`, in the order that they
 * step, and adds their forces to `force`. Returns how many there are. */
BRINE_API size_t brine_join_states(brine_builder *builder, const brine_node *const *states,
                                   size_t count, const brine_leader *leader,
                                   const brine_node **force,
                                   const brine_node *joined[BRINE_MAX_COMPANIONS]);

/* The result of this name from any of a leader's companions; or NULL. */
BRINE_API const brine_node *brine_companion_output(brine_builder *builder,
                                                   const brine_node *simulation,
                                                   const brine_node *surface, const char *name);

/* The node b.state, which reads the present values of the quantity with this `live` name. */
BRINE_API const brine_node *brine_make_live(brine_builder *builder, const char *name);

/* A solver's particles. Between frames they move by their velocity. */
BRINE_API const brine_node *brine_make_stored_points(brine_builder *builder,
                                                     const brine_node *simulation, int place);

typedef enum brine_stored_kind {
    BRINE_STORED_SCALAR,
    BRINE_STORED_SURFACE,
    BRINE_STORED_VECTOR
} brine_stored_kind;

/* An output grid, as it is in the nearest frame. Each place has the finest level that is there. */
BRINE_API const brine_node *brine_make_nearest_grid(brine_builder *builder,
                                                    const brine_node *simulation, const char *name,
                                                    brine_stored_kind kind,
                                                    brine_interpolation interpolation);
/* The voxel of a leader's nearest frame at each place, in metres, given the finest. */
BRINE_API const brine_node *brine_make_cell_size(brine_builder *builder,
                                                 const brine_node *simulation, double voxel);
/* Advects `still`, a field of the nearest frame, by `velocity` to the time that is asked for. */
BRINE_API const brine_node *brine_make_between_frames(brine_builder *builder,
                                                      const brine_node *simulation,
                                                      const brine_node *still,
                                                      const brine_node *velocity);
/* An output grid at any time. A float grid is advected between frames by the output "velocity". */
BRINE_API const brine_node *brine_make_stored_grid(brine_builder *builder,
                                                   const brine_node *simulation, const char *name,
                                                   brine_stored_kind kind,
                                                   brine_interpolation interpolation);

/* One of a solver's statistics, as it is in the nearest frame. */
BRINE_API const brine_node *
brine_make_stored_statistic(brine_builder *builder, const brine_node *simulation, const char *name);

/* ---- While it runs ---- */

static inline bool brine_has_features(const brine_solver *solver, unsigned features) {
    return (solver->features & features) == features;
}

/* The warning is stored with the frame, and logged once. Only rank 0's warnings are kept. */
BRINE_API void brine_solver_warn(const brine_solver *solver, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a starting phase: puts the solver's frame and time back by at least this many seconds. The
 * engine then steps up to the first frame, and stores nothing on the way. */
BRINE_API void brine_solver_settle(brine_solver *solver, double seconds);

/* Random bits for a tile in this substep, which do not depend on the rank. */
BRINE_API uint64_t brine_solver_seed(const brine_solver *solver, size_t tile);

/* Counts the particles of all ranks. */
static inline double brine_solver_particle_count(const brine_solver *solver) {
    const brine_state *state = &solver->state;
    return brine_all_total(state->tiles.ranks, BRINE_SUM,
                           (double)brine_particles_count(&state->particles, &state->tiles));
}

/* The time of the frame that is being worked out. */
static inline double brine_solver_frame_end(const brine_solver *solver) {
    return brine_setup_frame_time(&solver->setup, solver->frame);
}

/* The time a frame ago, but not before the first frame, where the inputs' files may begin. */
BRINE_API double brine_solver_earlier(const brine_solver *solver);

/* ---- Inputs. Each is opened for a time, and can then be sampled from any worker. ---- */

/* What stands in for a surface that was left out. */
#define BRINE_NOWHERE 1e20

static inline const brine_node *brine_solver_node(const brine_solver *solver, size_t input) {
    return solver->setup.node->inputs[input];
}

/* Whether an input is anything but 0, or a surface that was left out. */
BRINE_API bool brine_solver_has(const brine_solver *solver, size_t input);

/* A phase that opens every input for the solver's time. */
BRINE_API bool brine_open_inputs(brine_solver *solver, brine_error *error);

/* Opens one input for the solver's time. One that is not animated is opened once, for all space.
 * `region` may be NULL; `points` is as in brine_setup. */
BRINE_API bool brine_solver_open(brine_solver *solver, size_t input, const brine_box *region,
                                 const brine_geometry *points, brine_error *error);
/* Opens one input for all space, at any time. */
BRINE_API bool brine_solver_open_at(brine_solver *solver, size_t input, double time,
                                    brine_error *error);

BRINE_API const brine_geometry *brine_solver_geometry(const brine_solver *solver, size_t input);

/* Bounds a float input's values within a box, for filter widths up to a voxel. */
BRINE_API brine_interval brine_solver_range(const brine_solver *solver, size_t input, int worker,
                                            const brine_box *box);
/* The same for widths up to `width` voxels. */
BRINE_API brine_interval brine_solver_range_within(const brine_solver *solver, size_t input,
                                                   int worker, const brine_box *box, double width);

/* The bounding box of a surface's inside, or of where any other field is not 0. */
BRINE_API bool brine_solver_bounds(const brine_solver *solver, size_t input, brine_box *box,
                                   brine_error *error);
/* A box around the overlap of two inputs, which may be the same one. It is far quicker than
 * brine_solver_bounds, and far from tight. */
BRINE_API brine_box brine_solver_loose_bounds(const brine_solver *solver, size_t first,
                                              size_t second);
/* A box around one input, which is refined by splitting at most `effort` boxes. */
BRINE_API brine_box brine_solver_rough_bounds(const brine_solver *solver, size_t input,
                                              size_t effort);

/* Takes up to BRINE_CELLS samples into an array for each of `components`; a float input fills them
 * all. Fails where the input is not finite. */
BRINE_API bool brine_solver_sample(const brine_solver *solver, size_t input, int worker,
                                   const brine_batch *batch, float *const *values, int components,
                                   brine_error *error);
/* Samples one of the `gradient_inputs`: its value, and then its gradient's three components. */
BRINE_API bool brine_solver_sample_slope(const brine_solver *solver, size_t input, int worker,
                                         const brine_batch *batch, float *const values[4],
                                         brine_error *error);

/* ---- Sampling within a brine_tile_attempt ---- */

typedef struct brine_probe {
    const brine_solver *solver;
    size_t tile;
    int worker;
    brine_error *error;
    float width; /* of the filter at the tile's cells, in voxels */
} brine_probe;

static inline double brine_probe_voxel(const brine_probe *probe) {
    return brine_tile_voxel(&probe->solver->state, probe->tile);
}

/* Samples an input at the tile's cells, into an array for each component. */
BRINE_API bool brine_probe_values(const brine_probe *probe, size_t input, brine_site site,
                                  float *const *values, int components);
/* Samples a vec3 at every second corner, and interpolates it to the centres. That takes a quarter
 * of the samples. */
BRINE_API bool brine_probe_coarsely(const brine_probe *probe, size_t input, float *const values[3]);
/* Samples a signed distance in voxels, clamped to `limit` either way. A tile that the input's range
 * puts beyond the limit is filled without sampling. */
BRINE_API bool brine_probe_distance(const brine_probe *probe, size_t input, brine_site site,
                                    float limit, float *values);

/* These two sample an input at any positions. */
BRINE_API bool brine_probe_floats(const brine_probe *probe, size_t input,
                                  const brine_samples *samples, float *values);
BRINE_API bool brine_probe_vectors(const brine_probe *probe, size_t input,
                                   const brine_samples *samples, brine_triples values);
/* Bounds a float input's values over the box around the samples. */
BRINE_API brine_interval brine_probe_range(const brine_probe *probe, size_t input,
                                           const brine_samples *samples);

/* Fills `samples` with the positions of the tile's particles from `first` up to `end`, or as many
 * of them as fit. */
BRINE_API void brine_samples_of_particles(const brine_probe *probe, size_t first, size_t end,
                                          brine_samples *samples);
/* The reverse: moves the particles to the samples' positions. A particle that is too far from the
 * origin for any tile gets 0 in the column `marked`. */
BRINE_API void brine_samples_to_particles(const brine_probe *probe, size_t first,
                                          const brine_samples *samples, size_t marked);

typedef struct brine_contact {
    float distance[BRINE_CELLS]; /* m, to first order; negative inside */
    brine_triples normal;        /* 0 where the field is level */
} brine_contact;

/* Finds the distances and normals of a surface that is among the `gradient_inputs`. */
BRINE_API bool brine_probe_contact(const brine_probe *probe, size_t input,
                                   const brine_samples *samples, brine_contact *contact);
/* Projects the samples onto such a surface by Newton's method, until a step is shorter than the
 * sample's `tolerance`. The contact's distance is how far away each began, or NaN if it did not
 * converge. */
BRINE_API bool brine_probe_landing(const brine_probe *probe, size_t input, brine_samples *samples,
                                   const float *tolerance, brine_contact *contact);

/* ---- Solids, which may move and may be as thin as a sheet. A solver has one at most. ---- */

/* Places among the solver's inputs. The shape must be one of the `gradient_inputs`. */
typedef struct brine_solid {
    size_t shape;
    size_t velocity; /* 0 if there is no such input */
} brine_solid;

/* Follows the opening of its inputs. `sweeps` readies it for brine_probe_travel. */
BRINE_API bool brine_solver_open_solid(brine_solver *solver, brine_solid solid, bool sweeps,
                                       brine_error *error);

/* Some of a tile's sites. */
typedef struct brine_sites {
    brine_samples samples;
    uint16_t cells[BRINE_CELLS];
} brine_sites;

/* Lists those whose distance is within a range. Returns whether there are any. */
BRINE_API bool brine_list_sites(const brine_probe *probe, brine_site site, const float *distances,
                                brine_interval range, brine_sites *found);

/* Lessens the distances from brine_probe_distance, whose limit must be 4 or more, so that a wall
 * is at least two voxels thick. It grows equally on both sides; but with a `gravity`, a floor grows
 * only downward. `bare`, unless it is NULL, receives the distances to the true face that each site
 * is padded from, which are negative behind that face. */
BRINE_API bool brine_probe_pad(const brine_probe *probe, size_t input, brine_site site,
                               const double *gravity, float *distances, float *bare);

/* Samples its velocity. Where it has none, that is inferred from where it has just been. */
BRINE_API bool brine_probe_motion(const brine_probe *probe, brine_solid solid,
                                  const brine_samples *samples, brine_triples velocity);

/* The same, but where it has changed course within the substep, the mean velocity over that. It
 * must be open for `sweeps`. */
BRINE_API bool brine_probe_mean_motion(const brine_probe *probe, brine_solid solid,
                                       const brine_samples *samples, brine_triples velocity);

/* Moves the `ends` of straight paths to where particles of these radii get, if they slide along a
 * still shape and never cross it. Those that touch it are left overlapping it a little. */
BRINE_API bool brine_probe_sweep(const brine_probe *probe, size_t shape,
                                 const brine_samples *starts, brine_samples *ends,
                                 const float *radii);
/* The same for paths that take the whole substep, while the solid moves. */
BRINE_API bool brine_probe_travel(const brine_probe *probe, brine_solid solid,
                                  const brine_samples *starts, brine_samples *ends,
                                  const float *radii);

/* ---- Finding the tiles where a field may put something, by an octree descent ---- */

typedef struct brine_tile_search {
    brine_box box;
    double margin; /* in voxels, around the box */
    bool (*may_hold)(const void *user, const brine_box *box, int worker);
    const void *user;
    double tile_bytes; /* a search for more than fits in memory is soon refused, with an estimate */
    const char *endless; /* the message if the box is endless */
    int detail;          /* the parameter 'voxel' over the state's, if they differ */
    int level;           /* of the tiles that are sought, and of the margin's voxels */
} brine_tile_search;

/* Adds to `found` the tiles of the box that `may_hold` does not rule out. */
BRINE_API bool brine_search_tiles(const brine_state *state, const brine_tile_search *search,
                                  brine_places *found, brine_error *error);

/* Adds the tiles where an input may be above 0. */
BRINE_API bool brine_search_emission(const brine_solver *solver, size_t input, brine_places *found,
                                     brine_error *error);

/* A source is the region where the input `amount` is above 0, and lies in the input `water` or
 * within a voxel of its surface. */
typedef struct brine_source {
    const brine_solver *solver;
    size_t amount, water;
    bool is_on_surface;
    const char *endless;
} brine_source;

BRINE_API bool brine_search_source(const brine_source *source, brine_places *found,
                                   brine_error *error);

#endif
