/* The shore's equations, for a vector of cells or faces. With depth h, level e and velocity u:
 *
 *     dh/dt + div(h u) = 0
 *     Du/Dt = -g grad e - grad P / h - friction + eddy viscosity
 *     P_tt / (c^2 h) = ALPHA div(grad P / h) - 3 P / h^3 + g laplace e + (div u)^2 + tr((grad u)^2)
 *
 * As c grows these become the Green-Naghdi equations on a mild slope, with the improved dispersion
 * of Bonneton et al. (2011). Letting the pressure travel at a finite c, a few times the fastest
 * wave's speed, takes the place of a linear solve. Linearised, the operator is symmetric, so waves
 * keep their flux of energy as they shoal.
 *
 * The grid is staggered, with the advection of Stelling and Duinmeijer (2003), which conserves
 * momentum through a bore. A breaking front has no P, and so becomes such a bore.
 *
 * Invariants: water moves only as a flux between two cells, no depth goes below 0, and a level lake
 * feels no force, whatever its bed. */
#pragma once

#include "brine_stencil.h"

#define SHORE_ALPHA 1.159F /* keeps the phase speed within 1% up to kh = 3 */
#define SHORE_SOUND 3.0    /* the least c, over sqrt(g h) */
#define SHORE_RINGING 0.1F /* the damping of the pressure's own waves, over sqrt(g / h) */
#define SHORE_FRONT 0.85F  /* `breaking` is above this only where a front has just been */
#define SHORE_COURANT                                                                              \
    0.25F               /* the most that water moves in a substep, which keeps depths above 0      \
                         */
#define SHORE_DRY 1e-5F /* m: a face with less water is shut */

static const float shore_gravity = (float)BRINE_GRAVITY;

/* The grids around a cell. A face has the index of the cell above it. */
typedef struct shore_stencil {
    const float *bed, *depth, *velocity[2], *flux[2], *pressure, *breaking;
    ptrdiff_t step[2]; /* to the next cell along x and z */
} shore_stencil;

typedef struct shore_substep {
    float seconds, cell;
    float sound; /* c^2 */
} shore_substep;

static inline double shore_longest_substep(double cell, double deepest, double top_speed) {
    double squared = BRINE_GRAVITY * deepest * (1 + 1.2 * SHORE_SOUND * SHORE_SOUND);
    return cell * brine_min(sqrt(0.45 / squared), 0.8 * SHORE_COURANT / top_speed);
}

/* The pressure goes as fast as is stable. */
static inline shore_substep shore_substep_of(double seconds, double cell, double deepest) {
    double sound = (0.45 * pow(cell / seconds, 2) - BRINE_GRAVITY * deepest) / 1.2;
    return (shore_substep){(float)seconds, (float)cell, (float)sound};
}

BRINE_INLINE vfloat vminmod(vfloat a, vfloat b) {
    return vmax(vmin(a, b), vmin(vmax(a, b), vsplat(0)));
}

/* The value on the face below item 0, as the flow brings it from upwind. Its slope has the
 * monotonised central limiter. */
BRINE_INLINE vfloat vupwind(const float *values, ptrdiff_t step, vint is_forward) {
    vfloat below = vload(values - step), above = vload(values);
    vfloat near = vselect(is_forward, below, above), ahead = below + above - 2.0F * near;
    vfloat behind = near - vselect(is_forward, vload(values - 2 * step), vload(values + step));
    return near + vminmod(vminmod(ahead, behind), 0.25F * (ahead + behind));
}

/* Of the level, from one cell to another. Summed so, it is exact however high the bed. */
BRINE_INLINE vfloat shore_rise(const shore_stencil *grids, ptrdiff_t from, ptrdiff_t to) {
    return (vload(grids->depth + to) - vload(grids->depth + from)) +
           (vload(grids->bed + to) - vload(grids->bed + from));
}

