// The two solvers that work in plan. Neither has an open peer.
#include "tests/bench/bench.hh"

#include <stdexcept>

namespace {

// A frame's time is its own, which includes waiting for the one before to be written.
void report_frames(const std::string &name, const std::string &script, const char *activity) {
    const Statistics step = mean_step(script, 48);
    std::fprintf(stderr, "%s: %.0f cells, %.1f substeps a frame, %s %.3g\n", name.c_str(),
                 step.at("cells"), step.at("substeps"), activity, step.at(activity));
    if (!(step.at(activity) > 0))
        throw std::runtime_error(name + ": it has no waves");
    report(name, "real time", step.at("seconds"), 1.0 / 24);
}

} // namespace

// A beach that is 8 m deep at its foot, with a reef and a rock.
void bench_shore(const std::string &name) {
    report_frames(name,
                  "local p = b.position() "
                  "local reef = 2.2 * b.exp(-((p.x - 5) ^ 2 + (p.z - 10) ^ 2) / 500) "
                  "local sand = b.as_surface(p.y - b.max((p.x - 80) / 20, -8) - reef) "
                  "return b.shore { b.ocean { wave_height = 1.6, period = 10, swell = 0.5, "
                  "direction = 10 }, bed = sand | b.sphere { radius = 5, center = { 35, -2, -35 } "
                  "}, region = b.box { size = { 200, 30, 200 } }, cell = 0.25 }",
                  "breaking_area");
}

// A 6 m hull that has come 300 m.
void bench_wake(const std::string &name) {
    report_frames(name,
                  "local hull = b.sphere {}:transform { scale = { 3, 0.5, 1 } } "
                  "return b.wake_waves { b.ocean { wind_speed = 5 }, cell = 0.2, settle = 60, "
                  "collider = hull:transform { translate = b.vector(5 * b.time(), 0, 0) } }",
                  "energy");
}
