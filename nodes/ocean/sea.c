/* Preparing an ocean for one time: each layer becomes parts, which are ordered from long waves to
 * short, with the textures that the output needs. */
#include "nodes/ocean/sea.h"

#include "brine_base.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/varying.h"
#include <stdlib.h>

#define TOLERANCE 1.5e-4      /* of the height, as a share of the significant height */
#define LONGEST_AGE_STEP 0.31 /* seconds: under a quarter of the shortest breaker's period */

/* ---- Textures ---- */

/* The parts that one cascade has just been given. */
typedef struct layer_parts {
    const brine_setup *setup;
    const brine_sea *sea;
    const brine_cascade *cascade;
    brine_part *parts;
} layer_parts;

static double within_loop(const brine_water *water, double time) {
    return water->loop > 0 ? time - water->loop * floor(time / water->loop) : time;
}

/* Fills the part's flow at the recipe's knot, or else its surface. */
static bool prepare_pair(const layer_parts *layer, brine_recipe recipe, bool is_flow,
                         brine_error *error) {
    const brine_interval *shutter = &layer->setup->shutter;
    for (int end = 0; end < (layer->sea->duration > 0 ? 2 : 1); end++) {
        recipe.time = layer->sea->time + (end ? shutter->high : shutter->low);
        const brine_texture *textures = brine_textures_prepare(
            layer->setup, layer->cascade, layer->cascade->band_count, &recipe, error);
        if (!textures)
            return false;
        for (int b = 0; b < layer->cascade->band_count; b++)
            (is_flow ? layer->parts[b].flow[recipe.knot] : layer->parts[b].surface)[end] =
                &textures[b];
    }
    return true;
}

/* Velocity and acceleration are physical whatever the chop. */
static bool prepare_flow(const layer_parts *layer, brine_error *error) {
    const brine_sea *sea = layer->sea;
    brine_recipe recipe = {.chop = sea->order ? 1 : sea->ocean->chop, .order = sea->order};
    int knots = sea->order || layer->setup->region.low[1] < 0 ? BRINE_DEPTH_KNOTS : 1;
    for (; recipe.knot < knots; recipe.knot++)
        if (!prepare_pair(layer, recipe, true, error))
            return false;
    return true;
}

static bool prepare_history(const layer_parts *layer, brine_error *error) {
    const brine_sea *sea = layer->sea;
    int count = 0;
    for (int b = 0; b < layer->cascade->band_count; b++)
        count = layer->cascade->bands[b].measures.breaking_squared > 0 ? b + 1 : count;
    for (int i = 0; i < sea->moment_count / 3; i++) {
        brine_recipe recipe = {sea->time + sea->first_offset + sea->duration / 2,
                               .is_history = true};
        for (int c = 0; c < 3; c++)
            recipe.ages[c] = sea->first_age + (3 * i + c) * sea->age_step;
        const brine_texture *textures =
            brine_textures_prepare(layer->setup, layer->cascade, count, &recipe, error);
        if (!textures)
            return false;
        for (int b = 0; b < count; b++)
            layer->parts[b].history[i] = &textures[b];
    }
    return true;
}

static bool prepare_textures(const layer_parts *layer, brine_error *error) {
    if (!prepare_pair(layer, (brine_recipe){.chop = layer->sea->ocean->chop}, false, error))
        return false;
    switch (layer->setup->node->output) {
    case BRINE_OCEAN_DISPLACEMENT:
    case BRINE_OCEAN_VELOCITY:
    case BRINE_OCEAN_ACCELERATION:
        return prepare_flow(layer, error);
    case BRINE_OCEAN_WHITECAPS:
        return prepare_history(layer, error);
    default:
        return true;
    }
}

/* ---- Layers ---- */

static brine_part *add_parts(brine_sea *sea, int count, brine_error *error) {
    if (sea->part_count + count > BRINE_MAX_PARTS) {
        brine_fail(error, "its layers have over %d bands and single waves in all", BRINE_MAX_PARTS);
        return NULL;
    }
    sea->part_count += count;
    return sea->parts + sea->part_count - count;
}

