#include "nodes/ocean/measurement.h"

#include "engine/base/map.h"
#include "engine/io/file.h"
#include "nodes/ocean/ndbc.h"
#include "nodes/ocean/spectrum_table.h"
#include <stdlib.h>
#include <string.h>

#define HERTZ (2 * BRINE_PI)

/* The last bin at or below this frequency, but never the last of all. */
static const brine_bin *bin_below(const brine_measurement *measured, double frequency) {
    size_t low = 0, high = measured->count - 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(measured->bins[middle].frequency <= frequency ? &low : &high) = middle;
    }
    return &measured->bins[low];
}

static double share_across(const brine_bin *bin, double frequency) {
    return brine_clamp((frequency - bin->frequency) / (bin[1].frequency - bin->frequency), 0, 1);
}

double brine_measured_energy(const brine_measurement *measured, double frequency) {
    if (frequency < measured->span.low || frequency > measured->span.high)
        return 0;
    const brine_bin *bin = bin_below(measured, frequency);
    return bin->energy + share_across(bin, frequency) * (bin[1].energy - bin->energy);
}

const brine_bin *brine_nearest_bin(const brine_measurement *measured, double frequency) {
    const brine_bin *bin = bin_below(measured, frequency);
    return bin + (share_across(bin, frequency) > 0.5);
}

/* ---- Densities ---- */

static bool check_bin(const double *pair, double previous, brine_error *error) {
    if (isnan(pair[1]))
        return brine_fail(error, "the density at %g Hz is marked as missing; pick another record",
                          pair[0]);
    if (!(pair[0] >= 0 && pair[0] <= 1e3))
        return brine_fail(error, "%g Hz is not the frequency of a water wave", pair[0]);
    if (!(pair[1] >= 0 && pair[1] <= 1e9))
        return brine_fail(error, "the density at %g Hz cannot be %g", pair[0], pair[1]);
    return pair[0] > previous ||
           brine_fail(error, "the frequencies must be in order, but %g Hz follows %g Hz", pair[0],
                      previous);
}

