// The vdb node against OpenVDB's own samplers, and against geometry.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Interpolation.h>
#include <openvdb/tools/LevelSetSphere.h>
#include <openvdb/tools/SignedFloodFill.h>

#include "tests/support/check.h"
#include "tests/support/grids.h"

#include <filesystem>
#include <fstream>

using openvdb::Coord;
using openvdb::CoordBBox;
using openvdb::FloatGrid;
using openvdb::Vec3d;

// OpenVDB's RootNode::readTopology drops the node that it is reading if a cut stream throws.
extern "C" __attribute__((visibility("default"))) const char *__lsan_default_suppressions() {
    return "leak:RootNode*readTopology";
}

static void save(const char *path, const openvdb::GridCPtrVec &grids) {
    openvdb::initialize();
    openvdb::io::File(path).write(grids);
}

static Vec3d random_vector() {
    return {next_random(), next_random(), next_random()};
}

static Vec3d as_vector(const reading &at) {
    return {at.value[0], at.value[1], at.value[2]};
}

template <typename Grid, typename Rule>
static typename Grid::Ptr fill(const CoordBBox &box, double voxel_size, Rule rule) {
    auto grid = Grid::create();
    grid->transform().preScale(voxel_size);
    for (const Coord &voxel : box)
        grid->tree().setValue(voxel, typename Grid::ValueType(rule(voxel.asVec3d() * voxel_size)));
    return grid;
}

static FloatGrid::Ptr make_sphere(float radius, const openvdb::Vec3f &center, float voxel_size) {
    return openvdb::tools::createLevelSetSphere<FloatGrid>(radius, center, voxel_size);
}

// OpenVDB interpolates integers as integers, so those are compared as doubles.
template <typename Grid>
static Vec3d their_sample(const Grid &grid, const Vec3d &voxel, bool nearest) {
    namespace tools = openvdb::tools;
    if constexpr (openvdb::VecTraits<typename Grid::ValueType>::IsVec) {
        if (grid.getGridClass() == openvdb::GRID_STAGGERED)
            return nearest ? tools::StaggeredPointSampler::sample(grid.tree(), voxel)
                           : tools::StaggeredBoxSampler::sample(grid.tree(), voxel);
        return nearest ? tools::PointSampler::sample(grid.tree(), voxel)
                       : tools::BoxSampler::sample(grid.tree(), voxel);
    } else {
        return {nearest ? tools::PointSampler::sample(grid.tree(), voxel)
                        : tools::BoxSampler::sample(grid.tree(), voxel),
                0, 0};
    }
}

// Near the corners of leaves and tiles, where the two layouts differ most, and anywhere around.
template <typename Grid>
static std::vector<Vec3d> probes_for(const Grid &grid, double *value_range) {
    std::vector<Vec3d> anchors{Vec3d(0)}, probes;
    double low = 0, high = 0;
    for (auto value = grid.cbeginValueAll(); value; ++value) {
        const Vec3d components(*value);
        low = std::min({low, components[0], components[1], components[2]});
        high = std::max({high, components[0], components[1], components[2]});
        const CoordBBox box = value.getBoundingBox();
        if (value.isValueOn() ||
            (value.isTileValue() && !openvdb::math::isExactlyEqual(*value, grid.background())))
            anchors.insert(anchors.end(),
                           {box.min().asVec3d(), box.max().asVec3d(),
                            Vec3d(box.min().x(), box.getCenter().y(), box.getCenter().z())});
    }
    for (int i = 0; i < 20000; i++)
        probes.push_back(anchors[static_cast<size_t>(std::abs(next_random()) *
                                                     static_cast<double>(anchors.size()))] +
                         random_vector() * (i % 2   ? 1.5
                                            : i % 4 ? 12
                                                    : 300));
    *value_range = high - low;
    return probes;
}

template <typename Grid>
static void compare_grid(const Grid &grid, const std::string &source) {
    double value_range = 0;
    const std::vector<Vec3d> probes = probes_for(grid, &value_range);
    for (const bool nearest : {false, true}) {
        field ours = field_open(text("b.vdb { %s, interpolation = '%s' }", source.c_str(),
                                     nearest ? "nearest" : "linear"),
                                nullptr);
        for (const Vec3d &voxel : probes) {
            const Vec3d p = grid.indexToWorld(voxel);
            assert_near((as_vector(field_read(&ours, p.x(), p.y(), p.z(), 0)) -
                         their_sample(grid, voxel, nearest))
                            .length(),
                        0, 1e-5 * value_range);
        }
        field_close(&ours);
    }
}

