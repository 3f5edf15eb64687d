// First hits of the demo's camera rays, on one core. There is no open peer for a lazy graph.
#include "tests/bench/bench.hh"

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

namespace {

constexpr int width = 960, height = 540, tile = 12, per_pixel = 16;
const double pixel_angle = 2 * std::tan(29 * M_PI / 180) / width, pitch = std::atan2(0.7, 4.9);

brine_ray ray_through(double x, double y) {
    const double across = (x - width / 2.0) * pixel_angle, up = (height / 2.0 - y) * pixel_angle;
    return {
        {0, 1.35, 4.9},
        {across, up * std::cos(pitch) - std::sin(pitch), -std::cos(pitch) - up * std::sin(pitch)},
        INFINITY,
        0,
        static_cast<float>(0.7 * pixel_angle),
        0,
        true};
}

std::vector<double> cast(brine_sampler *sampler, const std::vector<brine_ray> &rays) {
    std::vector<double> distances(rays.size());
    brine_error error{};
    if (!brine_raycast(sampler, 0, rays.data(), rays.size(), distances.data(), &error))
        throw std::runtime_error(error.message);
    return distances;
}

// Returns how many hit.
double trace_tile(brine_sampler *sampler, int left, int top, bool from_beams) {
    std::vector<brine_ray> middles, rays;
    for (int i = 0; i < tile * tile; i++) {
        const int column = left + i % tile, row = top + i / tile;
        middles.push_back(ray_through(column + 0.5, row + 0.5));
        middles.back().flare = from_beams ? static_cast<float>(1.5 * pixel_angle) : 0;
        for (int k = 0; from_beams && k < per_pixel; k++)
            rays.push_back(
                ray_through(column + (k + 0.5) / per_pixel, row + std::fmod(0.618034 * k, 1)));
    }
    std::vector<double> distances = cast(sampler, middles);
    for (size_t i = 0; i < rays.size(); i++)
        rays[i].start = distances[i / per_pixel];
    double hits = 0;
    for (const double distance : from_beams ? cast(sampler, rays) : distances)
        hits += std::isfinite(distance);
    return hits;
}

} // namespace

void bench_primary_rays(const std::string &name) {
    for (const char *file : {"cache", "splash_in_ocean.lua", "ripple_rings.lua"})
        std::filesystem::create_symlink(std::filesystem::absolute("graphs") / file,
                                        scratch_path(file));
    const Field field("return require 'splash_in_ocean'", 1, true);
    for (const bool from_beams : {false, true}) {
        double hits = 0;
        const double seconds = best_seconds(
            [&] {
                brine_sampler *sampler = field.sampler();
                hits = 0;
                for (int top = 0; top < height; top += tile)
                    for (int left = 0; left < width; left += tile)
                        hits += trace_tile(sampler, left, top, from_beams);
            },
            2);
        const double rays = 1.0 * width * height * (from_beams ? per_pixel : 1);
        std::fprintf(stderr, "%s: %s: %.2fM rays and %.2fM hits a second\n", name.c_str(),
                     from_beams ? "16 a pixel, from beams" : "1 a pixel", rays / seconds / 1e6,
                     hits / seconds / 1e6);
    }
}
