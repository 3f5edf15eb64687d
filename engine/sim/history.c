#include "engine/sim/history.h"

#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/store/memo.h"
#include "engine/store/recorder.h"
#include <unistd.h>

const char *brine_solver_name(const brine_node *simulation) {
    return simulation->origin.label ? simulation->origin.label
                                    : brine_simulation_of(simulation)->type->name;
}

static const brine_graph *graph_of(const brine_history *history) {
    return history->setup.snapshot->program->graph;
}

brine_history *brine_history_open(const brine_setup *setup, const brine_node *simulation,
                                  brine_error *error) {
    brine_history *history = calloc(1, sizeof *history);
    if (!history) {
        brine_fail_memory(error);
        return NULL;
    }
    history->setup = *setup;
    history->setup.node = simulation;
    history->first = brine_first_frame(simulation);
    return history;
}

static bool is_whole(const brine_history *history) {
    return history->finding.status == BRINE_FRAME_WHOLE;
}

/* Reads a frame's manifest. As brine_edition_check, it fails only if it is no use to go on. */
static bool check(brine_history *history, int frame, brine_error *error) {
    history->manifest.frame = frame;
    return brine_edition_check(&history->setup, &history->edition, &history->manifest,
                               &history->finding, error);
}

/* After that. A file that the frame cannot have is passed over. */
static void check_file(brine_history *history, const char *ending, brine_error *error) {
    const brine_manifest *manifest = &history->manifest;
    if (is_whole(history) &&
        (brine_endings_have(&manifest->sealed, ending) ||
         brine_text_is_any(brine_text_of(ending),
                           BRINE_WORDS_OF(BRINE_GRIDS_FILE, BRINE_CHECKPOINT_FILE))))
        history->finding.status =
            brine_frame_check(history->edition.folder.text, manifest, ending, error);
}

bool brine_history_has(brine_history *history, int frame) {
    return check(history, frame, NULL) && is_whole(history);
}

/* ---- Telling the user ---- */

void brine_history_note(const brine_history *history, brine_error *note) {
    brine_error_at(note, &history->setup.node->origin);
    brine_log(history->setup.context, BRINE_LOG_WARNING, note->message);
}

static bool is_news(const brine_history *history, const char *subject, brine_key key) {
    return brine_is_first_time(history->setup.context, subject,
                               brine_key_add_text(key, history->edition.folder.text));
}

void brine_history_warn(const brine_history *history, const brine_warnings *warnings) {
    brine_error note;
    for (brine_text rest = brine_text_of(warnings->lines), line; brine_text_line(&rest, &line);) {
        brine_fail(&note, "%.*s", brine_text_length(line), line.start);
        if (is_news(history, "warning", brine_warning_kind(line)))
            brine_history_note(history, &note);
    }
}

static void tell_of_edition(const brine_history *history) {
    const brine_edition *edition = &history->edition;
    const brine_recipe *recipe = brine_simulation_of(history->setup.node)->recipe;
    bool is_older = (edition->kind == BRINE_OLDER || edition->kind == BRINE_FORMAT_1) &&
                    !brine_graph_is_frozen(graph_of(history));
    if (!(is_older || edition->kind == BRINE_PRESUMED) ||
        !is_news(history, "edition", (brine_key){{0}}))
        return;
    brine_error note;
    brine_fail(&note, "using the frames that an older solver left in %s", edition->folder.text);
    if (edition->kind == BRINE_PRESUMED)
        brine_error_append(&note, ", as published: an edit to its inputs has no effect on them");
    if (edition->kind == BRINE_FORMAT_1 &&
        (recipe->used_source_count || !brine_key_is_0(recipe->code)))
        brine_error_append(&note, ", whose keys could have missed a change to %s",
                           brine_key_is_0(recipe->code) ? "the files that it reads"
                           : recipe->used_source_count  ? "its files or to a plugin"
                                                        : "a plugin");
    if (is_older)
        brine_error_append(&note, " (--fresh simulates afresh)");
    brine_history_note(history, &note);
}