// Returns how many grids of voxels it has.
static int compare_file(const std::string &path) {
    openvdb::initialize();
    openvdb::io::File file(path);
    file.open(false);
    int count = 0;
    for (auto name = file.beginName(); name != file.endName(); ++name) {
        const std::string unique = name.gridName();
        const auto grid = file.readGrid(unique);
        const size_t bracket = unique.find('[');
        const std::string choice = bracket == std::string::npos
                                       ? unique
                                       : std::to_string(std::stoi(unique.substr(bracket + 1)) + 1);
        const std::string source = text("path = '%s', grid = '%s'", path.c_str(), choice.c_str());
        count += grid->apply<openvdb::TypeList<FloatGrid, openvdb::DoubleGrid, openvdb::Vec3SGrid>>(
            [&](const auto &typed) { compare_grid(typed, source); });
        count += grid->apply<openvdb::TypeList<openvdb::Int32Grid>>(
            [&](const auto &typed) { compare_grid(openvdb::DoubleGrid(typed), source); });
    }
    return count;
}

static void test_other_programs_files_match_openvdb(void **) {
    int count = 0;
    for (const auto &entry : std::filesystem::directory_iterator(test_data("vdb")))
        count += compare_file(entry.path());
    assert_int_equal(count, 13);
    assert_int_equal(compare_file(test_data("blender/splash_repaired_levelset.vdb")), 1);
}

static FloatGrid::Ptr make_asymmetric_band() {
    auto grid = FloatGrid::create(0.2F);
    grid->transform().preScale(0.1);
    grid->setGridClass(openvdb::GRID_LEVEL_SET);
    for (const Coord &voxel : CoordBBox(Coord(-35), Coord(35)))
        if (const double distance = voxel.asVec3d().length() * 0.1 - 3;
            distance > -0.7 && distance < 0.2)
            grid->tree().setValue(voxel, static_cast<float>(distance));
    openvdb::tools::signedFloodFillWithValues(grid->tree(), 0.2F, -0.7F);
    return grid;
}

static FloatGrid::Ptr make_islands() {
    auto islands = make_sphere(0.2F, {0, 0, 0}, 0.01F);
    islands->tree().merge(make_sphere(0.2F, {1e4, 0, 0}, 0.01F)->tree());
    return islands;
}

static void test_awkward_grids_match_openvdb(void **) {
    const auto wavy = [](const Vec3d &p) {
        return 100 * std::sin(3 * p.x() + p.y()) * std::cos(2 * p.z());
    };
    const auto flow = [&](const Vec3d &p) { return Vec3d(wavy(p), p.x(), p.y() * p.z()); };
    const CoordBBox box(Coord(-11), Coord(9));
    auto rotated = make_sphere(1, {0, 0, 0}, 0.1F);
    rotated->transform().postScale({1, 2, 0.7});
    rotated->transform().postRotate(0.6, openvdb::math::Y_AXIS);
    rotated->transform().postShear(0.3, openvdb::math::X_AXIS, openvdb::math::Y_AXIS);
    rotated->transform().postTranslate({100, -3, 7});
    auto tiled = fill<FloatGrid>(box, 0.5, wavy);
    tiled->tree().addTile(1, {16, 0, 0}, 30, true);
    tiled->tree().addTile(1, {24, 0, 0}, 70, true);
    tiled->tree().addTile(2, {128, 0, 0}, -50, true);
    tiled->tree().addTile(2, {128, 128, 0}, 20, false);
    tiled->tree().addTile(3, {0, -8192, 0}, 90, true);
    auto staggered = fill<openvdb::Vec3SGrid>(box, 0.2, flow);
    staggered->setGridClass(openvdb::GRID_STAGGERED);
    auto half = fill<FloatGrid>(box, 0.2, wavy);
    half->setSaveFloatAsHalf(true);
    const openvdb::GridPtrVec grids{rotated,
                                    make_asymmetric_band(),
                                    tiled,
                                    make_islands(),
                                    staggered,
                                    half,
                                    fill<openvdb::DoubleGrid>(box, 0.2, wavy),
                                    fill<openvdb::Int32Grid>(box, 0.2, wavy)};
    for (const auto &grid : grids) {
        grid->setName("grid");
        save("awkward.vdb", {grid});
        assert_int_equal(compare_file("awkward.vdb"), 1);
    }
}

