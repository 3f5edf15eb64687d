/* What a host asks of its context, beyond graphs. */
#include "engine/graph/context.h"

#include "brine_tools.h"
#include "engine/base/error.h"

bool brine_context_watch(brine_context *context, bool is_watching, brine_error *error) {
    brine_watch_destroy(context->watch);
    context->watch = is_watching ? brine_watch_create() : NULL;
    return !is_watching || context->watch || brine_fail_memory(error);
}

const char *brine_context_watched_file(const brine_context *context, size_t index) {
    return context->watch ? brine_watch_path(context->watch, index) : NULL;
}

bool brine_context_files_changed(const brine_context *context) {
    return context->watch && brine_watch_changed(context->watch);
}

bool brine_run_as_program(brine_context *context, void (*job)(void *user), void *user,
                          brine_error *error) {
    if (!brine_pool_own_process(context->pool, error))
        return false;
    brine_pool_confine(context->pool, job, user);
    return true;
}

bool brine_error_offer(brine_error *error, const char *wrong, const char *const *names,
                       size_t count) {
    brine_suggestion suggestion = {.wrong = wrong};
    for (size_t i = 0; i < count; i++)
        brine_suggestion_offer(&suggestion, names[i]);
    return brine_error_suggest(error, &suggestion);
}