static void tell_of_early_start(const brine_history *history) {
    brine_path folder;
    brine_error note;
    if (!brine_edition_find_early(&history->setup, &folder))
        return;
    brine_fail(&note,
               "it now starts at the shot's first frame, but the frames that an older solver left "
               "in %s start at frame 1: give it start = 1 to use those",
               folder.text);
    brine_history_note(history, &note);
}

/* A folder of format 1 is never pruned, so it needs no claim. */
static void claim_folder(const brine_history *history) {
    const brine_graph *graph = graph_of(history);
    brine_claim claim = history->edition.claim;
    brine_key key = brine_key_add_text(claim.written, graph->path);
    if (brine_graph_is_frozen(graph) || history->edition.kind == BRINE_FORMAT_1 ||
        !is_news(history, "claim", brine_key_add_text(key, graph->overrides)))
        return;
    char path[PATH_MAX];
    claim.graph = realpath(graph->path, path) ? path : "";
    claim.overrides = graph->overrides;
    brine_claim_add(history->edition.folder.text, BRINE_CLAIMS_FILE, &claim);
}

/* Records that the manifest's frame, which is whole, is being used, and repeats its warnings. */
static bool take_frame(const brine_history *history, brine_error *error) {
    tell_of_edition(history);
    brine_history_warn(history, &history->manifest.warnings);
    claim_folder(history);
    return brine_recorder_inherit(history->setup.snapshot->listener, history->finding.ledger,
                                  brine_simulation_of(history->setup.node)->recipe,
                                  history->manifest.frame, error);
}

/* ---- Simulating ---- */

/* The frames that are asked for. */
typedef struct span {
    int first, last;
    brine_endings wanted;
} span;

/* Checks a frame and some of its files. `has_grids` tells whether it lacks only sealed ones. */
static bool check_files(brine_history *history, int frame, const brine_endings *files, bool warns,
                        bool *has_grids, brine_error *error) {
    brine_error cause;
    brine_ending each;
    history->finding.status = BRINE_FRAME_ABSENT;
    if (brine_frame_exists(history->edition.folder.text, frame) && !check(history, frame, &cause))
        return brine_fail(error, "%s", cause.message);
    if (brine_endings_have(files, BRINE_GRIDS_FILE))
        check_file(history, BRINE_GRIDS_FILE, &cause);
    *has_grids = is_whole(history);
    for (const char *rest = files->words; brine_endings_next(&rest, &each);)
        if (strcmp(each.text, BRINE_GRIDS_FILE) != 0)
            check_file(history, each.text, &cause);
    if (warns && history->finding.status == BRINE_FRAME_DAMAGED) {
        brine_error_append(&cause, "; it is simulated again");
        brine_history_note(history, &cause);
    }
    return true;
}

/* Moves the order's start back to just after a checkpoint, or else to the first frame. */
static bool find_checkpoint(brine_history *history, brine_run_order *order, brine_error *error) {
    const brine_endings checkpoint = {" " BRINE_CHECKPOINT_FILE};
    for (bool exists = false; order->from > history->first; order->from--) {
        if (!check_files(history, order->from - 1, &checkpoint, true, &exists, error))
            return false;
        if ((order->resumes = is_whole(history)))
            break;
    }
    return true;
}

/* Another process may have made some of the frames while this one waited for the lock. */
static bool advance_locked(brine_history *history, const span *asked, brine_error *error) {
    brine_run_order order = {INT_MAX, asked->last, .wanted = asked->wanted};
    bool has_all_grids = true, has_grids = false;
    for (int frame = asked->first; frame <= asked->last; frame++) {
        if (!check_files(history, frame, &asked->wanted, true, &has_grids, error))
            return false;
        order.from = is_whole(history) || order.from < frame ? order.from : frame;
        has_all_grids &= has_grids;
    }
    if (order.from > order.last)
        return true;
    order.amends = has_all_grids ? history->manifest.part_count : 0;
    if (!brine_frame_exists(history->edition.folder.text, history->first))
        tell_of_early_start(history);
    if (!find_checkpoint(history, &order, error) || !brine_history_simulate(history, &order, error))
        return false;
    history->finding.status = BRINE_FRAME_WHOLE;
    return true;
}