static void test_cubic_is_exact_on_quadratics(void **) {
    const auto rule = [](const Vec3d &p) {
        return (p.x() * p.x() - p.x()) * (1 + p.y() * p.y()) * (2 - p.z() * p.z()) + p.z();
    };
    save("curved.vdb", {fill<FloatGrid>(CoordBBox(Coord(-14), Coord(14)), 0.1, rule)});
    field cubic = field_open("b.vdb { path = 'curved.vdb', interpolation = 'cubic' }", nullptr);
    for (int i = 0; i < 5000; i++) {
        const Vec3d p = random_vector();
        assert_near(field_at(&cubic, p.x(), p.y(), p.z()), rule(p), 1e-5);
    }
    field_close(&cubic);
}

static void test_width_filters_fine_detail_and_keeps_slopes(void **) {
    const auto rule = [](const Vec3d &p) { return p.x() + std::cos(BRINE_PI * p.y()); };
    save("striped.vdb", {fill<FloatGrid>(CoordBBox(Coord(-40), Coord(40)), 1, rule)});
    field striped = field_open("b.vdb { path = 'striped.vdb' }", nullptr);
    assert_near(field_read(&striped, 3.3, 0, 1, 1).value[0], 4.3, 1e-5);
    assert_near(field_read(&striped, 3.3, 0, 1, 1.5).value[0], 3.8, 1e-5);
    for (const double width : {2, 3, 4, 7})
        assert_near(field_read(&striped, 3.3, 0, 1, width).value[0], 3.3, 1e-5);
    field_close(&striped);
    striped = field_open("b.vdb { path = 'striped.vdb', filter = false }", nullptr);
    assert_near(field_read(&striped, 3.3, 0, 1, 7).value[0], 4.3, 1e-5);
    field_close(&striped);
}

static void check_extension(const FloatGrid::Ptr &grid, double radius, const Vec3d &center) {
    save("band.vdb", {grid});
    field extended = field_open("b.vdb { path = 'band.vdb', extend = 'always' }", nullptr);
    for (int i = 0; i < 20000; i++) {
        const double distance = radius * std::pow(10, 2 * next_random());
        const Vec3d p = center + random_vector().unit() * distance;
        // Distance has a kink at the centre, which a voxel of up to 0.44 of the distance rounds
        // off.
        const double expected = distance - radius, share = distance < radius / 2
                                                               ? 0.44 * std::sqrt(0.75)
                                                           : distance < 3 * radius ? 0.08
                                                                                   : 0.15;
        assert_near(field_at(&extended, p.x(), p.y(), p.z()), expected,
                    share * std::abs(expected) + grid->voxelSize()[0] / 4);
    }
    field_close(&extended);
}

static void test_the_extension_approximates_true_distance(void **) {
    check_extension(make_sphere(2, {1, 2, 3}, 0.05F), 2, {1, 2, 3});
    check_extension(make_asymmetric_band(), 3, {0, 0, 0});
    check_extension(make_islands(), 0.2, {0, 0, 0});
    assert_near(value_of("b.vdb { path = 'band.vdb' }", 4000, 0, 0), 0.03, 1e-6);
    assert_near(value_of("b.vdb { path = 'band.vdb' }:offset(1)", 4000, 0, 0), 4000, 200);
    assert_near(value_of("b.vdb { path = 'band.vdb', extend = 'never' }:offset(1)", 4000, 0, 0),
                -0.97, 1e-6);
}

static void test_the_finest_level_is_compact(void **) {
    const auto sphere = make_sphere(100, {0, 0, 0}, 1);
    save("large.vdb", {sphere});
    field large = field_open("b.vdb { path = 'large.vdb' }", nullptr);
    assert_true(grid_memory_of(large.snapshot).finest <=
                1.7 * static_cast<double>(sphere->memUsage()));
    field_close(&large);
}

