/* A frame as files, for renderers that cannot call back: each element, and then scene.json. */
#include "tools/cli/cli.h"

#include "tools/cli/records.h"
#include "tools/cli/report.h"
#include "tools/render/scene.h"
#include "tools/render/settings.h"

#include <ctype.h>
#include <dirent.h>

#define FORMAT_VERSION 1
#define SCENE "scene.json"
#define IMPORTER "import_blender.py"

extern const char *const brine_import_scripts[]; /* a name, and then the text */

typedef struct file_name {
    char text[80];
} file_name;

typedef struct handoff {
    const cli_session *session;
    const cli_moment *moment;
    render_request request;
    render_scene scene;
    double detail;
    const char *environment; /* its copy, or NULL */
    file_name files[RENDER_MAX_ELEMENTS];
} handoff;

/* ---- The folder ---- */

static cli_path path_in(const handoff *job, const char *file) {
    return cli_path_of("%s/%s", job->moment->destination, file);
}

/* Outputs may have any names, so their files take a number too. */
static file_name element_file(size_t number, const char *output, bool is_vdb) {
    char stem[48];
    snprintf(stem, sizeof stem, "%.40s", output);
    for (char *letter = stem; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) && *letter > 0 ? *letter : '_';
    file_name name;
    snprintf(name.text, sizeof name.text, "%zu_%s.%s", number, stem, is_vdb ? "vdb" : "ply");
    return name;
}

static const char *environment_file(const char *source) {
    return cli_has_extension(source, ".png") ? "environment.png"
           : cli_has_extension(source, ".jpg") || cli_has_extension(source, ".jpeg")
               ? "environment.jpg"
               : "environment.exr";
}

static bool is_scene(const char *path) {
    return cli_file_starts(path, "{\n  \"brine_handoff\": 1,\n  \"time\": ");
}

static bool is_importer(const char *path) {
    static const brine_key old = {{0x3811fbe24f7a0769, 0xf8192bf515415ca1}}; /* of version 0.1's */
    brine_key key;
    size_t size = 0;
    char *text = cli_read_file(path, &size, NULL);
    bool is_current = text && strcmp(text, brine_import_scripts[1]) == 0;
    free(text);
    return is_current || (brine_file_key(path, &key, NULL) && memcmp(&key, &old, sizeof key) == 0);
}

/* With no record, an element is Brine's if the scene.json beside it lists it, and no other program
 * has written it again. */
static bool is_recognised(const char *path) {
    const char *name = strrchr(path, '/') + 1;
    if (strcmp(name, SCENE) == 0)
        return is_scene(path);
    if (strcmp(name, IMPORTER) == 0)
        return is_importer(path);
    if (cli_has_extension(name, ".ply") &&
        !cli_file_starts(path, "ply\nformat binary_little_endian 1.0\nelement vertex "))
        return false;
    cli_path scene = cli_path_of("%s" SCENE, cli_folder_of(path).text);
    size_t size = 0;
    char *text = is_scene(scene.text) ? cli_read_file(scene.text, &size, NULL) : NULL;
    const char *member =
        strncmp(name, "environment.", strlen("environment.")) ? "file" : "environment";
    bool is_listed = text && strstr(text, cli_path_of("\"%s\": \"%s\"", member, name).text);
    free(text);
    return is_listed;
}

static bool guard_file(const char *folder, const char *name, brine_guard *guard,
                       brine_error *error) {
    cli_path path = cli_path_of("%s/%s", folder, name);
    return brine_guard_add(guard, path.text, error) &&
           cli_check_own(path.text, is_recognised, error);
}

/* Whether the outputs before it are drawn shows only once they are loaded, which may mean
 * simulating. So every number that it may get is guarded. */
static bool guard_element(const brine_graph *graph, const char *output, size_t last_number,
                          const char *folder, brine_guard *guard, brine_error *error) {
    brine_program *program = brine_program_compile(graph, &(brine_request){output}, 1, error);
    bool ok = program;
    bool is_density = ok && brine_program_kind(program, 0) == BRINE_FLOAT &&
                      brine_program_role(program, 0) == BRINE_DENSITY;
    bool may_be_cloud = ok && brine_program_kind(program, 0) == BRINE_GEOMETRY;
    brine_program_destroy(program);
    for (size_t number = 1; ok && number <= last_number; number++)
        ok = guard_file(folder, element_file(number, output, is_density).text, guard, error) &&
             (!may_be_cloud ||
              guard_file(folder, element_file(number, output, true).text, guard, error));
    return ok;
}

