#include "tests/bench/scalar_graph.hh"

#include <openvdb/tools/Interpolation.h>

namespace {

constexpr float pi = BRINE_PI;

} // namespace

ScalarGraph::ScalarGraph(const GraphScene &scene, const brine_sea &sea)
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
                               scalar_fade(width * wavenumber / (2 * pi)) *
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
        scalar_smoothstep(-std::max({beyond.x(), beyond.y(), beyond.z()}) / GraphScene::feather);
    float distance =
        mask < 1 ? static_cast<float>(p.y()) - scalar_sea_height(sea, p.x(), p.z(), width) : 0;
    if (mask > 0)
        distance +=
            mask * (openvdb::tools::BoxSampler::sample(accessor, scene.splash->worldToIndex(p)) -
                    distance);
    return distance - ripples(p, width);
}
