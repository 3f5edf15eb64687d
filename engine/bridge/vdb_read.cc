#include "engine/bridge/vdb_common.hh"

#include "engine/bridge/vdb_archive.hh"

#include <deque>
#include <iostream>
#include <openvdb/io/GridDescriptor.h>

struct brine_vdb_file {
    struct Entry {
        const brine::Archive::Entry &stored;
        std::string name, type;
        brine_grid_header header{};
    };

    std::string path;
    brine::Archive archive;
    std::deque<Entry> entries; // headers point into them, so they must not move

    // The grid that was read last.
    brine::Voxels voxels;
    brine_vdb_grid grid{};

    explicit brine_vdb_file(const char *path) : path(path), archive(path) {}
};

namespace {

using Entry = brine_vdb_file::Entry;
using ScalarGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid,
                                      openvdb::Int64Grid>;
using VectorGrids = openvdb::TypeList<openvdb::Vec3SGrid, openvdb::Vec3DGrid, openvdb::Vec3IGrid>;

brine_vector_kind vector_kind_of(const openvdb::GridBase &grid) {
    switch (grid.getVectorType()) {
    case openvdb::VEC_COVARIANT:
        return BRINE_GRADIENTS;
    case openvdb::VEC_COVARIANT_NORMALIZE:
        return BRINE_NORMALS;
    case openvdb::VEC_CONTRAVARIANT_RELATIVE:
        return BRINE_DISPLACEMENTS;
    case openvdb::VEC_CONTRAVARIANT_ABSOLUTE:
        return BRINE_POSITIONS;
    default:
        return grid.getGridClass() == openvdb::GRID_STAGGERED ? BRINE_DISPLACEMENTS : BRINE_COLORS;
    }
}

void describe(Entry &entry, const openvdb::GridBase &grid) {
    const auto nothing = [](const auto &) {};
    brine_grid_header &header = entry.header;
    header.components = grid.apply<ScalarGrids>(nothing)   ? 1
                        : grid.apply<VectorGrids>(nothing) ? 3
                                                           : 0;
    entry.type = grid.valueType();
    if (entry.type.rfind("pt", 0) == 0)
        entry.type = "points";
    else if ((grid.saveFloatAsHalf() || brine::Archive::holds_halves(entry.stored)) &&
             header.components)
        entry.type = header.components == 3 ? "vec3h" : "half";
    const openvdb::GridClass declared = grid.getGridClass();
    header.grid_class = declared == openvdb::GRID_LEVEL_SET    ? BRINE_GRID_LEVEL_SET
                        : declared == openvdb::GRID_FOG_VOLUME ? BRINE_GRID_FOG
                        : declared == openvdb::GRID_STAGGERED  ? BRINE_GRID_STAGGERED
                                                               : BRINE_GRID_UNKNOWN;
    header.vectors = vector_kind_of(grid);
}

// A grid that cannot be read is still listed, so that the others keep their numbers.
void list_grids(brine_vdb_file &file) {
    for (const brine::Archive::Entry &stored : file.archive.entries()) {
        Entry &entry = file.entries.emplace_back(
            Entry{stored, openvdb::io::GridDescriptor::stripSuffix(stored.unique_name),
                  stored.tree_type});
        if (brine::Archive::is_readable(stored) && !brine::guarded("", nullptr, [&] {
                describe(entry, *file.archive.read_metadata(stored));
            }))
            entry.type = "damaged data";
        entry.header.name = entry.name.c_str();
        entry.header.type = entry.type.c_str();
    }
}

template <typename Value>
void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const auto *values =
        static_cast<const Value *>(static_cast<const brine::Voxels *>(user)->values[leaf]);
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        voxels[i] = static_cast<float>(brine::component_of(values[i], component));
}

brine_coordinate leaf_place(const openvdb::Coord &voxel) {
    const openvdb::CoordBBox allowed(openvdb::Coord(-BRINE_VOXEL_LIMIT),
                                     openvdb::Coord(BRINE_VOXEL_LIMIT));
    if (!allowed.isInside(voxel))
        throw std::runtime_error("it has voxels more than 2^29 from the origin");
    return brine::from_coord(voxel >> 3);
}

