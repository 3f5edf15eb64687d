#include "engine/eval/snapshot.h"

#include "engine/base/error.h"
#include "engine/eval/gpu/offload.h"
#include "engine/graph/context.h"
#include "engine/graph/varying.h"
#include "engine/io/file.h"
#include <string.h>

#define TIME_LIMIT 1e9 /* seconds */

enum {
    MAX_NESTING = 100
};

void *brine_setup_allocate(const brine_setup *setup, size_t size, brine_error *error) {
    void *memory = brine_arena_allocate(&setup->snapshot->arena, 1, size);
    if (!memory)
        brine_fail_memory(error);
    if (setup->snapshot->offload)
        brine_cargo_add(&setup->snapshot->offload->cargo, memory, size);
    return memory;
}

double brine_setup_frame_time(const brine_setup *setup, double frame) {
    return brine_frame_time(brine_setup_tempo(setup), frame);
}

double brine_setup_time_frame(const brine_setup *setup, double time) {
    return brine_time_frame(brine_setup_tempo(setup), time);
}

const brine_node *brine_node_at(const brine_setup *setup, const brine_node *node, double time,
                                brine_error *error) {
    if (!brine_node_varies(node))
        return node;
    size_t size = node->type->parameters.size;
    brine_node *now = brine_setup_allocate(setup, sizeof *now + size, error);
    if (!now)
        return NULL;
    *now = *node;
    now->parameters = memcpy(now + 1, node->parameters, size);
    brine_parameters_at(node, brine_setup_tempo(setup), time, now + 1);
    now->key = brine_key_add(node->key, now->parameters, size);
    if (!node->type->check || node->type->check(now, error))
        return now;
    brine_error_append(error, ", on frame %.6g", brine_setup_time_frame(setup, time));
    return NULL;
}

typedef struct loading {
    brine_context *context;
    brine_loader *load;
    const void *user;
    brine_error *error;
    brine_resource result;
} loading;

static void run_loader(void *user) {
    loading *job = user;
    job->result = job->load(job->user, job->error);
}

/* What was made while the context was cancelled may be incomplete. */
static brine_resource load_whole(const void *user, brine_error *error) {
    loading job = *(const loading *)user;
    if (!brine_context_proceeds(job.context, error))
        return (brine_resource){0};
    job.error = error;
    brine_pool_confine(job.context->pool, run_loader, &job);
    if (!job.result.data || brine_context_proceeds(job.context, error))
        return job.result;
    job.result.destroy(job.result.data);
    return (brine_resource){0};
}

const void *brine_setup_share(const brine_setup *setup, brine_key key, brine_loader *load,
                              const void *user, brine_error *error) {
    const void *data = brine_cache_acquire(setup->context->cache, key, load_whole,
                                           &(loading){setup->context, load, user}, error);
    if (!data || BRINE_PUSH(setup->snapshot->shared, (brine_holding){key, setup->node}))
        return data;
    brine_cache_release(setup->context->cache, key);
    brine_fail_memory(error);
    return NULL;
}

/* NULL if the node names this file itself, or has no path; or else its first path. */
static const char *referrer_of(const brine_node *node, const char *file) {
    const char *path = NULL, *first = NULL;
    for (size_t next = 0; brine_next_path(node, &next, &path);) {
        if (path && strcmp(path, file) == 0)
            return NULL;
        first = first ? first : path;
    }
    return first;
}

bool brine_setup_note(const brine_setup *setup, const brine_file_query *query, brine_error *error) {
    brine_listener *listener = setup->snapshot->listener;
    const char *referrer = referrer_of(setup->node, query->pattern);
    if (query->kind == BRINE_PLAIN_FILE)
        brine_watch_note_referred(setup->context->watch, query->pattern, referrer);
    return !listener || listener->hear(listener, query, referrer, error);
}

bool brine_setup_file(const brine_setup *setup, brine_key *key, const char *path,
                      brine_error *error) {
    brine_error note;
    brine_fail(&note, "uses %s", path);
    brine_error_at(&note, &setup->node->origin);
    brine_log(setup->context, BRINE_LOG_DETAIL, note.message);
    brine_file_query query = {path, BRINE_PLAIN_FILE};
    const char *pattern = referrer_of(setup->node, path);
    if (pattern && brine_sequence_has(pattern, path, &query.frame))
        query = (brine_file_query){pattern, BRINE_FRAME_FILE, query.frame};
    brine_watch_note(setup->context->watch, path);
    return brine_setup_note(setup, &query, error) && brine_key_add_file(key, path, error);
}

/* Building is the one thing that recurses. */
static bool check_nesting(const brine_snapshot *snapshot, brine_error *error) {
    return snapshot->nesting <= MAX_NESTING ||
           brine_fail(error,
                      "geometry and grids are made from each other over %d deep (merge takes many "
                      "inputs at once)",
                      MAX_NESTING);
}

