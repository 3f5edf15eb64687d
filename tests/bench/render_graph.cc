// Ocean, VDB, mask, blend and 2,000 wave curves, sampled near the surface in tiles of 16 by 16.
#include "tests/bench/bench.hh"
#include "tests/bench/scalar_graph.hh"

#include <fstream>
#include <random>

namespace {

constexpr int side = 1440; // samples
constexpr double spacing = GraphScene::patch / side;

const std::string blended = R"(
    local sea = b.ocean { wind_speed = 10, fetch = 100e3, depth = 40, direction = 30, seed = 7 }
    local mask = b.mask { region = b.box { size = { 8, 6, 8 } }, feather = 1 }
    local water = b.blend { base = sea, layer = b.vdb { path = 'splash.vdb' }, mask = mask }
)";

// A crater with a rim. Its band is wide, so that the peer needs no extension to give the same
// values.
openvdb::FloatGrid::Ptr make_splash() {
    constexpr double voxel_size = 0.04;
    openvdb::initialize();
    auto grid = openvdb::createLevelSet<openvdb::FloatGrid>(voxel_size, 100);
    auto accessor = grid->getAccessor();
    for (const openvdb::Coord &voxel : openvdb::CoordBBox({-104, -104, -104}, {104, 104, 104})) {
        const openvdb::Vec3d p = voxel.asVec3d() * voxel_size;
        const double square = p.x() * p.x() + p.z() * p.z(),
                     height = (square - 0.6) * std::exp(-square);
        accessor.setValue(voxel, static_cast<float>(std::clamp(p.y() - height, -4., 4.)));
    }
    openvdb::io::File(scratch_path("splash.vdb")).write({grid});
    return grid;
}

// Moves points up or down onto the blended surface.
void settle(Points &points) {
    const Field field(blended + "return water");
    std::vector<float> distances(points.size());
    for (int round = 0; round < 2; round++) {
        field.sample(points, distances);
        for (size_t i = 0; i < points.size(); i++)
            points.y[i] -= distances[i];
    }
}

// Arcs a metre long, of 16 segments each.
std::vector<CurvePoint> make_curves() {
    std::mt19937 random(3);
    std::uniform_real_distribution<float> unit;
    std::vector<CurvePoint> curves;
    Points points;
    for (int curve = 0; curve < 2000; curve++) {
        const float x = (unit(random) - 0.5F) * GraphScene::patch,
                    z = (unit(random) - 0.5F) * GraphScene::patch;
        const float bend = 1 + 3 * unit(random), heading = 6.283F * unit(random);
        const float k = 6.283F / (0.08F + 0.17F * unit(random)), phase = 6 * unit(random) - 3;
        for (int i = 0; i <= 16; i++) {
            const float along = static_cast<float>(i) / 16, angle = heading + (along - 0.5F) / bend;
            points.add(x + bend * (std::cos(angle) - std::cos(heading)), 0,
                       z + bend * (std::sin(angle) - std::sin(heading)));
            curves.push_back({{},
                              {k * std::cos(angle), 0, k * std::sin(angle)},
                              phase + along / 10,
                              0.8F / k * along * (1 - along),
                              curve});
        }
    }
    settle(points);
    for (size_t i = 0; i < curves.size(); i++)
        curves[i].position = openvdb::Vec3d(points.x[i], points.y[i], points.z[i]);
    return curves;
}

void write_curves(const std::vector<CurvePoint> &points) {
    std::ofstream file(scratch_path("ripples.ply"));
    file.precision(9);
    file << "ply\nformat ascii 1.0\nelement vertex " << points.size() << "\n";
    for (const char *name :
         {"x", "y", "z", "kx", "ky", "kz", "phase", "amplitude", "radius", "curve"})
        file << "property float " << name << "\n";
    file << "end_header\n";
    for (const CurvePoint &point : points) {
        for (const openvdb::Vec3f &vector : {point.position, point.wavevector})
            file << vector.x() << " " << vector.y() << " " << vector.z() << " ";
        file << point.phase << " " << point.amplitude << " " << GraphScene::radius << " "
             << point.curve << "\n";
    }
}

Points make_samples() {
    Points points;
    for (int tile = 0; tile < side / 16 * (side / 16); tile++) {
        for (int i = 0; i < 256; i++) {
            const int column = tile % (side / 16) * 16 + i % 16,
                      row = tile / (side / 16) * 16 + i / 16;
            points.add(column * spacing - GraphScene::patch / 2, 0,
                       row * spacing - GraphScene::patch / 2);
        }
    }
    settle(points);
    points.width.assign(points.size(), spacing);
    return points;
}

// Each thread takes a row of tiles at a time.
void sample_rows(const Field &field, const Points &points, std::vector<float> &values) {
    std::vector<brine_sampler *> samplers;
    while (static_cast<int>(samplers.size()) < brine_context_threads(field.context.get()))
        samplers.push_back(field.sampler());
    auto task = [&](size_t row, int worker) {
        const brine_batch batch = points.batch(row * 16 * side, 16L * side);
        const brine_result result{&values[row * 16 * side], nullptr};
        brine_sample(samplers[worker], &batch, &result, nullptr);
    };
    brine_parallel_for(
        field.context.get(), side / 16,
        [](void *user, size_t row, int worker) {
            (*static_cast<decltype(task) *>(user))(row, worker);
        },
        &task);
}

GraphScene make_scene() {
    GraphScene scene;
    scene.splash = make_splash();
    scene.points = make_curves();
    write_curves(scene.points);
    return scene;
}

const std::string rippled =
    blended + "local rippled = water:wave_displace { b.curves { path = 'ripples.ply' } } ";

} // namespace

std::string render_graph_script() {
    make_scene();
    return rippled;
}

Points render_graph_samples() {
    return make_samples();
}

void bench_render_graph(const std::string &name) {
    const GraphScene scene = make_scene();
    const Points points = make_samples();
    const std::string script = rippled + "return rippled";
    const Field field(script);
    const Run on_one = [&](std::vector<float> &values) { sample_rows(field, points, values); };
    if (name == "threads") {
        const Field shared(script, 2);
        compare(
            name, "Brine on 1 thread", points.size(),
            [&](std::vector<float> &values) { sample_rows(shared, points, values); }, on_one, 0);
        return;
    }
    ScalarGraph peer(scene, *sea_of(field.snapshot.get()));
    compare(
        name, "scalar C++", points.size(), on_one,
        [&](std::vector<float> &values) {
            for (size_t i = 0; i < points.size(); i++)
                values[i] = peer.sample({points.x[i], points.y[i], points.z[i]}, points.width[i]);
        },
        1e-3); // where two segments of a curve are equally near, rounding picks either
}
