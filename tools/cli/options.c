#include "tools/cli/cli.h"

#include <string.h>

typedef enum flag_type {
    SWITCH,
    TEXT,
    LIST,
    NUMBER,
    WHOLE
} flag_type;

typedef struct flag {
    const char *name, *value, *doc;
    unsigned group;
    flag_type type;
    size_t offset;
    double minimum, maximum;
    int count;              /* of numbers, if more than one */
    const char *separators; /* between them */
} flag;

#define AT(member) offsetof(cli_options, member)

static const flag flags[] = {
    {"-o", "FILE", "where to write; in a sequence, #### stands for the frame", CLI_WRITES, TEXT,
     AT(destination)},
    {"-o", "FOLDER", "where to write", CLI_FARM | CLI_PUBLISH, TEXT, AT(folder)},
    {"--render", "FILE", "render the frames to this name; its other flags follow --", CLI_FARM,
     TEXT, AT(render)},
    {"--bake", "FILE", "or bake them", CLI_FARM, TEXT, AT(bake)},
    {"--chunk-size", "N", "frames in each task; by default 1", CLI_FARM, WHOLE, AT(chunk_size), 1,
     1e9},
    {"--ranks", "N", "MPI ranks for each solver that is distributed", CLI_FARM, WHOLE, AT(ranks), 1,
     256},
    {"--sbatch", "OPTION", "one for every job, like --time=60; may be repeated", CLI_FARM, LIST,
     AT(slurm)},
    {"--submit", NULL, "submit the jobs too", CLI_FARM, SWITCH, AT(submit)},
    {"--points", "FILE", "rows of x y z; by default, standard input", CLI_SAMPLE, TEXT, AT(points)},
    {"--gradient", NULL, "print gradients too", CLI_SAMPLE, SWITCH, AT(gradient)},
    {"--voxel", "M", "voxel size; by default 1/256 of the longest side", CLI_BAKE, NUMBER,
     AT(voxel), 1e-9, 1e9},
    {"--bounds", "x0,y0,z0,x1,y1,z1", "what to bake; by default, all there is",
     CLI_BAKE | CLI_HANDOFF, NUMBER, AT(bounds), -BRINE_WORLD_LIMIT, BRINE_WORLD_LIMIT, 6, ","},
    {"--adaptivity", "A", "from 0 to 1: gives a mesh larger faces where it is flat",
     CLI_BAKE | CLI_HANDOFF, NUMBER, AT(adaptivity), 0, 1},
    {"--channel", "NAME", "stores a channel on a mesh; may be repeated", CLI_BAKE, LIST,
     AT(channels)},
    {"--width", "M", "filter width; by default 0", CLI_WIDTH, NUMBER, AT(width), 0,
     BRINE_WORLD_LIMIT},
    {"--size", "WxH", "in pixels; by default 960x540", CLI_PICTURE, WHOLE, AT(size), 1, 16384, 2,
     "x,"},
    {"--detail", "N", "pixels across a face or a voxel; by default 3", CLI_HANDOFF, NUMBER,
     AT(detail), 0.25, 1000},
    {"--samples", "N", "the most that a pixel takes; by default 16, or 64 with --no-denoise",
     CLI_RENDER, WHOLE, AT(samples), 1, 65536},
    {"--noise", "E", "a pixel stops at this error, of white; by default 0.015", CLI_RENDER, NUMBER,
     AT(noise), 0, 1},
    {"--seconds", "S", "stop after about this long", CLI_RENDER, NUMBER, AT(seconds), 1e-3, 1e9},
    {"--preview", NULL, "write the picture as it improves", CLI_RENDER, SWITCH, AT(preview)},
    {"--breakdown", NULL, "bubbles blue, foam white, spray green and mist red", CLI_RENDER, SWITCH,
     AT(breakdown)},
    {"--flipbook", NULL, "shade it quickly, in place of path tracing", CLI_RENDER, SWITCH,
     AT(flipbook)},
    {"--no-denoise", NULL, "leave the noise in", CLI_RENDER, SWITCH, AT(no_denoise)},
    {"--display", "NAME", "one of the OpenColorIO config's, for a PNG or a movie", CLI_RENDER, TEXT,
     AT(display)},
    {"--view", "NAME", "likewise; without $OCIO, Film, ACES or Standard", CLI_RENDER, TEXT,
     AT(view)},
    {"--burn-in", NULL, "write the frame's number on a PNG or a movie", CLI_RENDER, SWITCH,
     AT(burn_in)},
    {"--stats", NULL, "print the time, samples and rays", CLI_RENDER | CLI_INCIDENTAL, SWITCH,
     AT(statistics)},
    {"--watch", NULL, "render again whenever the graph or its data changes", CLI_RENDER, SWITCH,
     AT(watch)},
    {"--stats", "FILE", "write each frame's statistics, as CSV", CLI_SIM, TEXT, AT(table)},
    {"--solver", "NAME", "only the one with this label, type or number", CLI_SIM, TEXT, AT(solver)},
    {"--partitions", "N", "divide each solver among N ranks of this process", CLI_SIM, WHOLE,
     AT(partitions), 1, 256},
    {"--prune", NULL, "remove those that it wrote with this --set, and no longer uses", CLI_CACHE,
     SWITCH, AT(prune)},
    {"--clear", NULL, "remove all of the graph's, or all in the folder", CLI_CACHE, SWITCH,
     AT(clear)},
    {"--port", "N", "on 127.0.0.1; by default, any that is free", CLI_VIEWER, WHOLE, AT(port), 0,
     65535},
    {"--no-browser", NULL, "only print the address", CLI_VIEWER, SWITCH, AT(no_browser)},
    {"--device", "auto|cpu|gpu",
     "for large jobs; by default cpu, or auto for a flipbook or the viewer", CLI_DEVICE, TEXT,
     AT(device)},
    {"--output", "NAME", "an output or a label, or NAME.CHANNEL; may be repeated", CLI_OUTPUTS,
     LIST, AT(outputs)},
    {"--time", "S", "in seconds; by default, the first frame's", CLI_TIME, NUMBER, AT(time), -1e9,
     1e9},
    {"--frame", "N", "the time as a frame, which may be fractional", CLI_TIME, NUMBER, AT(frame),
     -1e9, 1e9},
    {"--frames", "A-B", "each frame from A to B, or A alone", CLI_FRAMES, WHOLE, AT(frames), -1e9,
     1e9, 2, "-"},
    {"--step", "N", "take every Nth of those frames", CLI_CHUNKS | CLI_FARM, WHOLE, AT(step), 1,
     1e9},
    {"--chunk", "I/N", "take the Ith of N even runs of them, from 1", CLI_CHUNKS, WHOLE, AT(chunk),
     1, 1e9, 2, "/"},
    {"--skip-existing", NULL, "pass over frames whose files are there", CLI_CHUNKS, SWITCH,
     AT(skip_existing)},
    {"--skip-unchanged", NULL, "or only those made from the same graph, data and flags", CLI_CHUNKS,
     SWITCH, AT(skip_unchanged)},
    {"--set", "NAME=VALUE", "sets a b.param or a b.option", CLI_GRAPH, LIST, AT(overrides)},
    {"--cache", "FOLDER", "for solvers' frames; by default, cache beside the graph", CLI_GRAPH,
     TEXT, AT(cache)},
    {"--fresh", NULL, "simulate afresh, rather than use an older solver's frames", CLI_GRAPH,
     SWITCH, AT(fresh)},
    {"--threads", "N", "by default, every core", CLI_GRAPH | CLI_INCIDENTAL, WHOLE, AT(threads), 0,
     1024},
    {"--memory-limit", "MB", "for the script; by default 1024", CLI_GRAPH | CLI_INCIDENTAL, NUMBER,
     AT(memory_limit), 1, 1e9},
    {"--instruction-limit", "N", "for the script; by default 5e8", CLI_GRAPH | CLI_INCIDENTAL,
     NUMBER, AT(instruction_limit), 1, 1e18},
    {"--json", NULL, "print JSON", CLI_JSON, SWITCH, AT(json)},
    {"--markdown", NULL, "print the reference as Markdown", CLI_REFERENCE, SWITCH, AT(markdown)},
    {"--annotations", NULL, "print definitions for lua-language-server", CLI_REFERENCE, SWITCH,
     AT(annotations)},
    {"--help", NULL, "print this", ~0U, SWITCH, AT(help)},
};

