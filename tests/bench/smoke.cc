// A plume in a steady flow, on particles and on a dense grid of 512^3.
#include "tests/bench/bench.hh"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace {

constexpr int side = 512, detail = 8, coarse = side / detail + 1, steps = 8;
constexpr float voxel = 1.0F / side, step = 1.0F / 24;

const std::string flow =
    "(b.curl_noise { size = 0.25, amplitude = 0.02 } + b.vector { 0, 0.1, 0 })";
const std::string plume = "b.capsule { from = { 0.5, 0.1, 0.5 }, to = { 0.5, 0.75, 0.5 }, "
                          "radius = 0.06 }:mask {}";

// In voxels a step, at the corners of the coarse cells.
using Moves = std::array<std::vector<float>, 3>;

Moves sample_moves() {
    Points corners;
    for (int i = 0; i < coarse * coarse * coarse; i++)
        corners.add(i / (coarse * coarse) * detail * voxel, i / coarse % coarse * detail * voxel,
                    i % coarse * detail * voxel);
    Moves moves;
    for (size_t axis = 0; axis < 3; axis++) {
        moves[axis].resize(corners.size());
        Field("local b = require 'brine' return " + flow + "." + "xyz"[axis])
            .sample(corners, moves[axis]);
        for (float &move : moves[axis])
            move *= step / voxel;
    }
    return moves;
}

float mix(float a, float b, float share) {
    return a + (b - a) * share;
}

// Where a row's voxels come from, along one axis.
void trace_row(const std::vector<float> &moves, int axis, int x, int y, float *from) {
    const float *corner = &moves[static_cast<size_t>(x / detail * coarse + y / detail) * coarse];
    const float across = (static_cast<float>(x % detail) + 0.5F) / detail,
                up = (static_cast<float>(y % detail) + 0.5F) / detail;
    float row[coarse];
    for (int z = 0; z < coarse; z++)
        row[z] =
            mix(mix(corner[z], corner[z + coarse], up),
                mix(corner[z + coarse * coarse], corner[z + coarse * coarse + coarse], up), across);
    for (int z = 0; z < coarse - 1; z++) {
#pragma omp simd
        for (int k = 0; k < detail; k++)
            from[z * detail + k] =
                std::clamp(static_cast<float>(axis == 0   ? x
                                              : axis == 1 ? y
                                                          : z * detail + k) -
                               mix(row[z], row[z + 1], (static_cast<float>(k) + 0.5F) / detail),
                           0.0F, side - 1.001F);
    }
}

void advect_row(const Moves &moves, const float *__restrict old, int x, int y,
                float *__restrict row) {
    float from[3][side];
    for (int axis = 0; axis < 3; axis++)
        trace_row(moves[static_cast<size_t>(axis)], axis, x, y, from[axis]);
#pragma omp simd
    for (int z = 0; z < side; z++) {
        const int i = static_cast<int>(from[0][z]), j = static_cast<int>(from[1][z]),
                  k = static_cast<int>(from[2][z]), at = (i * side + j) * side + k;
        const float up = from[1][z] - static_cast<float>(j),
                    deep = from[2][z] - static_cast<float>(k);
        const auto slice = [&](int start) {
            return mix(mix(old[start], old[start + 1], deep),
                       mix(old[start + side], old[start + side + 1], deep), up);
        };
        row[z] = mix(slice(at), slice(at + side * side), from[0][z] - static_cast<float>(i));
    }
}

std::vector<float> dense_plume() {
    std::vector<float> cells(size_t{side} * side * side);
    for (size_t i = 0; i < cells.size(); i++) {
        const auto place = [&](size_t stride) {
            return (static_cast<float>(i / stride % side) + 0.5F) * voxel;
        };
        const float x = place(size_t{side} * side) - 0.5F, z = place(1) - 0.5F;
        const float y = place(side) - std::clamp(place(side), 0.1F, 0.75F);
        cells[i] = x * x + y * y + z * z < 0.06F * 0.06F ? 1 : 0;
    }
    return cells;
}

} // namespace

void bench_smoke_advect(const std::string &name) {
    Statistics mean = mean_step("return b.smoke { initial = " + plume + ", flow = " + flow +
                                    ", voxel = 1 / 64, detail = 8 }",
                                steps);
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 2);
    const Moves moves = sample_moves();
    std::vector<float> cells = dense_plume(), next(cells.size());
    const double theirs = best_seconds([&] {
        tbb::parallel_for(0, side * side, [&](int row) {
            advect_row(moves, cells.data(), row / side, row % side,
                       &next[static_cast<size_t>(row) * side]);
        });
        cells.swap(next);
    });
    double mass = 0;
    for (const float density : cells)
        mass += density * std::pow(voxel, 3);
    if (!(std::abs(mass / mean["mass"] - 1) < 0.02))
        throw std::runtime_error(name + ": the two have different masses of smoke");
    std::fprintf(
        stderr,
        "%s: %.2g%% occupied, %.0f particles; trace %.2g s, effects %.2g s, advect %.2g s, "
        "splat %.2g s\n",
        name.c_str(), 100 * mean["voxels"] / static_cast<double>(cells.size()), mean["particles"],
        mean["trace_seconds"], mean["effects_seconds"], mean["advect_seconds"],
        mean["splat_seconds"]);
    report(name, "dense semi-Lagrangian",
           (mean["trace_seconds"] + mean["effects_seconds"] + mean["advect_seconds"] +
            mean["splat_seconds"]) /
               mean["substeps"],
           theirs);
}
