/* The solvers that a program depends on, for tools. */
#include "engine/sim/history.h"

#include "engine/graph/builder.h"

typedef struct traversal {
    brine_setup setup;
    brine_solver_visitor *visit;
    void *user;
    brine_map seen;
    brine_error *error;
} traversal;

static bool is_seen(const traversal *job, const brine_node *node) {
    size_t place = 0;
    return brine_map_find(&job->seen, node->key, &place);
}

static bool is_pending(void *job, const brine_node *node, size_t input) {
    return !is_seen(job, node->inputs[input]);
}

static bool visit_node(void *user, const brine_node *node) {
    traversal *job = user;
    if (!brine_map_put(&job->seen, node->key, 0))
        return brine_fail_memory(job->error);
    if (!brine_simulation_of(node))
        return true;
    brine_history *history = brine_history_open(&job->setup, node, job->error);
    bool ok = history && job->visit(job->user, history, job->error);
    free(history);
    return ok || brine_error_at(job->error, &node->origin);
}

bool brine_each_solver(const brine_program *program, brine_solver_visitor *visit, void *user,
                       brine_error *error) {
    brine_snapshot host = {program, program->graph->nodes.context};
    traversal job = {
        {.context = host.context, .fps = brine_graph_fps(program->graph), .snapshot = &host},
        visit,
        user,
        .error = error};
    bool ok = true;
    for (size_t i = 0; ok && i < program->request_count; i++)
        ok = is_seen(&job, program->nodes[i]) ||
             brine_walk_inputs(&(brine_walk){is_pending, visit_node, &job}, program->nodes[i],
                               error);
    brine_map_release(&job.seen);
    return ok;
}

/* The map tells whether a node depends on this solver's live state. The search stops at other
 * solvers, whose state is their own. */
static bool note_locality(void *user, const brine_node *node) {
    traversal *job = user;
    size_t is_live = strcmp(node->type->name, "state") == 0;
    for (size_t i = 0, input = 0; !brine_simulation_of(node) && i < node->input_count; i++)
        is_live |= brine_map_find(&job->seen, node->inputs[i]->key, &input) && input;
    if (is_live && strcmp(node->type->name, "transform") == 0)
        return brine_fail(job->error, "b.state is read through a transform, but a rank holds only "
                                      "its own part of it: run this on one rank");
    return brine_map_put(&job->seen, node->key, is_live) || brine_fail_memory(job->error);
}

bool brine_check_locality(const brine_node *simulation, brine_error *error) {
    traversal job = {.error = error};
    bool ok = brine_walk_inputs(&(brine_walk){is_pending, note_locality, &job}, simulation, error);
    brine_map_release(&job.seen);
    return ok;
}
