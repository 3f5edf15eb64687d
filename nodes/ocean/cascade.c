/* Drawing the random modes of each band from a spectrum, after Tessendorf, Simulating Ocean Water,
 * 2001. A band's modes are scaled so that its variance is the integral of the spectrum over it. */
#include "nodes/ocean/cascade.h"

#include "brine_base.h"
#include "engine/base/memory.h"
#include <string.h>

#define FIRST_EDGE 3.5 /* the first band's shortest wave, in peak wavenumbers */
#define BAND_RATIO 6.0
#define SMALLER_TILE 0.8191725 /* its side over the larger's: near no simple ratio */

enum {
    RINGS = 2 * BRINE_MODE_COLUMNS,
    SPOKES = 180
};

typedef struct design {
    const brine_cascade_plan *plan;
    brine_context *context;
    brine_cascade *cascade;
    struct {
        int number; /* counting those that are left out */
        brine_interval wavenumbers;
        bool done;
    } bands[BRINE_MAX_BANDS];
} design;

/* One band's spectrum, as variance per unit area of the plane of wavevectors. */
typedef struct polar_table {
    double ring_spacing;
    float density[RINGS + 2][SPOKES + 1];
} polar_table;

static void fill_table(polar_table *table, const brine_cascade_plan *plan,
                       brine_interval wavenumbers) {
    table->ring_spacing = wavenumbers.high / RINGS;
    for (int ring = (int)brine_max(wavenumbers.low / table->ring_spacing, 1); ring <= RINGS;
         ring++) {
        double k = ring * table->ring_spacing, frequency = brine_wave_frequency(&plan->water, k);
        double half = brine_group_speed(&plan->water, k) * table->ring_spacing / 2, energy = 0;
        for (int tap = -7; tap <= 7; tap += 2) /* so that no narrow peak falls between rings */
            energy += brine_spectrum_energy(&plan->spectrum, frequency + half * tap / 8) * half;
        float *density = table->density[ring];
        if (energy > 0)
            brine_spectrum_fan(&plan->spectrum, frequency, density, SPOKES);
        density[SPOKES] = density[0];
        for (int spoke = 0; spoke <= SPOKES; spoke++)
            density[spoke] *= (float)(energy / ring);
    }
}

/* Up to a factor that is the same throughout the band. */
static double density_at(const polar_table *table, double k, double turns) {
    double out = k / table->ring_spacing, around = (turns - floor(turns)) * SPOKES;
    int ring = (int)out, spoke = (int)brine_min(around, SPOKES - 1);
    double ends[2];
    for (int i = 0; i < 2; i++) {
        const float *pair = table->density[ring + i] + spoke;
        ends[i] = pair[0] + (around - spoke) * (pair[1] - pair[0]);
    }
    return ends[0] + (out - ring) * (ends[1] - ends[0]);
}

/* Phases are random, and amplitudes exact: random ones would make each seed a different height.
 * Returns the mode's variance, which like its amplitudes has yet to be scaled. */
static double draw_mode(const brine_cascade_plan *plan, const polar_table *table,
                        brine_interval wavenumbers, uint64_t seed, const brine_tile *tile,
                        int column, int row) {
    double vector[2], variance = 0;
    brine_mode_wavevector(tile, column, row, vector);
    double k = hypot(vector[0], vector[1]), turns = atan2(vector[1], vector[0]) / (2 * BRINE_PI);
    if (k <= wavenumbers.low || k > wavenumbers.high)
        return 0;
    bool kept =
        k * plan->wavelengths.low <= 2 * BRINE_PI && k * plan->wavelengths.high > 2 * BRINE_PI;
    double frequency = brine_wave_frequency(&plan->water, k);
    uint64_t bits = brine_random_bits(seed, (uint64_t)(uint16_t)column << 16 | (uint16_t)row);
    brine_mode_row *modes = &tile->rows[row + BRINE_MODE_COLUMNS];
    modes->lean[column] = (float)(1 / (k * tanh(k * plan->water.depth)));
    for (int way = 0; way < 2; way++) {
        double density = density_at(table, k, turns + 0.5 * way);
        variance += density;
        modes->amplitude[way][column] = kept ? (float)sqrt(2 * density) : 0;
        modes->phase[way][column] = (float)(bits >> 32 * way & 0xffffff) * 0x1p-24F;
        modes->rate[way][column] = (float)brine_wave_rate(
            &plan->water, way ? -frequency : frequency, vector[0], vector[1]);
    }
    return variance;
}

