#include "engine/graph/plugins.h"

#include "engine/io/file.h"
#include <assert.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* ---- Checking descriptors ---- */

static bool check_name(const char *name, const char *doc, brine_error *error) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    if (!*name || name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
        return brine_fail(error, "'%s' is not a name of letters, digits and underscores", name);
    if (strcmp(name, "label") == 0 || strcmp(name, "node") == 0)
        return brine_fail(error, "the name '%s' is reserved", name);
    return doc || brine_fail(error, "'%s' has no doc", name);
}

static bool check_record(const brine_record *record, size_t slots, brine_error *error) {
    for (const brine_parameter *p = record->parameters; p && p->name; p++, slots++) {
        if (!check_name(p->name, p->doc, error))
            return false;
        if (p->type > BRINE_ROWS || p->offset >= record->size)
            return brine_fail(error, "'%s' has no type, or lies outside its record", p->name);
        if (p->type == BRINE_CHOICE && !(p->choices && *p->choices))
            return brine_fail(error, "'%s' has no choices", p->name);
        if (p->type == BRINE_ROWS && !check_record(&p->row, 0, error))
            return false;
    }
    return slots <= BRINE_MAX_INPUTS ||
           brine_fail(error, "it has over %d inputs and parameters", BRINE_MAX_INPUTS);
}

bool brine_check_declaration(const brine_node_type *type, brine_error *error) {
    if (!check_name(type->name ? type->name : "", type->doc, error))
        return false;
    size_t slots = 0;
    for (const brine_input *input = type->inputs; input && input->name; input++, slots++) {
        if (!check_name(input->name, input->doc, error))
            return false;
        if ((input->flags & BRINE_REPEATS) && input[1].name)
            return brine_fail(error, "only the last input may repeat");
    }
    for (const brine_output *output = type->outputs; output && output->name; output++)
        if (!check_name(output->name, output->doc, error))
            return false;
    return check_record(&type->parameters, slots, error);
}

static bool check_callbacks(const brine_node_type *type, brine_error *error) {
    if (!type->example)
        return brine_fail(error, "it has no example");
    if (!type->evaluate != !type->range || !type->warp != !type->warp_region)
        return brine_fail(error, "'evaluate' needs 'range', and 'warp' needs 'warp_region'");
    return type->evaluate || type->expand || type->fold || type->build ||
           brine_fail(error, "it has no 'evaluate', 'build', 'expand' or 'fold'");
}

static bool check_types(const brine_context *context, const brine_plugin *plugin,
                        brine_error *error) {
    for (const brine_node_type *const *type = plugin->types; *type; type++) {
        const char *name = (*type)->name;
        if (!name)
            return brine_fail(error, "a node type has no name");
        const brine_node_type *other = brine_context_authors_type(context, name);
        bool taken = other && !(brine_is_built_in(context, other) && brine_may_be_shadowed(name));
        for (const brine_node_type *const *earlier = plugin->types; earlier < type; earlier++)
            taken |= strcmp((*earlier)->name, name) == 0;
        if (taken)
            return brine_fail(error, "there is already a node type '%s'", name);
        if (!brine_check_declaration(*type, error) || !check_callbacks(*type, error))
            return brine_error_prepend(error, "the node type '%s': ", name);
    }
    return true;
}

/* ---- Loading ---- */

/* The list always ends with an entry that has no name. */
static bool add_family(brine_context *context, brine_family family, brine_error *error) {
    if (!BRINE_RESERVE(context->families, context->families.count + 2))
        return brine_fail_memory(error);
    context->families.items[context->families.count++] = family;
    context->families.items[context->families.count] = (brine_family){0};
    return true;
}

/* Plugins link nothing of ours, and a host may have loaded this library with private symbols. */
static void share_own_symbols(void) {
    static const char marker = 0;
    Dl_info own;
    void *handle =
        dladdr(&marker, &own) ? dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL) : NULL;
    if (handle)
        dlclose(handle);
}

/* A plugin stays loaded, since data that it made may outlive the context's list of types. */
static bool load_plugin(brine_context *context, const char *path, brine_error *error) {
    share_own_symbols();
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return brine_fail(error, "cannot load it: %s", dlerror());
    const brine_plugin *plugin = dlsym(handle, "brine_plugin_entry");
    if (!plugin)
        return brine_fail(error, "it is not a Brine plugin: it has no BRINE_PLUGIN");
    if (plugin->abi != BRINE_NODE_ABI)
        return brine_fail(error, "it was built for node ABI %u, and this Brine has %u; rebuild it",
                          plugin->abi, BRINE_NODE_ABI);
    if (plugin->layout != BRINE_NODE_LAYOUT)
        return brine_fail(error, "it was built with another brine_node.h; rebuild it");
    for (size_t i = 0; i < context->families.count; i++)
        if (context->families.items[i].types == plugin->types)
            return true; /* its folder is on the path twice */
    brine_family family = {plugin->family, plugin->types};
    return check_types(context, plugin, error) && brine_key_of_content(path, &family.code, error) &&
           add_family(context, family, error);
}

static int is_plugin(const struct dirent *entry) {
    return entry->d_name[0] != '.' && brine_has_extension(entry->d_name, ".so");
}

/* As on any search path, a folder need not exist. */
static bool load_folder(brine_context *context, const char *folder, brine_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_plugin, alphasort);
    bool ok = count >= 0 || errno == ENOENT ||
              brine_fail(error, "the plugin folder %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        char path[sizeof(brine_path) + sizeof entries[i]->d_name];
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        ok = ok && (load_plugin(context, path, error) ||
                    brine_error_prepend(error, "the plugin %s: ", path));
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool brine_context_stock(brine_context *context, const brine_family *built_in,
                         const char *search_path, brine_error *error) {
    for (const brine_family *family = built_in; family->name; family++) {
        for (const brine_node_type *const *type = family->types; *type; type++)
            assert(!(*type)->evaluate || (*type)->range);
        if (!add_family(context, *family, error))
            return false;
    }
    const char *rest = search_path ? search_path : getenv("BRINE_PLUGIN_PATH");
    while (rest && *rest) {
        brine_path folder;
        size_t length = strcspn(rest, ":");
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)length, rest);
        if (length && !load_folder(context, folder.text, error))
            return false;
        rest += length + (rest[length] == ':');
    }
    return true;
}
