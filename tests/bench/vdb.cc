// Trilinear samples in the band of a bumpy sphere, 300 voxels in radius.
#include "tests/bench/bench.hh"
#include "tests/support/grids.h"

#include <nanovdb/util/OpenToNanoVDB.h>
#include <nanovdb/util/SampleFromVoxels.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/SignedFloodFill.h>
#include <random>

namespace {

constexpr double voxel_size = 0.01, band = 3;
constexpr size_t sample_count = 2000000;
const char *const script = "return b.vdb { path = 'sphere.vdb' }";

double distance_in_voxels(const openvdb::Vec3d &p) {
    return p.length() - 300 -
           4 * std::sin(p.x() / 17) * std::sin(p.y() / 19) * std::sin(p.z() / 23);
}

openvdb::FloatGrid::Ptr make_sphere() {
    openvdb::initialize();
    auto grid = openvdb::createLevelSet<openvdb::FloatGrid>(voxel_size, band);
    auto accessor = grid->getAccessor();
    for (const openvdb::Coord &leaf : openvdb::CoordBBox({-40, -40, -40}, {39, 39, 39})) {
        if (std::abs((leaf.asVec3d() * 8 + 3.5).length() - 300) > 15)
            continue;
        for (const openvdb::Coord &voxel : openvdb::CoordBBox::createCube(leaf << 3, 8))
            if (const double distance = distance_in_voxels(voxel.asVec3d());
                std::abs(distance) < band)
                accessor.setValue(voxel, static_cast<float>(distance * voxel_size));
    }
    openvdb::tools::signedFloodFill(grid->tree());
    openvdb::io::File(scratch_path("sphere.vdb")).write({grid});
    return grid;
}

const openvdb::FloatGrid &sphere() {
    static const openvdb::FloatGrid::Ptr grid = make_sphere();
    return *grid;
}

Points points_for(const std::string &name) {
    std::vector<openvdb::Coord> voxels;
    for (auto voxel = sphere().cbeginValueOn(); voxel; ++voxel)
        voxels.push_back(voxel.getCoord());
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit;
    std::normal_distribution<double> normal;
    const int run = name == "vdb_ray" || name == "vdb_single" ? 16 : 1;
    Points points;
    while (points.size() < sample_count) {
        const size_t index = name == "vdb_grid" ? points.size() : random() % voxels.size();
        const openvdb::Vec3d start =
            voxels[index].asVec3d() + openvdb::Vec3d{unit(random), unit(random), unit(random)};
        const openvdb::Vec3d step =
            openvdb::Vec3d{normal(random), normal(random), normal(random)}.unit() / 2;
        for (int i = 0; i < run; i++) {
            const openvdb::Vec3d p = (start + step * (i - run / 2)) * voxel_size;
            points.add(p.x(), p.y(), p.z());
        }
    }
    return points;
}

void compare_batches(const std::string &name, const Field &field, const Points &points) {
    const auto handle = nanovdb::openToNanoVDB(sphere());
    const auto *grid = handle.grid<float>();
    compare(
        name, "NanoVDB", points.size(),
        [&](std::vector<float> &values) { field.sample(points, values); },
        [&](std::vector<float> &values) {
            const auto accessor = grid->getAccessor();
            const auto sampler = nanovdb::createSampler<1, decltype(accessor), true>(accessor);
            for (size_t i = 0; i < points.size(); i++)
                values[i] = sampler(
                    grid->worldToIndex(nanovdb::Vec3d(points.x[i], points.y[i], points.z[i])));
        },
        1e-6);
}

void compare_singles(const std::string &name, const Field &field, const Points &points) {
    compare(
        name, "OpenVDB", points.size(),
        [&](std::vector<float> &values) {
            brine_sampler *sampler = field.sampler();
            for (size_t i = 0; i < points.size(); i++) {
                const double position[] = {points.x[i], points.y[i], points.z[i]};
                const brine_result result{&values[i], nullptr};
                brine_sample_one(sampler, position, 0, &result, nullptr);
            }
        },
        [&](std::vector<float> &values) {
            const auto accessor = sphere().getConstUnsafeAccessor();
            const openvdb::math::Transform &transform = sphere().transform();
            for (size_t i = 0; i < points.size(); i++)
                values[i] = openvdb::tools::BoxSampler::sample(
                    accessor,
                    transform.worldToIndex(openvdb::Vec3d(points.x[i], points.y[i], points.z[i])));
        },
        1e-6);
}

} // namespace

void bench_vdb(const std::string &name) {
    const Points points = points_for(name);
    const Field field(script);
    (name == "vdb_single" ? compare_singles : compare_batches)(name, field, points);
}

// Not a timing, so it goes to stderr and leaves the table alone.
void bench_vdb_memory(const std::string &name) {
    const double theirs = static_cast<double>(sphere().memUsage());
    const Field field(script);
    const grid_memory ours = grid_memory_of(field.snapshot.get());
    std::fprintf(stderr,
                 "%s: OpenVDB %.1f MB; finest level %.1f MB (%.2fx); pyramid and extension %.1f MB "
                 "(%.2fx)\n",
                 name.c_str(), theirs * 1e-6, ours.finest * 1e-6, ours.finest / theirs,
                 ours.coarser * 1e-6, ours.coarser / theirs);
}
