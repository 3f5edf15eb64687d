/* Reading meshes, with Assimp. */
#pragma once

#include "engine/geometry/geometry.h"

/* All the faces of a file's objects, in their places. Corners at one position are one point. */
brine_geometry *brine_assimp_read(const char *path, brine_error *error);
