/* The `settings` and `scene` entries of a graph. Hosts read them with brine_graph_setting. */
#include "brine_kernel.h"

#include "nodes/scene/camera.h"

typedef struct settings {
    double fps;
} settings;

static const brine_parameter settings_parameters[] = {
    {BRINE_PARAMETER(settings, fps, BRINE_NUMBER), .unit = "1/s", .doc = "Frame 1 is at time 0.",
     .initial = {24}, .minimum = 1e-3, .maximum = 1e6},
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
    double position[3], look_at[3], fov, exposure;
} camera;

static bool check_camera(const brine_node *node, brine_error *error) {
    const camera *self = node->parameters;
    return brine_check_camera(self->position, self->look_at, error);
}

static const brine_parameter camera_parameters[] = {
    {BRINE_PARAMETER(camera, position, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the surface is framed.", .flags = BRINE_OPEN, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(camera, look_at, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the surface's centre.", .flags = BRINE_OPEN, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(camera, fov, BRINE_NUMBER), .unit = "degrees", .doc = "From side to side.",
     .initial = {50}, .minimum = 0.01, .maximum = 170},
    {BRINE_PARAMETER(camera, exposure, BRINE_NUMBER), .unit = "stops", .doc = "Brightens a PNG.",
     .minimum = -30, .maximum = 30},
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
    double sun_azimuth, sun_elevation, clouds, haze;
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
    double ior, absorption[3], color[3];
} material;

static const brine_parameter material_parameters[] = {
    {BRINE_PARAMETER(material, ior, BRINE_NUMBER), .doc = "The index of refraction.",
     .initial = {1.333}, .minimum = 1, .maximum = 4},
    {BRINE_PARAMETER(material, absorption, BRINE_TRIPLE), .unit = "1/m",
     .doc = "Of red, green and blue.", .initial = {0.9, 0.3, 0.25}, .minimum = 1e-3,
     .maximum = 1e6},
    {BRINE_PARAMETER(material, color, BRINE_TRIPLE),
     .doc = "The share of daylight that deep water sends back.", .initial = {0.004, 0.035, 0.055},
     .minimum = 0, .maximum = 1},
    {0},
};

const brine_node_type BRINE_TYPE(material) = {
    .name = "material",
    .doc = "The table 'scene.material': the water's look in brine render.",
    .example = "b.material { color = { 0.01, 0.06, 0.05 } }",
    .traits = {BRINE_SETTINGS},
    .parameters = {sizeof(material), material_parameters},
};
