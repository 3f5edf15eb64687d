/* The empirical spectra (Pierson-Moskowitz, JONSWAP and TMA) and their directional spreadings, as
 * gathered in Horvath, Empirical Directional Wave Spectra for Computer Graphics, 2015. */
#include "nodes/ocean/spectrum.h"

#include <complex.h>

/* Beyond this the sea is fully developed: JONSWAP's peak has reached Pierson and Moskowitz's. */
#define LONGEST_SCALED_FETCH 17400.0

#define NARROWEST_EXPONENT 100.0 /* of a spreading: about 8 degrees to either side */

enum {
    INTEGRAL_STEPS = 4096
};

/* ---- Over frequency ---- */

/* Kitaigorodskii's limit on the energy of long waves in shallow water. */
static double depth_limit(double frequency, double depth) {
    double x = brine_min(frequency * sqrt(depth / BRINE_GRAVITY), 2);
    return x <= 1 ? x * x / 2 : 1 - (2 - x) * (2 - x) / 2;
}

double brine_spectrum_energy(const brine_spectrum *spectrum, double frequency) {
    if (spectrum->measured)
        return brine_measured_energy(spectrum->measured, frequency);
    double ratio = frequency / spectrum->peak, offset = (ratio - 1) / (ratio <= 1 ? 0.07 : 0.09);
    if (ratio < 0.25)
        return 0;
    return spectrum->scale * BRINE_GRAVITY * BRINE_GRAVITY * pow(frequency, -5) *
           exp(log(spectrum->sharpness) * exp(-offset * offset / 2) - 1.25 * pow(ratio, -4)) *
           depth_limit(frequency, spectrum->limiting_depth);
}

/* Integrates until the sum passes `enough`, and tells where that was. */
static double integrate(const brine_spectrum *spectrum, brine_interval frequencies, double enough,
                        double *reached) {
    double step = (frequencies.high - frequencies.low) / INTEGRAL_STEPS, sum = 0;
    for (int i = 0; i < INTEGRAL_STEPS && sum <= enough; i++) {
        *reached = frequencies.low + (i + 0.5) * step;
        sum += brine_spectrum_energy(spectrum, *reached) * step;
    }
    return sum;
}

double brine_spectrum_variance(const brine_spectrum *spectrum, brine_interval frequencies) {
    return integrate(spectrum, frequencies, INFINITY, &(double){0});
}

double brine_spectrum_quantile(const brine_spectrum *spectrum, brine_interval frequencies,
                               double share) {
    double frequency = frequencies.low;
    integrate(spectrum, frequencies, share * brine_spectrum_variance(spectrum, frequencies),
              &frequency);
    return frequency;
}

brine_interval brine_spectrum_span(const brine_spectrum *spectrum) {
    return spectrum->measured ? spectrum->measured->span : (brine_interval){0, 30 * spectrum->peak};
}

static double significant_height(const brine_spectrum *spectrum) {
    return 4 * sqrt(brine_spectrum_variance(spectrum, brine_spectrum_span(spectrum)));
}

/* ---- Over direction. These need no normalising, since the fan is summed. ---- */

static double cosine_power(double angle, double exponent) {
    return pow((1 + cos(angle)) / 2, brine_min(exponent, NARROWEST_EXPONENT));
}

static double donelan_banner(double ratio, double angle) {
    double beta = ratio < 0.95  ? 2.61 * pow(ratio, 1.3)
                  : ratio < 1.6 ? 2.28 * pow(ratio, -1.3)
                                : pow(10, -0.4 + 0.8393 * pow(ratio, -1.134));
    return pow(cosh(beta * angle), -2);
}

/* `angle` is from the mean direction, and within half a turn of it. */
static double modelled(const brine_spectrum *spectrum, double ratio, double angle) {
    double age = spectrum->wave_age;
    switch ((int)spectrum->spreading) {
    case BRINE_COSINE_SQUARED:
        return pow(brine_max(cos(angle), 0), 2);
    case BRINE_MITSUYASU:
        return cosine_power(angle, 11.5 * pow(age, -2.5) * pow(ratio, ratio <= 1 ? 5 : -2.5));
    case BRINE_DONELAN_BANNER:
        return donelan_banner(ratio, angle);
    default:
        return cosine_power(angle, ratio <= 1 ? 6.97 * pow(ratio, 4.06)
                                              : 9.77 * pow(ratio, -2.33 - 1.45 * (age - 1.17)));
    }
}

static double complex limited(double complex a, double most) {
    return cabs(a) > most ? a * most / cabs(a) : a;
}

/* Lygre and Krogstad's estimate: the fan of most entropy that has the bin's moments. It is never
 * negative, as their Fourier series can be. Rounding in the files gives moments that no fan has, so
 * the coefficients are held back from the unit circle. */
