/* Path-traced pictures and movies of a scene. */
#include "tools/view/scene.h"

#include "brine_tools.h"
#include "tools/render/render.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LONGEST_SIDE = 4096,
    ORDER = 2, /* the places of the methods' arguments */
    LISTENER = 3
};

typedef struct exposure {
    lua_State *lua;
    render_request request;
    render_image image;
    double first_frame;       /* of a movie */
    render_statistics last;   /* these two are what the listener is told */
    brine_error not_denoised; /* empty if it was */
} exposure;

static exposure check_order(lua_State *lua) {
    const view_scene *scene = view_check_scene(lua);
    lua_settop(lua, LISTENER);
    exposure job = {
        lua,
        {scene->context, scene->graph, .noise = 0.015, .read_environment = brine_read_environment}};
    job.first_frame = view_check_field(lua, ORDER, "frame", -1e9, 1e9);
    job.request.time = brine_graph_frame_time(scene->graph, job.first_frame);
    job.request.width = (int)view_check_field(lua, ORDER, "width", 1, LONGEST_SIDE);
    job.request.height = (int)view_check_field(lua, ORDER, "height", 1, LONGEST_SIDE);
    job.request.samples = (int)view_check_field(lua, ORDER, "samples", 1, 4096);
    job.request.flipbook = job.request.samples == 1;
    return job;
}

/* A picture that cannot be denoised is still worth having. */
static void denoise(exposure *job) {
    if (!job->request.flipbook && !*job->not_denoised.message)
        render_denoise(job->request.context, &job->image, &job->not_denoised);
}

/* A Lua error must not unwind the renderer. */
static bool protect(exposure *job, lua_CFunction action, long number, brine_error *error) {
    lua_State *lua = job->lua;
    lua_pushcfunction(lua, action);
    lua_pushlightuserdata(lua, job);
    lua_pushinteger(lua, number);
    lua_pushvalue(lua, LISTENER);
    return lua_pcall(lua, 3, 0, 0) == LUA_OK || render_fail(error, "%s", lua_tostring(lua, -1));
}

/* ---- A picture ---- */

static int tell_picture(lua_State *lua) {
    const exposure *job = lua_touserdata(lua, 1);
    const render_image *image = &job->image;
    size_t pixels = (size_t)image->width * (size_t)image->height;
    render_bytes bytes = {image->width, image->height, image->has_sky ? 3 : 4};
    lua_newtable(lua);
    bytes.values = view_set_array(lua, "pixels", VIEW_BYTES, (size_t)bytes.channels * pixels);
    brine_error error;
    if (!render_display(image, (render_view_choice){0}, &bytes, &error))
        return view_raise(lua, &error);
    view_set_number(lua, "width", image->width);
    view_set_number(lua, "height", image->height);
    view_set_number(lua, "samples", (double)job->last.samples / (double)pixels);
    view_set_number(lua, "seconds", job->last.seconds);
    view_set_text(lua, "notDenoised", job->not_denoised.message);
    lua_call(lua, 1, 0);
    return 0;
}

/* Each pass develops the image afresh, so it may be denoised where it is. */
static bool after_pass(void *user, const render_image *image, const render_statistics *statistics,
                       brine_error *error) {
    exposure *job = user;
    job->last = *statistics;
    denoise(job);
    return protect(job, tell_picture, 0, error);
}

int view_scene_render(lua_State *lua) {
    exposure job = check_order(lua);
    job.request.seconds = 1e9; /* with any limit, the first pass takes one sample */
    job.request.after_pass = after_pass;
    job.request.user = &job;
    brine_error error;
    bool ok = render(&job.request, &job.image, &error);
    render_image_release(&job.image);
    return ok ? 0 : view_raise(lua, &error);
}

/* ---- A movie ---- */

static int tell_progress(lua_State *lua) {
    lua_newtable(lua);
    view_set_number(lua, "done", lua_tonumber(lua, 2));
    lua_call(lua, 1, 0);
    return 0;
}

/* The second argument is the movie's file. */
static int tell_movie(lua_State *lua) {
    int file = (int)lua_tointeger(lua, 2);
    off_t size = lseek(file, 0, SEEK_END);
    lua_newtable(lua);
    if (size < 0 || pread(file, view_set_array(lua, "movie", VIEW_BYTES, (size_t)size),
                          (size_t)size, 0) != size)
        return luaL_error(lua, "cannot read the movie back");
    lua_call(lua, 1, 0);
    return 0;
}

static bool make_frame(const void *user, long place, const render_bytes *bytes,
                       brine_error *error) {
    exposure *job = (exposure *)user;
    job->request.time =
        brine_graph_frame_time(job->request.graph, job->first_frame + (double)place);
    bool ok = render(&job->request, &job->image, error);
    if (ok)
        denoise(job);
    ok = ok && render_display(&job->image, (render_view_choice){0}, bytes, error);
    render_image_release(&job->image);
    return ok && protect(job, tell_progress, place + 1, error);
}

/* ffmpeg writes to a file in memory, so nothing is left on any disk. */
int view_scene_movie(lua_State *lua) {
    exposure job = check_order(lua);
    render_movie movie = {job.request.width,
                          job.request.height,
                          brine_graph_fps(job.request.graph),
                          (long)view_check_field(lua, ORDER, "count", 1, 1e5),
                          job.request.flipbook,
                          make_frame,
                          &job};
    int file = memfd_create("brine-movie", MFD_CLOEXEC);
    if (file < 0)
        return luaL_error(lua, "cannot make the movie's file: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", (long)getpid(), file);
    brine_error error;
    bool ok = render_write_movie(path, &movie, &error) && protect(&job, tell_movie, file, &error);
    close(file);
    return ok ? 0 : view_raise(lua, &error);
}