const brine_geometry *brine_setup_geometry(const brine_setup *setup, const brine_node *node,
                                           brine_error *error) {
    brine_snapshot *snapshot = setup->snapshot;
    brine_key key = brine_key_add(node->key, &setup->time, sizeof setup->time);
    size_t place = snapshot->geometries_built.count;
    if (brine_map_find(&snapshot->built, key, &place))
        return snapshot->geometries_built.items[place];
    brine_setup own = *setup;
    own.node = brine_node_at(setup, node, setup->time, error);
    snapshot->nesting++;
    const brine_geometry *geometry =
        own.node && check_nesting(snapshot, error) ? node->type->build(&own, error) : NULL;
    snapshot->nesting--;
    if (geometry && ((BRINE_PUSH(snapshot->geometries_built, geometry) &&
                      brine_map_put(&snapshot->built, key, snapshot->geometries_built.count - 1)) ||
                     brine_fail_memory(error)))
        return geometry;
    brine_error_at(error, &node->origin);
    return NULL;
}

static brine_setup setup_for(brine_snapshot *snapshot, const brine_node *node) {
    return (brine_setup){.node = node,
                         .context = snapshot->context,
                         .time = snapshot->options.time,
                         .fps = brine_graph_fps(snapshot->program->graph),
                         .shutter = snapshot->options.shutter,
                         .region = snapshot->options.region,
                         .points = snapshot->points,
                         .snapshot = snapshot};
}

/* Steps and then requests are counted; `node` is NULL after the last. The host may cancel here. */
static bool report(const brine_snapshot *snapshot, const brine_node *node, size_t done,
                   brine_error *error) {
    const brine_context_options *options = &snapshot->context->options;
    size_t total = snapshot->program->plan.steps.count + snapshot->program->request_count;
    if (!options->progress || snapshot->nesting)
        return true;
    const char *name = !node                    ? ""
                       : node->origin.label     ? node->origin.label
                       : node->origin.type_name ? node->origin.type_name
                                                : node->type->name;
    brine_report_progress(snapshot->context, name, node ? (double)done / (double)total : 1);
    return brine_context_proceeds(snapshot->context, error);
}

static bool prepare_step(brine_snapshot *snapshot, const brine_pruner *pruner, uint32_t index,
                         brine_error *error) {
    const brine_step *step = &snapshot->plan.steps.items[index];
    if (!brine_step_has_kernel(step))
        return true;
    brine_setup setup = setup_for(snapshot, step->node);
    setup.time += step->time_shift;
    setup.region = pruner->bounds[step->frame].region.box;
    snapshot->step_width = pruner->bounds[step->frame].region.width.high;
    setup.true_distance = step->true_distance;
    if (brine_node_varies(step->node)) {
        if (!(setup.node = brine_node_at(&setup, step->node, setup.time, error)))
            return brine_error_at(error, &step->node->origin);
        snapshot->plan.steps.items[index].node = setup.node;
    }
    if (!step->node->type->prepare)
        return true;
    if (!report(snapshot, step->node, index, error))
        return false;
    size_t holdings = snapshot->shared.count;
    snapshot->states[index] = step->node->type->prepare(&setup, error);
    if (snapshot->offload)
        brine_offload_note_step(snapshot, holdings);
    return snapshot->states[index] || brine_error_at(error, &step->node->origin);
}

/* Steps are prepared and bounded in order, so a gate is known to be shut over the whole region
 * before anything behind it would load. */
static bool prepare_tape(brine_snapshot *snapshot, brine_pruner *pruner, brine_error *error) {
    const brine_tape_plan *plan = pruner->plan;
    brine_bound_start(pruner, &(brine_region){snapshot->options.region, {0, snapshot->widest}});
    for (uint32_t index = 1; index < plan->steps.count; index++) {
        if (brine_bound_reaches(pruner, index) && !prepare_step(snapshot, pruner, index, error))
            return false;
        const brine_step *step = &plan->steps.items[index];
        uint64_t live = 0;
        for (uint32_t i = 0; i < step->input_count; i++)
            live |= (uint64_t)(brine_step_inputs(plan, step)[i] != 0) << i;
        brine_bound_entry(pruner, (brine_entry){.step = index, .live = live});
    }
    snapshot->feature_size = INFINITY;
    for (size_t i = 0; i < plan->outputs.count; i++)
        if (plan->outputs.items[i] != 0)
            snapshot->feature_size = brine_min(
                snapshot->feature_size, pruner->bounds[plan->outputs.items[i]].range.feature_size);
    snapshot->tape = brine_prune(pruner);
    if (snapshot->offload)
        brine_offload_weigh(snapshot);
    snapshot->tape.entries = brine_arena_copy(&snapshot->arena, snapshot->tape.entries,
                                              snapshot->tape.count * sizeof(brine_entry));
    return snapshot->tape.entries || brine_fail_memory(error);
}

static bool prepare_geometries(brine_snapshot *snapshot, brine_error *error) {
    const brine_program *program = snapshot->program;
    for (size_t i = 0; i < program->request_count; i++) {
        if (brine_program_kind(program, i) != BRINE_GEOMETRY)
            continue;
        brine_setup setup = setup_for(snapshot, program->nodes[i]);
        if (!report(snapshot, setup.node, program->plan.steps.count + i, error) ||
            !(snapshot->geometries[i] = brine_setup_geometry(&setup, setup.node, error)))
            return false;
    }
    return true;
}

