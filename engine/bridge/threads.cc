#include "engine/bridge/threads.h"

#include <algorithm>
#include <atomic>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

struct brine_pool {
    int threads;
    tbb::task_arena arena;
};

brine_pool *brine_pool_create(int threads) {
    try {
        // TBB prints a warning if an arena asks for more threads than there are cores.
        const int cores = tbb::info::default_concurrency();
        const int workers = threads > 0 ? threads : cores;
        return new brine_pool{workers, tbb::task_arena(std::min(workers, cores))};
    } catch (...) {
        return nullptr;
    }
}

void brine_pool_destroy(brine_pool *pool) {
    delete pool;
}

int brine_pool_threads(const brine_pool *pool) {
    return pool->threads;
}

void brine_pool_run(brine_pool *pool, size_t count, brine_task *task, void *user) {
    std::atomic<size_t> next{0};
    const auto work = [&](int worker) {
        for (size_t index = next++; index < count; index = next++)
            task(user, index, worker);
    };
    const int workers = static_cast<int>(std::min<size_t>(pool->threads, count));
    try {
        // The arena is entered even for one worker, to confine libraries that use TBB themselves.
        pool->arena.execute([&] { tbb::parallel_for(0, workers, work); });
    } catch (...) {
        work(0); // TBB ran out of resources; tasks are C, and do not throw
    }
}

// In an arena of its own: jobs may wait for each other, so they cannot wait for the pool's places.
void brine_pool_confine(const brine_pool *pool, void (*job)(void *user), void *user) {
    try {
        tbb::task_arena(pool->arena.max_concurrency()).execute([&] { job(user); });
    } catch (...) {
        job(user); // TBB ran out of resources; jobs are C, and do not throw
    }
}
