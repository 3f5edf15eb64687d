/* The sea's surface. Newton's method finds u part by part, from long waves to short: each part is
 * read at the best u so far and replaced by its tangent there, and the sum of the tangents is
 * solved again. A part is read anew when u has moved beyond its tangent's reach.
 *
 * Every such choice is a share that goes smoothly from 0 to 1. So the surface has no steps, and
 * work that only a sample's neighbours need leaves that sample as it was, to the bit. */
#include "nodes/ocean/train_motion.h"

enum {
    LAST_PASSES = 8
};

static brine_motion read_band(const brine_part *part, vdouble x, vdouble z, vfloat weight,
                              vfloat moment) {
    brine_motion sum = {{{0}}};
    brine_site site;
    brine_find_site(&site, part->band, x, z);
    for (int t = 0; t < 2; t++) {
        for (int end = 0; end < 2 && part->surface[end]; end++) {
            vfloat own = part->surface[1] ? weight * (end ? moment : 1.0F - moment) : weight;
            brine_filtered filtered =
                brine_filter(&site.locations[t], part->surface[end]->texels[t]);
            brine_add_tile(&sum, &part->band->tiles[t], &filtered,
                           vdual_scale(site.shares[t], own));
        }
    }
    return sum;
}

/* Replaces the part's tangent with the one at its read_x and read_z. */
static void read_part(const brine_sea *sea, brine_column *column, int index) {
    const brine_part *part = &sea->parts[index];
    brine_share *share = &column->shares[index];
    vdouble x = vdouble_add(column->x, vwiden(share->read_x));
    vdouble z = vdouble_add(column->z, vwiden(share->read_z));
    double chop = sea->ocean->chop;
    brine_motion motion;
    if (!part->train) {
        motion = read_band(part, x, z, share->weight, column->moment);
        share->drop = share->weight * share->weight * (float)(chop * part->measures->drop);
        motion.value[0] += share->drop;
    } else {
        brine_train_phase phase = brine_train_phase_at(sea, part->train, x, z, column->time_offset);
        motion = brine_train_motion(part->train, &phase, chop, share->weight, &share->drop);
    }
    for (int c = 0; c < 3; c++) {
        motion.value[c] = vfma(-motion.along_x[c], share->read_x,
                               vfma(-motion.along_z[c], share->read_z, motion.value[c]));
        column->sum.value[c] += motion.value[c] - share->tangent.value[c];
        column->sum.along_x[c] += motion.along_x[c] - share->tangent.along_x[c];
        column->sum.along_z[c] += motion.along_z[c] - share->tangent.along_z[c];
    }
    share->tangent = motion;
}

/* Solves M v = (x, z) in place, where M is I + grad d or its transpose, with its least stretch
 * raised as far as is needed. */
BRINE_INLINE void unsqueeze(const brine_motion *sum, bool transposed, vfloat *x, vfloat *z) {
    vfloat a = 1.0F + sum->along_x[1], d = 1.0F + sum->along_z[2];
    vfloat b = transposed ? sum->along_x[2] : sum->along_z[1];
    vfloat c = transposed ? sum->along_z[1] : sum->along_x[2];
    vfloat shear = 0.5F * (b + c), half_gap = 0.5F * (a - d);
    vfloat least = 0.5F * (a + d) - vsqrt(vfma(half_gap, half_gap, shear * shear));
    vfloat raise = vmax(BRINE_LEAST_STRETCH - least, vsplat(0));
    a += raise;
    d += raise;
    vfloat scale = 1.0F / vfma(a, d, -b * c), was = *x;
    *x = vfma(d, was, -b * *z) * scale;
    *z = vfma(a, *z, -c * was) * scale;
}

/* How far the water from u is from the sample. */
BRINE_INLINE vfloat miss_along(const brine_column *column, int c) {
    return (c == 1 ? column->offset_x : column->offset_z) + brine_follow(column, &column->sum, c);
}

