// OpenVDB's points grids.
#include "engine/bridge/vdb_common.hh"

#include "engine/geometry/columns.h"

#include <openvdb/points/PointAttribute.h>
#include <openvdb/tools/PointPartitioner.h>
#include <tbb/parallel_for.h>

namespace {

namespace points = openvdb::points;
using Geometry = std::unique_ptr<brine_geometry, void (*)(brine_geometry *)>;

// ---- Reading ----

// Blender stores its flags so, and OpenVDB does not register that.
void register_codecs() {
    using ShortIntegers = points::TypedAttributeArray<int32_t, points::TruncateCodec>;
    static std::once_flag once;
    std::call_once(once, [] {
        if (!ShortIntegers::isRegistered())
            ShortIntegers::registerType();
    });
}

// The first of the new columns.
const brine_attribute *add_columns(brine_geometry &table, const std::string &name,
                                   brine_attribute_type type, size_t size) {
    brine_error error{};
    if (!brine_add_columns(&table, brine_text_of(name.c_str()), type, size, &error))
        throw std::runtime_error(error.message);
    return table.attributes + table.attribute_count - size;
}

// A leaf's points are sorted by voxel, so their indices run in the order that positions are read
// in.
template <typename Value>
bool read_attribute(const points::PointDataGrid &grid, const std::string &name,
                    brine_geometry &table) {
    using Element = typename openvdb::VecTraits<Value>::ElementType;
    constexpr int size = openvdb::VecTraits<Value>::Size;
    const points::AttributeArray &sample = grid.tree().cbeginLeaf()->constAttributeArray(name);
    if (!sample.hasValueType<Value>() || sample.stride() != 1)
        return false;
    const brine_attribute *columns =
        add_columns(table, name,
                    std::is_integral_v<Element>      ? BRINE_ATTRIBUTE_INTEGER
                    : std::is_same_v<Element, float> ? BRINE_ATTRIBUTE_FLOAT
                                                     : BRINE_ATTRIBUTE_DOUBLE,
                    size);
    size_t point = 0;
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        const points::AttributeHandle<Value> handle(leaf->constAttributeArray(name));
        for (auto index = leaf->beginIndexAll(); index; ++index, ++point) {
            const Value value = handle.get(*index);
            for (int c = 0; c < size; c++)
                brine_attribute_set(columns + c, 0, point,
                                    static_cast<double>(brine::component_of(value, c)));
        }
    }
    return true;
}

// Others, such as strings, matrices and groups, are passed over.
template <typename... Values>
void read_any(const points::PointDataGrid &grid, const std::string &name, brine_geometry &table) {
    (read_attribute<Values>(grid, name, table) || ...);
}

void read_positions(const points::PointDataGrid &grid, brine_geometry &table) {
    const brine_attribute *columns = add_columns(table, "P", BRINE_ATTRIBUTE_DOUBLE, 3);
    size_t point = 0;
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        const points::AttributeHandle<openvdb::Vec3f> handle(leaf->constAttributeArray("P"));
        for (auto index = leaf->beginIndexAll(); index; ++index, ++point) {
            const openvdb::Vec3d place =
                grid.indexToWorld(index.getCoord().asVec3d() + handle.get(*index));
            for (int c = 0; c < 3; c++)
                brine_attribute_set(columns + c, 0, point, place[c]);
        }
    }
}

// OpenVDB checks neither that a leaf's offsets rise nor that its arrays reach the last of them.
size_t count_points(const points::PointDataGrid &grid) {
    size_t count = 0;
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
        leaf->validateOffsets();
        count += leaf->pointCount();
    }
    return count;
}

Geometry to_table(const points::PointDataGrid *grid) {
    Geometry table(brine_geometry_create(grid ? count_points(*grid) : 0), brine_geometry_destroy);
    if (!table)
        throw std::bad_alloc();
    if (!table->point_count) {
        add_columns(*table, "P", BRINE_ATTRIBUTE_DOUBLE, 3);
        return table;
    }
    read_positions(*grid, *table);
    const auto &attributes = grid->tree().cbeginLeaf()->attributeSet();
    for (const auto &[name, index] : attributes.descriptor().map())
        if (name != "P" && !points::isString(*attributes.getConst(index)) &&
            !points::isGroup(*attributes.getConst(index)))
            read_any<float, double, bool, int8_t, int16_t, int32_t, int64_t, openvdb::Vec3f,
                     openvdb::Vec3d, openvdb::Vec3i>(*grid, name, *table);
    return table;
}

size_t choose_grid(const brine_vdb_file *file, const char *name) {
    std::vector<size_t> matches;
    std::string all;
    for (size_t i = 0; i < brine_vdb_grid_count(file); i++) {
        const brine_grid_header *header = brine_vdb_header(file, i);
        if (std::string(header->type) != "points")
            continue;
        all += (all.empty() ? "" : ", ") + std::to_string(i + 1) + " = '" + header->name + "'";
        if (!name || header->name == std::string(name) || std::to_string(i + 1) == name)
            matches.push_back(i);
    }
    if (all.empty())
        throw std::runtime_error("it has no points, only volumes (b.vdb reads those)");
    if (matches.size() != 1)
        throw std::runtime_error("set 'grid' to the name or number of one of its points grids: " +
                                 all);
    return matches[0];
}

// ---- Writing ----

// OpenVDB's own createPointDataGrid and the index grid that it needs take 20 s to compile.
using PointLeaf = points::PointDataTree::LeafNodeType;
using Partition = openvdb::tools::PointPartitioner<uint32_t, PointLeaf::LOG2DIM>;

