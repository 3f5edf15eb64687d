// Whole runs of `brine sim`, with their frames written.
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

// Each solver's rows follow a heading of its own.
std::vector<Statistics> read_statistics(const std::string &path) {
    std::ifstream table(path);
    std::vector<Statistics> rows;
    std::vector<std::string> names;
    for (std::string line; std::getline(table, line);) {
        const std::vector<std::string> cells = cells_of(line);
        if (cells.at(0) == "solver") {
            names = cells;
            continue;
        }
        rows.emplace_back();
        for (size_t i = 1; i < cells.size(); i++)
            if (!cells[i].empty())
                rows.back()[names.at(i)] = std::stod(cells[i]);
    }
    return rows;
}

double bytes_in(const std::string &folder) {
    double bytes = 0;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(folder))
        bytes += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
    return bytes;
}

} // namespace

std::string graph_of(const std::string &script) {
    std::ofstream(scratch_path("steps.lua")) << "local b = require 'brine' " << script;
    return scratch_path("steps.lua");
}

Simulated simulate(const Simulation &job) {
    const std::string cache = scratch_path("cache"), table = scratch_path("steps.csv");
    std::ostringstream command;
    if (job.ranks > 1)
        command << "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                << "mpirun --oversubscribe -n " << job.ranks << " ";
    command << job.program << " sim " << job.graph << " --frames 1-" << job.frames << " --threads "
            << job.threads << " --cache " << cache << " --stats " << table << " > "
            << scratch_path("log") << " 2>&1 && echo done || cat " << scratch_path("log") << " >&2";
    std::filesystem::remove_all(cache);
    const double seconds = best_seconds([&] { output_of(command.str(), "done"); }, 1);
    return {seconds, bytes_in(cache), read_statistics(table)};
}

Statistics Simulated::mean_step() const {
    Statistics means;
    for (size_t i = 1; i < rows.size(); i++)
        for (const auto &[name, value] : rows[i])
            means[name] += value / static_cast<double>(rows.size() - 1);
    return means;
}

Statistics mean_step(const std::string &script, int steps) {
    return simulate({graph_of(script), steps + 1, 2}).mean_step();
}
