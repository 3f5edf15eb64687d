/* Foam that breaking crests have left. A crest breaks where it squeezes the water beyond a
 * threshold. Waves are known at all times, so a sample looks back at how its own water was
 * squeezed, and needs no earlier frame. Only the breaking front is white all over: behind it, the
 * foam is drawn into streaks along the wind. */
#include "nodes/ocean/train_motion.h"

#define ONSET 0.1F       /* the squeeze beyond the threshold that gives full cover */
#define STREAK_WIDTH 0.7 /* metres, as is the next */
#define STREAK_LENGTH 9.0
#define TRAIL                                                                                      \
    0.5F /* the cover just behind the front. With it, a patch's mean over its life is a third */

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

/* Value noise from 0 to 1. */
static vfloat noise_at(vdouble x, vdouble z) {
    vint column, row;
    vfloat s = vsplit(x, &column), t = vsplit(z, &row), corners[4];
    for (uint32_t i = 0; i < 4; i++)
        corners[i] = brine_random_turn(((vuint)column + i / 2) * 0x9e3779b1U ^
                                       ((vuint)row + i % 2) * 0x85ebca77U);
    s = s * s * (3.0F - 2.0F * s);
    t = t * t * (3.0F - 2.0F * t);
    return vlerp(vlerp(corners[0], corners[1], t), vlerp(corners[2], corners[3], t), s);
}

/* From 0 to 2, and 1 on average. They wander a little across the wind. */
static vfloat streaks_at(const brine_sea *sea, vdouble x, vdouble z, vfloat width) {
    double cosine = sea->wind[0], sine = sea->wind[1];
    double time =
        sea->water.loop > 0 ? 0 : sea->time; /* a loop's streaks must end where they began */
    x = vdouble_add(x, vdouble_splat(-time * sea->water.current[0]));
    z = vdouble_add(z, vdouble_splat(-time * sea->water.current[1]));
    vdouble along = vdouble_fma(x, cosine / STREAK_LENGTH, vdouble_scale(z, sine / STREAK_LENGTH));
    vdouble across = vdouble_fma(z, cosine / STREAK_WIDTH, vdouble_scale(x, -sine / STREAK_WIDTH));
    vfloat sway = noise_at(vdouble_scale(along, 3), vdouble_scale(across, 0.2));
    vfloat streaks =
        vclamp(4.0F * noise_at(along, vdouble_add(across, vwiden(1.5F * sway))) - 2.0F, -1, 1);
    return 1.0F + streaks * vfade(width * (float)(0.5 / STREAK_WIDTH));
}

/* Substeps that are yet to come stand for the present. */
static vfloat cover_of(const brine_sea *sea, const vfloat squeezes[MOMENTS], vfloat streaks) {
    float present = (float)(-sea->first_age / sea->age_step),
          fading = (float)sea->age_step / sea->life;
    vfloat cover = vsplat(0);
    for (int moment = 1; moment + 2 < sea->moment_count; moment++) {
        for (int substep = 0; substep < SUBSTEPS; substep++) {
            float t = fmaxf((float)substep / SUBSTEPS, present - (float)moment);
            float left = fmaxf(1 - ((float)moment + t - present) * fading, 0);
            vfloat beyond =
                interpolate(squeezes + moment - 1, t) - (float)sea->ocean->whitecap_threshold;
            float square = left * left, front = square * square * square * square;
            vfloat kept =
                sea->ocean->legacy ? vsplat(square) : front + (1 - front) * TRAIL * left * streaks;
            cover =
                vmax(cover, vdual_smoothstep(vdual_constant(beyond * (1 / ONSET))).value * kept);
        }
    }
    return cover;
}

/* What a wide filter takes from the patches comes back as an even cover. */
BRINE_PLAIN_KERNEL(brine_evaluate_whitecaps) {
    const brine_sea *sea = call->state;
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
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
        vfloat cover =
            cover_of(sea, squeezes, streaks_at(sea, x, z, vload(call->frame->width + i)));
        vstore(call->result->value[0] + i,
               vclamp(vlerp(cover, vsplat(1), vmax(even, vsplat(0))), 0, 1));
    }
}
