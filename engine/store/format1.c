#include "engine/store/format1.h"

#include "engine/store/frames.h"
#include "engine/store/memo.h"

/* When an input is read. */
typedef struct moment {
    double rate;  /* 1, or 0 if it is held */
    double shift; /* seconds */
} moment;

/* A solver's keys so far. It outlives the graph, so it points to nothing of that. */
typedef struct lineage {
    int first;
    brine_key base; /* of all that is the same in every frame */
    BRINE_ARRAY(struct timed_source) sources;
    BRINE_ARRAY(brine_key) keys; /* from the first frame on, if there are sources */
} lineage;

/* What differs from frame to frame, other than by the time alone. */
typedef struct timed_source {
    char *pattern;   /* a sequence of files, */
    lineage *solver; /* or another solver that has such sources */
    moment when;
} timed_source;

typedef struct keying {
    const brine_setup *setup; /* of the solver whose key is wanted */
    brine_ledger *ledger;     /* for the files that are hashed; may be NULL */
    int frame;                /* the frame of that solver which files are entered under */
    brine_path *lacking;
} keying;

/* A missing file is left for its node to report, or to do without. */
static bool add_file(const keying *job, const char *pattern, double time, brine_key *key,
                     brine_error *error) {
    static const char *const states[] = {"missing", "present", "held"};
    brine_file_query query = brine_query_at(pattern, time * job->setup->fps + 1, true);
    brine_file_version version;
    brine_path path;
    if (!brine_examine_file(job->setup->context, &query, NULL, false, &version, &path, error))
        return false;
    *key = brine_key_add_text(*key, states[version.state]);
    if (version.state != BRINE_FILE_MISSING)
        *key = brine_key_join(*key, version.content);
    if (!job->ledger)
        return true;
    if (version.state != BRINE_FILE_PRESENT && !*job->lacking->text)
        brine_sequence_path(pattern, query.frame, job->lacking, NULL);
    brine_dependency dependency =
        brine_dependency_of(brine_simulation_of(job->setup->node)->recipe, &query, NULL, &path);
    dependency.frame = job->frame;
    dependency.version = version;
    return brine_ledger_add(job->ledger, &dependency, error);
}

/* ---- What all frames share ---- */

typedef struct digest {
    const keying *keying;
    brine_map places; /* a node's own key -> its place in the next */
    BRINE_ARRAY(brine_key) keys;
    bool has_sequences;
    brine_error *error;
} digest;

static bool is_undigested(void *user, const brine_node *node, size_t input) {
    size_t place = 0;
    return !brine_map_find(&((digest *)user)->places, node->inputs[input]->key, &place);
}

/* What is left out adds nothing, so a type can gain an input or a path, and old keys hold. */
static brine_key add_inputs(const digest *job, const brine_node *node, brine_key key) {
    for (size_t i = 0, place = 0; i < node->input_count; i++) {
        const brine_input *input = brine_input_at(node->type, i);
        bool may_be_absent =
            input->flags & (BRINE_DEFAULTED | BRINE_OPTIONAL) && !(input->flags & BRINE_REPEATS);
        if (!(may_be_absent && brine_is_absent(node, i)) &&
            brine_map_find(&job->places, node->inputs[i]->key, &place))
            key = brine_key_add(brine_key_add_text(key, input->name), &job->keys.items[place],
                                sizeof key);
    }
    return key;
}

static bool add_paths(digest *job, const brine_node *node, brine_key *key) {
    const char *path = NULL;
    for (size_t next = 0; brine_next_path(node, &next, &path);) {
        if (!path)
            continue;
        *key = brine_key_add_text(*key, node->type->parameters.parameters[next - 1].name);
        job->has_sequences |= brine_is_sequence(path);
        if (!brine_is_sequence(path) && !add_file(job->keying, path, 0, key, job->error))
            return false;
    }
    return true;
}

