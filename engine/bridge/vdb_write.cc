#include "engine/bridge/vdb_common.hh"

#include <cstring>
#include <fstream>
#include <openvdb/io/Archive.h>

namespace {

bool is_active(const brine_baked_grid &baked, float value) {
    if (baked.grid_class == BRINE_GRID_LEVEL_SET)
        return std::abs(value) < baked.leaves.background[0];
    return value != 0;
}

template <typename Leaf>
void fill_leaf(Leaf &leaf, const brine_baked_grid &baked, size_t index) {
    const openvdb::Coord origin = brine::first_voxel(baked.leaves.places[index]);
    auto *values = leaf.buffer().data();
    auto &active = leaf.getValueMask();
    for (int c = 0; c < baked.components; c++) {
        float voxels[BRINE_LEAF_VOXELS];
        baked.leaves.read(baked.leaves.user, index, c, voxels);
        for (openvdb::Index word = 0; word < BRINE_LEAF_VOXELS / 64; word++) {
            uint64_t bits = 0;
            for (openvdb::Index bit = 0, i = 64 * word; bit < 64; bit++, i++) {
                brine::component_of(values[i], c) = voxels[i];
                bits |= static_cast<uint64_t>(baked.all_active || is_active(baked, voxels[i]))
                        << bit;
            }
            active.template getWord<uint64_t>(word) |= bits;
        }
    }
    const auto is_within = [&](openvdb::Index i) {
        return brine_span_holds(&baked.bounds,
                                brine::from_coord(origin + Leaf::offsetToLocalCoord(i)));
    };
    if (is_within(0) && is_within(BRINE_LEAF_VOXELS - 1))
        return;
    for (openvdb::Index i = 0; i < BRINE_LEAF_VOXELS; i++)
        if (!is_within(i))
            active.setOff(i);
}

template <typename Grid>
typename Grid::Ptr make_grid(const brine_baked_grid &baked, const openvdb::Coord &shift) {
    using Value = typename Grid::ValueType;
    const brine_leaves &leaves = baked.leaves;
    auto grid = brine::empty_grid<Grid>();
    grid->tree().root().setBackground(Value(leaves.background[0]), false);
    for (const brine_tile_fill *tile = leaves.tiles; tile < leaves.tiles + leaves.tile_count;
         tile++) {
        const openvdb::Coord first = brine::first_voxel(tile->first) - shift;
        Value value{};
        bool active = false;
        for (int c = 0; c < openvdb::VecTraits<Value>::Size; c++)
            active |= is_active(baked, brine::component_of(value, c) = tile->value[c]);
        grid->tree().sparseFill(openvdb::CoordBBox::createCube(first, 8 * tile->size), value,
                                active);
    }
    auto accessor = grid->getAccessor();
    for (size_t i = 0; i < leaves.count; i++)
        fill_leaf(*accessor.touchLeaf(brine::first_voxel(leaves.places[i]) - shift), baked, i);
    return grid;
}

// Other programs go by this when they transform a grid. A vector with a name of the user's own is
// most often a flow.
openvdb::VecType vector_type_for(const char *name) {
    switch (brine_vector_kind_of(name, BRINE_DISPLACEMENTS)) {
    case BRINE_COLORS:
        return openvdb::VEC_INVARIANT;
    case BRINE_NORMALS:
        return openvdb::VEC_COVARIANT_NORMALIZE;
    case BRINE_GRADIENTS:
        return openvdb::VEC_COVARIANT;
    case BRINE_POSITIONS:
        return openvdb::VEC_CONTRAVARIANT_ABSOLUTE;
    default:
        return openvdb::VEC_CONTRAVARIANT_RELATIVE;
    }
}

openvdb::GridBase::Ptr finished_grid(const brine_baked_grid &baked) {
    openvdb::GridBase::Ptr grid;
    if (baked.components == 3) {
        grid = make_grid<openvdb::Vec3SGrid>(baked, {});
        grid->setVectorType(vector_type_for(baked.name));
    } else {
        grid = brine::make_float_grid(baked, {});
    }
    grid->setName(baked.name);
    grid->setSaveFloatAsHalf(baked.as_halves);
    grid->setTransform(openvdb::math::Transform::createLinearTransform(baked.voxel_size));
    if (baked.is_of_cells)
        grid->transform().postTranslate(openvdb::Vec3d(baked.voxel_size / 2));
    grid->setGridClass(baked.grid_class == BRINE_GRID_LEVEL_SET ? openvdb::GRID_LEVEL_SET
                       : baked.grid_class == BRINE_GRID_FOG     ? openvdb::GRID_FOG_VOLUME
                                                                : openvdb::GRID_UNKNOWN);
    return grid;
}

// io::File does not notice a failed write, so this writes to a stream that can be checked.
struct CheckedArchive : openvdb::io::Archive {
    void save(const char *path, const openvdb::GridPtrVec &grids) const {
        std::ofstream stream(path, std::ios::binary);
        if (stream)
            write(stream, grids, true);
        stream.close();
        if (!stream)
            throw std::runtime_error(std::strerror(errno));
    }
};

} // namespace

openvdb::FloatGrid::Ptr brine::make_float_grid(const brine_baked_grid &baked,
                                               const openvdb::Coord &shift) {
    return make_grid<openvdb::FloatGrid>(baked, shift);
}

void brine::save(const char *path, const openvdb::GridPtrVec &grids) {
    CheckedArchive().save(path, grids);
}

bool brine_vdb_write(const char *path, const brine_baked_grid *grids, size_t count,
                     const brine_geometry *points, brine_error *error) {
    return brine::guarded("cannot write", error, [&] {
        openvdb::initialize();
        openvdb::GridPtrVec finished;
        for (size_t i = 0; i < count; i++)
            finished.push_back(finished_grid(grids[i]));
        if (points)
            finished.push_back(brine::make_points_grid(*points));
        brine::save(path, finished);
    });
}
