#include "tools/view/lanes.h"

#include "tools/render/render.h"
#include "tools/view/shots.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum {
    STAGE,  /* what is drawn, and questions about it */
    CHORES, /* the timeline, and floating bodies */
    PICTURES,
    SIMULATION,
    LANE_COUNT
};

enum {
    MOMENT = 50, /* milliseconds, between looks at the files or at a socket */
    KEPT_WARNINGS = 20
};

static const struct route {
    const char *name;
    int lane;
} routes[] = {{"describe", STAGE}, {"plan", STAGE},      {"content", STAGE}, {"probe", STAGE},
              {"costs", STAGE},    {"table", STAGE},     {"help", STAGE},    {"timeline", CHORES},
              {"float", CHORES},   {"render", PICTURES}, {"movie", PICTURES}};

typedef struct lane {
    view_lanes *all;
    pthread_t thread;
    bool is_started;
    view_job *waiting, *running;
    view_shots shots; /* only its thread touches these, except to cancel the context */
    json_t *subject;
    long subject_number;
} lane;

struct view_job {
    view_job *next;
    lane *lane;
    const char *route;
    json_t *request;
    view_part *parts;
    bool has_ended, is_left; /* whichever comes second frees it */
};

struct view_lanes {
    pthread_mutex_t lock; /* for all of this, and for the jobs */
    pthread_cond_t changed;
    lane lanes[LANE_COUNT];
    bool is_closed;
    json_t *subject, *warnings;
    json_t *simulation, *progress; /* the last that the simulation's route and its context told */
    long subject_number, revision; /* the second rises whenever what was shown may have changed */
};

static void wait_a_moment(view_lanes *all) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + MOMENT * 1000000L;
    until = (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    pthread_cond_clockwait(&all->changed, &all->lock, CLOCK_MONOTONIC, &until);
}

static void unlock_after_change(view_lanes *all) {
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->lock);
}

static void replace(json_t **place, json_t *value) {
    json_decref(*place);
    *place = value;
}

/* ---- Jobs ---- */

static void destroy_job(view_job *job) {
    for (view_part *part = NULL; (part = job->parts); free(part))
        job->parts = part->next;
    json_decref(job->request);
    free(job);
}

/* With the lock. */
static view_job *enqueue(lane *lane, const char *route, json_t *request) {
    view_job *job = lane->all->is_closed ? NULL : calloc(1, sizeof *job), **last = &lane->waiting;
    if (!job) {
        json_decref(request);
        return NULL;
    }
    *job = (view_job){NULL, lane, route, request};
    while (*last)
        last = &(*last)->next;
    return *last = job;
}

view_job *view_submit(view_lanes *all, const char *route, json_t *request) {
    for (const struct route *known = routes; known < routes + sizeof routes / sizeof *routes;
         known++) {
        if (strcmp(known->name, route) != 0)
            continue;
        pthread_mutex_lock(&all->lock);
        view_job *job = enqueue(&all->lanes[known->lane], known->name, request);
        unlock_after_change(all);
        return job;
    }
    json_decref(request);
    return NULL;
}

view_part *view_take_part(view_job *job, bool *has_ended) {
    view_lanes *all = job->lane->all;
    pthread_mutex_lock(&all->lock);
    if (!job->parts && !job->has_ended)
        wait_a_moment(all);
    view_part *part = job->parts;
    job->parts = part ? part->next : NULL;
    *has_ended = !part && job->has_ended;
    pthread_mutex_unlock(&all->lock);
    return part;
}

void view_leave(view_job *job) {
    view_lanes *all = job->lane->all;
    pthread_mutex_lock(&all->lock);
    job->is_left = true;
    if (job->lane->running == job)
        brine_context_cancel(job->lane->shots.context, true);
    if (job->has_ended)
        destroy_job(job);
    pthread_mutex_unlock(&all->lock);
}

static void post_part(void *user, const char *data, size_t size, bool is_draft) {
    lane *self = user;
    view_part *part = malloc(sizeof *part + size);
    if (!part)
        return;
    *part = (view_part){NULL, is_draft, size};
    memcpy(part->data, data, size);
    pthread_mutex_lock(&self->all->lock);
    view_part **last = &self->running->parts;
    while (*last && !(*last)->is_draft)
        last = &(*last)->next;
    free(*last);
    *last = part;
    unlock_after_change(self->all);
}