/* A uniform node's own key is that of its value. */
static bool digest_node(void *user, const brine_node *node) {
    digest *job = user;
    brine_key key = brine_key_add_text(node->parameters_key, node->type->name);
    key = add_inputs(job, node, brine_key_add(key, &node->output, sizeof node->output));
    size_t former = 0;
    if (strcmp(node->type->name, "revised") == 0 &&
        brine_map_find(&job->places, node->inputs[0]->key, &former))
        key = job->keys.items[former];
    if (!add_paths(job, node, &key))
        return false;
    return (BRINE_PUSH(job->keys, node->uniform ? node->key : key) &&
            brine_map_put(&job->places, node->key, job->keys.count - 1)) ||
           brine_fail_memory(job->error);
}

static bool find_base(const keying *keying, const brine_node *simulation, brine_key *base,
                      bool *has_sequences, brine_error *error) {
    digest job = {keying, .error = error};
    bool ok = brine_walk_inputs(&(brine_walk){is_undigested, digest_node, &job}, simulation, error);
    if (ok && job.keys.count)
        *base = brine_key_add_tempo(job.keys.items[job.keys.count - 1],
                                    brine_setup_tempo(keying->setup));
    *has_sequences = job.has_sequences;
    brine_map_release(&job.places);
    free(job.keys.items);
    return ok;
}

bool brine_format1_base(const brine_setup *setup, brine_key *key, brine_error *error) {
    bool has_sequences = false;
    return find_base(&(keying){setup}, setup->node, key, &has_sequences, error);
}

/* ---- What differs ---- */

typedef struct shifted {
    const brine_node *node;
    moment when;
} shifted;

typedef struct search {
    const keying *keying;
    const brine_node *simulation;
    lineage *lineage;
    brine_map seen;
    BRINE_ARRAY(shifted) pending;
} search;

static bool start_lineage(const keying *keying, lineage *self, const brine_node *simulation,
                          brine_error *error);

static bool add_solver(const search *job, shifted at, brine_error *error) {
    lineage *other = calloc(1, sizeof *other);
    if (other && BRINE_PUSH(job->lineage->sources, (timed_source){NULL, other, at.when}))
        return start_lineage(job->keying, other, at.node, error);
    free(other);
    return brine_fail_memory(error);
}

static bool add_sequence(const search *job, const char *pattern, moment when) {
    char *copy = strdup(pattern);
    if (copy && BRINE_PUSH(job->lineage->sources, (timed_source){copy, NULL, when}))
        return true;
    free(copy);
    return false;
}

static bool search_node(search *job, shifted at, brine_error *error) {
    brine_key key = brine_key_add(at.node->key, &at.when, sizeof at.when);
    size_t place = 0;
    if (brine_map_find(&job->seen, key, &place))
        return true;
    bool ok = brine_map_put(&job->seen, key, 0);
    if (ok && at.node != job->simulation && brine_simulation_of(at.node))
        return add_solver(job, at, error);
    const char *path = NULL;
    for (size_t next = 0; ok && brine_next_path(at.node, &next, &path);)
        ok = !path || !brine_is_sequence(path) || add_sequence(job, path, at.when);
    const brine_traits *traits = &at.node->traits;
    moment when = traits->holds ? (moment){0, (traits->held_frame - 1) / job->keying->setup->fps}
                                : (moment){at.when.rate, at.when.shift + traits->time_shift};
    for (size_t i = 0; ok && i < at.node->input_count; i++)
        ok = BRINE_PUSH(job->pending, (shifted){at.node->inputs[i], when});
    return ok || brine_fail_memory(error);
}

static bool start_lineage(const keying *keying, lineage *self, const brine_node *simulation,
                          brine_error *error) {
    bool has_sequences = false;
    self->first = brine_first_frame(simulation);
    if (!find_base(keying, simulation, &self->base, &has_sequences, error))
        return false;
    search job = {keying, simulation, self};
    bool ok = !has_sequences || search_node(&job, (shifted){simulation, {1}}, error);
    while (ok && job.pending.count)
        ok = search_node(&job, job.pending.items[--job.pending.count], error);
    brine_map_release(&job.seen);
    free(job.pending.items);
    return ok;
}

