/* USD, through OpenUSD in a process of its own, whose C++ runtime and TBB then cannot clash with
 * ours or a host's. usd_stage.py is that process, and describes what the two say to each other. */
#include "engine/io/asset/formats.h"
#include "engine/io/asset/shape.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern const char *const brine_usd_script[];

typedef struct usd {
    brine_asset asset;
    pid_t process; /* 0 if there is none */
    int socket;
    FILE *replies;
    pthread_mutex_t lock; /* held from a request to the end of its reply */
    json_t *stage;        /* the first reply */
} usd;

/* ---- The process ---- */

static brine_path choose_python(void) {
    const char *given = getenv("BRINE_USD_PYTHON"), *home = getenv("HOME");
    brine_path own = brine_path_of("%s/.local/share/brine/usd/bin/python", home ? home : "");
    return given && *given               ? brine_path_of("%s", given)
           : access(own.text, X_OK) == 0 ? own
                                         : brine_path_of("python3");
}

static bool fail_to_run(const char *problem, brine_error *error) {
    return brine_fail(error,
                      "USD needs OpenUSD, but %s %s: run tools/setup usd, or set BRINE_USD_PYTHON "
                      "to a Python that has pxr and numpy",
                      choose_python().text, problem);
}

static bool start(usd *self, const char *path, brine_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return brine_fail(error, "%s", strerror(errno));
    brine_path python = choose_python();
    char *const arguments[] = {python.text, "-c", (char *)brine_usd_script[1], (char *)path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int fault = posix_spawnp(&self->process, python.text, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    self->process = fault ? 0 : self->process;
    if (!(self->replies = fdopen(self->socket = ends[0], "r")))
        close(ends[0]);
    return fault ? fail_to_run("cannot be run", error) : self->replies || brine_fail_memory(error);
}

static void release(brine_asset *asset) {
    usd *self = (usd *)asset;
    if (self->replies)
        fclose(self->replies);
    if (self->process && kill(self->process, SIGKILL) == 0)
        waitpid(self->process, NULL, 0);
    pthread_mutex_destroy(&self->lock);
    json_decref(self->stage);
}

typedef struct reply {
    json_t *head;
    char *bytes;
    size_t size;
} reply;

static double number_in(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

static double number_at(const json_t *array, size_t place) {
    return json_number_value(json_array_get(array, place));
}

static const char *text_in(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static void release_reply(reply *reply) {
    json_decref(reply->head);
    free(reply->bytes);
}

/* Release the reply in any case. */
static bool receive(usd *self, reply *reply, brine_error *error) {
    char *line = NULL;
    reply->head = getline(&line, &(size_t){0}, self->replies) > 0
                      ? json_loads(line, JSON_DECODE_INT_AS_REAL, NULL)
                      : NULL;
    free(line);
    reply->size = (size_t)number_in(reply->head, "bytes");
    if (!(reply->bytes = malloc(reply->size + 1))) {
        shutdown(self->socket, SHUT_RDWR);
        return brine_fail_memory(error);
    }
    if (!reply->head || fread(reply->bytes, 1, reply->size, self->replies) != reply->size)
        return brine_fail(error, "OpenUSD stopped while reading it");
    if (json_object_get(reply->head, "lacks"))
        return fail_to_run(brine_path_of("has no %s", text_in(reply->head, "lacks")).text, error);
    return !json_object_get(reply->head, "error") ||
           brine_fail(error, "%s", text_in(reply->head, "error"));
}

/* The time goes as its bits, which no locale changes. */
static bool ask(const brine_asset *asset, const char *verb, size_t object, double time,
                reply *reply, brine_error *error) {
    usd *self = (usd *)asset;
    unsigned long long bits = 0;
    memcpy(&bits, &time, sizeof time);
    char request[80];
    int length = snprintf(request, sizeof request, "%s %zu %016llx\n", verb, object, bits);
    pthread_mutex_lock(&self->lock);
    send(self->socket, request, (size_t)length, MSG_NOSIGNAL);
    bool ok = receive(self, reply, error);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

/* ---- Objects ---- */

static brine_affine affine_in(const json_t *object, const char *name) {
    double numbers[16];
    for (size_t i = 0; i < 16; i++)
        numbers[i] = number_at(json_object_get(object, name), i);
    return brine_affine_of_columns(numbers);
}

static bool place(const brine_asset *asset, size_t object, brine_cue cue, brine_placement *local,
                  brine_error *error) {
    const brine_object *own = &asset->objects.items[object];
    reply reply = {0};
    bool ok = !(own->moves || own->blinks) || ask(asset, "place", object, cue.time, &reply, error);
    const json_t *source =
        reply.head
            ? reply.head
            : json_array_get(json_object_get(((const usd *)asset)->stage, "objects"), object);
    *local =
        (brine_placement){affine_in(source, "map"), affine_in(source, "rate"),
                          number_in(source, "hidden") != 0, number_in(source, "absolute") != 0};
    release_reply(&reply);
    return ok;
}

static brine_numbers numbers_in(const reply *reply, const json_t *object, const char *name) {
    const json_t *array = json_object_get(object, name);
    return array ? (brine_numbers){reply->bytes + (size_t)number_in(array, "offset"),
                                   (size_t)number_in(array, "count"), *text_in(array, "type")}
                 : (brine_numbers){0};
}

typedef struct order {
    const brine_asset *asset;
    size_t object;
} order;

static brine_geometry *read_shape(void *user, double time, brine_error *error) {
    const order *order = user;
    brine_object_kind kind = order->asset->objects.items[order->object].kind;
    reply reply = {0};
    bool ok = ask(order->asset, "shape", order->object, time, &reply, error);
    const json_t *head = reply.head, *primvars = json_object_get(head, "primvars");
    brine_shape shape = {kind == BRINE_MESH_OBJECT     ? BRINE_FACES
                         : kind == BRINE_CURVES_OBJECT ? BRINE_CURVES
                                                       : BRINE_NO_ELEMENTS,
                         numbers_in(&reply, head, "positions"),
                         numbers_in(&reply, head, "sizes"),
                         numbers_in(&reply, head, "corners"),
                         number_in(head, "clockwise") != 0,
                         number_in(head, "periodic") != 0,
                         number_in(head, "smooth") != 0};
    for (size_t i = 0; ok && i < json_array_size(primvars); i++) {
        const json_t *source = json_array_get(primvars, i);
        ok = BRINE_PUSH(shape.primvars, (brine_primvar){text_in(source, "name"),
                                                        (brine_scope)number_in(source, "scope"),
                                                        (size_t)number_in(source, "width"),
                                                        numbers_in(&reply, source, "values"),
                                                        numbers_in(&reply, source, "indices")}) ||
             brine_fail_memory(error);
    }
    brine_geometry *geometry = ok ? brine_shape_build(&shape, NULL, error) : NULL;
    free(shape.primvars.items);
    release_reply(&reply);
    return geometry;
}

static brine_geometry *shape(brine_posing *posing, size_t object, brine_error *error) {
    reply reply = {0};
    bool ok = ask(posing->asset, "span", object, posing->cue.time, &reply, error);
    brine_bracket span = {number_in(reply.head, "start"), number_in(reply.head, "end"),
                          number_in(reply.head, "held") != 0};
    release_reply(&reply);
    return ok ? brine_shape_within(read_shape, &(order){posing->asset, object}, span,
                                   posing->cue.time, error)
              : NULL;
}

static bool lens(const brine_asset *asset, size_t object, brine_cue cue, brine_lens *lens,
                 brine_error *error) {
    reply reply = {0};
    bool ok = ask(asset, "lens", object, cue.time, &reply, error);
    const json_t *screen = json_object_get(reply.head, "screen");
    *lens = (brine_lens){number_at(screen, 0) / 2,
                         number_at(screen, 1) / 2,
                         {number_at(screen, 2), number_at(screen, 3)},
                         number_in(reply.head, "focus"),
                         number_in(reply.head, "aperture"),
                         BRINE_NO_OBJECT};
    release_reply(&reply);
    return ok;
}

/* ---- The stage ---- */

static bool add_object(usd *self, const json_t *source, brine_error *error) {
    double parent = number_in(source, "parent");
    brine_object object = {text_in(source, "name"),
                           parent < 0 ? BRINE_NO_OBJECT : (size_t)parent,
                           BRINE_GROUP_OBJECT,
                           number_in(source, "moves") != 0,
                           number_in(source, "blinks") != 0,
                           number_in(source, "deforms") != 0,
                           number_in(source, "skinned") != 0};
    while (object.kind != BRINE_UNREAD_OBJECT &&
           strcmp(brine_object_kind_name(object.kind), text_in(source, "kind")) != 0)
        object.kind <<= 1;
    return brine_asset_add(&self->asset, object, error);
}

bool brine_usd_read(brine_mesh_file *file, brine_asset **asset, brine_error *error) {
    static const brine_asset_format format = {place, shape, lens, release};
    usd *self = brine_asset_create(sizeof *self, &format, "USD", asset, error);
    if (!self)
        return false;
    pthread_mutex_init(&self->lock, NULL);
    reply reply = {0};
    bool ok = brine_key_add_file(&(brine_key){{0}}, file->path, error) &&
              start(self, file->path, error) && receive(self, &reply, error);
    const json_t *stage = self->stage = reply.head, *objects = json_object_get(stage, "objects"),
                 *layers = json_object_get(stage, "layers");
    free(reply.bytes);
    for (size_t i = 0; i < json_array_size(layers); i++) {
        FILE *layer =
            brine_open_reference(file, json_string_value(json_array_get(layers, i)), NULL);
        if (layer)
            fclose(layer);
    }
    for (size_t i = 0; ok && i < json_array_size(objects); i++)
        ok = add_object(self, json_array_get(objects, i), error);
    self->asset.space =
        (brine_mesh_space){number_in(stage, "unit"), strcmp(text_in(stage, "up"), "Z") == 0};
    self->asset.fps = number_in(stage, "fps");
    self->asset.bytes = 10 * BRINE_OPEN_FILE_BYTES;
    brine_clip clip = {NULL, {number_in(stage, "start"), number_in(stage, "end")}, true};
    clip.times =
        json_object_get(stage, "start") ? clip.times : (brine_interval){INFINITY, -INFINITY};
    return ok && (BRINE_PUSH(self->asset.clips, clip) || brine_fail_memory(error));
}
