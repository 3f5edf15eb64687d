/* Assimp passes over an OBJ vertex that is indented, follows a byte order mark or has odd numbers,
 * which shifts every later index. So it is given a plain copy instead. */
#pragma once

#include "engine/io/text.h"

/* Only the vertices, UVs, normals and faces, with a 0 after them. The caller frees it. */
char *brine_obj_tidy(brine_text text, brine_error *error);
