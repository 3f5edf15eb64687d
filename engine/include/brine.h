/* Brine for hosts: load or build a graph, run its solvers, then sample it, bound it, trace rays and
 * read its geometry. Baking and the care of files and caches are in brine_tools.h.
 *
 *     context -> graph -> program -> snapshot -> sampler
 *                                 -> timeline
 *
 * Each object borrows the one before it, so destroy them in reverse order. Contexts, graphs,
 * programs and snapshots may be shared between threads; a sampler, a timeline or a graph that is
 * being built belongs to one thread at a time. A call that can fail returns NULL or false and
 * describes the cause in `error`, which may be NULL. Units are metres and seconds, y is up, and
 * distances are negative inside. No result or message depends on the host's locale, which its
 * callbacks and tasks still have. */
#ifndef BRINE_H
#define BRINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BRINE_API __attribute__((visibility("default")))
#define BRINE_VERSION "0.2.0"

/* Rises when calls or options are added. A library serves hosts that were built for its own ABI or
 * an earlier one: check that brine_abi() >= BRINE_ABI. */
#define BRINE_ABI 2U
BRINE_API unsigned brine_abi(void);

/* No coordinate may lie further than this from the origin, in metres. */
#define BRINE_WORLD_LIMIT 1e12

typedef struct brine_context brine_context;
typedef struct brine_graph brine_graph;
typedef struct brine_node brine_node;
typedef struct brine_node_type brine_node_type;
typedef struct brine_program brine_program;
typedef struct brine_timeline brine_timeline;
typedef struct brine_snapshot brine_snapshot;
typedef struct brine_sampler brine_sampler;
typedef struct brine_geometry brine_geometry;

typedef struct brine_error {
    char message[1024]; /* one line, without a newline */
} brine_error;

typedef struct brine_interval {
    double low, high;
} brine_interval;

typedef struct brine_box {
    double low[3], high[3];
} brine_box;

typedef enum brine_kind {
    BRINE_FLOAT = 1,
    BRINE_VEC3 = 2,
    BRINE_GEOMETRY = 4,
    BRINE_SETTINGS = 8,
    BRINE_WAVES = 16, /* a layer of an ocean */
} brine_kind;

/* What a float field means. */
typedef enum brine_role {
    BRINE_SCALAR,
    BRINE_SURFACE, /* signed distance */
    BRINE_DENSITY,
} brine_role;

/* ---- Context: node types, threads and the cache of loaded data ---- */

typedef enum brine_log_level {
    BRINE_LOG_DETAIL, /* such as the files that are used */
    BRINE_LOG_PRINT,  /* a script's print() */
    BRINE_LOG_WARNING,
} brine_log_level;

/* A solver has made another frame, which may still be on its way to the disk. */
typedef struct brine_frame_report {
    const char *solver;    /* its label, or else its type */
    int from, frame, last; /* this run goes from the first of these to the last */
    double seconds;        /* since the run started */
    double bytes;          /* an estimate of the disk that the rest of the run needs */
    double free_bytes;     /* on the cache's file system */
} brine_frame_report;

/* What does the large jobs: brine_snapshot_sample, brine_snapshot_raycast, baking and meshing.
 * Samplers and solvers always use the CPU. See docs/gpu.md. */
typedef enum brine_device {
    BRINE_DEVICE_CPU,
    BRINE_DEVICE_AUTO, /* a hardware GPU where that is quicker, and the CPU if it fails */
    BRINE_DEVICE_GPU,  /* any Vulkan device, a software one too; it is an error if that fails */
} brine_device;

typedef struct brine_context_options {
    size_t size;        /* set by brine_context_defaults; the other options structs do the same */
    int threads;        /* 0 for every CPU that the process is allowed */
    size_t cache_bytes; /* data that no snapshot uses is dropped beyond this total */
    /* "baseline", "avx2" or "avx512". NULL takes $BRINE_ISA, or else the best this CPU has. */
    const char *instruction_set;
    const char *plugin_path; /* folders of node plugins; NULL takes $BRINE_PLUGIN_PATH */

    /* Either may be NULL. They run on threads that load graphs or make snapshots, so several may
     * run at once; of this API they may call only brine_context_cancel. */
    void (*log)(void *user, brine_log_level level, const char *line);
    /* Before each node that a snapshot prepares, with the share that is done; and last with 1. */
    void (*progress)(void *user, const char *node, double done);
    void *user;

    /* Where solvers keep their frames. NULL takes $BRINE_CACHE, or else "cache" beside the graph.
     */
    const char *solver_cache;
    bool simulate; /* a solver's frame that is not there is worked out, and is no error */

    /* From ABI 2 on. The callback is like the two above, and follows each frame that is simulated.
     */
    void (*simulated)(void *user, const brine_frame_report *report);
    /* All the frames that will be asked for, so that an older solver's frames serve for all of them
     * or for none. By default it is empty, which means that they are not known. */
    brine_interval frames;
    bool fresh;     /* simulate anew, rather than use an older solver's frames */
    int partitions; /* divides each solver among this many ranks of this process; 0 for one */
    brine_device device;
    size_t device_bytes; /* the most of a GPU's memory to use; 0 for all of it */
} brine_context_options;