/* Frequencies are rounded to fit a loop, and those that rounded to 0 would stand still. */
static bool check_loop(const brine_sea *sea, double frequency, brine_error *error) {
    return sea->water.loop == 0 || sea->water.loop * frequency > 2 * BRINE_PI * 0.999 ||
           brine_fail(error, "a loop of %g s is shorter than the waves' period, %.3g s",
                      sea->water.loop, 2 * BRINE_PI / frequency);
}

static bool add_train(const brine_setup *setup, brine_sea *sea, size_t input, brine_error *error) {
    const brine_node *layer = brine_node_at(setup, setup->node->inputs[input], setup->time, error);
    brine_train *train = layer ? brine_setup_allocate(setup, sizeof *train, error) : NULL;
    brine_part *part = train ? add_parts(sea, 1, error) : NULL;
    if (!part)
        return false;
    if (!brine_train_design(train, layer, &sea->water, error) ||
        !check_loop(sea, brine_wave_frequency(&sea->water, train->measures.wavenumber), error))
        return brine_error_prepend(error, "%s: ", layer->type->name);
    *part = (brine_part){.train = train, .measures = &train->measures, .input = input};
    part->most_height = sqrt(train->measures.height_squared);
    part->most_sideways = sea->ocean->chop * train->amplitude * train->lean;
    return true;
}

static bool find_spectrum(const brine_setup *setup, const brine_node *layer,
                          brine_spectrum *spectrum, brine_error *error) {
    const brine_ocean *ocean = setup->node->parameters;
    if (brine_kind_of_layer(layer) == BRINE_WIND_LAYER)
        return brine_spectrum_of_wind(spectrum, layer->parameters, ocean->depth, error);
    const brine_measurement *measured = brine_measurement_prepare(setup, layer->parameters, error);
    return measured && brine_spectrum_of_buoy(spectrum, layer->parameters, measured, error);
}

static void describe_band(brine_part *part, const brine_band *band, double depth) {
    part->band = band;
    part->measures = &band->measures;
    for (int end = 0; end < 2 && part->surface[end]; end++) {
        const float *most = part->surface[end]->most;
        part->most_height = brine_max(part->most_height, most[0]);
        part->most_sideways = brine_max(part->most_sideways, brine_max(most[1], most[2]));
    }
    for (int j = 0; j < BRINE_DEPTH_KNOTS; j++)
        part->knots[j] = brine_decay_of(band->knots[j], depth);
}

/* Spectra with the same peak have the same modes, so with one seed they would rise and fall
 * together. Counting only those leaves a layer's waves alone when others come and go. */
static uint64_t seed_of(const brine_ocean *ocean, const brine_ocean *own, const double *peaks,
                        size_t input) {
    uint64_t twins = 0;
    for (size_t other = 0; other < input; other++)
        twins += peaks[other] == peaks[input];
    return brine_random_bits((uint64_t)ocean->seed, twins << 32 | (uint32_t)own->seed);
}

/* Of a keyed wind sea, over the times of its keys; or 0 for any other layer. */
static double lowest_peak(const brine_setup *setup, const brine_node *layer) {
    const int steps = 16;
    if (!brine_node_varies(layer) || brine_kind_of_layer(layer) != BRINE_WIND_LAYER)
        return 0;
    brine_interval times = brine_keyed_times(layer, brine_setup_tempo(setup));
    times = times.low <= times.high ? times : (brine_interval){0, 10};
    double lowest = INFINITY, depth = ((const brine_ocean *)setup->node->parameters)->depth;
    for (int step = 0; step <= steps; step++) {
        brine_ocean then = *(const brine_ocean *)layer->parameters;
        brine_spectrum spectrum;
        brine_parameters_at(layer, brine_setup_tempo(setup),
                            times.low + (times.high - times.low) * step / steps, &then);
        if (brine_spectrum_of_wind(&spectrum, &then, depth, NULL) && spectrum.scale > 0)
            lowest = brine_min(lowest, spectrum.peak);
    }
    return isfinite(lowest) ? lowest : 1;
}

