#include "engine/bridge/draco.h"

#include "engine/base/error.h"

#include <draco/compression/decode.h>

namespace {

void copy_attribute(draco::Mesh &source, const brine_draco_attribute &wanted) {
    const int32_t number = source.GetAttributeIdByUniqueId(wanted.id);
    if (number < 0)
        throw std::runtime_error("an attribute is missing");
    draco::PointAttribute &attribute = *source.attribute(number);
    attribute.set_normalized(false);
    for (draco::PointIndex point(0); point < source.num_points(); ++point)
        if (!attribute.ConvertValue(attribute.mapped_index(point),
                                    static_cast<int8_t>(wanted.components),
                                    wanted.values + point.value() * wanted.components))
            throw std::runtime_error("an attribute is not made of numbers");
}

void copy_mesh(draco::Mesh &source, brine_draco_mesh &mesh) {
    mesh.point_count = source.num_points();
    size_t words = mesh.corner_count = 3 * size_t{source.num_faces()};
    for (size_t a = 0; a < mesh.attribute_count; a++)
        words += mesh.attributes[a].components * mesh.point_count;
    mesh.corners = static_cast<uint32_t *>(calloc(words + 1, sizeof(uint32_t)));
    if (!mesh.corners)
        throw std::bad_alloc();
    for (size_t i = 0; i < mesh.corner_count; i++)
        mesh.corners[i] = source.face(draco::FaceIndex(i / 3))[i % 3].value();
    auto *next = reinterpret_cast<float *>(mesh.corners + mesh.corner_count);
    for (size_t a = 0; a < mesh.attribute_count; a++) {
        if (!mesh.attributes[a].components)
            continue;
        mesh.attributes[a].values = next;
        copy_attribute(source, mesh.attributes[a]);
        next += mesh.attributes[a].components * mesh.point_count;
    }
}

} // namespace

bool brine_draco_decode(const char *bytes, size_t size, brine_draco_mesh *mesh,
                        brine_error *error) {
    mesh->corners = nullptr;
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(bytes, size);
        auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
        if (!decoded.ok())
            throw std::runtime_error(decoded.status().error_msg_string());
        copy_mesh(*decoded.value(), *mesh);
        return true;
    } catch (const std::bad_alloc &) {
        brine_fail_memory(error);
    } catch (const std::exception &exception) {
        brine_fail(error, "its Draco data is damaged: %s", exception.what());
    }
    free(mesh->corners);
    return false;
}
