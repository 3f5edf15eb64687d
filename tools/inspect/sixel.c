/* A picture as DEC sixels: a palette, and then bands six pixels high, drawn a colour at a time. */
#include "tools/inspect/inspect.h"

#include <stdio.h>
#include <string.h>

enum {
    COLORS = 256,
    BINS = 1 << 18 /* six bits of each channel */
};

typedef struct palette {
    unsigned char colors[COLORS][3];
    int count;
    int16_t by_bin[BINS]; /* -1 until a pixel falls in it */
} palette;

static int bin_of(const unsigned char pixel[3]) {
    return pixel[0] >> 2 << 12 | pixel[1] >> 2 << 6 | pixel[2] >> 2;
}

/* A pixel takes the nearest colour within the tolerance, or starts another. False if they run out.
 */
static bool fit_palette(palette *palette, const inspect_canvas *canvas, int tolerance) {
    memset(palette->by_bin, -1, sizeof palette->by_bin);
    palette->count = 0;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        const unsigned char *pixel = canvas->pixels[i];
        int16_t *choice = &palette->by_bin[bin_of(pixel)];
        int least = *choice < 0 ? tolerance * tolerance : 0;
        for (int color = 0; least && color < palette->count; color++) {
            int square = 0;
            for (int c = 0; c < 3; c++)
                square +=
                    (pixel[c] - palette->colors[color][c]) * (pixel[c] - palette->colors[color][c]);
            if (square < least) {
                least = square;
                *choice = (int16_t)color;
            }
        }
        if (*choice >= 0)
            continue;
        if (palette->count == COLORS)
            return false;
        memcpy(palette->colors[palette->count], pixel, 3);
        *choice = (int16_t)palette->count++;
    }
    return true;
}

static void add_run(luaL_Buffer *text, unsigned char bits, int count) {
    char repeat[16];
    if (count > 3)
        luaL_addlstring(text, repeat, (size_t)snprintf(repeat, sizeof repeat, "!%d", count));
    for (int i = 0; i < (count > 3 ? 1 : count); i++)
        luaL_addchar(text, (char)('?' + bits));
}

/* `bits` has a row for each colour. */
static void add_band(luaL_Buffer *text, const palette *palette, const unsigned char *bits,
                     int width) {
    for (int color = 0; color < palette->count; color++, bits += width) {
        int end = width;
        while (end && !bits[end - 1])
            end--;
        if (!end)
            continue;
        char choice[16];
        luaL_addlstring(text, choice, (size_t)snprintf(choice, sizeof choice, "#%d", color));
        for (int x = 0, next = 0; x < end; x = next) {
            while (next < end && bits[next] == bits[x])
                next++;
            add_run(text, bits[x], next - x);
        }
        luaL_addchar(text, '$');
    }
}

int inspect_canvas_sixel(lua_State *lua) {
    const inspect_canvas *canvas = luaL_checkudata(lua, 1, INSPECT_CANVAS);
    int width = canvas->width;
    palette *palette = lua_newuserdatauv(lua, sizeof *palette, 0);
    unsigned char *bits = lua_newuserdatauv(lua, (size_t)width * COLORS, 0);
    for (int tolerance = 3; !fit_palette(palette, canvas, tolerance);)
        tolerance += 1 + tolerance / 8;
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    lua_pushfstring(lua, "\033P0;1q\"1;1;%d;%d", width, canvas->height);
    luaL_addvalue(&text);
    for (int color = 0; color < palette->count; color++) {
        int percent[3];
        for (int c = 0; c < 3; c++)
            percent[c] = (palette->colors[color][c] * 100 + 127) / 255;
        lua_pushfstring(lua, "#%d;2;%d;%d;%d", color, percent[0], percent[1], percent[2]);
        luaL_addvalue(&text);
    }
    for (int top = 0; top < canvas->height; top += 6) {
        memset(bits, 0, (size_t)width * COLORS);
        for (int y = top; y < top + 6 && y < canvas->height; y++)
            for (int x = 0; x < width; x++)
                bits[palette->by_bin[bin_of(canvas->pixels[y * width + x])] * width + x] |=
                    1 << (y - top);
        luaL_addstring(&text, top ? "-" : "");
        add_band(&text, palette, bits, width);
    }
    luaL_addstring(&text, "\033\\");
    luaL_pushresult(&text);
    return 1;
}
