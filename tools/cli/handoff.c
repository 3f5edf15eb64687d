/* A frame as files, for renderers that cannot call back: each element, and then scene.json. */
#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/graph/graph.h"
#include "engine/io/file.h"
#include "engine/io/text.h"
#include "tools/cli/report.h"
#include "tools/render/scene.h"
#include "tools/render/settings.h"

#include <ctype.h>
#include <unistd.h>

#define FORMAT_VERSION 1

extern const char *const brine_import_scripts[]; /* a name, and then the text */

typedef struct handoff {
    const cli_session *session;
    const cli_moment *moment;
    render_request request;
    render_scene scene;
    double detail;
    const char *environment; /* its copy, or NULL */
    char files[RENDER_MAX_ELEMENTS][80];
} handoff;

static bool path_in(const handoff *job, const char *file, brine_path *path, brine_error *error) {
    int length = snprintf(path->text, sizeof path->text, "%s/%s", job->moment->destination, file);
    return length < (int)sizeof path->text || brine_fail(error, "the folder's name is too long");
}

/* Outputs may have any names, so their files take a number too. */
static void name_file(handoff *job, int index) {
    const render_element *element = &job->scene.elements[index];
    char stem[48];
    snprintf(stem, sizeof stem, "%.40s", element->name);
    for (char *letter = stem; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) && *letter > 0 ? *letter : '_';
    snprintf(job->files[index], sizeof job->files[index], "%d_%s.%s", index + 1, stem,
             element->form == RENDER_DENSITY ? "vdb" : "ply");
}

/* ---- Elements ---- */

static brine_value triple_value(const char *name, vec3 triple, brine_value items[3]) {
    items[0] = cli_number(NULL, triple.x);
    items[1] = cli_number(NULL, triple.y);
    items[2] = cli_number(NULL, triple.z);
    return (brine_value){name, BRINE_VALUE_LIST, .items = items, .count = 3};
}

static const brine_node *add_camera_mesh(const handoff *job, const render_element *element,
                                         brine_error *error) {
    const render_camera *camera = &job->scene.camera;
    brine_graph *graph = job->session->graph;
    const brine_program *shading = element->views[RENDER_SHADING].program;
    char channels[64];
    snprintf(channels, sizeof channels, "%s %s %s",
             element->views[RENDER_WHITECAPS].samplers ? "whitecaps" : "",
             brine_program_has(shading, 1) ? "roughness" : "",
             brine_program_has(shading, 2) ? "color" : "");
    brine_value position[3], look_at[3];
    const brine_value arguments[] = {
        {.node = cli_find_output(graph, element->name, error)},
        triple_value("position", camera->eye, position),
        triple_value("look_at", add_scaled(camera->eye, camera->forward, camera->focus), look_at),
        cli_number("fov", render_setting(graph, "camera", "fov")),
        cli_number("aspect", (double)job->request.width / job->request.height),
        cli_number("resolution", brine_clamp(round(job->request.width / job->detail), 8, 16384)),
        cli_number("adaptivity", fmax(job->session->options->adaptivity, 0)),
        {"channels", BRINE_VALUE_TEXT, .text = channels}};
    return arguments->node
               ? cli_add_node(graph, "camera_mesh", arguments, BRINE_COUNT_OF(arguments), error)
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
    brine_value arguments[] = {{.node = cli_find_output(graph, water->name, error)},
                               cli_number(NULL, 0)};
    if (!arguments->node)
        return NULL;
    if (element->form == RENDER_POINTS)
        return cli_add_node(
            graph, "cull",
            (brine_value[]){{.node = node},
                            {in_air ? "inside" : "outside", .node = arguments->node}},
            2, error);
    arguments[0].node = cli_add_node(graph, in_air ? "greater" : "less", arguments, 2, error);
    arguments[1] = (brine_value){.node = node};
    node = arguments->node ? cli_add_node(graph, "multiply", arguments, 2, error) : NULL;
    return node ? cli_add_node(graph, "as_density", &(brine_value){.node = node}, 1, error) : NULL;
}

/* Fog's voxels are of one size, which suits the depth that is in focus. */
static bool describe_fog(const handoff *job, const render_element *element, brine_graph *graph,
                         cli_options *options, brine_error *error) {
    char name[1100];
    snprintf(name, sizeof name, "%s.velocity", element->name);
    const brine_node *velocity = cli_find_output(job->session->graph, name, error);
    options->outputs.items[options->outputs.count++] = "velocity";
    options->width = options->voxel =
        job->detail * job->scene.camera.pixel_angle * job->scene.camera.focus;
    memcpy(options->bounds, job->session->options->bounds, sizeof options->bounds);
    return velocity &&
           brine_graph_add_output(graph, "velocity", &(brine_value){.node = velocity}, error);
}