/* Each options struct starts from its defaults. Give `init` the size of the struct as the caller
 * declares it: it writes no further, and later calls read no further. C and C++ can use `defaults`,
 * which does just that. */
BRINE_API void brine_context_options_init(brine_context_options *options, size_t size);

static inline brine_context_options brine_context_defaults(void) {
    brine_context_options options;
    brine_context_options_init(&options, sizeof options);
    return options;
}

/* Starts the context's threads, and fails if the process may not have so many. */
BRINE_API brine_context *brine_context_create(const brine_context_options *options,
                                              brine_error *error);
BRINE_API void brine_context_destroy(brine_context *context);
BRINE_API int brine_context_threads(const brine_context *context);
BRINE_API const char *brine_context_instruction_set(const brine_context *context);

/* While a context is cancelled, its loading, simulating, sampling and tracing fail with
 * "cancelled". Any thread may call these, and so may a signal handler. */
BRINE_API void brine_context_cancel(brine_context *context, bool cancelled);
BRINE_API bool brine_context_is_cancelled(const brine_context *context);

/* While a context is watching, it notes each file that its graphs and snapshots read. Starting
 * again forgets those so far. No other thread may be using the context during these three calls. */
BRINE_API bool brine_context_watch(brine_context *context, bool is_watching, brine_error *error);
/* NULL after the last. */
BRINE_API const char *brine_context_watched_file(const brine_context *context, size_t index);
/* Whether any of them has changed since it was read. */
BRINE_API bool brine_context_files_changed(const brine_context *context);

/* Runs task(user, index, worker) for each index below `count` on the context's threads. `worker` is
 * below brine_context_threads, and no two running tasks of one call share it. */
typedef void brine_task(void *user, size_t index, int worker);
BRINE_API void brine_parallel_for(brine_context *context, size_t count, brine_task *task,
                                  void *user);

/* ---- Node types. They and their texts last as long as the context. ---- */

/* Those that are built in, and then those of plugins. NULL after the last. */
BRINE_API const brine_node_type *brine_context_node_type(const brine_context *context,
                                                         size_t index);
BRINE_API const char *brine_type_name(const brine_node_type *type);
BRINE_API const char *brine_type_doc(const brine_node_type *type);
/* Its heading in the reference. */
BRINE_API const char *brine_type_family(const brine_context *context, const brine_node_type *type);
/* The further fields that its nodes offer, for a "channel" node to read. NULL after the last. */
BRINE_API const char *brine_type_output(const brine_node_type *type, size_t index);

typedef enum brine_parameter_type {
    BRINE_NUMBER,
    BRINE_INTEGER,
    BRINE_BOOLEAN,
    BRINE_TRIPLE, /* one number stands for three */
    BRINE_CHOICE,
    BRINE_TEXT, /* an integer is taken as its digits */
    BRINE_PATH, /* relative to the graph's folder */
    BRINE_ROWS, /* a list of records */
} brine_parameter_type;

/* One of a type's inputs, which take nodes, or of its parameters, which take fixed values. */
typedef struct brine_argument {
    const char *name, *doc, *unit; /* the unit may be NULL */
    unsigned accepts;              /* an input's mask of brine_kind; 0 for a parameter */
    brine_parameter_type type;     /* of a parameter */
    bool is_required;
    bool repeats;                       /* an input that takes a list of nodes */
    bool is_positive;                   /* its numbers must be above 0, */
    brine_interval range;               /* and within this, whose open ends are infinite */
    double initial[3];                  /* its default, or NaN if that is not a fixed number */
    const char *const *choices;         /* ends with NULL; the first is the default */
    const struct brine_record *columns; /* of rows, for brine_argument_column */
} brine_argument;