bool cli_guard_handoff(const cli_session *session, const char *folder, brine_guard *guard,
                       brine_error *error) {
    const brine_graph *graph = session->graph;
    const cli_list *asked = &session->options->outputs;
    const char *sky = brine_graph_setting_text(graph, "sky", "environment");
    bool ok = guard_file(folder, SCENE, guard, error) && guard_file(folder, IMPORTER, guard, error);
    if (ok && sky &&
        !brine_is_same_file(sky, cli_path_of("%s/%s", folder, environment_file(sky)).text))
        ok = guard_file(folder, environment_file(sky), guard, error);
    size_t count = asked->count ? asked->count : brine_graph_output_count(graph);
    for (size_t i = 0, shown = 0; ok && i < count; i++) {
        const char *output = asked->count ? asked->items[i] : brine_graph_output_name(graph, i);
        if (asked->count || !render_is_hidden(graph, output))
            ok = guard_element(graph, output, ++shown, folder, guard, error);
    }
    return ok;
}

/* Hours may have passed since the command started. */
static bool check_again(const handoff *job, brine_error *error) {
    brine_guard *guard = brine_guard_create(CLI_ANY_FRAMES, error);
    bool ok = guard && cli_guard_handoff(job->session, job->moment->destination, guard, error);
    brine_guard_destroy(guard);
    return ok;
}

/* Files that only the old scene.json vouches for get records, before it goes. */
static bool remove_scene(const handoff *job, brine_error *error) {
    DIR *listing = opendir(job->moment->destination);
    bool ok = true;
    for (const struct dirent *entry = NULL; ok && listing && (entry = readdir(listing));) {
        cli_path path = path_in(job, entry->d_name);
        ok = !is_recognised(path.text) || !cli_is_own(path.text, is_recognised) ||
             cli_end_own(path.text, error);
    }
    if (listing)
        closedir(listing);
    return ok && cli_remove_own(path_in(job, SCENE).text, error);
}

/* ---- Elements ---- */

static brine_value number_value(const char *name, double number) {
    return (brine_value){name, BRINE_VALUE_NUMBER, .number = number};
}

static brine_value triple_value(const char *name, vec3 triple, brine_value items[3]) {
    items[0] = number_value(NULL, triple.x);
    items[1] = number_value(NULL, triple.y);
    items[2] = number_value(NULL, triple.z);
    return (brine_value){name, BRINE_VALUE_LIST, .items = items, .count = 3};
}

static double fov_of(const handoff *job, const render_camera *camera) {
    return 2 * atan(camera->pixel_angle * job->request.width / 2) / RADIANS_PER_DEGREE;
}

/* To the right and up, in widths of the picture. */
static double shift_of(const handoff *job, const render_camera *camera, int axis) {
    return (axis ? camera->middle[1] - job->request.height / 2.0
                 : job->request.width / 2.0 - camera->middle[0]) /
           job->request.width;
}

/* As it is on this frame, and has framed its subject. */
static const brine_node *add_camera(const handoff *job, brine_error *error) {
    const render_camera *camera = &job->scene.camera;
    bool is_vertical = fabs(camera->forward.y) > 1 - 1e-12;
    vec3 level = is_vertical ? (vec3){1, 0, 0} : cross(camera->forward, (vec3){0, 1, 0});
    brine_value position[3], look_at[3];
    const brine_value arguments[] = {
        triple_value("position", camera->eye, position),
        triple_value("look_at", add_scaled(camera->eye, camera->forward, camera->focus), look_at),
        number_value("roll", atan2(-dot(camera->up, level), dot(camera->right, level)) /
                                 RADIANS_PER_DEGREE),
        number_value("fov", brine_clamp(fov_of(job, camera), 0.01, 170)),
        number_value("shift_x", shift_of(job, camera, 0)),
        number_value("shift_y", shift_of(job, camera, 1))};
    return brine_graph_add_node(job->session->graph, "camera", NULL, arguments,
                                BRINE_COUNT_OF(arguments), error);
}

