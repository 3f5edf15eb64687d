/* Files, the terminal, the clock and Graphviz. */
#include "tools/inspect/inspect.h"

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/io/csv.h"
#include "engine/io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static brine_text check_text(lua_State *lua, int index) {
    size_t size = 0;
    const char *start = luaL_checklstring(lua, index, &size);
    return (brine_text){start, start + size};
}

static void print_text(FILE *stream, const void *user) {
    const brine_text *text = user;
    fwrite(text->start, 1, (size_t)(text->end - text->start), stream);
}

static int check_output(lua_State *lua) {
    inspect_check_output(lua, luaL_checkstring(lua, 1));
    return 0;
}

static int write_file(lua_State *lua) {
    brine_text text = check_text(lua, 2);
    inspect_write_output(lua, luaL_checkstring(lua, 1), brine_write_printed,
                         &(brine_printing){print_text, &text});
    return 0;
}

/* With no shell between, and files in place of pipes so that neither side can block. */
static bool run_dot(FILE *source, const char *path, brine_error *error) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(source), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, path, O_WRONLY, 0);
    pid_t child = 0;
    int status =
        posix_spawnp(&child, "dot", &files, NULL, (char *[]){"dot", "-Tsvg", NULL}, environ);
    posix_spawn_file_actions_destroy(&files);
    if (status)
        return brine_fail(error, "cannot run 'dot': %s (install Graphviz, or write a .dot file)",
                          strerror(status));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return brine_fail(error, "cannot wait for 'dot': %s", strerror(errno));
    return status == 0 || brine_fail(error, "Graphviz's 'dot' failed");
}

static bool draw_svg(const char *path, const void *text, brine_error *error) {
    FILE *source = tmpfile();
    if (source)
        print_text(source, text);
    bool ok = source && !ferror(source) && fseek(source, 0, SEEK_SET) == 0
                  ? run_dot(source, path, error)
                  : brine_fail(error, "cannot make a temporary file: %s", strerror(errno));
    if (source)
        fclose(source);
    return ok;
}

static int write_svg(lua_State *lua) {
    brine_text text = check_text(lua, 2);
    inspect_write_output(lua, luaL_checkstring(lua, 1), draw_svg, &text);
    return 0;
}

static int copy_file(lua_State *lua) {
    brine_error error;
    return brine_copy_file(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2), &error)
               ? 0
               : brine_raise(lua, &error);
}

static int files_read(lua_State *lua) {
    const brine_watch *watch = brine_script_of(lua)->graph->nodes.context->watch;
    lua_newtable(lua);
    for (size_t i = 0; watch && brine_watch_path(watch, i); i++) {
        lua_newtable(lua);
        brine_set_text(lua, "path", brine_watch_path(watch, i));
        brine_set_text(lua, "referrer", brine_watch_referrer(watch, i));
        brine_append(lua);
    }
    return 1;
}

static int csv_text(lua_State *lua) {
    brine_text text = check_text(lua, 1);
    size_t room = 2 * (size_t)(text.end - text.start) + 8;
    char *cell = memset(lua_newuserdatauv(lua, room, 0), 0, room);
    FILE *stream = fmemopen(cell, room, "w");
    if (!stream)
        return luaL_error(lua, "out of memory");
    brine_print_csv_text(stream, text.start);
    fclose(stream);
    lua_pushstring(lua, cell);
    return 1;
}

static int real_path(lua_State *lua) {
    brine_path path;
    lua_pushstring(lua, realpath(luaL_checkstring(lua, 1), path.text));
    return 1;
}

static int list_folder(lua_State *lua) {
    DIR *folder = opendir(luaL_checkstring(lua, 1));
    lua_newtable(lua);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        struct stat status;
        bool is_folder =
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
        lua_pushfstring(lua, "%s%s", entry->d_name, is_folder ? "/" : "");
        brine_append(lua);
    }
    if (folder)
        closedir(folder);
    return 1;
}

static int read_clock(lua_State *lua) {
    lua_pushnumber(lua, brine_now());
    return 1;
}

static int terminal_size(lua_State *lua) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    lua_pushinteger(lua, size.ws_col);
    lua_pushinteger(lua, size.ws_row);
    lua_pushinteger(lua, size.ws_xpixel);
    lua_pushinteger(lua, size.ws_ypixel);
    return 4;
}

/* Until the report of device attributes, ESC [ ? ... c, which every terminal gives. */
static void read_reply(int terminal, char *reply, size_t room) {
    enum {
        PATIENCE = 400 /* ms, enough for ssh across the world */
    };
    for (size_t used = 0; used + 1 < room; used++)
        if (poll(&(struct pollfd){terminal, POLLIN}, 1, PATIENCE) != 1 ||
            read(terminal, reply + used, 1) != 1 || (reply[used] == 'c' && strstr(reply, "\033[?")))
            return;
}

/* It does not ask while typed text is waiting, which reading the reply would swallow. */
static int ask_terminal(lua_State *lua) {
    const char *question = luaL_checkstring(lua, 1);
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY), waiting = 1;
    char reply[256] = "";
    struct termios usual;
    if (terminal >= 0 && tcgetpgrp(terminal) == getpgrp() && tcgetattr(terminal, &usual) == 0) {
        struct termios quiet = usual;
        quiet.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        tcsetattr(terminal, TCSANOW, &quiet);
        if (ioctl(terminal, FIONREAD, &waiting) == 0 && !waiting &&
            dprintf(terminal, "%s", question) > 0)
            read_reply(terminal, reply, sizeof reply);
        tcsetattr(terminal, TCSANOW, &usual);
    }
    if (terminal >= 0)
        close(terminal);
    lua_pushstring(lua, waiting ? NULL : reply);
    return 1;
}

void inspect_open_system(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"check_output", check_output}, {"write_file", write_file},
        {"write_svg", write_svg},       {"csv_text", csv_text},
        {"real_path", real_path},       {"list_folder", list_folder},
        {"clock", read_clock},          {"terminal_size", terminal_size},
        {"ask_terminal", ask_terminal}, {"copy_file", copy_file},
        {"files_read", files_read},     {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
