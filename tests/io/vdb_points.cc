// Points grids, beside what OpenVDB itself finds in them.
#include <openvdb/openvdb.h>
#include <openvdb/points/PointCount.h>

#include "tests/support/check.h"

extern "C" {
#include "tests/support/geometry.h"
}

namespace {

openvdb::points::PointDataGrid::Ptr read_points(const std::string &path) {
    openvdb::io::File file(path);
    file.open(false);
    const openvdb::GridPtrVecPtr grids = file.getGrids();
    for (const openvdb::GridBase::Ptr &grid : *grids)
        if (auto points = openvdb::gridPtrCast<openvdb::points::PointDataGrid>(grid))
            return points;
    return nullptr;
}

// Brine reads each first, which registers Blender's codec.
void test_counts_agree(void **) {
    for (const char *name : {"vdb/gaffer_points.vdb", "blender/blender341_liquid_default_0004.vdb",
                             "blender/blender341_liquid_half_resumable_0012.vdb",
                             "blender/blender341_whitewater_0001.vdb",
                             "blender/blender341_whitewater_half_0005.vdb"}) {
        const std::string path = test_data(name);
        const size_t count = count_points(text("b.points { path = '%s' }", path.c_str()));
        assert_int_equal(count, openvdb::points::pointCount(read_points(path)->tree()));
    }
}

// The pool is 1 m deep, in a tank 4 m wide.
void test_blenders_default_cache_becomes_a_surface(void **) {
    field water = field_open(
        text("b.points { path = '%s', up = 'z' }:surface_points { method = 'anisotropic' }",
             test_data("blender/blender341_liquid_default_0004.vdb")),
        nullptr);
    assert_near(field_height(&water, 0.6, -0.6), 1, 0.05);
    field_close(&water);
}

void test_openvdb_reads_our_points(void **) {
    write_file("g.lua", "local b = require 'brine' return b.scatter { b.box { center = 3 }, jitter "
                        "= 0 }:set_attribute('velocity', b.position())");
    run_ok("brine bake g.lua -o a.vdb");
    openvdb::initialize();
    const auto grid = read_points("a.vdb");
    assert_int_equal(openvdb::points::pointCount(grid->tree()), 1000);
    for (auto leaf = grid->tree().cbeginLeaf(); leaf; ++leaf) {
        const openvdb::points::AttributeHandle<openvdb::Vec3f> places(
            leaf->constAttributeArray("P")),
            speeds(leaf->constAttributeArray("v"));
        const openvdb::points::AttributeHandle<float> radii(leaf->constAttributeArray("pscale"));
        for (auto index = leaf->beginIndexOn(); index; ++index) {
            assert_near((grid->indexToWorld(index.getCoord().asVec3d() + places.get(*index)) -
                         speeds.get(*index))
                            .length(),
                        0, 1e-6);
            assert_near(radii.get(*index), 0.0620350, 1e-6);
        }
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(test_counts_agree),
        cmocka_unit_test(test_blenders_default_cache_becomes_a_surface),
        cmocka_unit_test(test_openvdb_reads_our_points),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