/* The inputs come first. Both give false after the last. */
BRINE_API bool brine_type_argument(const brine_node_type *type, size_t index,
                                   brine_argument *argument);
BRINE_API bool brine_argument_column(const brine_argument *rows, size_t index,
                                     brine_argument *column);

/* ---- Graph: the nodes that a script or a host made, and its named outputs ---- */

typedef struct brine_load_options {
    size_t size;
    const char *const *overrides; /* "name=value", for b.param and b.option */
    size_t override_count;
    size_t memory_limit;        /* bytes, for the script and the nodes that it makes */
    uint64_t instruction_limit; /* Lua instructions */
} brine_load_options;

BRINE_API void brine_load_options_init(brine_load_options *options, size_t size);

static inline brine_load_options brine_load_defaults(void) {
    brine_load_options options;
    brine_load_options_init(&options, sizeof options);
    return options;
}

/* The file is YAML if its name ends in .yaml or .yml, and else Lua. */
BRINE_API brine_graph *brine_graph_load(brine_context *context, const char *path,
                                        const brine_load_options *options, brine_error *error);
/* Loads `script` as if it were the content of the file at `path`. */
BRINE_API brine_graph *brine_graph_load_text(brine_context *context, const char *script,
                                             const char *path, const brine_load_options *options,
                                             brine_error *error);
BRINE_API void brine_graph_destroy(brine_graph *graph);

/* Outputs are sorted by name, with "surface" first. */
BRINE_API size_t brine_graph_output_count(const brine_graph *graph);
BRINE_API const char *brine_graph_output_name(const brine_graph *graph, size_t index);

/* Reads a number or triple such as ("settings", "fps"), ("camera", "position") or
 * ("materials.surface", "ior") into `values`. Returns how many numbers it wrote: 0 if there is no
 * such setting, or it was left open. */
BRINE_API int brine_graph_setting(const brine_graph *graph, const char *group, const char *name,
                                  double *values);
/* The same at a time, for a setting that is keyed. */
BRINE_API int brine_graph_setting_at(const brine_graph *graph, const char *group, const char *name,
                                     double time, double *values);
/* The same for a choice, a text or a path, which lasts as long as the graph; or else NULL. */
BRINE_API const char *brine_graph_setting_text(const brine_graph *graph, const char *group,
                                               const char *name);
/* A thin lens. Its picture is on a screen 1 m along `forward`, and has square pixels. */
typedef struct brine_camera {
    double position[3], right[3], up[3], forward[3]; /* the last three are unit vectors */
    double half_width,
        shift[2];           /* of the picture on that screen; the second, to the right and up */
    double aperture, focus; /* the lens's diameter, and the depth that is sharp */
} brine_camera;

/* Whether scene.camera leaves its place or its aim open, and so frames a subject. */
BRINE_API bool brine_graph_camera_frames(const brine_graph *graph);
/* scene.camera at each of these times, for a picture whose width is `aspect` times its height. The
 * subject may be NULL. */
BRINE_API bool brine_graph_camera(const brine_graph *graph, double aspect, const brine_box *subject,
                                  const double *times, size_t count, brine_camera *cameras,
                                  brine_error *error);

/* The world's time on a frame, which is (frame - 1) / fps unless there is a time scale; and back.
 */
BRINE_API double brine_graph_frame_time(const brine_graph *graph, double frame);
BRINE_API double brine_graph_time_frame(const brine_graph *graph, double time);
BRINE_API double brine_graph_fps(const brine_graph *graph);
/* Its first and last frames. The last is infinite unless the settings give one. */
BRINE_API brine_interval brine_graph_frames(const brine_graph *graph);

/* ---- Walking a graph. Nodes never change, and last as long as their graph. ---- */

typedef enum brine_value_type {
    BRINE_VALUE_NODE,
    BRINE_VALUE_NUMBER,
    BRINE_VALUE_BOOLEAN,
    BRINE_VALUE_TEXT,
    BRINE_VALUE_LIST,
} brine_value_type;

/* An argument as a script gives it. Those without a name fill the inputs, then the parameters. */
typedef struct brine_value {
    const char *name;
    brine_value_type type;
    const brine_node *node;
    double number;
    const char *text;
    const struct brine_value *items;
    size_t count;
} brine_value;

