// Whole steps of a solver, through the program, with their frames written.
#include "tests/bench/bench.hh"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

std::vector<std::string> cells_of(const std::string &line) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');)
        cells.push_back(cell);
    return cells;
}

} // namespace

Steps mean_step(const std::string &script, int steps, int threads, int ranks) {
    std::ofstream(scratch_path("steps.lua")) << "local b = require 'brine' " << script;
    std::filesystem::remove_all(scratch_path("cache"));
    const std::string launcher =
        "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe -n " +
        std::to_string(ranks) + " ";
    output_of((ranks > 1 ? launcher : "") + "build-bench/brine sim " + scratch_path("steps.lua") +
                  " --cache " + scratch_path("cache") + " --frame " + std::to_string(steps + 1) +
                  " --threads " + std::to_string(threads) + " --stats " +
                  scratch_path("steps.csv") + " 2>&1 | sed 's/^[a-z_]*: frames/frames/'",
              "frames");
    std::ifstream table(scratch_path("steps.csv"));
    std::string line;
    std::getline(table, line);
    const std::vector<std::string> names = cells_of(line);
    Steps means;
    for (std::getline(table, line); std::getline(table, line);) {
        const std::vector<std::string> cells = cells_of(line);
        for (size_t i = 1; i < names.size(); i++)
            means[names[i]] += std::stod(cells.at(i)) / steps;
    }
    return means;
}
