// Droplets and rivulets on a limb that bends. They have no open peer.
#include "tests/bench/bench.hh"

#include <cstdio>
#include <stdexcept>

void bench_wetness(const std::string &name) {
    const std::string script = R"(local b = require "brine"
        local bend = b.vector { 0.3 * b.position().y ^ 2 * b.sin(b.time()), 0, 0 }
        local limb = b.capsule { from = 0, to = { 0, 1, 0 }, radius = 0.07 }:to_mesh { voxel = 0.004 }
        local wet = limb:deform { bend }:wetness { rivulet_spacing = 0.049, droplet_spacing = 6.3,
                                                    earliest = -5, latest = 0 }
        return { surface = wet, mesh = wet.as_mesh })";
    const double alone = best_seconds([&] { const Field cold(script, 2); });
    const Field field(script, 2);
    brine_snapshot_options options = brine_snapshot_defaults();
    const double next = best_seconds([&] {
        brine_error error;
        options.time += 1.0 / 24;
        const Owned<brine_snapshot> snapshot(
            brine_snapshot_create(field.program.get(), &options, &error), brine_snapshot_destroy);
        if (!snapshot)
            throw std::runtime_error(error.message);
    });
    std::fprintf(stderr, "%s: %.3g s to mesh a frame\n", name.c_str(),
                 best_seconds([&] { const Prepared mesh(field, "mesh"); }, 1));
    report(name, "a frame on its own", next, alone);
}