/* How fast the water at the surface goes up, in m/s. */
BRINE_INLINE vfloat shore_upwelling(const shore_stencil *grids, ptrdiff_t at, float cell) {
    vfloat sum = {0};
    for (int way = 0; way < 2; way++) {
        ptrdiff_t step = grids->step[way];
        sum += vload(grids->flux[way] + at) - vload(grids->flux[way] + at + step);
        for (ptrdiff_t side = 0, face = at; side < 2; side++, face += step)
            sum += vwhere(vmin(vload(grids->depth + face - step), vload(grids->depth + face)) > 0,
                          0.5F * vload(grids->velocity[way] + face) *
                              shore_rise(grids, face - step, face));
    }
    return sum / cell;
}

/* The share of the surface's slope that comes down from a cell that has just broken. */
BRINE_INLINE vfloat shore_broken_behind(const shore_stencil *grids, ptrdiff_t at) {
    vfloat broken = {0}, all = {0};
    for (int way = 0; way < 2; way++) {
        ptrdiff_t step = grids->step[way];
        vfloat rise = shore_rise(grids, at - step, at + step);
        vfloat behind = vselect(rise > 0, vload(grids->breaking + at + step),
                                vload(grids->breaking + at - step));
        broken += vwhere(behind > SHORE_FRONT, rise * rise);
        all += rise * rise;
    }
    return broken / (all + 1e-20F);
}

/* A front breaks where its surface rises faster than `threshold` times sqrt(g h), and goes on
 * breaking down to half of that. It hands that on only down its own slope, or a whole crest would
 * break at once. Around it, the zone with no P spreads by a part of the depth. */
BRINE_INLINE vfloat shore_next_breaking(const shore_stencil *grids, ptrdiff_t at,
                                        shore_substep substep, vfloat threshold) {
    vfloat depth = vmax(vload(grids->depth + at), vsplat(SHORE_DRY)), around = {0};
    vfloat own = vload(grids->breaking + at), slowness = vinverse_sqrt(shore_gravity * depth);
    for (int way = 0; way < 2; way++)
        around = vmax(around, vmax(vload(grids->breaking + at - grids->step[way]),
                                   vload(grids->breaking + at + grids->step[way])));
    vfloat haste = shore_upwelling(grids, at, substep.cell) * slowness;
    vint breaks = haste > threshold, goes_on = haste > 0.5F * threshold;
    if (vany(goes_on))
        breaks |= goes_on & ((own > SHORE_FRONT) | (shore_broken_behind(grids, at) > 0.4F));
    vfloat spread =
        vmin(around, vsplat(SHORE_FRONT)) - substep.cell * shore_gravity * slowness * slowness;
    vfloat left = vmax(own, spread) - 0.5F * substep.seconds * shore_gravity * slowness;
    return vselect(breaks, vsplat(1), vmax(left, vsplat(0)));
}

/* (div u)^2 + tr((grad u)^2), times the cell squared. The jump in velocity at a step in the bed is
 * left out, since its square would grow without bound as the cells shrink. */
BRINE_INLINE vfloat shore_straining(const shore_stencil *grids, ptrdiff_t at) {
    vfloat stretch[2], shear[2];
    for (int way = 0; way < 2; way++) {
        const float *u = grids->velocity[way] + at;
        ptrdiff_t along = grids->step[way], across = grids->step[!way];
        stretch[way] = vminmod(
            vload(u + along) - vload(u),
            2.0F * vminmod(vload(u) - vload(u - along), vload(u + 2 * along) - vload(u + along)));
        shear[way] = 0.25F * (vload(u + across) + vload(u + along + across) - vload(u - across) -
                              vload(u + along - across));
    }
    return 2.0F *
           (stretch[0] * (stretch[0] + stretch[1]) + stretch[1] * stretch[1] + shear[0] * shear[1]);
}