static reading read_at_frame(const char *script, double frame, const Vec3d &p) {
    field_options options{};
    options.time = (frame - 1) / 24;
    return read_once(script, &options, p.x(), p.y(), p.z());
}

static void test_sequences(void **) {
    for (const int frame : {1, 2}) {
        auto ball = make_sphere(1, {0.1F * static_cast<float>(frame), 0, 0}, 0.05F);
        auto velocity = openvdb::Vec3SGrid::create({2.4F, 0, 0});
        ball->setName("surface");
        velocity->setName("v");
        save(text("ball.%04d.vdb", frame), {ball, velocity});
    }
    save("ball.0003.vdb", {});
    const Vec3d p(1.15, 0, 0);
    for (const char *name : {"####", "$F4", "%04d"})
        assert_near(
            read_at_frame(text("b.vdb { path = 'ball.%s.vdb', grid = 1 }", name), 1.6, p).value[0],
            -0.05, 1e-6);
    for (const double frame : {1.0, 1.3, 1.499, 1.501, 1.9})
        assert_near(
            read_at_frame("b.vdb { path = 'ball.####.vdb', grid = 1, velocity = 'v' }", frame, p)
                .value[0],
            0.15 - 0.1 * frame, 1e-5);
    assert_near(
        read_at_frame("b.vdb { path = 'ball.####.vdb', grid = 1 }:channel 'v'", 1, p).value[0], 2.4,
        1e-6);
    assert_near(
        read_at_frame(
            "b.vdb { path = 'ball.####.vdb', grid = 1, velocity = 'v', missing = 'hold' }", -3.2, p)
            .value[0],
        0.05, 1e-6);
    assert_true(
        read_at_frame(
            "b.vdb { path = 'ball.####.vdb', grid = 1, velocity = 'v', missing = 'empty' }", 9, p)
            .value[0] > 100);
    assert_true(read_at_frame("b.vdb { path = 'ball.####.vdb', grid = 1 }", 3, p).value[0] > 100);
}

static void test_overrides(void **) {
    auto ball = make_sphere(50, {0, 100, 200}, 5);
    auto velocity = openvdb::Vec3SGrid::create({100, 200, 300});
    velocity->setName("v");
    save("centimetres.vdb", {ball, velocity});
    const std::string source =
        "b.vdb { path = 'centimetres.vdb', grid = 1, velocity = 'v', up = 'z', unit = 0.01, ";
    assert_near(value_of((source + "}").c_str(), 0, 2.6, -1), 0.1, 1e-6);
    assert_near(value_of((source + "value_scale = 2 }").c_str(), 0, 2.6, -1), 0.2, 1e-6);
    assert_near(value_of((source + "background = 7 }").c_str(), 9, 9, 9), 7, 1e-6);
    const Vec3d actual =
        as_vector(read_at_frame((source + "velocity_scale = 2 }.velocity").c_str(), 1, {0, 0, 0}));
    assert_near((actual - Vec3d(2, 6, -4)).length(), 0, 1e-5);
}

template <typename Grid>
static typename Grid::Ptr uniform(const char *name, const typename Grid::ValueType &value) {
    auto grid = Grid::create(value);
    grid->setName(name);
    return grid;
}

static void assert_vector(const std::string &script, const Vec3d &expected) {
    assert_near((as_vector(read_at_frame(script.c_str(), 1, {0, 0, 0})) - expected).length(), 0,
                1e-5);
}

