// The pressure solve, beside OpenVDB's incomplete-Cholesky CG.
#include "tests/bench/bench.hh"
#include "tests/bench/tank.h"

#include <openvdb/openvdb.h>
#include <openvdb/tools/PoissonSolver.h>
#include <random>
#include <tbb/global_control.h>

namespace {

constexpr int side = 128;
constexpr double tolerance = 1e-4; // a solution in floats cannot reach 1e-5 by the peer's norm

openvdb::Coord place_of(size_t index) {
    const int i = static_cast<int>(index);
    return {i / (side * side), i / side % side, i % side};
}

// The largest residual, over the largest right-hand side. It is the norm at which the peer stops.
double residual_of(const std::vector<float> &right, const std::vector<float> &pressure) {
    double most = 0, size = 0;
    for (size_t i = 0; i < right.size(); i++) {
        const openvdb::Coord cell = place_of(i);
        double outflow = cell.y() == side - 1 ? pressure[i] : 0;
        for (size_t axis = 0, stride = side * side; axis < 3; axis++, stride /= side) {
            outflow += cell[axis] > 0 ? pressure[i] - pressure[i - stride] : 0;
            outflow += cell[axis] < side - 1 ? pressure[i] - pressure[i + stride] : 0;
        }
        most = std::max(most, std::abs(outflow - right[i]));
        size = std::max(size, std::abs(double{right[i]}));
    }
    return most / size;
}

// Its matrix is the negative of ours.
openvdb::DoubleTree::Ptr solve_with_peer(const openvdb::DoubleTree &right) {
    const auto open_top = [](const openvdb::Coord &, const openvdb::Coord &beyond, double &,
                             double &diagonal) { diagonal -= beyond.y() == side; };
    auto state = openvdb::math::pcg::terminationDefaults<double>();
    state.iterations = 2000;
    state.relativeError = tolerance;
    state.absoluteError = 0;
    openvdb::util::NullInterrupter interrupter;
    return openvdb::tools::poisson::solveWithBoundaryConditions(right, open_top, state, interrupter,
                                                                true);
}

} // namespace

// Both are timed from a right-hand side to a solution, with the making of their matrices.
void bench_pressure(const std::string &name) {
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    std::vector<float> right(size_t{side} * side * side), ours(right.size());
    std::mt19937 random(1);
    openvdb::DoubleTree tree(0);
    for (size_t i = 0; i < right.size(); i++) {
        right[i] = std::uniform_real_distribution<float>(-1, 1)(random);
        tree.setValue(place_of(i), -right[i]);
    }
    // Brine stops by another norm, so its tolerance is halved until the peer's is met.
    double own = 2 * tolerance;
    const auto solve = [&] {
        if (own < tolerance / 100 || !solve_tank(side, right.data(), own, ours.data()))
            throw std::runtime_error(name + ": it does not converge");
    };
    do {
        own /= 2;
        solve();
    } while (residual_of(right, ours) > tolerance);
    const double our_best = best_seconds(solve);
    openvdb::DoubleTree::Ptr theirs;
    const double their_best = best_seconds([&] { theirs = solve_with_peer(tree); }, 2);
    double error = 0, size = 0;
    for (size_t i = 0; i < right.size(); i++) {
        error = std::max(error, std::abs(ours[i] - theirs->getValue(place_of(i))));
        size = std::max(size, std::abs(theirs->getValue(place_of(i))));
    }
    if (!(error <= 1e-3 * size))
        throw std::runtime_error(name + ": the answers differ by " + std::to_string(error / size));
    report(name, "OpenVDB tools::poisson", our_best, their_best);
}
