// The render graph in plain scalar C++: the same maths as Brine's, on the same ocean texels.
#pragma once

#include "tests/bench/scalar_sea.hh"

#include <openvdb/openvdb.h>
#include <vector>

struct CurvePoint {
    openvdb::Vec3f position, wavevector;
    float phase, amplitude;
    int curve;
};

struct GraphScene {
    static constexpr double patch = 20;   // metres along each side
    static constexpr float radius = 0.2F; // of every curve
    static constexpr float feather = 1;   // of the mask,
    openvdb::Vec3f half_size{4, 3, 4};    // whose box is on the origin
    openvdb::FloatGrid::Ptr splash;
    std::vector<CurvePoint> points;
};

class ScalarGraph {
  public:
    ScalarGraph(const GraphScene &scene, const brine_sea &sea);
    float sample(const openvdb::Vec3d &p, float width);

  private:
    static constexpr float cell_size = 0.15F, origin = -GraphScene::patch / 2 - 2;
    static constexpr int cells_across = static_cast<int>(-2 * origin / cell_size) + 1;

    float ripples(const openvdb::Vec3f &p, float width) const;

    const GraphScene &scene;
    const brine_sea &sea;
    openvdb::FloatGrid::ConstUnsafeAccessor accessor;
    struct Segment {
        openvdb::Vec3f start, along;
        float inverse_square;
        int curve, point;
    };
    std::vector<std::vector<Segment>> cells; // over x and z
};
