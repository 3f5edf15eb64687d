/* Brine for hosts: load a graph, then sample it, bound it, trace rays and read its geometry.
 *
 *     context -> graph -> program -> snapshot -> sampler
 *
 * Each object borrows the one before it, so destroy them in reverse order. Contexts, graphs,
 * programs and snapshots may be shared between threads; a sampler belongs to one thread at a time.
 * A call that can fail returns NULL or false and describes the cause in `error`, which may be NULL.
 * Units are metres and seconds, y is up, and distances are negative inside. No result or message
 * depends on the host's locale, which its callbacks and tasks still have. */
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
typedef struct brine_program brine_program;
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
} brine_context_options;

/* The defaults are compiled into the host, so that `size` tells which options it knows. */
static inline brine_context_options brine_context_defaults(void) {
    brine_context_options options;
    memset(&options, 0, sizeof options);
    options.size = sizeof options;
    options.cache_bytes = (size_t)1 << 30;
    return options;
}

/* Starts the context's threads, and fails if the process may not have so many. */
BRINE_API brine_context *brine_context_create(const brine_context_options *options,
                                              brine_error *error);
BRINE_API void brine_context_destroy(brine_context *context);
BRINE_API int brine_context_threads(const brine_context *context);
BRINE_API const char *brine_context_instruction_set(const brine_context *context);

/* While a context is cancelled, its loading, sampling and tracing fail with "cancelled". Any thread
 * may call this, and so may a signal handler. */
BRINE_API void brine_context_cancel(brine_context *context, bool cancelled);

/* Runs task(user, index, worker) for each index below `count` on the context's threads. `worker` is
 * below brine_context_threads, and no two running tasks of one call share it. */
typedef void brine_task(void *user, size_t index, int worker);
BRINE_API void brine_parallel_for(brine_context *context, size_t count, brine_task *task,
                                  void *user);

/* ---- Graph: the nodes that a script made, and its named outputs ---- */

typedef struct brine_load_options {
    size_t size;
    const char *const *overrides; /* "name=value", for b.param and b.option */
    size_t override_count;
    size_t memory_limit;        /* bytes, for the script and the nodes that it makes */
    uint64_t instruction_limit; /* Lua instructions */
} brine_load_options;

static inline brine_load_options brine_load_defaults(void) {
    brine_load_options options = {sizeof options, NULL, 0, (size_t)1 << 30, 500000000};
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
/* The same for a choice, a text or a path, which lasts as long as the graph; or else NULL. */
BRINE_API const char *brine_graph_setting_text(const brine_graph *graph, const char *group,
                                               const char *name);
/* (frame - 1) / fps */
BRINE_API double brine_graph_frame_time(const brine_graph *graph, double frame);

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
/* False for an optional channel that is missing. */
BRINE_API bool brine_program_has(const brine_program *program, size_t output);

/* ---- Snapshot: a program at a time, with its data loaded ---- */

typedef struct brine_snapshot_options {
    size_t size;
    double time;
    brine_interval shutter; /* the time offsets that samples may have */
    brine_box region;       /* where samples may lie; data masked out of all of it stays unloaded */
} brine_snapshot_options;

static inline brine_snapshot_options brine_snapshot_defaults(void) {
    const double most = BRINE_WORLD_LIMIT;
    brine_snapshot_options options = {
        sizeof options, 0, {0, 0}, {{-most, -most, -most}, {most, most, most}}};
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

#ifdef __cplusplus
}
#endif
#endif