/* ---- The simulation, and what else every page is told ---- */

static void post_simulation(void *user, const char *data, size_t size, bool is_draft) {
    view_lanes *all = ((lane *)user)->all;
    pthread_mutex_lock(&all->lock);
    replace(&all->simulation, json_loadb(data, size, 0, NULL));
    replace(&all->progress, NULL);
    pthread_mutex_unlock(&all->lock);
}

static void note_frame(void *user, const brine_frame_report *report) {
    view_lanes *all = ((lane *)user)->all;
    pthread_mutex_lock(&all->lock);
    replace(&all->progress, json_pack("{si si si sf}", "from", report->from, "frame", report->frame,
                                      "last", report->last, "seconds", report->seconds));
    pthread_mutex_unlock(&all->lock);
}

static void note_warning(void *user, brine_log_level level, const char *line) {
    view_lanes *all = ((lane *)user)->all;
    json_t *text = level == BRINE_LOG_DETAIL ? NULL : view_json_string(line);
    pthread_mutex_lock(&all->lock);
    bool is_news = text != NULL;
    for (size_t i = 0; is_news && i < json_array_size(all->warnings); i++)
        is_news = !json_equal(json_array_get(all->warnings, i), text);
    if (is_news && json_array_size(all->warnings) < KEPT_WARNINGS)
        json_array_append(all->warnings, text);
    json_decref(text);
    pthread_mutex_unlock(&all->lock);
}

static bool is_simulating(const view_lanes *all) {
    return all->lanes[SIMULATION].waiting || all->lanes[SIMULATION].running;
}

bool view_start_simulation(view_lanes *all, json_t *request) {
    pthread_mutex_lock(&all->lock);
    view_job *job = NULL;
    if (is_simulating(all))
        json_decref(request);
    else if ((job = enqueue(&all->lanes[SIMULATION], "simulate", request))) {
        replace(&all->simulation, NULL);
        replace(&all->progress, NULL);
    }
    unlock_after_change(all);
    return job;
}

void view_stop_simulation(view_lanes *all) {
    lane *self = &all->lanes[SIMULATION];
    pthread_mutex_lock(&all->lock);
    if (self->waiting)
        self->waiting->is_left = true;
    if (self->running)
        brine_context_cancel(self->shots.context, true);
    pthread_mutex_unlock(&all->lock);
}

char *view_lanes_status(view_lanes *all) {
    pthread_mutex_lock(&all->lock);
    json_t *status = json_pack(
        "{sI sI sO* sO* sO* sb sO* sO* sO}", "revision", (json_int_t)all->revision, "subject",
        (json_int_t)all->subject_number, "set", json_object_get(all->subject, "set"), "frame",
        json_object_get(all->subject, "frame"), "frames", json_object_get(all->subject, "frames"),
        "isSimulating", is_simulating(all), "simulation", all->simulation, "progress",
        all->progress, "warnings", all->warnings);
    char *text = json_dumps(status, JSON_COMPACT);
    json_decref(status);
    pthread_mutex_unlock(&all->lock);
    return text;
}

void view_lanes_set_subject(view_lanes *all, const char *subject) {
    pthread_mutex_lock(&all->lock);
    replace(&all->subject, json_loads(subject, 0, NULL));
    all->subject_number++;
    all->revision++;
    pthread_mutex_unlock(&all->lock);
}

/* ---- A lane's thread ---- */

/* Forgets the shots if what they were loaded from has changed. The stage reads all that is shown,
 * so it tells the pages. */
static void look_for_changes(lane *self) {
    view_lanes *all = self->all;
    bool is_changed = brine_context_files_changed(self->shots.context);
    pthread_mutex_lock(&all->lock);
    if (is_changed && self == &all->lanes[STAGE]) {
        all->revision++;
        json_array_clear(all->warnings);
    }
    if (self->subject_number != all->subject_number) {
        replace(&self->subject, json_deep_copy(all->subject));
        self->subject_number = all->subject_number;
        is_changed = true;
    }
    pthread_mutex_unlock(&all->lock);
    if (is_changed) {
        view_shots_forget(&self->shots);
        brine_context_watch(self->shots.context, true, NULL);
    }
}

