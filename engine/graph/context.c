#include "engine/graph/context.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include <string.h>

enum {
    MAX_THREADS = 1024
};

static const char *const isa_names[] = {"baseline", "avx2", "avx512"};

static brine_isa best_isa(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return BRINE_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return BRINE_AVX2;
#endif
    return BRINE_BASELINE;
}

static bool choose_isa(const char *name, brine_isa *isa, brine_error *error) {
    *isa = best_isa();
    if (!name)
        name = getenv("BRINE_ISA");
#ifdef BRINE_ONLY_ISA
    if (name && *name && strcmp(name, isa_names[BRINE_ONLY_ISA]) != 0)
        return brine_fail(error, "this build has no instruction set '%s'", name);
    name = isa_names[BRINE_ONLY_ISA];
#endif
    if (!name || !*name)
        return true;
    brine_suggestion suggestion = {.wrong = name};
    for (int candidate = 0; candidate <= (int)*isa; candidate++) {
        if (strcmp(name, isa_names[candidate]) == 0) {
            *isa = (brine_isa)candidate;
            return true;
        }
        brine_suggestion_offer(&suggestion, isa_names[candidate]);
    }
    brine_fail(error, "this CPU has no instruction set '%s'", name);
    return brine_error_suggest(error, &suggestion);
}

brine_isa brine_context_isa(const brine_context *context) {
    return context->isa;
}

unsigned brine_abi(void) {
    return BRINE_ABI;
}

void brine_context_options_init(brine_context_options *options, size_t size) {
    static const brine_context_options defaults = {sizeof defaults, .cache_bytes = (size_t)1 << 30,
                                                   .frames = {INFINITY, -INFINITY}};
    brine_give_options(options, size, &defaults);
}

static bool choose_device(brine_context *context, brine_error *error) {
    const brine_context_options *options = &context->options;
    if ((unsigned)options->device > BRINE_DEVICE_GPU)
        return brine_fail(error, "the device must be one of brine_device, not %d", options->device);
    if (options->device == BRINE_DEVICE_CPU)
        return true;
    if (!(context->gpu = brine_gpu_create(options->device_bytes)))
        return brine_fail_memory(error);
    return options->device == BRINE_DEVICE_AUTO || brine_gpu_open(context->gpu, true, error);
}

static bool start(brine_context *context, const brine_context_options *given, brine_error *error) {
    const brine_context_options *options = &context->options;
    context->options = brine_context_defaults();
    if (!brine_take_options(&context->options, given, "brine_context_defaults", error) ||
        !choose_isa(options->instruction_set, &context->isa, error))
        return false;
    if (options->threads < 0 || options->threads > MAX_THREADS)
        return brine_fail(error, "the number of threads must be from 0 to %d", MAX_THREADS);
    if (options->partitions < 0 || options->partitions > BRINE_MAX_RANKS)
        return brine_fail(error, "the number of partitions must be from 0 to %d", BRINE_MAX_RANKS);
    const char *folder = options->solver_cache ? options->solver_cache : getenv("BRINE_CACHE");
    if (folder && *folder && !(context->solver_cache = strdup(folder)))
        return brine_fail_memory(error);
#ifdef __SANITIZE_ADDRESS__
    context->poisons = true;
#else
    context->poisons = getenv("BRINE_CHECK_SOLVERS");
#endif
    if (!choose_device(context, error) ||
        !(context->pool = brine_pool_create(options->threads, error)))
        return false;
    context->cache = brine_cache_create(options->cache_bytes);
    context->spares = brine_spares_create();
    return (context->cache && context->spares) || brine_fail_memory(error);
}

brine_context *brine_context_create_bare(const brine_context_options *options, brine_error *error) {
    brine_context *context = calloc(1, sizeof *context);
    if (context ? start(context, options, error) : brine_fail_memory(error))
        return context;
    brine_context_destroy(context);
    return NULL;
}

void brine_context_destroy(brine_context *context) {
    if (!context)
        return;
    brine_cache_destroy(context->cache);
    brine_gpu_destroy(context->gpu);
    brine_spares_destroy(context->spares);
    brine_pool_destroy(context->pool);
    brine_watch_destroy(context->watch);
    free(context->solver_cache);
    free(context->families.items);
    free(context);
}

int brine_context_threads(const brine_context *context) {
    return brine_pool_threads(context->pool);
}

const char *brine_context_instruction_set(const brine_context *context) {
    return isa_names[context->isa];
}

brine_device_report brine_context_device(const brine_context *context) {
    return context->gpu ? brine_gpu_report(context->gpu) : (brine_device_report){0};
}

void brine_context_cancel(brine_context *context, bool cancelled) {
    __atomic_store_n(&context->cancelled, cancelled, __ATOMIC_RELAXED);
}

bool brine_context_proceeds(const brine_context *context, brine_error *error) {
    return !__atomic_load_n(&context->cancelled, __ATOMIC_RELAXED) ||
           brine_fail(error, "cancelled");
}

bool brine_context_is_cancelled(const brine_context *context) {
    return !brine_context_proceeds(context, NULL);
}

void brine_log(const brine_context *context, brine_log_level level, const char *line) {
    BRINE_USE_LOCALE(brine_host_locale());
    if (context->options.log)
        context->options.log(context->options.user, level, line);
}

void brine_report_progress(const brine_context *context, const char *node, double done) {
    BRINE_USE_LOCALE(brine_host_locale());
    if (context->options.progress)
        context->options.progress(context->options.user, node, done);
}

void brine_report_frame(const brine_context *context, const brine_frame_report *report) {
    BRINE_USE_LOCALE(brine_host_locale());
    if (context->options.simulated)
        context->options.simulated(context->options.user, report);
}

void brine_parallel_for(brine_context *context, size_t count, brine_task *task, void *user) {
    brine_pool_run(context->pool, count, task, user);
}

bool brine_may_be_shadowed(const char *name) {
    const char *const *added = brine_added_types;
    while (*added && strcmp(*added, name) != 0)
        added++;
    return *added;
}

static const brine_node_type *find_type(const brine_context *context, const char *name,
                                        bool is_built_in) {
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types;
             brine_key_is_0(family->code) == is_built_in && *type; type++)
            if (strcmp((*type)->name, name) == 0)
                return *type;
    return NULL;
}

const brine_node_type *brine_context_type(const brine_context *context, const char *name) {
    const brine_node_type *found = find_type(context, name, true);
    return found ? found : find_type(context, name, false);
}

const brine_node_type *brine_context_authors_type(const brine_context *context, const char *name) {
    const brine_node_type *found = find_type(context, name, false);
    return found ? found : find_type(context, name, true);
}

bool brine_is_built_in(const brine_context *context, const brine_node_type *type) {
    return find_type(context, type->name, true) == type;
}

bool brine_context_unknown_type(const brine_context *context, const char *name,
                                brine_error *error) {
    brine_suggestion suggestion = {.wrong = name};
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types; *type; type++)
            if (!((*type)->flags & BRINE_INTERNAL))
                brine_suggestion_offer(&suggestion, (*type)->name);
    brine_fail(error, "unknown node type '%s'", name);
    if (!brine_suggestion_is_close(&suggestion))
        return brine_error_append(error, " ('brine nodes' lists them)");
    return brine_error_suggest(error, &suggestion);
}
