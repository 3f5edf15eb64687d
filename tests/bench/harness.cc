#include "tests/bench/bench.hh"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

namespace {

constexpr int rounds = 5;

template <typename Handle>
Owned<Handle> own(Handle *handle, void (*destroy)(Handle *), const brine_error &error) {
    if (!handle)
        throw std::runtime_error(error.message);
    return {handle, destroy};
}

std::filesystem::path scratch_folder() {
    return std::filesystem::temp_directory_path() / ("brine-bench-" + std::to_string(getpid()));
}

double seconds_for(const std::function<void()> &run) {
    const auto start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

constexpr char here_flag[] = "--here";

int run_here(const Case &c) {
    int status = 0;
    try {
        c.run(c.name);
    } catch (const std::exception &exception) {
        std::fprintf(stderr, "%s\n", exception.what());
        status = 1;
    }
    std::error_code ignored;
    std::filesystem::remove_all(scratch_folder(), ignored);
    return status;
}

// In a process of its own, so that it meets no other case's files or peak of memory.
bool run_apart(const Case &c) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0)
        _exit(execl("/proc/self/exe", "bench", here_flag, c.name, nullptr));
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
        return true;
    std::fprintf(stderr, "%s failed\n", c.name);
    return false;
}

} // namespace

Field::Field(const std::string &script, int threads, bool true_distance, brine_device device)
    : context(nullptr, nullptr), graph(nullptr, nullptr), program(nullptr, nullptr),
      snapshot(nullptr, nullptr) {
    brine_error error{};
    brine_context_options options = brine_context_defaults();
    options.threads = threads;
    options.device = device;
    if (threads)
        options.cache_bytes = 0;
    const brine_request request{nullptr, false, true_distance};
    const std::string whole = "local b = require 'brine'\n" + script;
    context = own(brine_context_create(&options, &error), brine_context_destroy, error);
    graph = own(brine_graph_load_text(context.get(), whole.c_str(),
                                      scratch_path("bench.lua").c_str(), nullptr, &error),
                brine_graph_destroy, error);
    program =
        own(brine_program_compile(graph.get(), &request, 1, &error), brine_program_destroy, error);
    snapshot =
        own(brine_snapshot_create(program.get(), nullptr, &error), brine_snapshot_destroy, error);
    for (int i = 0; brine_program_kind(program.get(), 0) != BRINE_GEOMETRY && i < rounds * threads;
         i++)
        samplers.push_back(
            own(brine_sampler_create(snapshot.get(), &error), brine_sampler_destroy, error));
}

brine_sampler *Field::sampler() const {
    return samplers.at(samplers_used++).get();
}

void Field::sample(const Points &points, std::vector<float> &values) const {
    brine_error error{};
    const brine_batch batch = points.batch(0, points.size());
    const brine_result result{values.data(), nullptr};
    if (!brine_sample(sampler(), &batch, &result, &error))
        throw std::runtime_error(error.message);
}

Prepared::Prepared(const Field &field, const char *output)
    : program(nullptr, nullptr), snapshot(nullptr, nullptr) {
    brine_error error{};
    const brine_request request{output};
    program = own(brine_program_compile(field.graph.get(), &request, 1, &error),
                  brine_program_destroy, error);
    snapshot =
        own(brine_snapshot_create(program.get(), nullptr, &error), brine_snapshot_destroy, error);
}

double best_seconds(const std::function<void()> &run, int runs) {
    double best = INFINITY;
    for (int round = 0; round < runs; round++)
        best = std::min(best, seconds_for(run));
    return best;
}

void report(const std::string &name, const std::string &peer_name, double ours, double theirs) {
    std::printf("%s,%s,%.5f,%.5f,%.2f\n", name.c_str(), peer_name.c_str(), ours, theirs,
                theirs / ours);
    std::fflush(stdout);
}

void compare(const std::string &name, const std::string &peer_name, size_t count, const Run &brine,
             const Run &peer, double tolerance) {
    std::vector<float> ours(count, NAN), theirs(count, NAN);
    double our_best = INFINITY, their_best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        our_best = std::min(our_best, seconds_for([&] { brine(ours); }));
        their_best = std::min(their_best, seconds_for([&] { peer(theirs); }));
    }
    for (size_t i = 0; i < count; i++)
        if (!(std::abs(ours[i] - theirs[i]) <= tolerance))
            throw std::runtime_error(name + ": sample " + std::to_string(i) + " is " +
                                     std::to_string(ours[i]) + ", but " +
                                     std::to_string(theirs[i]) + " from the peer");
    report(name, peer_name, our_best, their_best);
}

std::string scratch_path(const std::string &name) {
    std::filesystem::create_directories(scratch_folder());
    return scratch_folder() / name;
}

std::string output_of(const std::string &command, const std::string &start) {
    const std::unique_ptr<FILE, int (*)(FILE *)> output(popen(command.c_str(), "r"), pclose);
    std::string found;
    for (char line[1024]; output && std::fgets(line, sizeof line, output.get());)
        if (std::string(line).rfind(start, 0) == 0)
            found = line + start.size();
    if (found.empty())
        throw std::runtime_error("no result came from: " + command);
    return found;
}

std::string blender_output(const std::string &script, const std::string &arguments, int threads) {
    return output_of("blender --background --factory-startup --threads " + std::to_string(threads) +
                         " --python tests/bench/" + script + " -- " + arguments,
                     "seconds ");
}

int main(int count, char **arguments) {
    const std::vector<std::string> names(arguments + 1, arguments + count);
    for (const Case &c : cases)
        if (names == std::vector<std::string>{here_flag, c.name})
            return run_here(c);
    for (const std::string &name : names)
        if (std::none_of(cases.begin(), cases.end(),
                         [&](const Case &c) { return name == c.name; })) {
            std::fprintf(stderr, "there is no case '%s'\n", name.c_str());
            return 1;
        }
    std::puts("case,peer,brine_seconds,peer_seconds,speedup");
    bool ok = true;
    for (const Case &c : cases)
        if (names.empty() || std::count(names.begin(), names.end(), c.name))
            ok &= run_apart(c);
    return ok ? 0 : 1;
}
