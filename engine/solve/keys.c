#include "engine/solve/keys.h"

#include "engine/base/error.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/io/sequence.h"

/* When an input is read. */
typedef struct moment {
    double rate;  /* 1, or 0 if it is held */
    double shift; /* seconds */
} moment;

/* What differs from frame to frame, other than by the time alone. */
typedef struct brine_timed_source {
    const char *pattern;    /* a sequence of files, */
    brine_lineage *lineage; /* or another solver that has such sources */
    moment when;
} timed_source;

static int first_frame(const brine_node *simulation) {
    const brine_clock *clock = brine_simulation_of(simulation)->parameters;
    return clock->start - clock->preroll;
}

int brine_frame_before(const brine_node *simulation, double time, double fps, double *age) {
    double exact = brine_clamp(time * fps + 1, first_frame(simulation), BRINE_LAST_FRAME);
    double frame = floor(exact + 1e-6);
    *age = exact - frame > 1e-6 ? (exact - frame) / fps : 0;
    return (int)frame;
}

/* ---- Files ---- */

static brine_resource hash_file(const void *path, brine_error *error) {
    brine_key *key = malloc(sizeof *key);
    if (key ? brine_key_of_content(path, key, error) : brine_fail_memory(error))
        return (brine_resource){key, sizeof *key, free};
    free(key);
    return (brine_resource){0};
}

/* A missing file is left for its node to report, or to do without. */
static bool add_file(brine_lineage *lineage, const brine_setup *setup, const char *pattern,
                     brine_key *key, brine_error *error) {
    brine_frame_file file = {.exists = false}, wanted;
    brine_key version = brine_key_add_text((brine_key){{0}}, "content");
    bool found = brine_sequence_locate(setup, pattern, BRINE_MISSING_HOLD, &file, NULL);
    *key = brine_key_add_text(*key, !found ? "missing" : file.ages ? "present" : "held");
    if (!file.ages && !*lineage->lacking.text &&
        brine_sequence_locate(setup, pattern, BRINE_MISSING_EMPTY, &wanted, NULL))
        lineage->lacking = wanted.path;
    if (!found)
        return true;
    brine_cache *cache = setup->context->cache;
    const brine_key *content =
        brine_key_add_file(&version, file.path.text, error)
            ? brine_cache_acquire(cache, version, hash_file, file.path.text, error)
            : NULL;
    if (!content)
        return false;
    *key = brine_key_add(*key, content, sizeof *content);
    brine_cache_release(cache, version);
    return true;
}

/* ---- What all frames share ---- */

typedef struct digest {
    brine_lineage *lineage;
    brine_map places; /* a node's own key -> its place in the next */
    BRINE_ARRAY(brine_key) keys;
    bool has_sequences;
    int latest; /* of the solvers' first frames */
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
        if (!brine_is_sequence(path) &&
            !add_file(job->lineage, &job->lineage->setup, path, key, job->error))
            return false;
    }
    return true;
}

/* A uniform node's own key is that of its value. */
static bool digest_node(void *user, const brine_node *node) {
    digest *job = user;
    brine_key key = brine_key_add_text(node->parameters_key, node->type->name);
    key = add_inputs(job, node, brine_key_add(key, &node->output, sizeof node->output));
    if (!add_paths(job, node, &key))
        return false;
    if (brine_simulation_of(node) && first_frame(node) > job->latest)
        job->latest = first_frame(node);
    return (BRINE_PUSH(job->keys, node->uniform ? node->key : key) &&
            brine_map_put(&job->places, node->key, job->keys.count - 1)) ||
           brine_fail_memory(job->error);
}

/* ---- What differs ---- */

typedef struct shifted {
    const brine_node *node;
    moment when;
} shifted;

typedef struct search {
    brine_lineage *lineage;
    brine_map seen;
    BRINE_ARRAY(shifted) pending;
} search;

static bool add_solver(brine_lineage *lineage, shifted at, brine_error *error) {
    brine_lineage *other = calloc(1, sizeof *other);
    if (other && BRINE_PUSH(lineage->sources, (timed_source){NULL, other, at.when}))
        return brine_lineage_start(other, &lineage->setup, at.node, error);
    free(other);
    return brine_fail_memory(error);
}