template <typename Grid>
void collect_typed(brine::Voxels &voxels, const Grid &grid, const openvdb::Coord &shift) {
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        voxels.places.push_back(leaf_place(leaf->origin() + shift));
        voxels.values.push_back(leaf->buffer().data());
    }
    auto tile = grid.tree().cbeginValueAll();
    for (tile.setMaxDepth(tile.getLeafDepth() - 1); tile; ++tile) {
        if (openvdb::math::isExactlyEqual(*tile, grid.background()))
            continue;
        const openvdb::CoordBBox box = tile.getBoundingBox();
        voxels.tiles.push_back({leaf_place(box.min() + shift), box.dim().x() / 8});
        for (int c = 0; c < 3; c++)
            voxels.tiles.back().value[c] = static_cast<float>(brine::component_of(*tile, c));
    }
    for (int c = 0; c < 3; c++)
        voxels.leaves.background[c] = static_cast<float>(brine::component_of(grid.background(), c));
    voxels.leaves.read = read_leaf<typename Grid::ValueType>;
}

brine_affine map_of(const openvdb::math::Transform &transform) {
    if (!transform.isLinear())
        throw std::runtime_error(
            "its transform is not linear (a frustum grid?); resample it first");
    const openvdb::Mat4d matrix = transform.baseMap()->getAffineMap()->getMat4();
    brine_affine map{};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            map.rows[row][column] = matrix(column, row);
    return map;
}

void read_grid(brine_vdb_file &file, const Entry &entry, bool crop,
               const std::optional<openvdb::BBoxd> &box) {
    file.voxels = {};
    const openvdb::GridBase::Ptr whole = file.archive.read(entry.stored, box);
    if (crop && !whole->empty())
        whole->clip(whole->evalActiveVoxelBoundingBox());
    file.voxels.collect(whole, {});
    file.grid.leaves = file.voxels.leaves;
    const openvdb::GridBase &grid = *whole;
    const openvdb::CoordBBox active = grid.evalActiveVoxelBoundingBox();
    file.grid.to_world = map_of(grid.transform());
    file.grid.active = {brine::from_coord(active.min()), brine::from_coord(active.max())};
    file.grid.active_voxels = grid.activeVoxelCount();
    file.grid.bytes = grid.memUsage();
}

} // namespace

void brine::Voxels::collect(openvdb::GridBase::ConstPtr source, const openvdb::Coord &shift) {
    grid = std::move(source);
    grid->apply<ScalarGrids::Append<VectorGrids>>(
        [&](const auto &typed) { collect_typed(*this, typed, shift); });
    leaves.places = places.data();
    leaves.count = places.size();
    leaves.tiles = tiles.data();
    leaves.tile_count = tiles.size();
    leaves.user = this;
}

openvdb::GridBase::Ptr brine::read_whole_grid(brine_vdb_file &file, size_t index) {
    return file.archive.read(file.entries[index].stored);
}

void brine_divert_library_logs() {
    std::cout.rdbuf(std::cerr.rdbuf());
}

brine_vdb_file *brine_vdb_open(const char *path, brine_error *error) {
    std::unique_ptr<brine_vdb_file> file;
    const bool ok = brine::guarded(path, error, [&] {
        file = std::make_unique<brine_vdb_file>(path);
        list_grids(*file);
    });
    return ok ? file.release() : nullptr;
}

void brine_vdb_close(brine_vdb_file *file) {
    delete file;
}

size_t brine_vdb_grid_count(const brine_vdb_file *file) {
    return file->entries.size();
}

const brine_grid_header *brine_vdb_header(const brine_vdb_file *file, size_t index) {
    return &file->entries[index].header;
}

static const brine_vdb_grid *read_entry(brine_vdb_file *file, size_t index, bool crop,
                                        const std::optional<openvdb::BBoxd> &box,
                                        brine_error *error) {
    const Entry &entry = file->entries[index];
    if (!entry.header.components) {
        brine_fail(error, "%s: the grid '%s' holds %s, not numbers or vectors", file->path.c_str(),
                   entry.header.name, entry.header.type);
        return nullptr;
    }
    if (brine::guarded(entry.header.name, error, [&] { read_grid(*file, entry, crop, box); }))
        return &file->grid;
    brine_error_prepend(error, "%s: cannot read the grid ", file->path.c_str());
    return nullptr;
}

const brine_vdb_grid *brine_vdb_read(brine_vdb_file *file, size_t index, bool crop,
                                     brine_error *error) {
    return read_entry(file, index, crop, {}, error);
}

const brine_vdb_grid *brine_vdb_read_within(brine_vdb_file *file, size_t index,
                                            const brine_box *box, brine_error *error) {
    const openvdb::BBoxd within{openvdb::Vec3d(box->low), openvdb::Vec3d(box->high)};
    const bool is_everywhere = within.extents()[within.minExtent()] >= 2 * BRINE_WORLD_LIMIT;
    return read_entry(file, index, false, is_everywhere ? std::nullopt : std::optional(within),
                      error);
}
