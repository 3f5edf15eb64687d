/* Pictures to draw on. Coordinates are in pixels, and the first pixel's centre is (0.5, 0.5). */
#include "tools/inspect/inspect.h"

#include <png.h>

enum {
    LONGEST_SIDE = 16384
};

inspect_canvas *inspect_new_canvas(lua_State *lua, lua_Integer width, lua_Integer height) {
    if (width < 1 || height < 1 || width > LONGEST_SIDE || height > LONGEST_SIDE)
        luaL_error(lua, "a picture's sides must be from 1 to %d pixels", LONGEST_SIDE);
    inspect_canvas *canvas =
        inspect_new(lua, INSPECT_CANVAS, sizeof *canvas + 3 * (size_t)(width * height));
    canvas->width = (int)width;
    canvas->height = (int)height;
    return canvas;
}

void inspect_blend(inspect_canvas *canvas, int x, int y, lua_Integer color, double share) {
    if (!(share > 0) || x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    unsigned char *pixel = canvas->pixels[y * canvas->width + x];
    for (int c = 0; c < 3; c++)
        pixel[c] = (unsigned char)lround(
            pixel[c] + share * (double)((color >> (16 - 8 * c) & 255) - pixel[c]));
}

static inspect_canvas *check_canvas(lua_State *lua, int index) {
    return luaL_checkudata(lua, index, INSPECT_CANVAS);
}

static int make_canvas(lua_State *lua) {
    lua_Integer color = luaL_checkinteger(lua, 3);
    inspect_canvas *canvas =
        inspect_new_canvas(lua, luaL_checkinteger(lua, 1), luaL_checkinteger(lua, 2));
    for (int i = 0; i < 3 * canvas->width * canvas->height; i++)
        canvas->pixels[i / 3][i % 3] = (unsigned char)(color >> (16 - 8 * (i % 3)));
    return 1;
}

static int size(lua_State *lua) {
    lua_pushinteger(lua, check_canvas(lua, 1)->width);
    lua_pushinteger(lua, check_canvas(lua, 1)->height);
    return 2;
}

static int pixel(lua_State *lua) {
    const inspect_canvas *canvas = check_canvas(lua, 1);
    int x = (int)brine_clamp(luaL_checknumber(lua, 2), 0, canvas->width - 1);
    int y = (int)brine_clamp(luaL_checknumber(lua, 3), 0, canvas->height - 1);
    for (int c = 0; c < 3; c++)
        lua_pushinteger(lua, canvas->pixels[y * canvas->width + x][c]);
    return 3;
}

/* The pixels along one axis that a stroke may touch: the first, and the one after the last. */
static void reach(double from, double to, double radius, int pixels, int ends[2]) {
    ends[0] = (int)brine_clamp(brine_min(from, to) - radius - 1, 0, pixels);
    ends[1] = (int)brine_clamp(brine_max(from, to) + radius + 2, 0, pixels);
}

static int line(lua_State *lua) {
    inspect_canvas *canvas = check_canvas(lua, 1);
    double x0 = luaL_checknumber(lua, 2), y0 = luaL_checknumber(lua, 3);
    double dx = luaL_checknumber(lua, 4) - x0, dy = luaL_checknumber(lua, 5) - y0;
    double radius = luaL_checknumber(lua, 6) / 2;
    lua_Integer color = luaL_checkinteger(lua, 7);
    int across[2], down[2];
    reach(x0, x0 + dx, radius, canvas->width, across);
    reach(y0, y0 + dy, radius, canvas->height, down);
    for (int y = down[0]; y < down[1]; y++) {
        for (int x = across[0]; x < across[1]; x++) {
            double px = x + 0.5 - x0, py = y + 0.5 - y0;
            double along = brine_clamp((px * dx + py * dy) / (dx * dx + dy * dy + 1e-12), 0, 1);
            px -= along * dx;
            py -= along * dy;
            inspect_blend(canvas, x, y, color,
                          brine_min(radius + 0.5 - sqrt(px * px + py * py), 1));
        }
    }
    return 0;
}

static double bilinear(const inspect_canvas *canvas, double x, double y, int channel) {
    x = brine_clamp(x - 0.5, 0, canvas->width - 1);
    y = brine_clamp(y - 0.5, 0, canvas->height - 1);
    double sum = 0, right = x - floor(x), below = y - floor(y);
    for (int corner = 0; corner < 4; corner++) {
        int place =
            (int)(corner & 2 ? ceil(y) : y) * canvas->width + (int)(corner & 1 ? ceil(x) : x);
        sum += (corner & 1 ? right : 1 - right) * (corner & 2 ? below : 1 - below) *
               canvas->pixels[place][channel];
    }
    return sum;
}

static int paste(lua_State *lua) {
    inspect_canvas *canvas = check_canvas(lua, 1);
    const inspect_canvas *source = check_canvas(lua, 2);
    int left = (int)luaL_checkinteger(lua, 3), top = (int)luaL_checkinteger(lua, 4);
    int width = (int)luaL_checkinteger(lua, 5), height = (int)luaL_checkinteger(lua, 6);
    luaL_argcheck(lua,
                  left >= 0 && top >= 0 && width <= canvas->width - left &&
                      height <= canvas->height - top,
                  3, "outside the picture");
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int c = 0; c < 3; c++)
                canvas->pixels[(top + y) * canvas->width + left + x][c] =
                    (unsigned char)lround(bilinear(source, (x + 0.5) * source->width / width,
                                                   (y + 0.5) * source->height / height, c));
    return 0;
}

static int encode_png(lua_State *lua) {
    const inspect_canvas *canvas = check_canvas(lua, 1);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)canvas->width,
                     .height = (png_uint_32)canvas->height,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(png);
    char *memory = lua_newuserdatauv(lua, bytes, 0);
    if (!png_image_write_to_memory(&png, memory, &bytes, false, canvas->pixels, 0, NULL))
        return luaL_error(lua, "cannot make a PNG: %s", png.message);
    lua_pushlstring(lua, memory, bytes);
    return 1;
}

void inspect_open_canvas(lua_State *lua) {
    static const luaL_Reg methods[] = {{"size", size},      {"pixel", pixel},
                                       {"line", line},      {"paste", paste},
                                       {"png", encode_png}, {"sixel", inspect_canvas_sixel},
                                       {NULL, NULL}};
    inspect_add_class(lua, INSPECT_CANVAS, methods);
    lua_pushcfunction(lua, make_canvas);
    lua_setfield(lua, -2, "canvas");
}
