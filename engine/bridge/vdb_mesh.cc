#include "engine/bridge/vdb_common.hh"

#include "engine/geometry/geometry.h"

#include <openvdb/tools/VolumeToMesh.h>

namespace {

// OpenVDB's points are floats, so it meshes near its origin, and they are moved back in double.
class Mesh {
  public:
    Mesh(const brine_baked_grid &baked, const brine_box &box, double adaptivity)
        : voxel_size(baked.voxel_size), shift(shift_for(baked.leaves)),
          kept(openvdb::Vec3d(box.low), openvdb::Vec3d(box.high)) {
        std::vector<openvdb::Vec3I> triangles;
        std::vector<openvdb::Vec4I> quads;
        openvdb::tools::volumeToMesh(*brine::make_float_grid(baked, shift), points, triangles,
                                     quads, 0, adaptivity);
        numbers.assign(points.size(), UINT32_MAX);
        corners.reserve(4 * quads.size() + 3 * triangles.size());
        add(quads);
        add(triangles);
    }

    brine_geometry *to_geometry() const {
        brine_geometry *geometry = brine_geometry_create(used.size());
        if (!geometry ||
            !brine_geometry_copy_faces(geometry, ends.data(), ends.size(), corners.data())) {
            brine_geometry_destroy(geometry);
            throw std::bad_alloc();
        }
        for (size_t i = 0; i < used.size(); i++)
            for (int axis = 0; axis < 3; axis++)
                geometry->position[axis][i] = world(used[i])[axis];
        return geometry;
    }

  private:
    // By whole nodes of the tree, so that tiles stay whole.
    static openvdb::Coord shift_for(const brine_leaves &leaves) {
        return leaves.count ? brine::first_voxel(leaves.places[0]) & ~127 : openvdb::Coord();
    }

    openvdb::Vec3d world(uint32_t point) const {
        return (shift.asVec3d() + points[point]) * voxel_size;
    }

    template <typename Face>
    void add(const std::vector<Face> &faces) {
        for (const Face &face : faces) {
            openvdb::Vec3d sum(0);
            for (int corner = 0; corner < Face::size; corner++)
                sum += world(face[corner]);
            if (!kept.isInside(sum / Face::size))
                continue;
            for (int corner = 0; corner < Face::size; corner++) {
                uint32_t &number = numbers[face[corner]];
                if (number == UINT32_MAX) {
                    number = static_cast<uint32_t>(used.size());
                    used.push_back(face[corner]);
                }
                corners.push_back(number);
            }
            ends.push_back(corners.size());
        }
    }

    double voxel_size;
    openvdb::Coord shift;
    openvdb::BBoxd kept;
    std::vector<openvdb::Vec3s> points;
    std::vector<uint32_t> numbers, used; // from OpenVDB's points to ours, and back
    std::vector<uint32_t> corners;
    std::vector<size_t> ends;
};

} // namespace

brine_geometry *brine_vdb_mesh(const brine_baked_grid *grid, const brine_box *box,
                               double adaptivity, brine_error *error) {
    brine_geometry *geometry = nullptr;
    brine::guarded("meshing", error,
                   [&] { geometry = Mesh(*grid, *box, adaptivity).to_geometry(); });
    return geometry;
}
