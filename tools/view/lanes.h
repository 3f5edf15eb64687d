/* Where requests are answered. A lane is a thread with a context of its own, so work in one neither
 * waits for another's nor is cancelled with it. Any thread may call these. */
#pragma once

#include "tools/view/view.h"

#include <jansson.h>

typedef struct view_lanes view_lanes;
typedef struct view_job view_job;

/* Some of a reply. The taker frees it. */
typedef struct view_part {
    struct view_part *next;
    bool is_draft; /* the next part replaces it, if it has not been taken by then */
    size_t size;
    char data[];
} view_part;

view_lanes *view_lanes_start(const view_options *options, brine_error *error);
/* Ends every job, and refuses more. */
void view_lanes_close(view_lanes *all);
/* After that, and once every job has been left. */
void view_lanes_destroy(view_lanes *all);

void view_lanes_set_subject(view_lanes *all, const char *subject);
/* What every page polls, as JSON that the caller frees. */
char *view_lanes_status(view_lanes *all);

/* It takes the request. NULL if there is no such route. */
view_job *view_submit(view_lanes *all, const char *route, json_t *request);
/* Waits a moment for the next part, and gives NULL if none has come. */
view_part *view_take_part(view_job *job, bool *has_ended);
/* Nobody will take any more, so the job is cancelled if it has not ended. */
void view_leave(view_job *job);

/* A simulation belongs to no page. This takes the request, and gives false if one is running. */
bool view_start_simulation(view_lanes *all, json_t *request);
void view_stop_simulation(view_lanes *all);
