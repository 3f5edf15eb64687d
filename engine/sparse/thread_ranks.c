/* A team whose ranks are threads. They share nothing but these messages. */
#include "engine/sparse/communicator.h"

#include "engine/base/c_locale.h"
#include "engine/base/error.h"
#include "engine/base/memory.h"

#include <pthread.h>

typedef struct member {
    brine_communicator ranks; /* first, so that the transport finds the rest */
    struct meeting *meeting;
    BRINE_ARRAY(char) inbox;
    pthread_t thread;
} member;

typedef struct meeting {
    brine_rank_job *job;
    void *user;
    brine_error *error;
    member *members;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int waiting, copying;
    uint64_t round;
    bool abandoned;
    brine_locale locale; /* of the thread that called it */
} meeting;

/* Returns only when no rank is reading another's memory, which may then be freed. */
static void await_copies(meeting *meeting) {
    while (meeting->copying)
        pthread_cond_wait(&meeting->changed, &meeting->lock);
}

static bool abandon(meeting *meeting, const char *cause) {
    pthread_mutex_lock(&meeting->lock);
    if (!meeting->abandoned)
        brine_fail(meeting->error, "%s", cause);
    meeting->abandoned = true;
    pthread_cond_broadcast(&meeting->changed);
    pthread_mutex_unlock(&meeting->lock);
    return false;
}

/* If all have come, all of them go on to copy. */
static bool await_all(meeting *meeting, int size) {
    pthread_mutex_lock(&meeting->lock);
    await_copies(meeting);
    uint64_t round = meeting->round;
    if (!meeting->abandoned && ++meeting->waiting == size) {
        meeting->waiting = 0;
        meeting->copying = size;
        meeting->round++;
        pthread_cond_broadcast(&meeting->changed);
    }
    while (meeting->round == round && !meeting->abandoned)
        pthread_cond_wait(&meeting->changed, &meeting->lock);
    bool all_came = meeting->round != round;
    pthread_mutex_unlock(&meeting->lock);
    return all_came;
}

static void finish_copying(meeting *meeting) {
    pthread_mutex_lock(&meeting->lock);
    uint64_t round = meeting->round;
    if (--meeting->copying == 0)
        pthread_cond_broadcast(&meeting->changed);
    while (meeting->copying && meeting->round == round)
        pthread_cond_wait(&meeting->changed, &meeting->lock);
    pthread_mutex_unlock(&meeting->lock);
}

static size_t aligned(size_t size) {
    return (size + 15) & ~(size_t)15;
}

static bool collect(member *self) {
    const member *all = self->meeting->members;
    brine_communicator *ranks = &self->ranks;
    size_t total = 1;
    for (int rank = 0; rank < ranks->size; rank++)
        total += aligned(all[rank].ranks.out[ranks->rank].size);
    if (!BRINE_RESERVE(self->inbox, total))
        return abandon(self->meeting, "out of memory");
    char *next = self->inbox.items;
    for (int rank = 0; rank < ranks->size; rank++) {
        brine_bytes sent = all[rank].ranks.out[ranks->rank];
        ranks->in[rank] = (brine_bytes){next, sent.size};
        if (sent.size)
            memcpy(next, sent.data, sent.size);
        next += aligned(sent.size);
    }
    return true;
}

static bool transport(brine_communicator *ranks) {
    member *self = (member *)ranks;
    if (!await_all(self->meeting, ranks->size))
        return false;
    bool ok = collect(self);
    finish_copying(self->meeting);
    return ok;
}

static void *work(void *user) {
    member *self = user;
    BRINE_USE_LOCALE(self->meeting->locale);
    brine_error error = {""};
    if (!self->meeting->job(&self->ranks, self->meeting->user, &error))
        abandon(self->meeting, error.message);
    return NULL;
}

static bool enrol(member *self, meeting *meeting, brine_arena *arena, int rank, int size) {
    brine_bytes *parcels = brine_arena_allocate(arena, 2 * (size_t)size, sizeof *parcels);
    int32_t *cuts = brine_arena_allocate(arena, (size_t)size + 1, sizeof *cuts);
    if (!parcels || !cuts)
        return false;
    *self = (member){{rank, size, transport, parcels, parcels + size, cuts}, meeting};
    brine_communicator_start(&self->ranks);
    return true;
}

static bool start_thread(member *self) {
    int cause = pthread_create(&self->thread, NULL, work, self);
    if (!cause)
        return true;
    brine_error error;
    brine_fail(&error,
               "cannot start a thread for each of %d partitions: %s (ask for fewer, or raise the "
               "limit on processes or memory)",
               self->ranks.size, strerror(cause));
    return abandon(self->meeting, error.message);
}

static void run_members(meeting *meeting, int size) {
    member *members = meeting->members;
    int started = 1;
    while (started < size && start_thread(&members[started]))
        started++;
    if (started == size)
        work(members);
    for (int rank = 1; rank < started; rank++)
        pthread_join(members[rank].thread, NULL);
    for (int rank = 0; rank < size; rank++)
        free(members[rank].inbox.items);
}

bool brine_run_ranks(int size, brine_rank_job *job, void *user, brine_error *error) {
    brine_arena arena = {0};
    meeting meeting = {job,
                       user,
                       error,
                       brine_arena_allocate(&arena, (size_t)size, sizeof(member)),
                       PTHREAD_MUTEX_INITIALIZER,
                       PTHREAD_COND_INITIALIZER,
                       .locale = brine_locale_now()};
    bool ok = meeting.members;
    for (int rank = 0; ok && rank < size; rank++)
        ok = enrol(&meeting.members[rank], &meeting, &arena, rank, size);
    if (ok)
        run_members(&meeting, size);
    brine_arena_release(&arena);
    return ok ? !meeting.abandoned : brine_fail_memory(error);
}
