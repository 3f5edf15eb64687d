/* Designing a regular wave from a node's parameters: Gerstner's trochoid, or the series of
 * stokes.h. */
#include "nodes/ocean/train.h"

#include "nodes/ocean/stokes.h"

/* Beyond this Ursell number, Stokes's series grows false crests in the troughs. */
#define LONGEST_STOKES_WAVE 40.0

static bool check_stokes(double height, double k, const brine_water *water, brine_error *error) {
    double wavelength = 2 * BRINE_PI / k, most = brine_breaking_height(water, k);
    if (height > most)
        return brine_fail(error, "a wave %.3g m long breaks above %.3g m, so cannot be %g m high",
                          wavelength, most, height);
    return height * wavelength * wavelength <= LONGEST_STOKES_WAVE * pow(water->depth, 3) ||
           brine_fail(
               error,
               "a wave %.3g m long and %g m high is beyond Stokes's theory in a depth of %g m "
               "(lower or shorten it, or use gerstner_wave)",
               wavelength, height, water->depth);
}

static bool check_gerstner(double height, double k, const brine_water *water, brine_error *error) {
    double most = 2 * tanh(k * water->depth) / k;
    return height <= most ||
           brine_fail(error, "a wave %.3g m long folds over above %.3g m, so cannot be %g m high",
                      2 * BRINE_PI / k, most, height);
}

/* A steep wave is faster, so for its period it is longer than a low one. */
static double stokes_wavenumber(const brine_single_wave *wave, const brine_water *water, double k) {
    for (int step = 0; step < 50; step++) {
        double height = brine_min(wave->height, brine_breaking_height(water, k));
        double speed = brine_stokes_wave(height, k, water->depth).speed;
        k = sqrt(k * 2 * BRINE_PI / wave->period / speed);
    }
    return k;
}

static void set_harmonics(brine_train *train, const brine_water *water, double k) {
    brine_stokes series = brine_stokes_wave(2 * train->amplitude, k, water->depth);
    for (int j = 0; j < BRINE_HARMONICS; j++) {
        train->heights[j] = train->is_stokes ? series.heights[j] : j == 0 ? train->amplitude : 0;
        train->speeds[j] = series.speeds[j] / series.speed * train->frequency / k;
        train->decays[j] = brine_decay_of((j + 1) * k, water->depth);
    }
}

static brine_measures measures_of(const brine_train *train, double k) {
    double ends = BRINE_PI * (train->per_crest_length + train->per_group_length);
    double drop = train->amplitude * train->amplitude * k * train->lean / 2;
    double height = 0, slope = 0, bend = 0;
    for (int j = 0; j < BRINE_HARMONICS; j++) {
        height += fabs(train->heights[j]);
        slope += fabs(train->heights[j]) * ((j + 1) * k + ends);
        bend += fabs(train->heights[j]) * pow((j + 1) * k + 2 * ends, 2);
    }
    return (brine_measures){.wavelength = 2 * BRINE_PI / k,
                            .shortest = 2 * BRINE_PI / k / (train->is_stokes ? 2 : 1),
                            .wavenumber = k,
                            .height_squared = height * height,
                            .slope_squared = pow(slope + 2 * drop * ends, 2),
                            .bend_squared = bend * bend,
                            .strain_squared = pow(train->amplitude * (k + ends) * train->lean, 2),
                            .speed_squared = pow(slope / k * train->frequency, 2) *
                                             (1 + train->lean * train->lean),
                            .drop = drop};
}

bool brine_train_design(brine_train *train, const brine_node *layer, const brine_water *water,
                        brine_error *error) {
    const brine_single_wave *wave = layer->parameters;
    bool is_stokes = brine_kind_of_layer(layer) == BRINE_STOKES_LAYER;
    double k = isnan(wave->period) ? 2 * BRINE_PI / wave->wavelength
                                   : brine_wavenumber(water, 2 * BRINE_PI / wave->period);
    if (is_stokes && !isnan(wave->period) && check_stokes(wave->height / 2, k, water, NULL))
        k = stokes_wavenumber(wave, water, k);
    if (!(is_stokes ? check_stokes : check_gerstner)(wave->height, k, water, error))
        return false;
    double angle = fmod(wave->direction, 360) * BRINE_PI / 180;
    double frequency = is_stokes ? k * brine_stokes_wave(wave->height, k, water->depth).speed
                                 : brine_wave_frequency(water, k);
    double current = water->current[0] * cos(angle) + water->current[1] * sin(angle);
    if (water->loop > 0 && !isnan(wave->group_length))
        return brine_fail(error, "a group of waves travels away, so it cannot be in a loop");
    *train =
        (brine_train){.center = {wave->center[0], wave->center[2]},
                      .direction = {cos(angle), sin(angle)},
                      .rate = brine_wave_rate(water, frequency, k * cos(angle), k * sin(angle)),
                      .amplitude = wave->height / 2,
                      .lean = 1 / tanh(k * water->depth),
                      .per_crest_length = isnan(wave->crest_length) ? 0 : 1 / wave->crest_length,
                      .per_group_length = isnan(wave->group_length) ? 0 : 1 / wave->group_length,
                      .group_speed = brine_group_speed(water, k),
                      .group_drift = brine_group_speed(water, k) + current,
                      .is_stokes = is_stokes};
    train->frequency = 2 * BRINE_PI * train->rate - k * current;
    set_harmonics(train, water, k);
    train->measures = measures_of(train, k);
    return true;
}