static const brine_node *add_camera_mesh(const handoff *job, const render_element *element,
                                         brine_error *error) {
    brine_graph *graph = job->session->graph;
    const brine_program *shading = element->views[RENDER_SHADING].program;
    char channels[64];
    snprintf(channels, sizeof channels, "%s %s %s",
             element->views[RENDER_WHITECAPS].samplers ? "whitecaps" : "",
             brine_program_has(shading, 1) ? "roughness" : "",
             brine_program_has(shading, 2) ? "color" : "");
    const brine_value arguments[] = {
        {.node = brine_graph_resolve(graph, element->name, error)},
        {.node = add_camera(job, error)},
        number_value("aspect", (double)job->request.width / job->request.height),
        number_value("resolution", brine_clamp(round(job->request.width / job->detail), 8, 16384)),
        number_value("adaptivity", fmax(job->session->options->adaptivity, 0)),
        {"channels", BRINE_VALUE_TEXT, .text = channels}};
    return arguments[0].node && arguments[1].node
               ? brine_graph_add_node(graph, "camera_mesh", NULL, arguments,
                                      BRINE_COUNT_OF(arguments), error)
               : NULL;
}

/* What is left of points or fog where their kind can be, if a surface tells where the water is. */
static const brine_node *keep_present(const handoff *job, const render_element *element,
                                      const brine_node *node, brine_error *error) {
    brine_graph *graph = job->session->graph;
    bool in_air = render_is_present(element, false), in_water = render_is_present(element, true);
    const render_element *water = job->scene.elements, *end = water + job->scene.element_count;
    while (water < end && (water->form != RENDER_SURFACE || water->material.kind != RENDER_WATER))
        water++;
    if (water == end || (in_air && in_water) || element->form == RENDER_MESH)
        return node;
    brine_value arguments[] = {{.node = brine_graph_resolve(graph, water->name, error)},
                               number_value(NULL, 0)};
    if (!arguments->node)
        return NULL;
    if (element->form == RENDER_POINTS)
        return brine_graph_add_node(
            graph, "cull", NULL,
            (brine_value[]){{.node = node},
                            {in_air ? "inside" : "outside", .node = arguments->node}},
            2, error);
    arguments[0].node =
        brine_graph_add_node(graph, in_air ? "greater" : "less", NULL, arguments, 2, error);
    arguments[1] = (brine_value){.node = node};
    node =
        arguments->node ? brine_graph_add_node(graph, "multiply", NULL, arguments, 2, error) : NULL;
    return node ? brine_graph_add_node(graph, "as_density", NULL, &(brine_value){.node = node}, 1,
                                       error)
                : NULL;
}

static const brine_node *with_attribute(const handoff *job, const brine_node *mesh,
                                        const char *name, const brine_node *field,
                                        brine_error *error) {
    const brine_value arguments[] = {
        {.node = mesh}, {.node = field}, {"name", BRINE_VALUE_TEXT, .text = name}};
    return mesh && field ? brine_graph_add_node(job->session->graph, "set_attribute", NULL,
                                                arguments, BRINE_COUNT_OF(arguments), error)
                         : NULL;
}

/* What the renderer draws on a mesh, at its vertices. */
static const brine_node *add_patterns(const handoff *job, const render_element *element,
                                      const brine_node *mesh, brine_error *error) {
    brine_graph *graph = job->session->graph;
    const char *damp = job->scene.damp_output;
    if (mesh && element->views[RENDER_LACE].samplers)
        mesh = with_attribute(job, mesh, "lace", render_add_lace(graph, element, error), error);
    if (mesh && damp && element->material.kind == RENDER_SOLID)
        mesh = with_attribute(job, mesh, "damp", brine_graph_resolve(graph, damp, error), error);
    return mesh;
}

/* Fog's voxels are of one size, which suits the depth that is in focus. */
static double fog_voxel(const handoff *job) {
    return job->detail * job->scene.camera.pixel_angle * job->scene.camera.focus;
}

/* Other renderers know nothing of a cloud's packets. */
static bool is_fog(const render_element *element) {
    return element->form == RENDER_DENSITY ||
           (element->form == RENDER_POINTS && render_is_multiplied(element->geometry));
}

