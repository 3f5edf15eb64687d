#include "engine/bridge/vdb_common.hh"

#include <cstring>
#include <deque>
#include <fstream>
#include <openvdb/io/Stream.h>

namespace {

struct Entry {
    std::string unique_name, name, type;
    brine_grid_header header{};
};

} // namespace

struct brine_vdb_file {
    std::string path;
    openvdb::io::File file;
    std::deque<Entry> entries; // headers point into them, so they must not move

    // The grid that was read last.
    brine::Voxels voxels;
    brine_vdb_grid grid{};

    explicit brine_vdb_file(const char *path) : path(path), file(path) {}
};

namespace {

// OpenVDB reads past the end of a truncated file without noticing, and lists grids by name. This
// walks the file's table of contents, for its length and its order.
class Contents {
  public:
    explicit Contents(const std::string &path) : stream(path, std::ios::binary | std::ios::ate) {
        if (!stream)
            throw std::runtime_error(std::strerror(errno));
        size = stream.tellg();
        stream.seekg(0);
        stream.exceptions(std::ios::failbit | std::ios::badbit);
    }

    // Empty for files without offsets, which are instead read whole to check them.
    std::vector<std::string> unique_names() {
        if (size < 8 || number<int64_t>() != openvdb::OPENVDB_MAGIC)
            throw std::runtime_error("not an OpenVDB file");
        const auto version = number<uint32_t>();
        skip(8); // the library's version
        if (version < 222 || number<char>() == 0) {
            stream.seekg(0);
            const openvdb::io::Stream whole(stream, false);
            return {};
        }
        skip(36); // the UUID
        for (auto items = number<uint32_t>(); items > 0; items--)
            for (int part = 0; part < 3; part++) // a metadata item's name, type and value
                text();
        std::vector<std::string> names;
        for (auto grids = number<uint32_t>(); grids > 0; grids--)
            names.push_back(next_grid());
        return names;
    }

  private:
    std::ifstream stream;
    int64_t size = 0;

    void need(int64_t bytes) {
        if (bytes < 0 || bytes > size - stream.tellg())
            throw std::ios_base::failure("truncated");
    }

    void skip(int64_t bytes) {
        need(bytes);
        stream.seekg(bytes, std::ios::cur);
    }

    template <typename Number>
    Number number() {
        Number value{};
        stream.read(reinterpret_cast<char *>(&value), sizeof value);
        return value;
    }

    std::string text() {
        const auto length = number<uint32_t>();
        need(length);
        std::string value(length, '\0');
        stream.read(value.data(), length);
        return value;
    }

    std::string next_grid() {
        const std::string name = text();
        text();   // its type
        text();   // the grid that it is an instance of
        skip(16); // where its topology and its voxels start
        const auto end = number<int64_t>();
        skip(std::max<int64_t>(end, 0) - stream.tellg());
        return openvdb::io::GridDescriptor::nameAsString(name);
    }
};

using ScalarGrids = openvdb::TypeList<openvdb::FloatGrid, openvdb::DoubleGrid, openvdb::Int32Grid,
                                      openvdb::Int64Grid>;
using VectorGrids = openvdb::TypeList<openvdb::Vec3SGrid, openvdb::Vec3DGrid, openvdb::Vec3IGrid>;

void describe(Entry &entry, const openvdb::GridBase &grid) {
    const auto nothing = [](const auto &) {};
    brine_grid_header &header = entry.header;
    header.components = grid.apply<ScalarGrids>(nothing)   ? 1
                        : grid.apply<VectorGrids>(nothing) ? 3
                                                           : 0;
    entry.type = grid.valueType();
    if (entry.type.rfind("pt", 0) == 0)
        entry.type = "points";
    else if (grid.saveFloatAsHalf() && header.components)
        entry.type = header.components == 3 ? "vec3h" : "half";
    const openvdb::GridClass declared = grid.getGridClass();
    header.grid_class = declared == openvdb::GRID_LEVEL_SET    ? BRINE_GRID_LEVEL_SET
                        : declared == openvdb::GRID_FOG_VOLUME ? BRINE_GRID_FOG
                        : declared == openvdb::GRID_STAGGERED  ? BRINE_GRID_STAGGERED
                                                               : BRINE_GRID_UNKNOWN;
    header.is_spatial =
        declared == openvdb::GRID_STAGGERED || grid.getVectorType() != openvdb::VEC_INVARIANT;
}

void list_grids(brine_vdb_file &file) {
    openvdb::initialize();
    std::vector<std::string> names = Contents(file.path).unique_names();
    file.file.open(false);
    if (names.empty())
        for (auto name = file.file.beginName(); name != file.file.endName(); ++name)
            names.push_back(name.gridName());
    for (const std::string &name : names) {
        Entry &entry = file.entries.emplace_back(Entry{name, name, "unknown"});
        const openvdb::GridBase::Ptr grid = file.file.readGridMetadata(name);
        entry.name = grid->getName();
        describe(entry, *grid);
        entry.header.name = entry.name.c_str();
        entry.header.type = entry.type.c_str();
    }
}

template <typename Value>
float component_of(const Value &value, int component) {
    if constexpr (openvdb::VecTraits<Value>::IsVec)
        return static_cast<float>(value[component]);
    else
        return static_cast<float>(value);
}

template <typename Value>
void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const auto *values =
        static_cast<const Value *>(static_cast<const brine::Voxels *>(user)->values[leaf]);
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        voxels[i] = component_of(values[i], component);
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
        voxels.tiles.push_back(
            {leaf_place(box.min() + shift),
             box.dim().x() / 8,
             {component_of(*tile, 0), component_of(*tile, 1), component_of(*tile, 2)}});
    }
    for (int c = 0; c < 3; c++)
        voxels.leaves.background[c] = component_of(grid.background(), c);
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

void read_grid(brine_vdb_file &file, const Entry &entry, bool crop) {
    file.voxels = {};
    const openvdb::GridBase::Ptr whole = file.file.readGrid(entry.unique_name);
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
    return file.file.readGrid(file.entries[index].unique_name);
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

const brine_vdb_grid *brine_vdb_read(brine_vdb_file *file, size_t index, bool crop,
                                     brine_error *error) {
    const Entry &entry = file->entries[index];
    if (!entry.header.components) {
        brine_fail(error, "%s: the grid '%s' holds %s, not numbers or vectors", file->path.c_str(),
                   entry.header.name, entry.header.type);
        return nullptr;
    }
    if (brine::guarded(entry.header.name, error, [&] { read_grid(*file, entry, crop); }))
        return &file->grid;
    brine_error_prepend(error, "%s: cannot read the grid ", file->path.c_str());
    return nullptr;
}
