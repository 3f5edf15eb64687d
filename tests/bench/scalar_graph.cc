#include "tests/bench/scalar_graph.hh"

#include <openvdb/tools/Interpolation.h>

namespace {

constexpr float pi = BRINE_PI;

float smoothstep(float t) {
    t = std::clamp(t, 0.F, 1.F);
    return t * t * (3 - 2 * t);
}

float fade(float width_over_wavelength) {
    return smoothstep((0.5F - width_over_wavelength) * (1 / 0.375F));
}

struct Spline {
    int cell;
    float weight[4], slope[4];

    explicit Spline(double along)
        : cell(static_cast<int>(std::floor(along)) & (BRINE_TILE_SIZE - 1)) {
        const float t = static_cast<float>(along - std::floor(along)), s = 1 - t;
        weight[0] = s * s * s * (1.F / 6);
        weight[1] = t * t * (t * 0.5F - 1) + 2.F / 3;
        weight[2] = s * s * (s * 0.5F - 1) + 2.F / 3;
        weight[3] = t * t * t * (1.F / 6);
        slope[0] = -0.5F * s * s;
        slope[1] = t * (1.5F * t - 2);
        slope[2] = s * (2 - 1.5F * s);
        slope[3] = 0.5F * t * t;
    }
};

} // namespace

ScalarGraph::ScalarGraph(const GraphScene &scene, sea_data sea)
    : scene(scene), sea(sea), accessor(scene.splash->getConstUnsafeAccessor()),
      cells(static_cast<size_t>(cells_across) * cells_across) {
    for (size_t i = 0; i + 1 < scene.points.size(); i++) {
        const CurvePoint &a = scene.points[i], &b = scene.points[i + 1];
        if (a.curve != b.curve)
            continue;
        const openvdb::Vec3f along = b.position - a.position;
        const openvdb::Vec3i low(
            (minComponent(a.position, b.position) - GraphScene::radius - origin) / cell_size);
        const openvdb::Vec3i high(
            (maxComponent(a.position, b.position) + GraphScene::radius - origin) / cell_size);
        for (int x = low.x(); x <= high.x(); x++)
            for (int z = low.z(); z <= high.z(); z++)
                cells[x * cells_across + z].push_back(
                    {a.position, along, 1 / along.lengthSqr(), a.curve, static_cast<int>(i)});
    }
}

void ScalarGraph::add_tile(Motion &sum, int tile, double x, double z) const {
    const auto &map = sea.cascade->tiles[tile].to_texels;
    const Spline across(map[0][0] * x + map[0][1] * z), down(map[1][0] * x + map[1][1] * z);
    const float *texels =
        sea.state->texels[tile] + 4L * (down.cell * BRINE_TILE_PITCH + across.cell);
    for (int c = 0; c < 3; c++) {
        float by_column = 0, by_row = 0;
        for (int i = 0; i < 4; i++) {
            float height = 0, slope = 0;
            for (int j = 0; j < 4; j++) {
                const float tap = texels[4 * (j * BRINE_TILE_PITCH + i) + c];
                height += tap * down.weight[j];
                slope += tap * down.slope[j];
            }
            sum.value[c] += height * across.weight[i];
            by_column += height * across.slope[i];
            by_row += slope * across.weight[i];
        }
        sum.along_x[c] +=
            by_column * static_cast<float>(map[0][0]) + by_row * static_cast<float>(map[1][0]);
        sum.along_z[c] +=
            by_column * static_cast<float>(map[0][1]) + by_row * static_cast<float>(map[1][1]);
    }
}