/* In a fold Newton's steps would grow, so each has a limit on its length. */
BRINE_INLINE void take_step(brine_column *column, vfloat share, float limit) {
    vfloat x = miss_along(column, 1), z = miss_along(column, 2);
    unsqueeze(&column->sum, false, &x, &z);
    vfloat square = vfma(x, x, z * z);
    if (vany(square > limit * limit))
        share = vselect(square > limit * limit, share * limit / vsqrt(square), share);
    column->offset_x = vfma(-x, share, column->offset_x);
    column->offset_z = vfma(-z, share, column->offset_z);
}

/* 0 for a part that has faded out, but 1 well before it matters. */
BRINE_INLINE vfloat presence(const brine_share *share) {
    return vmin(share->weight * 64.0F, vsplat(1));
}

/* 0 for a vector within the reach, and 1 for one that is half as long again. */
BRINE_INLINE vfloat excess(vfloat x, vfloat z, float reach) {
    return vclamp(vfma(vfma(x, x, z * z), vsplat(0.8F / (reach * reach)), vsplat(-0.8F)), 0, 1);
}

/* Tells whether any of the first `count` parts needed it. */
static bool refresh(const brine_sea *sea, brine_column *column, int count, float limit) {
    bool any = false;
    for (int p = 0; p < count; p++) {
        brine_share *share = &column->shares[p];
        vfloat x = column->offset_x - share->read_x, z = column->offset_z - share->read_z;
        vfloat staleness = excess(x, z, sea->parts[p].reach) * presence(share);
        if (!vany(staleness > 0))
            continue;
        share->read_x = vfma(x, staleness, share->read_x);
        share->read_z = vfma(z, staleness, share->read_z);
        read_part(sea, column, p);
        take_step(column, vmin(staleness * 4.0F, vsplat(1)), limit);
        any = true;
    }
    return any;
}

/* Newton's method would overshoot a steep train's crest, so u starts where that train alone would
 * put it. That is Kepler's equation, with the squeeze for an eccentricity, from Danby's first
 * guess. */
static void approach_train(const brine_sea *sea, const brine_train *train, brine_column *column,
                           vfloat weight) {
    float k = (float)train->measures.wavenumber;
    float most = (float)(sea->ocean->chop * train->lean * train->amplitude) * k;
    if (most < 0.25F)
        return;
    brine_train_phase phase =
        brine_train_phase_at(sea, train, vdouble_add(column->x, vwiden(column->offset_x)),
                             vdouble_add(column->z, vwiden(column->offset_z)), column->time_offset);
    vfloat squeeze = vmin(weight * phase.envelope * most, vsplat(0.99F));
    vfloat shift = vflip(0.85F * squeeze, phase.sine); /* radians */
    for (int step = 0; step < 8; step++) {
        vfloat sine, cosine;
        vsincos_turns(phase.turns + shift * (float)(0.5 / BRINE_PI), &sine, &cosine);
        shift -= (shift - squeeze * sine) / (1.0F - squeeze * cosine);
    }
    column->offset_x += shift * ((float)train->direction[0] / k);
    column->offset_z += shift * ((float)train->direction[1] / k);
}

void BRINE_ISA(brine_solve_column)(const brine_sea *sea, brine_column *column) {
    bool sways = sea->ocean->chop > 0;
    column->offset_x = column->offset_z = vsplat(0);
    column->sum = (brine_motion){{{0}}};
    for (int p = 0; p < sea->part_count; p++) {
        brine_share *share = &column->shares[p];
        if (sea->parts[p].train && vany(share->weight > 0))
            approach_train(sea, sea->parts[p].train, column, share->weight);
        share->read_x = column->offset_x;
        share->read_z = column->offset_z;
        share->tangent = (brine_motion){{{0}}};
        share->drop = vsplat(0);
        if (vany(share->weight > 0)) {
            read_part(sea, column, p);
            take_step(column, presence(share), sea->parts[p].stride);
        }
        if (sways && p > 0 && sea->parts[p].settles)
            refresh(sea, column, p + 1, sea->parts[p].stride / 4);
    }
    for (int pass = 0; sways && pass < LAST_PASSES; pass++) {
        float limit = sea->last_stride / (float)(1 << pass);
        vfloat unsolved = excess(miss_along(column, 1), miss_along(column, 2), sea->tolerance);
        if (vany(unsolved > 0))
            take_step(column, unsolved, limit);
        if (!refresh(sea, column, sea->part_count, limit) && !vany(unsolved > 0))
            break;
    }
}

