/* The nodes that give an ocean its waves. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "nodes/ocean/ndbc.h"
#include "nodes/ocean/parameters.h"

static const brine_input inputs[] = {
    {"mask", BRINE_FLOAT, "Scales these waves. It is read at y = 0.",
     BRINE_DEFAULTED | BRINE_ZERO_TO_ONE, 1},
    {0},
};

#define LAYER(kind)                                                                                \
    .flags = BRINE_POINTWISE | BRINE_NAMED, .traits = {BRINE_WAVES}, .inputs = inputs,             \
    .variant = &(const brine_layer_kind){kind}, .range = brine_range_first,                        \
    .evaluate = brine_evaluate_first

static const brine_parameter wind_parameters[] = {
    BRINE_WIND_PARAMETERS,
    BRINE_SPREADING_PARAMETERS,
    BRINE_SELECTION_PARAMETERS(1e-3),
    {0},
};

const brine_node_type BRINE_TYPE(wave_spectrum) = {
    .name = "wave_spectrum",
    .doc = "A wind sea or a swell, for an ocean's layers.",
    .example = "b.wave_spectrum { wave_height = 1.5, period = 12, direction = 60, swell = 1 }",
    LAYER(BRINE_WIND_LAYER),
    .parameters = {sizeof(brine_ocean), wind_parameters},
    .check = brine_check_wavelengths,
};

#define DIRECTION_FILE(title, file, endings)                                                       \
    {                                                                                              \
        .name = (title), .type = BRINE_PATH,                                                       \
        .offset = offsetof(brine_ocean, direction_files[file]),                                    \
        .doc = "NDBC's " endings " file, if it is not beside the densities under that name."       \
    }

static const brine_parameter buoy_parameters[] = {
    {BRINE_PARAMETER(brine_ocean, path, BRINE_PATH),
     .doc = "NDBC's spectral densities, real-time or historical, or a table of frequency (Hz) and "
            "density (m^2/Hz). It may be gzipped.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(brine_ocean, record, BRINE_TEXT),
     .doc = "A row's number, from 1, or its date, like \"2020-06-08 03:50\"; the first if absent."},
    {BRINE_PARAMETER(brine_ocean, directional, BRINE_BOOLEAN),
     .doc = "Whether to read direction files. Without them, 'spreading' stands in.",
     .initial = {1}},
    DIRECTION_FILE("alpha1", BRINE_ALPHA1, ".swdir or d"),
    DIRECTION_FILE("alpha2", BRINE_ALPHA2, ".swdir2 or i"),
    DIRECTION_FILE("r1", BRINE_R1, ".swr1 or j"),
    DIRECTION_FILE("r2", BRINE_R2, ".swr2 or k"),
    BRINE_SPREADING_PARAMETERS,
    BRINE_SELECTION_PARAMETERS(1e-3),
    BRINE_LEGACY_PARAMETER(brine_ocean, "a table, and look for direction files,"),
    {0},
};

static void warn_of_missing_files(brine_context *context, const brine_node *node) {
    static const char *const names[] = {"alpha1", "alpha2", "r1", "r2"};
    const brine_ocean *self = node->parameters;
    brine_error note = {""};
    for (int file = 0; file < BRINE_DIRECTION_FILES; file++)
        if (!self->direction_files[file])
            brine_error_append(&note, "%s%s", *note.message ? " or " : "", names[file]);
    if (!*note.message)
        return;
    brine_error_prepend(&note, "%s has direction files beside it, but none for ", self->path);
    brine_error_append(&note, ", so its waves do not spread as measured");
    brine_error_at(&note, &node->origin);
    brine_log(context, BRINE_LOG_WARNING, note.message);
}

/* Direction files that are found by their names become parameters, so that keys cover them. */
static const brine_node *find_direction_files(brine_builder *builder, const brine_node *node) {
    brine_ocean self = *(const brine_ocean *)node->parameters;
    bool found = false;
    for (int file = 0; self.directional && file < BRINE_DIRECTION_FILES; file++) {
        brine_path path;
        if (self.direction_files[file] ||
            !brine_ndbc_find_sibling(self.path, file, !self.legacy, &path))
            continue;
        found = true;
        self.direction_files[file] =
            brine_arena_copy(&builder->nodes.arena, path.text, strlen(path.text) + 1);
        if (!self.direction_files[file]) {
            brine_fail_memory(brine_builder_error(builder));
            return NULL;
        }
    }
    brine_node model = *node;
    model.parameters = &self;
    if (!found)
        return node;
    warn_of_missing_files(builder->nodes.context, &model);
    return brine_make_edited(builder, &model);
}