static void test_velocity_goes_by_its_usual_names(void **) {
    const auto ball = make_sphere(1, {0, 0, 0}, 0.2F);
    const auto decoy = uniform<openvdb::Vec3SGrid>("v", {9, 9, 9});
    for (const char *name : {"v", "vel", "Vel", "velocity"}) {
        save("named.vdb", {ball, uniform<openvdb::Vec3SGrid>(name, {1, 2, 3})});
        assert_vector("b.vdb { path = 'named.vdb', grid = 1 }.velocity", {1, 2, 3});
        for (const std::string type : {"auto", "surface"})
            assert_vector("b.vdb { path = 'named.vdb', grid = 1, detect_vectors = false, type = '" +
                              type + "' }.velocity",
                          name == std::string("velocity") ? Vec3d(1, 2, 3) : Vec3d(0));
    }
    for (const char *pattern : {"vel.%c", "vel_%c", "velocity.%c", "v%c"}) {
        save("split.vdb", {ball, uniform<FloatGrid>(text(pattern, 'z'), 3),
                           uniform<FloatGrid>(text(pattern, 'x'), 1),
                           uniform<FloatGrid>(text(pattern, 'y'), 2)});
        assert_vector("b.vdb { path = 'split.vdb', grid = 1, up = 'z', unit = 2 }.velocity",
                      {2, 6, -4});
    }
    assert_vector("b.vdb { path = 'split.vdb', grid = 'v' }", {1, 2, 3});
    save("both.vdb", {ball, decoy, uniform<openvdb::Vec3SGrid>("vel", {1, 2, 3})});
    assert_vector("b.vdb { path = 'both.vdb', grid = 1 }.velocity", {1, 2, 3});
    assert_vector("b.vdb { path = 'both.vdb', grid = 1 }.velocity + b.vdb { path = 'both.vdb', "
                  "grid = 1, detect_vectors = false }.velocity",
                  {1, 2, 3});
    save("number.vdb", {ball, uniform<FloatGrid>("v", 5)});
    assert_vector("b.vdb { path = 'number.vdb', grid = 1 }.velocity", {0, 0, 0});
}

// Houdini samples each component on its own faces, which the three transforms tell.
static void test_split_grids_keep_their_own_transforms(void **) {
    openvdb::GridCPtrVec grids;
    for (int c = 0; c < 3; c++) {
        auto grid =
            fill<FloatGrid>(CoordBBox(Coord(-3), Coord(3)), 1, [&](Vec3d p) { return p[c]; });
        Vec3d shift(0);
        shift[c] = -0.25 * (c + 1);
        grid->transform().postTranslate(shift);
        grid->setName(text("vel.%c", "xyz"[c]));
        grids.push_back(grid);
    }
    save("faces.vdb", grids);
    assert_vector("b.vdb { path = 'faces.vdb', grid = 'vel' }", {0.25, 0.5, 0.75});
}

// With z up and a unit of 2 m, (1, 2, 3) turns to (1, 3, -2), and a length doubles too.
static void test_vector_types_are_written_and_read(void **) {
    const struct {
        const char *name;
        openvdb::VecType type;
        Vec3d read;
    } cases[] = {{"velocity", openvdb::VEC_CONTRAVARIANT_RELATIVE, {2, 6, -4}},
                 {"normal", openvdb::VEC_COVARIANT_NORMALIZE, {1, 3, -2}},
                 {"position", openvdb::VEC_CONTRAVARIANT_ABSOLUTE, {2, 6, -4}},
                 {"Cd", openvdb::VEC_INVARIANT, {1, 2, 3}},
                 {"foam_colour", openvdb::VEC_INVARIANT, {1, 2, 3}}};
    const std::string turned = "b.vdb { path = 'typed.vdb', up = 'z', unit = 2 }";
    for (const auto &[name, type, read] : cases) {
        write_file("g.lua", text("return { %s = require 'brine'.vector { 1, 2, 3 } }", name));
        run_ok("brine bake g.lua -o typed.vdb --voxel 1 --bounds -2,-2,-2,2,2,2");
        openvdb::io::File file("typed.vdb");
        file.open(false);
        const auto grid = file.readGrid(name);
        assert_int_equal(grid->getVectorType(), type);
        grid->setName("mine");
        save("typed.vdb", {grid});
        assert_vector(turned, read);
        grid->setName(name);
        grid->setVectorType(type ? openvdb::VEC_INVARIANT : openvdb::VEC_CONTRAVARIANT_RELATIVE);
        save("typed.vdb", {grid});
        assert_vector(turned, read);
    }
}

// Floats that are written as OpenVDB 13 writes a HalfGrid, or under a type that nobody knows.
struct ForeignGrid : FloatGrid {
    std::string tree_type;
    openvdb::tree::Tree4<openvdb::math::half, 5, 4, 3>::Type::RootNodeType halves;

    ForeignGrid(const FloatGrid &grid, const char *type)
        : FloatGrid(grid), tree_type(type), halves(grid.tree().root()) {
        setSaveFloatAsHalf(false);
    }
    openvdb::Name type() const override {
        return tree_type;
    }
    void writeTopology(std::ostream &stream) const override {
        tree().openvdb::TreeBase::writeTopology(stream);
        halves.writeTopology(stream);
    }
    void writeBuffers(std::ostream &stream) const override {
        halves.writeBuffers(stream);
    }
};

