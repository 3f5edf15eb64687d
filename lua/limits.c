/* The part of the sandbox that Lua cannot write for itself: its limits, and its only file access.
 */
#include "lua/script.h"

#include "engine/base/error.h"
#include "engine/io/file.h"
#include "engine/io/text.h"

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
    void *resized = size <= old_size || fits(script, size - old_size) ? realloc(block, size) : NULL;
    if (resized) {
        script->memory += size - old_size;
        script->instructions += size / BYTES_PER_INSTRUCTION;
    }
    return resized;
}

void brine_charge(lua_State *lua, uint64_t instructions) {
    brine_script *script = brine_script_of(lua);
    script->instructions += instructions;
    if (!script->exhausted && script->instructions > script->options.instruction_limit)
        script->exhausted = out_of_time;
    if (!script->exhausted && !fits(script, 0))
        script->exhausted = BRINE_SCRIPT_OUT_OF_MEMORY;
    if (!script->exhausted)
        return;
    brine_error error;
    struct brine_origin origin = brine_script_origin(lua);
    brine_fail(&error, "%s", script->exhausted);
    brine_error_at(&error, &origin);
    brine_raise(lua, &error);
}

static void count_instructions(lua_State *lua, lua_Debug *frame) {
    brine_charge(lua, HOOK_INTERVAL);
}

lua_State *brine_limited_state(brine_script *script) {
    lua_State *lua = lua_newstate(allocate, script);
    if (!lua)
        return NULL;
    *(brine_script **)lua_getextraspace(lua) = script;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_INTERVAL);
    return lua;
}

void brine_load_source(lua_State *lua, const char *text, size_t size, const char *path) {
    brine_text source = {text, text + size};
    brine_error error;
    if (!brine_text_open(&source, &error) ||
        (*source.start == LUA_SIGNATURE[0] &&
         !brine_fail(&error, "compiled Lua is not allowed; use its source"))) {
        brine_error_prepend(&error, "%s: ", path);
        brine_raise(lua, &error);
    }
    if (*source.start == '#')
        source.start += strcspn(source.start, "\r\n");
    const char *name = lua_pushfstring(lua, "@%s", path);
    if (luaL_loadbufferx(lua, source.start, (size_t)(source.end - source.start), name, "t") !=
        LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
}

static int charge(lua_State *lua) {
    brine_charge(lua, (uint64_t)brine_clamp(luaL_checknumber(lua, 1), 0, 1e18));
    return 0;
}

static int load_text(lua_State *lua) {
    brine_load_source(lua, lua_touserdata(lua, 1), (size_t)lua_tointeger(lua, 2),
                      lua_tostring(lua, 3));
    return 1;
}

static int load_file(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    size_t size = 0;
    brine_error error;
    char *text = brine_read_file(path, &size, &error);
    if (!text)
        return brine_raise(lua, &error);
    lua_pushcfunction(lua, load_text); /* protected, so that the text is always freed */
    lua_pushlightuserdata(lua, text);
    lua_pushinteger(lua, (lua_Integer)size);
    lua_pushvalue(lua, 1);
    int status_code = lua_pcall(lua, 3, 1, 0);
    free(text);
    return status_code == LUA_OK ? 1 : lua_error(lua);
}

static int print_line(lua_State *lua) {
    const brine_load_options *options = &brine_script_of(lua)->options;
    brine_charge(lua, (uint64_t)10 * HOOK_INTERVAL);
    if (options->print)
        options->print(options->user, luaL_checkstring(lua, 1));
    return 0;
}

void brine_open_sandbox(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"charge", charge}, {"load_file", load_file}, {"print", print_line}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    lua_pushstring(lua, BRINE_SCRIPT_OUT_OF_MEMORY);
    lua_setfield(lua, -2, "out_of_memory");
}
