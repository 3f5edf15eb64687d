#include "engine/store/dependency.h"

#include "engine/store/frames.h"
#include "engine/store/memo.h"
#include <sys/stat.h>
#include <unistd.h>

/* The length of a path's folder, with its last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

brine_dependency brine_dependency_of(const brine_recipe *recipe, const brine_file_query *query,
                                     const char *referrer, brine_path *storage) {
    const char *path = query->pattern;
    int source = brine_recipe_source(recipe, referrer ? referrer : path);
    brine_path here = {""};
    if (source >= 0 && !referrer)
        *storage = here;
    else if (source >= 0 && strncmp(path, referrer, (size_t)folder_length(referrer)) == 0)
        *storage = brine_path_of("%s", path + folder_length(referrer));
    else if (*path != '/' && getcwd(here.text, sizeof here.text))
        *storage = brine_path_of("%s/%s", here.text, path);
    else
        *storage = brine_path_of("%s", path);
    return (brine_dependency){0, source, storage->text, (int)query->kind, query->frame};
}

bool brine_dependency_query(const brine_dependency *dependency, const brine_recipe *recipe,
                            brine_file_query *query, const char **referrer, brine_path *storage) {
    if (dependency->source >= (int)recipe->source_count)
        return false;
    const char *name = dependency->name;
    const char *source = dependency->source < 0 ? NULL : recipe->sources[dependency->source];
    if (source && *name != '/')
        *storage = brine_path_of("%.*s%s", *name ? folder_length(source) : INT_MAX, source, name);
    else
        *storage = brine_path_of("%s", name);
    *query = (brine_file_query){storage->text, dependency->kind, dependency->file_frame};
    *referrer = *name ? source : NULL;
    return true;
}

brine_key brine_dependency_key(const brine_dependency *dependency) {
    int64_t numbers[] = {dependency->source, dependency->kind, dependency->file_frame};
    return brine_key_add_text(BRINE_KEY_OF(numbers), dependency->name);
}

/* ---- Content ---- */

typedef struct contents {
    brine_memo memo;
    brine_map places; /* a stamp -> its place in the next */
    BRINE_ARRAY(brine_key) keys;
} contents;

static void release_contents(void *memo) {
    contents *self = memo;
    brine_map_release(&self->places);
    free(self->keys.items);
}

static bool find_content(brine_context *context, const char *path, brine_file_version *version,
                         brine_error *error) {
    contents *known = brine_memo_find(context, "contents", (brine_key){{0}}, sizeof *known,
                                      release_contents, error);
    if (!known)
        return false;
    size_t place = 0;
    pthread_mutex_lock(&known->memo.lock);
    bool is_known = brine_map_find(&known->places, version->stamp, &place);
    if (is_known)
        version->content = known->keys.items[place];
    pthread_mutex_unlock(&known->memo.lock);
    if (is_known || !brine_key_of_content(path, &version->content, error))
        return is_known;
    pthread_mutex_lock(&known->memo.lock);
    bool ok = BRINE_PUSH(known->keys, version->content) &&
              brine_map_put(&known->places, version->stamp, known->keys.count - 1);
    pthread_mutex_unlock(&known->memo.lock);
    return ok || brine_fail_memory(error);
}

bool brine_examine_file(brine_context *context, const brine_file_query *query,
                        const brine_file_version *known, bool trusts_size,
                        brine_file_version *version, brine_path *path, brine_error *error) {
    brine_frame_file file;
    struct stat status;
    if (!brine_query_answer(context, query, &file, error))
        return false;
    *path = file.path;
    *version = (brine_file_version){BRINE_FILE_MISSING};
    if (!file.exists || stat(path->text, &status) != 0)
        return true;
    version->state = file.ages ? BRINE_FILE_PRESENT : BRINE_FILE_HELD;
    version->size = status.st_size;
    if (!brine_key_add_file(&version->stamp, path->text, error))
        return false;
    if (!known || !(trusts_size ? known->size == version->size
                                : brine_keys_are_equal(known->stamp, version->stamp)))
        return find_content(context, path->text, version, error);
    version->content = known->content;
    return true;
}

/* ---- As text ---- */

void brine_dependency_print(FILE *stream, const brine_dependency *dependency) {
    const brine_file_version *version = &dependency->version;
    fprintf(stream, "%d %d %d %ld %d %" PRId64 " " BRINE_KEY_FORMAT " " BRINE_KEY_FORMAT " :%s\n",
            dependency->frame, dependency->source, dependency->kind, dependency->file_frame,
            (int)version->state, version->size, BRINE_KEY_WORDS(version->content),
            BRINE_KEY_WORDS(version->stamp), dependency->name);
}

bool brine_dependency_parse(const char *line, brine_dependency *dependency) {
    long numbers[6];
    char *end = (char *)line;
    for (size_t i = 0; i < BRINE_COUNT_OF(numbers); i++)
        numbers[i] = strtol(end, &end, 10);
    const char *colon = strchr(end, ':');
    if (!colon || numbers[2] < BRINE_PLAIN_FILE || numbers[2] > BRINE_HELD_FILE)
        return false;
    *dependency = (brine_dependency){(int)numbers[0], (int)numbers[1], colon + 1,
                                     (int)numbers[2], numbers[3],      {numbers[4], numbers[5]}};
    brine_text keys = {end, colon};
    dependency->version.content = brine_take_key(&keys);
    dependency->version.stamp = brine_take_key(&keys);
    return true;
}
