#include "engine/bridge/vdb_common.hh"

#include "engine/geometry/geometry.h"

#include <openvdb/tools/MeshToVolume.h>

namespace {

// A mesh's faces as fans of triangles, in voxels from `shift`.
class Triangles {
  public:
    Triangles(const brine_geometry &mesh, double voxel_size, const openvdb::Coord &shift) {
        for (size_t i = 0; i < mesh.point_count; i++)
            points.emplace_back(
                openvdb::Vec3d(mesh.position[0][i], mesh.position[1][i], mesh.position[2][i]) /
                    voxel_size -
                shift.asVec3d());
        const brine_elements &faces = mesh.elements;
        for (size_t face = 0; face < faces.count; face++)
            for (size_t corner = faces.starts[face] + 2; corner < faces.starts[face + 1]; corner++)
                triangles.emplace_back(faces.corners[faces.starts[face]], faces.corners[corner - 1],
                                       faces.corners[corner]);
    }

    openvdb::FloatGrid::Ptr measure(float band, bool is_signed) const {
        const auto voxels = openvdb::math::Transform::createLinearTransform(1.0);
        return is_signed ? openvdb::tools::meshToSignedDistanceField<openvdb::FloatGrid>(
                               *voxels, points, triangles, {}, band, band)
                         : openvdb::tools::meshToUnsignedDistanceField<openvdb::FloatGrid>(
                               *voxels, points, triangles, {}, band);
    }

  private:
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec3I> triangles;
};

// OpenVDB's points are floats, so the mesh is moved near the origin, by whole nodes of the tree.
openvdb::Coord shift_for(const brine_geometry &mesh, double voxel_size) {
    openvdb::Coord shift;
    for (int axis = 0; axis < 3 && mesh.point_count; axis++)
        shift[axis] =
            4096 * static_cast<int32_t>(std::round(mesh.position[axis][0] / voxel_size / 4096));
    return shift;
}

} // namespace

bool brine_vdb_measure_mesh(const brine_geometry *mesh, double voxel_size, float band,
                            bool is_signed, brine_leaves_user *use, void *user,
                            brine_error *error) {
    brine::Voxels voxels;
    return brine::guarded("measuring the mesh", error,
                          [&] {
                              const openvdb::Coord shift = shift_for(*mesh, voxel_size);
                              voxels.collect(
                                  Triangles(*mesh, voxel_size, shift).measure(band, is_signed),
                                  shift);
                          }) &&
           use(user, &voxels.leaves, error);
}
