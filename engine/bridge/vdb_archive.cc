#include "engine/bridge/vdb_archive.hh"

#include <cstring>
#include <openvdb/io/GridDescriptor.h>

namespace {

// OpenVDB 13 added grids of halves. They are stored as any other tree is, so the node templates of
// earlier versions read them too.
using HalfRoot = openvdb::tree::Tree4<openvdb::math::half, 5, 4, 3>::Type::RootNodeType;

void read_halves(std::istream &stream, openvdb::FloatGrid &grid) {
    HalfRoot root(openvdb::math::half(0.0F));
    root.readTopology(stream);
    root.readBuffers(stream);
    grid.tree().root() = root;
}

openvdb::CoordBBox leaves_around(const openvdb::BBoxd &box,
                                 const openvdb::math::Transform &transform) {
    const openvdb::BBoxd voxels = transform.worldToIndex(box);
    const auto leaf_of = [](openvdb::Vec3d place) {
        constexpr double most = 1 << 30;
        for (int axis = 0; axis < 3; axis++)
            place[axis] = std::clamp(place[axis], -most, most);
        return openvdb::Coord::floor(place) & ~7;
    };
    return {leaf_of(voxels.min()).offsetBy(-8), leaf_of(voxels.max()).offsetBy(15)};
}

} // namespace

namespace brine {

// ---- The table of contents ----

Archive::Archive(const std::string &path) : stream(path, std::ios::binary | std::ios::ate) {
    if (!stream)
        throw std::runtime_error(std::strerror(errno));
    size = stream.tellg();
    stream.seekg(0);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    openvdb::initialize();
    read_header();
    for (auto items = number<uint32_t>(); items > 0; items--)
        for (int part = 0; part < 3; part++) // a metadata item's name, type and value
            text();
    for (auto grids = number<uint32_t>(); grids > 0; grids--)
        list_next_grid();
}

void Archive::need(int64_t bytes) {
    if (bytes < 0 || bytes > size - stream.tellg())
        throw std::ios_base::failure("truncated");
}

template <typename Number>
Number Archive::number() {
    Number value{};
    stream.read(reinterpret_cast<char *>(&value), sizeof value);
    return value;
}

std::string Archive::text() {
    const auto length = number<uint32_t>();
    need(length);
    std::string value(length, '\0');
    stream.read(value.data(), length);
    return value;
}

// OpenVDB is shown a copy, whose version is no later than its own. Version 225 differs from 224
// only in allowing halves.
void Archive::read_header() {
    constexpr int64_t longest = 64, version_place = 8;
    if (size < version_place || number<int64_t>() != openvdb::OPENVDB_MAGIC)
        throw std::runtime_error("not an OpenVDB file");
    const uint32_t version = std::min(number<uint32_t>(), openvdb::OPENVDB_FILE_VERSION);
    std::string bytes(std::min(size, longest), '\0');
    stream.seekg(0).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    std::memcpy(&bytes[version_place], &version, sizeof version);
    std::istringstream copy(bytes);
    copy.exceptions(stream.exceptions());
    readHeader(copy);
    stream.seekg(copy.tellg());

    stream_metadata = std::make_shared<openvdb::io::StreamMetadata>();
    openvdb::io::setStreamMetadataPtr(stream, stream_metadata, false);
    setFormatVersion(stream);
    setLibraryVersion(stream);
    setDataCompression(stream);
}

// A file that was written as a stream has no offsets, so only reading a grid finds its end.
void Archive::list_next_grid() {
    Entry &entry = contents.emplace_back(Entry{text(), text()});
    const size_t suffix = entry.tree_type.rfind("_HalfFloat");
    entry.saved_as_half = suffix != std::string::npos;
    entry.tree_type = entry.tree_type.substr(0, suffix);
    if (fileVersion() >= openvdb::OPENVDB_FILE_VERSION_GRID_INSTANCING)
        entry.parent = text();
    number<std::array<int64_t, 2>>(); // where its metadata and its voxels start
    const auto end = number<int64_t>();
    entry.start = stream.tellg();
    if (inputHasGridOffsets()) {
        need(std::max<int64_t>(end, 0) - entry.start);
        stream.seekg(end);
    } else {
        read_stored(entry);
    }
}

// ---- One grid ----

bool Archive::holds_halves(const Entry &entry) {
    return entry.tree_type == "Tree_half_5_4_3";
}

bool Archive::is_readable(const Entry &entry) {
    return holds_halves(entry) || openvdb::GridBase::isRegistered(entry.tree_type);
}

// It also leaves the stream at the grid's start, whatever became of the last one.
openvdb::GridBase::Ptr Archive::create_grid(const Entry &entry) {
    openvdb::GridBase::Ptr grid = is_readable(entry) && !holds_halves(entry)
                                      ? openvdb::GridBase::createGrid(entry.tree_type)
                                      : openvdb::FloatGrid::create();
    grid->setSaveFloatAsHalf(entry.saved_as_half);
    stream.clear();
    stream.seekg(entry.start);
    return grid;
}

openvdb::GridBase::Ptr Archive::read_metadata(const Entry &entry) {
    openvdb::GridBase::Ptr grid = create_grid(entry);
    readGridCompression(stream);
    grid->readMeta(stream);
    return grid;
}

// Without the voxels that it shares with its parent.
openvdb::GridBase::Ptr Archive::read_stored(const Entry &entry,
                                            const std::optional<openvdb::BBoxd> &box) {
    if (!is_readable(entry))
        throw std::runtime_error("a grid has the type " + entry.tree_type +
                                 ", which OpenVDB does not know");
    const bool has_tree = entry.parent.empty();
    openvdb::GridBase::Ptr grid = read_metadata(entry);
    if (fileVersion() >= openvdb::OPENVDB_FILE_VERSION_GRID_INSTANCING)
        grid->readTransform(stream);
    if (has_tree && number<int32_t>() != 1) // its count of buffers; OpenVDB would print, and go on
        throw std::runtime_error("its tree is damaged");
    if (!holds_halves(entry)) {
        openvdb::io::GridDescriptor descriptor(entry.unique_name, entry.tree_type);
        descriptor.setInstanceParentName(entry.parent);
        const auto transform = grid->constTransformPtr();
        grid = create_grid(entry);
        if (box)
            readGrid(grid, descriptor, stream, leaves_around(*box, *transform));
        else
            readGrid(grid, descriptor, stream);
    } else if (has_tree) {
        read_halves(stream, *openvdb::gridPtrCast<openvdb::FloatGrid>(grid));
    }
    return grid;
}

openvdb::GridBase::Ptr Archive::read(const Entry &entry, const std::optional<openvdb::BBoxd> &box) {
    openvdb::GridBase::Ptr grid = read_stored(entry, box);
    if (entry.parent.empty())
        return grid;
    for (const Entry &parent : contents) {
        if (parent.unique_name == entry.parent) {
            grid->setTree(read_stored(parent)->baseTreePtr());
            return grid;
        }
    }
    throw std::runtime_error("it shares the voxels of a grid that is not in the file");
}

} // namespace brine
