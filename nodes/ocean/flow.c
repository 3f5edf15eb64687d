/* The water's displacement, velocity and acceleration at any depth. All three belong to the place
 * where the water rests. For the last two that place is estimated from the sample's depth below the
 * surface, so they are exact there, and nothing grows without bound under a crest. */
#include "nodes/ocean/train_motion.h"

#define STILL_BELOW (-16.0F) /* k y, where the motion is a ten millionth of the surface's */

typedef struct resting {
    vdouble x, z;
    vfloat y; /* from the bed to 0 */
} resting;

/* Shares of the motion at the surface. */
typedef struct profile {
    vfloat sideways, upward;
} profile;

BRINE_INLINE profile profile_at(const brine_decay *decay, vfloat y) {
    vfloat exponent = y * decay->wavenumber, rising = vexp(exponent), falling = vsplat(0);
    if (decay->mirror > 2 * STILL_BELOW)
        falling = vexp(decay->mirror - exponent);
    vint moves = exponent > STILL_BELOW, level = y == 0;
    return (profile){vselect(level, vsplat(1), vwhere(moves, (rising + falling) * decay->sideways)),
                     vselect(level, vsplat(1), vwhere(moves, (rising - falling) * decay->upward))};
}

/* Each part's displacement is taken to die away as that of its typical wave, over a column that is
 * stretched to reach from the bed to the surface (Wheeler's stretching). `own` receives how far
 * forward and up each train has moved the water. */
static resting find_rest(const brine_sea *sea, const brine_column *column, vfloat y,
                         profile own[BRINE_MAX_PARTS]) {
    float bed = (float)-brine_min(sea->water.depth, BRINE_HUGE);
    vfloat height = brine_column_height(sea, column), level = vmin(y - height, vsplat(0));
    vfloat stretched = vmax(level / vmax(1.0F - height / bed, vsplat(0.1F)), vsplat(bed));
    vfloat x = column->offset_x, z = column->offset_z;
    for (int p = 0; p < sea->part_count; p++) {
        const brine_train *train = sea->parts[p].train;
        profile left = profile_at(&sea->parts[p].decay, stretched);
        vfloat moved[3];
        for (int c = 0; c < 3; c++)
            moved[c] = brine_follow(column, &column->shares[p].tangent, c);
        level = vfma(moved[0], 1.0F - left.upward, level);
        x = vfma(moved[1], 1.0F - left.sideways, x);
        z = vfma(moved[2], 1.0F - left.sideways, z);
        if (train)
            own[p] = (profile){left.sideways * (moved[1] * (float)train->direction[0] +
                                                moved[2] * (float)train->direction[1]),
                               left.upward * moved[0]};
    }
    return (resting){vdouble_add(column->x, vwiden(x)), vdouble_add(column->z, vwiden(z)),
                     vclamp(level, bed, 0)};
}

/* ---- Bands ---- */

static void add_pair(vfloat sums[3], const brine_site *site, const brine_texture_pair pair,
                     vfloat moment, profile weights) {
    for (int end = 0; end < 2 && pair[end]; end++) {
        vfloat share = pair[1] ? (end ? moment : 1.0F - moment) : vsplat(1);
        vfloat sideways = weights.sideways * share;
        brine_add_texture(sums, site, pair[end],
                          (const vfloat[]){weights.upward * share, sideways, sideways});
    }
}

/* Each wave's profile is interpolated between those of the knots. Their Lagrange polynomials sum to
 * 1, so the first knot can take all the waves, and the others only their differences from it. */
static void add_band(vfloat sums[3], const brine_sea *sea, const brine_part *part,
                     const brine_column *column, const resting *rest, vfloat weight) {
    profile first = profile_at(&part->knots[0], rest->y);
    if (!vany(weight * first.sideways > 0))
        return;
    brine_site site;
    brine_find_site(&site, part->band, rest->x, rest->z);
    add_pair(sums, &site, part->flow[0], column->moment,
             (profile){weight * first.sideways, weight * first.upward});
    for (int j = 1; j < BRINE_DEPTH_KNOTS && part->flow[j][0] && vany(rest->y < 0); j++) {
        profile own = profile_at(&part->knots[j], rest->y);
        add_pair(sums, &site, part->flow[j], column->moment,
                 (profile){weight * (own.sideways - first.sideways),
                           weight * (own.upward - first.upward)});
    }
    if (sea->order == 0) {
        vfloat scale = weight * profile_at(&part->decay, rest->y).upward;
        scale = vwhere(first.sideways > 0, scale);
        sums[0] += scale * scale * (float)(sea->ocean->chop * part->measures->drop);
    }
}

/* ---- Trains. Their profiles' `sideways` is along the wave. ---- */