/* `peaks` has those of the spectra so far, by input. */
static bool add_spectrum(const brine_setup *setup, brine_sea *sea, size_t input, double *peaks,
                         brine_error *error) {
    const brine_node *node = brine_node_at(setup, setup->node->inputs[input], setup->time, error);
    if (!node)
        return false;
    const brine_ocean *own = node->parameters, *ocean = sea->ocean;
    brine_cascade_plan plan = {
        .water = sea->water,
        .wavelengths = {brine_max(own->min_wavelength, ocean->min_wavelength),
                        fmin(fmin(own->max_wavelength, ocean->max_wavelength), INFINITY)},
        .lowest_peak = lowest_peak(setup, node)};
    layer_parts layer = {setup, sea};
    if (!find_spectrum(setup, node, &plan.spectrum, error))
        return false;
    if (input == BRINE_OCEAN_LAYERS && brine_varying_argument(setup->node, "direction"))
        plan.spectrum.direction = ocean->direction * BRINE_PI / 180;
    if (input == BRINE_OCEAN_LAYERS) {
        sea->wind[0] = cos(plan.spectrum.direction);
        sea->wind[1] = sin(plan.spectrum.direction);
    }
    peaks[input] = plan.lowest_peak > 0      ? plan.lowest_peak
                   : plan.spectrum.scale > 0 ? plan.spectrum.peak
                                             : 0;
    plan.seed = seed_of(ocean, own, peaks, input);
    if ((plan.spectrum.scale > 0 && !check_loop(sea, plan.spectrum.peak, error)) ||
        !(layer.cascade = brine_cascade_prepare(setup, &plan, error)) ||
        !(layer.parts = add_parts(sea, layer.cascade->band_count, error)) ||
        !prepare_textures(&layer, error))
        return false;
    for (int b = 0; b < layer.cascade->band_count; b++) {
        layer.parts[b].input = input;
        describe_band(&layer.parts[b], &layer.cascade->bands[b], sea->water.depth);
    }
    return true;
}

/* ---- The whole ---- */

static double significant_height(const brine_sea *sea) {
    double variance = 0;
    for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++)
        variance += part->band ? part->measures->height_squared : 0;
    return 4 * sqrt(variance);
}

/* Linear theory moves such waves further sideways than they are long. */
static bool check_depth(const brine_sea *sea, brine_error *error) {
    const brine_ocean *ocean = sea->ocean;
    bool tma_would_help = ocean->spectrum != BRINE_TMA && isnan(ocean->wave_height);
    return significant_height(sea) <= sea->water.depth ||
           brine_fail(error, "waves %.2g m high would break in a depth of %g m (%slower them)",
                      significant_height(sea), sea->water.depth,
                      tma_would_help ? "set spectrum = \"tma\", or " : "");
}

static int compare_parts(const void *first, const void *second) {
    const brine_part *a = first, *b = second;
    if (a->measures->wavelength != b->measures->wavelength)
        return a->measures->wavelength > b->measures->wavelength ? -1 : 1;
    return a->input < b->input ? -1 : 1;
}

