#include "engine/store/ledger.h"

#include "engine/base/clock.h"
#include "engine/graph/context.h"
#include "engine/store/memo.h"
#include <errno.h>
#include <unistd.h>

enum {
    ALWAYS_AUDITED = 64 /* up to this many files are looked at in every audit */
};

/* Beyond that, a finding is trusted for this long for each file, in seconds. Looking at one takes
 * about a twentieth of that. */
#define TRUST 1e-4

typedef struct entry {
    brine_dependency dependency;
    brine_key chain; /* the key of this entry and all before it */
} entry;

struct brine_ledger {
    brine_memo memo;
    brine_context *context;
    brine_path path; /* empty for one in memory */
    brine_key stamp; /* of that file, when it was last read or written */
    bool is_torn;    /* the file has more than the entries, as after a run was killed */

    BRINE_ARRAY(entry) entries; /* by rising frame */
    brine_map places;           /* by brine_dependency_key; a place may be out of date */
    brine_arena names;

    size_t audited; /* this many entries were found to hold, */
    double since;   /* at this time or later, */
    double watched; /* and the watch that began then was told of them */
};

static void clear(void *memo) {
    brine_ledger *ledger = memo;
    free(ledger->entries.items);
    brine_map_release(&ledger->places);
    brine_arena_release(&ledger->names);
    memset(&ledger->entries, 0, sizeof ledger->entries);
    ledger->places = (brine_map){0};
    ledger->names = (brine_arena){0};
    ledger->audited = 0;
    ledger->is_torn = false;
}

brine_ledger *brine_ledger_open(brine_context *context, const char *folder, brine_key key,
                                const brine_recipe *recipe, brine_error *error) {
    key = brine_key_add_text(key, folder);
    for (size_t i = 0; i < recipe->source_count; i++)
        key = brine_key_add_text(key, recipe->sources[i]);
    brine_ledger *ledger = brine_memo_find(context, "ledger", key, sizeof *ledger, clear, error);
    if (!ledger)
        return NULL;
    pthread_mutex_lock(&ledger->memo.lock);
    if (!ledger->context && folder)
        ledger->path = brine_path_of("%s/" BRINE_LEDGER_FILE, folder);
    if (!ledger->context)
        ledger->context = context;
    pthread_mutex_unlock(&ledger->memo.lock);
    return ledger;
}

/* ---- Entries. The ledger must be locked for these. ---- */

