/* Ripples from wave curves (Skrivan et al. 2020). Each curve counts once, through its nearest point
 * x at distance d:
 *
 *     amplitude * (1 + cos(pi d / radius)) / 2 * sin(phase + k.(p - x))
 *
 * The sum is then scaled by (3 / s) tanh(s / 3), where s is the total steepness. */
#include "brine_kernel.h"

#include "nodes/wave_curves/index.h"

typedef struct wave_displace {
    bool flat;
} wave_displace;

typedef struct state {
    const brine_ripple_index *index;
    float age, rate; /* the curves' age at a time offset is age + rate * offset */
} state;

/* A vector of samples in one cube. */
typedef struct probe {
    vvec3 position; /* from the cube's corner */
    vfloat width, age;
} probe;

typedef struct ripples {
    vdual height, steepness;
} ripples;

/* ---- One curve ---- */

BRINE_INLINE vvec3 splat_floats(const float a[3]) {
    return (vvec3){vsplat(a[0]), vsplat(a[1]), vsplat(a[2])};
}

/* From the segment's nearest point, which is a share `t` along it, to the sample. */
BRINE_INLINE vvec3 offset_from(const brine_segment *segment, vvec3 position, vfloat *t) {
    vvec3 away = vvec3_subtract(position, splat_floats(segment->start)),
          along = splat_floats(segment->along);
    *t = vclamp(vdot(away, along) * segment->inverse_square, 0, 1);
    return vvec3_fma(along, -*t, away);
}

/* A curve's wave at each sample's nearest point. Gradients come from that point's sliding. */
typedef struct nearest {
    vdual offset[3], wavevector[3];
    vdual wavenumber, phase, amplitude, radius;
} nearest;

BRINE_INLINE void take(vdual *to, vint lanes, vfloat start, vfloat change, vdual t) {
    *to = vdual_select(lanes, vdual_chain(vfma(t.value, change, start), t, change), *to);
}

BRINE_INLINE void take_segment(nearest *at, vint lanes, const brine_segment *segment,
                               const brine_wave_span *span, const probe *probe) {
    const brine_wave *start = &span->start, *change = &span->change;
    vdual t;
    vvec3 offset = offset_from(segment, probe->position, &t.value);
    t.gradient = vvec3_scale(splat_floats(segment->along), vwhere((t.value > 0) & (t.value < 1),
                                                                  vsplat(segment->inverse_square)));
    const vfloat offsets[] = {offset.x, offset.y, offset.z};
    for (int c = 0; c < 3; c++) {
        vvec3 slope = vvec3_fma(t.gradient, vsplat(-segment->along[c]),
                                vvec3_splat((const double[]){c == 0, c == 1, c == 2}));
        at->offset[c] = vdual_select(lanes, (vdual){offsets[c], slope}, at->offset[c]);
        take(&at->wavevector[c], lanes, vsplat(start->wavevector[c]), vsplat(change->wavevector[c]),
             t);
    }
    take(&at->wavenumber, lanes, vsplat(start->wavenumber), vsplat(change->wavenumber), t);
    take(&at->amplitude, lanes, vsplat(start->amplitude), vsplat(change->amplitude), t);
    take(&at->radius, lanes, vsplat(start->radius), vsplat(change->radius), t);
    take(&at->phase, lanes, vfma(probe->age, vsplat(-start->frequency), vsplat(start->phase)),
         vfma(probe->age, vsplat(-change->frequency), vsplat(change->phase)), t);
}

BRINE_INLINE void add_wave(ripples *sum, const nearest *at, vint lanes, const probe *probe) {
    static const float half_cosine[] = {
        1, -1.23370055F, 0.253669508F, -0.0208634808F, 9.19260275e-4F, -2.47e-5F};
    static const float its_slope[] = {-1.23370055F, 0.507339016F, -0.0625904424F, 3.6770411e-3F,
                                      -1.235e-4F};
    vdual square = vdual_constant(vsplat(0)), phase = at->phase;
    for (int c = 0; c < 3; c++) {
        square = vdual_add(square, vdual_multiply(at->offset[c], at->offset[c]));
        phase = vdual_add(phase, vdual_multiply(at->offset[c], at->wavevector[c]));
    }
    /* The window is cos^2(pi d / 2 r), a series in (d / r)^2 that needs no root. */
    vfloat inverse = 1.0F / (at->radius.value * at->radius.value), u = square.value * inverse;
    vdual share =
        vdual_chain2(u, square, inverse, at->radius, -2.0F * u * inverse * at->radius.value);
    vdual root = vdual_chain(vpolynomial(u, half_cosine, 6), share, vpolynomial(u, its_slope, 5));
    vfloat scale = probe->width * (float)(-1 / (0.375 * 2 * BRINE_PI));
    vdual fade = vdual_smoothstep(vdual_chain(
        vfma(at->wavenumber.value, scale, vsplat(0.5F / 0.375F)), at->wavenumber, scale));
    vdual envelope =
        vdual_multiply(vdual_multiply(root, root), vdual_multiply(at->amplitude, fade));
    vfloat sine, cosine;
    vsincos_turns(phase.value * (float)(0.5 / BRINE_PI), &sine, &cosine);
    lanes &= u < 1;
    sum->height = vdual_select(
        lanes, vdual_add(sum->height, vdual_multiply(envelope, vdual_chain(sine, phase, cosine))),
        sum->height);
    sum->steepness = vdual_select(
        lanes, vdual_add(sum->steepness, vdual_multiply(envelope, at->wavenumber)), sum->steepness);
}

