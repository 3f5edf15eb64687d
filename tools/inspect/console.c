#include "tools/inspect/console.h"

#include "engine/base/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"
#define USUAL_INTERVAL 10.0 /* seconds */

typedef struct duration {
    char text[32];
} duration;

static duration duration_of(double seconds) {
    duration result;
    long whole = lround(seconds);
    snprintf(result.text, sizeof result.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
             whole % 60);
    return result;
}

/* ---- Progress ---- */

/* With the lock held. A terminal that shows a detail needs no plain line. */
static void print_if_due(inspect_console *console) {
    double now = brine_now();
    if (!console->interval || now < console->due)
        return;
    console->due = now + console->interval;
    const char *task = console->task, *detail = console->detail;
    if (*detail ? !console->is_terminal : *task)
        fprintf(stderr, "[%s] %s%s%s\n", duration_of(now - console->started).text, task,
                *task && *detail ? ": " : "", detail);
}

static void start_clock(inspect_console *console, double started) {
    console->started = started;
    console->due = started + console->interval;
}

static void *tick(void *user) {
    inspect_console *console = user;
    pthread_mutex_lock(&console->lock);
    while (console->is_ticking) {
        print_if_due(console);
        struct timespec due = {(time_t)console->due, (long)(1e9 * fmod(console->due, 1))};
        pthread_cond_clockwait(&console->has_ended, &console->lock, CLOCK_MONOTONIC, &due);
    }
    pthread_mutex_unlock(&console->lock);
    return NULL;
}

void inspect_console_begin(inspect_console *console) {
    pthread_mutex_lock(&console->lock);
    start_clock(console, brine_now());
    console->is_ticking =
        console->interval && pthread_create(&console->ticker, NULL, tick, console) == 0;
    pthread_mutex_unlock(&console->lock);
}

void inspect_console_end(inspect_console *console) {
    inspect_console_task(console, "");
    inspect_console_detail(console, "");
    pthread_mutex_lock(&console->lock);
    bool was_ticking = console->is_ticking;
    console->is_ticking = false;
    pthread_cond_signal(&console->has_ended);
    pthread_mutex_unlock(&console->lock);
    if (was_ticking)
        pthread_join(console->ticker, NULL);
}

void inspect_console_task(inspect_console *console, const char *task) {
    pthread_mutex_lock(&console->lock);
    snprintf(console->task, sizeof console->task, "%s", task);
    pthread_mutex_unlock(&console->lock);
}

void inspect_console_detail(inspect_console *console, const char *detail) {
    pthread_mutex_lock(&console->lock);
    if (console->is_terminal && *detail)
        fprintf(stderr, WIPE_LINE "[%s] %s", duration_of(brine_now() - console->started).text,
                detail);
    else if (console->is_terminal && *console->detail)
        fputs(WIPE_LINE, stderr);
    snprintf(console->detail, sizeof console->detail, "%s", detail);
    if (*detail)
        print_if_due(console);
    pthread_mutex_unlock(&console->lock);
}

/* ---- What a context reports ---- */

static void print_line(void *user, brine_log_level level, const char *line) {
    const inspect_console *console = user;
    if (level == BRINE_LOG_WARNING)
        fprintf(stderr, "%swarning: %s\n", console->is_terminal ? WIPE_LINE : "", line);
    else if (level == BRINE_LOG_PRINT)
        fprintf(stderr, "%s\n", line);
}

/* It speaks as a run begins, and again if the solver outgrows that. Too little room is always told.
 */
static void forecast(inspect_console *console, const brine_frame_report *report) {
    bool fits = report->bytes <= report->free_bytes, is_first = report->frame == report->from;
    if (!(report->bytes > (is_first ? 0 : 2 * console->forecast + 1e8) &&
          ((console->forecasts && console->interval) || !fits)))
        return;
    console->forecast = report->bytes;
    bool is_large = report->bytes >= 1e9;
    fprintf(stderr, "%s%s%s: frames %d to %d need about %.*f %s, and the disk has %.1f GB free\n",
            console->is_terminal ? WIPE_LINE : "", fits ? "" : "warning: ", report->solver,
            report->frame + 1, report->last, is_large,
            is_large ? report->bytes / 1e9 : ceil(report->bytes / 1e6), is_large ? "GB" : "MB",
            report->free_bytes / 1e9);
}

/* With no task, as at the prompt, each run of a solver is timed by itself. */
static void note_frame(void *user, const brine_frame_report *report) {
    inspect_console *console = user;
    pthread_mutex_lock(&console->lock);
    if (!*console->task && report->frame == report->from)
        start_clock(console, brine_now() - report->seconds);
    forecast(console, report);
    pthread_mutex_unlock(&console->lock);
    double each = report->seconds / (report->frame - report->from + 1);
    char detail[sizeof console->detail] = "";
    if (report->frame < report->last)
        snprintf(detail, sizeof detail, "%s: frame %d of %d, %.*f s each, %s left", report->solver,
                 report->frame, report->last, each < 10 ? 2 : 0, each,
                 duration_of(each * (report->last - report->frame)).text);
    inspect_console_detail(console, detail);
}

static double chosen_interval(void) {
    const char *text = getenv("BRINE_PROGRESS");
    if (!text || !*text)
        return USUAL_INTERVAL;
    char *end = NULL;
    double seconds = strtod(text, &end);
    return seconds >= 0 && seconds < 1e9 && !*end ? seconds : USUAL_INTERVAL;
}

brine_context_options inspect_console_open(inspect_console *console) {
    *console = (inspect_console){isatty(STDERR_FILENO), chosen_interval(),
                                 PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    brine_context_options options = brine_context_defaults();
    options.log = print_line;
    options.simulated = note_frame;
    options.user = console;
    options.simulate = true;
    return options;
}