void cli_print_flags(unsigned groups) {
    for (const flag *flag = flags; flag < flags + BRINE_COUNT_OF(flags); flag++) {
        if (!(flag->group & groups))
            continue;
        int used = printf("  %s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s%s\n", 30 - used, "", flag->doc);
    }
}

static void visit_numbers(const flag *flag, const double *numbers, cli_flag_visitor *visit,
                          void *user) {
    char text[6 * 32];
    int length = snprintf(text, sizeof text, "%.17g", *numbers);
    for (int i = 1; i < flag->count; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%c%.17g",
                           *flag->separators, numbers[i]);
    visit(user, flag->name, text);
}

void cli_each_flag(const cli_options *options, unsigned groups, unsigned except,
                   cli_flag_visitor *visit, void *user) {
    for (const flag *flag = flags; flag < flags + BRINE_COUNT_OF(flags); flag++) {
        const void *member = (const char *)options + flag->offset;
        const cli_list *list = member;
        if (!(flag->group & groups) || flag->group & except)
            continue;
        if (flag->type == SWITCH && *(const bool *)member)
            visit(user, flag->name, NULL);
        if (flag->type == TEXT && *(const char *const *)member)
            visit(user, flag->name, *(const char *const *)member);
        for (size_t i = 0; flag->type == LIST && i < list->count; i++)
            visit(user, flag->name, list->items[i]);
        if (flag->type >= NUMBER && !isnan(*(const double *)member))
            visit_numbers(flag, member, visit, user);
    }
}