const brine_node_type BRINE_TYPE(buoy_spectrum) = {
    .name = "buoy_spectrum",
    .doc = "The waves that a buoy measured, for an ocean's spectrum or layers. North is -z, and "
           "east is +x.",
    .example = "b.buoy_spectrum { path = '41010.data_spec', record = 1 }",
    LAYER(BRINE_BUOY_LAYER),
    .parameters = {sizeof(brine_ocean), buoy_parameters},
    .check = brine_check_wavelengths,
    .expand = find_direction_files,
};

static const brine_parameter wave_parameters[] = {
    {BRINE_PARAMETER(brine_single_wave, height, BRINE_NUMBER), .unit = "m",
     .doc = "From trough to crest.", .flags = BRINE_REQUIRED | BRINE_VARIES, .maximum = 1e4},
    {BRINE_PARAMETER(brine_single_wave, wavelength, BRINE_NUMBER), .unit = "m",
     .doc = "From crest to crest.", .flags = BRINE_OPEN, .minimum = 1e-3, .maximum = 1e6},
    {BRINE_PARAMETER(brine_single_wave, period, BRINE_NUMBER), .unit = "s",
     .doc = "In place of the wavelength.", .flags = BRINE_OPEN, .minimum = 0.01, .maximum = 1e3},
    {BRINE_PARAMETER(brine_single_wave, direction, BRINE_NUMBER), .unit = "degrees",
     .doc = "Where it travels to, from +x toward +z."},
    {BRINE_PARAMETER(brine_single_wave, center, BRINE_TRIPLE), .unit = "m",
     .doc = "The middle of its highest crest, at time 0.", .minimum = -BRINE_WORLD_LIMIT,
     .maximum = BRINE_WORLD_LIMIT},
    {BRINE_PARAMETER(brine_single_wave, crest_length, BRINE_NUMBER), .unit = "m",
     .doc = "Between the ends of its crests, toward which it fades; endless if absent.",
     .flags = BRINE_OPEN, .minimum = 1e-3, .maximum = BRINE_HUGE},
    {BRINE_PARAMETER(brine_single_wave, group_length, BRINE_NUMBER), .unit = "m",
     .doc = "The same, from front to back. The group travels at the group speed, and crests pass "
            "through it.",
     .flags = BRINE_OPEN, .minimum = 1e-3, .maximum = BRINE_HUGE},
    {0},
};

static bool check_wave(const brine_node *node, brine_error *error) {
    const brine_single_wave *self = node->parameters;
    return !isnan(self->wavelength) != !isnan(self->period) ||
           brine_fail(error, "give either 'wavelength' or 'period'");
}

const brine_node_type BRINE_TYPE(gerstner_wave) = {
    .name = "gerstner_wave",
    .doc = "A regular wave whose water goes round in circles, for an ocean's layers.",
    .example = "b.gerstner_wave { height = 2, wavelength = 40, crest_length = 120 }",
    LAYER(BRINE_GERSTNER_LAYER),
    .parameters = {sizeof(brine_single_wave), wave_parameters},
    .check = check_wave,
};

const brine_node_type BRINE_TYPE(stokes_wave) = {
    .name = "stokes_wave",
    .doc = "A regular wave of the fifth order, for an ocean's layers. It has the shape, the speed "
           "and the flow of a real steep wave.",
    .example = "b.stokes_wave { height = 4, period = 6, direction = 90 }",
    LAYER(BRINE_STOKES_LAYER),
    .parameters = {sizeof(brine_single_wave), wave_parameters},
    .check = check_wave,
};
