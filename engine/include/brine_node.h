/* Brine for node authors. A node type is one descriptor: its documentation, inputs, parameters and
 * callbacks. Constructors, validation, the reference and the conformance tests all come from it.
 *
 * The callbacks run in this order:
 *   while a script runs    check, fold
 *   in compiling           infer, expand, channel
 *   in making a snapshot   prepare, build
 *   in sampling            warp_region, range, warp, evaluate: these may not allocate or lock */
#ifndef BRINE_NODE_H
#define BRINE_NODE_H

#include "brine.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRINE_PI 3.14159265358979323846
#define BRINE_GRAVITY 9.81
#define BRINE_HUGE 1e30 /* no number in a graph may be larger */
#define BRINE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
#ifdef BRINE_SHADER
    BRINE_BLOCK = 1,
#else
    BRINE_BLOCK = 256, /* the most samples in one call of a kernel */
#endif
    BRINE_MAX_INPUTS = 64, /* a type that takes more must expand into nodes that do not */
};

typedef struct brine_builder brine_builder;

/* Sets the message and returns false. The engine adds the script line and the node's name. */
BRINE_API bool brine_fail(brine_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* These add to the message, and likewise return false. All three accept a NULL error. */
BRINE_API bool brine_error_prepend(brine_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
BRINE_API bool brine_error_append(brine_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* ---- Parameters: fixed values, parsed into a struct of the node's own ---- */

/* By its brine_parameter_type, a parameter's member is a double (number), an int (integer, or an
 * index into `choices`), a bool, a double[3], a const char * that is NULL when absent (text, or a
 * path that has been resolved), or a brine_rows. */

enum {
    BRINE_REQUIRED = 1 << 0,
    BRINE_OPEN = 1 << 1,     /* a number or triple that is NaN when absent */
    BRINE_POSITIVE = 1 << 2, /* above 0 */
    BRINE_WORDS = 1 << 3,    /* a text that may be given as a list, which is joined by spaces */
    /* When absent it is worked out in compiling, as from a file. A published shot states it. */
    BRINE_INFERRED = 1 << 4,
    BRINE_SHOT_FRAME = 1 << 5 | BRINE_INFERRED, /* an integer: settings.first_frame when absent */
    /* A number or triple that may be keyed. From `prepare` or `build` on, the callbacks' node has
     * its value at that time. Those before see it at time 0, so their results must not depend on
     * it. */
    BRINE_VARIES = 1 << 6,
    BRINE_GATHERS = 1 << 7, /* rows that come first, and take all the arguments without names */
};

typedef struct brine_rows {
    const void *rows;
    size_t count;
} brine_rows;

typedef struct brine_record {
    size_t size;
    const struct brine_parameter *parameters; /* ends with an entry that has no name */
} brine_record;

typedef struct brine_parameter {
    const char *name;
    brine_parameter_type type;
    size_t offset;
    const char *unit, *doc;
    unsigned flags;
    double initial[3];
    double minimum, maximum;    /* both 0 for no limits */
    const char *const *choices; /* ends with NULL; the first is the default */
    brine_record row;
} brine_parameter;

/* Starts a brine_parameter that is named after the member which holds it. */
#define BRINE_PARAMETER(record, member, parameter_type)                                            \
    .name = #member, .type = (parameter_type), .offset = offsetof(record, member)

/* For rows that are a double[3], written { x, y, z }. */
BRINE_API extern const brine_parameter brine_position_row[];

/* ---- Inputs: other nodes ---- */

enum {
    BRINE_FIELD = BRINE_FLOAT | BRINE_VEC3
};

enum {
    BRINE_DEFAULTED = 1 << 0, /* `initial` stands in when it is absent */
    BRINE_REPEATS = 1 << 1,   /* the last input, given one or more times */
    BRINE_WARPED = 1 << 2,    /* sampled in the frame that the `warp` callback makes */
    BRINE_CARRIES = 1 << 3,   /* its channels pass through this node */
    BRINE_UNSAMPLED = 1 << 4, /* used only by `channel` or `prepare`, as geometry always is */
    /* If it is absent, the number `initial` stands in, or nothing if it repeats. A choice may share
     * its name, and then takes any argument that is not a node. */
    BRINE_OPTIONAL = 1 << 5,
    /* Its range. A number that an author gives outside it is refused, and the reference states it.
     * Other fields are not checked, so the node must still clamp what it samples. */
    BRINE_ABOVE_ZERO = 1 << 6,
    BRINE_NOT_NEGATIVE = 1 << 7,
    BRINE_ZERO_TO_ONE = 1 << 8,
    BRINE_SOLID = 1 << 9, /* it accepts a mesh too, which the node receives as its mesh_solid */
    BRINE_LIST = 1 << 10, /* it takes one node or a list, which the node receives as a `bundle` */
};

/* A gated input runs only on the samples where another input, its gate, passes the test. Elsewhere
 * its lanes hold junk, and so does its range if the gate's range fails the test throughout. */
typedef enum brine_gate {
    BRINE_UNGATED,
    BRINE_IF_POSITIVE,
    BRINE_UNLESS_POSITIVE,
    BRINE_IF_BELOW_ONE,
} brine_gate;

typedef struct brine_input {
    const char *name;
    unsigned accepts; /* a mask of brine_kind */
    const char *doc;
    unsigned flags;
    double initial; /* for every component */
    brine_gate gate;
    int gate_input;
} brine_input;

/* A further field that the node offers by name. Its index + 1 is the node's `output`. */
typedef struct brine_output {
    const char *name;
    brine_kind kind;
    const char *doc;
} brine_output;

/* ---- Nodes ---- */

typedef struct brine_key {
    uint64_t words[2];
} brine_key;

BRINE_API brine_key brine_key_add(brine_key key, const void *bytes, size_t size);

/* A float field that is dear, and the same up each vertical line, may say so. The engine then runs
 * its kernel once for each column of a lattice, at y = 0. Its inputs must not depend on y. */
typedef enum brine_columns {
    BRINE_NO_COLUMNS,
    BRINE_LEVEL,       /* it does not depend on y */
    BRINE_HEIGHT_FIELD /* it is y, less something that does not */
} brine_columns;

/* What compiling learns of a node. `infer` receives the type's defaults and changes what differs.
 */
typedef struct brine_traits {
    brine_kind kind;
    brine_role role;
    bool animated;            /* it, or an input, depends on time */
    bool filtered;            /* ... on the filter width */
    bool narrow_band;         /* ... on whether true distance is asked for */
    bool needs_distance;      /* it asks its inputs for true distance */
    bool numeric_gradient;    /* it has no analytic gradient: use finite differences */
    uint8_t columns;          /* a brine_columns */
    uint64_t gradient_inputs; /* a mask of the inputs whose gradients its value needs */
    double time_shift;        /* seconds added to its inputs' time */
    bool holds;               /* it reads its inputs at one time only, */
    int held_frame;           /* which is this frame's */
} brine_traits;

struct brine_node {
    const brine_node_type *type;
    const void *parameters;
    brine_key parameters_key; /* of all but the paths */
    const brine_node *const *inputs;
    size_t input_count;
    int output;
    brine_traits traits;
    bool uniform; /* the same everywhere and always, as `value` */
    double value[3];

    /* The engine's own. */
    brine_key key;  /* of its content, inputs included */
    uint32_t id;    /* above those of its inputs */
    uint32_t depth; /* of the longest chain of inputs */
    struct brine_origin {
        const char *file, *label, *type_name;
        int line;
    } origin;
    const struct brine_written *written;
};

static inline int brine_components(const brine_node *node) {
    return node->traits.kind == BRINE_VEC3 ? 3 : 1;
}

/* ---- Making nodes from nodes, in `expand` and `channel` ---- */

/* These return NULL after a failure, which the builder remembers, so calls can nest unchecked. */
BRINE_API const brine_node *brine_make(brine_builder *builder, const char *type,
                                       const brine_value *arguments, size_t count);
/* A node with the type, parameters and inputs of `model`, which is an edited copy of a node. */
BRINE_API const brine_node *brine_make_like(brine_builder *builder, const brine_node *model);
/* The same, where the parameters are edited too. They are copied, but not the texts or rows that
 * they point to, and parameters_key must tell them from the original's. */
BRINE_API const brine_node *brine_make_edited(brine_builder *builder, const brine_node *model);
BRINE_API const brine_node *brine_make_number(brine_builder *builder, double number);
BRINE_API brine_error *brine_builder_error(brine_builder *builder);

/* A node's output, component or channel of this name. It is a failure if there is none. */
BRINE_API const brine_node *brine_make_channel(brine_builder *builder, const brine_node *node,
                                               const char *name);

/* A `channel` callback for nodes that do to a channel just what they do to its surface. */
BRINE_API const brine_node *brine_channel_alike(brine_builder *builder, const brine_node *node,
                                                const char *name, const brine_node *const *inputs,
                                                bool found);

#define BRINE_MAKE(builder, type, ...)                                                             \
    brine_make(builder, type, (const brine_value[]){__VA_ARGS__},                                  \
               BRINE_COUNT_OF(((const brine_value[]){__VA_ARGS__})))

/* ---- Preparing ---- */

typedef enum brine_isa {
    BRINE_BASELINE,
    BRINE_AVX2,
    BRINE_AVX512
} brine_isa;

/* The instruction set whose kernels the context runs. */
BRINE_API brine_isa brine_context_isa(const brine_context *context);

typedef struct brine_setup {
    const brine_node *node;
    brine_context *context;
    double time, fps;
    brine_interval shutter;
    brine_box region; /* where its samples may lie */
    bool true_distance;
    const brine_geometry *points; /* in an operation on points, has their attributes; else NULL */
    brine_snapshot *snapshot;
} brine_setup;

/* As brine_graph_frame_time and brine_graph_time_frame. Under a time scale, `fps` is not enough. */
BRINE_API double brine_setup_frame_time(const brine_setup *setup, double frame);
BRINE_API double brine_setup_time_frame(const brine_setup *setup, double time);

/* Zeroed memory that lasts as long as the snapshot. */
BRINE_API void *brine_setup_allocate(const brine_setup *setup, size_t size, brine_error *error);

/* A GPU is given a node, its parameters, and the memory from brine_setup_allocate. This says that
 * its kernel also follows a pointer that lies there, or in what another call has named, to `count`
 * items. They must last as long as the snapshot. */
#define BRINE_FOLLOW(setup, pointer, count)                                                        \
    brine_setup_follow(setup, &(pointer), (size_t)(count) * sizeof *(pointer))
BRINE_API void brine_setup_follow(const brine_setup *setup, const void *pointer, size_t bytes);

typedef struct brine_resource {
    void *data; /* NULL after a failure */
    size_t bytes;
    void (*destroy)(void *data);
    bool fleeting; /* quick to make again, so dropped as soon as no snapshot uses it */
} brine_resource;

typedef brine_resource brine_loader(const void *user, brine_error *error);

/* The context's data for `key`, loaded if it has none. It lasts as long as the snapshot. */
BRINE_API const void *brine_setup_share(const brine_setup *setup, brine_key key, brine_loader *load,
                                        const void *user, brine_error *error);
/* Adds this version of a file to the key of the data that is read from it. Fails if it is missing.
 */
BRINE_API bool brine_setup_file(const brine_setup *setup, brine_key *key, const char *path,
                                brine_error *error);
/* What a geometry node holds at the setup's time. */
BRINE_API const brine_geometry *brine_setup_geometry(const brine_setup *setup,
                                                     const brine_node *node, brine_error *error);
/* Fails if the context is cancelled. Work that takes long calls it now and then, from any thread.
 */
BRINE_API bool brine_context_proceeds(const brine_context *context, brine_error *error);

/* ---- Sampling ---- */

/* Every lane is aligned for vectors, and may be read and written up to a whole vector. */
typedef struct brine_frame {
    double *position[3];
    float *width;
    float *time_offset; /* NULL when the shutter is closed: all offsets are 0 */
    /* In an operation on points: those being sampled, and each sample's place among them. */
    const brine_geometry *const *points;
    float *point;
} brine_frame;

/* A float field's three components share one lane, so it reads as a vec3 too. Gradients are taken
 * in the frame where the field was sampled, at a fixed width. */
typedef struct brine_lanes {
    float *value[3];
    float *gradient[3][3]; /* [component][axis] */
} brine_lanes;

typedef struct brine_call {
    const brine_node *node;
    const void *state; /* from `prepare` */
    size_t count;
    bool gradient; /* wanted of the result, and so present on the inputs */
    uint64_t live; /* the inputs that `range` left in; the others hold junk */
    const brine_frame *frame;
    const brine_lanes *const *inputs;
    const brine_lanes *result; /* for `evaluate` */
    const brine_frame *warped; /* for `warp`, which fills position and width */
    brine_isa isa;
} brine_call;

/* `range` fills result->value for its components and result->lipschitz, rounded outward far enough
 * to cover the kernel's own rounding. It may lower feature_size, which the engine lowers to that of
 * the live inputs unless the node warps. It may clear the bits of inputs that cannot change one bit
 * of the result in this region. */
typedef struct brine_bound {
    const brine_node *node;
    const void *state;
    const brine_region *region;
    const brine_range *const *inputs;
    uint64_t live;
    brine_range *result;
    brine_isa isa;
} brine_bound;

#define BRINE_EACH_LIVE(input, live)                                                               \
    for (uint64_t rest_ = (live), input = 0;                                                       \
         rest_ && ((input) = (uint64_t)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

typedef void brine_kernel(const brine_call *call);

/* The `evaluate` of a type whose `variant` is an array of kernels, one for each `output`. */
BRINE_API void brine_evaluate_by_output(const brine_call *call);

/* Copies one input, with its gradient if wanted, to the result. */
BRINE_API void brine_copy_input(const brine_call *call, size_t input);

/* The callbacks of a node whose value is that of its first input. */
BRINE_API void brine_evaluate_first(const brine_call *call);
BRINE_API void brine_range_first(brine_bound *bound);
/* An `infer` callback that takes the kind and role of the first input. */
BRINE_API bool brine_infer_like_first(const brine_node *node, brine_traits *traits,
                                      brine_error *error);

/* ---- The descriptor ---- */

enum {
    BRINE_INTERNAL = 1 << 0,  /* made by other nodes only */
    BRINE_POINTWISE = 1 << 1, /* reads its inputs and never its frame */
    BRINE_PRUNES = 1 << 2,    /* `range` may drop inputs */
    BRINE_NAMED = 1 << 3,     /* every argument needs its name */
    BRINE_PER_POINT = 1 << 4, /* has a value only in an operation on points */
    BRINE_VOXELS = 1 << 5,    /* holds a grid, and is drawn as such in diagrams */
    BRINE_JOINS = 1 << 6,     /* goes in a liquid's `states`; see brine_joiner in brine_solver.h */
};

struct brine_node_type {
    const char *name;
    const char *doc;
    const char *example; /* a Lua expression; the conformance tests run it */
    unsigned flags;
    brine_traits traits;         /* with no kind, it is vec3 if any input is, and else float */
    const brine_input *inputs;   /* ends with an entry that has no name */
    const brine_output *outputs; /* likewise */
    brine_record parameters;
    const void *variant; /* for callbacks that several types share */

    /* Rules that span several parameters. */
    bool (*check)(const brine_node *node, brine_error *error);
    /* The value, in double precision, given that all inputs are uniform. Returns how many
     * components it has, or 0 to leave the node unfolded. */
    int (*fold)(const brine_node *node, double value[3]);

    bool (*infer)(const brine_node *node, brine_traits *traits, brine_error *error);
    /* Other nodes that stand for this one, or `node` itself. */
    const brine_node *(*expand)(brine_builder *builder, const brine_node *node);
    /* The field of a named channel, or NULL if there is none. `inputs` are the node's inputs, with
     * those that carry channels replaced by that channel (0 if they lack it); `found` tells whether
     * any had it. Without this callback, the first carrying input's channel passes unchanged. */
    const brine_node *(*channel)(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found);

    /* Returns the state that the sampling callbacks receive, or NULL after a failure. */
    const void *(*prepare)(const brine_setup *setup, brine_error *error);
    const brine_geometry *(*build)(const brine_setup *setup, brine_error *error);

    void (*warp_region)(const brine_bound *bound, brine_region *warped);
    void (*range)(brine_bound *bound);
    void (*warp)(const brine_call *call);
    void (*evaluate)(const brine_call *call);
};

/* ---- Plugins ---- */

/* The first rises whenever compiled nodes would misread the engine; the second guards against
 * edited headers. */
#define BRINE_NODE_ABI 1U
#define BRINE_NODE_LAYOUT                                                                          \
    (sizeof(brine_node) + (sizeof(brine_node_type) << 10) + (sizeof(brine_parameter) << 20))

typedef struct brine_plugin {
    unsigned abi;
    size_t layout;
    const char *family;
    const brine_node_type *const *types; /* ends with NULL */
} brine_plugin;

/* Makes a shared object a plugin: BRINE_PLUGIN("Its heading in the reference", &type, ...); */
#define BRINE_PLUGIN(family, ...)                                                                  \
    static const brine_node_type *const brine_plugin_types[] = {__VA_ARGS__, NULL};                \
    BRINE_API extern const brine_plugin brine_plugin_entry;                                        \
    const brine_plugin brine_plugin_entry = {BRINE_NODE_ABI, BRINE_NODE_LAYOUT, family,            \
                                             brine_plugin_types}

/* Whether an input was left out, or is what would stand in for it. */
static inline bool brine_is_absent(const brine_node *node, size_t input) {
    const brine_node *given = node->inputs[input];
    return given->uniform && given->traits.kind == BRINE_FLOAT &&
           given->value[0] == node->type->inputs[input].initial;
}

/* ---- Interval arithmetic, for `range` ---- */

/* Plain comparisons: these inline, which fmin and fmax do not without fast maths. */
static inline double brine_min(double a, double b) {
    return a < b ? a : b;
}

static inline double brine_max(double a, double b) {
    return a > b ? a : b;
}

static inline double brine_clamp(double x, double low, double high) {
    return brine_min(brine_max(x, low), high);
}

/* A product in which 0 wins over infinity, as bounds need. */
static inline double brine_times(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static inline double brine_magnitude(brine_interval a) {
    return brine_max(-a.low, a.high);
}

static inline brine_interval brine_between(double a, double b) {
    brine_interval result = {brine_min(a, b), brine_max(a, b)};
    return result;
}

static inline brine_interval brine_hull(brine_interval a, brine_interval b) {
    brine_interval result = {brine_min(a.low, b.low), brine_max(a.high, b.high)};
    return result;
}

static inline brine_interval brine_widen(brine_interval a, double margin) {
    brine_interval result = {a.low - margin, a.high + margin};
    return result;
}

/* Covers the rounding of a few float operations on numbers up to `scale`. */
static inline brine_interval brine_round_out(brine_interval a, double scale) {
    return brine_widen(a, 1e-6 * scale);
}

static inline brine_interval brine_absolute(brine_interval a) {
    brine_interval result = {brine_max(0, brine_max(a.low, -a.high)), brine_magnitude(a)};
    return result;
}

static inline brine_interval brine_product(brine_interval a, brine_interval b) {
    return brine_hull(brine_between(brine_times(a.low, b.low), brine_times(a.low, b.high)),
                      brine_between(brine_times(a.high, b.low), brine_times(a.high, b.high)));
}

static inline brine_interval brine_box_side(const brine_box *box, int axis) {
    brine_interval result = {box->low[axis], box->high[axis]};
    return result;
}

/* How much of a wave survives a filter: all of it up to a width of 1/8 of its length, falling
 * smoothly to none at 1/2, where samples one width apart would alias. */
static inline double brine_fade(double width, double wavelength) {
    double t = brine_clamp((0.5 - width / wavelength) / 0.375, 0, 1);
    return t * t * (3 - 2 * t);
}

#ifdef __cplusplus
}
#endif
#endif
