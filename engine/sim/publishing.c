#include "engine/sim/publishing.h"

#include "engine/sim/history.h"
#include <dirent.h>

/* The two graphs have the same nodes, so their solvers are visited in the same order. */
typedef struct binding {
    brine_path root; /* of the copy's cache */
    int frame;
    BRINE_ARRAY(brine_key) recipes; /* the copy's */
    size_t bound;
} binding;

static bool note_recipe(void *user, brine_history *history, brine_error *error) {
    return BRINE_PUSH(((binding *)user)->recipes, brine_edition_recipe(&history->setup)) ||
           brine_fail_memory(error);
}

/* False if the folder has none. */
static bool find_last_frame(const char *path, int *last) {
    DIR *folder = opendir(path);
    bool any = false;
    long frame = 0;
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        if (brine_cache_file_kind(entry->d_name, &frame) != BRINE_MANIFEST_FILE)
            continue;
        *last = !any || frame > *last ? (int)frame : *last;
        any = true;
    }
    if (folder)
        closedir(folder);
    return any;
}

/* A stamp tells nothing of a copy, and a file with an absolute name has not been copied. */
static bool print_entry(void *stream, const brine_dependency *dependency) {
    brine_dependency copy = *dependency;
    copy.version.stamp = (brine_key){{0}};
    if (*copy.name != '/')
        brine_dependency_print(stream, &copy);
    return true;
}

static void print_ledger(FILE *stream, const void *user) {
    const brine_history *history = user;
    size_t next = 0;
    brine_ledger_visit(history->finding.ledger, history->manifest.frame, &next, print_entry,
                       stream);
}

static bool bind_solver(void *user, brine_history *history, brine_error *error) {
    binding *job = user;
    if (job->bound == job->recipes.count)
        return brine_fail(error, "the published graph has lost this solver");
    brine_claim claim = {job->recipes.items[job->bound++], .graph = "", .overrides = ""};
    if (!brine_edition_choose(&history->setup, job->frame, &history->edition, error))
        return false;
    brine_path folder =
        brine_path_of("%s%s", job->root.text, strrchr(history->edition.folder.text, '/'));
    int last = 0;
    if (!find_last_frame(folder.text, &last))
        return true; /* only other solvers read it */
    if (!brine_history_has(history, last))
        return brine_fail(error, "frame %d has changed while it was being published", last);
    brine_claim_add(folder.text, BRINE_PUBLISHED_FILE, &claim);
    return brine_print_file(brine_path_of("%s/" BRINE_LEDGER_FILE, folder.text).text, print_ledger,
                            history, error);
}

static bool each_solver_of(const brine_graph *graph, const char *output,
                           brine_solver_visitor *visit, binding *job, brine_error *error) {
    brine_program *program = brine_program_compile(graph, &(brine_request){output}, 1, error);
    bool ok = program && brine_each_solver(program, visit, job, error);
    brine_program_destroy(program);
    return ok;
}

/* It goes output by output, since a solver that is written twice has the recipe of whichever is met
 * first. */
bool brine_bind_published(const brine_graph *original, const brine_graph *copy, int frame,
                          brine_error *error) {
    binding job = {brine_graph_cache_root(copy), frame};
    bool ok = true;
    for (size_t i = 0; ok && i < original->outputs.count; i++) {
        const char *output = original->outputs.items[i].name;
        job.recipes.count = job.bound = 0;
        ok = each_solver_of(copy, output, note_recipe, &job, error) &&
             each_solver_of(original, output, bind_solver, &job, error);
    }
    free(job.recipes.items);
    return ok;
}
