/* A communicator whose ranks are threads of one process. They share nothing but their messages: in
 * an exchange all meet at a barrier, copy what was sent to them, and meet again. */
#include "engine/sparse/communicator.h"

#include "engine/base/c_locale.h"
#include "engine/base/memory.h"
#include <pthread.h>

typedef struct thread_rank {
    brine_communicator ranks; /* first, so that the transport finds the rest */
    struct world *world;
    BRINE_ARRAY(char) inbox;
    pthread_t thread;
} thread_rank;

typedef struct world {
    brine_rank_job *job;
    void *user;
    brine_error *error;
    thread_rank *threads;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int waiting, copying;
    uint64_t round;
    bool abandoned;
    brine_locale locale; /* of the thread that called it */
} world;

/* Returns only when no rank is reading another's memory, which may then be freed. */
static void await_copies(world *world) {
    while (world->copying)
        pthread_cond_wait(&world->changed, &world->lock);
}

static bool abandon(world *world, const char *cause) {
    pthread_mutex_lock(&world->lock);
    if (!world->abandoned)
        brine_fail(world->error, "%s", cause);
    world->abandoned = true;
    pthread_cond_broadcast(&world->changed);
    pthread_mutex_unlock(&world->lock);
    return false;
}

/* The barrier. Returns true once all ranks have reached it, or false if one has failed. */
static bool barrier(world *world, int size) {
    pthread_mutex_lock(&world->lock);
    await_copies(world);
    uint64_t round = world->round;
    if (!world->abandoned && ++world->waiting == size) {
        world->waiting = 0;
        world->copying = size;
        world->round++;
        pthread_cond_broadcast(&world->changed);
    }
    while (world->round == round && !world->abandoned)
        pthread_cond_wait(&world->changed, &world->lock);
    bool all_came = world->round != round;
    pthread_mutex_unlock(&world->lock);
    return all_came;
}

static void finish_copying(world *world) {
    pthread_mutex_lock(&world->lock);
    uint64_t round = world->round;
    if (--world->copying == 0)
        pthread_cond_broadcast(&world->changed);
    while (world->copying && world->round == round)
        pthread_cond_wait(&world->changed, &world->lock);
    pthread_mutex_unlock(&world->lock);
}

static size_t aligned(size_t size) {
    return (size + 15) & ~(size_t)15;
}

static bool collect(thread_rank *self) {
    const thread_rank *all = self->world->threads;
    brine_communicator *ranks = &self->ranks;
    size_t total = 1;
    for (int rank = 0; rank < ranks->size; rank++)
        total += aligned(all[rank].ranks.out[ranks->rank].size);
    if (!BRINE_RESERVE(self->inbox, total))
        return abandon(self->world, "out of memory");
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
    thread_rank *self = (thread_rank *)ranks;
    if (!barrier(self->world, ranks->size))
        return false;
    bool ok = collect(self);
    finish_copying(self->world);
    return ok;
}

static void *work(void *user) {
    thread_rank *self = user;
    BRINE_USE_LOCALE(self->world->locale);
    brine_error error = {""};
    if (!self->world->job(&self->ranks, self->world->user, &error))
        abandon(self->world, error.message);
    return NULL;
}

static bool start_rank(thread_rank *self, world *world, brine_arena *arena, int rank, int size) {
    brine_bytes *messages = brine_arena_allocate(arena, 2 * (size_t)size, sizeof *messages);
    int32_t *cuts = brine_arena_allocate(arena, (size_t)size + 1, sizeof *cuts);
    if (!messages || !cuts)
        return false;
    *self = (thread_rank){{rank, size, transport, messages, messages + size, cuts}, world};
    brine_communicator_start(&self->ranks);
    return true;
}

static bool start_thread(thread_rank *self) {
    int cause = pthread_create(&self->thread, NULL, work, self);
    if (!cause)
        return true;
    brine_error error;
    brine_fail(&error,
               "cannot start a thread for each of %d partitions: %s (ask for fewer, or raise the "
               "limit on processes or memory)",
               self->ranks.size, strerror(cause));
    return abandon(self->world, error.message);
}

static void run_threads(world *world, int size) {
    thread_rank *threads = world->threads;
    int started = 1;
    while (started < size && start_thread(&threads[started]))
        started++;
    if (started == size)
        work(threads);
    for (int rank = 1; rank < started; rank++)
        pthread_join(threads[rank].thread, NULL);
    for (int rank = 0; rank < size; rank++)
        free(threads[rank].inbox.items);
}

bool brine_run_ranks(int size, brine_rank_job *job, void *user, brine_error *error) {
    brine_arena arena = {0};
    world world = {job,
                   user,
                   error,
                   brine_arena_allocate(&arena, (size_t)size, sizeof(thread_rank)),
                   PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_COND_INITIALIZER,
                   .locale = brine_locale_now()};
    bool ok = world.threads;
    for (int rank = 0; ok && rank < size; rank++)
        ok = start_rank(&world.threads[rank], &world, &arena, rank, size);
    if (ok)
        run_threads(&world, size);
    brine_arena_release(&arena);
    return ok ? !world.abandoned : brine_fail_memory(error);
}