/* Advances `rate` too. `source` is added to the right-hand side, times the cell squared. The term
 * in P itself is stiff in shallow water, where it is wholly implicit. In deep water that would damp
 * the waves, so there it takes 0.3 of the next P, 0.5 of this one and 0.2 of the last. */
BRINE_INLINE vfloat shore_next_pressure(const shore_stencil *grids, ptrdiff_t at,
                                        shore_substep substep, vfloat breaking, vfloat source,
                                        vfloat *rate) {
    vfloat depth = vload(grids->depth + at), own = vload(grids->pressure + at);
    /* This makes up for the finite c, at about kh = 2.5. */
    float softness = 0.38F * shore_gravity / substep.sound;
    vfloat sum = source + shore_straining(grids, at);
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        ptrdiff_t other = at + (side % 2 ? 1 : -1) * grids->step[side / 2];
        vfloat theirs = vload(grids->depth + other);
        vfloat per_depth = 2.0F / (depth + theirs + SHORE_DRY);
        sum += vmin(depth, theirs) * per_depth *
               (shore_gravity * shore_rise(grids, at, other) +
                (SHORE_ALPHA * per_depth + softness) * (vload(grids->pressure + other) - own));
    }
    float reach = substep.sound * substep.seconds * substep.seconds;
    vfloat free =
        own + substep.seconds * *rate + reach / (substep.cell * substep.cell) * depth * sum;
    vfloat kept = depth * vmax(1.0F - 2.0F * breaking, vsplat(0)),
           most = 0.5F * shore_gravity * depth * depth;
    vfloat slack = kept * kept / (kept * kept + 3 * reach), stiffness = 1.0F - slack;
    vfloat next = slack * (free - stiffness * (0.7F * own - 0.2F * substep.seconds * *rate)) /
                  (1.0F - 0.7F * stiffness * slack);
    next = vmax(vmin(next, most), -most);
    *rate = (next - own) *
            (1 / substep.seconds -
             SHORE_RINGING * vinverse_sqrt((depth + substep.cell) * (1 / shore_gravity)));
    return next;
}

/* What advection takes from a face's velocity in a substep. */
BRINE_INLINE vfloat shore_advection(const shore_stencil *grids, ptrdiff_t at, int way,
                                    shore_substep substep, vfloat depth) {
    const float *u = grids->velocity[way] + at;
    vfloat sum = {0}, traffic = {0};
#pragma GCC unroll 4
    for (int side = 0; side < 4; side++) {
        ptrdiff_t step = grids->step[side / 2], shift = side % 2 * step;
        const float *fluxes = grids->flux[side / 2] + at + shift;
        vfloat flux = 0.5F * (vload(fluxes) + vload(fluxes - grids->step[way]));
        vfloat carried = flux * (vupwind(u + shift, step, flux > 0) - vload(u));
        sum += side % 2 ? carried : -carried;
        traffic += vabs(flux);
    }
    return sum / vmax(depth * (substep.cell / substep.seconds), traffic);
}

/* What the eddies of a breaker's roller add to it. They spread the front over about a depth. */
BRINE_INLINE vfloat shore_mixing(const shore_stencil *grids, ptrdiff_t at, int way,
                                 shore_substep substep, vfloat depth) {
    const float *u = grids->velocity[way] + at;
    ptrdiff_t along = grids->step[way], across = grids->step[!way];
    float scale = 0.2F * substep.seconds / (substep.cell * substep.cell);
    vfloat sum = {0};
#pragma GCC unroll 2
    for (ptrdiff_t side = 0; side < 2; side++) {
        ptrdiff_t cell = at - side * along, sign = 1 - 2 * side, beside = at + sign * across;
        vfloat own = vload(grids->depth + cell);
        vfloat share = vload(grids->breaking + cell) *
                       vmin(scale * own * vsqrt(shore_gravity * own), vsplat(0.15F));
        vfloat open =
            vmin(depth, vmin(vload(grids->depth + beside), vload(grids->depth + beside - along)));
        sum += share * (own * (vload(u + sign * along) - vload(u)) +
                        open * (vload(u + sign * across) - vload(u)));
    }
    return sum / depth;
}

