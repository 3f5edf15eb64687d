#include "engine/store/recipe.h"

#include "engine/graph/context.h"
#include "engine/graph/varying.h"
#include "engine/graph/written.h"
#include "engine/io/file.h"
#include "engine/store/frames.h"

/* Hashes a graph from its leaves up. */
typedef struct digest {
    const brine_context *context;
    brine_map places; /* a node's own key -> its place in the next */
    BRINE_ARRAY(brine_key) keys;
    brine_map path_places; /* the same for paths */
    BRINE_ARRAY(const char *) paths;
    BRINE_ARRAY(const brine_node *) solvers;
    brine_key code;
} digest;

static void release(digest *job) {
    brine_map_release(&job->places);
    brine_map_release(&job->path_places);
    free(job->keys.items);
    free(job->paths.items);
    free(job->solvers.items);
}

static bool is_undigested(void *user, const brine_node *node, size_t input) {
    size_t place = 0;
    return !node->uniform &&
           !brine_map_find(&((digest *)user)->places, node->inputs[input]->key, &place);
}

static brine_key digest_of(const digest *job, const brine_node *node) {
    size_t place = 0;
    if (node->uniform)
        return brine_key_add((brine_key){{0}}, node->value,
                             (size_t)brine_components(node) * sizeof(double));
    return brine_map_find(&job->places, node->key, &place) ? job->keys.items[place]
                                                           : (brine_key){{0}};
}

/* The same for all the spellings that `publish` would make one path of. */
static brine_key identity_of(const char *path) {
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    bool is_real = realpath(brine_folder_of(path).text, folder);
    return brine_key_add_text(brine_key_add_text((brine_key){{0}}, is_real ? folder : NULL),
                              is_real && slash ? slash + 1 : path);
}

/* A path counts by its place among the others, which tells two files from one read twice. */
static bool add_paths(digest *job, const brine_node *node, brine_key *key) {
    const char *path = NULL;
    for (size_t next = 0; brine_next_path(node, &next, &path);) {
        if (!path)
            continue;
        brine_key identity = identity_of(path);
        size_t place = job->paths.count;
        if (!brine_map_find(&job->path_places, identity, &place) &&
            !(BRINE_PUSH(job->paths, path) && brine_map_put(&job->path_places, identity, place)))
            return false;
        *key = brine_key_add_text(*key, node->type->parameters.parameters[next - 1].name);
        *key = brine_key_add(*key, &(uint64_t){place}, sizeof(uint64_t));
    }
    return true;
}

static void add_code(digest *job, const brine_node_type *type) {
    for (const brine_family *family = job->context->families.items; family->name; family++)
        for (size_t i = 0; !brine_key_is_0(family->code) && family->types[i]; i++)
            if (family->types[i] == type)
                job->code = brine_key_join(job->code, family->code);
}

static bool finish_node(digest *job, const brine_node *node, brine_key key) {
    if (!node->uniform)
        add_code(job, node->type);
    return add_paths(job, node, &key) && BRINE_PUSH(job->keys, key) &&
           brine_map_put(&job->places, node->key, job->keys.count - 1);
}

/* ---- As written ---- */

/* A number and a param of that value are the same. It recurses as deep as lists nest. */
static brine_key key_of_value(const digest *job, const brine_value *value, bool is_varying) {
    brine_key key = {{0}};
    if (value->type == BRINE_VALUE_NODE)
        key = is_varying && !value->node->uniform ? brine_key_of_varying(value->node)
                                                  : digest_of(job, value->node);
    else if (value->type == BRINE_VALUE_TEXT)
        key = brine_key_add_text(key, value->text);
    else if (value->type != BRINE_VALUE_LIST)
        key = BRINE_KEY_OF(value->number);
    for (size_t i = 0; value->type == BRINE_VALUE_LIST && i < value->count; i++)
        key = brine_key_join(key, key_of_value(job, &value->items[i], is_varying));
    return brine_key_add_text(key, value->name);
}

static bool is_path(const brine_node *node, const char *name) {
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++)
        if (p->type == BRINE_PATH && strcmp(p->name, name) == 0)
            return true;
    return false;
}

/* The arguments' keys are summed, so that a descriptor may change its order. */
static bool digest_written(void *user, const brine_node *node) {
    brine_key sum = {{(uint64_t)node->written->format}};
    for (size_t i = 0; i < node->written->count && !node->uniform; i++) {
        const brine_value *argument = &node->written->arguments[i];
        if (is_path(node, argument->name))
            continue;
        brine_key own = key_of_value(user, argument, node->written->varies >> i & 1);
        sum = (brine_key){{sum.words[0] + own.words[0], sum.words[1] + own.words[1]}};
    }
    return finish_node(user, node, brine_key_add_text(sum, node->type->name));
}

