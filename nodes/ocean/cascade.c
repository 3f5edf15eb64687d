#include "nodes/ocean/cascade.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/random.h"
#include "engine/base/waves.h"

#include <stdlib.h>

#define FIRST_EDGE 3.5 /* the first band's shortest wave, in peak wavenumbers */
#define BAND_RATIO 6.0

enum {
    MOST_PERIODS = BRINE_TILE_SIZE / 4
};

typedef struct design {
    const brine_setup *setup;
    const brine_sea *sea;
    brine_cascade *cascade;
    struct {
        int band;
        brine_interval wavenumbers;
        double step, angle; /* of its lattice of wavevectors */
        brine_band sums;
    } tiles[BRINE_MAX_TILES];
} design;

static double peak_wavenumber(const brine_sea *sea) {
    double frequency = brine_sea_peak_frequency(sea);
    return frequency * frequency / BRINE_GRAVITY; /* as in deep water, which is its least value */
}

static void plan_band(design *design, brine_interval wavenumbers, double limit) {
    /* Powers of the plastic number: no two are near a simple ratio. */
    static const double periods[] = {1, 0.868837, 0.754878};
    brine_cascade *cascade = design->cascade;
    int index = cascade->band_count++;
    brine_band *band = &cascade->bands[index];
    *band = (brine_band){.first_tile = cascade->tile_count, .tile_count = index ? 2 : 3};
    band->wavelength = 2 * BRINE_PI / wavenumbers.high * sqrt(BAND_RATIO);
    band->shortest = 2 * BRINE_PI / brine_min(wavenumbers.high, limit);
    for (int i = 0; i < band->tile_count; i++) {
        int tile = cascade->tile_count++;
        design->tiles[tile].band = index;
        design->tiles[tile].wavenumbers =
            (brine_interval){wavenumbers.low, 2 * BRINE_PI / band->shortest};
        design->tiles[tile].step = wavenumbers.high / (MOST_PERIODS * periods[i]);
        design->tiles[tile].angle = 0.3 + 2.399963 * tile; /* the golden angle */
    }
}

static void plan_bands(design *design) {
    if (design->sea->wind_speed == 0)
        return;
    double limit = 2 * BRINE_PI / design->sea->min_wavelength;
    brine_interval wavenumbers = {0, FIRST_EDGE * peak_wavenumber(design->sea)};
    while (wavenumbers.low < limit && design->cascade->band_count < BRINE_MAX_BANDS) {
        plan_band(design, wavenumbers, limit);
        wavenumbers = (brine_interval){wavenumbers.high, wavenumbers.high * BAND_RATIO};
    }
}

static brine_complex draw_wave(const design *design, size_t tile, int column, int row,
                               double variance) {
    uint64_t id = (uint64_t)tile << 32 | (uint64_t)(uint16_t)column << 16 | (uint16_t)row;
    double normals[2];
    brine_random_normals((uint64_t)design->sea->seed, id, normals);
    return (brine_complex){(float)(normals[0] * sqrt(variance) / 2),
                           (float)(normals[1] * sqrt(variance) / 2)};
}

static double spline_response(int periods) {
    return (2 + cos(2 * BRINE_PI * periods / BRINE_TILE_SIZE)) / 3;
}

static double power_of(brine_complex a) {
    return (double)a.real * a.real + (double)a.imaginary * a.imaginary;
}

static void add_mode(design *design, size_t index, int column, int row) {
    const brine_sea *sea = design->sea;
    brine_tile *tile = &design->cascade->tiles[index];
    double step = design->tiles[index].step, angle = design->tiles[index].angle;
    double kx = step * (column * cos(angle) - row * sin(angle));
    double kz = step * (column * sin(angle) + row * cos(angle));
    double k = hypot(kx, kz), depth = brine_sea_depth(sea);
    if (k <= design->tiles[index].wavenumbers.low || k > design->tiles[index].wavenumbers.high)
        return;
    double area = step * step / design->cascade->bands[design->tiles[index].band].tile_count;
    double lean = sea->chop / tanh(k * depth);
    brine_mode mode = {
        (int16_t)column,
        (int16_t)row,
        draw_wave(design, index, column, row, area * brine_sea_density(sea, kx, kz)),
        draw_wave(design, index, -column, -row, area * brine_sea_density(sea, -kx, -kz)),
        brine_wave_frequency(k, depth),
        {(float)(lean * kx / k), (float)(lean * kz / k)},
        (float)(1 / (spline_response(column) * spline_response(row)))};
    tile->modes[tile->mode_count++] = mode;
    double variance = 2 * (power_of(mode.forward) + power_of(mode.backward));
    brine_band *sums = &design->tiles[index].sums;
    sums->height_variance += variance;
    sums->slope_variance += variance * k * k;
    sums->strain_variance += variance * k * k * lean * lean;
    sums->speed_variance += variance * mode.frequency * mode.frequency * (1 + lean * lean);
    sums->mean_drop += variance * k * lean;
}

