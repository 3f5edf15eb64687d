/* HTTP, through libmicrohttpd. Each connection has a thread, so a slow one holds up only itself.
 *
 *     GET  /TOKEN/, page.js, page.css    the page
 *     GET  /TOKEN/status                 what has changed
 *     POST /TOKEN/simulate, stop
 *     POST /TOKEN/ROUTE                  a job, whose parts are sent as they come */
#include "tools/view/view.h"

#include "tools/render/render.h"
#include "tools/view/browser.h"
#include "tools/view/lanes.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    TOKEN_LENGTH = 32,
    LONGEST_REQUEST = 1 << 16,
    MOST_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
    BLOCK = 1 << 20
};

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " \
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

extern const char *const brine_page[]; /* a name and then the text, for each of the files below */

static const struct {
    const char *name, *type;
} files[] = {{"", "text/html; charset=utf-8"},
             {"page.css", "text/css; charset=utf-8"},
             {"page.js", "text/javascript; charset=utf-8"}};

struct view_server {
    struct MHD_Daemon *daemon;
    view_lanes *lanes;
    char token[TOKEN_LENGTH + 1], url[TOKEN_LENGTH + 32];
    char *launch_file;
};

/* ---- Replies ---- */

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     const char *type, struct MHD_Response *response) {
    static const char *const headers[][2] = {{"Content-Security-Policy", POLICY},
                                             {"Cache-Control", "no-store"},
                                             {"Cross-Origin-Resource-Policy", "same-origin"},
                                             {"Referrer-Policy", "same-origin"},
                                             {"X-Content-Type-Options", "nosniff"}};
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_text(struct MHD_Connection *connection, unsigned status,
                                 const char *type, const char *text) {
    return send_response(
        connection, status, type,
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY));
}

static enum MHD_Result send_line(struct MHD_Connection *connection, unsigned status,
                                 const char *line) {
    return send_text(connection, status, "text/plain", line);
}

typedef struct stream {
    view_job *job;
    int socket;
    view_part *part;
    size_t sent; /* of that */
} stream;

static ssize_t read_stream(void *user, uint64_t position, char *into, size_t room) {
    stream *self = user;
    for (bool has_ended = false;
         !self->part && !(self->part = view_take_part(self->job, &has_ended));) {
        if (has_ended)
            return MHD_CONTENT_READER_END_OF_STREAM;
        if (poll(&(struct pollfd){self->socket, POLLRDHUP}, 1, 0) > 0)
            return MHD_CONTENT_READER_END_WITH_ERROR; /* the page no longer wants it */
    }
    size_t size = self->part->size - self->sent < room ? self->part->size - self->sent : room;
    memcpy(into, self->part->data + self->sent, size);
    if ((self->sent += size) == self->part->size) {
        free(self->part);
        self->part = NULL;
        self->sent = 0;
    }
    return (ssize_t)size;
}

static void end_stream(void *user) {
    stream *self = user;
    view_leave(self->job);
    free(self->part);
    free(self);
}

static enum MHD_Result send_job(struct MHD_Connection *connection, view_job *job) {
    stream *self = malloc(sizeof *self);
    if (!self) {
        view_leave(job);
        return MHD_NO;
    }
    *self = (stream){
        job, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              0U); /* a part may take minutes */
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK, read_stream, self, end_stream);
    if (!response)
        end_stream(self);
    return send_response(connection, MHD_HTTP_OK, "application/octet-stream", response);
}

/* ---- Who may ask ---- */

/* On any port, since a tunnel's may differ. Another name could be a stranger's that resolves here.
 */
static bool is_local(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < sizeof names / sizeof *names; i++) {
        const char *port =
            strncmp(host, names[i], strlen(names[i])) == 0 ? host + strlen(names[i]) : "?";
        if (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]))
            return true;
    }
    return false;
}

/* In a time that does not tell how much of it is right. */
static bool has_token(const view_server *server, const char *path) {
    if (strlen(path) < TOKEN_LENGTH + 2 || path[0] != '/' || path[TOKEN_LENGTH + 1] != '/')
        return false;
    int difference = 0;
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= path[i + 1] ^ server->token[i];
    return difference == 0;
}

/* NULL if the request is welcome. */
static const char *objection_to(const view_server *server, struct MHD_Connection *connection,
                                const char *path) {
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    const size_t scheme = strlen("http://");
    if (!is_local(host))
        return "The viewer answers only as 127.0.0.1 or localhost.\n";
    if (origin && (strncmp(origin, "http://", scheme) != 0 || strcmp(origin + scheme, host) != 0))
        return "The viewer answers only its own page.\n";
    return has_token(server, path)
               ? NULL
               : "Open the whole address that brine printed, with its token and last slash.\n";
}

