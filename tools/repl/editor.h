/* The prompt's line editing, on libedit, and its Ctrl-C. */
#pragma once

#include "tools/inspect/workspace.h"

/* Pushes the table that lua/brine/native.lua describes as brine.Editor. From then on, Ctrl-C
 * cancels what the state and its context are doing, and does not end the program. */
void repl_push_editor(lua_State *lua, brine_context *context);