static bool search_node(search *job, shifted at, brine_error *error) {
    brine_lineage *lineage = job->lineage;
    brine_key key = brine_key_add(at.node->key, &at.when, sizeof at.when);
    size_t place = 0;
    if (brine_map_find(&job->seen, key, &place))
        return true;
    bool ok = brine_map_put(&job->seen, key, 0);
    if (ok && at.node != lineage->setup.node && brine_simulation_of(at.node))
        return add_solver(lineage, at, error);
    const char *path = NULL;
    for (size_t next = 0; ok && brine_next_path(at.node, &next, &path);)
        if (path && brine_is_sequence(path))
            ok = BRINE_PUSH(lineage->sources, (timed_source){path, NULL, at.when});
    const brine_traits *traits = &at.node->traits;
    moment when = traits->holds ? (moment){0, (traits->held_frame - 1) / lineage->setup.fps}
                                : (moment){at.when.rate, at.when.shift + traits->time_shift};
    for (size_t i = 0; ok && i < at.node->input_count; i++)
        ok = BRINE_PUSH(job->pending, (shifted){at.node->inputs[i], when});
    return ok || brine_fail_memory(error);
}

static bool find_sources(brine_lineage *lineage, brine_error *error) {
    search job = {lineage};
    bool ok = search_node(&job, (shifted){lineage->setup.node, {1}}, error);
    while (ok && job.pending.count)
        ok = search_node(&job, job.pending.items[--job.pending.count], error);
    brine_map_release(&job.seen);
    free(job.pending.items);
    return ok;
}

bool brine_lineage_start(brine_lineage *lineage, const brine_setup *setup,
                         const brine_node *simulation, brine_error *error) {
    *lineage = (brine_lineage){*setup, first_frame(simulation)};
    lineage->setup.node = simulation;
    digest job = {lineage, .latest = lineage->first, .error = error};
    bool ok = brine_walk_inputs(&(brine_walk){is_undigested, digest_node, &job}, simulation, error);
    if (ok && job.keys.count)
        lineage->base =
            brine_key_add(job.keys.items[job.keys.count - 1], &setup->fps, sizeof setup->fps);
    lineage->upstream = job.latest;
    brine_map_release(&job.places);
    free(job.keys.items);
    return ok && (!job.has_sequences || find_sources(lineage, error));
}

void brine_lineage_release(brine_lineage *lineage) {
    for (size_t i = 0; i < lineage->sources.count; i++) {
        if (lineage->sources.items[i].lineage)
            brine_lineage_release(lineage->sources.items[i].lineage);
        free(lineage->sources.items[i].lineage);
    }
    free(lineage->sources.items);
    free(lineage->keys.items);
}

static bool add_source(brine_lineage *lineage, const timed_source *source, int frame,
                       brine_key *key, brine_error *error) {
    brine_setup then = lineage->setup;
    then.time = source->when.rate * (frame - 1) / then.fps + source->when.shift;
    if (source->pattern)
        return add_file(lineage, &then, source->pattern, key, error);
    double age = 0;
    int theirs = brine_frame_before(source->lineage->setup.node, then.time, then.fps, &age);
    brine_key other;
    if (!brine_lineage_key(source->lineage, theirs + (age > 0), &other, error))
        return false;
    if (*source->lineage->lacking.text && !*lineage->lacking.text)
        lineage->lacking = source->lineage->lacking;
    *key = brine_key_add(*key, &other, sizeof other);
    return true;
}

bool brine_lineage_key(brine_lineage *lineage, int frame, brine_key *key, brine_error *error) {
    size_t place = (size_t)(frame - lineage->first);
    while (lineage->sources.count && lineage->keys.count <= place) {
        size_t count = lineage->keys.count;
        brine_key next = count ? lineage->keys.items[count - 1] : lineage->base;
        for (size_t i = 0; i < lineage->sources.count; i++)
            if (!add_source(lineage, &lineage->sources.items[i], lineage->first + (int)count, &next,
                            error))
                return false;
        if (!BRINE_PUSH(lineage->keys, next))
            return brine_fail_memory(error);
    }
    *key = brine_key_add(lineage->sources.count ? lineage->keys.items[place] : lineage->base,
                         &frame, sizeof frame);
    return true;
}
