// The paper's three million bubbles, afloat. They have no open peer.
#include "tests/bench/bench.hh"

#include <sys/resource.h>

#include <cstdio>

void bench_soap(const std::string &name) {
    Statistics mean = mean_step(R"(
        local sea = b.ocean { wave_height = 0.01, period = 0.8, min_wavelength = 0.2 }
        return b.soap_foam { b.soap_fill { b.box { size = { 2.7, 0.14, 2 } } }, water = sea })",
                                12);
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::fprintf(stderr,
                 "%s: %.0f bubbles, %.2g substeps; search %.2g s, solve %.2g s, sort %.2g s, write "
                 "%.2g s; no program so far took over %.3g GB\n",
                 name.c_str(), mean["bubbles"], mean["substeps"], mean["search_seconds"],
                 mean["solve_seconds"], mean["sort_seconds"], mean["write_seconds"],
                 static_cast<double>(usage.ru_maxrss) * 1024 / 1e9);
    report(name, "the target of 5 s", mean["seconds"], 5);
}
