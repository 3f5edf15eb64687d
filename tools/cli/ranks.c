#include "tools/cli/ranks.h"

#include "brine_node.h"

#ifndef BRINE_HAS_MPI

bool cli_ranks_join(const brine_transport **ranks, int *threads, brine_error *error) {
    *ranks = NULL;
    *threads = 0;
    return cli_ranks_launched() <= 1 ||
           brine_fail(error, "this brine was built without MPI: build it with -Dmpi=enabled");
}

bool cli_ranks_leave(const brine_transport *ranks, bool ok, brine_error *error) {
    return ok;
}

#else

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define GIVES_UP UINT64_MAX
#define PATIENCE 0.05 /* seconds that a rank waits awake */

enum {
    NOTE = 56,      /* bytes that fit in an envelope */
    PIECE = 1 << 30 /* bytes in a message, since MPI counts in ints */
};

/* Every rank sends one to each. So a sum takes one round, and a rank can give up at any. */
typedef struct envelope {
    char note[NOTE];
    uint64_t size;
} envelope;

typedef struct world {
    brine_transport transport;
    envelope sent[BRINE_MAX_RANKS], received[BRINE_MAX_RANKS];
    char *inbox;
    MPI_Request *requests;
    size_t inbox_room, request_room, request_count;
    int culprit; /* the first rank that gave up, or -1 */
} world;

/* The others are in the midst of an exchange, so they cannot be told. */
static void require_memory(bool has_it) {
    if (has_it)
        return;
    fputs("out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* `room` and `wanted` count items. */
static void *grow(void *items, size_t *room, size_t wanted, size_t item_size) {
    if (wanted <= *room)
        return items;
    *room = wanted + wanted / 2;
    void *grown = realloc(items, *room * item_size);
    require_memory(grown);
    return grown;
}

static MPI_Request *add_request(world *self) {
    self->requests =
        grow(self->requests, &self->request_room, self->request_count + 1, sizeof(MPI_Request));
    return &self->requests[self->request_count++];
}

/* MPI's own waiting spins, which starves ranks that share a core, and one that works alone. */
static void await_requests(world *self) {
    double started = MPI_Wtime();
    for (int is_done = 0;;) {
        MPI_Testall((int)self->request_count, self->requests, &is_done, MPI_STATUSES_IGNORE);
        if (is_done)
            break;
        if (MPI_Wtime() - started > PATIENCE)
            usleep(50);
        else
            sched_yield();
    }
    self->request_count = 0;
}

static bool trade_envelopes(world *self) {
    MPI_Ialltoall(self->sent, sizeof(envelope), MPI_BYTE, self->received, sizeof(envelope),
                  MPI_BYTE, MPI_COMM_WORLD, add_request(self));
    await_requests(self);
    for (int rank = self->transport.size; rank-- > 0;)
        self->culprit = self->received[rank].size == GIVES_UP ? rank : self->culprit;
    return self->culprit < 0;
}

static size_t room_for(size_t size) {
    return size > NOTE ? (size + 15) & ~(size_t)15 : 0;
}

static int piece_of(size_t size, size_t start) {
    return size - start < PIECE ? (int)(size - start) : PIECE;
}

static void trade_messages(world *self, const brine_bytes *out, brine_bytes *in) {
    size_t total = 1;
    for (int rank = 0; rank < self->transport.size; rank++)
        total += room_for(self->received[rank].size);
    char *next = self->inbox = grow(self->inbox, &self->inbox_room, total, 1);
    for (int rank = 0; rank < self->transport.size; rank++) {
        size_t size = self->received[rank].size;
        in[rank] = (brine_bytes){size > NOTE ? next : self->received[rank].note, size};
        for (size_t start = 0; size > NOTE && start < size; start += PIECE)
            MPI_Irecv(next + start, piece_of(size, start), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
                      add_request(self));
        next += room_for(size);
    }
    for (int rank = 0; rank < self->transport.size; rank++) {
        brine_bytes message = out[rank];
        for (size_t start = 0; message.size > NOTE && start < message.size; start += PIECE)
            MPI_Isend((const char *)message.data + start, piece_of(message.size, start), MPI_BYTE,
                      rank, 0, MPI_COMM_WORLD, add_request(self));
    }
    await_requests(self);
}

static bool exchange(void *user, const brine_bytes *out, brine_bytes *in) {
    world *self = user;
    for (int rank = 0; rank < self->transport.size; rank++) {
        size_t size = self->sent[rank].size = out[rank].size;
        if (size && size <= NOTE)
            memcpy(self->sent[rank].note, out[rank].data, size);
    }
    if (!trade_envelopes(self))
        return false;
    trade_messages(self, out, in);
    return true;
}

static int share_of_cpus(void) {
    cpu_set_t mask;
    int allowed[CPU_SETSIZE] = {0}, users[CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            allowed[cpu] = CPU_ISSET(cpu, &mask) != 0;
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Allreduce(allowed, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
    return cli_cpu_share(allowed, users, CPU_SETSIZE);
}

bool cli_ranks_join(const brine_transport **ranks, int *threads, brine_error *error) {
    int rank = 0, size = 0, support = 0;
    *ranks = NULL;
    *threads = 0;
    if (cli_ranks_launched() <= 1)
        return true;
    if (cli_ranks_launched() > BRINE_MAX_RANKS)
        return brine_fail(error, "there can be %d ranks at most", BRINE_MAX_RANKS);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (support < MPI_THREAD_SERIALIZED) {
        MPI_Finalize();
        return brine_fail(error, "this MPI was built without support for threads");
    }
    if (size != cli_ranks_launched()) {
        MPI_Finalize();
        return brine_fail(error,
                          "%ld ranks were started, but MPI joins %d: use the mpirun of the "
                          "MPI that brine was built with",
                          cli_ranks_launched(), size);
    }
    world *self = calloc(1, sizeof *self);
    require_memory(self);
    self->transport = (brine_transport){rank, size, exchange, self};
    self->culprit = -1;
    *ranks = &self->transport;
    *threads = share_of_cpus();
    return true;
}

/* Before MPI ends, since the launcher may kill the rest as soon as one has failed. */
bool cli_ranks_leave(const brine_transport *ranks, bool ok, brine_error *error) {
    if (!ranks)
        return ok;
    world *self = ranks->user;
    for (int rank = 0; rank < ranks->size; rank++)
        self->sent[rank].size = ok ? 0 : GIVES_UP;
    if (self->culprit < 0)
        trade_envelopes(self);
    if (self->culprit == ranks->rank)
        fprintf(stderr, ranks->rank ? "%s (on rank %d)\n" : "%s\n", error->message, ranks->rank);
    ok = self->culprit < 0;
    *error->message = '\0';
    fflush(NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    free(self->inbox);
    free(self->requests);
    free(self);
    return ok;
}

#endif
