/* Which of a solver's sealed files a run is to write. */
#include "engine/sim/stored.h"

#include "engine/eval/program.h"
#include "engine/store/memo.h"

/* What a context has learnt of one solver. */
typedef struct demand {
    brine_memo memo;
    brine_endings wanted;
} demand;

typedef struct search {
    const brine_node *simulation;
    brine_endings *wanted;
    brine_map seen;
} search;

static bool is_pending(void *user, const brine_node *node, size_t input) {
    size_t place = 0;
    return !brine_map_find(&((search *)user)->seen, node->inputs[input]->key, &place);
}

static bool note_reader(void *user, const brine_node *node) {
    search *job = user;
    if (node->type->inputs == brine_simulation_input &&
        brine_keys_are_equal(node->inputs[0]->key, job->simulation->key)) {
        if (node->type->flags & BRINE_VOXELS)
            brine_endings_add(
                job->wanted,
                brine_grid_ending(((const brine_stored_grid *)node->parameters)->name).text);
        else if (node->traits.kind == BRINE_GEOMETRY)
            brine_endings_add(job->wanted, brine_points_ending(brine_stored_place(node)).text);
    }
    return brine_map_put(&job->seen, node->key, 0);
}

/* A failure is passed over, since whatever is missed here is recomputed when it is read. */
static void search_program(search *job, const brine_program *program) {
    for (size_t i = 0; program && i < program->request_count; i++)
        brine_walk_inputs(&(brine_walk){is_pending, note_reader, job}, program->nodes[i], NULL);
}

static void search_graph(const brine_history *history, brine_endings *wanted) {
    const brine_program *own = history->setup.snapshot->program;
    search job = {history->setup.node, wanted};
    search_program(&job, own);
    for (size_t i = 0; i < own->graph->outputs.count; i++) {
        brine_program *program = brine_program_compile(
            own->graph, &(brine_request){own->graph->outputs.items[i].name}, 1, NULL);
        search_program(&job, program);
        brine_program_destroy(program);
    }
    brine_map_release(&job.seen);
}

brine_endings brine_history_wanted(const brine_history *history, const char *ending) {
    const brine_graph *graph = history->setup.snapshot->program->graph;
    brine_key key = history->setup.node->key;
    for (size_t i = 0; i < graph->outputs.count; i++)
        key = brine_key_join(key, graph->outputs.items[i].node->key);
    demand unkept = {{PTHREAD_MUTEX_INITIALIZER}};
    demand *known =
        brine_memo_find(history->setup.context, "demand", key, sizeof *known, NULL, NULL);
    known = known ? known : &unkept;
    pthread_mutex_lock(&known->memo.lock);
    if (!*known->wanted.words)
        search_graph(history, &known->wanted);
    brine_endings_add(&known->wanted, BRINE_GRIDS_FILE);
    brine_endings_add(&known->wanted, ending);
    brine_endings wanted = known->wanted;
    pthread_mutex_unlock(&known->memo.lock);
    return wanted;
}
