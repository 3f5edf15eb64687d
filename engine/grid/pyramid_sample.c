/* A sample mixes the two levels around its width. With the extension, each of those hands over to
 * coarser levels as it nears the edge of its band. */
#include "engine/grid/sample.h"

typedef struct sampling {
    const brine_pyramid_query *query;
    const brine_call *call;
    brine_voxel_points points;
} sampling;

BRINE_INLINE size_t vectors_of(const sampling *job) {
    return (brine_count_of(&job->points) + BRINE_LANES - 1) / BRINE_LANES;
}

/* One value per sample. */
typedef vdual duals[BRINE_BLOCK_VECTORS];
typedef vint masks[BRINE_BLOCK_VECTORS];

BRINE_INLINE vdual dual_at(const vdual *values, size_t v, bool gradient) {
    return gradient ? values[v] : vdual_constant(values[v].value);
}

BRINE_INLINE void set_dual(vdual *values, size_t v, vdual value, bool gradient) {
    values[v].value = value.value;
    if (gradient)
        values[v].gradient = value.gradient;
}

/* False if no lane is set. */
static bool to_bits(const sampling *job, const vint *lanes, unsigned *bits) {
    unsigned any = 0;
    for (size_t v = 0; v < vectors_of(job); v++)
        any |= bits[v] = vbits(lanes[v]);
    return any != 0;
}

/* How far a value has gone through the handover at the edge of its band, from 0 to 1. */
BRINE_INLINE vdual handover_of(vdual value, brine_interval band) {
    const float span = (float)(BRINE_HANDOVER_END - BRINE_HANDOVER_START);
    vfloat scale =
        vselect(value.value < 0, vsplat(1 / (float)band.low), vsplat(1 / (float)band.high)) / span;
    return vdual_saturate(vdual_chain(
        vfma(value.value, scale, vsplat(-(float)BRINE_HANDOVER_START / span)), value, scale));
}

/* The distance to the surface's box, with its gradient per voxel like the others. */
static void measure_to_box(const sampling *job, vdual *distances) {
    const brine_pyramid *pyramid = job->query->pyramid;
    const brine_box *box = &pyramid->surface_box;
    for (size_t v = 0; v < vectors_of(job); v++) {
        vfloat beyond[3];
        for (int axis = 0; axis < 3; axis++) {
            vdouble p = vload_double(job->call->frame->position[axis] + v * BRINE_LANES);
            beyond[axis] =
                vnarrow(vdouble_subtract(p, vdouble_clamp(p, box->low[axis], box->high[axis])));
        }
        vvec3 away = {beyond[0], beyond[1], beyond[2]};
        vfloat length = vsqrt(vdot(away, away));
        distances[v] = (vdual){
            length, vvec3_combine(pyramid->to_world.rows, vvec3_scale(away, vinverse(length)))};
    }
}

/* A coarser level may have filtered a thin feature away, so it only ever moves a value from 0. */
BRINE_INLINE vdual hand_over(vdual value, vdual far, vdual share) {
    vint further = vflip(far.value, value.value) > vabs(value.value);
    vdual mixed = vdual_select(share.value < 1, vdual_lerp(value, far, share), far);
    return vdual_select(further & (share.value > 0), mixed, value);
}

BRINE_INLINE void extend(const sampling *job, int level, const vint *wanted, vdual *values,
                         bool gradient) {
    const brine_pyramid *pyramid = job->query->pyramid;
    duals shares, far;
    masks pending;
    unsigned bits[BRINE_BLOCK_VECTORS];
    for (size_t v = 0; v < vectors_of(job); v++) {
        set_dual(shares, v, handover_of(dual_at(values, v, gradient), pyramid->bands[level]),
                 gradient);
        pending[v] = wanted[v] & (shares[v].value > 0);
    }
    while (++level <= pyramid->level_count && to_bits(job, pending, bits)) {
        bool beyond = level == pyramid->level_count;
        if (beyond)
            measure_to_box(job, far);
        else
            BRINE_ISA(brine_volume_sample)
        (&pyramid->levels[level], level, BRINE_LINEAR, &job->points, bits, gradient, far);
        for (size_t v = 0; v < vectors_of(job); v++) {
            if (!bits[v])
                continue;
            vdual value = dual_at(values, v, gradient), share = dual_at(shares, v, gradient);
            vdual next = dual_at(far, v, gradient);
            set_dual(values, v, vdual_select(pending[v], hand_over(value, next, share), value),
                     gradient);
            set_dual(shares, v,
                     vdual_multiply(share, handover_of(next, pyramid->bands[level - beyond])),
                     gradient);
            pending[v] &= shares[v].value > 0;
        }
    }
}

/* False if no sample is wanted. */
BRINE_INLINE bool sample_level(const sampling *job, int level, const vint *wanted, vdual *values,
                               bool gradient) {
    const brine_pyramid *pyramid = job->query->pyramid;
    unsigned bits[BRINE_BLOCK_VECTORS];
    if (!to_bits(job, wanted, bits))
        return false;
    BRINE_ISA(brine_volume_sample)
    (&pyramid->levels[level], level, job->query->interpolation, &job->points, bits, gradient,
     values);
    if (job->query->extends) {
        extend(job, level, wanted, values, gradient);
    } else if (pyramid->is_level_set && level > 0) { /* its band is wider than the file's */
        const brine_voxel_bound *finest = &pyramid->levels[0].bound;
        for (size_t v = 0; v < vectors_of(job); v++) {
            vdual value = dual_at(values, v, gradient);
            vfloat held = vclamp(value.value, finest->low, finest->high);
            set_dual(values, v, vdual_select(held == value.value, value, vdual_constant(held)),
                     gradient);
        }
    }
    return true;
}

