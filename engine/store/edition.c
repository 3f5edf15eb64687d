#include "engine/store/edition.h"

#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/graph/written.h"
#include "engine/store/format1.h"
#include "engine/store/memo.h"
#include <dirent.h>
#include <unistd.h>

/* Rises when fields, readers, lowering or codecs change what solvers sample, which makes every
 * cache an older edition. One solver's own changes raise its `version` instead. */
#define INPUTS_VERSION 4

static const brine_graph *graph_of(const brine_setup *setup) {
    return setup->snapshot->program->graph;
}

static const brine_recipe *recipe_of(const brine_setup *setup) {
    return brine_simulation_of(setup->node)->recipe;
}

static const char *type_of(const brine_setup *setup) {
    return brine_simulation_of(setup->node)->type->name;
}

static const char *name_of(const brine_edition *edition) {
    const char *slash = strrchr(edition->folder.text, '/');
    return slash ? slash + 1 : edition->folder.text;
}

static brine_path folder_named(const brine_setup *setup, const char *name) {
    return brine_path_of("%s/%s", brine_graph_cache_root(graph_of(setup)).text, name);
}

static brine_path folder_for(const brine_setup *setup, brine_key key) {
    return folder_named(setup,
                        brine_path_of("%.32s-%016" PRIx64, type_of(setup), key.words[0]).text);
}

static bool is_of_type(const brine_setup *setup, const char *name) {
    size_t length = strlen(type_of(setup));
    return strncmp(name, type_of(setup), length) == 0 && name[length] == '-';
}

/* ---- Frames ---- */

brine_key brine_edition_frame_key(const brine_edition *edition, brine_key entries, int frame) {
    return brine_key_add(brine_key_add_text(entries, name_of(edition)), &frame, sizeof frame);
}

bool brine_edition_audit(const brine_setup *setup, const brine_edition *edition, int frame,
                         brine_finding *finding, brine_error *error) {
    finding->ledger = brine_ledger_open(setup->context, edition->folder.text, (brine_key){{0}},
                                        recipe_of(setup), error);
    return finding->ledger && brine_ledger_audit(finding->ledger, recipe_of(setup), frame,
                                                 edition->is_brief, &finding->audit, error);
}

static bool find_key(const brine_setup *setup, const brine_edition *edition,
                     brine_manifest *manifest, brine_finding *finding, brine_error *error) {
    if (edition->kind == BRINE_FORMAT_1)
        return brine_format1_key(setup, manifest->frame, &manifest->key, &finding->ledger,
                                 &finding->audit, error);
    if (!brine_edition_audit(setup, edition, manifest->frame, finding, error))
        return false;
    manifest->key = edition->kind >= BRINE_PUBLISHED
                        ? BRINE_ANY_KEY
                        : brine_edition_frame_key(edition, finding->audit.entries, manifest->frame);
    return true;
}

bool brine_edition_check(const brine_setup *setup, const brine_edition *edition,
                         brine_manifest *manifest, brine_finding *finding, brine_error *error) {
    if (!find_key(setup, edition, manifest, finding, error))
        return false;
    finding->status = finding->audit.holds ? brine_frame_read(edition->folder.text, manifest, error)
                                           : BRINE_FRAME_ABSENT;
    if (finding->status == BRINE_FRAME_DAMAGED)
        brine_error_prepend(error, "frame %d is damaged: ", manifest->frame);
    return finding->status != BRINE_FRAME_TOO_NEW;
}

/* A failure counts as a lack, and is met again when the frame is read. */
static bool has_frames(const brine_setup *setup, const brine_edition *edition, int first,
                       int last) {
    brine_manifest manifest;
    brine_finding finding;
    for (manifest.frame = last; manifest.frame >= first; manifest.frame--)
        if (!brine_frame_exists(edition->folder.text, manifest.frame) ||
            !brine_edition_check(setup, edition, &manifest, &finding, NULL) ||
            finding.status != BRINE_FRAME_WHOLE)
            return false;
    return true;
}

