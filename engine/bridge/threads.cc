// TBB starts its workers on demand, each from the last, and ends the process if one cannot start.
// So a pool first proves with threads of its own that there is room, and then has TBB start them
// all at once. They stay, and serve OpenVDB and Embree too.
#include "engine/bridge/threads.h"

#include "engine/base/c_locale.h"
#include "engine/base/cgroup.h"
#include "engine/base/error.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <memory>
#include <mutex>
#include <optional>
#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <thread>
#include <unistd.h>
#include <vector>

struct brine_pool {
    int threads;
    std::optional<tbb::global_control> limit; // which outlasts the arena
    tbb::task_arena arena;
};

namespace {

using tbb::global_control;

// What a worker allocates for itself as it starts.
constexpr size_t worker_heap = 4 << 20;

// The pool's, a loader's, that of a loader within it, and Embree's.
constexpr int overlapping_arenas = 4;

struct Trial {
    std::mutex *gate;
    pthread_t thread;
    pid_t id;
};

void *pass_gate(void *user) {
    auto *trial = static_cast<Trial *>(user);
    trial->id = gettid();
    const std::lock_guard<std::mutex> passing(*trial->gate);
    return nullptr;
}

// The kernel counts a thread against the limits for a moment after it has been joined.
void await_end(const Trial &trial) {
    pthread_join(trial.thread, nullptr);
    while (tgkill(getpid(), trial.id, 0) == 0)
        std::this_thread::yield();
}

// Gives 0 if so many workers can run at once, or else the cause as an errno.
int try_threads(int count) {
    std::mutex gate;
    std::vector<Trial> trials(count, Trial{&gate});
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(
        &attributes, global_control::active_value(global_control::thread_stack_size) + worker_heap);
    int cause = 0, started = 0;
    gate.lock();
    while (started < count && !(cause = pthread_create(&trials[started].thread, &attributes,
                                                       pass_gate, &trials[started])))
        started++;
    gate.unlock();
    std::for_each(trials.begin(), trials.begin() + started, await_end);
    pthread_attr_destroy(&attributes);
    return cause;
}

// Each task waits for the others, but not for long: workers that the host keeps busy never come.
void start_workers(tbb::task_arena &arena, int threads) {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::milliseconds(100);
    std::atomic<int> arrived{0};
    const auto meet = [&](int) {
        for (arrived++; arrived < threads && Clock::now() < deadline;)
            std::this_thread::yield();
    };
    arena.execute([&] { tbb::parallel_for(0, threads, 1, meet, tbb::simple_partitioner()); });
}

brine_pool *create(int threads, brine_error *error) {
    const int cores = tbb::info::default_concurrency(); // those in the affinity mask
    if (threads == 0)
        threads = static_cast<int>(std::min<double>(cores, std::ceil(brine_cgroup_cpus(""))));
    // TBB prints a warning if an arena asks for more threads than there are cores.
    const int places = std::min(threads, cores);
    const int running = static_cast<int>(std::min<size_t>(
        places, global_control::active_value(global_control::max_allowed_parallelism)));
    std::unique_ptr<brine_pool> pool(new brine_pool{threads, {}, tbb::task_arena(places)});
    pool->arena.initialize();
    if (const int cause = try_threads(running - 1)) {
        brine_fail(error,
                   "cannot start %d threads: %s (ask for fewer, or raise the limit on processes or "
                   "memory)",
                   running, strerror(cause));
        return nullptr;
    }
    // With fewer threads than cores, arenas that overlap draw more workers. If there is no room
    // for those, nothing else in the process can safely have them either.
    if (places < cores && try_threads(std::min(overlapping_arenas * (places - 1), cores - 1)) &&
        !brine_pool_own_process(pool.get(), error))
        return nullptr;
    start_workers(pool->arena, running);
    return pool.release();
}

} // namespace

brine_pool *brine_pool_create(int threads, brine_error *error) {
    try {
        return create(threads, error);
    } catch (const std::bad_alloc &) {
        brine_fail_memory(error);
    } catch (const std::exception &exception) {
        brine_fail(error, "cannot start threads: %s", exception.what());
    }
    return nullptr;
}

void brine_pool_destroy(brine_pool *pool) {
    delete pool;
}

int brine_pool_threads(const brine_pool *pool) {
    return pool->threads;
}

void brine_pool_run(brine_pool *pool, size_t count, brine_task *task, void *user) {
    std::atomic<size_t> next{0};
    const brine_locale locale = brine_locale_now();
    const auto work = [&](int worker) {
        BRINE_USE_LOCALE(locale);
        for (size_t index = next++; index < count; index = next++)
            task(user, index, worker);
    };
    const int workers = static_cast<int>(std::min<size_t>(pool->threads, count));
    try {
        // An arena is entered even for one worker, to confine libraries that use TBB themselves.
        // Callers do not share an arena of one, since TBB would start a thread for those that wait.
        if (pool->arena.max_concurrency() > 1)
            pool->arena.execute([&] { tbb::parallel_for(0, workers, work); });
        else if (tbb::this_task_arena::max_concurrency() > 1)
            tbb::task_arena(1).execute([&] { work(0); });
        else
            work(0);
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

bool brine_pool_own_process(brine_pool *pool, brine_error *error) {
    try {
        pool->limit.emplace(global_control::max_allowed_parallelism, pool->arena.max_concurrency());
        return true;
    } catch (const std::bad_alloc &) {
        return brine_fail_memory(error);
    }
}