/* A mask changes the height both directly and by moving u. */
static vvec3 height_gradient(const brine_call *call, size_t i, const brine_column *column) {
    const brine_sea *sea = call->state;
    vvec3 slope = {column->sum.along_x[0], vsplat(0), column->sum.along_z[0]};
    unsqueeze(&column->sum, true, &slope.x, &slope.z);
    vvec3 gradient = slope;
    for (int p = 0; p < sea->part_count; p++) {
        const brine_share *share = &column->shares[p];
        size_t input = sea->parts[p].input;
        if (!sea->parts[p].has_mask)
            continue;
        vfloat rise = brine_follow(column, &share->tangent, 0) + share->drop -
                      slope.x * brine_follow(column, &share->tangent, 1) -
                      slope.z * brine_follow(column, &share->tangent, 2);
        gradient = vvec3_fma(vvec3_load(call->inputs[input]->gradient[0], i),
                             rise * vinverse(share->mask), gradient);
    }
    return gradient;
}

BRINE_PLAIN_KERNEL(brine_evaluate_surface) {
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
    BRINE_EACH_VECTOR (i, call->count) {
        brine_column_start(&column, call, i);
        BRINE_ISA(brine_solve_column)(call->state, &column);
        vdual result = vdual_constant(brine_column_height(call->state, &column));
        if (call->gradient)
            result.gradient = height_gradient(call, i, &column);
        if (call->node->output != BRINE_OCEAN_HEIGHT)
            result = vdual_subtract((vdual){vnarrow(vload_double(call->frame->position[1] + i)),
                                            {vsplat(0), vsplat(1), vsplat(0)}},
                                    result);
        vdual_store(call->result, 0, i, result, call->gradient);
    }
}

/* A tangent's slope goes stale sooner than its value, so every part is read once more. */
BRINE_PLAIN_KERNEL(brine_evaluate_jacobian) {
    const brine_sea *sea = call->state;
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
    BRINE_EACH_VECTOR (i, call->count) {
        brine_column_start(&column, call, i);
        BRINE_ISA(brine_solve_column)(sea, &column);
        for (int p = 0; p < sea->part_count; p++) {
            column.shares[p].read_x = column.offset_x;
            column.shares[p].read_z = column.offset_z;
            if (vany(column.shares[p].weight > 0))
                read_part(sea, &column, p);
        }
        const brine_motion *sum = &column.sum;
        vstore(call->result->value[0] + i, (1.0F + sum->along_x[1]) * (1.0F + sum->along_z[2]) -
                                               sum->along_z[1] * sum->along_x[2]);
    }
}

/* Trains are left out: they may be far away, and are too regular to be roughness. */
BRINE_PLAIN_KERNEL(brine_evaluate_roughness) {
    const brine_sea *sea = call->state;
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
    BRINE_EACH_VECTOR (i, call->count) {
        brine_column_start(&column, call, i);
        vfloat variance = vsplat(0);
        for (int p = 0; p < sea->part_count; p++) {
            const brine_share *share = &column.shares[p];
            if (sea->parts[p].band)
                variance += (share->mask * share->mask - share->weight * share->weight) *
                            (float)sea->parts[p].measures->slope_squared;
        }
        vstore(call->result->value[0] + i, vsqrt(vmax(variance, vsplat(0))));
    }
}