static bool advance_edition(brine_history *history, const span *asked, brine_error *error) {
    const brine_graph *graph = graph_of(history);
    const brine_edition *edition = &history->edition;
    char path[PATH_MAX];
    brine_marker marker = {brine_solver_name(history->setup.node), graph->overrides,
                           realpath(graph->path, path) ? path : ""};
    int lock = brine_cache_lock(history->setup.context, edition->folder.text, &marker, error);
    if (lock < 0)
        return false;
    brine_claim claim = edition->claim;
    claim.graph = marker.graph;
    claim.overrides = marker.overrides;
    brine_claim_add(edition->folder.text, BRINE_CLAIMS_FILE, &claim);
    bool ok = advance_locked(history, asked, error);
    close(lock);
    return ok;
}

/* Leaves the manifest of the last frame. A run also stops when the older frames of a solver
 * upstream run out. That solver is then renewed, which gives this one another folder to start again
 * in. */
static bool advance(brine_history *history, const span *asked, brine_error *error) {
    int last = asked->last;
    if (brine_graph_is_frozen(graph_of(history)))
        return brine_fail(error, "the graph is frozen, so it does not simulate");
    if (!brine_edition_renew(&history->setup, last, &history->edition, error))
        return false;
    for (;;) {
        brine_key upstream = history->edition.claim.upstream;
        if (advance_edition(history, asked, error))
            return true;
        if (history->ranks ||
            !brine_edition_renew(&history->setup, last, &history->edition, NULL) ||
            brine_keys_are_equal(upstream, history->edition.claim.upstream))
            return false;
    }
}

/* ---- One frame ---- */

static bool fail_unpublished(const brine_history *history, int frame, brine_error *error) {
    brine_interval frames = brine_graph_frames(graph_of(history));
    const brine_audit *audit = &history->finding.audit;
    const char *folder = history->edition.folder.text;
    brine_fail(error, "frame %d is not in %s, and the graph is frozen: ", frame, folder);
    if ((frame < frames.low || frame > frames.high) && access(folder, F_OK) == 0)
        return brine_error_append(error, "it was published for frames %g to %g", frames.low,
                                  frames.high);
    if (audit->is_lost)
        return brine_error_append(error, "was %s lost since it was published?",
                                  audit->culprit.text);
    if (!audit->holds)
        return brine_error_append(error, "%s has changed since it was published",
                                  audit->culprit.text);
    return brine_error_append(error,
                              "a param, node or file that this solver depends on has changed "
                              "since it was published, or else the frame was lost");
}

/* A solver that is running has this solver's edition in the name of its own folder, so the edition
 * cannot change under it. */
static bool choose_for_solver(brine_history *history, int frame, brine_error *error) {
    const brine_recorder *reader = (const brine_recorder *)history->setup.snapshot->listener;
    if (!brine_edition_choose(&history->setup, reader->last, &history->edition, error))
        return false;
    if (history->edition.kind == BRINE_CURRENT || brine_history_has(history, frame))
        return true;
    return brine_edition_renew(&history->setup, frame, &history->edition, error) &&
           brine_fail(error,
                      "the frames that an older solver left do not reach frame %d: use --fresh",
                      frame);
}

static bool fail_to_recompute(const brine_history *history, const char *ending,
                              brine_error *error) {
    const brine_manifest *manifest = &history->manifest;
    return brine_fail(error, "%s was not stored, and cannot be recomputed: %s",
                      brine_part_path(history->edition.folder.text, manifest->frame, 0,
                                      manifest->part_count, ending)
                          .text,
                      brine_graph_is_frozen(graph_of(history))
                          ? "a published shot has only what its outputs read"
                          : "an older solver made the frame (--fresh simulates afresh)");
}

