#include "engine/solve/history.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    ALL_KINDS = (1 << BRINE_PART_KINDS) - 1
};

const char *brine_solver_name(const brine_node *simulation) {
    return simulation->origin.label ? simulation->origin.label
                                    : brine_simulation_of(simulation)->type->name;
}

static const brine_graph *graph_of(const brine_history *history) {
    return history->lineage.setup.snapshot->program->graph;
}

/* The first frame's key names the folder, so runs that differ in later inputs share one. */
brine_history *brine_history_open(const brine_setup *setup, const brine_node *simulation,
                                  brine_error *error) {
    brine_history *history = calloc(1, sizeof *history);
    brine_key key;
    if (!(history ? brine_lineage_start(&history->lineage, setup, simulation, error) &&
                        brine_lineage_key(&history->lineage, history->lineage.first, &key, error)
                  : brine_fail_memory(error))) {
        brine_history_close(history);
        return NULL;
    }
    snprintf(history->folder, sizeof history->folder, "%s/%.32s-%016" PRIx64,
             brine_graph_cache_root(graph_of(history)).text,
             brine_simulation_of(simulation)->type->name, key.words[0]);
    return history;
}

void brine_history_close(brine_history *history) {
    if (history)
        brine_lineage_release(&history->lineage);
    free(history);
}

/* False if it is no use to go on. A damaged frame leaves a message either way. */
static bool check(brine_history *history, int frame, unsigned kinds, brine_frame_status *status,
                  brine_error *error) {
    history->manifest.frame = frame;
    if (!brine_lineage_key(&history->lineage, frame, &history->manifest.key, error))
        return false;
    *status = brine_frame_check(history->folder, &history->manifest, kinds, error);
    if (*status == BRINE_FRAME_DAMAGED)
        brine_error_prepend(error, "frame %d is damaged: ", frame);
    return *status != BRINE_FRAME_TOO_NEW;
}

/* As `check` of all its files, for a frame that will be simulated unless it is whole. */
static bool is_whole(brine_history *history, int frame, bool warns, bool *whole,
                     brine_error *error) {
    brine_frame_status status = BRINE_FRAME_ABSENT;
    brine_error cause;
    if (!check(history, frame, ALL_KINDS, &status, &cause))
        return brine_fail(error, "%s", cause.message);
    *whole = status == BRINE_FRAME_WHOLE;
    if (warns && status == BRINE_FRAME_DAMAGED) {
        const brine_setup *setup = &history->lineage.setup;
        brine_error_append(&cause, "; it is simulated again");
        brine_error_at(&cause, &setup->node->origin);
        brine_log(setup->context, BRINE_LOG_WARNING, cause.message);
    }
    return true;
}

static bool advance_locked(brine_history *history, int last, brine_error *error) {
    bool whole = false;
    int frame = last;
    for (; frame >= history->lineage.first && !whole; frame -= !whole)
        if (!is_whole(history, frame, true, &whole, error))
            return false;
    return frame == last || brine_history_simulate(history, whole, last, error);
}

static bool advance(brine_history *history, int last, brine_error *error) {
    const brine_setup *setup = &history->lineage.setup;
    if (brine_graph_is_frozen(graph_of(history)))
        return brine_fail(error, "the graph is frozen, so it does not simulate");
    char path[PATH_MAX], description[BRINE_MARKER_SIZE];
    const brine_graph *graph = graph_of(history);
    snprintf(description, sizeof description,
             "Brine cache\nsolver %.200s\nwith %.1024s\ngraph %s\n", brine_solver_name(setup->node),
             graph->overrides, realpath(graph->path, path) ? path : "");
    int lock = brine_cache_lock(setup->context, history->folder, description, error);
    if (lock < 0)
        return false;
    bool ok = advance_locked(history, last, error);
    close(lock);
    return ok;
}

static bool fail_unpublished(const brine_history *history, int frame, brine_error *error) {
    brine_interval frames = brine_graph_frames(graph_of(history));
    brine_fail(error, "frame %d is not in %s, and the graph is frozen: ", frame, history->folder);
    if ((frame < frames.low || frame > frames.high) && access(history->folder, F_OK) == 0)
        return brine_error_append(error, "it was published for frames %g to %g", frames.low,
                                  frames.high);
    if (*history->lineage.lacking.text)
        return brine_error_append(error, "was %s lost since it was published?",
                                  history->lineage.lacking.text);
    return brine_error_append(error,
                              "a param, node or file that this solver depends on has changed "
                              "since it was published, or else the frame was lost");
}

static bool require(brine_history *history, int frame, brine_part_kind kind, brine_error *error) {
    brine_frame_status status = BRINE_FRAME_ABSENT;
    if (!check(history, frame, 1U << kind, &status, error))
        return false;
    if (status == BRINE_FRAME_WHOLE)
        return true;
    bool is_frozen = brine_graph_is_frozen(graph_of(history));
    if (history->lineage.setup.context->options.simulate && !is_frozen)
        return advance(history, frame, error);
    if (status == BRINE_FRAME_ABSENT && is_frozen)
        return fail_unpublished(history, frame, error);
    if (status == BRINE_FRAME_ABSENT)
        brine_fail(error, "frame %d is not in %s", frame, history->folder);
    return brine_error_append(error, is_frozen ? " (the graph is frozen, so it does not simulate)"
                                               : " (run 'brine sim', or let the context simulate)");
}

bool brine_history_require(brine_history *history, int frame, brine_part_kind kind,
                           brine_error *error) {
    if (!require(history, frame, kind, error))
        return false;
    brine_frame_note(history->lineage.setup.context->watch, history->folder, &history->manifest,
                     kind);
    return true;
}

bool brine_history_has(brine_history *history, int frame) {
    brine_frame_status status = BRINE_FRAME_ABSENT;
    return check(history, frame, 0, &status, NULL) && status == BRINE_FRAME_WHOLE;
}

bool brine_history_complete(brine_history *history, int last, brine_error *error) {
    bool has_gap = false;
    for (int frame = history->lineage.first; frame <= last; frame++) {
        bool whole = false;
        if (!is_whole(history, frame, false, &whole, error) ||
            (whole && has_gap && !advance(history, frame - 1, error)))
            return false;
        has_gap = !whole;
    }
    return !has_gap || advance(history, last, error);
}
