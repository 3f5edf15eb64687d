// Whole runs of the liquid: beside the release, Blender, and itself.
#include "tests/bench/bench.hh"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <sys/resource.h>

namespace {

constexpr int dam_frames = 36;

// A column of 0.8 by 2 by 1.2 m, in a 2 m cube.
std::string dam(const std::string &parameters) {
    return "b.liquid { domain = b.box { size = 2, center = 1 }, initial = b.box { "
           "size = { 1.6, 4, 2.4 }, center = { 0, 1, 0 } }, " +
           parameters + " }";
}

// The quickest run of each. They take turns, so that a busy spell slows both.
std::pair<Simulated, Simulated> race(const Simulation &one, const Simulation &other, int rounds) {
    Simulated best[] = {{INFINITY}, {INFINITY}};
    for (int turn = 0; turn < 2 * rounds; turn++) {
        const Simulated run = simulate(turn % 2 ? other : one);
        if (run.seconds < best[turn % 2].seconds)
            best[turn % 2] = run;
    }
    return {best[0], best[1]};
}

// The greatest difference on any frame, as a share of the second's greatest value.
double difference(const Simulated &ours, const Simulated &theirs, const char *statistic) {
    double most = 0, size = 0;
    for (size_t i = 0; i < theirs.rows.size(); i++) {
        const double expected = theirs.rows[i].at(statistic);
        most = std::max(most, std::abs(ours.rows.at(i).at(statistic) - expected));
        size = std::max(size, expected);
    }
    return most / size;
}

// How far along x the last simulation's water has run, 10 cm above the floor at z = 0.6 m.
double front_on(const std::string &graph, int frame) {
    return std::stod(output_of(
        "awk 'BEGIN { for (x = 0.005; x < 2; x += 0.01) print x, 0.1, 0.6 }' | "
        "build-bench/brine sample " +
            graph + " --cache " + scratch_path("cache") + " --frame " + std::to_string(frame) +
            " | awk '$NF < 0 { front = NR / 100 } END { print \"front\", front }'",
        "front "));
}

} // namespace

void bench_dam_shot(const std::string &name) {
    const std::string graph = graph_of("return " + dam("voxel = 2 / 64"));
    const auto [ours, theirs] = race({graph, dam_frames, 1}, {graph, dam_frames, 1, 1, release}, 3);
    const double apart = difference(ours, theirs, "kinetic_energy");
    std::fprintf(stderr, "%s: %.2f and %.2f substeps a frame; kinetic energy within %.1f%%\n",
                 name.c_str(), ours.mean_step().at("substeps"), theirs.mean_step().at("substeps"),
                 100 * apart);
    if (!(apart < 0.1))
        throw std::runtime_error(name + ": the two have different kinetic energies");
    report(name, "the release", ours.seconds, theirs.seconds);
}

// Each runs its own template. The release's has no frames in which the wake settles.
void bench_boat_shot(const std::string &name) {
    const auto [ours, theirs] =
        race({"templates/boat_wake.lua --set settle=0 --set trail=0", 72, 2},
             {"build-release/templates/boat_wake.lua", 72, 2, 1, release}, 1);
    report(name, "the release", ours.seconds, theirs.seconds);
    report("boat_bytes", "the release in MB", ours.bytes / 1e6, theirs.bytes / 1e6);
}

// The peer's colliders are keyed on every frame to where the bodies went, so both stir the same
// water.
void bench_bodies(const std::string &name) {
    const std::string graph = scratch_path("bodies.lua");
    std::filesystem::copy_file("tests/bench/bodies.lua", graph);
    const Simulation coupled{graph, 48, 2}, keyed{graph + " --set keys=body_keys", 48, 2};
    output_of("build-bench/brine run tests/bench/body_keys.lua --cache " + scratch_path("cache") +
                  " " + graph + " 48 > " + scratch_path("body_keys.lua") + " && echo done",
              "done");
    const auto [ours, theirs] = race(coupled, keyed, 2);
    const double apart = difference(ours, theirs, "kinetic_energy");
    std::fprintf(stderr,
                 "%s: %.2f and %.2f substeps, %.0f and %.0f iterations a frame; kinetic energy "
                 "within %.0f%%\n",
                 name.c_str(), ours.mean_step().at("substeps"), theirs.mean_step().at("substeps"),
                 ours.mean_step().at("pressure_iterations"),
                 theirs.mean_step().at("pressure_iterations"), 100 * apart);
    if (!(apart < 0.3))
        throw std::runtime_error(name + ": the two have different kinetic energies");
    report(name, "moving colliders", ours.seconds, theirs.seconds);
}

