/* Reading a face's texture. */
#pragma once

#include "brine.h"
#include "tools/render/color.h"

/* Bilinear. v runs upward, and the look must have a texture. */
rgb render_texture_at(const brine_look *look, const double uv[2]);
