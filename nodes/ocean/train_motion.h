/* The motion of a train's water. Stokes's wave moves it sideways as Gerstner's does, so shorter
 * waves ride on either alike. Its height is the series at the place where the water ends up. */
#pragma once

#include "nodes/ocean/column.h"

typedef struct brine_train_phase {
    vfloat turns; /* from the crest */
    vfloat sine, cosine;
    vfloat envelope, envelope_along, envelope_across; /* with its slopes */
} brine_train_phase;

/* Falls from 1 at the middle to 0 at half the length. The slope goes in the gradient's x. */
BRINE_INLINE vdual brine_train_window(vdouble distance, double per_length) {
    if (per_length == 0)
        return vdual_constant(vsplat(1));
    vfloat sine, cosine;
    vsincos_turns(vclamp(vnarrow(vdouble_scale(distance, per_length)), -0.5F, 0.5F), &sine,
                  &cosine);
    return (vdual){0.5F + 0.5F * cosine, {sine * (float)(-BRINE_PI * per_length)}};
}

/* `time` is in seconds from the sea's. */
static inline brine_train_phase brine_train_phase_at(const brine_sea *sea, const brine_train *train,
                                                     vdouble x, vdouble z, vfloat time) {
    const double *direction = train->direction;
    x = vdouble_subtract(x, vdouble_splat(train->center[0]));
    z = vdouble_subtract(z, vdouble_splat(train->center[1]));
    vdouble along = vdouble_fma(x, direction[0], vdouble_scale(z, direction[1]));
    vdouble across = vdouble_fma(z, direction[0], vdouble_scale(x, -direction[1]));
    vdouble now = vdouble_add(vwiden(time), vdouble_splat(sea->time));
    vdouble turns =
        vdouble_fma(now, -train->rate, vdouble_scale(along, 1 / train->measures.wavelength));
    vdual crest = brine_train_window(across, train->per_crest_length);
    vdual group =
        brine_train_window(vdouble_fma(now, -train->group_drift, along), train->per_group_length);
    brine_train_phase phase = {vnarrow(vdouble_subtract(turns, vdouble_floor(turns))),
                               .envelope = crest.value * group.value,
                               .envelope_along = crest.value * group.gradient.x,
                               .envelope_across = group.value * crest.gradient.x};
    vsincos_turns(phase.turns, &phase.sine, &phase.cosine);
    return phase;
}

/* The unweighted height at the surface, and in the gradient's x its slope along the wave. Like
 * Gerstner's, it has yet to be raised by the drop. */
static inline vdual brine_train_height(const brine_train *train, const brine_train_phase *phase,
                                       double chop) {
    float k = (float)train->measures.wavenumber, amplitude = (float)train->amplitude;
    if (!train->is_stokes)
        return (vdual){phase->cosine * amplitude, {phase->sine * (-amplitude * k)}};
    float squeeze = (float)(chop * train->lean) * amplitude * k;
    vfloat turns = phase->turns - phase->sine * (squeeze / (float)(2 * BRINE_PI));
    vdual height = vdual_constant(vsplat((float)(-chop * train->measures.drop)));
    for (int j = 1; j <= BRINE_HARMONICS; j++) {
        vfloat sine, cosine;
        vsincos_turns(turns * (float)j, &sine, &cosine);
        height.value += cosine * (float)train->heights[j - 1];
        height.gradient.x -= sine * ((float)(j * train->heights[j - 1]) * k);
    }
    height.gradient.x *= 1.0F - phase->cosine * squeeze;
    return height;
}

/* The weighted displacement of the surface. `drop` is as in brine_share. */
static inline brine_motion brine_train_motion(const brine_train *train,
                                              const brine_train_phase *phase, double chop,
                                              vfloat weight, vfloat *drop) {
    float sway = (float)(-chop * train->lean * train->amplitude);
    vdual scale = {weight * phase->envelope,
                   {weight * phase->envelope_along, vsplat(0), weight * phase->envelope_across}};
    vdual raise =
        vdual_scale(vdual_multiply(scale, scale), vsplat((float)(chop * train->measures.drop)));
    vdual up = vdual_add(vdual_multiply(scale, brine_train_height(train, phase, chop)), raise);
    vdual forward = vdual_multiply(
        scale,
        (vdual){phase->sine * sway, {phase->cosine * (sway * (float)train->measures.wavenumber)}});
    float cosine = (float)train->direction[0], sine = (float)train->direction[1];
    vdual parts[] = {up, vdual_scale(forward, vsplat(cosine)), vdual_scale(forward, vsplat(sine))};
    brine_motion motion;
    for (int c = 0; c < 3; c++) {
        motion.value[c] = parts[c].value;
        motion.along_x[c] = parts[c].gradient.x * cosine - parts[c].gradient.z * sine;
        motion.along_z[c] = parts[c].gradient.x * sine + parts[c].gradient.z * cosine;
    }
    *drop = raise.value;
    return motion;
}
