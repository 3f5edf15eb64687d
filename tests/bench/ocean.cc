// Moving an ocean to a new time. Blender draws other waves, so the answers cannot be compared; the
// tests check ours against direct sums.
#include "tests/bench/bench.hh"
#include "tests/support/sea.h"

#include <stdexcept>

namespace {

double frame_seconds(const Field &field) {
    brine_snapshot_options options = brine_snapshot_defaults();
    return best_seconds([&] {
        brine_error error{};
        options.time += 1.0 / 24;
        brine_snapshot *snapshot = brine_snapshot_create(field.program.get(), &options, &error);
        if (!snapshot)
            throw std::runtime_error(error.message);
        brine_snapshot_destroy(snapshot);
    });
}

size_t count_waves(const brine_sea &sea) {
    size_t count = 0;
    for (int p = 0; p < sea.part_count; p++)
        for (const brine_tile &tile : sea.parts[p].band->tiles)
            for (int row = 0; row < BRINE_MODE_ROWS; row++)
                for (const auto &amplitudes : tile.rows[row].amplitude)
                    for (const float amplitude : amplitudes)
                        count += amplitude > 0;
    return count;
}

} // namespace

// Tiles have four texels to their shortest wave, so as many waves as Blender's make 6.5 times as
// many texels.
void bench_ocean_frame(const std::string &name) {
    const Field field(R"(
        local layers = {}
        for i = 1, 12 do layers[i] = b.wave_spectrum { direction = 10 * i } end
        return b.ocean { layers = layers, min_wavelength = 0.076 })");
    if (count_waves(*sea_of(field.snapshot.get())) < 1024UL * 1024)
        throw std::runtime_error(name + ": the sea has too few waves");
    report(name, "Blender Ocean modifier", frame_seconds(field),
           std::stod(blender_output("blender_ocean.py", "32 2", 1)));
}

void bench_ocean_preview(const std::string &name) {
    const Field field("return b.camera_grid { position = { 0, 6, 30 } }:deform { b.ocean {} }", 2);
    report(name, "Blender Ocean modifier", frame_seconds(field),
           std::stod(blender_output("blender_ocean.py", "16 512", 2)));
}