static void test_half_grids_from_a_later_version_are_read_in_silence(void **) {
    const auto ball = make_sphere(2, {0, 0, 0}, 0.1F);
    save("half.vdb", {std::make_shared<ForeignGrid>(*ball, "Tree_half_5_4_3")});
    std::fstream("half.vdb").seekp(8).put(static_cast<char>(225));
    field halves = field_open("b.vdb { path = 'half.vdb' }", nullptr);
    for (int i = 0; i < 2000; i++) {
        const Vec3d p = 3 * random_vector();
        assert_near(field_at(&halves, p.x(), p.y(), p.z()), their_sample(*ball, 10 * p, false)[0],
                    0.3 / 2048);
    }
    field_close(&halves);
    write_file("g.lua", "return require 'brine'.vdb { path = 'half.vdb' }");
    // The half nearest to the background of 0.3 is 1229 / 4096.
    assert_string_equal(run_ok("echo 9 0 0 | brine sample g.lua").out, "surface\n0.300048828\n");
    assert_contains(run_ok("brine info half.vdb").out, "type: half");
}

static void test_an_unreadable_grid_hides_no_other(void **) {
    const auto ball = make_sphere(1, {0, 0, 0}, 0.1F), frustum = ball->deepCopy();
    const auto odd = std::make_shared<ForeignGrid>(*ball, "Tree_quaternion_5_4_3");
    frustum->setTransform(
        openvdb::math::Transform::createFrustumTransform({Vec3d(0), Vec3d(9)}, 0.5, 1));
    odd->setName("odd");
    ball->setName("ball");
    save("mixed.vdb", {odd, frustum, ball});
    assert_near(value_of("b.vdb { path = 'mixed.vdb', grid = 3 }", 1.1, 0, 0), 0.1, 1e-6);
    assert_refused("b.vdb { path = 'mixed.vdb', grid = 'odd' }", nullptr, "holds Tree_quaternion");
    const outcome info = run_ok("brine info mixed.vdb");
    for (const char *part : {"name: odd", "not linear", "name: ball", "class: level set"})
        assert_contains(info.out, part);
}

static void test_instances_and_files_without_offsets(void **) {
    const auto ball = make_sphere(1, {0, 0, 0}, 0.1F), twin = ball->copy();
    twin->setTransform(openvdb::math::Transform::createLinearTransform(0.2));
    save("shared.vdb", {ball, twin});
    {
        std::ofstream stream("streamed.vdb", std::ios::binary);
        openvdb::io::Stream(stream).write(openvdb::GridCPtrVec{ball, twin});
    }
    for (const char *path : {"shared.vdb", "streamed.vdb"})
        assert_near(value_of(text("b.vdb { path = '%s', grid = 2 }", path), 2.2, 0, 0), 0.1, 1e-6);
    run_ok("truncate -s 5000 streamed.vdb");
    assert_refused("b.vdb { path = 'streamed.vdb', grid = 1 }", nullptr, "truncated");
}

static void test_bad_grids_are_refused(void **) {
    auto grid = make_sphere(1, {0, 0, 0}, 0.1F);
    save("whole.vdb", {grid});
    const auto size = std::filesystem::file_size("whole.vdb");
    for (const uintmax_t length :
         {size - 1, size / 2, uintmax_t{300}, uintmax_t{70}, uintmax_t{12}}) {
        std::filesystem::resize_file("whole.vdb", length);
        assert_refused("b.vdb { path = 'whole.vdb' }", nullptr, "truncated");
    }
    save("level.vdb", {grid});
    assert_refused("b.vdb { path = 'level.vdb', type = 'vec3' }", nullptr,
                   "it holds float, not vectors");
    assert_refused("b.vdb { path = 'level.vdb', background = 0 }:offset(1)", nullptr,
                   "not a true level set");
    grid->tree().setValue({10, 0, 0}, NAN);
    save("nan.vdb", {grid});
    assert_refused("b.vdb { path = 'nan.vdb' }", nullptr,
                   "NaN, infinite or huge value near voxel (8, 0, 0)");
    grid->setTransform(
        openvdb::math::Transform::createFrustumTransform({Vec3d(0), Vec3d(9)}, 0.5, 1));
    save("frustum.vdb", {grid});
    assert_refused("b.vdb { path = 'frustum.vdb' }", nullptr, "not linear");
}