static const brine_node *add_fog(const handoff *job, const brine_node *packets,
                                 brine_error *error) {
    const brine_value arguments[] = {{.node = packets},
                                     number_value("voxel", fog_voxel(job)),
                                     {"extinction", BRINE_VALUE_BOOLEAN, .number = true}};
    return brine_graph_add_node(job->session->graph, "fog", NULL, arguments,
                                BRINE_COUNT_OF(arguments), error);
}

static bool describe_fog(const handoff *job, const brine_node *fog, brine_graph *graph,
                         brine_bake_request *request, brine_error *error) {
    const brine_node *velocity = brine_graph_add_node(
        job->session->graph, "channel", NULL,
        (brine_value[]){{.node = fog}, {"name", BRINE_VALUE_TEXT, .text = "velocity"}}, 2, error);
    const double *bounds = job->session->options->bounds;
    request->output_count = 2;
    request->width = request->voxel = fog_voxel(job);
    request->bounds =
        (brine_box){{bounds[0], bounds[1], bounds[2]}, {bounds[3], bounds[4], bounds[5]}};
    return velocity && brine_graph_set_output(graph, request->outputs[1], velocity, error);
}

/* As `brine bake` would, from a graph that has nothing else. */
static bool write_element(handoff *job, int index, brine_error *error) {
    const render_element *element = &job->scene.elements[index];
    const brine_node *node = element->form == RENDER_SURFACE
                                 ? add_camera_mesh(job, element, error)
                                 : brine_graph_resolve(job->session->graph, element->name, error);
    if (element->form == RENDER_SURFACE || element->form == RENDER_MESH)
        node = add_patterns(job, element, node, error);
    const brine_node *whole = node;
    if (node && element->form != RENDER_SURFACE)
        node = keep_present(job, element, node, error);
    if (node && element->form == RENDER_POINTS && is_fog(element))
        node = whole = add_fog(job, node, error);
    const char *const outputs[] = {is_fog(element) ? "density" : "geometry", "velocity"};
    brine_bake_request request = brine_bake_defaults();
    request.outputs = outputs;
    request.output_count = 1;
    request.time = job->moment->time;
    brine_graph *graph = node ? brine_graph_create_like(job->session->graph, error) : NULL;
    job->files[index] = element_file((size_t)index + 1, element->name, is_fog(element));
    cli_path path = path_in(job, job->files[index].text);
    bool ok = graph && cli_begin_own(path.text, error) &&
              brine_graph_set_output(graph, *outputs, node, error) &&
              (!is_fog(element) || describe_fog(job, whole, graph, &request, error)) &&
              cli_bake_file(graph, path.text, &request, error);
    brine_graph_destroy(graph);
    return cli_end_own(path.text, ok ? error : NULL) && ok;
}

static void print_bytes(FILE *stream, const void *user) {
    const brine_bytes *bytes = user;
    fwrite(bytes->data, 1, bytes->size, stream);
}

static bool copy_environment(handoff *job, brine_error *error) {
    const char *source = brine_graph_setting_text(job->session->graph, "sky", "environment");
    if (!source)
        return true;
    job->environment = environment_file(source);
    cli_path path = path_in(job, job->environment);
    if (brine_is_same_file(source, path.text))
        return true;
    size_t size = 0;
    char *bytes = cli_read_file(source, &size, error);
    bool ok = bytes && cli_print_own(path.text, print_bytes, &(brine_bytes){bytes, size}, error);
    free(bytes);
    return ok;
}

/* ---- scene.json ---- */

static void report_vector(cli_report *report, const char *name, vec3 vector) {
    cli_report_numbers(report, name, (double[]){vector.x, vector.y, vector.z}, 3);
}

static void report_color(cli_report *report, const char *name, rgb color) {
    report_vector(report, name, (vec3){color[0], color[1], color[2]});
}

static void report_settings(cli_report *report, const handoff *job, const char *group,
                            const char *const *names) {
    for (; *names; names++)
        cli_report_number(report, *names, render_setting(&job->request, group, *names));
}