/* From a copy, since strtod would read on past a separator, as in 0x5. */
static bool read_number(const char *start, const char *end, double *number) {
    cli_path text = cli_path_of("%.*s", (int)(end - start), start);
    char *rest = NULL;
    *number = strtod(text.text, &rest);
    return rest != text.text && !rest[strspn(rest, " \t")];
}

static bool parse_numbers(const flag *flag, const char *text, double *numbers, brine_error *error) {
    const char *rest = text;
    bool may_be_single = flag->offset == AT(frames) && *text && !strchr(text + 1, '-');
    for (int i = 0, count = flag->count ? flag->count : 1; i < count; i++) {
        bool last = i + 1 == count;
        /* A first character is never a separator, so a minus sign can start a number. */
        const char *end =
            last || !*rest ? rest + strlen(rest) : rest + 1 + strcspn(rest + 1, flag->separators);
        if (!read_number(rest, end, &numbers[i]) || (!last && !*end && !may_be_single))
            return brine_fail(error, "%s needs %s, not '%s'", flag->name,
                              count > 1 ? flag->value : "a number", text);
        if (!(numbers[i] >= flag->minimum && numbers[i] <= flag->maximum) ||
            (flag->type == WHOLE && numbers[i] != floor(numbers[i])))
            return brine_fail(error, "%s must be %sfrom %g to %g, not '%s'", flag->name,
                              flag->type == WHOLE ? "whole and " : "", flag->minimum, flag->maximum,
                              text);
        rest = may_be_single ? text : end + !last;
    }
    return true;
}

static bool apply(const flag *flag, const char *text, cli_options *options, brine_error *error) {
    void *member = (char *)options + flag->offset;
    cli_list *list = member;
    if ((flag->type == SWITCH) != !text)
        return text ? brine_fail(error, "%s takes no value", flag->name)
                    : brine_fail(error, "%s needs %s", flag->name, flag->value);
    if (flag->type == SWITCH)
        *(bool *)member = true;
    else if (flag->type == TEXT)
        *(const char **)member = text;
    else if (flag->type != LIST)
        return parse_numbers(flag, text, member, error);
    else if (list->count < CLI_MAX_LIST)
        list->items[list->count++] = text;
    else
        return brine_fail(error, "%s is given over %d times", flag->name, CLI_MAX_LIST);
    return true;
}

/* Takes "--name value" or "--name=value" off the arguments. */
static bool parse_flag(char ***arguments, unsigned groups, cli_options *options,
                       brine_error *error) {
    const char *word = *(*arguments)++, *equals = strchr(word, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), strcmp(word, "-h") ? word : "");
    cli_list names = {0};
    for (const flag *flag = flags; flag < flags + BRINE_COUNT_OF(flags); flag++) {
        if (!(flag->group & groups))
            continue;
        names.items[names.count++] = flag->name;
        if (strcmp(flag->name, *name ? name : "--help") != 0)
            continue;
        bool takes_next = !equals && flag->type != SWITCH && **arguments;
        return apply(flag,
                     takes_next ? *(*arguments)++
                     : equals   ? equals + 1
                                : NULL,
                     options, error);
    }
    brine_fail(error, "unknown flag '%s'", name);
    return brine_error_offer(error, name, names.items, names.count);
}

static bool check_picture_flags(const cli_options *options, unsigned groups, brine_error *error) {
    const char *path = options->destination;
    cli_path numbered;
    if (options->flipbook &&
        !(isnan(options->samples) && isnan(options->noise) && isnan(options->seconds)))
        return brine_fail(error,
                          "--flipbook takes one sample, and no --samples, --noise or --seconds");
    if (path && cli_has_extension(path, ".exr") &&
        (options->burn_in || options->display || options->view))
        return brine_fail(
            error, "an EXR holds light as it is, so it takes no --burn-in, --display or --view");
    if (!cli_is_movie(options, groups))
        return true;
    if (!isnan(options->chunk[0]) || options->skip_existing || options->skip_unchanged ||
        options->preview)
        return brine_fail(error, "a movie is written whole, so it takes no --chunk, "
                                 "--skip-existing, --skip-unchanged or --preview");
    return brine_frame_path(path, 1, numbered.text, error) &&
           (strcmp(numbered.text, path) == 0 ||
            brine_fail(error, "%s: a movie is one file, so its name has no place for a frame",
                       path));
}

