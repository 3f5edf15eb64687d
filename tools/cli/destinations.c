/* The names that a command writes to, which are all checked before its work starts. */
#include "tools/cli/records.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADVICE "set the frame apart, as in name.####.ext, or else use no #, $F or %%d in the name"

/* ---- Placeholders ---- */

typedef struct placeholders {
    int count;       /* or -1 if the name cannot be made, which shows when it is used */
    bool is_in_word; /* one runs into what is beside it, as in take#2 and 50%done */
} placeholders;

/* The names of frames 1 and 2 differ in the last digit of each number. A padded number has a fixed
 * width, so only a digit after it confuses. */
static placeholders find_placeholders(const char *pattern) {
    cli_path one, two, ten;
    placeholders found = {0};
    if (!brine_frame_path(pattern, 1, one.text, NULL) ||
        !brine_frame_path(pattern, 2, two.text, NULL) ||
        !brine_frame_path(pattern, 10, ten.text, NULL))
        return (placeholders){-1};
    bool is_padded = strlen(ten.text) == strlen(one.text);
    for (size_t i = 0; one.text[i]; i++) {
        if (one.text[i] == two.text[i])
            continue;
        unsigned char before = i ? one.text[i - 1] : ' ', after = one.text[i + 1];
        found.count++;
        found.is_in_word |= isdigit(after) || (!is_padded && (isalpha(after) || isdigit(before)));
    }
    return found;
}

bool cli_check_pattern(const char *pattern, bool is_for_several, brine_error *error) {
    placeholders found = find_placeholders(pattern);
    cli_path example;
    struct stat status;
    if (found.count == 0)
        return !is_for_several || brine_fail(error, "%s needs #### for the frame", pattern);
    if (found.count > 1)
        return brine_fail(error, "%s is ambiguous, with %d places for the frame: " ADVICE, pattern,
                          found.count);
    if (found.is_in_word && brine_frame_path(pattern, 7, example.text, error))
        return brine_fail(error, "%s is ambiguous, as frame 7 would go to %s: " ADVICE, pattern,
                          example.text);
    return lstat(pattern, &status) != 0 ||
           brine_fail(error,
                      "%s is ambiguous, as it stands for numbered files but one has that very "
                      "name: rename it, or write to another name",
                      pattern);
}

/* ---- What would be replaced ---- */

typedef struct survey {
    const cli_session *session;
    const cli_recipe *recipe;
    cli_schedule frames;
    brine_guard *guard;
    brine_error *error;
} survey;

static bool add_destination(survey *job, const char *path, double frame) {
    const cli_session *session = job->session;
    if (strcmp(session->options->command, "handoff") == 0)
        return cli_guard_handoff(session, path, job->guard, job->error);
    cli_moment moment = {brine_graph_frame_time(session->graph, frame), path};
    return cli_is_skipped(session->options, cli_state_of(job->recipe, &moment)) ||
           brine_guard_add(job->guard, path, job->error);
}

static bool add_if_later(void *user, const char *path, long frame) {
    survey *job = user;
    double place = ((double)frame - job->frames.first) / job->frames.step;
    return place < 1 || place >= (double)job->frames.count || place != floor(place) ||
           add_destination(job, path, (double)frame);
}

/* Of the frames after the first, only those that exist can be at fault. */
static bool add_frames(survey *job, const char *pattern) {
    cli_schedule frames = job->frames;
    cli_path first;
    return !frames.count ||
           (brine_frame_path(pattern, lround(frames.first), first.text, job->error) &&
            add_destination(job, first.text, frames.first) &&
            (frames.count == 1 || brine_each_frame_file(pattern, add_if_later, job)));
}

/* Other outputs take their format from their name, so they cannot replace a file of another. */
static bool check_table(const brine_guard *guard, const char *path, brine_error *error) {
    struct stat status;
    cli_path real;
    return !brine_guard_replaced(guard) || !realpath(path, real.text) || stat(path, &status) != 0 ||
           !status.st_size || cli_has_extension(real.text, ".csv") ||
           cli_file_starts(path, "solver,frame,time") ||
           brine_fail(error, "%s is not a table of statistics: give --stats a .csv file", path);
}

bool cli_check_destinations(const cli_session *session, const cli_recipe *recipe,
                            brine_error *error) {
    const cli_options *options = session->options;
    const char *pattern = options->destination ? options->destination
                          : options->render    ? options->render
                                               : options->bake;
    if (!pattern && !options->table)
        return true;
    cli_schedule frames = cli_schedule_of(session);
    brine_interval made = {frames.first, frames.first + (double)(frames.count - 1) * frames.step};
    survey job = {session, recipe, frames,
                  brine_guard_create(pattern ? made : CLI_ANY_FRAMES, error), error};
    bool ok =
        job.guard &&
        (pattern ? add_frames(&job, pattern) : brine_guard_add(job.guard, options->table, error)) &&
        brine_guard_check(job.guard, session->graph, error) &&
        (!options->table || check_table(job.guard, options->table, error));
    brine_guard_destroy(job.guard);
    return ok;
}