static bool check_options(const brine_snapshot_options *options, brine_error *error) {
    if (!(fabs(options->time) <= TIME_LIMIT))
        return brine_fail(error, "the time must be within %g s of 0, not %g", TIME_LIMIT,
                          options->time);
    brine_interval shutter = options->shutter;
    if (!(shutter.low <= shutter.high && brine_magnitude(shutter) <= TIME_LIMIT))
        return brine_fail(error, "the shutter must be finite, and open before it closes");
    return !brine_box_is_empty(&options->region) || brine_fail(error, "the region is empty");
}

/* The steps are the snapshot's own to change if any of them is keyed. */
static bool copy_plan(brine_snapshot *snapshot) {
    brine_tape_plan *plan = &snapshot->plan;
    *plan = snapshot->program->plan;
    for (size_t i = 0; i < plan->steps.count; i++)
        if (plan->steps.items[i].node && brine_node_varies(plan->steps.items[i].node))
            return (plan->steps.items = brine_arena_copy(&snapshot->arena, plan->steps.items,
                                                         plan->steps.count * sizeof(brine_step)));
    return true;
}

static bool prepare(brine_snapshot *snapshot, brine_error *error) {
    const brine_program *program = snapshot->program;
    brine_box world = brine_box_world();
    snapshot->options.region = brine_box_intersection(&snapshot->options.region, &world);
    snapshot->states =
        brine_arena_allocate(&snapshot->arena, program->plan.steps.count, sizeof(void *));
    snapshot->geometries =
        brine_arena_allocate(&snapshot->arena, program->request_count, sizeof(void *));
    brine_pruner pruner = {0};
    bool ok = copy_plan(snapshot) &&
                      brine_pruner_start(&pruner, &snapshot->plan, snapshot->states) &&
                      snapshot->states && snapshot->geometries
                  ? prepare_tape(snapshot, &pruner, error) && prepare_geometries(snapshot, error)
                  : brine_fail_memory(error);
    brine_pruner_release(&pruner);
    return ok;
}

brine_snapshot *brine_snapshot_create_within(const brine_snapshot *parent,
                                             const brine_program *program,
                                             const brine_snapshot_options *options,
                                             const brine_geometry *points, brine_error *error) {
    brine_snapshot_options taken = brine_snapshot_defaults();
    if (!brine_take_options(&taken, options, "brine_snapshot_defaults", error) ||
        !check_options(&taken, error))
        return NULL;
    brine_snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot) {
        brine_fail_memory(error);
        return NULL;
    }
    snapshot->program = program;
    snapshot->context = program->graph->nodes.context;
    snapshot->options = taken;
    snapshot->points = points;
    snapshot->widest = parent && parent->widest_within > 0 ? parent->widest_within : INFINITY;
    snapshot->solver = parent ? parent->solver : NULL;
    snapshot->listener = parent ? parent->listener : NULL;
    snapshot->nesting = parent ? parent->nesting + 1 : 0;
    bool may_offload = parent ? parent->offload != NULL : snapshot->context->gpu != NULL;
    if ((!may_offload || brine_offload_start(snapshot) || brine_fail_memory(error)) &&
        check_nesting(snapshot, error) && prepare(snapshot, error) &&
        report(snapshot, NULL, 0, error))
        return snapshot;
    brine_snapshot_destroy(snapshot);
    return NULL;
}

void brine_snapshot_options_init(brine_snapshot_options *options, size_t size) {
    const double most = BRINE_WORLD_LIMIT;
    const brine_snapshot_options defaults = {sizeof defaults,
                                             .region = {{-most, -most, -most}, {most, most, most}}};
    brine_give_options(options, size, &defaults);
}

brine_snapshot *brine_snapshot_create(const brine_program *program,
                                      const brine_snapshot_options *options, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    if (!program)
        brine_fail(error, "a snapshot needs a program, not NULL");
    return program ? brine_snapshot_create_within(NULL, program, options, NULL, error) : NULL;
}

static void release(brine_snapshot *snapshot) {
    brine_offload_release(snapshot);
    for (size_t i = 0; i < snapshot->shared.count; i++)
        brine_cache_release(snapshot->context->cache, snapshot->shared.items[i].key);
    free(snapshot->shared.items);
    free(snapshot->geometries_built.items);
    brine_map_release(&snapshot->built);
    brine_arena_release(&snapshot->arena);
}

void brine_snapshot_destroy(brine_snapshot *snapshot) {
    if (snapshot)
        release(snapshot);
    free(snapshot);
}

bool brine_with_setup(brine_context *context, const brine_node *node, brine_setup_job *job,
                      void *user, brine_error *error) {
    brine_snapshot host = {.context = context};
    bool ok = job(&(brine_setup){node, context, .snapshot = &host}, user, error);
    release(&host);
    return ok;
}
