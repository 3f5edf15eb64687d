/* Some nodes with a shot's settings, compiled. lua/brine/view/native.lua describes the methods. */
#pragma once

#include "tools/view/values.h"

typedef struct view_scene {
    brine_context *context;
    brine_graph *graph;
    brine_program *program;   /* of all its outputs */
    brine_timeline *timeline; /* from when it is first needed */
    /* What a method is working with. They are here so that a Lua error loses nothing. */
    brine_snapshot *snapshot;
    brine_looks *looks;
    brine_waves *waves;
} view_scene;

/* Adds the function `scene` to the table on top of the stack. */
void view_open_scenes(lua_State *lua, brine_context *context);

/* The scene that a method was called on. */
view_scene *view_check_scene(lua_State *lua);
/* The same, with a snapshot at the time that is the method's first argument. */
view_scene *view_load_scene(lua_State *lua);

/* The methods that other files hold. */
int view_scene_geometry(lua_State *lua);
int view_scene_nearest(lua_State *lua);
int view_scene_lattice(lua_State *lua);
int view_scene_waves(lua_State *lua);
int view_scene_sky(lua_State *lua);
int view_scene_material(lua_State *lua);
int view_scene_render(lua_State *lua);
int view_scene_movie(lua_State *lua);