static size_t count_through(const brine_ledger *ledger, int frame) {
    size_t low = 0, high = ledger->entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ledger->entries.items[middle].dependency.frame <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static brine_key chain_of(const brine_ledger *ledger, size_t count) {
    return count ? ledger->entries.items[count - 1].chain : (brine_key){{0}};
}

static brine_key extend_chain(brine_key chain, const brine_dependency *dependency) {
    int32_t numbers[] = {dependency->frame, (int32_t)dependency->version.state};
    chain = brine_key_join(chain, brine_dependency_key(dependency));
    return brine_key_join(brine_key_add(chain, numbers, sizeof numbers),
                          dependency->version.content);
}

/* Whether the same query is among the first `count` entries. */
static bool is_among(const brine_ledger *ledger, const brine_dependency *dependency, size_t count) {
    brine_key key = brine_dependency_key(dependency);
    size_t place = 0;
    return brine_map_find(&ledger->places, key, &place) && place < count &&
           brine_keys_are_equal(brine_dependency_key(&ledger->entries.items[place].dependency),
                                key);
}

static bool append(brine_ledger *ledger, brine_dependency dependency, brine_error *error) {
    size_t count = ledger->entries.count;
    dependency.name = *dependency.name ? brine_arena_text(&ledger->names, dependency.name) : "";
    return (dependency.name &&
            brine_map_put(&ledger->places, brine_dependency_key(&dependency), count) &&
            BRINE_PUSH(ledger->entries,
                       (entry){dependency, extend_chain(chain_of(ledger, count), &dependency)})) ||
           brine_fail_memory(error);
}

/* ---- The file ---- */

static brine_key stamp_of(const brine_ledger *ledger) {
    brine_key stamp = {{0}};
    brine_key_add_file(&stamp, ledger->path.text, NULL);
    return stamp;
}

/* Takes a line off text that may be written to. False at the end, or at a line that is spoilt. */
static bool take_dependency(char **rest, brine_dependency *dependency) {
    char *end = strchr(*rest, '\n');
    if (!end)
        return false;
    *end = '\0';
    bool ok = brine_dependency_parse(*rest, dependency);
    *end = ok ? '\0' : '\n';
    *rest = ok ? end + 1 : *rest;
    return ok;
}

/* Entries that are lost or spoilt only leave later frames with the wrong keys. */
static bool refresh(brine_ledger *ledger, brine_error *error) {
    brine_key stamp = *ledger->path.text ? stamp_of(ledger) : ledger->stamp;
    if (brine_keys_are_equal(stamp, ledger->stamp))
        return true;
    clear(ledger);
    size_t size = 0;
    bool exists = access(ledger->path.text, F_OK) == 0;
    char *text = exists ? brine_read_file(ledger->path.text, &size, error) : NULL, *rest = text;
    bool ok = text || !exists;
    for (brine_dependency next; text && ok && take_dependency(&rest, &next);)
        ok = append(ledger, next, error);
    ledger->is_torn = text && rest < text + size;
    ledger->stamp = ok ? stamp : (brine_key){{1}};
    free(text);
    return ok;
}

static void print_from(FILE *stream, const brine_ledger *ledger, size_t first) {
    for (size_t i = first; i < ledger->entries.count; i++)
        brine_dependency_print(stream, &ledger->entries.items[i].dependency);
}

static void print_all(FILE *stream, const void *ledger) {
    print_from(stream, ledger, 0);
}

static bool append_to_file(const brine_ledger *ledger, size_t first, brine_error *error) {
    FILE *stream = fopen(ledger->path.text, "ae");
    if (stream)
        print_from(stream, ledger, first);
    bool has_failed = !stream || ferror(stream);
    return (stream && fclose(stream) == 0 && !has_failed) ||
           brine_fail(error, "%s: cannot write: %s", ledger->path.text, strerror(errno));
}

/* ---- Auditing ---- */

static bool audit_entry(brine_ledger *ledger, const brine_recipe *recipe, bool trusts_size,
                        brine_audit *audit, brine_error *error) {
    brine_dependency *dependency = &ledger->entries.items[ledger->audited].dependency;
    brine_file_version *then = &dependency->version, now;
    brine_file_query query;
    const char *referrer = NULL;
    brine_path pattern;
    if (!(audit->holds = brine_dependency_query(dependency, recipe, &query, &referrer, &pattern)))
        return true;
    if (query.kind == BRINE_PLAIN_FILE)
        brine_watch_note_referred(ledger->context->watch, query.pattern, referrer);
    if (!brine_examine_file(ledger->context, &query, then,
                            trusts_size && query.kind != BRINE_PLAIN_FILE, &now, &audit->culprit,
                            error))
        return false;
    audit->holds = now.state == then->state && brine_keys_are_equal(now.content, then->content);
    audit->is_lost = !audit->holds && then->state != BRINE_FILE_MISSING &&
                     now.state != BRINE_FILE_PRESENT && now.state != then->state;
    if (audit->is_lost && query.kind == BRINE_HELD_FILE)
        brine_sequence_path(query.pattern, query.frame, &audit->culprit, NULL);
    if (audit->holds && !trusts_size)
        then->stamp = now.stamp;
    return true;
}

static bool audit_locked(brine_ledger *ledger, const brine_recipe *recipe, int frame, bool is_brief,
                         brine_audit *audit, brine_error *error) {
    if (!refresh(ledger, error))
        return false;
    double watched = brine_watch_since(ledger->context->watch);
    bool starts_over = ledger->audited <= ALWAYS_AUDITED || watched != ledger->watched ||
                       brine_now() - ledger->since > TRUST * (double)ledger->audited;
    ledger->audited = starts_over ? 0 : ledger->audited;
    ledger->watched = watched;
    size_t count = count_through(ledger, frame);
    audit->entries = chain_of(ledger, count);
    audit->holds = true;
    audit->is_lost = false;
    *audit->culprit.text = '\0';
    for (; audit->holds && ledger->audited < count; ledger->audited += audit->holds) {
        bool is_past = ledger->entries.items[ledger->audited].dependency.frame < frame - 1;
        if (!audit_entry(ledger, recipe, is_brief && is_past, audit, error))
            return false;
    }
    ledger->since = starts_over ? brine_now() : ledger->since;
    return true;
}

bool brine_ledger_audit(brine_ledger *ledger, const brine_recipe *recipe, int frame, bool is_brief,
                        brine_audit *audit, brine_error *error) {
    pthread_mutex_lock(&ledger->memo.lock);
    bool ok = audit_locked(ledger, recipe, frame, is_brief, audit, error);
    pthread_mutex_unlock(&ledger->memo.lock);
    return ok;
}

/* ---- Entering ---- */

typedef BRINE_ARRAY(brine_dependency) dependency_list;

static int compare_queries(const void *a, const void *b) {
    brine_key first = brine_dependency_key(a), second = brine_dependency_key(b);
    return memcmp(&first, &second, sizeof first);
}

/* Lists the new entries, each once, in an order that does not depend on which rank read what. */
static bool list_news(const brine_ledger *ledger, int frame, char *text, dependency_list *news) {
    size_t earlier = count_through(ledger, frame - 1), count = 0;
    for (brine_dependency next; take_dependency(&text, &next);) {
        next.frame = frame;
        if (!is_among(ledger, &next, earlier) && !BRINE_PUSH(*news, next))
            return false;
    }
    if (news->count)
        qsort(news->items, news->count, sizeof *news->items, compare_queries);
    for (size_t i = 0; i < news->count; i++)
        if (!count || compare_queries(&news->items[count - 1], &news->items[i]) != 0)
            news->items[count++] = news->items[i];
    news->count = count;
    return true;
}

static bool enter_news(brine_ledger *ledger, int frame, const dependency_list *news,
                       brine_key *entries, brine_error *error) {
    size_t earlier = count_through(ledger, frame - 1);
    *entries = chain_of(ledger, earlier);
    for (size_t i = 0; i < news->count; i++)
        *entries = extend_chain(*entries, &news->items[i]);
    if (brine_keys_are_equal(*entries, chain_of(ledger, count_through(ledger, frame))))
        return true;
    bool only_grows = earlier == ledger->entries.count && !ledger->is_torn, ok = true;
    ledger->entries.count = earlier;
    ledger->audited = ledger->audited < earlier ? ledger->audited : earlier;
    for (size_t i = 0; ok && i < news->count; i++)
        ok = append(ledger, news->items[i], error);
    ok = ok && (only_grows ? append_to_file(ledger, earlier, error)
                           : brine_print_file(ledger->path.text, print_all, ledger, error));
    ledger->is_torn = false;
    ledger->stamp = ok ? stamp_of(ledger) : (brine_key){{1}};
    return ok;
}

bool brine_ledger_enter(brine_ledger *ledger, int frame, const brine_text *texts, size_t count,
                        brine_key *entries, brine_error *error) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += (size_t)(texts[i].end - texts[i].start);
    char *joined = calloc(size + 1, 1), *end = joined;
    if (!joined)
        return brine_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (texts[i].end > texts[i].start)
            end = mempcpy(end, texts[i].start, (size_t)(texts[i].end - texts[i].start));
    dependency_list news = {0};
    pthread_mutex_lock(&ledger->memo.lock);
    bool ok = refresh(ledger, error) &&
              (list_news(ledger, frame, joined, &news) || brine_fail_memory(error)) &&
              enter_news(ledger, frame, &news, entries, error);
    pthread_mutex_unlock(&ledger->memo.lock);
    free(news.items);
    free(joined);
    return ok;
}

