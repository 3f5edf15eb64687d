/* Reading the geometry of a view. */
#include "tools/inspect/inspect.h"

#include "engine/eval/snapshot.h"
#include "engine/geometry/geometry.h"

static const brine_geometry *check_geometry(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    const brine_geometry *geometry = view->snapshot ? *view->snapshot->geometries : NULL;
    if (!geometry)
        luaL_argerror(lua, 1, "not a view of geometry");
    return geometry;
}

int inspect_view_geometry(lua_State *lua) {
    const brine_geometry *geometry = check_geometry(lua);
    const brine_elements *elements = &geometry->elements;
    lua_newtable(lua);
    brine_set_number(lua, "points", (double)geometry->point_count);
    if (elements->kind)
        brine_set_number(lua, elements->kind == BRINE_FACES ? "faces" : "curves",
                         (double)elements->count);
    lua_newtable(lua);
    for (size_t i = 0; i < geometry->attribute_count; i++) {
        lua_newtable(lua);
        brine_set_text(lua, "name", geometry->attributes[i].name);
        brine_set_number(lua, "components", geometry->attributes[i].components);
        brine_set_boolean(lua, "whole", geometry->attributes[i].type == BRINE_ATTRIBUTE_INTEGER);
        brine_append(lua);
    }
    lua_setfield(lua, -2, "attributes");
    return 1;
}

int inspect_view_attribute(lua_State *lua) {
    const brine_geometry *geometry = check_geometry(lua);
    const brine_attribute *attribute = brine_geometry_find(geometry, luaL_checkstring(lua, 2));
    if (!attribute)
        return luaL_argerror(lua, 2, "no such attribute");
    size_t components = (size_t)attribute->components;
    inspect_values *values = inspect_new_values(lua, geometry->point_count, components);
    for (size_t i = 0; i < values->count * components; i++)
        values->data[i] = brine_attribute_get(attribute, (int)(i % components), i / components);
    return 1;
}

int inspect_view_edges(lua_State *lua) {
    const brine_elements *elements = &check_geometry(lua)->elements;
    lua_newtable(lua);
    for (size_t i = 0; i < elements->count; i++) {
        size_t first = elements->starts[i], end = elements->starts[i + 1];
        for (size_t corner = first; corner + (elements->kind == BRINE_CURVES) < end; corner++) {
            lua_pushinteger(lua, (lua_Integer)elements->corners[corner] + 1);
            brine_append(lua);
            lua_pushinteger(
                lua, (lua_Integer)elements->corners[corner + 1 < end ? corner + 1 : first] + 1);
            brine_append(lua);
        }
    }
    return 1;
}
