/* The `settings` and `scene` entries of a graph. Hosts read them with brine_graph_setting. */
#include "brine_kernel.h"

#include "engine/graph/graph.h"
#include "engine/graph/varying.h"

typedef struct settings {
    double fps, first_frame, last_frame;
    bool frozen;
    double time_scale, time_scale_from;
} settings;

static bool check_settings(const brine_node *node, brine_error *error) {
    const brine_value *keyed = brine_varying_argument(node, "time_scale");
    brine_keys keys = keyed ? brine_keys_of(keyed->node) : (brine_keys){{0}};
    return !keyed || brine_keys_have_frames(&keys) ||
           brine_fail(error, "'time_scale' must be a number, or b.keys that have frames");
}

static const brine_parameter settings_parameters[] = {
    {BRINE_PARAMETER(settings, fps, BRINE_NUMBER), .unit = "1/s", .doc = "Frame 1 is at time 0.",
     .initial = {24}, .minimum = 1e-3, .maximum = 1e6},
    {BRINE_PARAMETER(settings, first_frame, BRINE_NUMBER),
     .doc = "What commands take, unless they are given a time.", .initial = {1}, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(settings, last_frame, BRINE_NUMBER),
     .doc = "Where brine sim stops, unless it is told.", .flags = BRINE_OPEN, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(settings, frozen, BRINE_BOOLEAN),
     .doc = "Never simulate, and read solvers' frames only from the folder 'cache' beside the "
            "graph. brine publish sets it, and those two frames."},
    {BRINE_PARAMETER(settings, time_scale, BRINE_NUMBER),
     .doc = "The world's seconds in each of the film's: 0.25 is slow motion.",
     .flags = BRINE_VARIES, .initial = {1}, .minimum = BRINE_LEAST_TIME_SCALE, .maximum = 1e4},
    {BRINE_PARAMETER(settings, time_scale_from, BRINE_NUMBER),
     .doc = "The frame whose time that leaves alone; `first_frame` if absent.", .flags = BRINE_OPEN,
     .minimum = -1e9, .maximum = 1e9},
    {0},
};

const brine_node_type BRINE_TYPE(settings) = {
    .name = "settings",
    .doc = "The table 'settings' that a graph may return.",
    .example = "b.settings { fps = 30 }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(settings), settings_parameters},
    .check = check_settings,
};

typedef struct sky {
    double sun_azimuth, sun_elevation, clouds, haze, intensity, azimuth, aerosol;
    bool visible;
    const char *environment;
} sky;

static const brine_parameter sky_parameters[] = {
    {BRINE_PARAMETER(sky, sun_azimuth, BRINE_NUMBER), .unit = "degrees",
     .doc = "From +x toward +z.", .flags = BRINE_VARIES, .initial = {-50}},
    {BRINE_PARAMETER(sky, sun_elevation, BRINE_NUMBER), .unit = "degrees",
     .doc = "Above the horizon.", .flags = BRINE_VARIES, .initial = {35}, .minimum = 0,
     .maximum = 90},
    {BRINE_PARAMETER(sky, clouds, BRINE_NUMBER), .doc = "How much of the sky they cover.",
     .flags = BRINE_VARIES, .initial = {0.4}, .minimum = 0, .maximum = 1},
    {BRINE_PARAMETER(sky, haze, BRINE_NUMBER), .unit = "1/m",
     .doc = "How fast distant water fades into the sky.", .flags = BRINE_VARIES, .initial = {1e-4},
     .minimum = 0, .maximum = 1},
    {BRINE_PARAMETER(sky, aerosol, BRINE_NUMBER),
     .doc = "The optical depth of dust and salt overhead: 0.1 is hazy, and 0.4 is milky.",
     .flags = BRINE_VARIES, .initial = {0.02}, .minimum = 0, .maximum = 2},
    {BRINE_PARAMETER(sky, visible, BRINE_BOOLEAN),
     .doc = "If false, it gives light and reflections but is not seen, so the picture can go over "
            "a plate.",
     .initial = {true}},
    {BRINE_PARAMETER(sky, environment, BRINE_PATH),
     .doc = "A latitude-longitude EXR, in place of the sun and clouds. Its middle faces -z."},
    {BRINE_PARAMETER(sky, azimuth, BRINE_NUMBER), .unit = "degrees",
     .doc = "Turns the environment, from +x toward +z.", .flags = BRINE_VARIES},
    {BRINE_PARAMETER(sky, intensity, BRINE_NUMBER), .doc = "Scales all light.",
     .flags = BRINE_VARIES, .initial = {1}, .maximum = 1e9},
    {0},
};

