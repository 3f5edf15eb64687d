/* What outlives graphs and snapshots. */
#pragma once

#include "brine_node.h"
#include "engine/base/c_locale.h"
#include "engine/base/memory.h"
#include "engine/base/spares.h"
#include "engine/bridge/threads.h"
#include "engine/graph/cache.h"
#include "engine/io/watch.h"

typedef enum brine_isa {
    BRINE_BASELINE,
    BRINE_AVX2,
    BRINE_AVX512
} brine_isa;

/* Declares `type name_baseline`, `name_avx2` and `name_avx512`, and picks among them. */
#ifndef BRINE_ONLY_ISA
#define BRINE_DECLARE_PER_ISA(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define BRINE_PICK_ISA(isa, name)                                                                  \
    ((isa) == BRINE_AVX512 ? &name##_avx512 : (isa) == BRINE_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define BRINE_PASTE(name, suffix) name##suffix
#define BRINE_SUFFIXED(name, suffix) BRINE_PASTE(name, suffix)
#define BRINE_DECLARE_PER_ISA(type, name) extern type BRINE_SUFFIXED(name, BRINE_ONLY_SUFFIX)
#define BRINE_PICK_ISA(isa, name) ((void)(isa), &BRINE_SUFFIXED(name, BRINE_ONLY_SUFFIX))
#endif

/* Node types that the reference lists together. */
typedef struct brine_family {
    const char *name;
    const brine_node_type *const *types; /* ends with NULL */
    brine_key code;                      /* of a plugin's file; 0 for a built-in family */
} brine_family;

typedef struct brine_catalogue {
    const brine_family *families; /* ends with an entry that has no name */
} brine_catalogue;

struct brine_context {
    brine_context_options options; /* its texts last only while the context is being made */
    brine_isa isa;
    BRINE_ARRAY(brine_family) families; /* followed by one that has no name */
    brine_pool *pool;
    brine_cache *cache;
    brine_spares *spares;
    brine_watch *watch; /* NULL unless a tool wants to know which files are read */
    int cancelled;      /* atomic */
    char *solver_cache; /* the folder that was chosen, or NULL for the default */
};

/* A context that has no node types yet; see plugins.h. */
brine_context *brine_context_create_bare(const brine_context_options *options, brine_error *error);

/* Fails if the context is cancelled. */
static inline bool brine_context_proceeds(const brine_context *context, brine_error *error) {
    return !__atomic_load_n(&context->cancelled, __ATOMIC_RELAXED) ||
           brine_fail(error, "cancelled");
}

/* These call the host, in its own locale. */
void brine_log(const brine_context *context, brine_log_level level, const char *line);
void brine_report_progress(const brine_context *context, const char *node, double done);
void brine_report_frame(const brine_context *context, const brine_frame_report *report);

const brine_node_type *brine_context_type(const brine_context *context, const char *name);
/* Says that there is no such type, and suggests one. */
bool brine_context_unknown_type(const brine_context *context, const char *name, brine_error *error);
