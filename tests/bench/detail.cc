// Whitewater and wave curves on an ocean, at two sizes. They have no open peer.
#include "tests/bench/bench.hh"

#include <cmath>
#include <cstdio>

namespace {

// `solver` fills a square of the sea, `side` wide.
void report_growth(const std::string &name, const std::string &solver, double side,
                   const std::vector<std::string> &counted) {
    double seconds[2];
    for (int large = 0; large < 2; large++) {
        const Statistics mean =
            mean_step("local sea = b.ocean { wind_speed = 3, min_wavelength = 0.5 } local side = " +
                          std::to_string(side * std::sqrt(large ? 10 : 1)) + " return " + solver,
                      4);
        seconds[large] = mean.at("seconds");
        std::fprintf(stderr, "%s: %.3g s a frame, of which %.3g s to write it, in %g substeps;",
                     name.c_str(), seconds[large], mean.at("write_seconds"), mean.at("substeps"));
        for (const std::string &column : counted)
            std::fprintf(stderr, " %.3g %s", mean.at(column), column.c_str());
        std::fputs("\n", stderr);
    }
    report(name, "ten steps of a tenth the size", seconds[1], 10 * seconds[0]);
}

} // namespace

void bench_whitewater(const std::string &name) {
    report_growth(name,
                  "b.whitewater { sea, air = 0.02, foam = 0.3, budget = 1e8, "
                  "region = b.box { size = { side, 3, side } } }",
                  14, {"bubbles", "foam"});
}

void bench_wave_curves(const std::string &name) {
    report_growth(name,
                  "b.wave_curves { sea, emitter = b.grid { size = side, resolution = math.floor(10 "
                  "* side) }:deform { sea }, "
                  "rate = 0, budget = 1e7, region = b.box { size = { side, 3, side } } }",
                  4.4, {"points"});
}