/* Each comes after the nodes that it uses, and equal nodes are one. NULL after the last. */
BRINE_API const brine_node *brine_graph_node(const brine_graph *graph, size_t index);
/* By its name, or else by a label. NULL asks for the first. */
BRINE_API const brine_node *brine_graph_output(const brine_graph *graph, const char *name,
                                               brine_error *error);

BRINE_API const brine_node_type *brine_node_type_of(const brine_node *node);
/* NULL if it has none. */
BRINE_API const char *brine_node_label(const brine_node *node);
/* The file that made it, or NULL for default settings. The line is 0 if it is not known. */
BRINE_API const char *brine_node_source(const brine_node *node, int *line);
/* A number that was given for an input is a node here, and so is a default. NULL after the last. */
BRINE_API const brine_node *brine_node_input(const brine_node *node, size_t index);
/* Those that its author gave, all named, in the order of its type's arguments. */
BRINE_API const brine_value *brine_node_arguments(const brine_node *node, size_t *count);
/* For a constant, a param or arithmetic on those. Returns how many numbers it wrote: 1 or 3, or 0
 * for any other node. */
BRINE_API int brine_node_value(const brine_node *node, double value[3]);

/* ---- Building a graph. A loaded one can be added to as well, while no thread is using it. ---- */

/* Empty, with default settings. There need be no file at `path`: it names the graph in messages,
 * and the paths in its nodes and its cache are relative to its folder. */
BRINE_API brine_graph *brine_graph_create(brine_context *context, const char *path,
                                          brine_error *error);
/* Empty, with the path and settings of a graph that must outlive it. */
BRINE_API brine_graph *brine_graph_create_like(const brine_graph *model, brine_error *error);

/* As b.TYPE does in a script, with the same checks. `label` may be NULL. The arguments are copied.
 * They may hold the nodes of another graph of the context, which must then outlive this one. */
BRINE_API const brine_node *brine_graph_add_node(brine_graph *graph, const char *type,
                                                 const char *label, const brine_value *arguments,
                                                 size_t count, brine_error *error);
/* Like brine_graph_output, but for "name.channel" it adds a node that reads the channel. */
BRINE_API const brine_node *brine_graph_resolve(brine_graph *graph, const char *name,
                                                brine_error *error);
/* Adds an output, or replaces the one of this name. */
BRINE_API bool brine_graph_set_output(brine_graph *graph, const char *name, const brine_node *node,
                                      brine_error *error);
/* Puts a node of the type "settings", "camera", "sky" or "material" in place of the one before. */
BRINE_API bool brine_graph_apply_settings(brine_graph *graph, const brine_node *node,
                                          brine_error *error);

/* ---- Params: the named numbers and triples of b.param ---- */

/* In the order of their making; NULL after the last. brine_node_value reads the node. */
BRINE_API const brine_node *brine_graph_param(const brine_graph *graph, size_t index,
                                              const char **name);
/* A copy of a graph, in which the params that these values name have them. It runs no script, so a
 * b.option cannot be set this way: load the graph again with `overrides`. The original may be
 * destroyed first. Nodes that it has from other graphs are shared, and keep their values. */
BRINE_API brine_graph *brine_graph_with_params(const brine_graph *graph, const brine_value *params,
                                               size_t count, brine_error *error);
/* The params and options that have been set, as one line like "--set a=1 --set b=2". */
BRINE_API const char *brine_graph_overrides(const brine_graph *graph);

/* ---- Program: some outputs, compiled to one tape ---- */

typedef struct brine_request {
    const char *output; /* its name or a label, or "name.channel"; NULL for the graph's first */
    bool gradient;
    bool true_distance; /* extend narrow bands; ask for this to trace rays */
    bool optional;      /* a channel that is missing reads as 0, and is no error */
    bool instances;     /* copies of a mesh come as points with a prototype, not as one mesh */
} brine_request;

BRINE_API brine_program *brine_program_compile(const brine_graph *graph,
                                               const brine_request *requests, size_t count,
                                               brine_error *error);
BRINE_API void brine_program_destroy(brine_program *program);
/* From here on, `output` is an index into the requests. */
BRINE_API brine_kind brine_program_kind(const brine_program *program, size_t output);
BRINE_API brine_role brine_program_role(const brine_program *program, size_t output);
/* False if it is the same at all times. */
BRINE_API bool brine_program_is_animated(const brine_program *program, size_t output);
/* False for an optional channel that is missing. */
BRINE_API bool brine_program_has(const brine_program *program, size_t output);

