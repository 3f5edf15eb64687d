#include "tools/repl/editor.h"

#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define EDITOR "brine editor"

enum {
    HISTORY_SIZE = 2000
};

typedef struct editor {
    EditLine *line; /* NULL if the input is not a terminal */
    History *history;
    const char *prompt;
    lua_State *lua; /* while it reads, with the function that completes at index 3 */
} editor;

/* ---- Ctrl-C ---- */

static brine_context *interruptible; /* a signal handler can be given nothing */

static void interrupt(int signal_number) {
    brine_context_cancel(interruptible, true);
}

static int evaluate(lua_State *lua) {
    lua_remove(lua, 1);
    inspect_heed_cancel(lua);
    int status = lua_pcall(lua, lua_gettop(lua) - 1, 0, 0);
    lua_sethook(lua, NULL, 0, 0);
    bool cancelled = brine_context_is_cancelled(interruptible);
    brine_context_cancel(interruptible, false);
    lua_pushboolean(lua, status == LUA_OK);
    if (status == LUA_OK)
        return 1;
    if (cancelled)
        lua_pushliteral(lua, "cancelled");
    else
        lua_pushvalue(lua, -2);
    return 2;
}

/* ---- Reading ---- */

static editor *editor_of(EditLine *line) {
    editor *self = NULL;
    el_get(line, EL_CLIENTDATA, &self);
    return self;
}

static const char *give_prompt(EditLine *line) {
    return editor_of(line)->prompt;
}

static unsigned char complete(EditLine *line, int key) {
    lua_State *lua = editor_of(line)->lua;
    const LineInfo *typed = el_line(line);
    lua_pushvalue(lua, 3);
    lua_pushlstring(lua, typed->buffer, (size_t)(typed->cursor - typed->buffer));
    bool ok = lua_pcall(lua, 1, 2, 0) == LUA_OK;
    const char *addition = ok ? lua_tostring(lua, -2) : NULL,
               *choices = ok ? lua_tostring(lua, -1) : NULL;
    unsigned char result = choices ? CC_REDISPLAY : CC_REFRESH_BEEP;
    if (addition && el_insertstr(line, addition) == 0)
        result = CC_REFRESH;
    else if (choices)
        printf("\n%s\n", choices);
    lua_settop(lua, 3);
    return result;
}

static int read_plainly(lua_State *lua) {
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (int letter = 0; letter != '\n' && (letter = getchar()) != EOF;)
        luaL_addchar(&text, (char)letter);
    clearerr(stdin);
    luaL_pushresult(&text);
    return lua_rawlen(lua, -1) > 0;
}

static int read_line(lua_State *lua) {
    editor *self = luaL_checkudata(lua, 1, EDITOR);
    self->prompt = luaL_checkstring(lua, 2);
    self->lua = lua;
    lua_settop(lua, 3);
    fflush(stdout);
    int count = 0;
    if (self->line)
        lua_pushstring(lua, el_gets(self->line, &count));
    else if (!read_plainly(lua))
        lua_pushnil(lua);
    lua_pushboolean(lua, brine_context_is_cancelled(interruptible));
    brine_context_cancel(interruptible, false);
    return 2;
}

/* ---- History ---- */

static int remember(lua_State *lua) {
    const editor *self = luaL_checkudata(lua, 1, EDITOR);
    HistEvent event;
    if (self->history)
        history(self->history, &event, H_ENTER, luaL_checkstring(lua, 2));
    return 0;
}

/* ---- Starting and ending ---- */

/* Farm machines often have no locale, and libedit would then drop what is not ASCII. */
static void choose_locale(void) {
    if (!setlocale(LC_CTYPE, "") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
        setlocale(LC_CTYPE, "C.UTF-8");
}

static void start_editing(editor *self) {
    HistEvent event;
    choose_locale();
    if (!(self->history = history_init()) ||
        !(self->line = el_init("brine", stdin, stdout, stderr)))
        return;
    history(self->history, &event, H_SETSIZE, HISTORY_SIZE);
    history(self->history, &event, H_SETUNIQUE, 1);
    el_set(self->line, EL_CLIENTDATA, self);
    el_set(self->line, EL_PROMPT, give_prompt);
    el_set(self->line, EL_HIST, history, self->history);
    el_set(self->line, EL_SIGNAL, 1);
    el_set(self->line, EL_EDITOR, "emacs");
    el_wset(self->line, EL_ADDFN, L"complete", L"Complete a name or a path",
            complete); /* el_set leaks */
    static const char *const keys[][2] = {{"^I", "complete"},
                                          {"^R", "em-inc-search-prev"},
                                          {"^W", "ed-delete-prev-word"},
                                          {"\\e[3~", "ed-delete-next-char"},
                                          {"\\e[1;5C", "em-next-word"},
                                          {"\\e[1;5D", "ed-prev-word"}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        el_set(self->line, EL_BIND, keys[i][0], keys[i][1], NULL);
    el_source(self->line, NULL);
}

static int is_interactive(lua_State *lua) {
    lua_pushboolean(lua, ((const editor *)luaL_checkudata(lua, 1, EDITOR))->line != NULL);
    return 1;
}

static int release(lua_State *lua) {
    const editor *self = lua_touserdata(lua, 1);
    signal(SIGINT, SIG_DFL);
    if (self->line)
        el_end(self->line);
    if (self->history)
        history_end(self->history);
    return 0;
}

void repl_push_editor(lua_State *lua, brine_context *context) {
    static const luaL_Reg methods[] = {{"__gc", release},
                                       {"read", read_line},
                                       {"evaluate", evaluate},
                                       {"remember", remember},
                                       {"is_interactive", is_interactive},
                                       {NULL, NULL}};
    inspect_add_class(lua, EDITOR, methods);
    editor *self = inspect_new(lua, EDITOR, sizeof *self);
    interruptible = context;
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
        start_editing(self);
    if (isatty(STDIN_FILENO))
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
}
