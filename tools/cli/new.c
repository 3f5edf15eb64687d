#include "tools/cli/cli.h"

#include <sys/stat.h>

extern const char *const brine_templates[]; /* names that end in the template's, and texts */

static const char *name_of(const char *const *template) {
    return strrchr(*template, '.') + 1;
}

/* A template's first line is a comment that describes it. */
static bool list_templates(void) {
    for (const char *const *template = brine_templates; *template; template += 2)
        printf("%-14s%.*s\n", name_of(template), (int)strcspn(template[1] + 2, "\n"),
               template[1] + 2);
    return true;
}

static bool write_shot(const char *folder, const char *text, brine_error *error) {
    cli_path path;
    struct stat status;
    if (!*folder)
        return brine_fail(error, "the folder's name is empty");
    if (snprintf(path.text, sizeof path.text, "%s/shot.lua", folder) >= (int)sizeof path.text)
        return brine_fail(error, "the folder's name is too long");
    if (lstat(path.text, &status) == 0)
        return brine_fail(error, "%s is there already", path.text);
    if (!cli_print_file(path.text, BRINE_FOR_USER, cli_print_text, text, error))
        return false;
    printf("wrote %s, which starts with the commands to run in that folder\n", path.text);
    return true;
}

bool cli_new(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    cli_list names = {0};
    if (!options->subject)
        return list_templates();
    for (const char *const *template = brine_templates; *template; template += 2) {
        names.items[names.count++] = name_of(template);
        if (strcmp(name_of(template), options->subject) != 0)
            continue;
        return write_shot(options->arguments.items[0], template[1], error);
    }
    brine_fail(error, "unknown template '%s'", options->subject);
    return brine_error_offer(error, options->subject, names.items, names.count);
}
