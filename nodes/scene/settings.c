/* The `settings` and `scene` entries of a graph. Hosts read them with brine_graph_setting. */
#include "brine_kernel.h"

#include "engine/nodekit/camera.h"

typedef struct settings {
    double fps, first_frame, last_frame;
    bool frozen;
} settings;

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
    {0},
};

const brine_node_type BRINE_TYPE(settings) = {
    .name = "settings",
    .doc = "The table 'settings' that a graph may return.",
    .example = "b.settings { fps = 30 }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(settings), settings_parameters},
};

typedef struct camera {
    double position[3], look_at[3], velocity[3], fov, exposure, glare, aperture, focus,
        shutter_open, shutter_close, filter;
} camera;

static bool check_camera(const brine_node *node, brine_error *error) {
    const camera *self = node->parameters;
    if (self->shutter_close < self->shutter_open)
        return brine_fail(error, "'shutter_close' must not be before 'shutter_open'");
    return brine_check_camera(self->position, self->look_at, error);
}

static const brine_parameter camera_parameters[] = {
    {BRINE_PARAMETER(camera, position, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the subject is framed.", .flags = BRINE_OPEN, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(camera, look_at, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the subject's centre.", .flags = BRINE_OPEN, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(camera, velocity, BRINE_TRIPLE), .unit = "m/s",
     .doc = "Carries both of those, from where they are at time 0.", .minimum = -1e4,
     .maximum = 1e4},
    {BRINE_PARAMETER(camera, fov, BRINE_NUMBER), .unit = "degrees", .doc = "From side to side.",
     .initial = {50}, .minimum = 0.01, .maximum = 170},
    {BRINE_PARAMETER(camera, exposure, BRINE_NUMBER), .unit = "stops", .doc = "Brightens a PNG.",
     .minimum = -30, .maximum = 30},
    {BRINE_PARAMETER(camera, glare, BRINE_NUMBER),
     .doc = "The share of light that the lens spreads around highlights, in a PNG.",
     .initial = {0.06}, .maximum = 1},
    {BRINE_PARAMETER(camera, aperture, BRINE_NUMBER), .unit = "m",
     .doc = "The lens's diameter, for depth of field: its focal length over its f-number.",
     .maximum = 100},
    {BRINE_PARAMETER(camera, focus, BRINE_NUMBER), .unit = "m",
     .doc = "The depth that is sharp. If absent, that of 'look_at'.", .flags = BRINE_OPEN,
     .minimum = 1e-6, .maximum = 1e9},
    {BRINE_PARAMETER(camera, shutter_open, BRINE_NUMBER), .unit = "frames",
     .doc = "From the frame's time.", .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, shutter_close, BRINE_NUMBER), .unit = "frames",
     .doc = "0.5 gives the motion blur of a 180-degree shutter.", .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, filter, BRINE_NUMBER), .unit = "pixels",
     .doc = "The filter width that rays ask of the graph.", .initial = {0.7}, .maximum = 100},
    {0},
};

const brine_node_type BRINE_TYPE(camera) = {
    .name = "camera",
    .doc = "The table 'scene.camera', for brine render.",
    .example = "b.camera { position = { 0, 2, 10 }, look_at = { 0, 0, 0 } }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(camera), camera_parameters},
    .check = check_camera,
};

typedef struct sky {
    double sun_azimuth, sun_elevation, clouds, haze, intensity, azimuth;
    const char *environment;
} sky;

static const brine_parameter sky_parameters[] = {
    {BRINE_PARAMETER(sky, sun_azimuth, BRINE_NUMBER), .unit = "degrees",
     .doc = "From +x toward +z.", .initial = {-50}},
    {BRINE_PARAMETER(sky, sun_elevation, BRINE_NUMBER), .unit = "degrees",
     .doc = "Above the horizon.", .initial = {35}, .minimum = 0, .maximum = 90},
    {BRINE_PARAMETER(sky, clouds, BRINE_NUMBER), .doc = "How much of the sky they cover.",
     .initial = {0.4}, .minimum = 0, .maximum = 1},
    {BRINE_PARAMETER(sky, haze, BRINE_NUMBER), .unit = "1/m",
     .doc = "How fast distant water fades into the sky.", .initial = {1e-4}, .minimum = 0,
     .maximum = 1},
    {BRINE_PARAMETER(sky, environment, BRINE_PATH),
     .doc = "A latitude-longitude EXR, in place of the sun and clouds. Its middle faces -z."},
    {BRINE_PARAMETER(sky, azimuth, BRINE_NUMBER), .unit = "degrees",
     .doc = "Turns the environment, from +x toward +z."},
    {BRINE_PARAMETER(sky, intensity, BRINE_NUMBER), .doc = "Scales all light.", .initial = {1},
     .maximum = 1e9},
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
        radius;
    const char *output;
} material;

static const brine_parameter material_parameters[] = {
    {BRINE_PARAMETER(material, kind, BRINE_CHOICE),
     .doc = "By default it follows from the output's name, or else from its role.",
     .choices = (const char *const[]){"auto", "water", "spray", "foam", "bubbles", "thin_wall",
                                      "soap", "mist", "aeration", "solid", "none", NULL}},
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
    {BRINE_PARAMETER(material, ior, BRINE_NUMBER), .doc = "The index of refraction.",
     .initial = {1.333}, .minimum = 1, .maximum = 4},
    {BRINE_PARAMETER(material, absorption, BRINE_TRIPLE), .unit = "1/m",
     .doc = "Of red, green and blue, in water.", .initial = {0.38, 0.075, 0.05}, .maximum = 1e6},
    {BRINE_PARAMETER(material, scattering, BRINE_TRIPLE), .unit = "1/m",
     .doc = "In water; more makes it brighter and murkier.", .initial = {0.03, 0.035, 0.04},
     .maximum = 1e6},
    {BRINE_PARAMETER(material, whitecaps, BRINE_NUMBER), .doc = "Scales the channel 'whitecaps'.",
     .initial = {1}, .maximum = 100},
    {BRINE_PARAMETER(material, density, BRINE_NUMBER), .unit = "1/m",
     .doc = "How much light a density of 1 stops.", .initial = {1}, .maximum = 1e9},
    {BRINE_PARAMETER(material, radius, BRINE_NUMBER), .unit = "m",
     .doc = "Of points that have none.", .initial = {0.01}, .minimum = 1e-9, .maximum = 1e6},
    {BRINE_PARAMETER(material, output, BRINE_TEXT), .doc = "Set by its key in 'materials'."},
    {0},
};

const brine_node_type BRINE_TYPE(material) = {
    .name = "material",
    .doc = "An entry of 'scene.materials': one output's look in brine render.",
    .example = "b.material { kind = 'spray', diffuse = 0.5 }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(material), material_parameters},
};
