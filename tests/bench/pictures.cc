// Whole pictures, beside the release's.
#include "tests/bench/bench.hh"

#include <png.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

constexpr char ours[] = "build-bench/brine";

double seconds_of(const std::string &command) {
    return best_seconds([&] { output_of(command + " && echo done.", "done"); }, 1);
}

std::vector<unsigned char> bytes_of(const std::string &path) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png_image_begin_read_from_file(&png, path.c_str());
    png.format = PNG_FORMAT_RGB;
    std::vector<unsigned char> bytes(PNG_IMAGE_SIZE(png));
    if (!png_image_finish_read(&png, nullptr, bytes.data(), 0, nullptr))
        throw std::runtime_error(path + ": " + png.message);
    return bytes;
}

std::string splash(const std::string &program, const std::string &flags) {
    return program + " render graphs/splash_in_ocean.lua -o " + scratch_path("splash.png") + " " +
           flags;
}

// At a third of the size, since a converged picture takes so long.
std::vector<unsigned char> small_splash(const std::string &program, const std::string &flags) {
    seconds_of(splash(program, "--size 320x180 " + flags));
    return bytes_of(scratch_path("splash.png"));
}

// The root mean square, where 1 is white.
double error_of(const std::vector<unsigned char> &picture,
                const std::vector<unsigned char> &converged) {
    double sum = 0;
    for (size_t i = 0; i < picture.size(); i++)
        sum += std::pow((picture[i] - converged[i]) / 255.0, 2);
    return std::sqrt(sum / static_cast<double>(picture.size()));
}

} // namespace

// The release runs at its defaults. Brine takes the fewest samples that give it no greater error.
void bench_picture(const std::string &name) {
    const std::string many = "--samples 256 --noise 0.003";
    const double allowed = error_of(small_splash(release, ""), small_splash(release, many));
    const auto converged = small_splash(ours, many + " --no-denoise");
    std::string flags;
    for (const int samples : {4, 8, 12, 16, 24, 32, 48, 64}) {
        flags = "--samples " + std::to_string(samples);
        const double error = error_of(small_splash(ours, flags), converged);
        std::fprintf(stderr, "%s: an error of %.4f at %d samples, against %.4f\n", name.c_str(),
                     error, samples, allowed);
        if (error <= allowed)
            break;
    }
    report(name, "the release", seconds_of(splash(ours, flags)), seconds_of(splash(release, "")));
}

// Each draws its own template, from a cache that it has just made.
void bench_flipbook(const std::string &name) {
    constexpr int frames = 6;
    const auto seconds = [](const Simulation &shot, const std::string &flags) {
        simulate(shot);
        return seconds_of(shot.program + " render " + shot.graph + " --cache " +
                          scratch_path("cache") + " -o '" + scratch_path("frame.##.png") +
                          "' --size 640x360 --frames 31-" + std::to_string(30 + frames) + " " +
                          flags) /
               frames;
    };
    const double own = seconds(
        {"templates/boat_wake.lua --set settle=0 --set trail=0", 30 + frames, 2}, "--flipbook");
    report(name, "the release", own,
           seconds({"build-release/templates/boat_wake.lua", 30 + frames, 2, 1, release},
                   "--samples 1"));
}