/* Gives false once the lanes are closed and it has no jobs. */
static bool await_job(lane *self) {
    view_lanes *all = self->all;
    pthread_mutex_lock(&all->lock);
    if (!self->waiting && !all->is_closed && self == &all->lanes[STAGE])
        wait_a_moment(all);
    else
        while (!self->waiting && !all->is_closed)
            pthread_cond_wait(&all->changed, &all->lock);
    if ((self->running = self->waiting)) {
        self->waiting = self->running->next;
        brine_context_cancel(self->shots.context, self->running->is_left || all->is_closed);
    }
    bool goes_on = self->running || !all->is_closed;
    pthread_mutex_unlock(&all->lock);
    return goes_on;
}

static void run_job(lane *self, view_job *job) {
    view_lanes *all = self->all;
    brine_context *context = self->shots.context;
    brine_error error;
    if (!brine_context_is_cancelled(context) &&
        !view_shots_answer(&self->shots, self->subject, job->route, job->request, &error) &&
        !brine_context_is_cancelled(context))
        note_warning(self, BRINE_LOG_WARNING, error.message);
    pthread_mutex_lock(&all->lock);
    self->running = NULL;
    job->has_ended = true;
    if (job->is_left || self == &all->lanes[SIMULATION])
        destroy_job(job);
    unlock_after_change(all);
}

static void *run_lane(void *user) {
    lane *self = user;
    while (await_job(self)) {
        look_for_changes(self);
        if (self->running)
            run_job(self, self->running);
    }
    view_shots_forget(&self->shots);
    return NULL;
}

/* ---- Starting and ending ---- */

static bool start_lane(view_lanes *all, int index, const view_options *options,
                       brine_error *error) {
    lane *self = &all->lanes[index];
    brine_context_options wanted = options->context;
    wanted.log = note_warning;
    wanted.simulated = index == SIMULATION ? note_frame : NULL;
    wanted.user = self;
    wanted.simulate = false;
    *self = (lane){all, .shots = {brine_context_create(&wanted, error), options->load,
                                  index == SIMULATION ? post_simulation : post_part, self}};
    self->shots.load.override_count = 0;
    if (!self->shots.context || !brine_context_watch(self->shots.context, true, error))
        return false;
    int fault = pthread_create(&self->thread, NULL, run_lane, self);
    self->is_started = !fault;
    return !fault || render_fail(error, "cannot start a thread: %s", strerror(fault));
}

view_lanes *view_lanes_start(const view_options *options, brine_error *error) {
    view_lanes *all = calloc(1, sizeof *all);
    if (!all) {
        render_fail_memory(error);
        return NULL;
    }
    *all =
        (view_lanes){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .warnings = json_array()};
    view_lanes_set_subject(all, options->subject);
    for (int index = 0; index < LANE_COUNT; index++) {
        if (!start_lane(all, index, options, error)) {
            view_lanes_close(all);
            view_lanes_destroy(all);
            return NULL;
        }
    }
    return all;
}

void view_lanes_close(view_lanes *all) {
    pthread_mutex_lock(&all->lock);
    all->is_closed = true;
    for (lane *self = all->lanes; self < all->lanes + LANE_COUNT; self++)
        if (self->running)
            brine_context_cancel(self->shots.context, true);
    unlock_after_change(all);
    for (lane *self = all->lanes; self < all->lanes + LANE_COUNT; self++)
        if (self->is_started)
            pthread_join(self->thread, NULL);
}

void view_lanes_destroy(view_lanes *all) {
    for (lane *self = all->lanes; self < all->lanes + LANE_COUNT; self++) {
        brine_context_destroy(self->shots.context);
        json_decref(self->subject);
    }
    json_decref(all->subject);
    json_decref(all->warnings);
    json_decref(all->simulation);
    json_decref(all->progress);
    free(all);
}