static bool ensure(brine_history *history, int frame, const char *ending, brine_error *error) {
    brine_error cause;
    if (!check(history, frame, &cause))
        return brine_fail(error, "%s", cause.message);
    bool is_sealed = is_whole(history) && brine_endings_have(&history->manifest.sealed, ending);
    check_file(history, ending, &cause);
    if (is_whole(history))
        return true;
    bool is_frozen = brine_graph_is_frozen(graph_of(history));
    bool is_absent = history->finding.status == BRINE_FRAME_ABSENT;
    bool is_on_demand = is_sealed && is_absent;
    if ((history->setup.context->options.simulate || is_on_demand) && !is_frozen &&
        history->edition.kind == BRINE_CURRENT) {
        span asked = {frame, frame,
                      brine_history_wanted(history, *ending ? ending : BRINE_GRIDS_FILE)};
        return advance(history, &asked, error) ||
               (is_on_demand &&
                brine_error_prepend(
                    error, "recomputing frame %d's %s, which was not stored: ", frame, ending));
    }
    if (is_on_demand)
        return fail_to_recompute(history, ending, error);
    if (is_absent && is_frozen)
        return fail_unpublished(history, frame, error);
    if (is_absent)
        brine_fail(error, "frame %d is not in %s", frame, history->edition.folder.text);
    else
        brine_fail(error, "%s", cause.message);
    return brine_error_append(error, is_frozen ? " (the graph is frozen, so it does not simulate)"
                                     : history->edition.kind != BRINE_CURRENT
                                         ? " (an older solver made it: --fresh simulates afresh)"
                                         : " (run 'brine sim', or let the context simulate)");
}

bool brine_history_find(brine_history *history, int frame, brine_error *error) {
    return (history->setup.snapshot->listener
                ? choose_for_solver(history, frame, error)
                : brine_edition_choose(&history->setup, frame, &history->edition, error)) &&
           ensure(history, frame, "", error) && take_frame(history, error);
}

bool brine_history_require(brine_history *history, const char *ending, brine_error *error) {
    if (!ensure(history, history->manifest.frame, ending, error))
        return false;
    brine_frame_note(history->setup.context->watch, history->edition.folder.text,
                     &history->manifest, ending);
    return true;
}

/* ---- All frames ---- */

static bool complete_older(brine_history *history, int last, brine_error *error) {
    int first = (int)brine_clamp(history->setup.context->options.frames.low, history->first, last);
    for (int frame = first; frame <= last; frame++)
        if (!ensure(history, frame, BRINE_GRIDS_FILE, error) ||
            (!history->manifest.has_seals && !ensure(history, frame, BRINE_CHECKPOINT_FILE, error)))
            return false;
    return true;
}

/* Each gap is filled by a run of its own. */
static bool complete_current(brine_history *history, int last, brine_error *error) {
    span gap = {INT_MAX, .wanted = brine_history_wanted(history, BRINE_GRIDS_FILE)};
    bool has_grids = false;
    for (int frame = history->first; frame <= last; frame++) {
        if (!check_files(history, frame, &gap.wanted, false, &has_grids, error))
            return false;
        if (!is_whole(history)) {
            gap.first = gap.first < frame ? gap.first : frame;
            gap.last = frame;
        } else if (gap.first < frame) {
            if (!advance(history, &gap, error))
                return false;
            gap.first = INT_MAX;
            frame--; /* that run may have changed the edition or the ledger */
        }
    }
    return gap.first > last || advance(history, &gap, error);
}

bool brine_history_complete(brine_history *history, int last, brine_error *error) {
    if (!brine_edition_choose(&history->setup, last, &history->edition, error))
        return false;
    bool is_older =
        history->edition.kind != BRINE_CURRENT && !brine_graph_is_frozen(graph_of(history));
    return (is_older ? complete_older : complete_current)(history, last, error) &&
           take_frame(history, error);
}