static void fill_tile(void *user, size_t index, int worker) {
    design *design = user;
    double angle = design->tiles[index].angle;
    double scale = design->tiles[index].step * BRINE_TILE_SIZE / (2 * BRINE_PI);
    brine_tile *tile = &design->cascade->tiles[index];
    tile->to_texels[0][0] = tile->to_texels[1][1] = scale * cos(angle);
    tile->to_texels[0][1] = scale * sin(angle);
    tile->to_texels[1][0] = -scale * sin(angle);
    for (int row = -MOST_PERIODS; row <= MOST_PERIODS; row++)
        for (int column = row > 0 ? 0 : 1; column <= MOST_PERIODS; column++)
            add_mode(design, index, column, row);
}

static void destroy(void *data) {
    brine_cascade *cascade = data;
    for (int i = 0; cascade && i < cascade->tile_count; i++)
        free(cascade->tiles[i].modes);
    free(cascade);
}

static void gather_sums(design *design) {
    for (int i = 0; i < design->cascade->tile_count; i++) {
        brine_band *band = &design->cascade->bands[design->tiles[i].band];
        band->height_variance += design->tiles[i].sums.height_variance;
        band->slope_variance += design->tiles[i].sums.slope_variance;
        band->strain_variance += design->tiles[i].sums.strain_variance;
        band->speed_variance += design->tiles[i].sums.speed_variance;
        band->mean_drop += design->tiles[i].sums.mean_drop;
    }
}

static brine_resource load(const void *user, brine_error *error) {
    const size_t tile_bytes = sizeof(brine_mode) * (2 * MOST_PERIODS + 1) * (MOST_PERIODS + 1);
    const brine_setup *setup = user;
    design design = {setup, setup->node->parameters, calloc(1, sizeof(brine_cascade))};
    bool ok = design.cascade != NULL;
    if (ok)
        plan_bands(&design);
    for (int i = 0; ok && i < design.cascade->tile_count; i++)
        ok = (design.cascade->tiles[i].modes = malloc(tile_bytes)) != NULL;
    if (!ok) {
        destroy(design.cascade);
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    size_t tile_count = (size_t)design.cascade->tile_count;
    brine_parallel_for(setup->context, tile_count, fill_tile, &design);
    gather_sums(&design);
    return (brine_resource){design.cascade, tile_count * tile_bytes, destroy};
}

/* Linear theory moves such waves further sideways than they are long. */
static bool check_depth(const brine_sea *sea, const brine_cascade *cascade, brine_error *error) {
    double variance = 0;
    for (int b = 0; b < cascade->band_count; b++)
        variance += cascade->bands[b].height_variance;
    return 4 * sqrt(variance) <= brine_sea_depth(sea) ||
           brine_fail(
               error,
               "waves %.2g m high would break in a depth of %g m (%slower the wind or the fetch)",
               4 * sqrt(variance), sea->depth,
               sea->spectrum == BRINE_TMA ? "" : "set spectrum = \"tma\", or ");
}

const brine_cascade *brine_cascade_prepare(const brine_setup *setup, brine_error *error) {
    brine_key key = brine_key_add_text(setup->node->parameters_key, "ocean cascade");
    const brine_cascade *cascade = brine_setup_share(setup, key, load, setup, error);
    return cascade && check_depth(setup->node->parameters, cascade, error) ? cascade : NULL;
}
