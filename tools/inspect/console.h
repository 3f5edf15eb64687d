/* Messages and progress, on standard error. A terminal gets one line that is kept up to date.
 * Anywhere else, such as a farm's log, long work gets a plain line every $BRINE_PROGRESS seconds:
 * by default 10, and never if that is 0. */
#pragma once

#include "brine.h"

#include <pthread.h>

typedef struct inspect_console {
    bool is_terminal;
    double interval;
    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t has_ended;
    pthread_t ticker;
    bool is_ticking;
    double started, due; /* when the work began, and when the next plain line is */
    bool forecasts;      /* among its lines of progress, it says how much disk a solver needs */
    double forecast;     /* the bytes that it last said */
    char task[512];      /* like "baking a.vdb" */
    char detail[256];    /* how far a solver or the renderer has come */
} inspect_console;

/* Readies a console, and gives the options of a context that reports to it and may simulate. The
 * console must stay where it is while that context lasts. */
brine_context_options inspect_console_open(inspect_console *console);

/* Between these two a thread prints the lines, so they come even while one step takes minutes.
 * Outside them, or if no thread can start, a line comes only with a new detail. */
void inspect_console_begin(inspect_console *console);
void inspect_console_end(inspect_console *console);

void inspect_console_task(inspect_console *console, const char *task);
/* An empty one wipes the terminal's line. */
void inspect_console_detail(inspect_console *console, const char *detail);
