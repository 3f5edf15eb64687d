/* Meshes from files of any format. */
#pragma once

#include "engine/io/asset/asset.h"

/* All the faces of the file's objects, in their places and its own units and axes, which `space` is
 * set to. They are as they were modelled or, if it has only samples, at the first of those. */
brine_geometry *brine_mesh_import(brine_mesh_file *file, brine_mesh_space *space,
                                  brine_error *error);
/* The same, in metres with y up. */
brine_geometry *brine_mesh_read(const char *path, brine_error *error);