/* ---- Timeline: the solvers that a program depends on, and their stored frames ---- */

BRINE_API brine_timeline *brine_timeline_create(const brine_program *program, brine_error *error);
BRINE_API void brine_timeline_destroy(brine_timeline *timeline);

typedef struct brine_timeline_entry {
    const char *name; /* its label, or else its type */
    const char *type;
    int start, first_frame; /* the second is earlier by the pre-roll */
    bool is_distributed;    /* it can be divided among ranks */
    const char *file;       /* as from brine_node_source */
    int line;
} brine_timeline_entry;

/* Solvers are numbered from 0, each after those that it reads. False after the last. */
BRINE_API bool brine_timeline_solver(const brine_timeline *timeline, size_t solver,
                                     brine_timeline_entry *entry);
/* Whether a solver depends on the frames of another, directly or not. */
BRINE_API bool brine_timeline_reads(const brine_timeline *timeline, size_t solver, size_t other);
/* Fails for a frame that is before the solver's first, or too late to be stored. */
BRINE_API bool brine_timeline_check_frame(const brine_timeline *timeline, size_t solver,
                                          double frame, brine_error *error);

/* Stores the solver's missing frames, up to `last` rounded up, whether or not the context has
 * `simulate`. Take the solvers in their order. The context's `simulated` hears of each frame. After
 * a failure or a cancel the finished frames stay, and the next call goes on from the last. */
BRINE_API bool brine_timeline_simulate(brine_timeline *timeline, size_t solver, double last,
                                       brine_error *error);

/* Whether a frame is stored, and is of the solver's present inputs. It never simulates. */
BRINE_API bool brine_timeline_find_frame(brine_timeline *timeline, size_t solver, int frame);
/* Of the frame that was last found or simulated, and until the next. The first gives the name of a
 * statistic, or NULL after the last. The second is empty if no frame has been looked for. */
BRINE_API const char *brine_timeline_statistic(const brine_timeline *timeline, size_t solver,
                                               size_t index, double *value);
BRINE_API const char *brine_timeline_folder(const brine_timeline *timeline, size_t solver);

typedef struct brine_bytes {
    const void *data;
    size_t size;
} brine_bytes;

/* How processes that simulate together reach each other, as through MPI. */
typedef struct brine_transport {
    int rank, size;
    /* Sends out[r] to each rank r, and fills in[r] with what that rank sent, which must be aligned
     * for a double and last until the next exchange. False once any rank has given up. */
    bool (*exchange)(void *user, const brine_bytes *out, brine_bytes *in);
    void *user;
} brine_transport;

#define BRINE_MAX_RANKS 256

/* From now on, every rank must make the same calls of brine_timeline_simulate, with one cache
 * folder between them. Only rank 0 may look at frames. */
BRINE_API bool brine_timeline_join(brine_timeline *timeline, const brine_transport *transport,
                                   brine_error *error);

/* ---- Snapshot: a program at a time, with its data loaded ---- */

typedef struct brine_snapshot_options {
    size_t size;
    double time;
    brine_interval shutter; /* the time offsets that samples may have */
    brine_box region;       /* where samples may lie; data masked out of all of it stays unloaded */
} brine_snapshot_options;

BRINE_API void brine_snapshot_options_init(brine_snapshot_options *options, size_t size);

static inline brine_snapshot_options brine_snapshot_defaults(void) {
    brine_snapshot_options options;
    brine_snapshot_options_init(&options, sizeof options);
    return options;
}

BRINE_API brine_snapshot *brine_snapshot_create(const brine_program *program,
                                                const brine_snapshot_options *options,
                                                brine_error *error);
BRINE_API void brine_snapshot_destroy(brine_snapshot *snapshot);

/* ---- Geometry: points, curves, meshes and instances. Any thread may read it. ---- */

/* At the snapshot's time; over a shutter, move it by its attribute "velocity". It and all that it
 * points to last as long as the snapshot. */
BRINE_API const brine_geometry *brine_snapshot_geometry(const brine_snapshot *snapshot,
                                                        size_t output, brine_error *error);

typedef struct brine_layout {
    size_t point_count;
    size_t face_count, curve_count; /* at least one is 0 */
    /* Face or curve i joins the points corners[starts[i]] up to before corners[starts[i + 1]].
     * Faces run anticlockwise, seen from outside. */
    const size_t *starts;
    const uint32_t *corners;
    const float *uvs; /* two for each corner, or NULL */
    /* If not NULL, each point places a copy of this: its (x, y, z) goes to
     * position + x * axis_x + y * axis_y + z * axis_z, of the point's attributes. */
    const brine_geometry *prototype;
} brine_layout;