/* Each of the two tiles counts for half. */
static void scale_mode(const brine_water *water, const brine_tile *tile, int column, int row,
                       float scale, brine_measures *sums) {
    brine_mode_row *modes = &tile->rows[row + BRINE_MODE_COLUMNS];
    double vector[2], variance = 0;
    for (int way = 0; way < 2; way++)
        variance += pow(modes->amplitude[way][column] *= scale, 2) / 4;
    if (variance == 0)
        return;
    brine_mode_wavevector(tile, column, row, vector);
    double k = hypot(vector[0], vector[1]), lean = modes->lean[column] * k;
    double frequency = brine_wave_frequency(water, k);
    double breaking = k * BRINE_SHORTEST_BREAKER <= 2 * BRINE_PI ? variance * pow(k * lean, 2) : 0;
    sums->wavenumber += variance * k;
    sums->height_squared += variance;
    sums->slope_squared += variance * k * k;
    sums->bend_squared += variance * k * k * k * k;
    sums->strain_squared += variance * k * k * lean * lean;
    sums->speed_squared += variance * frequency * frequency * (1 + lean * lean);
    sums->breaking_squared += breaking;
    sums->breaking_rate_squared += breaking * frequency * frequency;
    sums->drop += variance * k * lean;
}

/* Half of the plane holds all the modes. */
#define EACH_MODE(column, row)                                                                     \
    for (int row = 1 - BRINE_MODE_COLUMNS; (row) < BRINE_MODE_COLUMNS; (row)++)                    \
        for (int column = (row) > 0 ? 0 : 1; (column) < BRINE_MODE_COLUMNS; (column)++)

static void place_tile(brine_tile *tile, int number, double highest) {
    double periods = (BRINE_MODE_COLUMNS - 0.5) * (number % 2 ? SMALLER_TILE : 1);
    double scale = highest / periods * BRINE_TILE_SIZE / (2 * BRINE_PI);
    double angle = 0.3 + 2.399963 * number; /* the golden angle */
    tile->to_texels[0][0] = tile->to_texels[1][1] = scale * cos(angle);
    tile->to_texels[0][1] = scale * sin(angle);
    tile->to_texels[1][0] = -scale * sin(angle);
}

/* Chebyshev's points, between the longest waves that matter and the shortest. */
static void place_knots(brine_band *band, const brine_cascade_plan *plan,
                        brine_interval frequencies, double highest) {
    double lowest =
        brine_wavenumber(&plan->water, brine_spectrum_quantile(&plan->spectrum, frequencies, 2e-3));
    band->wavenumbers = (brine_interval){brine_min(lowest, highest / 2), highest};
    for (int j = 0; j < BRINE_DEPTH_KNOTS; j++)
        band->knots[j] = highest * pow(band->wavenumbers.low / highest,
                                       (1 + cos(BRINE_PI * (j + 0.5) / BRINE_DEPTH_KNOTS)) / 2);
}

