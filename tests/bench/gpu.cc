// A GPU, with its data resident, beside all of the CPU's threads. A software device does a small
// part of each job, to check the answers, and gives no figure.
#include "tests/bench/bench.hh"

extern "C" {
#include "tools/render/render.h"
}

#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace {

brine_error error;

template <typename Result>
Result must(Result result) {
    if (!result)
        throw std::runtime_error(error.message);
    return result;
}

Owned<brine_buffer> buffer_of(const Field &field, const std::vector<float> &floats) {
    Owned<brine_buffer> buffer(
        must(brine_buffer_create(field.context.get(), 4 * floats.size(), &error)),
        brine_buffer_destroy);
    must(brine_buffer_write(buffer.get(), 0, floats.data(), 4 * floats.size(), &error));
    return buffer;
}

Owned<brine_program> program_of(const Field &field, const std::vector<brine_request> &requests) {
    return {
        must(brine_program_compile(field.graph.get(), requests.data(), requests.size(), &error)),
        brine_program_destroy};
}

Owned<brine_snapshot> snapshot_of(const brine_program *program, double time) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    return {must(brine_snapshot_create(program, &options, &error)), brine_snapshot_destroy};
}

bool is_software(const Field &field) {
    return brine_context_device(field.context.get()).is_software;
}

// All but one in a thousand must agree.
void check(const std::vector<float> &ours, const std::vector<float> &theirs, double tolerance) {
    size_t strays = 0;
    for (size_t i = 0; i < theirs.size(); i++)
        strays += !(std::abs(ours[i] - theirs[i]) <= tolerance * (1 + std::abs(theirs[i])));
    if (strays > theirs.size() / 1000)
        throw std::runtime_error(std::to_string(strays) + " answers differ from the CPU's");
}

// The best time after a first run, which compiles and uploads.
void time_and_report(const std::string &name, const Field &field, const std::function<void()> &run,
                     double peer) {
    const brine_device_report first = brine_context_device(field.context.get());
    if (first.is_software) {
        std::fprintf(stderr, "%s: %s agrees with the CPU; it is software, and so is not timed\n",
                     name.c_str(), first.name);
        return;
    }
    constexpr int runs = 20;
    const double best = best_seconds(run, runs);
    const brine_device_report last = brine_context_device(field.context.get());
    std::fprintf(stderr,
                 "%s on %s: at first, compiling took %.2f s and transfers %.1f ms; then each run "
                 "took %.2f ms there, and %.2f ms in transfers\n",
                 name.c_str(), first.name, first.compiling_seconds, 1e3 * first.transfer_seconds,
                 1e3 * (last.running_seconds - first.running_seconds) / runs,
                 1e3 * (last.transfer_seconds - first.transfer_seconds) / runs);
    report(name, "the CPU", best, peer);
}

// ---- gpu_ocean ----

enum {
    WIDTH = 3,
    MOVED,
    NORMAL = 7,
    WHITECAPS = 10,
    VERTEX
}; // places in a vertex, after its rest

constexpr char ocean[] = R"(
    local sea = b.ocean {}
    return { grid = b.camera_grid { position = { 0, 6, 30 }, resolution = %d }, sea = sea,
             moved = b.position() + sea.displacement })";

struct Deformer {
    Deformer(brine_device device, int side)
        : field(std::string(ocean).replace(std::string(ocean).find("%d"), 2, std::to_string(side)),
                0, false, device),
          move(program_of(field, {{"moved"}})),
          shade(program_of(field, {{"sea", true}, {"sea.whitecaps"}})) {
        const Prepared prepared(field, "grid");
        const brine_geometry *grid = brine_snapshot_geometry(prepared.snapshot.get(), 0, nullptr);
        count = brine_geometry_layout(grid).point_count;
        vertices.resize(VERTEX * count);
        must(brine_geometry_read(grid, "position", 0, count, BRINE_SINGLE, &vertices[0],
                                 4L * VERTEX, &error) &&
             brine_geometry_read(grid, "width", 0, count, BRINE_SINGLE, &vertices[WIDTH],
                                 4L * VERTEX, &error));
    }

    void on_gpu(brine_buffer *mesh, double time) const {
        const auto view = [&](size_t place) {
            return brine_buffer_view{mesh, 4 * place, 4L * VERTEX};
        };
        const auto moving = snapshot_of(move.get(), time), shading = snapshot_of(shade.get(), time);
        const brine_buffer_batch resting{count, BRINE_SINGLE, view(0), view(WIDTH)},
            moved{count, BRINE_SINGLE, view(MOVED), view(WIDTH)};
        const brine_buffer_result results[] = {
            {view(MOVED)}, {{}, view(NORMAL)}, {view(WHITECAPS)}};
        must(brine_snapshot_sample_buffers(moving.get(), &resting, results, &error) &&
             brine_snapshot_sample_buffers(shading.get(), &moved, results + 1, &error));
    }