BRINE_API brine_layout brine_geometry_layout(const brine_geometry *geometry);
/* NULL after the last. The first is "position". */
BRINE_API const char *brine_geometry_attribute(const brine_geometry *geometry, size_t index);
/* 1 or 3, or 0 if there is no such attribute. */
BRINE_API int brine_geometry_components(const brine_geometry *geometry, const char *attribute);

typedef enum brine_precision {
    BRINE_SINGLE, /* float */
    BRINE_DOUBLE,
} brine_precision;

/* Copies the attribute of `count` points from `first` on. Each point's components are together,
 * `stride` bytes after the last point's. Ids are exact as doubles. */
BRINE_API bool brine_geometry_read(const brine_geometry *geometry, const char *attribute,
                                   size_t first, size_t count, brine_precision precision,
                                   void *values, size_t stride, brine_error *error);

/* Three places in the layout's `corners`, which run the way that their face does. */
typedef size_t brine_triangle[3];

/* A face of n corners has n - 2, whatever its shape. */
BRINE_API size_t brine_geometry_triangle_count(const brine_geometry *geometry);
/* Writes them, face after face. Faces may be concave, and may touch themselves. */
BRINE_API bool brine_geometry_triangulate(const brine_geometry *geometry, brine_triangle *triangles,
                                          brine_error *error);

/* Writes three floats for each corner of a mesh that has the attribute "normal". Each is its
 * point's normal, except on a hard edge, where the attribute "crease" is above 0. There it is the
 * mean normal of the point's faces that turn from the corner's own by under half as many degrees.
 */
BRINE_API bool brine_geometry_corner_normals(const brine_geometry *geometry, float *normals,
                                             brine_error *error);

typedef struct brine_color_map {
    const uint16_t
        *texels; /* linear red, green and blue, from the top left; NULL if there is none */
    size_t width, height;
} brine_color_map;

typedef enum brine_wrapping {
    BRINE_WRAP_REPEAT,
    BRINE_WRAP_CLAMP,
    BRINE_WRAP_MIRROR
} brine_wrapping;

/* How a face looks, by the material that its file gives it. */
typedef struct brine_look {
    double color[3];  /* linear; it multiplies the texture. NaN if the file gives none */
    double roughness; /* an RMS slope; likewise */
    brine_color_map texture;
    double uv_to_texture[2][3]; /* from (u, v, 1). The texture is 1 across, from the bottom left */
    brine_wrapping wrapping[2];
} brine_look;

typedef struct brine_looks brine_looks;

/* Opens the libraries and pictures that a mesh's files name, and warns of those that it cannot. If
 * `texture` is not NULL, every face wears that picture instead, and it must be there. */
BRINE_API brine_looks *brine_looks_read(brine_context *context, const brine_geometry *mesh,
                                        const char *texture, brine_error *error);
BRINE_API const brine_look *brine_looks_at(const brine_looks *looks, size_t face);
BRINE_API void brine_looks_destroy(brine_looks *looks);

/* ---- Sampler: one thread's scratch memory. Its queries never allocate, lock or spawn. ---- */

BRINE_API brine_sampler *brine_sampler_create(const brine_snapshot *snapshot, brine_error *error);
BRINE_API void brine_sampler_destroy(brine_sampler *sampler);

typedef struct brine_batch {
    size_t count;
    const double *x, *y, *z;
    const float *width;       /* filter width per sample; NULL for 0 */
    const float *time_offset; /* per sample, within the shutter; NULL for the offset nearest 0 */
} brine_batch;

/* Either pointer may be NULL. A sample has 1 or 3 values, and d/dx, d/dy, d/dz for each value. */
typedef struct brine_result {
    float *values;
    float *gradients;
} brine_result;

/* `results` has one entry per request, which is empty for geometry. How samples are grouped never
 * changes their values. */
BRINE_API bool brine_sample(brine_sampler *sampler, const brine_batch *batch,
                            const brine_result *results, brine_error *error);
BRINE_API bool brine_sample_one(brine_sampler *sampler, const double position[3], float width,
                                const brine_result *results, brine_error *error);

/* brine_sample for a large batch, on all the context's threads or on its GPU. */
BRINE_API bool brine_snapshot_sample(const brine_snapshot *snapshot, const brine_batch *batch,
                                     const brine_result *results, brine_error *error);

