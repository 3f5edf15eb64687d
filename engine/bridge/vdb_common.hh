// Shared by the files that call OpenVDB.
#pragma once

#include "engine/base/error.h"
#include "engine/bridge/vdb.h"

#include <openvdb/openvdb.h>

namespace brine {

// Runs `action`, and turns whatever it throws into an error about `subject`.
template <typename Action>
bool guarded(const char *subject, brine_error *error, Action action) noexcept {
    try {
        action();
        return true;
    } catch (const std::bad_alloc &) {
        return brine_fail(error, "%s: out of memory", subject);
    } catch (const std::ios_base::failure &) {
        return brine_fail(error, "%s: the file is truncated", subject);
    } catch (const std::exception &exception) {
        return brine_fail(error, "%s: %s", subject, exception.what());
    } catch (...) {
        return brine_fail(error, "%s: OpenVDB failed", subject);
    }
}

// An empty grid. Grid::create compiles every virtual function of a grid and its tree, which takes
// 10 s for each type, so most come from OpenVDB's registry. Grids of floats are worth that time,
// since the library's own code writes them 6% more slowly.
template <typename Grid>
typename Grid::Ptr empty_grid() {
    if constexpr (std::is_same_v<Grid, openvdb::FloatGrid>)
        return Grid::create();
    else
        return std::static_pointer_cast<Grid>(openvdb::GridBase::createGrid(Grid::gridType()));
}

// A number stands for each of a vector's components.
template <typename Value>
auto &component_of(Value &value, int component) {
    if constexpr (openvdb::VecTraits<std::remove_const_t<Value>>::IsVec)
        return value.asPointer()[component];
    else
        return value;
}

inline openvdb::Coord first_voxel(brine_coordinate leaf) {
    return {8 * leaf.x, 8 * leaf.y, 8 * leaf.z};
}

inline brine_coordinate from_coord(const openvdb::Coord &a) {
    return {a.x(), a.y(), a.z()};
}

// A grid of numbers or vectors, as leaves. They point into this, so it must not move.
struct Voxels {
    openvdb::GridBase::ConstPtr grid;
    std::vector<brine_coordinate> places;
    std::vector<const void *> values;
    std::vector<brine_tile_fill> tiles;
    brine_leaves leaves{};

    // `shift` is added to the grid's voxel coordinates.
    void collect(openvdb::GridBase::ConstPtr source, const openvdb::Coord &shift);
};

openvdb::GridBase::Ptr read_whole_grid(brine_vdb_file &file, size_t index);
void save(const char *path, const openvdb::GridPtrVec &grids);

// A grid of floats, with `shift` subtracted from its voxel coordinates.
openvdb::FloatGrid::Ptr make_float_grid(const brine_baked_grid &baked, const openvdb::Coord &shift);
openvdb::GridBase::Ptr make_points_grid(const brine_geometry &geometry);

} // namespace brine