static void test_choosing_among_other_programs_grids(void **) {
    assert_refused(
        text("b.vdb { path = '%s', grid = 'density' }", test_data("vdb/arnold_grids.vdb")), nullptr,
        "has 3 grids named 'density'");
    assert_refused(text("b.vdb { path = '%s' }", test_data("vdb/gaffer_points.vdb")), nullptr,
                   "holds points");
    const char *leaky = "b.vdb { path = '%s', up = 'z', crop = %s }",
               *splash = test_data("blender/splash_repaired_levelset.vdb");
    assert_near(value_of(text(leaky, splash, "false"), 100, 100, -100), -0.3, 1e-6);
    assert_near(value_of(text(leaky, splash, "true"), 100, 100, -100), 0.3, 1e-6);
    assert_true(value_of(text(leaky, splash, "true"), 0, -0.8, 0) < 0);
    // OpenVDB cannot read this file's points, so this works only if the one grid alone is read.
    const char *path = test_data("blender/blender341_liquid_half_resumable_0012.vdb");
    assert_true(value_of(text("b.vdb { path = '%s', grid = 'phi' }", path), 2, 2, 0.5) < 0);
}

// With the sea 1 m up, the two surfaces are over three times the band of 0.3 m apart.
static void test_the_blender_splash_keeps_its_crater_and_meets_the_sea(void **) {
    const std::string splash =
        text("b.vdb { path = '%s', up = 'z' }", test_data("blender/splash_repaired_levelset.vdb"));
    field alone = field_open(splash.c_str(), nullptr);
    for (const double level : {0, 1}) {
        const std::string sea =
            text("b.ocean { wind_speed = 4, fetch = 5e3 }:transform { translate = { 0, %g, 0 } }",
                 level);
        field open = field_open(sea.c_str(), nullptr);
        field water = field_open(
            text("b.blend { %s, %s, b.cylinder { radius = 1.8, height = 8 }:mask { feather = 1 } }",
                 sea.c_str(), splash.c_str()),
            nullptr);
        assert_true(field_height(&alone, -0.6, 0) < -0.3);
        assert_near(field_height(&water, -0.6, 0), field_height(&alone, -0.6, 0), 1e-4);
        assert_near(field_height(&water, 1.81, 0), field_height(&open, 1.81, 0), 1e-4);
        double last = field_height(&water, 1.1, 0);
        for (int step = 1; step <= 180; step++) {
            const double x = 1.1 + 0.005 * step, height = field_height(&water, x, 0);
            const double t = std::clamp(1.8 - x, 0., 1.), mask = t * t * (3 - 2 * t);
            assert_near(height, last, 0.015);
            assert_near(height,
                        mask * field_height(&alone, x, 0) + (1 - mask) * field_height(&open, x, 0),
                        0.1);
            last = height;
        }
        field_close(&open);
        field_close(&water);
    }
    field_close(&alone);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_other_programs_files_match_openvdb),
        cmocka_unit_test(test_awkward_grids_match_openvdb),
        cmocka_unit_test(test_cubic_is_exact_on_quadratics),
        cmocka_unit_test(test_width_filters_fine_detail_and_keeps_slopes),
        cmocka_unit_test(test_the_extension_approximates_true_distance),
        cmocka_unit_test(test_the_finest_level_is_compact),
        cmocka_unit_test(test_sequences),
        cmocka_unit_test(test_overrides),
        cmocka_unit_test(test_velocity_goes_by_its_usual_names),
        cmocka_unit_test(test_split_grids_keep_their_own_transforms),
        cmocka_unit_test(test_vector_types_are_written_and_read),
        cmocka_unit_test(test_half_grids_from_a_later_version_are_read_in_silence),
        cmocka_unit_test(test_an_unreadable_grid_hides_no_other),
        cmocka_unit_test(test_instances_and_files_without_offsets),
        cmocka_unit_test(test_bad_grids_are_refused),
        cmocka_unit_test(test_choosing_among_other_programs_grids),
        cmocka_unit_test(test_the_blender_splash_keeps_its_crater_and_meets_the_sea),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