/* ---- The current edition ---- */

brine_key brine_edition_recipe(const brine_setup *setup) {
    return brine_key_add_tempo(recipe_of(setup)->written, brine_setup_tempo(setup));
}

/* Keys are summed where another release may list the same things in another order. */
static brine_key sum_of(brine_key a, brine_key b) {
    return (brine_key){{a.words[0] + b.words[0], a.words[1] + b.words[1]}};
}

/* The key of the versions of the solver, its companions and the solvers upstream. */
static brine_key version_key(const brine_setup *setup) {
    const brine_recipe *recipe = recipe_of(setup);
    brine_key key = {{INPUTS_VERSION}};
    for (size_t i = 0; i <= recipe->solver_count; i++) {
        const brine_simulation *simulation =
            brine_simulation_of(i < recipe->solver_count ? recipe->solvers[i] : setup->node);
        int64_t versions[1 + BRINE_MAX_COMPANIONS] = {simulation->type->version};
        for (size_t c = 0; c < simulation->companion_count; c++)
            versions[1 + c] = brine_simulation_of(simulation->companions[c])->type->version;
        key = sum_of(key, BRINE_KEY_OF(versions));
    }
    return key;
}

static bool examine_source(const brine_setup *setup, const char *source,
                           brine_file_version *version, brine_error *error) {
    brine_file_query query = brine_query_at(source, brine_first_frame(setup->node), true);
    brine_path path;
    return brine_examine_file(setup->context, &query, NULL, false, version, &path, error);
}

/* The ledger is what keeps frames from going stale. The first of each source's files is in the
 * folder's name too, so that shots that differ only in their files keep their frames apart. */
static bool find_current(const brine_setup *setup, brine_key upstream, brine_edition *edition,
                         brine_error *error) {
    const brine_recipe *recipe = recipe_of(setup);
    brine_claim claim = {brine_edition_recipe(setup), brine_key_join(recipe->code, upstream),
                         version_key(setup)};
    for (size_t i = 0; i < recipe->used_source_count; i++) {
        brine_file_version version;
        if (!examine_source(setup, recipe->used_sources[i], &version, error))
            return false;
        claim.upstream = brine_key_join(claim.upstream, version.content);
    }
    brine_key key = brine_key_join(brine_key_add_tempo(recipe->lowered, brine_setup_tempo(setup)),
                                   brine_key_join(claim.version, claim.upstream));
    *edition = (brine_edition){BRINE_CURRENT, folder_for(setup, key), claim};
    return true;
}

/* Graphs whose sequences begin alike and then part have one current edition. */
typedef struct sharer {
    const char *graph;
    bool is_anywhere; /* or else only a graph in the same folder has this cache */
} sharer;

static bool is_by_another(void *user, const brine_claim *claim) {
    const sharer *own = user;
    return strcmp(claim->graph, own->graph) != 0 && access(claim->graph, F_OK) == 0 &&
           (own->is_anywhere ||
            strcmp(brine_folder_of(claim->graph).text, brine_folder_of(own->graph).text) == 0);
}

/* Rather than replace the frames that another graph made from other files, it takes a folder of its
 * own, and keeps to that from then on. */
static void step_aside(const brine_setup *setup, int frame, brine_edition *edition) {
    char path[PATH_MAX];
    if (!recipe_of(setup)->used_source_count || !realpath(graph_of(setup)->path, path))
        return;
    brine_path own = folder_for(
        setup, brine_key_add_text(brine_key_add_text((brine_key){{0}}, name_of(edition)), path));
    brine_finding finding;
    if (access(own.text, F_OK) == 0 ||
        (brine_claims_any(edition->folder.text, BRINE_CLAIMS_FILE, is_by_another,
                          &(sharer){path, setup->context->solver_cache}) &&
         brine_edition_audit(setup, edition, frame, &finding, NULL) && !finding.audit.holds))
        edition->folder = own;
}

/* ---- Other editions ---- */

