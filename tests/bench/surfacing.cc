// A million particles in a wavy slab, to a level set. Voxels are 1 m, and the radius is 1.6 of
// them.
#include "tests/bench/bench.hh"

#include <fstream>
#include <openvdb/points/PointConversion.h>
#include <openvdb/points/PointRasterizeSDF.h>
#include <random>
#include <tbb/task_arena.h>

namespace {

constexpr float radius = 1.6F;

// One to a voxel, 25 deep, in no order.
std::vector<openvdb::Vec3f> make_particles(size_t count) {
    std::mt19937 random(5);
    std::uniform_real_distribution<float> unit;
    const float side = std::sqrt(static_cast<float>(count) / 25);
    std::vector<openvdb::Vec3f> particles(count);
    for (openvdb::Vec3f &p : particles) {
        const float x = side * unit(random), z = side * unit(random);
        p = {x, 25 * unit(random) + 5 * std::sin(x / 15) * std::cos(z / 20), z};
    }
    return particles;
}

Field load(const std::vector<openvdb::Vec3f> &particles, const std::string &method) {
    std::ofstream file(scratch_path("slab.ply"), std::ios::binary);
    file << "ply\nformat binary_little_endian 1.0\nelement vertex " << particles.size()
         << "\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
    file.write(reinterpret_cast<const char *>(particles.data()),
               static_cast<std::streamsize>(particles.size() * sizeof particles[0]));
    file.close();
    return Field("local p = b.points { path = 'slab.ply' } return { surface = p, timed = "
                 "p:surface_points { radius = 1.6, voxel = 1, method = '" +
                 method + "' } }");
}

// Where the peer's value is a true distance: outside its spheres. Ellipsoids only fill the same
// slab.
void check_agreement(const Field &field, const openvdb::FloatGrid &theirs, bool spheres) {
    const Prepared ours(field, "timed");
    Owned<brine_sampler> sampler(brine_sampler_create(ours.snapshot.get(), nullptr),
                                 brine_sampler_destroy);
    for (const openvdb::Coord &voxel : openvdb::CoordBBox({10, -15, 90}, {190, 40, 100})) {
        float value = 0;
        const brine_result result{&value, nullptr};
        const float peer = theirs.tree().getValue(voxel);
        brine_sample_one(sampler.get(), voxel.asVec3d().asPointer(), 0, &result, nullptr);
        if (spheres ? std::abs(std::max(value, 0.F) - std::max(peer, 0.F)) > 1e-4
                    : (peer >= 3 && value < 0) || (voxel.y() == 12 && value > 0))
            throw std::runtime_error("at voxel " + voxel.asVec3i().str() + " we have " +
                                     std::to_string(value) + ", and the peer " +
                                     std::to_string(peer));
    }
}

double peak_megabytes() {
    std::ifstream status("/proc/self/status");
    double kilobytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kilobytes;
    return kilobytes / 1000;
}

} // namespace

// The peer is given its points sorted into a grid already; Brine's time includes sorting them.
void bench_surfacing(const std::string &name) {
    const bool spheres = name == "surface_spheres";
    const std::vector<openvdb::Vec3f> particles = make_particles(1000000);
    const Field field = load(particles, spheres ? "spheres" : "anisotropic");
    openvdb::initialize();
    const auto transform = openvdb::math::Transform::createLinearTransform(1.0);
    const auto points =
        openvdb::points::createPointDataGrid<openvdb::points::NullCodec,
                                             openvdb::points::PointDataGrid>(particles, *transform);
    openvdb::FloatGrid::Ptr theirs;
    const double ours = best_seconds([&] { Prepared(field, "timed"); });
    const double peer = best_seconds([&] {
        tbb::task_arena(1).execute(
            [&] { theirs = openvdb::points::rasterizeSpheres(*points, radius, 3.0); });
    });
    check_agreement(field, *theirs, spheres);
    report(name, "OpenVDB rasterizeSpheres", ours, peer);
}

// Memory is the peak of the process while it surfaces, with the points loaded.
void bench_surface_scale(const std::string &name) {
    for (const char *method : {"spheres", "anisotropic"}) {
        double seconds[2] = {}, megabytes[2] = {};
        for (const int large : {0, 1}) {
            const Field field = load(make_particles(large ? 10000000 : 1000000), method);
            std::ofstream("/proc/self/clear_refs") << 5;
            seconds[large] = best_seconds([&] { Prepared(field, "timed"); }, 2);
            megabytes[large] = peak_megabytes();
        }
        std::fprintf(
            stderr,
            "%s: %s: from 1M to 10M points, %.2f to %.2f s (%.1fx), and %.0f to %.0f MB (%.1fx)\n",
            name.c_str(), method, seconds[0], seconds[1], seconds[1] / seconds[0], megabytes[0],
            megabytes[1], megabytes[1] / megabytes[0]);
    }
}
