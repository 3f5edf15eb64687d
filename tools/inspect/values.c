/* Many numbers or triples: their statistics, and their picture. */
#include "tools/inspect/inspect.h"

#include "engine/base/affine.h"

#include <string.h>

inspect_values *inspect_new_values(lua_State *lua, size_t count, size_t components) {
    inspect_values *values =
        inspect_new(lua, INSPECT_VALUES, sizeof *values + count * components * sizeof(double));
    values->count = count;
    values->components = components;
    return values;
}

static int get(lua_State *lua) {
    const inspect_values *values = luaL_checkudata(lua, 1, INSPECT_VALUES);
    size_t index = (size_t)luaL_checkinteger(lua, 2) - 1;
    luaL_argcheck(lua, index < values->count, 2, "out of range");
    brine_push_numbers(lua, values->data + index * values->components, (int)values->components);
    return 1;
}

static int component(lua_State *lua) {
    const inspect_values *triples = luaL_checkudata(lua, 1, INSPECT_VALUES);
    int chosen =
        luaL_checkoption(lua, 2, NULL, (const char *const[]){"x", "y", "z", "length", NULL});
    luaL_argcheck(lua, triples->components == 3, 1, "not triples");
    inspect_values *values = inspect_new_values(lua, triples->count, 1);
    for (size_t i = 0; i < values->count; i++)
        values->data[i] = chosen < 3 ? triples->data[3 * i + (size_t)chosen]
                                     : brine_length(triples->data + 3 * i);
    return 1;
}

static int summary(lua_State *lua) {
    const inspect_values *values = luaL_checkudata(lua, 1, INSPECT_VALUES);
    double least = INFINITY, most = -INFINITY, sum = 0, squares = 0, count = 0, negative = 0;
    for (const double *value = values->data; value < values->data + values->count; value++) {
        if (!isfinite(*value))
            continue;
        least = brine_min(least, *value);
        most = brine_max(most, *value);
        sum += *value;
        negative += *value < 0;
        count++;
    }
    for (const double *value = values->data; value < values->data + values->count; value++)
        squares += isfinite(*value) ? (*value - sum / count) * (*value - sum / count) : 0;
    lua_newtable(lua);
    brine_set_number(lua, "min", least);
    brine_set_number(lua, "max", most);
    brine_set_number(lua, "mean", sum / count);
    brine_set_number(lua, "deviation", sqrt(squares / count));
    brine_set_number(lua, "negative", negative / count);
    brine_set_number(lua, "not_finite", (double)values->count - count);
    return 1;
}

/* In pixels, to the nearest change of sign toward a neighbour; 1 if there is none. */
static double distance_to_zero(const double *values, int width, int height, int x, int y) {
    double own = values[y * width + x], inverse_square = 0;
    for (int axis = 0; axis < 2; axis++) {
        double nearest = INFINITY;
        for (int side = -1; side <= 1; side += 2) {
            int across = x + (axis ? 0 : side), down = y + (axis ? side : 0);
            if (across < 0 || across >= width || down < 0 || down >= height)
                continue;
            double other = values[down * width + across];
            if ((own < 0) != (other < 0))
                nearest = brine_min(nearest, own / (own - other));
        }
        inverse_square += 1 / (nearest * nearest);
    }
    return brine_min(1 / sqrt(inverse_square), 1);
}

static int paint(lua_State *lua) {
    const inspect_values *values = luaL_checkudata(lua, 1, INSPECT_VALUES);
    size_t bytes = 0;
    lua_Integer width = luaL_checkinteger(lua, 2), contour = luaL_optinteger(lua, 6, -1);
    const char *colors = luaL_checklstring(lua, 3, &bytes);
    double low = luaL_checknumber(lua, 4), span = luaL_checknumber(lua, 5) - low;
    luaL_argcheck(lua, width > 0 && bytes >= 3, 2, "no pixels or no colours");
    inspect_canvas *canvas = inspect_new_canvas(lua, width, (lua_Integer)values->count / width);
    size_t steps = bytes / 3;
    for (int i = 0; i < canvas->width * canvas->height; i++) {
        double step =
            brine_clamp((values->data[i] - low) / span * (double)steps, 0, (double)steps - 1);
        memcpy(canvas->pixels[i], colors + 3 * (size_t)step, 3);
        int x = i % canvas->width, y = i / canvas->width;
        double away =
            contour < 0 ? 1 : distance_to_zero(values->data, canvas->width, canvas->height, x, y);
        inspect_blend(canvas, x, y, contour, brine_min(1.6 * (1 - away), 1));
    }
    return 1;
}

void inspect_open_values(lua_State *lua) {
    static const luaL_Reg methods[] = {{"get", get},
                                       {"component", component},
                                       {"summary", summary},
                                       {"paint", paint},
                                       {NULL, NULL}};
    inspect_add_class(lua, INSPECT_VALUES, methods);
}
