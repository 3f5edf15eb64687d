/* The shots that one lane has open. Each is a Lua state with the inspector and lua/brine/view, for
 * one set of overrides. */
#pragma once

#include "tools/view/values.h"

enum {
    VIEW_KEPT_SHOTS = 3
};

typedef struct view_shots {
    brine_context *context;
    brine_load_options load;
    /* What a route sends. A simulation's are JSON, and any other's as from view_push_part. */
    void (*post)(void *user, const char *data, size_t size, bool is_draft);
    void *user;
    struct view_shot {
        json_t *overrides;
        lua_State *lua;
    } kept[VIEW_KEPT_SHOTS]; /* the latest first */
} view_shots;

/* Runs a route of lua/brine/view/routes.lua, which posts its own errors. This fails only if that
 * cannot. */
bool view_shots_answer(view_shots *shots, json_t *subject, const char *route, json_t *request,
                       brine_error *error);
void view_shots_forget(view_shots *shots);