BRINE_INLINE void add_strand(ripples *sum, const brine_ripple_index *index,
                             const brine_strand *strand, const probe *probe) {
    const brine_segment *segments = index->segments + strand->first_segment;
    vfloat least = vwhere(probe->width * strand->least_wavenumber < (float)BRINE_PI,
                          vsplat(strand->reach * strand->reach));
    if (!vany(least > 0))
        return;
    vint best = (vint){0} - 1;
    for (int32_t s = 0; s < (int32_t)strand->segment_count; s++) {
        vfloat t;
        vvec3 offset = offset_from(&segments[s], probe->position, &t);
        vfloat square = vdot(offset, offset);
        best = vselect_int(square < least, (vint){0} + s, best);
        least = vmin(square, least);
    }
    unsigned waiting = vbits(best >= 0);
    if (!waiting)
        return;
    int32_t choices[BRINE_LANES];
    vstore_int(choices, best);
    nearest at = {.radius.value = vsplat(1)};
    while (waiting) {
        int32_t s = choices[vfirst_lane(waiting)];
        take_segment(&at, best == s, &segments[s], &index->spans[segments[s].span], probe);
        waiting &= ~vbits(best == s);
    }
    add_wave(sum, &at, best >= 0, probe);
}

/* tanh(x) / x of a third of the steepness, which keeps piled-up ripples from getting too steep. */
BRINE_INLINE vdual limited(ripples sum) {
    static const float series[] = {1, -1.F / 3, 2.F / 15, -17.F / 315},
                       its_slope[] = {-2.F / 3, 8.F / 15, -34.F / 105};
    vfloat x = sum.steepness.value * (1.0F / 3), inverse = 1.0F / vmax(x, vsplat(0.1F));
    vfloat tangent = 1.0F - 2.0F / (vexp(2.0F * x) + 1.0F), ratio = tangent * inverse;
    vfloat slope = vselect(x < 0.2F, x * vpolynomial(x * x, its_slope, 3),
                           (1.0F - tangent * tangent - ratio) * inverse);
    ratio = vselect(x < 0.2F, vpolynomial(x * x, series, 4), ratio);
    return vdual_multiply(sum.height, vdual_chain(ratio, sum.steepness, slope * (1.0F / 3)));
}

/* ---- A block of samples, cube by cube ---- */

typedef struct located {
    _Alignas(vfloat) int32_t cubes[BRINE_BLOCK]; /* from 1; 0 for none, or once it is done */
    float position[3][BRINE_BLOCK];
} located;

static void locate(const brine_call *call, const brine_ripple_index *index, located *samples) {
    BRINE_EACH_VECTOR (i, call->count) {
        vint cell[3] = {{0}}, cubes = {0}, waiting = vwithin(i, call->count);
        vstore(samples->position[1] + i, vsplat(0));
        for (int axis = 0; axis < 3; axis += 1 + index->flat) {
            vdouble p = vdouble_subtract(vload_double(call->frame->position[axis] + i),
                                         vdouble_splat(index->origin[axis]));
            vfloat fraction =
                vsplit(vdouble_clamp(vdouble_scale(p, 1 / index->cube_size), -0x1p30, 0x1p30),
                       &cell[axis]);
            vstore(samples->position[axis] + i, fraction * (float)index->cube_size);
        }
        while (vany(waiting)) {
            size_t lane = vfirst_lane(vbits(waiting));
            brine_coordinate place = {cell[0][lane], cell[1][lane], cell[2][lane]};
            vint here =
                waiting & (cell[0] == place.x) & (cell[1] == place.y) & (cell[2] == place.z);
            cubes |= here & (int32_t)brine_lattice_get(&index->numbers, place);
            waiting &= ~here;
        }
        vstore_int(samples->cubes + i, cubes);
    }
}

/* Lists the samples in a cube, from the vector at `first` on, and marks them as done. */
static size_t collect(located *samples, int32_t cube, size_t first, size_t count,
                      int32_t *members) {
    size_t found = 0;
    for (size_t i = first; i < count; i += BRINE_LANES) {
        vint cubes = vload_int(samples->cubes + i);
        found += vcompress(members + found, vlane_numbers() + (int32_t)i, cubes == cube);
        vstore_int(samples->cubes + i, cubes & (cubes != cube));
    }
    vstore_int(members + found, (vint){0} + members[0]);
    return found;
}