static void fill_band(void *user, size_t index, int worker) {
    design *design = user;
    const brine_cascade_plan *plan = design->plan;
    brine_band *band = &design->cascade->bands[index];
    brine_interval wavenumbers = design->bands[index].wavenumbers;
    brine_interval frequencies = {brine_wave_frequency(&plan->water, wavenumbers.low),
                                  brine_wave_frequency(&plan->water, wavenumbers.high)};
    polar_table *table = calloc(1, sizeof *table);
    if (!table)
        return;
    fill_table(table, plan, wavenumbers);
    double variance = brine_spectrum_variance(&plan->spectrum, frequencies);
    for (int t = 0; t < 2; t++) {
        brine_tile *tile = &band->tiles[t];
        int number = 2 * design->bands[index].number + t;
        uint64_t seed = brine_random_bits(plan->seed, (uint64_t)number);
        double sum = 0;
        tile->rows = design->cascade->memory + (2 * index + (size_t)t) * BRINE_MODE_ROWS;
        memset(tile->rows, 0, BRINE_MODE_ROWS * sizeof *tile->rows);
        place_tile(tile, number, wavenumbers.high);
        EACH_MODE (column, row)
            sum += draw_mode(plan, table, wavenumbers, seed, tile, column, row);
        EACH_MODE (column, row)
            scale_mode(&plan->water, tile, column, row, sum > 0 ? (float)sqrt(variance / sum) : 0,
                       &band->measures);
        band->mixing_seed = (uint32_t)seed;
    }
    free(table);
    place_knots(band, plan, frequencies, wavenumbers.high);
    band->measures.wavenumber /= band->measures.height_squared;
    double shortest = brine_max(2 * BRINE_PI / wavenumbers.high, plan->wavelengths.low);
    double longest =
        brine_min(BAND_RATIO * 2 * BRINE_PI / wavenumbers.high, plan->wavelengths.high);
    band->measures.shortest = shortest;
    band->measures.wavelength = sqrt(shortest * brine_max(longest, shortest));
    design->bands[index].done = true;
}

/* A measured sea may have several peaks, so its longest waves stand in for JONSWAP's, of which a
 * twentieth of the variance lies below 0.83 of the peak frequency. */
static double first_edge(const brine_cascade_plan *plan) {
    const brine_spectrum *spectrum = &plan->spectrum;
    double peak = spectrum->measured
                      ? brine_spectrum_quantile(spectrum, spectrum->measured->span, 0.05) / 0.83
                  : plan->lowest_peak > 0 ? plan->lowest_peak
                                          : spectrum->peak;
    return FIRST_EDGE * brine_max(brine_wavenumber(&plan->water, peak), 1e-4);
}

static size_t plan_bands(design *design) {
    const brine_cascade_plan *plan = design->plan;
    if (plan->spectrum.scale == 0)
        return 0;
    double limit = 2 * BRINE_PI / plan->wavelengths.low;
    if (plan->spectrum.measured)
        limit =
            brine_min(limit, brine_wavenumber(&plan->water, plan->spectrum.measured->span.high));
    size_t count = 0;
    brine_interval wavenumbers = {1e-12, first_edge(plan)};
    for (int number = 0; wavenumbers.low < limit && number < BRINE_MAX_BANDS; number++) {
        design->bands[count].number = number;
        design->bands[count].wavenumbers = wavenumbers;
        count += wavenumbers.high * plan->wavelengths.high > 2 * BRINE_PI;
        wavenumbers = (brine_interval){wavenumbers.high, wavenumbers.high * BAND_RATIO};
    }
    return count;
}

static void destroy(void *data) {
    brine_cascade *cascade = data;
    if (cascade)
        free(cascade->memory);
    free(cascade);
}

static brine_key key_of(brine_cascade_plan plan) {
    brine_key key = plan.spectrum.measured ? plan.spectrum.measured->key : (brine_key){{0}};
    plan.spectrum.measured = NULL;
    return brine_key_add(key, &plan, sizeof plan);
}

static brine_resource load(const void *user, brine_error *error) {
    design design = *(const struct design *)user;
    size_t count = plan_bands(&design),
           bytes = count * 2 * BRINE_MODE_ROWS * sizeof(brine_mode_row);
    brine_cascade *cascade = design.cascade = calloc(1, sizeof *cascade);
    bool ok = cascade && (cascade->memory = brine_allocate_buffer(bytes, 1));
    if (ok)
        brine_parallel_for(design.context, count, fill_band, &design);
    for (size_t i = 0; ok && i < count; i++)
        if ((ok = design.bands[i].done) && cascade->bands[i].measures.height_squared > 1e-30)
            cascade->bands[cascade->band_count++] = cascade->bands[i];
    if (!ok) {
        destroy(cascade);
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    cascade->key = key_of(*design.plan);
    cascade->water = design.plan->water;
    return (brine_resource){cascade, bytes, destroy};
}

const brine_cascade *brine_cascade_prepare(const brine_setup *setup, const brine_cascade_plan *plan,
                                           brine_error *error) {
    return brine_setup_share(setup, key_of(*plan), load, &(design){plan, setup->context}, error);
}
