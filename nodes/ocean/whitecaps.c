/* Foam that breaking crests have left. A crest breaks where it squeezes the water beyond a
 * threshold. Waves are known at all times, so a sample looks back at how its own water was
 * squeezed, and needs no earlier frame. */
#include "nodes/ocean/train_motion.h"

#define ONSET 0.1F /* the squeeze beyond the threshold that gives full cover */

enum {
    MOMENTS = 3 * BRINE_HISTORY_TEXTURES,
    SUBSTEPS = 6 /* between two moments, so that a trail has no ribs */
};

static void add_band(vfloat squeezes[MOMENTS], const brine_part *part, vdouble x, vdouble z,
                     vfloat weight) {
    brine_site site;
    brine_find_site(&site, part->band, x, z);
    for (size_t i = 0; i < BRINE_HISTORY_TEXTURES && part->history[i]; i++)
        brine_add_texture(squeezes + 3 * i, &site, part->history[i],
                          (const vfloat[]){weight, weight, weight});
}

static void add_train(vfloat squeezes[MOMENTS], const brine_sea *sea, const brine_train *train,
                      vdouble x, vdouble z, vfloat weight) {
    const double *current = sea->water.current;
    float most = (float)(train->amplitude * train->lean * train->measures.wavenumber);
    for (int i = 0; i < sea->moment_count; i++) {
        float age = (float)(sea->first_age + i * sea->age_step);
        brine_train_phase phase =
            brine_train_phase_at(sea, train, vdouble_add(x, vdouble_splat(-age * current[0])),
                                 vdouble_add(z, vdouble_splat(-age * current[1])),
                                 vsplat(sea->first_offset + sea->duration / 2 - age));
        squeezes[i] += weight * phase.envelope * phase.cosine * most;
    }
}

/* The mean cover from random waves: Rice's rate at which they pass the threshold, times the
 * integral of one patch's fading. */
static vfloat mean_cover(const brine_sea *sea, const brine_column *column, bool filtered) {
    vfloat variance = vsplat(1e-12F), rate_variance = vsplat(0);
    for (int p = 0; p < sea->part_count; p++) {
        vfloat weight = filtered ? column->shares[p].weight : column->shares[p].mask;
        variance += weight * weight * (float)sea->parts[p].measures->breaking_squared;
        rate_variance += weight * weight * (float)sea->parts[p].measures->breaking_rate_squared;
    }
    float level = (float)sea->ocean->whitecap_threshold + ONSET / 2;
    vfloat rate = vsqrt(rate_variance / variance) * vexp(-0.5F * level * level / variance);
    return 1.0F - vexp(rate * (-sea->life / 3 / (float)(2 * BRINE_PI)));
}

/* Catmull and Rom's spline, between the middle two of four values. */
BRINE_INLINE vfloat interpolate(const vfloat values[4], float t) {
    float s = 1 - t;
    return values[0] * (-0.5F * t * s * s) + values[1] * (s + t * s * (1 - 1.5F * t)) +
           values[2] * (t + t * s * (1 - 1.5F * s)) + values[3] * (-0.5F * s * t * t);
}

/* Substeps that are yet to come stand for the present. */
static vfloat cover_of(const brine_sea *sea, const vfloat squeezes[MOMENTS]) {
    float present = (float)(-sea->first_age / sea->age_step),
          fading = (float)sea->age_step / sea->life;
    vfloat cover = vsplat(0);
    for (int moment = 1; moment + 2 < sea->moment_count; moment++) {
        for (int substep = 0; substep < SUBSTEPS; substep++) {
            float t = fmaxf((float)substep / SUBSTEPS, present - (float)moment);
            float left = fmaxf(1 - ((float)moment + t - present) * fading, 0);
            vfloat beyond =
                interpolate(squeezes + moment - 1, t) - (float)sea->ocean->whitecap_threshold;
            cover = vmax(cover, vdual_smoothstep(vdual_constant(beyond * (1 / ONSET))).value *
                                    (left * left));
        }
    }
    return cover;
}

/* What a wide filter takes from the patches comes back as an even cover. */
BRINE_PLAIN_KERNEL(brine_evaluate_whitecaps) {
    const brine_sea *sea = call->state;
    brine_column column;
    BRINE_EACH_VECTOR (i, call->count) {
        brine_column_start(&column, call, i);
        BRINE_ISA(brine_solve_column)(sea, &column);
        vdouble x = vdouble_add(column.x, vwiden(column.offset_x));
        vdouble z = vdouble_add(column.z, vwiden(column.offset_z));
        vfloat squeezes[MOMENTS];
        memset(squeezes, 0, (size_t)sea->moment_count * sizeof *squeezes);
        for (int p = 0; p < sea->part_count; p++) {
            const brine_part *part = &sea->parts[p];
            vfloat weight = column.shares[p].weight;
            if (part->history[0] && vany(weight > 0))
                add_band(squeezes, part, x, z, weight);
            else if (part->train && vany(weight > 0))
                add_train(squeezes, sea, part->train, x, z, weight);
        }
        vfloat even = mean_cover(sea, &column, false) - mean_cover(sea, &column, true);
        vstore(call->result->value[0] + i,
               vclamp(vlerp(cover_of(sea, squeezes), vsplat(1), vmax(even, vsplat(0))), 0, 1));
    }
}