/* A width of 2^n voxels takes level n, and one between is mixed in proportion. */
BRINE_INLINE void sample_filtered(const sampling *job, const vint *present, vdual *results,
                                  bool gradient) {
    const brine_pyramid *pyramid = job->query->pyramid;
    float coarsest = (float)(1 << job->query->coarsest);
    masks finer, wanted;
    vfloat shares[BRINE_BLOCK_VECTORS];
    unsigned levels = 0;
    for (size_t v = 0; v < vectors_of(job); v++) {
        vfloat width = vload(job->call->frame->width + v * BRINE_LANES);
        vint bits = (vint)vclamp(width * (float)(1 / pyramid->voxel_size), 1, coarsest);
        finer[v] = (bits >> 23) - 127;
        shares[v] = (vfloat)((bits & 0x007fffff) | 0x3f800000) - 1.0F;
        for (int lane = 0; lane < BRINE_LANES; lane++)
            levels |= 3U << finer[v][lane];
        results[v] = vdual_constant(vsplat(0));
    }
    BRINE_EACH_LIVE (level, levels) {
        duals values;
        for (size_t v = 0; v < vectors_of(job); v++)
            wanted[v] = present[v] & ((finer[v] == (int)level) |
                                      ((finer[v] == (int)level - 1) & (shares[v] > 0)));
        if (!sample_level(job, (int)level, wanted, values, gradient))
            continue;
        for (size_t v = 0; v < vectors_of(job); v++) {
            vdual so_far = dual_at(results, v, gradient), value = dual_at(values, v, gradient);
            vdual mixed =
                vdual_add(vdual_scale(so_far, 1.0F - shares[v]), vdual_scale(value, shares[v]));
            mixed = vdual_select(finer[v] == (int)level, value, mixed);
            set_dual(results, v, vdual_select(wanted[v], mixed, so_far), gradient);
        }
    }
}

BRINE_INLINE vfloat locate(const brine_pyramid *pyramid, const brine_frame *frame, size_t i,
                           int axis, vint *cell) {
    vdouble along = vposition_along(frame, i, pyramid->to_voxels.rows[axis]);
    return vsplit(vdouble_clamp(along, -2.0 * BRINE_VOXEL_LIMIT, 2.0 * BRINE_VOXEL_LIMIT), cell);
}

/* Hosts often ask for one plain value at a time. False if this call is anything more. */
BRINE_INLINE bool sample_alone(const brine_pyramid_query *query, const brine_call *call,
                               int component) {
    const brine_pyramid *pyramid = query->pyramid;
    if (BRINE_LANES == 1 || call->count != 1 || call->gradient || query->extends ||
        query->interpolation != BRINE_LINEAR || call->frame->width[0] > 0.999 * pyramid->voxel_size)
        return false;
    vint x, y, z;
    vvec3 fraction = {locate(pyramid, call->frame, 0, 0, &x),
                      locate(pyramid, call->frame, 0, 1, &y),
                      locate(pyramid, call->frame, 0, 2, &z)};
    vstore(call->result->value[component],
           BRINE_ISA(brine_volume_sample_one)(pyramid->levels, (brine_coordinate){x[0], y[0], z[0]},
                                              fraction.x, fraction.y, fraction.z));
    return true;
}

BRINE_INLINE void sample(const brine_pyramid_query *query, const brine_call *call, int component,
                         bool gradient) {
    const brine_pyramid *pyramid = query->pyramid;
    sampling job;
    job.query = query;
    job.call = call;
    job.points.count = call->count;
    masks present;
    vint wide = {0};
    BRINE_EACH_VECTOR (i, brine_count_of(&job.points)) {
        for (int axis = 0; axis < 3; axis++) {
            vint cell;
            vstore(job.points.fraction[axis] + i, locate(pyramid, call->frame, i, axis, &cell));
            vstore_int(job.points.cell[axis] + i, cell);
        }
        present[i / BRINE_LANES] = vwithin(i, call->count);
        wide |= vload(call->frame->width + i) * (float)(1 / pyramid->voxel_size) > 1;
    }
    duals results;
    if (BRINE_LANES == 1 || vany(wide)) /* a shader is the smaller for having only one way */
        sample_filtered(&job, present, results, gradient);
    else
        sample_level(&job, 0, present, results, gradient);
    for (size_t v = 0; v < vectors_of(&job); v++) {
        vdual result =
            vdual_select(present[v], dual_at(results, v, gradient), vdual_constant(vsplat(0)));
        result.gradient = vvec3_combine(pyramid->to_voxels.rows, result.gradient);
        vdual_store(call->result, component, v * BRINE_LANES, result, gradient);
    }
}

void BRINE_ISA(brine_pyramid_sample)(const brine_pyramid_query *query, const brine_call *call,
                                     int component) {
    if (call->gradient)
        sample(query, call, component, true);
    else if (!sample_alone(query, call, component))
        sample(query, call, component, false);
}
