// The ocean's height in plain scalar C++: the same maths as Brine's, on the same texels.
#pragma once

#include "tests/support/sea.h"

// For a sea of spectra alone, with no masks and a closed shutter.
float scalar_sea_height(const brine_sea &sea, double x, double z, float width);

float scalar_smoothstep(float t);
float scalar_fade(float width_over_wavelength);
