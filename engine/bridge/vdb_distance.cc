#include "engine/bridge/vdb_distance.h"

#include "engine/bridge/vdb_common.hh"

#include <openvdb/tools/MeshToVolume.h>

namespace {

using openvdb::FloatGrid;
using FloatLeaf = FloatGrid::TreeType::LeafNodeType;

// A mesh's triangles, in voxels from `shift`.
class Triangles {
  public:
    Triangles(const brine_mesh_measure &measure, const openvdb::Coord &shift) : band(measure.band) {
        const brine_geometry &mesh = *measure.mesh;
        for (size_t i = 0; i < mesh.point_count; i++)
            points.emplace_back(
                openvdb::Vec3d(mesh.position[0][i], mesh.position[1][i], mesh.position[2][i]) /
                    measure.voxel_size -
                shift.asVec3d());
        const uint32_t *numbers = mesh.elements.corners;
        for (size_t i = 0, count = brine_geometry_triangle_count(&mesh); i < count; i++) {
            const size_t *corners = measure.triangles[i];
            triangles.emplace_back(numbers[corners[0]], numbers[corners[1]], numbers[corners[2]]);
        }
    }

    FloatGrid::Ptr measure(bool is_signed) const {
        const auto voxels = openvdb::math::Transform::createLinearTransform(1.0);
        return is_signed
                   ? openvdb::tools::meshToSignedDistanceField<FloatGrid>(*voxels, points,
                                                                          triangles, {}, band, band)
                   : openvdb::tools::meshToUnsignedDistanceField<FloatGrid>(*voxels, points,
                                                                            triangles, {}, band);
    }

  private:
    float band;
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
};

// OpenVDB's points are floats, so the mesh is moved near the origin, by whole nodes of the tree.
openvdb::Coord shift_for(const brine_geometry &mesh, double voxel_size) {
    openvdb::Coord shift;
    for (int axis = 0; axis < 3 && mesh.elements.count; axis++)
        shift[axis] = 4096 * static_cast<int32_t>(std::round(
                                 mesh.position[axis][*mesh.elements.corners] / voxel_size / 4096));
    return shift;
}

// OpenVDB fills all that it cannot reach from outside, and forgets the faces in there. This opens
// the gaps that it filled, unless they are all too narrow to hold a voxel clear of their walls.
class Cavities {
  public:
    Cavities(const brine_gaps &gaps, const openvdb::Coord &shift) : gaps(gaps), shift(shift) {}

    bool carve(FloatGrid &solid, const Triangles &triangles) const {
        if (!any_filled(solid, nullptr))
            return false;
        const FloatGrid::Ptr distances = triangles.measure(false);
        if (!any_filled(solid, distances.get()))
            return false;
        for (auto leaf = distances->tree().cbeginLeaf(); leaf; ++leaf)
            carve_leaf(*solid.tree().touchLeaf(leaf->origin()), *leaf);
        openvdb::tools::signedFloodFill(solid.tree());
        return true;
    }

  private:
    bool any_filled(const FloatGrid &solid, const FloatGrid *distances) const {
        const auto inside = solid.getConstAccessor();
        return std::any_of(gaps.gaps, gaps.gaps + gaps.count, [&](const brine_gap &gap) {
            const auto middle = openvdb::Coord(gap.x, gap.y, (gap.first + gap.last) / 2) - shift;
            return inside.getValue(middle) < -CLEAR &&
                   (!distances || distances->tree().getValue(middle) > CLEAR);
        });
    }

    // A face within the solid must not bring a voxel up to 0, which would be outside.
    void carve_leaf(FloatLeaf &solid, const FloatLeaf &distances) const {
        for (openvdb::Index row = 0; row < FloatLeaf::SIZE; row += FloatLeaf::DIM) {
            const openvdb::Coord first = solid.offsetToGlobalCoord(row) + shift;
            const unsigned empty = brine_gaps_at(&gaps, first.x(), first.y(), first.z());
            for (openvdb::Index z = 0; z < FloatLeaf::DIM; z++) {
                const float distance = std::abs(distances.getValue(row + z));
                if (solid.getValue(row + z) < 0)
                    solid.setValueOn(row + z,
                                     empty >> z & 1 ? distance : -std::max(distance, 1e-4F));
            }
        }
    }

    static constexpr float CLEAR = 0.75F; // voxels
    const brine_gaps &gaps;
    openvdb::Coord shift;
};

void measure_into(brine::Voxels &voxels, brine_mesh_measure &measure) {
    const openvdb::Coord shift = shift_for(*measure.mesh, measure.voxel_size);
    const Triangles triangles(measure, shift);
    const FloatGrid::Ptr grid = triangles.measure(measure.is_signed);
    measure.has_cavities = Cavities(measure.gaps, shift).carve(*grid, triangles);
    voxels.collect(grid, shift);
}

} // namespace

bool brine_vdb_measure(brine_mesh_measure *measure, brine_leaves_user *use, void *user,
                       brine_error *error) {
    brine::Voxels voxels;
    return brine::guarded("measuring the mesh", error, [&] { measure_into(voxels, *measure); }) &&
           use(user, &voxels.leaves, error);
}
