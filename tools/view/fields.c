/* Fields as what the page makes textures of: samples on a lattice, and an ocean's waves. */
#include "tools/view/scene.h"

#include <stdlib.h>

enum {
    LONGEST_SIDE = 1024,
    MOST_SAMPLES = 1 << 24
};

int view_scene_lattice(lua_State *lua) {
    const view_scene *scene = view_load_scene(lua);
    double low[3], high[3], sides[3];
    view_check_triple(lua, 3, "low", low);
    view_check_triple(lua, 3, "high", high);
    view_check_triple(lua, 3, "counts", sides);
    float width = (float)view_check_field(lua, 3, "width", 0, BRINE_WORLD_LIMIT);
    size_t counts[3], total = 1;
    for (int axis = 0; axis < 3; axis++) {
        luaL_argcheck(lua, sides[axis] >= 1 && sides[axis] <= LONGEST_SIDE, 3,
                      "a side is too long");
        total *= counts[axis] = (size_t)sides[axis];
    }
    luaL_argcheck(lua, total <= MOST_SAMPLES, 3, "too many samples");
    double *positions = lua_newuserdatauv(lua, 3 * total * sizeof *positions, 0);
    float *widths = lua_newuserdatauv(lua, total * sizeof *widths, 0);
    for (size_t i = 0; i < total; i++) {
        widths[i] = width;
        for (size_t axis = 0, rest = i; axis < 3; rest /= counts[axis++])
            positions[axis * total + i] = low[axis] + (high[axis] - low[axis]) *
                                                          ((double)(rest % counts[axis]) + 0.5) /
                                                          sides[axis];
    }
    brine_result result = {view_push_array(
        lua, VIEW_FLOATS, total * (brine_program_kind(scene->program, 0) == BRINE_VEC3 ? 3 : 1))};
    brine_batch batch = {total, positions, positions + total, positions + 2 * total, widths};
    brine_error error;
    return brine_snapshot_sample(scene->snapshot, &batch, &result, &error)
               ? 1
               : view_raise(lua, &error);
}

static void push_band(lua_State *lua, const brine_wave_band *band) {
    double to_tile[8];
    lua_newtable(lua);
    view_set_numbers(lua, "toTile", memcpy(to_tile, band->to_tile, sizeof to_tile), 8);
    view_set_number(lua, "mixingSeed", band->mixing_seed);
    view_set_number(lua, "wavelength", band->wavelength);
    view_set_number(lua, "rise", band->rise);
    view_set_number(lua, "slopeVariance", band->slope_variance);
    memcpy(view_set_array(lua, "modes", VIEW_FLOATS, sizeof band->modes / sizeof(float)),
           band->modes, sizeof band->modes);
}

static void push_train(lua_State *lua, const brine_wave_train *train) {
    lua_newtable(lua);
    view_set_numbers(lua, "center", train->center, 2);
    view_set_numbers(lua, "direction", train->direction, 2);
    view_set_number(lua, "wavelength", train->wavelength);
    view_set_number(lua, "phase", train->phase);
    view_set_number(lua, "rate", train->rate);
    view_set_numbers(lua, "heights", train->heights, BRINE_WAVE_HARMONICS + 1);
    view_set_number(lua, "squeeze", train->squeeze);
    view_set_number(lua, "sway", train->sway);
    view_set_number(lua, "rise", train->rise);
    view_set_number(lua, "perCrestLength", train->per_crest_length);
    view_set_number(lua, "perGroupLength", train->per_group_length);
    view_set_number(lua, "groupPosition", train->group_position);
    view_set_number(lua, "groupSpeed", train->group_speed);
}

int view_scene_waves(lua_State *lua) {
    view_scene *scene = view_load_scene(lua);
    brine_error error;
    free(scene->waves);
    const brine_waves *waves = scene->waves = brine_snapshot_waves(scene->snapshot, 0, &error);
    if (!waves)
        return 0;
    lua_newtable(lua);
    view_set_number(lua, "chop", waves->chop);
    lua_newtable(lua);
    for (size_t i = 0; i < waves->band_count; i++) {
        push_band(lua, &waves->bands[i]);
        view_append(lua);
    }
    lua_setfield(lua, -2, "bands");
    lua_newtable(lua);
    for (size_t i = 0; i < waves->train_count; i++) {
        push_train(lua, &waves->trains[i]);
        view_append(lua);
    }
    lua_setfield(lua, -2, "trains");
    return 1;
}