/* As `brine bake` would, from a graph that has nothing else. */
static bool write_element(handoff *job, int index, brine_error *error) {
    const render_element *element = &job->scene.elements[index];
    const brine_node *node = element->form == RENDER_SURFACE
                                 ? add_camera_mesh(job, element, error)
                                 : cli_find_output(job->session->graph, element->name, error);
    if (node && element->form != RENDER_SURFACE)
        node = keep_present(job, element, node, error);
    bool is_fog = element->form == RENDER_DENSITY;
    cli_options options = {.outputs = {{is_fog ? "density" : "geometry"}, 1},
                           .width = NAN,
                           .voxel = NAN,
                           .bounds = {NAN},
                           .adaptivity = NAN};
    cli_session session = {&options, job->session->context,
                           node ? brine_graph_create_like(job->session->graph, error) : NULL};
    brine_path path;
    name_file(job, index);
    bool ok = session.graph && path_in(job, job->files[index], &path, error) &&
              brine_graph_add_output(session.graph, *options.outputs.items,
                                     &(brine_value){.node = node}, error) &&
              (!is_fog || describe_fog(job, element, session.graph, &options, error)) &&
              cli_bake(&session, &(cli_moment){job->moment->time, path.text}, error);
    brine_graph_destroy(session.graph);
    return ok;
}

static void print_bytes(FILE *stream, const void *user) {
    const brine_text *bytes = user;
    fwrite(bytes->start, 1, (size_t)(bytes->end - bytes->start), stream);
}

static bool copy_environment(handoff *job, brine_error *error) {
    const char *source = brine_graph_setting_text(job->session->graph, "sky", "environment");
    if (!source)
        return true;
    job->environment = brine_has_extension(source, ".png") ? "environment.png" : "environment.exr";
    brine_path path;
    size_t size = 0;
    char *bytes = brine_read_file(source, &size, error);
    bool ok = bytes && path_in(job, job->environment, &path, error) &&
              brine_print_file(path.text, print_bytes, &(brine_text){bytes, bytes + size}, error);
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
        cli_report_number(report, *names, render_setting(job->session->graph, group, *names));
}

static void report_view(cli_report *report, const handoff *job) {
    const render_camera *camera = &job->scene.camera;
    cli_report_open(report, "camera", '{');
    report_vector(report, "position", camera->eye);
    report_vector(report, "forward", camera->forward);
    report_vector(report, "up", camera->up);
    cli_report_number(report, "focus", camera->focus);
    report_settings(
        report, job, "camera",
        (const char *[]){"fov", "aperture", "shutter_open", "shutter_close", "exposure", NULL});
    cli_report_numbers(report, "size", (double[]){job->request.width, job->request.height}, 2);
    cli_report_close(report, '}');
    cli_report_open(report, "sky", '{');
    report_settings(report, job, "sky",
                    (const char *[]){"sun_azimuth", "sun_elevation", "intensity", "azimuth", NULL});
    cli_report_text(report, "environment", job->environment);
    cli_report_close(report, '}');
}

static void report_element(cli_report *report, const handoff *job, int index) {
    const render_element *element = &job->scene.elements[index];
    const render_material *material = &element->material;
    cli_report_open(report, NULL, '{');
    cli_report_text(report, "name", element->name);
    cli_report_text(report, "file", job->files[index]);
    cli_report_text(report, "form",
                    element->form == RENDER_DENSITY  ? "fog"
                    : element->form == RENDER_POINTS ? "points"
                                                     : "mesh");
    cli_report_text(report, "kind", render_kind_names[material->kind]);
    report_color(report, "color", material->color);
    report_color(report, "absorption", material->absorption);
    report_color(report, "scattering", material->scattering);
    cli_report_number(report, "diffuse", material->diffuse);
    cli_report_number(report, "roughness", material->roughness);
    cli_report_number(report, "ior", material->ior);
    cli_report_number(report, "whitecaps", material->whitecaps);
    cli_report_number(report, "density", material->density);
    cli_report_number(report, "radius", material->radius);
    cli_report_close(report, '}');
}

static void print_scene(FILE *stream, const void *user) {
    const handoff *job = user;
    cli_report report = {stream, .json = true, .is_exact = true};
    cli_report_open(&report, NULL, '{');
    cli_report_number(&report, "brine_handoff", FORMAT_VERSION);
    cli_report_number(&report, "time", job->moment->time);
    report_settings(&report, job, "settings", (const char *[]){"fps", NULL});
    report_view(&report, job);
    cli_report_open(&report, "elements", '[');
    for (int index = 0; index < job->scene.element_count; index++)
        report_element(&report, job, index);
    cli_report_close(&report, ']');
    cli_report_close(&report, '}');
}

static void print_script(FILE *stream, const void *user) {
    fputs(brine_import_scripts[1], stream);
}

/* A folder has a scene.json only while all its files are of one frame. */
static bool write_all(handoff *job, brine_error *error) {
    brine_path scene, script;
    if (!path_in(job, "scene.json", &scene, error) ||
        !path_in(job, "import_blender.py", &script, error))
        return false;
    unlink(scene.text);
    for (int index = 0; index < job->scene.element_count; index++)
        if (!write_element(job, index, error))
            return false;
    return copy_environment(job, error) &&
           brine_print_file(script.text, print_script, NULL, error) &&
           brine_print_file(scene.text, print_scene, job, error);
}

bool cli_handoff(const cli_session *session, const cli_moment *moment, brine_error *error) {
    double detail = session->options->detail;
    handoff job = {session, moment, cli_render_request(session, moment),
                   .detail = isnan(detail) ? 3 : detail};
    bool ok = render_scene_load(&job.scene, &job.request, error) && write_all(&job, error);
    render_scene_release(&job.scene);
    return ok;
}