/* From pairs of hertz and m^2 per hertz. */
static brine_measurement *from_pairs(const double *pairs, size_t count, brine_error *error) {
    if (count < 2) {
        brine_fail(error, "a spectrum needs two frequencies or more, and this has %zu", count);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (!check_bin(pairs + 2 * i, i ? pairs[2 * i - 2] : -1, error))
            return NULL;
    brine_measurement *measured = calloc(1, sizeof *measured + count * sizeof(brine_bin));
    if (!measured) {
        brine_fail_memory(error);
        return NULL;
    }
    measured->count = count;
    for (size_t i = 0; i < count; i++)
        measured->bins[i] =
            (brine_bin){pairs[2 * i] * HERTZ, pairs[2 * i + 1] / HERTZ, NAN, NAN, NAN, NAN};
    return measured;
}

static brine_measurement *read_table(brine_text text, const brine_ocean *layer,
                                     brine_error *error) {
    const char *record = layer->record;
    if (record && strcmp(record, "1") != 0) {
        brine_fail(error, "a table of frequencies is one record, so has no record '%s'", record);
        return NULL;
    }
    size_t count = 0;
    double *pairs = brine_spectrum_table_read(text, layer, &count, error);
    brine_measurement *measured = pairs ? from_pairs(pairs, count, error) : NULL;
    free(pairs);
    return measured;
}

/* ---- Directions ---- */

typedef struct source {
    const brine_ocean *layer;
    brine_key key;
} source;

/* NDBC tells where waves come from, clockwise from north. North is -z, and east +x. */
static bool set_direction(brine_bin *bin, int file, double value, brine_error *error) {
    bool is_angle = file == BRINE_ALPHA1 || file == BRINE_ALPHA2;
    double *members[] = {&bin->alpha1, &bin->alpha2, &bin->r1, &bin->r2};
    *members[file] = is_angle ? (value + 90) * BRINE_PI / 180 : value;
    return !(value < 0 || value > (is_angle ? 360 : 1)) ||
           brine_fail(error, "the value at %g Hz cannot be %g", bin->frequency / HERTZ, value);
}

/* Historical files give r1 and r2 in hundredths. */
static bool set_directions(brine_measurement *measured, int file, const brine_ndbc_row *row,
                           brine_error *error) {
    double scale = 1;
    for (size_t i = 0; i < row->count; i++)
        if (file >= BRINE_R1 && row->is_historical && row->pairs[i][1] > 1)
            scale = 0.01;
    for (size_t i = 0; i < measured->count; i++) {
        brine_bin *bin = &measured->bins[i];
        if (row->count != measured->count || fabs(row->pairs[i][0] - bin->frequency / HERTZ) > 1e-3)
            return brine_fail(error, "line %zu: its frequencies are not those of the densities",
                              row->line);
        if (!set_direction(bin, file, row->pairs[i][1] * scale, error))
            return brine_error_prepend(error, "line %zu: ", row->line);
    }
    return true;
}

static bool read_directions(brine_measurement *measured, const source *source, int file,
                            const char *date, brine_error *error) {
    const char *path = source->layer->direction_files[file];
    size_t size = 0;
    char *content = brine_read_file(path, &size, error);
    if (!content)
        return false;
    brine_ndbc_row row;
    brine_text text = {content, content + size};
    brine_ndbc_restore_spaces(content, size);
    bool ok = brine_ndbc_check_directions(text, file, error) &&
              brine_ndbc_read(text, date, &row, error) &&
              set_directions(measured, file, &row, error);
    free(content);
    if (!ok)
        brine_error_append(error, " (directional = false leaves this file alone)");
    return ok || brine_error_prepend(error, "%s: ", path);
}

static void summarise(brine_measurement *measured) {
    const brine_bin *bins = measured->bins, *last = bins + measured->count - 1, *peak = bins;
    double x = 0, z = 0;
    for (const brine_bin *bin = bins; bin <= last; bin++) {
        double width = (bin + (bin < last))->frequency - (bin - (bin > bins))->frequency;
        double weight = bin->energy * width * (isnan(bin->r1) ? 1 : bin->r1);
        x += isnan(bin->alpha1) ? 0 : weight * cos(bin->alpha1);
        z += isnan(bin->alpha1) ? 0 : weight * sin(bin->alpha1);
        peak = bin->energy > peak->energy || peak->frequency == 0 ? bin : peak;
    }
    measured->direction = atan2(z, x);
    measured->peak = peak->frequency;
    measured->span = (brine_interval){brine_max(1.5 * bins->frequency - bins[1].frequency / 2, 0),
                                      1.5 * last->frequency - last[-1].frequency / 2};
}

/* ---- Loading ---- */

static brine_measurement *read_densities(brine_text text, const brine_ocean *layer,
                                         brine_ndbc_row *row, brine_error *error) {
    if (!brine_is_ndbc(text))
        return read_table(text, layer, error);
    if (!brine_ndbc_check_densities(text, error) ||
        !brine_ndbc_read(text, layer->record ? layer->record : "1", row, error))
        return NULL;
    brine_measurement *measured = from_pairs(row->pairs[0], row->count, error);
    if (!measured)
        brine_error_prepend(error, "line %zu: ", row->line);
    return measured;
}

static brine_resource load(const void *user, brine_error *error) {
    const source *source = user;
    size_t size = 0;
    char *content = brine_read_file(source->layer->path, &size, error);
    if (!content)
        return (brine_resource){0};
    brine_ndbc_row row = {0};
    brine_ndbc_restore_spaces(content, size);
    brine_measurement *measured =
        read_densities((brine_text){content, content + size}, source->layer, &row, error);
    free(content);
    bool ok = measured || brine_error_prepend(error, "%s: ", source->layer->path);
    for (int file = 0; measured && ok && file < BRINE_DIRECTION_FILES; file++)
        if (source->layer->directional && source->layer->direction_files[file])
            ok = row.count ? read_directions(measured, source, file, row.date, error)
                           : brine_fail(error, "%s: only NDBC's records can have direction files",
                                        source->layer->path);
    if (!measured || !ok) {
        free(measured);
        return (brine_resource){0};
    }
    summarise(measured);
    measured->key = source->key;
    return (brine_resource){measured, measured->count * sizeof(brine_bin), free};
}

const brine_measurement *brine_measurement_prepare(const brine_setup *setup,
                                                   const brine_ocean *layer, brine_error *error) {
    source source = {layer, .key = brine_key_add_text((brine_key){{0}}, layer->record)};
    source.key = brine_key_add(source.key, &layer->legacy, sizeof layer->legacy);
    if (!brine_setup_file(setup, &source.key, layer->path, error))
        return NULL;
    for (int file = 0; layer->directional && file < BRINE_DIRECTION_FILES; file++) {
        const char *path = layer->direction_files[file];
        source.key = brine_key_add(source.key, &file, sizeof file);
        if (path && !brine_setup_file(setup, &source.key, path, error))
            return NULL;
    }
    return brine_setup_share(setup, source.key, load, &source, error);
}
