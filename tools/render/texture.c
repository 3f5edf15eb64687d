#include "tools/render/texture.h"

#include "tools/render/vector.h"

/* The two texels about a place, and the share of the second. */
static double straddle(double place, size_t size, brine_wrapping wrapping, size_t texels[2]) {
    place = wrapping == BRINE_WRAP_REPEAT   ? place - floor(place)
            : wrapping == BRINE_WRAP_MIRROR ? fabs(place - 2 * round(place / 2))
                                            : place;
    double at = saturate(place) * (double)size + 0.5;
    size_t next = (size_t)at;
    bool repeats = wrapping == BRINE_WRAP_REPEAT;
    texels[0] = next ? next - 1 : repeats ? size - 1 : 0;
    texels[1] = next < size ? next : repeats ? 0 : size - 1;
    return at - (double)next;
}

rgb render_texture_at(const brine_look *look, const double uv[2]) {
    const brine_color_map *texture = &look->texture;
    const double(*map)[3] = look->uv_to_texture;
    size_t columns[2], rows[2];
    double across = straddle(map[0][0] * uv[0] + map[0][1] * uv[1] + map[0][2], texture->width,
                             look->wrapping[0], columns),
           down = straddle(1 - (map[1][0] * uv[0] + map[1][1] * uv[1] + map[1][2]), texture->height,
                           look->wrapping[1], rows);
    rgb corners[4];
    for (size_t i = 0; i < 4; i++) {
        const uint16_t *texel =
            texture->texels + 3 * (rows[i / 2] * texture->width + columns[i % 2]);
        corners[i] = (rgb){texel[0], texel[1], texel[2]} / UINT16_MAX;
    }
    return rgb_mix(rgb_mix(corners[0], corners[1], across), rgb_mix(corners[2], corners[3], across),
                   down);
}