/* Samples in a host's own records. Strides are in bytes; with 0, all samples share one input. */
typedef struct brine_strided_batch {
    size_t count;
    brine_precision precision; /* of the positions */
    const void *positions;     /* x, y and z together */
    size_t position_stride;
    const float *widths; /* this and those below may be NULL */
    size_t width_stride;
    const float *time_offsets;
    size_t time_offset_stride;
    float *values;
    size_t value_stride;
    float *gradients;
    size_t gradient_stride;
} brine_strided_batch;

BRINE_API bool brine_sample_strided(brine_sampler *sampler, size_t output,
                                    const brine_strided_batch *batch, brine_error *error);

typedef struct brine_region {
    brine_box box;
    brine_interval width;
} brine_region;

/* What holds for a field throughout a region and the shutter. */
typedef struct brine_range {
    brine_interval value[3]; /* per component; a float field repeats its own */
    double lipschitz;        /* bounds each component's gradient; infinite where it jumps */
    double feature_size;     /* the smallest detail, in metres; infinite if there is none */
} brine_range;

BRINE_API bool brine_range_over(brine_sampler *sampler, size_t output, const brine_region *region,
                                brine_range *range, brine_error *error);

/* How far, along each axis, anything in the region can move from the snapshot's time through the
 * shutter, given an output that is a velocity. */
BRINE_API bool brine_motion_over(brine_sampler *sampler, size_t velocity,
                                 const brine_region *region, brine_box *motion, brine_error *error);

/* A box around a surface, or around where any other field is not 0, for widths up to `width`.
 * Open sides are infinite. If there is nothing, low exceeds high. */
BRINE_API bool brine_bounds(brine_sampler *sampler, size_t output, double width, brine_box *bounds,
                            brine_error *error);

typedef struct brine_ray {
    double origin[3];
    double direction[3]; /* of any length but 0 */
    double reach;        /* how far to look, in metres; may be infinite */
    float width, spread; /* the filter width at distance d is width + spread * d */
    float time_offset;
    /* Step as if the field were nowhere steeper than a true distance, whatever its Lipschitz bound
     * says. Several times faster on water, but a ray may pass through a crest steeper than that. */
    bool trust_distance;
    /* 1 if it is known to start outside and -1 inside; then if it does not, it hits at once. */
    int8_t side;
    double start; /* where to begin looking, in metres */
    /* Makes it a beam, which hits where the field is within radius + flare * d of 0. Where the
     * field is a distance, the rays inside a beam can start from its hit. */
    float radius, flare;
} brine_ray;

/* Finds where each ray first crosses the surface, from either side: metres from its origin, or
 * infinity for a miss. Many rays in one call are much faster than one at a time. */
BRINE_API bool brine_raycast(brine_sampler *sampler, size_t output, const brine_ray *rays,
                             size_t count, double *distances, brine_error *error);

/* The same for very many, on all the context's threads. Its GPU takes them if they all trust the
 * distance, and every node has a form for it. */
BRINE_API bool brine_snapshot_raycast(const brine_snapshot *snapshot, size_t output,
                                      const brine_ray *rays, size_t count, double *distances,
                                      brine_error *error);

/* A stretch of a ray, and what holds of the field throughout it at the ray's widths. */
typedef struct brine_ray_span {
    double start, end; /* metres from the origin */
    float low, high;   /* for a density, `high` is a majorant */
    float feature_size;
} brine_ray_span;

/* Finds, in order and without sampling, the stretches of each ray where a surface may be or any
 * other float field may not be 0. Ray i fills counts[i] spans from spans[i * capacity] on. If it
 * fills all of them there may be more: ask again with `start` at the last one's end. */
BRINE_API bool brine_ray_spans(brine_sampler *sampler, size_t output, const brine_ray *rays,
                               size_t count, brine_ray_span *spans, size_t capacity, size_t *counts,
                               brine_error *error);

/* How many samples this sampler has run through the nodes that have this label or type name. */
BRINE_API uint64_t brine_sampler_count(const brine_sampler *sampler, const char *name);

/* ---- An ocean's waves, for a host that synthesises them itself. docs/ocean.md has the sum. ----
 */

enum {
    BRINE_WAVE_COLUMNS = 64,
    BRINE_WAVE_HARMONICS = 5
};