static void report_camera(cli_report *report, const handoff *job, const render_camera *camera) {
    report_vector(report, "position", camera->eye);
    report_vector(report, "forward", camera->forward);
    report_vector(report, "up", camera->up);
    cli_report_number(report, "focus", camera->focus);
    cli_report_number(report, "fov", fov_of(job, camera));
    cli_report_number(report, "aperture", camera->aperture);
    cli_report_numbers(report, "shift",
                       (double[]){shift_of(job, camera, 0), shift_of(job, camera, 1)}, 2);
}

static void report_view(cli_report *report, const handoff *job) {
    const render_sweep *sweep = &job->scene.sweep;
    cli_report_open(report, "camera", '{');
    report_camera(report, job, &job->scene.camera);
    report_settings(report, job, "camera",
                    (const char *[]){"shutter_open", "shutter_close", "exposure", NULL});
    cli_report_open(report, "motion", '[');
    for (int i = 0; sweep->travel + sweep->swing > 0 && i <= RENDER_CAMERA_SPANS; i++) {
        cli_report_open(report, NULL, '{');
        report_camera(report, job, &sweep->moments[i]);
        cli_report_close(report, '}');
    }
    cli_report_close(report, ']');
    cli_report_numbers(report, "size", (double[]){job->request.width, job->request.height}, 2);
    cli_report_close(report, '}');
    cli_report_open(report, "sky", '{');
    report_settings(report, job, "sky",
                    (const char *[]){"sun_azimuth", "sun_elevation", "intensity", "azimuth", NULL});
    cli_report_number(report, "visible", job->scene.has_sky);
    cli_report_text(report, "environment", job->environment);
    cli_report_close(report, '}');
}

static void report_element(cli_report *report, const handoff *job, int index) {
    const render_element *element = &job->scene.elements[index];
    const render_material *material = &element->material;
    cli_report_open(report, NULL, '{');
    cli_report_text(report, "name", element->name);
    cli_report_text(report, "file", job->files[index].text);
    cli_report_text(report, "form",
                    is_fog(element)                  ? "fog"
                    : element->form == RENDER_POINTS ? "points"
                                                     : "mesh");
    cli_report_text(report, "kind", render_kind_names[material->kind]);
    report_color(report, "color", is_fog(element) ? render_cloud_albedo(element) : material->color);
    report_color(report, "absorption", material->absorption);
    report_color(report, "scattering", material->scattering);
    cli_report_number(report, "diffuse", material->diffuse);
    cli_report_number(report, "roughness", material->roughness);
    cli_report_number(report, "ior", material->ior);
    cli_report_number(report, "whitecaps", material->whitecaps);
    cli_report_number(report, "density", material->density);
    cli_report_number(report, "radius", material->radius);
    cli_report_number(report, "holdout", material->is_holdout);
    cli_report_number(report, "shadow_catcher", material->catches_shadows);
    cli_report_close(report, '}');
}

static void print_scene(FILE *stream, const void *user) {
    const handoff *job = user;
    cli_report report = {stream, .json = true, .is_exact = true};
    cli_report_open(&report, NULL, '{');
    cli_report_number(&report, "brine_handoff", FORMAT_VERSION);
    cli_report_number(&report, "time", job->moment->time);
    report_settings(&report, job, "settings", (const char *[]){"fps", "time_scale", NULL});
    report_view(&report, job);
    cli_report_open(&report, "elements", '[');
    for (int index = 0; index < job->scene.element_count; index++)
        report_element(&report, job, index);
    cli_report_close(&report, ']');
    cli_report_close(&report, '}');
}

/* A folder has a scene.json only while all its files are of one frame. */
static bool write_all(handoff *job, brine_error *error) {
    if (!check_again(job, error) || !remove_scene(job, error))
        return false;
    for (int index = 0; index < job->scene.element_count; index++)
        if (!write_element(job, index, error))
            return false;
    return copy_environment(job, error) &&
           cli_print_own(path_in(job, IMPORTER).text, cli_print_text, brine_import_scripts[1],
                         error) &&
           cli_print_own(path_in(job, SCENE).text, print_scene, job, error);
}

bool cli_handoff(const cli_session *session, const cli_moment *moment, brine_error *error) {
    double detail = session->options->detail;
    handoff job = {session, moment, cli_render_request(session, moment),
                   .detail = isnan(detail) ? 3 : detail};
    bool ok = render_scene_load(&job.scene, &job.request, error) && write_all(&job, error);
    render_scene_release(&job.scene);
    return ok;
}
