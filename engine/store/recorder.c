#include "engine/store/recorder.h"

#include <assert.h>

/* `version` is NULL if the file is still to be looked at. That is done before its node reads it,
 * so a file that changes meanwhile leaves the frame out of date, and never wrongly good. */
static bool record(brine_recorder *self, const brine_file_query *query, const char *referrer,
                   const brine_file_version *version, brine_error *error) {
    int64_t numbers[] = {query->kind, query->frame};
    brine_key key = brine_key_add_text(BRINE_KEY_OF(numbers), query->pattern);
    size_t place = 0;
    if (brine_map_find(&self->heard, key, &place))
        return true;
    brine_path name, path;
    brine_dependency dependency = brine_dependency_of(self->recipe, query, referrer, &name);
    if (!brine_ledger_has(self->ledger, &dependency, self->from)) {
        if (version)
            dependency.version = *version;
        else if (!brine_examine_file(self->context, query, NULL, false, &dependency.version, &path,
                                     error))
            return false;
        if (strchr(dependency.name, '\n'))
            return brine_fail(error, "a solver cannot read a file whose name has a line break");
        brine_dependency_print(self->stream, &dependency);
    }
    return brine_map_put(&self->heard, key, 0) || brine_fail_memory(error);
}

static bool hear(brine_listener *self, const brine_file_query *query, const char *referrer,
                 brine_error *error) {
    return record((brine_recorder *)self, query, referrer, NULL, error);
}

bool brine_recorder_start(brine_recorder *recorder, brine_context *context,
                          const brine_recipe *recipe, brine_ledger *ledger, int from, int last,
                          brine_error *error) {
    *recorder = (brine_recorder){{hear}, context, recipe, ledger, from, last};
    recorder->stream = open_memstream(&recorder->lines, &recorder->size);
    return recorder->stream || brine_fail_memory(error);
}

void brine_recorder_release(brine_recorder *recorder) {
    if (recorder->stream)
        fclose(recorder->stream);
    free(recorder->lines);
    brine_map_release(&recorder->heard);
}

typedef struct inheritance {
    brine_recorder *heir;
    const brine_recipe *recipe; /* of the solver upstream */
    brine_error *error;
} inheritance;

static bool inherit_one(void *user, const brine_dependency *dependency) {
    const inheritance *job = user;
    brine_file_query query;
    const char *referrer = NULL;
    brine_path pattern;
    return !brine_dependency_query(dependency, job->recipe, &query, &referrer, &pattern) ||
           record(job->heir, &query, referrer, &dependency->version, job->error);
}

bool brine_recorder_inherit(brine_listener *listener, brine_ledger *ledger,
                            const brine_recipe *recipe, int frame, brine_error *error) {
    brine_recorder *self = (brine_recorder *)listener;
    if (!self)
        return true;
    uintptr_t address = (uintptr_t)ledger;
    size_t next = 0;
    brine_map_find(&self->heard, BRINE_KEY_OF(address), &next);
    return brine_ledger_visit(ledger, frame, &next, inherit_one,
                              &(inheritance){self, recipe, error}) &&
           (brine_map_put(&self->heard, BRINE_KEY_OF(address), next) || brine_fail_memory(error));
}

bool brine_recorder_close_frame(brine_recorder *recorder, brine_communicator *ranks, int frame,
                                brine_key *entries, brine_error *error) {
    assert(recorder->from <= frame && frame <= recorder->last);
    if (fflush(recorder->stream) != 0 || ferror(recorder->stream))
        return brine_fail_memory(error);
    ranks->out[0] = (brine_bytes){recorder->lines, recorder->size};
    brine_all_to_all(ranks);
    brine_text texts[BRINE_MAX_RANKS] = {{0}};
    for (int rank = 0; rank < ranks->size; rank++)
        if (ranks->in[rank].size)
            texts[rank] = (brine_text){ranks->in[rank].data,
                                       (const char *)ranks->in[rank].data + ranks->in[rank].size};
    bool ok =
        ranks->rank > 0 || ranks->broken ||
        brine_ledger_enter(recorder->ledger, frame, texts, (size_t)ranks->size, entries, error);
    rewind(recorder->stream);
    return ok;
}