static bool has_same_recipe(void *wanted, const brine_claim *claim) {
    return brine_keys_are_equal(claim->written, ((const brine_claim *)wanted)->written);
}

/* A match leaves its version in what is wanted. */
static bool is_older_than(void *user, const brine_claim *claim) {
    brine_claim *wanted = user;
    if (!has_same_recipe(wanted, claim) ||
        !brine_keys_are_equal(claim->upstream, wanted->upstream) ||
        brine_keys_are_equal(claim->version, wanted->version))
        return false;
    wanted->version = claim->version;
    return true;
}

static bool is_candidate(brine_edition *edition) {
    const char *folder = edition->folder.text;
    if (edition->kind == BRINE_OLDER)
        return brine_claims_any(folder, BRINE_CLAIMS_FILE, is_older_than, &edition->claim);
    return edition->kind == BRINE_PRESUMED ||
           brine_claims_any(folder, BRINE_PUBLISHED_FILE, has_same_recipe, &edition->claim);
}

typedef BRINE_ARRAY(brine_edition) edition_list;

/* The folders that could be an edition of the model's kind and claim, sorted by name. */
static edition_list list_candidates(const brine_setup *setup, const brine_edition *model) {
    edition_list list = {0};
    struct dirent **entries = NULL;
    int count = scandir(brine_graph_cache_root(graph_of(setup)).text, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        brine_edition edition = {model->kind, folder_named(setup, entries[i]->d_name),
                                 model->claim};
        if (is_of_type(setup, entries[i]->d_name) && is_candidate(&edition))
            (void)BRINE_PUSH(list, edition);
        free(entries[i]);
    }
    free(entries);
    return list;
}

/* If no published folder has the frame, this gives the first, whose ledger can tell why. */
static bool find_published(const brine_setup *setup, int frame, brine_edition *edition) {
    edition_list list = list_candidates(
        setup, &(brine_edition){BRINE_PUBLISHED, .claim = {brine_edition_recipe(setup)}});
    size_t chosen = list.count ? list.count - 1 : 0;
    while (chosen > 0 && !has_frames(setup, &list.items[chosen], frame, frame))
        chosen--;
    if (list.count) {
        *edition = list.items[chosen];
        edition->is_brief = list.count == 1;
    }
    free(list.items);
    return list.count;
}

static bool find_format1(const brine_setup *setup, brine_edition *edition) {
    brine_key key;
    brine_ledger *ledger = NULL;
    brine_audit audit;
    if (!brine_format1_key(setup, brine_first_frame(setup->node), &key, &ledger, &audit, NULL))
        return false;
    *edition = (brine_edition){BRINE_FORMAT_1, folder_for(setup, key)};
    return true;
}

/* A format 1 key hashes lowered nodes, and a solver's later version may be lowered otherwise. A
 * shot that was published then still opens, if it has only one folder of that type. */
static bool presume(const brine_setup *setup, brine_edition *edition) {
    const brine_simulation *simulation = brine_simulation_of(setup->node);
    if (simulation->recipe->author->written->format != 1 ||
        simulation->type->version * INPUTS_VERSION == 1 ||
        brine_recipe_is_overridden(simulation->recipe, graph_of(setup)->overrides))
        return false;
    edition_list list = list_candidates(setup, &(brine_edition){BRINE_PRESUMED});
    if (list.count == 1)
        *edition = list.items[0];
    free(list.items);
    return list.count == 1;
}

/* ---- Choosing ---- */

/* What a context has settled for one current edition. */
typedef struct choice {
    brine_memo memo;
    bool is_renewed;
    brine_edition other; /* that had all the frames that were asked for; or else BRINE_CURRENT */
} choice;

static choice *find_choice(const brine_setup *setup, const brine_edition *current,
                           brine_error *error) {
    return brine_memo_find(setup->context, "edition",
                           brine_key_add_text(current->claim.written, current->folder.text),
                           sizeof(choice), NULL, error);
}