/* Two opposite waves of one length. Phases are in turns, at the snapshot's time. */
typedef struct brine_wave_mode {
    float amplitude[2], phase[2];
    float rate[2]; /* turns a second */
    float lean;    /* times the wavevector, it is the sideways motion over the upward one */
    float unused;
} brine_wave_mode;

/* Random waves of about one length, on two periodic tiles. */
typedef struct brine_wave_band {
    double to_tile[2][2][2]; /* by tile: from x and z to its two axes, on which its period is 1 */
    uint32_t mixing_seed;
    double wavelength; /* by which it fades with the filter width */
    double rise, slope_variance;
    /* By tile; by periods along its second axis, from -BRINE_WAVE_COLUMNS; and along its first. */
    brine_wave_mode modes[2][2 * BRINE_WAVE_COLUMNS][BRINE_WAVE_COLUMNS];
} brine_wave_band;

/* A regular wave. */
typedef struct brine_wave_train {
    double center[2], direction[2]; /* x and z */
    double wavelength, phase, rate;
    double heights[BRINE_WAVE_HARMONICS + 1], squeeze, sway, rise;
    double per_crest_length, per_group_length; /* 0 where it has no ends */
    double group_position, group_speed;        /* along its direction, from its center */
} brine_wave_train;

typedef struct brine_waves {
    double chop;
    brine_wave_band *bands; /* from long to short */
    brine_wave_train *trains;
    size_t band_count, train_count;
} brine_waves;

/* Of an output that is an ocean with no mask that varies. One free() releases it all. */
BRINE_API brine_waves *brine_snapshot_waves(const brine_snapshot *snapshot, size_t output,
                                            brine_error *error);

/* ---- The GPU ---- */

typedef struct brine_device_report {
    const char *name; /* NULL until a GPU has been opened */
    bool is_software;
    uint64_t samples, rays; /* that it has taken */
    uint64_t shaders;       /* that have been compiled */
    double compiling_seconds, transfer_seconds, running_seconds;
} brine_device_report;

BRINE_API brine_device_report brine_context_device(const brine_context *context);

/* Whether a GPU would take so many samples of the snapshot, in one call or a few. Under
 * BRINE_DEVICE_AUTO, asking counts toward the work that makes it worth starting one. */
BRINE_API bool brine_snapshot_uses_gpu(const brine_snapshot *snapshot, size_t count);

/* Memory on the GPU of a context that has BRINE_DEVICE_GPU. It starts as junk. */
typedef struct brine_buffer brine_buffer;

BRINE_API brine_buffer *brine_buffer_create(brine_context *context, size_t bytes,
                                            brine_error *error);
BRINE_API void brine_buffer_destroy(brine_buffer *buffer);
BRINE_API bool brine_buffer_write(brine_buffer *buffer, size_t offset, const void *data,
                                  size_t bytes, brine_error *error);
BRINE_API bool brine_buffer_read(const brine_buffer *buffer, size_t offset, void *data,
                                 size_t bytes, brine_error *error);

/* What Vulkan, OpenGL or CUDA needs to import a buffer's memory, as an opaque file descriptor. */
typedef struct brine_buffer_handle {
    int descriptor; /* the caller's to close, or to give away */
    size_t bytes;   /* of the whole allocation, at whose start the buffer is */
    uint32_t memory_type;
    uint8_t device_uuid[16];
} brine_buffer_handle;

BRINE_API bool brine_buffer_export(const brine_buffer *buffer, brine_buffer_handle *handle,
                                   brine_error *error);

/* One item for each sample, in a buffer; or nothing, if that is NULL. Both numbers are in bytes,
 * and are multiples of 4. With a stride of 0, all samples share one input. */
typedef struct brine_buffer_view {
    brine_buffer *buffer;
    size_t offset, stride;
} brine_buffer_view;

typedef struct brine_buffer_batch {
    size_t count;
    brine_precision precision;   /* of the positions */
    brine_buffer_view positions; /* x, y and z together */
    brine_buffer_view widths, time_offsets;
} brine_buffer_batch;

typedef struct brine_buffer_result {
    brine_buffer_view values, gradients;
} brine_buffer_result;

/* brine_sample, with no sample crossing to or from the host. It returns when they are done. */
BRINE_API bool brine_snapshot_sample_buffers(const brine_snapshot *snapshot,
                                             const brine_buffer_batch *batch,
                                             const brine_buffer_result *results,
                                             brine_error *error);

#ifdef __cplusplus
}
#endif
#endif
