/* Textures that move with a liquid. Points carry a reference position, and the gradient of each of
 * its components, which is their orientation. */
#pragma once

#include "engine/geometry/names.h"

/* A node's `output`. The first four are as the attributes of brine_reference_name. */
enum {
    BRINE_TEXTURE_COVER = BRINE_REFERENCE_VECTORS,
    BRINE_TEXTURE_POINTS
};

/* clang-format off */
#define BRINE_TEXTURE_OUTPUTS (const brine_output[]){ \
    {"axis_x", BRINE_VEC3, "The texture's x axis, as the liquid has turned it."}, \
    {"axis_y", BRINE_VEC3, "Its y axis."}, \
    {"axis_z", BRINE_VEC3, "Its z axis."}, \
    {"cover", BRINE_FLOAT, "How many of the spheres hold a place. Beyond them all, the nearest is used."}, \
    {"spheres", BRINE_GEOMETRY, "The mesh, or else the points, with their radius and reference."}, \
    {0}}

#define BRINE_A_TEXTURE \
    "b.scatter { b.sphere { radius = 3 }, spacing = 1 }:set_attribute('reference:vec3', " \
    "b.position()):set_attribute('reference_x:vec3', { 1, 0, 0 }):set_attribute('reference_y:vec3', " \
    "{ 0, 1, 0 }):set_attribute('reference_z:vec3', { 0, 0, 1 }):fluid_texture { reach = 2 }"
/* clang-format on */
