#include "nodes/image/mipmap.h"

#include "engine/base/srgb.h"

#include <stdlib.h>

#define MOST_PIXELS_SCANNED 1024.0

static float *pixel_of(const brine_mip_level *level, int x, int y) {
    return &level->values[(size_t)y * (size_t)level->size[0] + (size_t)x];
}

static bool add_level(brine_mipmap *mipmap, int width, int height) {
    brine_mip_level *level = &mipmap->levels[mipmap->level_count++];
    *level =
        (brine_mip_level){{width, height}, calloc((size_t)width * (size_t)height, sizeof(float))};
    return level->values;
}

/* The mean of the finer level over a pixel's own square, which for an odd size cuts pixels in part.
 */
static float mean_under(const brine_mip_level *finer, const brine_mip_level *level, int x, int y) {
    double width = (double)finer->size[0] / level->size[0],
           height = (double)finer->size[1] / level->size[1], sum = 0;
    for (int j = (int)(y * height); j < finer->size[1] && j < (y + 1) * height; j++)
        for (int i = (int)(x * width); i < finer->size[0] && i < (x + 1) * width; i++)
            sum += *pixel_of(finer, i, j) *
                   (brine_min(i + 1, (x + 1) * width) - brine_max(i, x * width)) *
                   (brine_min(j + 1, (y + 1) * height) - brine_max(j, y * height));
    return (float)(sum / (width * height));
}

static void measure(brine_mipmap *mipmap, const brine_mip_level *level) {
    for (int y = 0; y < level->size[1]; y++) {
        for (int x = 0; x < level->size[0]; x++) {
            float value = *pixel_of(level, x, y);
            float step = fmaxf(fabsf(*pixel_of(level, (x + 1) % level->size[0], y) - value),
                               fabsf(*pixel_of(level, x, (y + 1) % level->size[1]) - value));
            mipmap->greatest_step = fmaxf(mipmap->greatest_step, step);
            mipmap->range = brine_hull(mipmap->range, (brine_interval){value, value});
        }
    }
}

bool brine_mipmap_build(brine_mipmap *mipmap, const brine_picture *picture, int channel,
                        bool is_srgb) {
    *mipmap = (brine_mipmap){.range = {INFINITY, -INFINITY}};
    if (!add_level(mipmap, (int)picture->width, (int)picture->height))
        return false;
    for (size_t i = 0; i < picture->width * picture->height; i++) {
        float value = picture->pixels[4 * i + (size_t)channel];
        if (is_srgb && channel < 3)
            value = brine_from_srgb(value);
        *pixel_of(mipmap->levels, (int)(i % picture->width),
                  (int)(picture->height - 1 - i / picture->width)) = value;
    }
    for (const brine_mip_level *finer = mipmap->levels;
         measure(mipmap, finer), finer->size[0] > 1 || finer->size[1] > 1; finer++) {
        if (!add_level(mipmap, (finer->size[0] + 1) / 2, (finer->size[1] + 1) / 2))
            return false;
        for (int y = 0; y < finer[1].size[1]; y++)
            for (int x = 0; x < finer[1].size[0]; x++)
                *pixel_of(finer + 1, x, y) = mean_under(finer, finer + 1, x, y);
    }
    return true;
}

void brine_mipmap_release(brine_mipmap *mipmap) {
    for (int level = 0; level < mipmap->level_count; level++)
        free(mipmap->levels[level].values);
}

/* `x` and `y` are whole numbers. */
static double wrapped(const brine_mip_level *level, brine_mip_edge wrap, double x, double y) {
    double width = level->size[0], height = level->size[1];
    if (x >= 0 && y >= 0 && x < width && y < height)
        return *pixel_of(level, (int)x, (int)y);
    if (wrap == BRINE_MIP_REPEAT) {
        x -= width * floor(x / width);
        y -= height * floor(y / height);
    }
    return wrap == BRINE_MIP_ZERO ? 0
                                  : *pixel_of(level, (int)brine_clamp(x, 0, width - 1),
                                              (int)brine_clamp(y, 0, height - 1));
}

double brine_mipmap_sample(const brine_mip_level *level, brine_mip_edge wrap, const double place[2],
                           double slope[2]) {
    double along[] = {place[0] * level->size[0] - 0.5, place[1] * level->size[1] - 0.5};
    double x = floor(along[0]), y = floor(along[1]), s = along[0] - x, t = along[1] - y;
    double start = wrapped(level, wrap, x, y), across = wrapped(level, wrap, x + 1, y) - start;
    double up = wrapped(level, wrap, x, y + 1) - start,
           twist = wrapped(level, wrap, x + 1, y + 1) - start - across - up;
    slope[0] = (across + t * twist) * level->size[0];
    slope[1] = (up + s * twist) * level->size[1];
    return start + s * across + t * (up + s * twist);
}

brine_interval brine_mipmap_range(const brine_mipmap *mipmap, int level, brine_mip_edge wrap,
                                  const brine_interval places[2]) {
    const brine_mip_level *own = &mipmap->levels[level];
    double first[2], count[2];
    for (int axis = 0; axis < 2; axis++) {
        double limit = wrap == BRINE_MIP_REPEAT ? INFINITY : 1, size = own->size[axis];
        first[axis] = brine_clamp(floor(places[axis].low * size - 0.501), -limit, size - 1 + limit);
        count[axis] =
            brine_clamp(floor(places[axis].high * size - 0.499) + 1, -limit, size - 1 + limit) -
            first[axis] + 1;
        if (wrap == BRINE_MIP_ZERO && count[axis] == 1)
            return (brine_interval){0};
    }
    if (!(count[0] * count[1] <= MOST_PIXELS_SCANNED))
        return wrap == BRINE_MIP_ZERO ? brine_hull(mipmap->range, (brine_interval){0})
                                      : mipmap->range;
    brine_interval range = {INFINITY, -INFINITY};
    for (int y = 0; y < count[1]; y++) {
        for (int x = 0; x < count[0]; x++) {
            double value = wrapped(own, wrap, first[0] + x, first[1] + y);
            range = brine_hull(range, (brine_interval){value, value});
        }
    }
    return range;
}