/* ---- Requests ---- */

static enum MHD_Result answer_get(const view_server *server, struct MHD_Connection *connection,
                                  const char *name) {
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strcmp(name, files[i].name) == 0)
            return send_text(connection, MHD_HTTP_OK, files[i].type, brine_page[2 * i + 1]);
    if (strcmp(name, "status") != 0)
        return send_line(connection, MHD_HTTP_NOT_FOUND, "The viewer has no such file.\n");
    char *status = view_lanes_status(server->lanes);
    enum MHD_Result result =
        status ? send_text(connection, MHD_HTTP_OK, "application/json", status) : MHD_NO;
    free(status);
    return result;
}

typedef struct upload {
    size_t size;
    char text[LONGEST_REQUEST];
} upload;

static enum MHD_Result answer_post(const view_server *server, struct MHD_Connection *connection,
                                   const char *name, const upload *body) {
    if (strcmp(name, "stop") == 0) {
        view_stop_simulation(server->lanes);
        return send_line(connection, MHD_HTTP_OK, "");
    }
    json_t *request = json_loadb(body->text, body->size, JSON_DECODE_INT_AS_REAL, NULL);
    if (!json_is_object(json_object_get(request, "set"))) {
        json_decref(request);
        return send_line(connection, MHD_HTTP_BAD_REQUEST,
                         "A request is a JSON object that has 'set'.\n");
    }
    if (strcmp(name, "simulate") == 0)
        return send_line(connection, MHD_HTTP_OK,
                         view_start_simulation(server->lanes, request)
                             ? ""
                             : "A simulation is running already.");
    view_job *job = view_submit(server->lanes, name, request);
    return job ? send_job(connection, job)
               : send_line(connection, MHD_HTTP_NOT_FOUND, "The viewer has no such route.\n");
}

/* It is called once for the headers, then for each piece of the body, and then once more. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *size, void **state) {
    const view_server *server = user;
    upload *body = *state;
    if (!body) {
        const char *objection = objection_to(server, connection, path);
        return objection ? send_line(connection, MHD_HTTP_FORBIDDEN, objection)
               : (*state = calloc(1, sizeof *body)) ? MHD_YES
                                                    : MHD_NO;
    }
    if (*size > sizeof body->text - body->size)
        return MHD_NO;
    if (*size) {
        memcpy(body->text + body->size, piece, *size);
        body->size += *size;
        *size = 0;
        return MHD_YES;
    }
    const char *name = path + TOKEN_LENGTH + 2;
    return strcmp(method, "GET") == 0    ? answer_get(server, connection, name)
           : strcmp(method, "POST") == 0 ? answer_post(server, connection, name, body)
                                         : send_line(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "");
}

static void end_request(void *user, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode why) {
    free(*state);
    *state = NULL;
}

/* ---- Starting and ending ---- */

static bool listen_locally(view_server *server, int port, brine_error *error) {
    unsigned char secret[TOKEN_LENGTH / 2];
    if (getentropy(secret, sizeof secret) != 0)
        return render_fail(error, "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof secret; i++)
        snprintf(server->token + 2 * i, 3, "%02x", secret[i]);
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD, 0, NULL, NULL, handle, server,
        MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)BLOCK, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);
    if (!server->daemon)
        return render_fail(error, "cannot listen on port %d: %s", port, strerror(errno));
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/%s/",
             MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port, server->token);
    return true;
}

view_server *view_start(const view_options *options, brine_error *error) {
    view_server *server = calloc(1, sizeof *server);
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &former);
    bool ok = server ? (server->lanes = view_lanes_start(options, error)) &&
                           listen_locally(server, options->port, error)
                     : render_fail_memory(error);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (!ok) {
        view_stop(server);
        return NULL;
    }
    server->launch_file = options->opens_browser ? view_open_browser(server->url) : NULL;
    return server;
}

void view_stop(view_server *server) {
    if (!server)
        return;
    if (server->launch_file)
        unlink(server->launch_file);
    if (server->lanes)
        view_lanes_close(server->lanes);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    if (server->lanes)
        view_lanes_destroy(server->lanes);
    free(server->launch_file);
    free(server);
}

const char *view_url(const view_server *server) {
    return server->url;
}

void view_set_subject(view_server *server, const char *subject) {
    view_lanes_set_subject(server->lanes, subject);
}
