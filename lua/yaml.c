/* libyaml's events, for brine/yaml/document.lua. */
#include "lua/values.h"

#include "engine/graph/inferred.h"

#include <string.h>
#include <yaml.h>

typedef struct reader {
    const char *text; /* which the iterator holds on to */
    yaml_parser_t parser;
    yaml_event_t event; /* kept here, so that it is freed even if Lua raises an error */
} reader;

static int release_reader(lua_State *lua) {
    reader *self = lua_touserdata(lua, 1);
    yaml_event_delete(&self->event);
    yaml_parser_delete(&self->parser);
    return 0;
}

/* A fault in the encoding comes with an offset and no line. */
static size_t line_of_problem(const reader *self) {
    const yaml_parser_t *parser = &self->parser;
    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    size_t line = 1;
    for (size_t i = 0; i < parser->problem_offset; i++)
        line += self->text[i] == '\n';
    return line;
}

static int push_problem(lua_State *lua, const reader *self) {
    const yaml_parser_t *parser = &self->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    lua_pushliteral(lua, "error");
    lua_pushinteger(lua, (lua_Integer)line_of_problem(self));
    if (parser->error == YAML_READER_ERROR)
        lua_pushfstring(lua, "%s; save the file as UTF-8 text", problem);
    else if (parser->context)
        lua_pushfstring(lua, "%s (%s from line %d)", problem, parser->context,
                        (int)parser->context_mark.line + 1);
    else
        lua_pushstring(lua, problem);
    return 3;
}

static int push_event(lua_State *lua, const yaml_event_t *event, const char *kind,
                      const yaml_char_t *anchor, const yaml_char_t *tag) {
    lua_pushstring(lua, kind);
    lua_pushinteger(lua, (lua_Integer)event->start_mark.line + 1);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    lua_pushlstring(lua, is_scalar ? (const char *)event->data.scalar.value : "",
                    is_scalar ? event->data.scalar.length : 0);
    lua_pushstring(lua, (const char *)anchor);
    lua_pushstring(lua, (const char *)tag);
    lua_pushboolean(lua, is_scalar && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE);
    return 6;
}

static int next_event(lua_State *lua) {
    reader *self = lua_touserdata(lua, lua_upvalueindex(2));
    yaml_event_t *event = &self->event;
    yaml_event_delete(event);
    if (!yaml_parser_parse(&self->parser, event))
        return push_problem(lua, self);
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return push_event(lua, event, "scalar", event->data.scalar.anchor, event->data.scalar.tag);
    case YAML_ALIAS_EVENT:
        return push_event(lua, event, "alias", event->data.alias.anchor, NULL);
    case YAML_SEQUENCE_START_EVENT:
        return push_event(lua, event, "list", event->data.sequence_start.anchor,
                          event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return push_event(lua, event, "map", event->data.mapping_start.anchor,
                          event->data.mapping_start.tag);
    case YAML_STREAM_START_EVENT:
    case YAML_DOCUMENT_START_EVENT:
        return push_event(lua, event, "start", NULL, NULL);
    default:
        return push_event(lua, event, "end", NULL, NULL);
    }
}

static int yaml_events(lua_State *lua) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    lua_settop(lua, 1);
    reader *self = memset(lua_newuserdatauv(lua, sizeof *self, 0), 0, sizeof *self);
    lua_newtable(lua);
    lua_pushcfunction(lua, release_reader);
    lua_setfield(lua, -2, "__gc");
    lua_setmetatable(lua, -2);
    if (!yaml_parser_initialize(&self->parser))
        return luaL_error(lua, "out of memory");
    self->text = text;
    yaml_parser_set_input_string(&self->parser, (const unsigned char *)text, size);
    lua_pushcclosure(lua, next_event, 2);
    return 1;
}

static int set_line(lua_State *lua) {
    brine_script_of(lua)->line = (int)luaL_checkinteger(lua, 1);
    return 0;
}

static int set_format(lua_State *lua) {
    brine_script_of(lua)->graph->nodes.format = (int)luaL_checkinteger(lua, 1);
    return 0;
}

/* Without the shot's first frame, it gives only what the node's own format implies. */
static int inferred_of(lua_State *lua) {
    const brine_node *node = brine_check_node(lua, 1);
    double first_frame = luaL_optnumber(lua, 2, NAN);
    brine_inferred inferred = brine_infer_parameters(node, first_frame);
    if (!isnan(first_frame))
        brine_infer_from_files(brine_script_of(lua)->graph->nodes.context, node, &inferred);
    lua_newtable(lua);
    for (size_t i = 0; i < inferred.count; i++) {
        if (isnan(inferred.parameters[i].number))
            continue;
        brine_push_value(lua, &inferred.parameters[i], 0);
        lua_setfield(lua, -2, inferred.parameters[i].name);
    }
    return 1;
}

void brine_open_yaml(lua_State *lua) {
    static const luaL_Reg functions[] = {{"yaml_events", yaml_events},
                                         {"set_line", set_line},
                                         {"set_format", set_format},
                                         {"inferred_of", inferred_of},
                                         {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