/* A plugin's node may expand into several solvers of one kind. */
static uint64_t count_siblings(const brine_builder *builder, const brine_simulation *own) {
    uint64_t count = 0;
    for (size_t i = 0; own->companion_count == 0 && i < builder->nodes.all.count; i++) {
        const brine_simulation *other = brine_simulation_of(builder->nodes.all.items[i]);
        count += other && other->type == own->type && other->recipe->author == builder->author;
    }
    return count;
}

static brine_key key_as_written(const digest *job, const brine_builder *builder,
                                const brine_simulation *simulation) {
    const brine_clock *clock = simulation->parameters;
    int64_t rest[] = {clock->start, (int64_t)count_siblings(builder, simulation)};
    return brine_key_add(digest_of(job, builder->author), rest, sizeof rest);
}

/* ---- As lowered ---- */

static bool digest_lowered(void *user, const brine_node *node) {
    digest *job = user;
    brine_key key = brine_settings_key(node);
    for (size_t i = 0; i < node->input_count; i++)
        key = brine_key_join(key, digest_of(job, node->inputs[i]));
    return finish_node(job, node, key) &&
           (!brine_simulation_of(node) || BRINE_PUSH(job->solvers, node));
}

static const void *keep(brine_builder *builder, const void *pointers, size_t count, bool *ok) {
    const void *copy =
        count ? brine_arena_copy(&builder->nodes.arena, pointers, count * sizeof(void *)) : NULL;
    *ok &= copy || !count;
    return copy;
}

const brine_recipe *brine_recipe_make(brine_builder *builder, const brine_node *simulation) {
    digest written = {builder->nodes.context}, lowered = written;
    brine_node root = *simulation;
    root.key = (brine_key){{0}}; /* it has none of its own yet */
    brine_recipe *recipe = brine_arena_allocate(&builder->nodes.arena, 1, sizeof *recipe);
    bool ok =
        recipe &&
        brine_walk_inputs(&(brine_walk){is_undigested, digest_written, &written}, builder->author,
                          NULL) &&
        brine_walk_inputs(&(brine_walk){is_undigested, digest_lowered, &lowered}, &root, NULL);
    if (ok)
        *recipe =
            (brine_recipe){builder->author,
                           key_as_written(&written, builder, simulation->parameters),
                           digest_of(&lowered, &root),
                           written.code,
                           keep(builder, written.paths.items, written.paths.count, &ok),
                           written.paths.count,
                           keep(builder, lowered.paths.items, lowered.paths.count, &ok),
                           lowered.paths.count,
                           keep(builder, lowered.solvers.items, lowered.solvers.count - 1, &ok),
                           lowered.solvers.count - 1};
    if (ok && !brine_key_is_0(lowered.code))
        recipe->code = brine_key_join(recipe->code, lowered.code);
    release(&written);
    release(&lowered);
    if (!ok)
        brine_fail_memory(brine_builder_error(builder));
    return ok ? recipe : NULL;
}

int brine_recipe_source(const brine_recipe *recipe, const char *path) {
    for (size_t i = 0; i < recipe->source_count; i++)
        if (strcmp(recipe->sources[i], path) == 0)
            return (int)i;
    brine_key identity = identity_of(path);
    for (size_t i = 0; i < recipe->source_count; i++)
        if (brine_keys_are_equal(identity_of(recipe->sources[i]), identity))
            return (int)i;
    return -1;
}

/* ---- Params ---- */

typedef struct search {
    brine_map seen;
    BRINE_ARRAY(const brine_node *) pending;
} search;

static bool add_nodes(search *job, const brine_value *values, size_t count) {
    size_t place = 0;
    for (const brine_value *value = values; value < values + count; value++) {
        if (value->type == BRINE_VALUE_LIST && !add_nodes(job, value->items, value->count))
            return false;
        if (value->type == BRINE_VALUE_NODE &&
            !brine_map_find(&job->seen, value->node->key, &place) &&
            !(brine_map_put(&job->seen, value->node->key, 0) &&
              BRINE_PUSH(job->pending, value->node)))
            return false;
    }
    return true;
}

static bool is_set(const brine_node *node, const char *overrides) {
    const brine_written *written = node->written;
    for (size_t i = 0; strcmp(node->type->name, "param") == 0 && i < written->count; i++)
        if (strcmp(written->arguments[i].name, "name") == 0)
            return strstr(overrides, brine_path_of("--set %s=", written->arguments[i].text).text);
    return false;
}

bool brine_recipe_is_overridden(const brine_recipe *recipe, const char *overrides) {
    search job = {{0}};
    bool found = !add_nodes(&job, &(brine_value){.node = recipe->author}, 1);
    while (!found && job.pending.count) {
        const brine_node *node = job.pending.items[--job.pending.count];
        found = is_set(node, overrides) ||
                !add_nodes(&job, node->written->arguments, node->written->count);
    }
    brine_map_release(&job.seen);
    free(job.pending.items);
    return found;
}