static void release_lineage(lineage *self) {
    for (size_t i = 0; i < self->sources.count; i++) {
        if (self->sources.items[i].solver)
            release_lineage(self->sources.items[i].solver);
        free(self->sources.items[i].solver);
        free(self->sources.items[i].pattern);
    }
    free(self->sources.items);
    free(self->keys.items);
    *self = (lineage){0};
}

static bool key_of_frame(const keying *job, lineage *self, int frame, brine_key *key,
                         brine_error *error);

static bool add_source(const keying *job, const timed_source *source, int frame, brine_key *key,
                       brine_error *error) {
    double fps = job->setup->fps, time = source->when.rate * (frame - 1) / fps + source->when.shift;
    if (source->pattern)
        return add_file(job, source->pattern, time, key, error);
    double age = 0;
    int theirs =
        brine_frame_before(source->solver->first, time, brine_setup_tempo(job->setup), &age);
    brine_key other;
    if (!key_of_frame(job, source->solver, theirs + (age > 0), &other, error))
        return false;
    *key = brine_key_join(*key, other);
    return true;
}

static bool key_of_frame(const keying *job, lineage *self, int frame, brine_key *key,
                         brine_error *error) {
    size_t place = (size_t)(frame - self->first);
    while (self->sources.count && self->keys.count <= place) {
        size_t count = self->keys.count;
        brine_key next = count ? self->keys.items[count - 1] : self->base;
        for (size_t i = 0; i < self->sources.count; i++)
            if (!add_source(job, &self->sources.items[i], self->first + (int)count, &next, error))
                return false;
        if (!BRINE_PUSH(self->keys, next))
            return brine_fail_memory(error);
    }
    *key = brine_key_add(self->sources.count ? self->keys.items[place] : self->base, &frame,
                         sizeof frame);
    return true;
}

/* ---- From one snapshot to the next ---- */

typedef struct remembered {
    brine_memo memo;
    bool is_started;
    lineage lineage;
    brine_path lacking;
} remembered;

static void forget(void *memo) {
    remembered *self = memo;
    release_lineage(&self->lineage);
    self->is_started = false;
    *self->lacking.text = '\0';
}

/* The keys are worked out again if one of their files has changed. */
static bool recall(remembered *self, keying job, int frame, brine_key *key, brine_audit *audit,
                   brine_error *error) {
    const brine_recipe *recipe = brine_simulation_of(job.setup->node)->recipe;
    if (!brine_ledger_audit(job.ledger, recipe, frame, false, audit, error))
        return false;
    if (!audit->holds || !self->is_started) {
        forget(self);
        brine_ledger_clear(job.ledger);
        if (!(self->is_started = start_lineage(&job, &self->lineage, job.setup->node, error)))
            return false;
    }
    lineage *own = &self->lineage;
    for (job.frame += (int)own->keys.count; own->sources.count && job.frame < frame; job.frame++)
        if (!key_of_frame(&job, own, job.frame, key, error))
            return false;
    *audit = (brine_audit){.holds = true};
    bool ok = key_of_frame(&job, own, frame, key, error);
    audit->is_lost = *self->lacking.text;
    audit->culprit = self->lacking;
    return ok;
}

bool brine_format1_key(const brine_setup *setup, int frame, brine_key *key, brine_ledger **ledger,
                       brine_audit *audit, brine_error *error) {
    const brine_recipe *recipe = brine_simulation_of(setup->node)->recipe;
    brine_key subject = brine_key_add(brine_key_join(setup->node->key, recipe->written),
                                      &setup->fps, sizeof setup->fps);
    remembered *self =
        brine_memo_find(setup->context, "format 1", subject, sizeof *self, forget, error);
    if (!self || !(*ledger = brine_ledger_open(setup->context, NULL, subject, recipe, error)))
        return false;
    keying job = {setup, *ledger, brine_first_frame(setup->node), &self->lacking};
    pthread_mutex_lock(&self->memo.lock);
    bool ok = recall(self, job, frame, key, audit, error);
    pthread_mutex_unlock(&self->memo.lock);
    return ok;
}
