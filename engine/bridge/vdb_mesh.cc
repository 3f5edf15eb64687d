#include "engine/bridge/vdb_common.hh"

#include "engine/geometry/geometry.h"

#include <openvdb/tools/VolumeToMesh.h>

namespace {

struct Mesh {
    std::vector<openvdb::Vec3d> points;
    std::vector<uint32_t> corners;
};

// OpenVDB's points are floats, so it meshes near its origin, and they are moved back in double.
Mesh mesh_within(const brine_baked_grid &baked, const brine_box &box) {
    const brine_leaves &leaves = baked.leaves;
    const openvdb::Coord shift =
        leaves.count ? brine::first_voxel(leaves.places[0]) : openvdb::Coord();
    std::vector<openvdb::Vec3s> points;
    std::vector<openvdb::Vec4I> quads;
    openvdb::tools::volumeToMesh(*brine::make_float_grid(baked, shift), points, quads, 0);
    const auto world = [&](uint32_t point) {
        return (shift.asVec3d() + points[point]) * baked.voxel_size;
    };
    const openvdb::BBoxd kept(openvdb::Vec3d(box.low), openvdb::Vec3d(box.high));
    std::vector<uint32_t> renumbered(points.size(), UINT32_MAX);
    Mesh mesh;
    for (const openvdb::Vec4I &quad : quads) {
        if (!kept.isInside((world(quad[0]) + world(quad[1]) + world(quad[2]) + world(quad[3])) / 4))
            continue;
        for (int corner = 0; corner < 4; corner++) {
            uint32_t &number = renumbered[quad[corner]];
            if (number == UINT32_MAX) {
                number = static_cast<uint32_t>(mesh.points.size());
                mesh.points.push_back(world(quad[corner]));
            }
            mesh.corners.push_back(number);
        }
    }
    return mesh;
}

brine_geometry *to_geometry(const Mesh &mesh) {
    brine_geometry *geometry = brine_geometry_create(mesh.points.size());
    if (!geometry || !brine_geometry_set_elements(geometry, BRINE_FACES, mesh.corners.size() / 4,
                                                  mesh.corners.size())) {
        brine_geometry_destroy(geometry);
        throw std::bad_alloc();
    }
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < mesh.points.size(); i++)
            geometry->position[axis][i] = mesh.points[i][axis];
    std::copy(mesh.corners.begin(), mesh.corners.end(), geometry->corners);
    for (size_t face = 0; face <= geometry->element_count; face++)
        geometry->starts[face] = 4 * face;
    return geometry;
}

} // namespace

brine_geometry *brine_vdb_mesh(const brine_baked_grid *grid, const brine_box *box,
                               brine_error *error) {
    brine_geometry *geometry = nullptr;
    brine::guarded("meshing", error, [&] { geometry = to_geometry(mesh_within(*grid, *box)); });
    return geometry;
}
