/* The part of the sandbox that Lua cannot write for itself: its limits, and its only file access.
 */
#include "lua/script.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/graph/context.h"
#include "engine/io/file.h"

#include <string.h>
#include <sys/stat.h>

enum {
    HOOK_INTERVAL = 1000,
    BYTES_PER_INSTRUCTION =
        16, /* allocating is charged too, since one instruction can copy a lot */
};

static const char out_of_time[] = "the script has run for too long; is there an endless loop? "
                                  "(--instruction-limit raises the limit)";

static bool fits(const brine_script *script, size_t more) {
    const brine_nodes *nodes = &script->graph->nodes;
    size_t used = script->memory + nodes->arena.bytes + 3 * sizeof(size_t) * nodes->by_key.capacity;
    return used <= script->options.memory_limit && more <= script->options.memory_limit - used;
}

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    brine_script *script = user;
    old_size = block ? old_size : 0;
    if (size == 0) {
        script->memory -= old_size;
        free(block);
        return NULL;
    }
    if (size > old_size && !fits(script, size - old_size))
        return NULL;
    void *resized = realloc(block, size);
    if (resized) {
        script->memory += size - old_size;
        script->instructions += size / BYTES_PER_INSTRUCTION;
    }
    script->starved |= !resized;
    return resized;
}

void brine_charge(lua_State *lua, uint64_t instructions) {
    brine_script *script = brine_script_of(lua);
    script->instructions += instructions;
    if (!script->exhausted && script->instructions > script->options.instruction_limit)
        script->exhausted = out_of_time;
    if (!script->exhausted && !fits(script, 0))
        script->exhausted = BRINE_SCRIPT_OUT_OF_MEMORY;
    brine_error error;
    if (!brine_context_proceeds(script->graph->nodes.context, &error))
        brine_raise(lua, &error);
    if (!script->exhausted)
        return;
    struct brine_origin origin = brine_script_origin(lua);
    brine_fail(&error, "%s", script->exhausted);
    brine_error_at(&error, &origin);
    brine_raise(lua, &error);
}

static void count_instructions(lua_State *lua, lua_Debug *frame) {
    if (brine_script_of(lua))
        brine_charge(lua, HOOK_INTERVAL);
}

lua_State *brine_limited_state(brine_script *script) {
    lua_State *lua = lua_newstate(allocate, script);
    if (!lua)
        return NULL;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
    return lua;
}

static int charge(lua_State *lua) {
    brine_charge(lua, (uint64_t)brine_clamp(luaL_checknumber(lua, 1), 0, 1e18));
    return 0;
}

static int push_text(lua_State *lua) {
    lua_pushlstring(lua, lua_touserdata(lua, 1), (size_t)lua_tointeger(lua, 2));
    return 1;
}

static int read_file(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1);
    brine_watch_note(brine_script_of(lua)->graph->nodes.context->watch, path);
    struct stat status;
    if (lua_toboolean(lua, 2) && (stat(path, &status) != 0 || !S_ISREG(status.st_mode)))
        return 0;
    size_t size = 0;
    brine_error error;
    char *text = brine_read_file(path, &size, &error);
    if (!text)
        return brine_raise(lua, &error);
    lua_pushcfunction(lua, push_text); /* protected, so that the text is always freed */
    lua_pushlightuserdata(lua, text);
    lua_pushinteger(lua, (lua_Integer)size);
    int status_code = lua_pcall(lua, 2, 1, 0);
    free(text);
    return status_code == LUA_OK ? 1 : lua_error(lua);
}

static int source_of(lua_State *lua) {
    size_t size = 0;
    const char *text = luaL_checklstring(lua, 1, &size);
    brine_text source = {text, text + size};
    brine_error error;
    if (!brine_text_open(&source, &error) ||
        (strncmp(source.start, LUA_SIGNATURE, strlen(LUA_SIGNATURE)) == 0 &&
         !brine_fail(&error, "compiled Lua is not allowed; use its source"))) {
        brine_error_prepend(&error, "%s: ", luaL_checkstring(lua, 2));
        return brine_raise(lua, &error);
    }
    if (*source.start == '#')
        source.start += strcspn(source.start, "\r\n");
    lua_pushlstring(lua, source.start, (size_t)(source.end - source.start));
    return 1;
}

static int print_line(lua_State *lua) {
    brine_charge(lua, (uint64_t)10 * HOOK_INTERVAL);
    brine_log(brine_script_of(lua)->graph->nodes.context, BRINE_LOG_PRINT,
              luaL_checkstring(lua, 1));
    return 0;
}

void brine_open_sandbox(lua_State *lua) {
    static const luaL_Reg functions[] = {{"charge", charge},
                                         {"read_file", read_file},
                                         {"source_of", source_of},
                                         {"print", print_line},
                                         {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    lua_pushstring(lua, BRINE_SCRIPT_OUT_OF_MEMORY);
    lua_setfield(lua, -2, "out_of_memory");
}
