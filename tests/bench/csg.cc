// A smooth union of spheres and boxes, plus one octave of noise, at 64^3 points in grid order.
#include "tests/bench/bench.hh"

#include <array>
#include <openvdb/openvdb.h>
#include <openvdb_ax/ax.h>
#include <openvdb_ax/compiler/Compiler.h>
#include <openvdb_ax/compiler/VolumeExecutable.h>
#include <random>
#include <sstream>

namespace {

constexpr int resolution = 64;
constexpr double extent = 10, spacing = extent / resolution, first = -extent / 2;
constexpr float noise_amplitude = 0.1F;

// The lattice of Brine's first octave of noise, with a size of 1 and a seed of 0.
constexpr double turn[3][4] = {
    {0.36, 0.48, -0.8, 0.37}, {-0.8, 0.6, 0, 0.61}, {0.48, 0.64, 0.6, 0.19}};
constexpr uint32_t primes[] = {0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU}, seed = 0x7feb352dU;
constexpr uint32_t mixers[] = {0x2c1b3c6dU, 0x297a2d39U};

struct Shape {
    bool is_box;
    std::array<float, 3> center, half; // a sphere's radius is half[0]
};

struct Scene {
    std::vector<Shape> shapes;
    float smooth;
};

Scene make_scene(int count) {
    std::mt19937 random(2);
    const float size = static_cast<float>(0.3 * extent / std::cbrt(count));
    std::uniform_real_distribution<float> place(first, -first), half(size / 2, size);
    Scene scene{{}, size / 4};
    for (int i = 0; i < count; i++)
        scene.shapes.push_back({i % 2 == 1,
                                {place(random), place(random), place(random)},
                                {half(random), half(random), half(random)}});
    return scene;
}

std::ostream &operator<<(std::ostream &text, const std::array<float, 3> &a) {
    return text << "{" << a[0] << "," << a[1] << "," << a[2] << "}";
}

std::string as_lua(const Scene &scene) {
    std::ostringstream text;
    text.precision(9);
    text << "return b.union {\n";
    for (const Shape &shape : scene.shapes)
        if (shape.is_box)
            text << "b.box { center = " << shape.center << ", size = b.vector " << shape.half
                 << " * 2 },\n";
        else
            text << "b.sphere { center = " << shape.center << ", radius = " << shape.half[0]
                 << " },\n";
    text << "smooth = " << scene.smooth << " } + b.noise { amplitude = " << noise_amplitude << " }";
    return text.str();
}

// ---- Scalar C ----

float noise_at(const double p[3]) {
    uint32_t hashes[3];
    float t[3], ease[3], corners[8];
    for (int axis = 0; axis < 3; axis++) {
        const double along =
            turn[axis][0] * p[0] + turn[axis][1] * p[1] + turn[axis][2] * p[2] + turn[axis][3];
        const float f = t[axis] = static_cast<float>(along - std::floor(along));
        hashes[axis] =
            static_cast<uint32_t>(static_cast<int32_t>(std::floor(along))) * primes[axis] + seed;
        ease[axis] = f * f * f * (f * (f * 6 - 15) + 10);
    }
    for (uint32_t corner = 0; corner < 8; corner++) {
        uint32_t hash = 0;
        for (int axis = 0; axis < 3; axis++)
            hash ^= hashes[axis] + (corner >> axis & 1) * primes[axis];
        hash *= mixers[0];
        hash = (hash ^ hash >> 15) * mixers[1];
        corners[corner] = 0;
        for (int axis = 0; axis < 3; axis++)
            corners[corner] += static_cast<float>(static_cast<int32_t>(hash << 9 * axis)) *
                               (t[axis] - static_cast<float>(corner >> axis & 1));
    }
    for (int axis = 2; axis >= 0; axis--)
        for (int i = 0; i < 1 << axis; i++)
            corners[i] += (corners[i + (1 << axis)] - corners[i]) * ease[axis];
    return corners[0] * 0x1p-31F;
}

float distance_to(const Shape &shape, float x, float y, float z) {
    x -= shape.center[0];
    y -= shape.center[1];
    z -= shape.center[2];
    if (!shape.is_box)
        return std::sqrt(x * x + y * y + z * z) - shape.half[0];
    x = std::abs(x) - shape.half[0];
    y = std::abs(y) - shape.half[1];
    z = std::abs(z) - shape.half[2];
    const float a = std::max(x, 0.F), b = std::max(y, 0.F), c = std::max(z, 0.F);
    return std::sqrt(a * a + b * b + c * c) + std::min(std::max(x, std::max(y, z)), 0.F);
}

void run_scalar(const Scene &scene, const Points &points, std::vector<float> &values) {
    const float quarter = 0.25F / scene.smooth;
    for (size_t i = 0; i < points.size(); i++) {
        const double p[] = {points.x[i], points.y[i], points.z[i]};
        float least = 1e30F;
        for (const Shape &shape : scene.shapes) {
            const float next = distance_to(shape, static_cast<float>(p[0]),
                                           static_cast<float>(p[1]), static_cast<float>(p[2]));
            const float close = std::max(scene.smooth - std::abs(least - next), 0.F);
            least = std::min(least, next) - close * close * quarter;
        }
        values[i] = least + noise_amplitude * noise_at(p);
    }
}

// ---- OpenVDB AX, which has no functions, so that everything is written out ----

struct Literal {
    double value;
};

std::ostream &operator<<(std::ostream &text, Literal a) {
    return text << "(" << std::fixed << a.value << "f)";
}

std::string as_ax(uint32_t bits) {
    return "int(" + std::to_string(static_cast<int32_t>(bits)) + "l)";
}

void write_noise(std::ostream &text) {
    for (int axis = 0; axis < 3; axis++) {
        const double *row = turn[axis];
        text << "a = " << Literal{row[0]} << " * p.x + " << Literal{row[1]} << " * p.y + "
             << Literal{row[2]} << " * p.z + " << Literal{row[3]}
             << "; b = floor(a); a -= b; float t" << axis << " = a;"
             << "int h" << axis << " = int(b) * " << as_ax(primes[axis]) << " + " << as_ax(seed)
             << ";"
             << "float e" << axis << " = a * a * a * (a * (a * 6.0f - 15.0f) + 10.0f);\n";
    }
    for (uint32_t corner = 0; corner < 8; corner++) {
        text << "h = (0";
        for (int axis = 0; axis < 3; axis++)
            text << " ^ (h" << axis << " + " << as_ax((corner >> axis & 1) * primes[axis]) << ")";
        text << ") * " << as_ax(mixers[0]) << "; h = (h ^ ((h >> 15) & 131071)) * "
             << as_ax(mixers[1]) << "; float c" << corner << " = 0.0f";
        for (int axis = 0; axis < 3; axis++)
            text << " + float(h << " << 9 * axis << ") * (t" << axis << " - "
                 << (corner >> axis & 1) << ".0f)";
        text << ";\n";
    }
    for (int axis = 2; axis >= 0; axis--)
        for (int i = 0; i < 1 << axis; i++)
            text << "c" << i << " += (c" << i + (1 << axis) << " - c" << i << ") * e" << axis
                 << ";\n";
}

void write_shape(std::ostream &text, const Shape &shape) {
    for (int axis = 0; axis < 3; axis++) {
        const char name = "xyz"[axis];
        text << name << " = p." << name << " - " << Literal{shape.center[axis]} << ";";
        if (shape.is_box)
            text << name << " = abs(" << name << ") - " << Literal{shape.half[axis]} << ";";
    }
    if (shape.is_box)
        text << "a = min(max(x, max(y, z)), 0.0f); x = max(x, 0.0f); y = max(y, 0.0f); z = max(z, "
                "0.0f);";
    else
        text << "a = " << Literal{-shape.half[0]} << ";";
    text << "a += sqrt(x * x + y * y + z * z);";
}

std::string as_ax(const Scene &scene) {
    std::ostringstream text;
    text.precision(9);
    text << "vec3f p = getvoxelpws(); float x, y, z, a, b, least = 1e30f; int h;\n";
    for (const Shape &shape : scene.shapes) {
        write_shape(text, shape);
        text << "b = max(" << Literal{scene.smooth} << " - abs(least - a), 0.0f);"
             << "least = min(least, a) - b * b * " << Literal{0.25 / scene.smooth} << ";\n";
    }
    write_noise(text);
    text << "f@distance = least + c0 / 2147483648.0f * " << Literal{noise_amplitude} << ";";
    return text.str();
}

// AX writes to a grid. Copying that out is not its work, so only the first run, which is never the
// fastest, does it.
Run ax_run(const Scene &scene) {
    openvdb::initialize();
    openvdb::ax::initialize();
    const auto compiler = std::make_shared<openvdb::ax::Compiler>();
    const auto executable = compiler->compile<openvdb::ax::VolumeExecutable>(as_ax(scene));
    executable->setGrainSize(0);
    const auto grid = openvdb::FloatGrid::create();
    const auto box = openvdb::CoordBBox::createCube({0, 0, 0}, resolution);
    grid->setName("distance");
    grid->transform().preScale(spacing);
    grid->transform().postTranslate(openvdb::Vec3d(first));
    grid->denseFill(box, 0, true);
    return [compiler, executable, grid, box](std::vector<float> &values) {
        executable->execute(*grid);
        if (!std::isnan(values[0]))
            return;
        size_t i = 0;
        for (const openvdb::Coord &voxel : box)
            values[i++] = grid->tree().getValue(voxel);
    };
}

} // namespace

void bench_csg(const std::string &name) {
    const bool small = name == "csg_30";
    const Scene scene = make_scene(small ? 30 : 1000);
    Points points;
    for (const openvdb::Coord &voxel : openvdb::CoordBBox::createCube({0, 0, 0}, resolution))
        points.add(first + voxel.x() * spacing, first + voxel.y() * spacing,
                   first + voxel.z() * spacing);
    const Field field(as_lua(scene));
    compare(
        name, small ? "OpenVDB AX" : "scalar C", points.size(),
        [&](std::vector<float> &values) { field.sample(points, values); },
        small ? ax_run(scene)
              : [&](std::vector<float> &values) { run_scalar(scene, points, values); },
        2e-5);
}