const brine_node_type BRINE_TYPE(sky) = {
    .name = "sky",
    .doc = "The table 'scene.sky', for brine render.",
    .example = "b.sky { sun_elevation = 15 }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(sky), sky_parameters},
};

typedef struct material {
    int kind;
    double color[3], diffuse, roughness, ior, absorption[3], scattering[3], whitecaps, density,
        radius, anisotropy;
    bool holdout, shadow_catcher;
    const char *texture, *output;
} material;

static const brine_parameter material_parameters[] = {
    {BRINE_PARAMETER(material, kind, BRINE_CHOICE),
     .doc = "By default it follows from the output's name, or else from its role.",
     .choices =
         (const char *const[]){"auto", "water", "spray", "foam", "bubbles", "thin_wall", "soap",
                               "mist", "aeration", "solid", "glass", "ice", "damp", "none", NULL}},
    {BRINE_PARAMETER(material, color, BRINE_TRIPLE),
     .doc =
         "Of whitecaps, fog and whatever is diffuse. A channel or attribute 'color' multiplies it.",
     .flags = BRINE_OPEN, .maximum = 1},
    {BRINE_PARAMETER(material, diffuse, BRINE_NUMBER),
     .doc = "The share that is matt and not clear: 0 unless it is foam or solid.",
     .flags = BRINE_OPEN, .maximum = 1},
    {BRINE_PARAMETER(material, roughness, BRINE_NUMBER),
     .doc = "The RMS slope of detail that the graph lacks. The channel 'roughness' adds to it.",
     .flags = BRINE_OPEN, .maximum = 1},
    {BRINE_PARAMETER(material, ior, BRINE_NUMBER),
     .doc = "The index of refraction: 1.5 for glass, and 1.31 for ice.", .initial = {1.333},
     .minimum = 1, .maximum = 4},
    {BRINE_PARAMETER(material, absorption, BRINE_TRIPLE), .unit = "1/m",
     .doc = "Of red, green and blue, within it. Glass and ice have their own.",
     .initial = {0.38, 0.075, 0.05}, .maximum = 1e6},
    {BRINE_PARAMETER(material, scattering, BRINE_TRIPLE), .unit = "1/m",
     .doc = "In water; more makes it brighter and murkier.", .initial = {0.03, 0.035, 0.04},
     .maximum = 1e6},
    {BRINE_PARAMETER(material, whitecaps, BRINE_NUMBER), .doc = "Scales the channel 'whitecaps'.",
     .initial = {1}, .maximum = 100},
    {BRINE_PARAMETER(material, density, BRINE_NUMBER), .unit = "1/m",
     .doc = "How much light a density of 1 stops. At 1, mist and aeration take their channel "
            "`extinction`.",
     .initial = {1}, .maximum = 1e9},
    {BRINE_PARAMETER(material, radius, BRINE_NUMBER), .unit = "m",
     .doc = "Of points that have none.", .initial = {0.01}, .minimum = 1e-9, .maximum = 1e6},
    {BRINE_PARAMETER(material, anisotropy, BRINE_NUMBER),
     .doc = "The mean cosine by which a cloud turns light. If absent, it scatters as its drops or "
            "bubbles do.",
     .flags = BRINE_OPEN, .minimum = -0.95, .maximum = 0.95},
    {BRINE_PARAMETER(material, texture, BRINE_PATH),
     .doc = "A PNG or JPEG in sRGB, or an EXR, that a mesh wears by its UVs, in place of its "
            "file's materials. `color` multiplies it, and is then 1 if absent."},
    {BRINE_PARAMETER(material, holdout, BRINE_BOOLEAN),
     .doc = "It leaves a hole in the picture and its alpha, but still casts shadows and is "
            "reflected."},
    {BRINE_PARAMETER(material, shadow_catcher, BRINE_BOOLEAN),
     .doc = "A holdout whose alpha is the share of its light that other things take away."},
    {BRINE_PARAMETER(material, output, BRINE_TEXT), .doc = "Set by its key in 'materials'."},
    {0},
};

/* Soda-lime glass; and ice, after Warren and Brandt, 2008. */
static const brine_preset presets[] = {
    {"glass", "ior", {1.5}},
    {"glass", "absorption", {4, 1.5, 2.5}},
    {"glass", "scattering", {0}},
    {"ice", "ior", {1.31}},
    {"ice", "absorption", {0.28, 0.05, 0.003}},
    {"ice", "scattering", {0}},
    {0},
};

const brine_node_type BRINE_TYPE(material) = {
    .name = "material",
    .doc = "An entry of 'scene.materials': one output's look in brine render.",
    .example = "b.material { kind = 'spray', diffuse = 0.5 }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(material), material_parameters},
    .variant = presets,
};