bool brine_ledger_add(brine_ledger *ledger, const brine_dependency *dependency,
                      brine_error *error) {
    pthread_mutex_lock(&ledger->memo.lock);
    bool ok =
        is_among(ledger, dependency, ledger->entries.count) || append(ledger, *dependency, error);
    pthread_mutex_unlock(&ledger->memo.lock);
    return ok;
}

void brine_ledger_clear(brine_ledger *ledger) {
    pthread_mutex_lock(&ledger->memo.lock);
    clear(ledger);
    pthread_mutex_unlock(&ledger->memo.lock);
}

/* ---- Looking things up ---- */

bool brine_ledger_has(brine_ledger *ledger, const brine_dependency *dependency, int frame) {
    pthread_mutex_lock(&ledger->memo.lock);
    bool has = is_among(ledger, dependency, count_through(ledger, frame - 1));
    pthread_mutex_unlock(&ledger->memo.lock);
    return has;
}

/* The lock is not held during a visit, so that the visitor may use other ledgers. */
bool brine_ledger_visit(brine_ledger *ledger, int frame, size_t *next,
                        brine_dependency_visitor *visit, void *user) {
    for (;; ++*next) {
        brine_dependency copy = {0};
        brine_path name;
        pthread_mutex_lock(&ledger->memo.lock);
        if (*next < ledger->entries.count &&
            ledger->entries.items[*next].dependency.frame <= frame) {
            copy = ledger->entries.items[*next].dependency;
            snprintf(name.text, sizeof name.text, "%s", copy.name);
            copy.name = name.text;
        }
        pthread_mutex_unlock(&ledger->memo.lock);
        if (!copy.name || !visit(user, &copy))
            return !copy.name;
    }
}