/* A tangent errs by half the bend times the square of the distance. */
static void arrange_parts(brine_sea *sea) {
    qsort(sea->parts, (size_t)sea->part_count, sizeof *sea->parts, compare_parts);
    double chop = sea->ocean->chop, height = significant_height(sea), settled = INFINITY;
    for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++)
        height += part->train ? part->train->amplitude / 4 : 0;
    sea->tolerance = (float)(TOLERANCE * height + 1e-9);
    for (int i = 0; i < sea->part_count; i++) {
        brine_part *part = &sea->parts[i];
        const brine_measures *measures = part->measures;
        part->reach = (float)sqrt(2 * sea->tolerance / (sqrt(measures->bend_squared) + 1e-20) /
                                  brine_max(1, chop * chop));
        part->stride = (float)part->most_sideways * (part->band ? 1.0F : 2.0F);
        sea->last_stride = fmaxf(sea->last_stride, part->stride / (part->band ? 16.0F : 4.0F));
        part->decay = brine_decay_of(measures->wavenumber, sea->water.depth);
        part->most_height += chop * measures->drop;
        sea->most_height += (float)(part->most_height * (1 + 1e-5));
        part->settles = i + 1 < sea->part_count && part[1].measures->wavelength < settled / 3;
        settled = part->settles ? part[1].measures->wavelength : settled;
    }
}

static void plan_history(brine_sea *sea) {
    int steps = 3 * (int)ceil((sea->ocean->whitecap_life / LONGEST_AGE_STEP + 1) / 3);
    double step = sea->ocean->whitecap_life / (steps - 1), loop = sea->water.loop;
    if (loop > 0)
        step = loop / brine_max(round(loop / step), 1);
    double now = sea->time + sea->first_offset + sea->duration / 2;
    sea->moment_count = steps + 3;
    sea->first_age = now - step * (floor(now / step) + 2);
    sea->age_step = step;
    sea->life = (float)(step * (steps - 1));
}

static brine_water water_of(const brine_ocean *ocean) {
    return (brine_water){isnan(ocean->depth) || ocean->dispersion == BRINE_DEEP ? INFINITY
                                                                                : ocean->depth,
                         ocean->dispersion == BRINE_CAPILLARY ? BRINE_CAPILLARITY : 0,
                         {ocean->current[0], ocean->current[2]},
                         isnan(ocean->loop) ? 0 : ocean->loop};
}

static void follow_part(const brine_setup *setup, const brine_part *part) {
    BRINE_FOLLOW(setup, part->band, 1);
    BRINE_FOLLOW(setup, part->train, 1);
    BRINE_FOLLOW(setup, part->measures, 1);
    for (int end = 0; end < 2; end++) {
        brine_follow_texture(setup, &part->surface[end]);
        for (int knot = 0; knot < BRINE_DEPTH_KNOTS; knot++)
            brine_follow_texture(setup, &part->flow[knot][end]);
    }
    for (int i = 0; i < BRINE_HISTORY_TEXTURES; i++)
        brine_follow_texture(setup, &part->history[i]);
}

const void *brine_sea_prepare(const brine_setup *setup, brine_error *error) {
    const brine_node *node = setup->node;
    brine_sea *sea = brine_setup_allocate(setup, sizeof *sea, error);
    if (!sea)
        return NULL;
    sea->ocean = node->parameters;
    sea->water = water_of(sea->ocean);
    sea->time = within_loop(&sea->water, setup->time);
    sea->first_offset = (float)setup->shutter.low;
    sea->duration = (float)(setup->shutter.high - setup->shutter.low);
    sea->order = node->output - BRINE_OCEAN_DISPLACEMENT;
    plan_history(sea);
    double peaks[BRINE_MAX_INPUTS] = {0};
    for (size_t input = BRINE_OCEAN_LAYERS; input < node->input_count; input++)
        if (!(brine_kind_of_layer(node->inputs[input]) <= BRINE_BUOY_LAYER
                  ? add_spectrum(setup, sea, input, peaks, error)
                  : add_train(setup, sea, input, error)))
            return NULL;
    arrange_parts(sea);
    BRINE_FOLLOW(setup, sea->ocean, 1);
    for (brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++) {
        part->has_mask = !node->inputs[part->input]->inputs[0]->uniform;
        sea->is_on_gpu |= part->band && part->surface[0]->is_on_gpu;
        follow_part(setup, part);
    }
    return check_depth(sea, error) ? sea : NULL;
}
