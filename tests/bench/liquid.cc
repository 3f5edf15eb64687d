// Whole steps of the liquid.
#include "tests/bench/bench.hh"

#include <cmath>
#include <cstdio>
#include <sys/resource.h>

namespace {

// The column of the dam break, in its 2 m cube.
Steps break_dam(const std::string &parameters, int steps, int threads, int ranks = 1) {
    return mean_step("return b.liquid { domain = b.box { size = 2, center = 1 }, initial = b.box { "
                     "size = { 1.6, 4, 2.4 }, center = { 0, 1, 0 } }, max_substeps = 1, " +
                         parameters + " }",
                     steps, threads, ranks);
}

// Every cell has eight particles, and the column is 1.92 m^3.
Steps break_dam_of(double particles) {
    return break_dam("narrow_band = false, gravity = { 0, -1, 0 }, voxel = " +
                         std::to_string(std::cbrt(8 * 1.92 / particles)),
                     3, 2);
}

double solving_seconds(const Steps &steps) {
    return steps.at("seconds") - steps.at("write_seconds");
}

} // namespace

// Half a second: the column falls, and runs up the far wall.
void bench_flip_step(const std::string &name) {
    constexpr int steps = 12;
    double ours = INFINITY;
    for (int round = 0; round < 3; round++)
        ours = std::min(ours, break_dam("voxel = 2 / 128", steps, 1).at("seconds"));
    const auto bake = [](int frames) {
        const std::string count = std::to_string(frames);
        return blender_seconds("blender_dam.py", count + " " + scratch_path("blender" + count), 1);
    };
    report(name, "Blender Mantaflow", ours, (bake(steps + 1) - bake(1)) / steps);
}

void bench_mpi(const std::string &name) {
    double seconds[] = {INFINITY, INFINITY};
    Steps last;
    for (int round = 0; round < 6; round++) {
        last = break_dam("voxel = 2 / 128", 12, 1, 1 + round % 2);
        seconds[round % 2] = std::min(seconds[round % 2], last.at("seconds"));
    }
    std::fprintf(stderr, "%s: a rank sends %.3g MB in %.0f exchanges a step\n", name.c_str(),
                 last.at("sent_bytes") / 1e6, last.at("exchanges"));
    report(name, "one rank", seconds[1], seconds[0]);
}

void bench_flip_scale(const std::string &name) {
    const Steps small = break_dam_of(1e6), large = break_dam_of(1e7);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::fprintf(stderr, "%s: %.3g and %.3g particles, %.0f bytes each at the peak\n", name.c_str(),
                 small.at("particles"), large.at("particles"),
                 1024.0 * static_cast<double>(usage.ru_maxrss) / large.at("particles"));
    std::fprintf(stderr, "%s: %.3g and %.3g s without writing the frame\n", name.c_str(),
                 solving_seconds(small), solving_seconds(large));
    report(name, "ten steps of a tenth the size", large.at("seconds"), 10 * small.at("seconds"));
}
