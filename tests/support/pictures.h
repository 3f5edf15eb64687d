/* Rendering in tests. */
#pragma once

#include "tests/support/check.h"
#include "tools/render/render.h"

/* Of the first frame, with all of these samples in every pixel, and the layers. The caller releases
 * it. */
render_image picture_of(const char *script, int width, int height, int samples);

static inline double green_at(const render_image *image, int x, int y) {
    return image->pixels[3 * (y * image->width + x) + 1];
}

/* A grey environment, from a function of the place in its picture; both go from 0 to 1. */
void write_environment(const char *path, float (*radiance)(double across, double down));

/* Of a square picture. */
double mean_green(const char *script, int side, int samples);

/* A group's setup. Its scratch folder has white.exr, an even sky of radiance 1; and sunny.exr,
 * which is black but for four pixels of 5000, 45 degrees up toward -z. */
int enter_folder_with_skies(void **state);
