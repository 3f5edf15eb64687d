/* The `settings` and `scene` entries of a graph. Hosts read them with brine_graph_setting. */
#include "brine_kernel.h"

typedef struct settings {
    double fps;
} settings;

static const brine_parameter settings_parameters[] = {
    {BRINE_PARAMETER(settings, fps, BRINE_NUMBER), "1/s", "Frame 1 is at time 0.", .initial = {24},
     1e-3, 1e6},
    {0},
};

const brine_node_type BRINE_TYPE(settings) = {
    "settings", "The table 'settings' that a graph may return.", "b.settings { fps = 30 }",
    .traits = {BRINE_SETTINGS}, .parameters = {sizeof(settings), settings_parameters},
};

typedef struct camera {
    double position[3], look_at[3], fov, exposure;
} camera;

static bool check_camera(const brine_node *node, brine_error *error) {
    const camera *self = node->parameters;
    for (int axis = 0; axis < 3; axis++)
        if (self->position[axis] != self->look_at[axis])
            return true;
    return brine_fail(error, "'position' and 'look_at' must differ");
}

static const brine_parameter camera_parameters[] = {
    {BRINE_PARAMETER(camera, position, BRINE_TRIPLE), "m", "If absent, the surface is framed.",
     BRINE_OPEN, .minimum = -1e9, 1e9},
    {BRINE_PARAMETER(camera, look_at, BRINE_TRIPLE), "m", "If absent, the surface's centre.",
     BRINE_OPEN, .minimum = -1e9, 1e9},
    {BRINE_PARAMETER(camera, fov, BRINE_NUMBER), "degrees", "From side to side.", .initial = {50}, 0.01,
     170},
    {BRINE_PARAMETER(camera, exposure, BRINE_NUMBER), "stops", "Brightens a PNG.", .minimum = -30, 30},
    {0},
};

const brine_node_type BRINE_TYPE(camera) = {
    "camera", "The table 'scene.camera', for brine render.",
    "b.camera { position = { 0, 2, 10 }, look_at = { 0, 0, 0 } }", .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(camera), camera_parameters}, .check = check_camera,
};

typedef struct sky {
    double sun_azimuth, sun_elevation, clouds, haze;
} sky;

static const brine_parameter sky_parameters[] = {
    {BRINE_PARAMETER(sky, sun_azimuth, BRINE_NUMBER), "degrees", "From +x toward +z.", .initial = {-50}},
    {BRINE_PARAMETER(sky, sun_elevation, BRINE_NUMBER), "degrees", "Above the horizon.",
     .initial = {35}, 0, 90},
    {BRINE_PARAMETER(sky, clouds, BRINE_NUMBER), .doc = "How much of the sky they cover.",
     .initial = {0.4}, 0, 1},
    {BRINE_PARAMETER(sky, haze, BRINE_NUMBER), "1/m", "How fast distant water fades into the sky.",
     .initial = {1e-4}, 0, 1},
    {0},
};

const brine_node_type BRINE_TYPE(sky) = {
    "sky", "The table 'scene.sky', for brine render.", "b.sky { sun_elevation = 15 }",
    .traits = {BRINE_SETTINGS}, .parameters = {sizeof(sky), sky_parameters},
};

typedef struct material {
    double ior, absorption[3], color[3];
} material;

static const brine_parameter material_parameters[] = {
    {BRINE_PARAMETER(material, ior, BRINE_NUMBER), .doc = "The index of refraction.",
     .initial = {1.333}, 1, 4},
    {BRINE_PARAMETER(material, absorption, BRINE_TRIPLE), "1/m", "Of red, green and blue.",
     .initial = {0.9, 0.3, 0.25}, 1e-3, 1e6},
    {BRINE_PARAMETER(material, color, BRINE_TRIPLE), .doc = "The share of daylight that deep water sends back.",
     .initial = {0.004, 0.035, 0.055}, 0, 1},
    {0},
};

const brine_node_type BRINE_TYPE(material) = {
    "material", "The table 'scene.material': the water's look in brine render.",
    "b.material { color = { 0.01, 0.06, 0.05 } }", .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(material), material_parameters},
};