static double of_most_entropy(const brine_bin *bin, double angle) {
    double complex first = limited(bin->r1, 0.97), reflection = 0, turn = cexp(-I * angle);
    if (!isnan(bin->r2 + bin->alpha2))
        reflection = limited((bin->r2 * cexp(2 * I * (bin->alpha2 - bin->alpha1)) - first * first) /
                                 (1 - first * first),
                             0.9);
    return pow(cabs(1 - (first - reflection * first) * turn - reflection * turn * turn), -2);
}

void brine_spectrum_fan(const brine_spectrum *spectrum, double frequency, float *fan, int count) {
    const brine_measurement *measured = spectrum->measured;
    const brine_bin *bin = measured ? brine_nearest_bin(measured, frequency) : NULL;
    bool has_direction = bin && !isnan(bin->alpha1);
    double mean = spectrum->direction + (has_direction ? bin->alpha1 - measured->direction : 0);
    double ratio = frequency / spectrum->peak, sum = 0;
    double narrowing = 16.1 * spectrum->swell * spectrum->swell * tanh(1 / ratio);
    for (int i = 0; i < count; i++) {
        double angle = remainder(2 * BRINE_PI * i / count - mean, 2 * BRINE_PI);
        double share = has_direction && !isnan(bin->r1) ? of_most_entropy(bin, angle)
                                                        : modelled(spectrum, ratio, angle);
        fan[i] = (float)(share * cosine_power(angle, narrowing));
        sum += fan[i];
    }
    for (int i = 0; i < count; i++)
        fan[i] *= (float)(count / (2 * BRINE_PI * sum));
}

/* ---- Making them ---- */

static brine_spectrum spread_like(const brine_ocean *layer, double usual_direction) {
    return (brine_spectrum){.limiting_depth = INFINITY,
                            .direction = isnan(layer->direction)
                                             ? usual_direction
                                             : fmod(layer->direction, 360) * BRINE_PI / 180,
                            .swell = layer->swell,
                            .spreading = layer->spreading};
}

/* In deep water the height goes as the square of the period. */
static double peak_for_height(brine_spectrum spectrum, double height) {
    spectrum.peak = 1;
    return sqrt(significant_height(&spectrum) / height);
}

static bool check_steepness(const brine_spectrum *spectrum, brine_error *error) {
    if (spectrum->scale == 0)
        return true;
    double k = brine_wavenumber(&BRINE_DEEP_WATER, spectrum->peak);
    double most = brine_breaking_height(&BRINE_DEEP_WATER, k),
           height = significant_height(spectrum);
    return height <= most ||
           brine_fail(error,
                      "waves with a period of %.3g s break above %.2g m, so cannot be %.3g m high",
                      2 * BRINE_PI / spectrum->peak, most, height);
}

bool brine_spectrum_of_wind(brine_spectrum *spectrum, const brine_ocean *layer, double depth,
                            brine_error *error) {
    bool developed = layer->spectrum == BRINE_PIERSON_MOSKOWITZ;
    double wind = layer->wind_speed, height = layer->wave_height;
    double fetch = brine_min(BRINE_GRAVITY * layer->fetch / (wind * wind), LONGEST_SCALED_FETCH);
    *spectrum = spread_like(layer, 0);
    spectrum->scale = developed ? 0.0081 : 0.076 * pow(fetch, -0.22);
    spectrum->sharpness = developed ? 1 : layer->sharpness;
    spectrum->wave_age = developed ? pow(0.74 / 1.25, 0.25) : 7 * BRINE_PI * pow(fetch, -0.33);
    double own_peak = spectrum->wave_age * BRINE_GRAVITY / wind;
    spectrum->peak = !isnan(layer->period) ? 2 * BRINE_PI / layer->period
                     : !isnan(height)      ? peak_for_height(*spectrum, height)
                                           : own_peak;
    if (layer->spectrum == BRINE_TMA && !isnan(depth))
        spectrum->limiting_depth = depth;
    if (!(spectrum->peak < 1e6))
        *spectrum = (brine_spectrum){0};
    else if (!isnan(height))
        spectrum->scale *= pow(height / significant_height(spectrum), 2);
    else /* waves that are longer than the wind's are no higher */
        spectrum->scale *= pow(brine_min(spectrum->peak / own_peak, 1), 4);
    return isnan(height + layer->period) || check_steepness(spectrum, error);
}

bool brine_spectrum_of_buoy(brine_spectrum *spectrum, const brine_ocean *layer,
                            const brine_measurement *measured, brine_error *error) {
    *spectrum = spread_like(layer, measured->direction);
    spectrum->measured = measured;
    spectrum->peak = measured->peak;
    spectrum->wave_age = 1;
    spectrum->scale = brine_measured_energy(measured, measured->peak) > 0;
    if (check_steepness(spectrum, error))
        return true;
    brine_error_append(error, " (are its columns in Hz and m^2/Hz?)");
    return brine_error_prepend(error, "%s: ", layer->path);
}
