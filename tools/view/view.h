/* The viewer's server. docs/architecture.md tells how it is put together. */
#pragma once

#include "brine.h"

#include <lua.h>

typedef struct view_server view_server;

typedef struct view_options {
    brine_context_options context; /* its callbacks and `simulate` are the viewer's to set */
    brine_load_options load;       /* likewise its overrides */
    int port;                      /* 0 for any that is free */
    bool opens_browser;
    const char *subject; /* what to show: a brine.Subject of lua/brine/view/shot.lua, as JSON */
} view_options;

/* It serves from threads of its own, which take no signals. What the options point to must last,
 * except for the subject. */
view_server *view_start(const view_options *options, brine_error *error);
/* Cancels all work, and waits for it. The server may be NULL. */
void view_stop(view_server *server);

/* With the token. */
const char *view_url(const view_server *server);
void view_set_subject(view_server *server, const char *subject);

/* Pushes the table at `index` as JSON. */
const char *view_push_json_text(lua_State *lua, int index);