/* x^(-4/3), within 1%. */
BRINE_INLINE vfloat vinverse_four_thirds(vfloat x) {
    vfloat root = (vfloat)(0x54a21d2a - vto_int(vfrom_int((vint)x) * (1.0F / 3)));
    root *= (4.0F - x * root * root * root) * (1.0F / 3);
    return root * root * root * root;
}

/* The mean depth on a face, which is never 0. */
BRINE_INLINE vfloat shore_face_depth(const shore_stencil *grids, ptrdiff_t at, int way) {
    return vmax(0.5F * (vload(grids->depth + at - grids->step[way]) + vload(grids->depth + at)),
                vsplat(SHORE_DRY));
}

/* The depth that flows through a face. It comes from upwind, less any step up in the bed that is
 * not part of a smooth slope; so in a level lake it is the same both ways. */
BRINE_INLINE vfloat shore_opening(const shore_stencil *grids, ptrdiff_t at, int way,
                                  vfloat velocity) {
    ptrdiff_t step = grids->step[way];
    vfloat jump = vupwind(grids->bed + at, step, velocity <= 0) -
                  vupwind(grids->bed + at, step, velocity > 0);
    return vupwind(grids->depth + at, step, velocity > 0) - vmax(jump, vsplat(0));
}

/* Turns a difference in P into one of g e. The flux that it then drives has the weight that the
 * face has in the pressure's own equation. Any other would let a lake on a rough bed stir itself.
 */
BRINE_INLINE vfloat shore_pressure_weight(const shore_stencil *grids, ptrdiff_t at, int way,
                                          vfloat depth) {
    vfloat least = vmin(vload(grids->depth + at - grids->step[way]), vload(grids->depth + at));
    vfloat opening = shore_opening(grids, at, way, vload(grids->velocity[way] + at));
    return least / (depth * vmax(vmax(opening, least), vsplat(SHORE_DRY)));
}

/* `mixes` may be false where nothing breaks. Manning's friction is implicit. */
BRINE_INLINE vfloat shore_next_velocity(const shore_stencil *grids, ptrdiff_t at, int way,
                                        shore_substep substep, vfloat manning, bool mixes) {
    ptrdiff_t along = grids->step[way], across = grids->step[!way];
    const float *other = grids->velocity[!way] + at;
    vfloat depth = shore_face_depth(grids, at, way), own = vload(grids->velocity[way] + at);
    vfloat push = shore_gravity * shore_rise(grids, at - along, at) +
                  (vload(grids->pressure + at) - vload(grids->pressure + at - along)) *
                      shore_pressure_weight(grids, at, way, depth);
    vfloat next = own - substep.seconds / substep.cell * push -
                  shore_advection(grids, at, way, substep, depth);
    if (mixes)
        next += shore_mixing(grids, at, way, substep, depth);
    vfloat sideways = 0.25F * (vload(other) + vload(other - along) + vload(other + across) +
                               vload(other + across - along));
    vfloat drag = substep.seconds * shore_gravity * manning * manning * vinverse_four_thirds(depth);
    /* The speed that the drag is taken at is the one that it leaves. */
    vfloat speed = vsqrt(next * next + sideways * sideways);
    return next / (0.5F + vsqrt(0.25F + drag * speed));
}

/* The flux through a face at this velocity, which it limits, or stops if the face is shut. */
BRINE_INLINE vfloat shore_flux(const shore_stencil *grids, ptrdiff_t at, int way,
                               shore_substep substep, vfloat *velocity) {
    vfloat depth = shore_opening(grids, at, way, *velocity);
    float most = SHORE_COURANT * substep.cell / substep.seconds;
    *velocity = vwhere(depth > SHORE_DRY, vclamp(*velocity, -most, most));
    return *velocity * vmax(depth, vsplat(0));
}