int cli_device_of(const cli_options *options) {
    static const char *const names[] = {
        [BRINE_DEVICE_CPU] = "cpu", [BRINE_DEVICE_AUTO] = "auto", [BRINE_DEVICE_GPU] = "gpu"};
    if (!options->device)
        return options->flipbook ? BRINE_DEVICE_AUTO : BRINE_DEVICE_CPU;
    int device = BRINE_DEVICE_GPU;
    while (device >= 0 && strcmp(options->device, names[device]) != 0)
        device--;
    return device;
}

static bool check_together(const cli_options *options, unsigned groups, brine_error *error) {
    if (!isnan(options->time) + !isnan(options->frame) + !isnan(options->frames[0]) > 1)
        return brine_fail(error, "give only one of --time, --frame and --frames");
    if (options->json + options->markdown + options->annotations > 1)
        return brine_fail(error, "give only one of --json, --markdown and --annotations");
    if (cli_device_of(options) < 0)
        return brine_fail(error, "--device must be auto, cpu or gpu, not '%s'", options->device);
    if (options->frames[0] > options->frames[1])
        return brine_fail(error, "--frames must not end before it starts");
    if (isnan(options->frames[0]) && !(isnan(options->step) && isnan(options->chunk[0])))
        return brine_fail(error, "--step and --chunk need --frames");
    if (options->chunk[0] > options->chunk[1])
        return brine_fail(error, "there is no chunk %.0f of %.0f", options->chunk[0],
                          options->chunk[1]);
    if (options->skip_existing && options->skip_unchanged)
        return brine_fail(error, "give only one of --skip-existing and --skip-unchanged");
    if ((options->skip_existing || options->skip_unchanged) && (options->preview || options->watch))
        return brine_fail(error,
                          "%s does not go with --preview or --watch, which write unfinished frames",
                          options->skip_existing ? "--skip-existing" : "--skip-unchanged");
    if ((groups & CLI_WRITES) && !(options->destination && *options->destination))
        return brine_fail(error, "-o FILE is missing");
    if ((groups & (CLI_FARM | CLI_PUBLISH)) && !(options->folder && *options->folder))
        return brine_fail(error, "-o FOLDER is missing");
    if ((groups & (CLI_FARM | CLI_PUBLISH)) && isnan(options->frames[0]))
        return brine_fail(error, "--frames A-B is missing");
    if (!check_picture_flags(options, groups, error))
        return false;
    if ((groups & CLI_FRAMES) && options->destination && !cli_is_movie(options, groups) &&
        !cli_check_pattern(options->destination, options->frames[0] < options->frames[1], error))
        return false;
    if (options->render && options->bake)
        return brine_fail(error, "give only one of --render and --bake");
    if ((options->render || options->bake) &&
        !cli_check_pattern(options->render ? options->render : options->bake, true, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (options->bounds[axis] >= options->bounds[axis + 3])
            return brine_fail(error, "--bounds needs %c0 below %c1", "xyz"[axis], "xyz"[axis]);
    for (size_t i = 0; i < options->overrides.count; i++)
        if (!strchr(options->overrides.items[i], '='))
            return brine_fail(error, "--set needs NAME=VALUE, not '%s'",
                              options->overrides.items[i]);
    return true;
}

long cli_frame_count(const cli_options *options) {
    return isnan(options->frames[0])
               ? 1
               : lround(options->frames[1] - options->frames[0]) / lround(fmax(options->step, 1)) +
                     1;
}

static bool take_word(const char *word, unsigned groups, cli_options *options, brine_error *error) {
    cli_list *more = &options->arguments;
    if (!options->subject)
        options->subject = word;
    else if ((groups & CLI_ARGUMENTS) && more->count < CLI_MAX_LIST)
        more->items[more->count++] = word;
    else
        return brine_fail(error, "unexpected argument '%s'", word);
    return true;
}

bool cli_parse(char **arguments, unsigned groups, cli_options *options, brine_error *error) {
    *options = (cli_options){0};
    for (const flag *flag = flags; flag < flags + BRINE_COUNT_OF(flags); flag++)
        for (int i = 0; flag->type >= NUMBER && i < flag->count + !flag->count; i++)
            ((double *)((char *)options + flag->offset))[i] = NAN;
    while (*arguments && strcmp(*arguments, "--") != 0)
        if (**arguments == '-' ? !parse_flag(&arguments, groups, options, error)
                               : !take_word(*arguments++, groups, options, error))
            return false;
    while (*arguments && *++arguments)
        if (!take_word(*arguments, groups, options, error))
            return false;
    return options->help || check_together(options, groups, error);
}
