/* What the commands share. */
#pragma once

#include "brine_tools.h"
#include "tools/cli/plumbing.h"
#include "tools/inspect/console.h"
#include "tools/render/render.h"
#include "tools/view/view.h"

#include <stdlib.h>

enum {
    CLI_MAX_LIST = 256
};

typedef struct cli_list {
    const char *items[CLI_MAX_LIST];
    size_t count;
} cli_list;

/* Numbers are NaN where the flag was not given. */
typedef struct cli_options {
    const char *command;
    const char *subject; /* the graph, file or type that the command is about */
    const char *destination, *points, *table, *cache, *solver;
    const char *folder;        /* to write */
    const char *render, *bake; /* the names of a farm's frames */
    const char *display, *view, *device;
    cli_list outputs, overrides, channels, arguments, slurm;
    double time, frame, frames[2], step, chunk[2], chunk_size;
    double port, threads, partitions, ranks, memory_limit, instruction_limit;
    double width, voxel, bounds[6], adaptivity;
    double size[2], samples, noise, seconds, detail;
    bool gradient, watch, preview, breakdown, statistics, json, markdown, annotations, prune, clear,
        skip_existing, skip_unchanged, submit, fresh, flipbook, no_denoise, burn_in, no_browser,
        help;
} cli_options;

/* Groups of flags. */
enum {
    CLI_GRAPH = 1 << 0,
    CLI_FRAMES = 1 << 1,
    CLI_WRITES = 1 << 2,
    CLI_WIDTH = 1 << 3,
    CLI_SAMPLE = 1 << 4,
    CLI_BAKE = 1 << 5,
    CLI_RENDER = 1 << 6,
    CLI_JSON = 1 << 7,
    CLI_TIME = 1 << 8,
    CLI_OUTPUTS = 1 << 9,
    CLI_REFERENCE = 1 << 10,
    CLI_ARGUMENTS = 1 << 11, /* more may follow the subject */
    CLI_PICTURE = 1 << 12,
    CLI_HANDOFF = 1 << 13,
    CLI_SIM = 1 << 14,
    CLI_CACHE = 1 << 15,
    CLI_CHUNKS = 1 << 16,
    CLI_FARM = 1 << 17,
    CLI_PUBLISH = 1 << 18,
    CLI_INCIDENTAL = 1 << 19, /* no command's: it marks the flags that cannot change a result */
    CLI_DEVICE = 1 << 20,
    CLI_VIEWER = 1 << 21,
    CLI_EVALUATES = CLI_GRAPH | CLI_TIME | CLI_OUTPUTS,
    CLI_BAKE_COMMAND =
        CLI_EVALUATES | CLI_FRAMES | CLI_CHUNKS | CLI_WRITES | CLI_BAKE | CLI_WIDTH | CLI_DEVICE,
    CLI_RENDER_COMMAND = CLI_EVALUATES | CLI_FRAMES | CLI_CHUNKS | CLI_WRITES | CLI_PICTURE |
                         CLI_RENDER | CLI_DEVICE,
};

/* A failure here is one of usage. */
bool cli_parse(char **arguments, unsigned groups, cli_options *options, brine_error *error);
void cli_print_flags(unsigned groups);
/* Visits the flags that were given, of these groups but not of those. A switch's value is NULL. */
typedef void cli_flag_visitor(void *user, const char *name, const char *value);
void cli_each_flag(const cli_options *options, unsigned groups, unsigned except,
                   cli_flag_visitor *visit, void *user);
static inline bool cli_is_movie(const cli_options *options, unsigned groups) {
    return groups & CLI_RENDER && options->destination &&
           cli_has_extension(options->destination, ".mp4");
}

/* A brine_device; or -1 if --device names none. */
int cli_device_of(const cli_options *options);
/* In all the chunks together. */
long cli_frame_count(const cli_options *options);
/* Fails if it is unclear where in an output's name the frame goes, or whether it is meant to. */
bool cli_check_pattern(const char *pattern, bool is_for_several, brine_error *error);
bool cli_check_picture_name(const char *path, brine_error *error);

typedef struct cli_session {
    const cli_options *options;
    brine_context *context;
    brine_graph *graph;           /* NULL for a command that takes none */
    const brine_transport *ranks; /* NULL unless MPI has started several processes */
    inspect_console *console;     /* NULL on all but the first of those */
} cli_session;

/* The frames that fall to this process. A single one may be fractional. */
typedef struct cli_schedule {
    double first, step;
    long count;
} cli_schedule;

cli_schedule cli_schedule_of(const cli_session *session);
/* `place` is from 0. */
double cli_time_at(const cli_session *session, const cli_schedule *frames, long place);

#define CLI_ANY_FRAMES ((brine_interval){-INFINITY, INFINITY})

/* Fails if the command would write over a file that it must not. The context must have watched
 * the graph load. `recipe` is NULL unless frames are skipped. */
struct cli_recipe;
bool cli_check_destinations(const cli_session *session, const struct cli_recipe *recipe,
                            brine_error *error);
/* Gives a guard the files that a hand-off may write in a folder. Fails if one is somebody's own. */
bool cli_guard_handoff(const cli_session *session, const char *folder, brine_guard *guard,
                       brine_error *error);

/* One of the times that a command was asked for. */
typedef struct cli_moment {
    double time;
    const char *destination; /* with the frame's number in it */
} cli_moment;

typedef bool cli_action(const cli_session *session, const cli_moment *moment, brine_error *error);
cli_action cli_sample, cli_bake, cli_render, cli_handoff, cli_sim, cli_farm, cli_new, cli_publish,
    cli_cache, cli_check, cli_info, cli_scripted, cli_serve;

/* For the lines of progress. `place` is from 0, among `count` frames. */
void cli_announce(const cli_session *session, cli_action *action, const char *path, long place,
                  long count);

/* Makes the context, loads the graph if `groups` has CLI_OUTPUTS or CLI_PUBLISH, and acts at each
 * time. */
bool cli_run(const cli_options *options, unsigned groups, cli_action *action, brine_error *error);

brine_load_options cli_load_options(const cli_options *options);
/* Sets what the flags say. */
void cli_choose_context(const cli_options *options, brine_context_options *wanted);
/* Starts a viewer with those. */
view_server *cli_start_viewer(const cli_options *options, const char *subject, brine_error *error);
render_request cli_render_request(const cli_session *session, const cli_moment *moment);
/* Renders and denoises. The image must be released even if this fails. */
bool cli_render_image(const cli_session *session, const cli_moment *moment, render_image *image,
                      brine_error *error);
bool cli_display(const cli_session *session, const cli_moment *moment, const render_image *image,
                 const render_bytes *bytes, brine_error *error);
bool cli_render_movie(const cli_session *session, brine_error *error);

/* A program with its snapshot. It must be released even if it fails to start. */
typedef struct cli_view {
    brine_program *program;
    brine_snapshot *snapshot;
} cli_view;

bool cli_view_start(cli_view *view, const cli_session *session, const brine_request *requests,
                    size_t count, double time, brine_error *error);
void cli_view_release(cli_view *view);

/* Of the outputs that were asked for, or else of all. */
brine_program *cli_compile_all(const cli_session *session, brine_error *error);

size_t cli_solver_count(const brine_timeline *timeline);

/* brine_bake_to_file, which also tells the user if there was nothing to bake. */
bool cli_bake_file(const brine_graph *graph, const char *path, const brine_bake_request *request,
                   brine_error *error);