// The voxel doubles at 1.6, 3.2 and 6.4 m from the ball's path.
void bench_adaptive(const std::string &name) {
    const std::string graph = graph_of(
        "local p, keys = b.position(), {} for i, y in ipairs { 0.6, -1.4, -2.4, -2.8, -3 } do "
        "keys[i] = { time = (i - 1) / 4, translate = { 0, y, 0 } } end "
        "return b.liquid { initial = b.plane {}, domain = b.box { size = 12, center = { 0, 2, 0 } "
        "}, collider = b.sphere { radius = 0.5 }:transform { keys = keys }, voxel = 0.04, "
        "max_voxel = b.option('most', 0.32), refine = 0.05 * b.length(b.vector(p.x, 0, p.z)) }");
    const auto [ours, theirs] = race({graph, 24, 2}, {graph + " --set most=0.04", 24, 2}, 1);
    const double apart = difference(ours, theirs, "kinetic_energy");
    std::fprintf(stderr, "%s: %.2f and %.2f substeps a frame; kinetic energy within %.0f%%\n",
                 name.c_str(), ours.mean_step().at("substeps"), theirs.mean_step().at("substeps"),
                 100 * apart);
    if (!(apart < 0.15))
        throw std::runtime_error(name + ": the two have different kinetic energies");
    report(name, "4 cm everywhere", ours.seconds, theirs.seconds);
    report("adaptive_memory", "4 cm everywhere in MB", ours.rows.back().at("peak_bytes") / 1e6,
           theirs.rows.back().at("peak_bytes") / 1e6);
}

// Blender's first frame has had a frame's gravity already, so it is Brine's second.
void bench_flip_step(const std::string &name) {
    const std::string graph = graph_of("return " + dam("voxel = 2 / 128"));
    const Simulated ours = simulate({graph, dam_frames + 1, 1});
    std::istringstream theirs(blender_output(
        "blender_dam.py", std::to_string(dam_frames) + " " + scratch_path("blender"), 1));
    double seconds = NAN, apart = 0, front = NAN;
    theirs >> seconds;
    for (int frame = 2; theirs >> front; frame++) {
        const double own = front_on(graph, frame);
        std::fprintf(stderr, "%s: fronts at %.2f and %.2f m\n", name.c_str(), own, front);
        apart = std::max(apart, std::abs(own - front));
    }
    std::fprintf(stderr, "%s: %.2f substeps a frame\n", name.c_str(),
                 ours.mean_step().at("substeps"));
    report(name, "Blender Mantaflow", ours.seconds / dam_frames, seconds / dam_frames);
    if (!(apart < 0.15 && front > 1.9))
        throw std::runtime_error(name + ": the fronts differ by " + std::to_string(apart) + " m");
}

// The time of each run's start, which is mostly MPI's own, is left out.
void bench_mpi(const std::string &name) {
    const std::string graph = graph_of("return " + dam("voxel = 2 / 128, max_substeps = 1"));
    const auto [two, one] = race({graph, 13, 1, 2}, {graph, 13, 1, 1}, 3);
    const Statistics step = two.mean_step();
    std::fprintf(stderr, "%s: a rank sends %.3g MB in %.0f exchanges a step\n", name.c_str(),
                 step.at("sent_bytes") / 1e6, step.at("exchanges"));
    report(name, "one rank", step.at("seconds"), one.mean_step().at("seconds"));
}

// A step's time is the difference between whole runs, so that it includes background writing.
void bench_flip_scale(const std::string &name) {
    constexpr int steps = 8;
    double seconds[2], particles[2];
    for (int large = 0; large < 2; large++) {
        // Every cell has eight particles, and the column is 1.92 m^3.
        const double voxel = std::cbrt(8 * 1.92 / (large ? 1e7 : 1e6));
        const std::string graph = graph_of(
            "return " + dam("narrow_band = false, max_substeps = 1, gravity = { 0, -1, 0 }, "
                            "voxel = " +
                            std::to_string(voxel)));
        const auto [longer, shorter] = race({graph, steps + 2, 2}, {graph, 2, 2}, 2);
        seconds[large] = (longer.seconds - shorter.seconds) / steps;
        particles[large] = longer.mean_step().at("particles");
    }
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::fprintf(stderr, "%s: %.3g and %.3g particles, %.0f bytes each at the peak\n", name.c_str(),
                 particles[0], particles[1],
                 1024.0 * static_cast<double>(usage.ru_maxrss) / particles[1]);
    report(name, "ten steps of a tenth the size", seconds[1], 10 * seconds[0]);
}
