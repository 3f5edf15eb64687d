/* The solvers that a program depends on, for a host to run and to look into. */
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/sim/history.h"

typedef struct track {
    brine_history history;
    brine_map upstream; /* the keys of the nodes that the solver depends on */
    bool has_run;       /* so its frames are those of the edition that it ran in */
} track;

/* A host's transport, as the solvers' communicator. */
typedef struct world {
    brine_communicator ranks; /* first, so that `exchange` finds the rest */
    brine_transport transport;
    brine_bytes out[BRINE_MAX_RANKS], in[BRINE_MAX_RANKS];
    int32_t cuts[BRINE_MAX_RANKS + 1];
} world;

struct brine_timeline {
    brine_snapshot snapshot; /* holds no data, but tells the histories their program */
    BRINE_ARRAY(track) tracks;
    world world; /* of size 0 until it has joined others */
};

/* ---- Finding the solvers ---- */

static bool is_pending(void *seen, const brine_node *node, size_t input) {
    size_t unused = 0;
    return !brine_map_find(seen, node->inputs[input]->key, &unused);
}

static bool note_node(void *seen, const brine_node *node) {
    return brine_map_put(seen, node->key, 0);
}

static bool add_track(void *user, brine_history *history, brine_error *error) {
    brine_timeline *timeline = user;
    if (!BRINE_PUSH(timeline->tracks, (track){*history}))
        return brine_fail_memory(error);
    track *added = &timeline->tracks.items[timeline->tracks.count - 1];
    added->history.setup.snapshot = &timeline->snapshot;
    return brine_walk_inputs(&(brine_walk){is_pending, note_node, &added->upstream},
                             history->setup.node, error) ||
           brine_fail_memory(error);
}

brine_timeline *brine_timeline_create(const brine_program *program, brine_error *error) {
    brine_timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline)
        timeline->snapshot = (brine_snapshot){program, program->graph->nodes.context};
    if (timeline ? brine_each_solver(program, add_track, timeline, error)
                 : brine_fail_memory(error))
        return timeline;
    brine_timeline_destroy(timeline);
    return NULL;
}

void brine_timeline_destroy(brine_timeline *timeline) {
    if (!timeline)
        return;
    for (size_t i = 0; i < timeline->tracks.count; i++)
        brine_map_release(&timeline->tracks.items[i].upstream);
    free(timeline->tracks.items);
    free(timeline);
}

static track *track_at(const brine_timeline *timeline, size_t solver) {
    return solver < timeline->tracks.count ? &timeline->tracks.items[solver] : NULL;
}

bool brine_timeline_solver(const brine_timeline *timeline, size_t solver,
                           brine_timeline_entry *entry) {
    const track *self = track_at(timeline, solver);
    if (!self)
        return false;
    const brine_node *node = self->history.setup.node;
    const brine_simulation *simulation = brine_simulation_of(node);
    *entry = (brine_timeline_entry){brine_solver_name(node),
                                    simulation->type->name,
                                    ((const brine_clock *)simulation->parameters)->start,
                                    self->history.first,
                                    brine_is_distributed(node),
                                    node->origin.file,
                                    node->origin.line};
    return true;
}

bool brine_timeline_reads(const brine_timeline *timeline, size_t solver, size_t other) {
    const track *reader = track_at(timeline, solver), *read = track_at(timeline, other);
    size_t unused = 0;
    return reader && read && reader != read &&
           brine_map_find(&reader->upstream, read->history.setup.node->key, &unused);
}

/* ---- Running them ---- */

static bool exchange(brine_communicator *ranks) {
    const brine_transport *transport = &((const world *)ranks)->transport;
    brine_bytes out[BRINE_MAX_RANKS], in[BRINE_MAX_RANKS];
    for (int rank = 0; rank < ranks->size; rank++)
        out[rank] = (brine_bytes){ranks->out[rank].data, ranks->out[rank].size};
    BRINE_USE_LOCALE(brine_host_locale());
    if (!transport->exchange(transport->user, out, in))
        return false;
    for (int rank = 0; rank < ranks->size; rank++)
        ranks->in[rank] = (brine_bytes){in[rank].data, in[rank].size};
    return true;
}

bool brine_timeline_join(brine_timeline *timeline, const brine_transport *transport,
                         brine_error *error) {
    if (!transport->exchange || transport->rank < 0 || transport->rank >= transport->size ||
        transport->size > BRINE_MAX_RANKS)
        return brine_fail(error, "a transport needs an exchange, and a rank among at most %d",
                          BRINE_MAX_RANKS);
    world *self = &timeline->world;
    self->transport = *transport;
    self->ranks = (brine_communicator){transport->rank, transport->size, exchange,
                                       self->out,       self->in,        self->cuts};
    return true;
}

bool brine_timeline_check_frame(const brine_timeline *timeline, size_t solver, double frame,
                                brine_error *error) {
    const track *self = track_at(timeline, solver);
    if (!self)
        return brine_fail(error, "the timeline has no solver %zu", solver);
    if (frame >= self->history.first && frame <= BRINE_LAST_FRAME)
        return true;
    brine_fail(error, "it has no frame %.0f: the first is %d, and the limit is %d", frame,
               self->history.first, BRINE_LAST_FRAME);
    return brine_error_at(error, &self->history.setup.node->origin);
}

bool brine_timeline_simulate(brine_timeline *timeline, size_t solver, double last,
                             brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    if (!brine_timeline_check_frame(timeline, solver, ceil(last), error))
        return false;
    track *self = &timeline->tracks.items[solver];
    brine_history *history = &self->history;
    brine_communicator *ranks = &timeline->world.ranks;
    bool ok = ranks->size ? brine_history_complete_together(history, ranks, (int)ceil(last), error)
                          : brine_history_complete(history, (int)ceil(last), error);
    self->has_run = *history->edition.folder.text;
    return ok || brine_error_at(error, &history->setup.node->origin);
}

/* ---- Their frames ---- */

bool brine_timeline_find_frame(brine_timeline *timeline, size_t solver, int frame) {
    BRINE_USE_LOCALE(brine_c_locale());
    track *self = track_at(timeline, solver);
    if (!self)
        return false;
    brine_history *history = &self->history;
    bool is_found =
        brine_timeline_check_frame(timeline, solver, frame, NULL) &&
        (self->has_run || brine_edition_choose(&history->setup, frame, &history->edition, NULL)) &&
        brine_history_has(history, frame);
    if (!is_found)
        history->manifest.statistic_count = 0;
    return is_found;
}

const char *brine_timeline_statistic(const brine_timeline *timeline, size_t solver, size_t index,
                                     double *value) {
    const track *self = track_at(timeline, solver);
    if (!self || index >= self->history.manifest.statistic_count)
        return NULL;
    if (value)
        *value = self->history.manifest.statistics[index].value;
    return self->history.manifest.statistics[index].name;
}

const char *brine_timeline_folder(const brine_timeline *timeline, size_t solver) {
    const track *self = track_at(timeline, solver);
    return self ? self->history.edition.folder.text : "";
}