/* A summary of the editions that were chosen for the solvers upstream. */
typedef struct upstream {
    brine_key names;
    bool is_format1; /* all of them are */
} upstream;

typedef struct request {
    const brine_setup *setup;
    int frame;
    upstream upstream;
} request;

static bool find_older(const request *job, int first, int last, brine_edition *edition) {
    edition_list list =
        list_candidates(job->setup, &(brine_edition){BRINE_OLDER, .claim = edition->claim});
    brine_edition format1;
    if (job->upstream.is_format1 && find_format1(job->setup, &format1))
        (void)BRINE_PUSH(list, format1);
    size_t i = 0;
    while (i < list.count && !has_frames(job->setup, &list.items[i], first, last))
        i++;
    if (i < list.count)
        *edition = list.items[i];
    free(list.items);
    return i < list.count;
}

/* A frozen graph cannot simulate, so it takes whatever it can find, and a format 1 shot has no
 * folders for the solvers that its outputs do not read. */
static void choose_frozen(const request *job, brine_edition *edition) {
    brine_edition format1;
    if (has_frames(job->setup, edition, job->frame, job->frame) ||
        find_older(job, job->frame, job->frame, edition) || !find_format1(job->setup, &format1))
        return;
    bool has_own = access(edition->folder.text, F_OK) == 0;
    if (access(format1.folder.text, F_OK) == 0 || (!has_own && !presume(job->setup, edition)))
        *edition = format1;
}

static bool choose_working(const request *job, brine_edition *edition, brine_error *error) {
    const brine_context_options *options = &job->setup->context->options;
    int first =
        (int)brine_clamp(options->frames.low, brine_first_frame(job->setup->node), job->frame);
    int last = (int)brine_clamp(options->frames.high, job->frame, BRINE_LAST_FRAME);
    choice *settled = find_choice(job->setup, edition, error);
    if (!settled)
        return false;
    pthread_mutex_lock(&settled->memo.lock);
    if (!options->fresh && !settled->is_renewed && !has_frames(job->setup, edition, last, last)) {
        brine_path awaited = brine_manifest_path(edition->folder.text, job->frame);
        if (settled->other.kind != BRINE_CURRENT &&
            has_frames(job->setup, &settled->other, job->frame, job->frame))
            *edition = settled->other;
        else if (find_older(job, first, last, edition))
            settled->other = *edition;
        if (edition->kind != BRINE_CURRENT) /* what is made from it is outdated by that frame */
            brine_watch_note(job->setup->context->watch, awaited.text);
    }
    pthread_mutex_unlock(&settled->memo.lock);
    return true;
}

static bool choose(request job, bool renews, brine_edition *edition, brine_error *error) {
    int first = brine_first_frame(job.setup->node);
    job.frame = job.frame < first ? first : job.frame;
    if (!find_current(job.setup, job.upstream.names, edition, error))
        return false;
    if (brine_graph_is_frozen(graph_of(job.setup))) {
        choose_frozen(&job, edition);
        return true;
    }
    step_aside(job.setup, job.frame, edition);
    if (!renews)
        return choose_working(&job, edition, error);
    choice *settled = find_choice(job.setup, edition, error);
    if (!settled)
        return false;
    pthread_mutex_lock(&settled->memo.lock);
    settled->is_renewed = true;
    pthread_mutex_unlock(&settled->memo.lock);
    return true;
}

/* `chosen` has an item for each of `all`, which are the solver's upstream and perhaps more. */
static upstream gather(const brine_recipe *recipe, const brine_recipe *all,
                       const upstream *chosen) {
    upstream sum = {.is_format1 = true};
    for (size_t i = 0; i < recipe->solver_count; i++) {
        size_t place = 0;
        while (all->solvers[place] != recipe->solvers[i])
            place++;
        sum.names = sum_of(sum.names, chosen[place].names);
        sum.is_format1 &= chosen[place].is_format1;
    }
    return sum;
}