/* Stokes's velocity and acceleration at a phase and a level. The flow is steady for one who travels
 * with the crests. */
static void find_stokes_flow(const brine_train *train, vfloat turns, vfloat y, profile flow[3]) {
    float k = (float)train->measures.wavenumber;
    vfloat u = {0}, v = {0}, stretch = {0}, shear = {0};
    for (int j = 1; j <= BRINE_HARMONICS; j++) {
        const brine_decay *decay = &train->decays[j - 1];
        profile left = profile_at(decay, y);
        vfloat sine, cosine, sideways = left.sideways * (float)train->speeds[j - 1];
        vfloat upward =
            left.upward * ((float)train->speeds[j - 1] * decay->sideways / decay->upward);
        vsincos_turns(turns * (float)j, &sine, &cosine);
        u += sideways * cosine;
        v += upward * sine;
        stretch -= sideways * sine * decay->wavenumber;
        shear += upward * cosine * decay->wavenumber;
    }
    vfloat relative = u - (float)train->frequency / k;
    flow[1] = (profile){u, v};
    flow[2] = (profile){relative * stretch + v * shear, relative * shear - v * stretch};
}

/* The derivative of this order, of water that goes round at chop 1 under a passing envelope. */
static profile train_rate(const brine_train *train, const brine_train_phase *phase, profile left,
                          vfloat y, profile own, int order) {
    float frequency = (float)train->frequency;
    vfloat forward = left.sideways * (float)(train->amplitude * train->lean);
    vfloat up = left.upward * (float)train->amplitude;
    profile flow[] = {{-forward * phase->sine, up * phase->cosine},
                      {forward * phase->cosine * frequency, up * phase->sine * frequency},
                      {forward * phase->sine * (frequency * frequency),
                       up * phase->cosine * -(frequency * frequency)}};
    if (train->is_stokes)
        find_stokes_flow(train,
                         phase->turns + own.sideways * (float)(1 / train->measures.wavelength),
                         y + own.upward, flow);
    vfloat swelling = phase->envelope_along * (float)(-order * train->group_speed);
    return (profile){phase->envelope * flow[order].sideways + swelling * flow[order - 1].sideways,
                     phase->envelope * flow[order].upward + swelling * flow[order - 1].upward};
}

static void add_train(vfloat sums[3], const brine_sea *sea, const brine_part *part,
                      const brine_column *column, const resting *rest, vfloat weight, profile own) {
    const brine_train *train = part->train;
    brine_train_phase phase =
        brine_train_phase_at(sea, train, rest->x, rest->z, column->time_offset);
    profile left = profile_at(&part->decay, rest->y);
    if (sea->order == 0) {
        vfloat drop;
        brine_motion motion = brine_train_motion(train, &phase, sea->ocean->chop, weight, &drop);
        sums[0] += left.upward * (motion.value[0] + drop * (left.upward - 1.0F));
        sums[1] += left.sideways * motion.value[1];
        sums[2] += left.sideways * motion.value[2];
        return;
    }
    profile rate = train_rate(train, &phase, left, rest->y, own, sea->order);
    sums[0] += weight * rate.upward;
    sums[1] += weight * rate.sideways * (float)train->direction[0];
    sums[2] += weight * rate.sideways * (float)train->direction[1];
}

BRINE_PLAIN_KERNEL(brine_evaluate_flow) {
    const brine_sea *sea = call->state;
    float current[2];
    for (int axis = 0; axis < 2; axis++)
        current[axis] = sea->order == 1 ? (float)sea->water.current[axis] : 0;
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
    profile own[BRINE_MAX_PARTS];
    memset(own, 0, (size_t)sea->part_count * sizeof *own);
    BRINE_EACH_VECTOR (i, call->count) {
        brine_column_start(&column, call, i);
        vfloat y = vnarrow(vload_double(call->frame->position[1] + i));
        resting rest = {column.x, column.z,
                        vclamp(y, (float)-brine_min(sea->water.depth, BRINE_HUGE), 0)};
        if (sea->order > 0) {
            BRINE_ISA(brine_solve_column)(sea, &column);
            rest = find_rest(sea, &column, y, own);
        }
        vfloat sums[] = {vsplat(0), current[0] + vsplat(0), current[1] + vsplat(0)};
        for (int p = 0; p < sea->part_count; p++) {
            vfloat weight = column.shares[p].weight;
            if (sea->parts[p].band)
                add_band(sums, sea, &sea->parts[p], &column, &rest, weight);
            else if (vany(weight > 0))
                add_train(sums, sea, &sea->parts[p], &column, &rest, weight, own[p]);
        }
        vvec3_store(call->result->value, i, (vvec3){sums[1], sums[0], sums[2]});
    }
}