BRINE_INLINE void displace_cube(const brine_call *call, const located *samples,
                                const brine_ripple_cube *cube, const int32_t *members, size_t count,
                                bool gradient) {
    const state *state = call->state;
    BRINE_EACH_VECTOR (i, count) {
        probe probe = {{vgather(samples->position[0], members + i),
                        vgather(samples->position[1], members + i),
                        vgather(samples->position[2], members + i)},
                       vgather(call->frame->width, members + i),
                       vsplat(state->age)};
        if (call->frame->time_offset)
            probe.age += state->rate * vgather(call->frame->time_offset, members + i);
        ripples sum = {vdual_constant(vsplat(0)), vdual_constant(vsplat(0))};
        for (uint32_t s = 0; s < cube->strand_count; s++)
            add_strand(&sum, state->index, &state->index->strands[cube->first_strand + s], &probe);
        vdual height = limited(sum);
        height.gradient.y *= (float)!state->index->flat;
        const vfloat parts[] = {height.value, height.gradient.x, height.gradient.y,
                                height.gradient.z};
        for (int part = 0; part < (gradient ? 4 : 1); part++) {
            float *lane = part ? call->result->gradient[0][part - 1] : call->result->value[0];
            for (size_t k = 0; k < BRINE_LANES && i + k < count; k++)
                lane[members[i + k]] -= parts[part][k];
        }
    }
}

BRINE_KERNEL(evaluate_wave_displace) {
    const brine_ripple_index *index = ((const state *)call->state)->index;
    located samples;
    int32_t members[BRINE_BLOCK + BRINE_LANES];
    brine_copy_input(call, 0);
    locate(call, index, &samples);
    BRINE_EACH_VECTOR (i, call->count) {
        for (unsigned waiting = 0; (waiting = vbits(vload_int(samples.cubes + i) != 0));) {
            int32_t cube = samples.cubes[i + vfirst_lane(waiting)];
            size_t count = collect(&samples, cube, i, call->count, members);
            displace_cube(call, &samples, &index->cubes[cube - 1], members, count, gradient);
        }
    }
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    brine_ripple_bound ripples = brine_ripple_index_bound(state->index, &bound->region->box);
    brine_range *range = bound->result;
    *range = *bound->inputs[0];
    if (ripples.height == 0 ||
        bound->region->width.low * ripples.least_wavenumber > 1.001 * BRINE_PI)
        return;
    range->value[0] = (brine_interval){(float)(range->value[0].low - ripples.height),
                                       (float)(range->value[0].high + ripples.height)};
    /* The limiter's own slope adds at most 3/4 as much again, and less for gentle ripples. */
    range->lipschitz +=
        ripples.slope * (1 + brine_min(0.75, ripples.height * ripples.most_wavenumber / 7));
    range->feature_size = BRINE_PI / ripples.most_wavenumber;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const wave_displace *self = setup->node->parameters;
    const brine_geometry *curves = brine_setup_geometry(setup, setup->node->inputs[1], error);
    state *state = curves ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    if (!state)
        return NULL;
    *state = (struct state){brine_ripple_index_prepare(setup, curves, self->flat, error),
                            (float)curves->age, curves->ages};
    const brine_ripple_index *index = state->index;
    if (!index)
        return NULL;
    BRINE_FOLLOW(setup, state->index, 1);
    BRINE_FOLLOW(setup, index->numbers.slots, index->numbers.capacity);
    BRINE_FOLLOW(setup, index->cubes, index->numbers.count);
    BRINE_FOLLOW(setup, index->strands, index->strand_count);
    BRINE_FOLLOW(setup, index->segments, index->segment_count);
    BRINE_FOLLOW(setup, index->spans, index->span_count);
    return state;
}

static const brine_input inputs[] = {
    {"surface", BRINE_FLOAT, "The surface that the ripples ride on.", BRINE_CARRIES},
    {"curves", BRINE_GEOMETRY, "Wave curves, lying on or near it.", BRINE_UNSAMPLED},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(wave_displace, flat, BRINE_BOOLEAN),
     .doc = "Ignore y, so that curves drawn on a level plane drape over waves."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(wave_displace) = {
    .name = "wave_displace",
    .doc = "Ripples along wave curves, at their own resolution. Between the frames of a sequence "
           "they travel at their phase speed.",
    .example = "b.plane {}:wave_displace { b.curves { points = { { { -2, 0, 0 }, { 0, 0, 9 }, 0, "
               "0.05, 1.5 }, { { 2, 0, 0 }, { 0, 0, 12 }, 1, 0.02, 2 } } } }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .filtered = true, .needs_distance = true},
    .inputs = inputs,
    .parameters = {sizeof(wave_displace), parameters},
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_wave_displace,
};
