/* Which graphs need the folders of a cache. */
#include "engine/host/caches.h"

#include "brine_tools.h"
#include "engine/host/overrides.h"
#include "engine/sim/history.h"

#include <dirent.h>
#include <unistd.h>

bool brine_any_claim(const brine_cache_listing *listing, const brine_cache_folder *folder,
                     brine_claim_test *matches, void *user) {
    brine_path path = brine_path_of("%s/%s", listing->root.text, folder->name);
    brine_marker marker;
    return (brine_marker_read(path.text, &marker) &&
            matches(user, &(brine_claim){.graph = marker.graph, .overrides = marker.overrides})) ||
           brine_claims_any(path.text, BRINE_CLAIMS_FILE, matches, user);
}

/* ---- One graph ---- */

static bool ask_solver(void *user, brine_history *history, brine_error *error) {
    const brine_cache_listing *listing = user;
    if (!brine_edition_check_sources(&history->setup, error))
        return false;
    for (size_t i = 0; i < listing->folders.count; i++) {
        brine_cache_folder *folder = &listing->folders.items[i];
        brine_need need = BRINE_UNNEEDED;
        if (folder->need != BRINE_NEEDED &&
            !brine_edition_need(&history->setup, folder->name, (int)folder->first,
                                (int)folder->last, &need, error))
            return false;
        folder->need = need > folder->need ? need : folder->need;
    }
    return true;
}

/* A label need not be one that can be asked for, as an output must. */
static bool ask_output(const brine_graph *graph, const char *name, bool is_label,
                       brine_cache_listing *listing, brine_error *error) {
    brine_program *program = brine_program_compile(graph, &(brine_request){name}, 1, error);
    bool ok = program ? brine_each_solver(program, ask_solver, listing, error) : is_label;
    brine_program_destroy(program);
    return ok;
}

/* A graph may read a solver's frames as plain files, as any program may. */
static void note_files(const brine_node *node, const brine_cache_listing *listing) {
    const char *path = NULL;
    for (size_t next = 0; brine_next_path(node, &next, &path);)
        for (size_t i = 0; path && i < listing->folders.count; i++)
            if (brine_is_same_file(
                    brine_folder_of(path).text,
                    brine_path_of("%s/%s", listing->root.text, listing->folders.items[i].name)
                        .text))
                listing->folders.items[i].need = BRINE_NEEDED;
}

bool brine_find_needs(const brine_graph *graph, brine_cache_listing *listing, brine_error *error) {
    for (size_t i = 0; i < graph->nodes.all.count; i++)
        note_files(graph->nodes.all.items[i], listing);
    for (size_t i = 0; i < graph->outputs.count; i++)
        if (!ask_output(graph, graph->outputs.items[i].name, false, listing, error))
            return false;
    for (size_t i = 0; i < graph->nodes.all.count; i++) {
        const char *label = graph->nodes.all.items[i]->origin.label;
        if (label && !ask_output(graph, label, true, listing, error))
            return false;
    }
    return true;
}

/* ---- Other graphs ---- */

typedef struct inquiry {
    const brine_load_options *limits;
    brine_cache_listing *listing;
    brine_context *context;     /* a silent one, that has the listing's root as its cache */
    brine_map asked;            /* a graph and its overrides -> whether it could answer */
    brine_cache_folder *folder; /* whose claims are being gone through */
} inquiry;

static brine_key key_of(const char *graph, const char *overrides) {
    return brine_key_add_text(brine_key_add_text((brine_key){{0}}, graph), overrides);
}

static bool is_in_question(const brine_cache_folder *folder) {
    return folder->is_claimed && folder->need == BRINE_UNNEEDED && !folder->sharer;
}

/* `overrides` are as in brine_graph. */
static brine_graph *load(const inquiry *job, const char *path, const char *overrides) {
    brine_overrides given;
    brine_split_overrides(overrides, &given);
    brine_load_options load = *job->limits;
    load.overrides = given.items;
    load.override_count = given.count;
    return brine_graph_load(job->context, path, &load, NULL);
}

