// What the benchmark cases share. Brine is driven through brine.h, as a host drives it.
#pragma once

#include "brine.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Case {
    const char *name;
    void (*run)(const std::string &name);
};

extern const std::vector<Case> cases; // each program has its own

struct Points {
    std::vector<double> x, y, z;
    std::vector<float> width; // may be empty

    void add(double px, double py, double pz) {
        x.push_back(px);
        y.push_back(py);
        z.push_back(pz);
    }

    size_t size() const {
        return x.size();
    }

    brine_batch batch(size_t first, size_t count) const {
        return {count,  &x[first], &y[first], &z[first], width.empty() ? nullptr : &width[first],
                nullptr};
    }
};

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle *)>;

// A script's first output, ready to sample. Failures throw. With 0 threads it has them all, and
// keeps loaded data in its cache.
struct Field {
    explicit Field(const std::string &script, int threads = 1, bool true_distance = false,
                   brine_device device = BRINE_DEVICE_CPU);

    // One that has not been used, so that nothing is left pruned from an earlier run.
    brine_sampler *sampler() const;
    void sample(const Points &points, std::vector<float> &values) const;

    Owned<brine_context> context;
    Owned<brine_graph> graph;
    Owned<brine_program> program;
    Owned<brine_snapshot> snapshot;
    std::vector<Owned<brine_sampler>> samplers; // made beforehand: one for each thread and round
    mutable size_t samplers_used = 0;
};

using Run = std::function<void(std::vector<float> &values)>;

// Another of a field's outputs. Only what the field itself holds is in the cache, so this is made
// anew.
struct Prepared {
    Prepared(const Field &field, const char *output);

    Owned<brine_program> program;
    Owned<brine_snapshot> snapshot;
};

double best_seconds(const std::function<void()> &run, int runs = 5);
void report(const std::string &name, const std::string &peer_name, double ours, double theirs);

// Runs the two in turn, five times, checks that they agree, and prints their best times.
void compare(const std::string &name, const std::string &peer_name, size_t count, const Run &brine,
             const Run &peer, double tolerance);

// A file's path in a folder that is removed at exit.
std::string scratch_path(const std::string &name);

// Runs a command to its end, and gives the rest of the line that it printed with this start.
std::string output_of(const std::string &command, const std::string &start);
// The time that a script in tests/bench prints, and what follows it on the line.
std::string blender_output(const std::string &script, const std::string &arguments, int threads);

using Statistics = std::map<std::string, double>;

constexpr char release[] = "build-release/build/brine"; // tools/bench makes it

struct Simulation {
    std::string graph; // a path, and any flags for it
    int frames, threads, ranks = 1;
    std::string program = "build-bench/brine";
};

struct Simulated {
    double seconds, bytes = 0; // of the whole process, and of its cache
    std::vector<Statistics> rows = {};

    // The mean of each statistic after the first frame.
    Statistics mean_step() const;
};

// Saves a script, and gives its path.
std::string graph_of(const std::string &script);
// Runs `brine sim` into an empty cache, scratch_path("cache").
Simulated simulate(const Simulation &job);
// On two threads.
Statistics mean_step(const std::string &script, int steps);

// Writes the files of the render graph, and gives a script that leaves it in `rippled`.
std::string render_graph_script();
// Near its surface, in tiles of 16 by 16.
Points render_graph_samples();

void bench_meshing(const std::string &name);
void bench_surfacing(const std::string &name);
void bench_surface_scale(const std::string &name);
void bench_vdb(const std::string &name);
void bench_vdb_memory(const std::string &name);
void bench_csg(const std::string &name);
void bench_ocean_frame(const std::string &name);
void bench_ocean_preview(const std::string &name);
void bench_render_graph(const std::string &name);
void bench_primary_rays(const std::string &name);
void bench_picture(const std::string &name);
void bench_flipbook(const std::string &name);
void bench_pressure(const std::string &name);
void bench_dam_shot(const std::string &name);
void bench_boat_shot(const std::string &name);
void bench_bodies(const std::string &name);
void bench_adaptive(const std::string &name);
void bench_shore(const std::string &name);
void bench_wake(const std::string &name);
void bench_flip_step(const std::string &name);
void bench_mpi(const std::string &name);
void bench_flip_scale(const std::string &name);
void bench_whitewater(const std::string &name);
void bench_wave_curves(const std::string &name);
void bench_smoke_advect(const std::string &name);
void bench_soap(const std::string &name);
void bench_wetness(const std::string &name);