/* Frames that were made from one edition of a solver are not shown with another, so the solvers
 * upstream are chosen first. */
static bool choose_in_order(const brine_setup *setup, int frame, bool renews,
                            brine_edition *edition, brine_error *error) {
    const brine_recipe *recipe = recipe_of(setup);
    upstream *chosen = calloc(recipe->solver_count + 1, sizeof *chosen);
    bool ok = chosen || brine_fail_memory(error);
    for (size_t i = 0; ok && i <= recipe->solver_count; i++) {
        bool is_own = i == recipe->solver_count;
        brine_setup each = *setup;
        each.node = is_own ? setup->node : recipe->solvers[i];
        ok = choose((request){&each, frame, gather(recipe_of(&each), recipe, chosen)},
                    renews && is_own, edition, error);
        if (ok)
            chosen[i] = (upstream){brine_key_add_text((brine_key){{0}}, name_of(edition)),
                                   edition->kind == BRINE_FORMAT_1};
    }
    free(chosen);
    return ok;
}

bool brine_edition_choose(const brine_setup *setup, int frame, brine_edition *edition,
                          brine_error *error) {
    return (brine_graph_is_frozen(graph_of(setup)) && find_published(setup, frame, edition)) ||
           choose_in_order(setup, frame, false, edition, error);
}

bool brine_edition_renew(const brine_setup *setup, int frame, brine_edition *edition,
                         brine_error *error) {
    return choose_in_order(setup, frame, true, edition, error);
}

bool brine_edition_find_early(const brine_setup *setup, brine_path *folder) {
    const brine_node *author = recipe_of(setup)->author;
    char path[PATH_MAX];
    if (brine_is_given(author, "start") || !realpath(graph_of(setup)->path, path) ||
        ((const brine_clock *)brine_simulation_of(setup->node)->parameters)->start == 1)
        return false;
    edition_list list = list_candidates(setup, &(brine_edition){BRINE_PRESUMED});
    bool found = false;
    brine_marker marker;
    for (size_t i = 0; !found && i < list.count; i++) {
        *folder = list.items[i].folder;
        found = brine_marker_read(folder->text, &marker) && marker.format == 1 &&
                strcmp(marker.graph, path) == 0;
    }
    free(list.items);
    return found;
}

/* ---- What may be pruned ---- */

bool brine_edition_check_sources(const brine_setup *setup, brine_error *error) {
    const brine_recipe *recipe = recipe_of(setup);
    for (size_t i = 0; i < recipe->used_source_count; i++) {
        brine_file_version version;
        if (!examine_source(setup, recipe->used_sources[i], &version, error))
            return false;
        if (version.state == BRINE_FILE_MISSING)
            return brine_fail(error, "there is no file %s", recipe->used_sources[i]);
    }
    return true;
}

bool brine_edition_need(const brine_setup *setup, const char *name, int first, int last,
                        brine_need *need, brine_error *error) {
    brine_edition edition;
    *need = BRINE_UNNEEDED;
    if (!is_of_type(setup, name))
        return true;
    for (int end = 0; end < 2 && *need == BRINE_UNNEEDED; end++) {
        if (!brine_edition_choose(setup, end ? last : first, &edition, error))
            return false;
        *need = strcmp(name_of(&edition), name) == 0 ? BRINE_NEEDED : BRINE_UNNEEDED;
    }
    brine_claim own = {brine_edition_recipe(setup)};
    edition = (brine_edition){BRINE_OLDER, folder_named(setup, name)};
    if (*need != BRINE_UNNEEDED ||
        !brine_claims_any(edition.folder.text, BRINE_CLAIMS_FILE, has_same_recipe, &own))
        return true;
    brine_manifest manifest = {.frame = (int)brine_max(last, brine_first_frame(setup->node))};
    brine_finding finding;
    if (!find_key(setup, &edition, &manifest, &finding, error))
        return false;
    *need = finding.audit.is_lost ? BRINE_MAYBE_NEEDED : BRINE_UNNEEDED;
    return true;
}