static const char *describe(const inquiry *job, const char *path, const char *overrides) {
    const char *text = brine_arena_text(
        &job->listing->texts, brine_path_of("%s%s%s", path, *overrides ? " " : "", overrides).text);
    return text ? text : "another graph";
}

/* False if the graph cannot say what it needs. */
static bool ask_graph(inquiry *job, const char *path, const char *overrides) {
    size_t has_answered = 0, count = job->listing->folders.count;
    if (brine_map_find(&job->asked, key_of(path, overrides), &has_answered))
        return has_answered;
    brine_cache_listing theirs = {job->listing->root};
    brine_graph *graph = BRINE_RESERVE(theirs.folders, count) ? load(job, path, overrides) : NULL;
    for (; graph && theirs.folders.count < count; theirs.folders.count++) {
        theirs.folders.items[theirs.folders.count] =
            job->listing->folders.items[theirs.folders.count];
        theirs.folders.items[theirs.folders.count].need = BRINE_UNNEEDED;
    }
    has_answered = graph && brine_find_needs(graph, &theirs, NULL);
    for (size_t i = 0; i < theirs.folders.count; i++)
        if (theirs.folders.items[i].need && is_in_question(&job->listing->folders.items[i]))
            job->listing->folders.items[i].sharer = describe(job, path, overrides);
    brine_graph_destroy(graph);
    free(theirs.folders.items);
    brine_map_put(&job->asked, key_of(path, overrides), has_answered);
    return has_answered;
}

/* A graph that has been deleted needs nothing, but one whose whole folder is away may come back. */
static bool ask_claimant(void *user, const brine_claim *claim) {
    inquiry *job = user;
    bool is_deleted = !*claim->graph || (access(claim->graph, F_OK) != 0 &&
                                         access(brine_folder_of(claim->graph).text, F_OK) == 0);
    if (!is_deleted && !ask_graph(job, claim->graph, claim->overrides) && !job->folder->sharer)
        job->folder->sharer = describe(job, claim->graph, claim->overrides);
    return job->folder->sharer;
}

static int is_graph(const struct dirent *entry) {
    return brine_has_extension(entry->d_name, ".lua") ||
           brine_has_extension(entry->d_name, ".yaml") ||
           brine_has_extension(entry->d_name, ".yml");
}

static bool has_questions(const brine_cache_listing *listing) {
    for (size_t i = 0; i < listing->folders.count; i++)
        if (is_in_question(&listing->folders.items[i]))
            return true;
    return false;
}

/* These may not have been run yet, so they have made no claim. Some are modules, and do not load.
 */
static void ask_neighbours(inquiry *job, const char *graph, const char *overrides) {
    struct dirent **entries = NULL;
    brine_path folder = brine_folder_of(graph);
    int count = scandir(folder.text, &entries, is_graph, alphasort);
    for (int i = 0; i < count; i++) {
        brine_path path = brine_path_of("%s%s", folder.text, entries[i]->d_name);
        if (strcmp(path.text, graph) != 0 && has_questions(job->listing)) {
            ask_graph(job, path.text, "");
            ask_graph(job, path.text, overrides);
        }
        free(entries[i]);
    }
    free(entries);
}

bool brine_find_sharers(const brine_load_options *limits, const char *graph, const char *overrides,
                        brine_cache_listing *listing, brine_error *error) {
    if (!has_questions(listing))
        return true;
    brine_context_options silent = brine_context_defaults();
    silent.threads = 1;
    silent.solver_cache = listing->root.text;
    inquiry job = {limits, listing, brine_context_create(&silent, error)};
    bool ok = job.context && (brine_map_put(&job.asked, key_of(graph, overrides), true) ||
                              brine_fail_memory(error));
    for (size_t i = 0; ok && i < listing->folders.count; i++)
        if (is_in_question(job.folder = &listing->folders.items[i]))
            brine_any_claim(listing, job.folder, ask_claimant, &job);
    if (ok)
        ask_neighbours(&job, graph, overrides);
    brine_map_release(&job.asked);
    brine_context_destroy(job.context);
    return ok;
}