template <typename Value>
Value value_at(const brine_attribute &attribute, size_t point) {
    using Traits = openvdb::VecTraits<Value>;
    Value value{};
    for (int c = 0; c < Traits::Size; c++)
        brine::component_of(value, c) =
            static_cast<typename Traits::ElementType>(brine_attribute_get(&attribute, c, point));
    return value;
}

// What a partition reads points through.
struct Positions {
    using PosType = openvdb::Vec3d;
    const brine_geometry &geometry;

    size_t size() const {
        return geometry.point_count;
    }

    void getPos(size_t point, PosType &position) const {
        position = value_at<PosType>(*geometry.attributes, point);
    }
};

// Calls `visit` in parallel with each leaf, and its points in the order of their voxels.
template <typename Visit>
void each_leaf(points::PointDataGrid &grid, const Partition &partition, Visit visit) {
    tbb::parallel_for(size_t(0), partition.size(), [&](size_t i) {
        visit(*grid.tree().probeLeaf(partition.origin(i)), partition.indices(i));
    });
}

// A voxel holds the index after its last point, and a point its place from the voxel's centre.
void add_leaves(points::PointDataGrid &grid, const Partition &partition,
                const brine_attribute &positions) {
    for (size_t i = 0; i < partition.size(); i++)
        grid.tree().touchLeaf(partition.origin(i));
    const auto descriptor = points::AttributeSet::Descriptor::create(
        points::TypedAttributeArray<openvdb::Vec3f>::attributeType());
    const points::AttributeArray::ScopedRegistryLock lock;
    each_leaf(grid, partition, [&](PointLeaf &leaf, Partition::IndexIterator point) {
        leaf.initializeAttributes(descriptor, static_cast<openvdb::Index>(point.size()), &lock);
        points::AttributeWriteHandle<openvdb::Vec3f, points::NullCodec> places(
            leaf.attributeArray("P"));
        for (openvdb::Index voxel = 0, index = 0; voxel < PointLeaf::SIZE; voxel++) {
            for (; point && partition.voxelOffsets()[*point] == static_cast<int>(voxel); ++point) {
                places.set(index++, grid.worldToIndex(value_at<openvdb::Vec3d>(positions, *point)) -
                                        leaf.offsetToGlobalCoord(voxel).asVec3d());
                leaf.setValueOn(voxel);
            }
            leaf.setOffsetOnly(voxel, index);
        }
    });
}

template <typename Value>
void add_attribute(points::PointDataGrid &grid, const Partition &partition,
                   const brine_attribute &attribute) {
    std::string name = brine_houdini_name(attribute.name);
    for (char &letter : name) // OpenVDB allows few others
        letter = points::AttributeSet::Descriptor::validName({letter}) ? letter : '_';
    points::appendAttribute<Value>(grid.tree(), name);
    each_leaf(grid, partition, [&](PointLeaf &leaf, Partition::IndexIterator point) {
        points::AttributeWriteHandle<Value, points::NullCodec> values(leaf.attributeArray(name));
        for (openvdb::Index index = 0; point; ++point)
            values.set(index++, value_at<Value>(attribute, *point));
        values.compact();
    });
}

// About 8 points to a voxel if they fill their box, and within 2^29 voxels of the origin.
double voxel_size_for(const brine_geometry &geometry) {
    const brine_box box = brine_geometry_bounds(&geometry);
    double size = 1e-4;
    for (int axis = 0; geometry.point_count && axis < 3; axis++)
        size =
            std::max({size, 2 * (box.high[axis] - box.low[axis]) / std::cbrt(geometry.point_count),
                      brine_magnitude(brine_box_side(&box, axis)) / BRINE_VOXEL_LIMIT});
    return size;
}

} // namespace

openvdb::GridBase::Ptr brine::make_points_grid(const brine_geometry &geometry) {
    const auto grid = empty_grid<points::PointDataGrid>();
    grid->setTransform(openvdb::math::Transform::createLinearTransform(voxel_size_for(geometry)));
    Partition partition;
    partition.construct(Positions{geometry}, grid->transform(), /*voxelOrder=*/true,
                        /*recordVoxelOffsets=*/true);
    add_leaves(*grid, partition, *geometry.attributes);
    for (size_t a = 1; geometry.point_count && a < geometry.attribute_count; a++) {
        const brine_attribute &attribute = geometry.attributes[a];
        const auto add = attribute.components == 3                   ? add_attribute<openvdb::Vec3f>
                         : attribute.type == BRINE_ATTRIBUTE_INTEGER ? add_attribute<int64_t>
                         : attribute.type == BRINE_ATTRIBUTE_DOUBLE  ? add_attribute<double>
                                                                     : add_attribute<float>;
        add(*grid, partition, attribute);
    }
    grid->setName("points");
    return grid;
}

brine_geometry *brine_vdb_read_points(const char *path, const char *name, brine_error *error) {
    const std::unique_ptr<brine_vdb_file, void (*)(brine_vdb_file *)> file(
        brine_vdb_open(path, error), brine_vdb_close);
    brine_geometry *table = nullptr;
    if (file)
        brine::guarded(path, error, [&] {
            register_codecs();
            const openvdb::GridBase::Ptr grid =
                brine_vdb_grid_count(file.get())
                    ? brine::read_whole_grid(*file, choose_grid(file.get(), name))
                    : nullptr;
            table = to_table(openvdb::gridPtrCast<points::PointDataGrid>(grid).get()).release();
        });
    return table;
}

bool brine_vdb_write_points(const char *path, const void *geometry, brine_error *error) {
    return brine_vdb_write(path, nullptr, 0, static_cast<const brine_geometry *>(geometry), error);
}