    void on_cpu(double time) {
        std::vector<float> moved(3 * count), normals(3 * count), whitecaps(count);
        const brine_result results[] = {
            {moved.data()}, {nullptr, normals.data()}, {whitecaps.data()}};
        for (const int pass : {0, 1}) {
            Points points;
            for (size_t i = 0; i < count; i++) {
                const float *at = pass ? &moved[3 * i] : &vertices[VERTEX * i];
                points.add(at[0], at[1], at[2]);
                points.width.push_back(vertices[VERTEX * i + WIDTH]);
            }
            const brine_batch batch = points.batch(0, count);
            must(brine_snapshot_sample(snapshot_of((pass ? shade : move).get(), time).get(), &batch,
                                       results + pass, &error));
        }
        for (size_t i = 0; i < count; i++) {
            std::copy_n(&moved[3 * i], 3, &vertices[VERTEX * i + MOVED]);
            std::copy_n(&normals[3 * i], 3, &vertices[VERTEX * i + NORMAL]);
            vertices[VERTEX * i + WHITECAPS] = whitecaps[i];
        }
    }

    Field field;
    Owned<brine_program> move, shade;
    size_t count = 0;
    std::vector<float> vertices;
};

void bench_gpu_ocean(const std::string &name) {
    const int side =
        is_software(Field("return b.sphere {}", 0, false, BRINE_DEVICE_GPU)) ? 64 : 1024;
    Deformer ours(BRINE_DEVICE_GPU, side), theirs(BRINE_DEVICE_CPU, side);
    const double peer = best_seconds([&] { theirs.on_cpu(1); }, 2);
    const auto mesh = buffer_of(ours.field, ours.vertices);
    ours.on_gpu(mesh.get(), 1);
    must(brine_buffer_read(mesh.get(), 0, ours.vertices.data(), 4 * ours.vertices.size(), &error));
    check(ours.vertices, theirs.vertices, 1e-3);
    double time = 1;
    time_and_report(
        name, ours.field, [&] { ours.on_gpu(mesh.get(), time += 1.0 / 24); }, peer);
}

// ---- gpu_render_graph: the samples of render_graph, over and over ----

void bench_gpu_render_graph(const std::string &name) {
    const std::string script = render_graph_script() + "return rippled";
    const Field ours(script, 0, false, BRINE_DEVICE_GPU), theirs(script, 0);
    const Points points = render_graph_samples();
    const size_t count = is_software(ours) ? 1 << 12 : 1 << 26,
                 known = std::min(count, points.size());
    const size_t first = (points.size() - known) / 2;
    std::vector<float> samples, values(count), expected(known);
    for (size_t i = 0; i < count; i++)
        for (const double number : {points.x[first + i % known], points.y[first + i % known],
                                    points.z[first + i % known], double{points.width[0]}})
            samples.push_back(static_cast<float>(number));
    const brine_batch part = points.batch(first, known);
    const brine_result result{expected.data()};
    const double peer = best_seconds(
        [&] { must(brine_snapshot_sample(theirs.snapshot.get(), &part, &result, &error)); });
    const auto in = buffer_of(ours, samples), out = buffer_of(ours, values);
    const brine_buffer_batch batch{count, BRINE_SINGLE, {in.get(), 0, 16}, {in.get(), 12, 16}};
    const brine_buffer_result resident{{out.get(), 0, 4}};
    const auto run = [&] {
        must(brine_snapshot_sample_buffers(ours.snapshot.get(), &batch, &resident, &error));
    };
    run();
    must(brine_buffer_read(out.get(), 0, values.data(), 4 * known, &error));
    check(values, expected, 1e-4);
    time_and_report(name, ours, run,
                    peer * static_cast<double>(count) / static_cast<double>(known));
}

// ---- gpu_flipbook ----

// Rays find their hits only to a fraction of their width, so this gives the sums of squares of
// pixels.
std::vector<float> flip(const Field &field, int width) {
    const Owned<brine_graph> graph(
        must(brine_graph_load(field.context.get(), "graphs/splash_in_ocean.lua", nullptr, &error)),
        brine_graph_destroy);
    render_request request{field.context.get(), graph.get()};
    request.width = width;
    request.height = width * 9 / 16;
    request.samples = 1;
    request.flipbook = true;
    render_image image;
    must(render(&request, &image, &error));
    constexpr int side = 6;
    std::vector<float> pixels(3L * (image.width / side) * (image.height / side));
    for (int i = 0; i < 3 * image.width * image.height; i++)
        pixels[3 * (i / 3 / image.width / side * (image.width / side) +
                    i / 3 % image.width / side) +
               i % 3] +=
            image.pixels[i] / (1 + image.pixels[i]); // or glints would outweigh the rest
    render_image_release(&image);
    return pixels;
}

void bench_gpu_flipbook(const std::string &name) {
    const Field ours("return b.sphere {}", 0, false, BRINE_DEVICE_GPU),
        theirs("return b.sphere {}", 0);
    const int width = is_software(ours) ? 96 : 1920;
    std::vector<float> expected;
    const double peer = best_seconds([&] { expected = flip(theirs, width); }, 2);
    const std::vector<float> pixels = flip(ours, width);
    double gap = 0, total = 0;
    for (size_t i = 0; i < pixels.size(); i++) {
        gap += std::abs(pixels[i] - expected[i]);
        total += expected[i];
    }
    if (!(gap < 0.02 * total))
        throw std::runtime_error("the pictures differ by " + std::to_string(100 * gap / total) +
                                 "%");
    time_and_report(
        name, ours, [&] { flip(ours, width); }, peer);
}

} // namespace

const std::vector<Case> cases = {
    {"gpu_ocean", bench_gpu_ocean},
    {"gpu_render_graph", bench_gpu_render_graph},
    {"gpu_flipbook", bench_gpu_flipbook},
};
