// The render graph's surface as a mesh, over 20 m at 2 cm.
#include "tests/bench/bench.hh"
#include "tests/support/grids.h"

#include <openvdb/tools/VolumeToMesh.h>
#include <tbb/task_arena.h>

namespace {

constexpr double voxel = 0.02;

// The box is 4 m high, which just holds the sea's crests and troughs. Only the band is stored.
openvdb::FloatGrid::Ptr sample_every_voxel(const Field &field) {
    auto grid = openvdb::createLevelSet<openvdb::FloatGrid>(voxel);
    auto accessor = grid->getAccessor();
    brine_sampler *sampler = field.sampler();
    for (const openvdb::Coord &block : openvdb::CoordBBox({-63, -13, -63}, {62, 11, 62})) {
        const auto cube = openvdb::CoordBBox::createCube(block << 3, 8);
        double p[3][512];
        float values[512], widths[512];
        size_t i = 0;
        for (const openvdb::Coord &at : cube) {
            for (int axis = 0; axis < 3; axis++)
                p[axis][i] = at[axis] * voxel;
            widths[i++] = voxel;
        }
        const brine_batch batch{512, p[0], p[1], p[2], widths, nullptr};
        const brine_result result{values, nullptr};
        brine_sample(sampler, &batch, &result, nullptr);
        if (std::none_of(values, values + 512,
                         [](float value) { return std::abs(value) < 3 * voxel; })) {
            if (values[0] < 0)
                accessor.addTile(1, cube.min(), -grid->background(), false);
            continue;
        }
        auto *leaf = accessor.touchLeaf(cube.min());
        for (openvdb::Index k = 0; k < 512; k++)
            leaf->setValueOn(k, values[k]);
    }
    return grid;
}

// Of the points that are clear of the box's walls: how many, and the sum of their heights' squares.
struct Tally {
    double count = 0, squares = 0;

    void add(double x, double y, double z) {
        if (std::max(std::abs(x), std::abs(z)) > 9.9 || std::abs(y) > 1.8)
            return;
        count++;
        squares += y * y;
    }
};

} // namespace

// The peer takes so long that it runs once.
void bench_meshing(const std::string &name) {
    const Field field(render_graph_script() +
                      " return { surface = rippled, timed = rippled:to_mesh { voxel = 0.02, width "
                      "= 0.02, normals = false, "
                      "velocity = false, bounds = { { -10, -2, -10 }, { 10, 2, 10 } } } }");
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    const double ours = best_seconds([&] { Prepared(field, "timed"); });
    const double peer = best_seconds(
        [&] {
            tbb::task_arena(1).execute([&] {
                openvdb::tools::volumeToMesh(*sample_every_voxel(field), points, quads, 0);
            });
        },
        1);
    const Prepared prepared(field, "timed");
    const brine_geometry *mesh = geometry_of(prepared.snapshot.get());
    Tally own, theirs;
    for (size_t i = 0; i < mesh->point_count; i++)
        own.add(mesh->position[0][i], mesh->position[1][i], mesh->position[2][i]);
    for (const openvdb::Vec3s &point : points)
        theirs.add(point.x(), point.y(), point.z());
    if (std::abs(own.count / theirs.count - 1) > 1e-4 ||
        std::abs(own.squares / theirs.squares - 1) > 1e-4)
        throw std::runtime_error(name + ": we have " + std::to_string(own.count) +
                                 " points, and the peer " + std::to_string(theirs.count));
    report(name, "every voxel then VolumeToMesh", ours, peer);
}
