/* The renderer's sky, materials and display transform, so that the viewport looks as a render does.
 */
#include "tools/view/scene.h"

#include "brine_tools.h"
#include "tools/render/water.h"

#include <stdlib.h>

enum {
    SKY_ROWS = 256,
    SKY_COLUMNS = 3 * SKY_ROWS,
    CUBE_SIDE = 33,
    DARKEST_STOP = -12,
    BRIGHTEST_STOP = 6
};

static void set_color(lua_State *lua, const char *name, rgb color) {
    view_set_numbers(lua, name, (double[]){color[0], color[1], color[2]}, 3);
}

typedef struct painting {
    const render_sky *sky;
    float *texels;
} painting;

/* The rows crowd toward the horizon, where most cameras look. */
static void paint_row(void *user, size_t row, int worker) {
    const painting *job = user;
    double even = (2.0 * (double)row + 1) / SKY_ROWS - 1, y = even * fabs(even),
           level = sqrt(1 - y * y);
    float *texel = job->texels + 4 * row * SKY_COLUMNS;
    for (int column = 0; column < SKY_COLUMNS; column++) {
        double angle = M_PI * ((2.0 * column + 1) / SKY_COLUMNS - 1);
        rgb light = render_sky_radiance(job->sky, (vec3){level * cos(angle), y, level * sin(angle)},
                                        y > 0 ? 0.0019 : 0.02);
        texel = mempcpy(texel, &light, sizeof light);
    }
}

static bool fill_cube(float *cube, brine_error *error) {
    const int count = CUBE_SIDE * CUBE_SIDE * CUBE_SIDE;
    for (int i = 0; i < count; i++)
        for (int c = 0, rest = i; c < 3; c++, rest /= CUBE_SIDE)
            cube[4 * i + c] =
                exp2f(DARKEST_STOP + (float)((BRIGHTEST_STOP - DARKEST_STOP) * (rest % CUBE_SIDE)) /
                                         (CUBE_SIDE - 1));
    return render_apply_view((render_view_choice){0}, cube, (size_t)count, error);
}

int view_scene_sky(lua_State *lua) {
    const view_scene *scene = view_check_scene(lua);
    render_request request = {scene->context, scene->graph, .time = luaL_checknumber(lua, 2),
                              .read_environment = brine_read_environment};
    lua_newtable(lua);
    float *texels =
        view_set_array(lua, "radiance", VIEW_FLOATS, (size_t)4 * SKY_ROWS * SKY_COLUMNS);
    float *cube =
        view_set_array(lua, "display", VIEW_FLOATS, (size_t)4 * CUBE_SIDE * CUBE_SIDE * CUBE_SIDE);
    render_sky sky;
    brine_error error;
    bool ok = render_sky_start(&sky, &request, &error) && fill_cube(cube, &error);
    if (ok)
        brine_parallel_for(scene->context, SKY_ROWS, paint_row, &(painting){&sky, texels});
    render_sky_release(&sky);
    view_set_number(lua, "rows", SKY_ROWS);
    view_set_numbers(lua, "stops", (double[]){DARKEST_STOP, BRIGHTEST_STOP}, 2);
    view_set_numbers(lua, "sun", (double[]){sky.sun.x, sky.sun.y, sky.sun.z}, 3);
    set_color(lua, "sunlight", sky.sunlight);
    set_color(lua, "skylight", sky.skylight);
    view_set_number(lua, "haze", sky.haze);
    return ok ? 1 : view_raise(lua, &error);
}

int view_scene_material(lua_State *lua) {
    static const char *const forms[] = {"surface", "density", "points", "mesh", NULL};
    const view_scene *scene = view_check_scene(lua);
    const char *output = luaL_checkstring(lua, 2);
    if (render_is_hidden(scene->graph, output))
        return 0;
    render_material material = render_material_of(
        scene->graph, output, (render_form)luaL_checkoption(lua, 3, NULL, forms), NULL);
    lua_newtable(lua);
    view_set_text(lua, "kind", render_kind_names[material.kind]);
    view_set_text(lua, "texture", material.texture);
    view_set_flag(lua, "hasColor", material.has_color);
    set_color(lua, "color", material.color);
    set_color(lua, "absorption", material.absorption);
    set_color(lua, "scattering", material.scattering);
    view_set_number(lua, "roughness", material.roughness);
    view_set_number(lua, "whitecaps", material.whitecaps);
    view_set_number(lua, "density", material.density);
    view_set_number(lua, "radius", material.radius);
    return 1;
}
