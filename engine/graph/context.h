/* What outlives graphs and snapshots. */
#pragma once

#include "brine_node.h"
#include "engine/base/c_locale.h"
#include "engine/base/memory.h"
#include "engine/base/spares.h"
#include "engine/bridge/threads.h"
#include "engine/device/gpu.h"
#include "engine/graph/cache.h"
#include "engine/io/watch.h"

/* Node types that the reference lists together. */
typedef struct brine_family {
    const char *name;
    const brine_node_type *const *types; /* ends with NULL */
    brine_key code;                      /* of a plugin's file; 0 for a built-in family */
} brine_family;

struct brine_context {
    brine_context_options options; /* its texts last only while the context is being made */
    brine_isa isa;
    BRINE_ARRAY(brine_family) families; /* followed by one that has no name */
    brine_pool *pool;
    brine_cache *cache;
    brine_spares *spares;
    brine_watch *watch; /* NULL unless a tool wants to know which files are read */
    bool poisons;       /* solvers' phases are held to what they declare, as in brine_phase */
    int cancelled;      /* atomic */
    char *solver_cache; /* the folder that was chosen, or NULL for the default */

    brine_gpu *gpu; /* NULL under BRINE_DEVICE_CPU */
    /* Both are atomic. The first is what a GPU would have saved so far, had it been started. */
    uint64_t microseconds_forgone;
    bool has_warned_of_gpu;
};

/* A context that has no node types yet; see plugins.h. */
brine_context *brine_context_create_bare(const brine_context_options *options, brine_error *error);

/* These call the host, in its own locale. */
void brine_log(const brine_context *context, brine_log_level level, const char *line);
void brine_report_progress(const brine_context *context, const char *node, double done);
void brine_report_frame(const brine_context *context, const brine_frame_report *report);

/* A plugin or a b.define may have had the name of a type that was added after the first release. It
 * then shadows that type, for authors but not for the built-in nodes. */
extern const char *const brine_added_types[];
bool brine_may_be_shadowed(const char *name);

const brine_node_type *brine_context_type(const brine_context *context, const char *name);
/* The same, but a plugin's comes first. */
const brine_node_type *brine_context_authors_type(const brine_context *context, const char *name);
bool brine_is_built_in(const brine_context *context, const brine_node_type *type);
/* Says that there is no such type, and suggests one. */
bool brine_context_unknown_type(const brine_context *context, const char *name, brine_error *error);