float ScalarGraph::sea_height(double x, double z, float width) const {
    const int count = sea.cascade->band_count, twice = std::min(count, 2);
    Motion sum{}, tangents[BRINE_MAX_BANDS]{};
    float u = 0, v = 0, drop = 0;
    const auto follow = [&](int c) {
        return sum.value[c] + sum.along_x[c] * u + sum.along_z[c] * v;
    };
    for (int read = 0; read < twice + count; read++) {
        const int index = read < twice ? read : read - twice;
        const brine_band &band = sea.cascade->bands[index];
        const float weight = fade(width / static_cast<float>(band.wavelength));
        if (weight == 0)
            continue;
        drop += read < twice ? 0 : weight * weight * static_cast<float>(band.mean_drop);
        Motion motion{}, &own = tangents[index];
        for (int tile = band.first_tile; tile < band.first_tile + band.tile_count; tile++)
            add_tile(motion, tile, x + u, z + v);
        for (int c = 0; c < 3; c++) {
            const float along_x = motion.along_x[c] * weight, along_z = motion.along_z[c] * weight;
            const float value = motion.value[c] * weight - along_x * u - along_z * v;
            sum.value[c] += value - std::exchange(own.value[c], value);
            sum.along_x[c] += along_x - std::exchange(own.along_x[c], along_x);
            sum.along_z[c] += along_z - std::exchange(own.along_z[c], along_z);
        }
        float a = 1 + sum.along_x[1], c = 1 + sum.along_z[2];
        const float b = (sum.along_z[1] + sum.along_x[2]) / 2, miss_x = u + follow(1),
                    miss_z = v + follow(2);
        const float raise =
            std::max(0.25F - (a + c) / 2 + std::sqrt((a - c) * (a - c) / 4 + b * b), 0.F);
        a += raise;
        c += raise;
        const float scale = std::min(64 * weight, 1.F) / (a * c - b * b);
        u -= (c * miss_x - b * miss_z) * scale;
        v -= (a * miss_z - b * miss_x) * scale;
    }
    return follow(0) + drop;
}

float ScalarGraph::ripples(const openvdb::Vec3f &p, float width) const {
    constexpr float reach = GraphScene::radius * GraphScene::radius;
    const openvdb::Vec3i cell((p - origin) / cell_size);
    const std::vector<Segment> &segments = cells[cell.x() * cells_across + cell.z()];
    float height = 0, steepness = 0;
    for (auto segment = segments.begin(); segment != segments.end();) {
        float least = reach, share = 0;
        const Segment *best = nullptr;
        for (const int curve = segment->curve; segment != segments.end() && segment->curve == curve;
             ++segment) {
            const openvdb::Vec3f away = p - segment->start;
            const float t =
                std::clamp(away.dot(segment->along) * segment->inverse_square, 0.F, 1.F);
            if (const float square = (away - segment->along * t).lengthSqr(); square < least) {
                least = square;
                share = t;
                best = &*segment;
            }
        }
        if (!best)
            continue;
        const CurvePoint &a = scene.points[best->point], &b = scene.points[best->point + 1];
        const openvdb::Vec3f k = a.wavevector + (b.wavevector - a.wavevector) * share;
        const float wavenumber = a.wavevector.length(); // the same all along a curve
        const float envelope = (a.amplitude + (b.amplitude - a.amplitude) * share) *
                               fade(width * wavenumber / (2 * pi)) *
                               (1 + std::cos(pi / GraphScene::radius * std::sqrt(least))) / 2;
        height += envelope * std::sin(a.phase + (b.phase - a.phase) * share +
                                      k.dot(p - best->start - best->along * share));
        steepness += envelope * wavenumber;
    }
    return steepness > 0 ? height * 3 / steepness * std::tanh(steepness / 3) : 0;
}

float ScalarGraph::sample(const openvdb::Vec3d &p, float width) {
    const openvdb::Vec3f beyond = Abs(openvdb::Vec3f(p)) - scene.half_size;
    const float mask =
        smoothstep(-std::max({beyond.x(), beyond.y(), beyond.z()}) / GraphScene::feather);
    float distance = mask < 1 ? static_cast<float>(p.y()) - sea_height(p.x(), p.z(), width) : 0;
    if (mask > 0)
        distance +=
            mask * (openvdb::tools::BoxSampler::sample(accessor, scene.splash->worldToIndex(p)) -
                    distance);
    return distance - ripples(p, width);
}
