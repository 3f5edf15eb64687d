/* The node that reads a solver's sheet, between the two frames around its time. */
#include "engine/sim/stored.h"

#include "engine/eval/snapshot.h"
#include "engine/grid/sheet.h"

/* Within a shutter, it may go this far beyond either frame, in frames. */
#define FARTHEST 1.0F

typedef struct state {
    const brine_sheet *frames[2]; /* the second is NULL if only the first shows */
    float share, rate;            /* of the second: share + rate * the time offset */
    brine_interval shares;
} state;

static void follow_sheet(const brine_setup *setup, const brine_sheet *const *pointer) {
    const brine_sheet *sheet = *pointer;
    BRINE_FOLLOW(setup, *pointer, 1);
    BRINE_FOLLOW(setup, sheet->tiles.numbers.slots, sheet->tiles.numbers.capacity);
    for (int c = 0; c < sheet->components; c++)
        BRINE_FOLLOW(setup, sheet->values[c], (sheet->tiles.places.count + 1) * BRINE_SHEET_FLOATS);
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_tempo *tempo = brine_setup_tempo(setup);
    state *self = brine_setup_allocate(setup, sizeof *self, error);
    double age = 0;
    int frame =
        brine_frame_before(brine_first_frame(setup->node->inputs[0]), setup->time, tempo, &age);
    if (!self || !(self->frames[0] = brine_stored_sheet(setup, frame, error)))
        return NULL;
    double rate = 1 / brine_frame_length(tempo, frame + 1);
    self->share = (float)(age * rate);
    self->rate = (float)rate;
    self->shares =
        (brine_interval){brine_clamp((age + setup->shutter.low) * rate, -FARTHEST, 1 + FARTHEST),
                         brine_clamp((age + setup->shutter.high) * rate, -FARTHEST, 1 + FARTHEST)};
    if (brine_magnitude(self->shares) > 0 &&
        !(self->frames[1] = brine_stored_sheet(setup, frame + 1, error)))
        return NULL;
    for (int end = 0; end < 2 && self->frames[end]; end++)
        follow_sheet(setup, &self->frames[end]);
    return self;
}

/* ---- Sampling ---- */

typedef struct knots {
    vint cells[2];
    vfloat weights[2][4], slopes[2][4]; /* of the taps along x and z; the slopes are per metre */
} knots;

BRINE_INLINE knots knots_at(const brine_frame *frame, size_t i, double cell) {
    knots found;
    BRINE_EACH_WAY (way) {
        vdouble along = vdouble_fma(vload_double(frame->position[way ? 2 : 0] + i), 1 / cell,
                                    vdouble_splat(-0.5));
        vfloat t =
            vsplit(vdouble_clamp(along, -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT), &found.cells[way]);
        vfloat s = 1.0F - t, *weights = found.weights[way], *slopes = found.slopes[way];
        float per_metre = (float)(1 / cell);
        weights[0] = s * s * s * (1.0F / 6);
        weights[2] = (0.5F * s - 1.0F) * s * s + 2.0F / 3;
        weights[3] = t * t * t * (1.0F / 6);
        slopes[0] = s * s * (-0.5F * per_metre);
        slopes[2] = (2.0F - 1.5F * s) * s * per_metre;
        slopes[3] = t * t * (0.5F * per_metre);
    }
    return found;
}

/* Where each sample's first tap lies among a component's values. False if none is in a tile. */
BRINE_INLINE bool find_taps(const brine_sheet *sheet, const vint cells[2], vint waiting,
                            size_t firsts[BRINE_LANES]) {
    _Static_assert(BRINE_SHEET_ROWS == 16 && BRINE_SHEET_LENGTH == 32,
                   "the shifts divide by these");
    vint x = cells[0] >> 4, z = cells[1] >> 5, tiles = {0};
    while (vany(waiting)) {
        size_t lane = vfirst_lane(vbits(waiting));
        vint here = waiting & (x == x[lane]) & (z == z[lane]);
        tiles |= here & (int32_t)brine_lattice_get(&sheet->tiles.numbers,
                                                   (brine_coordinate){x[lane], 0, z[lane]});
        waiting &= ~here;
    }
    vint within = (cells[0] & 15) * BRINE_SHEET_PITCH + (cells[1] & 31);
    for (int lane = 0; lane < BRINE_LANES; lane++)
        firsts[lane] = (size_t)tiles[lane] * BRINE_SHEET_FLOATS + (size_t)within[lane];
    return vany(tiles != 0);
}

/* It sums differences from the second tap, whose weight is what the others leave. So a sheet that
 * is level is exactly that. */
BRINE_INLINE vfloat spline(const vfloat weights[4], const vfloat taps[4]) {
    return vfma(weights[0], taps[0] - taps[1],
                vfma(weights[2], taps[2] - taps[1], weights[3] * (taps[3] - taps[1])));
}

BRINE_INLINE void gather_taps(const float *values, const size_t firsts[BRINE_LANES],
                              vfloat taps[4][4]) {
#if BRINE_LANES == 1
    for (size_t i = 0; i < 16; i++)
        taps[i / 4][i % 4] = vload(values + *firsts + i / 4 * BRINE_SHEET_PITCH + i % 4);
#else
    _Alignas(64) float squares[BRINE_LANES][4][4];
    int32_t offsets[BRINE_LANES];
    for (int lane = 0; lane < BRINE_LANES; lane++)
#pragma GCC unroll 4
        for (size_t row = 0; row < 4; row++)
            memcpy(squares[lane][row], values + firsts[lane] + row * BRINE_SHEET_PITCH,
                   sizeof squares[lane][row]);
    vstore_int(offsets, vlane_numbers() * 16);
    vgather_sixteen(taps, &squares[0][0][0], offsets);
#endif
}

BRINE_INLINE vdual interpolate(const float *values, const size_t firsts[BRINE_LANES],
                               const knots *at) {
    vfloat taps[4][4], rows[4], rises[4];
    gather_taps(values, firsts, taps);
    for (int row = 0; row < 4; row++) {
        rows[row] = taps[row][1] + spline(at->weights[1], taps[row]);
        rises[row] = spline(at->slopes[1], taps[row]);
    }
    return (vdual){
        rows[1] + spline(at->weights[0], rows),
        {spline(at->slopes[0], rows), vsplat(0), rises[1] + spline(at->weights[0], rises)}};
}

BRINE_KERNEL(evaluate_stored_sheet) {
    const state *self = call->state;
    int components = brine_components(call->node);
    BRINE_EACH_VECTOR (i, call->count) {
        knots at = knots_at(call->frame, i, self->frames[0]->cell);
        vfloat share =
            vclamp(vfma(vtime_offset(call->frame, i), vsplat(self->rate), vsplat(self->share)),
                   (float)self->shares.low, (float)self->shares.high);
        for (int end = 0; end < 2 && self->frames[end]; end++) {
            size_t firsts[BRINE_LANES];
            bool is_held = find_taps(self->frames[end], at.cells, vwithin(i, call->count), firsts);
            for (int c = 0; c < components; c++) {
                vdual own = is_held ? interpolate(self->frames[end]->values[c], firsts, &at)
                                    : vdual_constant(vsplat(0));
                if (end)
                    own = vdual_lerp(vdual_load(call->result, c, i, gradient), own,
                                     vdual_constant(share));
                vdual_store(call->result, c, i, own, gradient);
            }
        }
    }
}

/* ---- Ranges ---- */

static void range(brine_bound *bound) {
    const state *self = bound->state;
    brine_range *result = bound->result;
    double cell = self->frames[0]->cell;
    result->lipschitz = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_sheet_bound ends[2] = {brine_sheet_range(self->frames[0], c, &bound->region->box)};
        ends[1] =
            self->frames[1] ? brine_sheet_range(self->frames[1], c, &bound->region->box) : ends[0];
        result->value[c] = (brine_interval){INFINITY, -INFINITY};
        for (int side = 0; side < 2; side++) {
            double share = side ? self->shares.high : self->shares.low, slope = 0;
            brine_interval value = {0};
            for (int end = 0; end < 2; end++) {
                double weight = end ? share : 1 - share;
                brine_interval part =
                    brine_between(weight * ends[end].low, weight * ends[end].high);
                value = (brine_interval){value.low + part.low, value.high + part.high};
                slope += fabs(weight) *
                         brine_length((const double[]){ends[end].rise[0], ends[end].rise[1], 0});
            }
            bool is_level = slope == 0 && ends[0].low == ends[1].low;
            value = is_level ? (brine_interval){ends[0].low, ends[0].low}
                             : brine_round_out(value, 4 * brine_magnitude(value));
            result->value[c] = brine_hull(result->value[c], value);
            result->lipschitz = brine_max(result->lipschitz, (1 + 1e-4) * slope / cell);
        }
    }
    if (result->lipschitz > 0)
        result->feature_size = 2 * cell;
}

/* ---- The descriptor ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    bool is_vector = ((const brine_stored_grid *)node->parameters)->kind == BRINE_STORED_VECTOR;
    *traits = (brine_traits){is_vector ? BRINE_VEC3 : BRINE_FLOAT, .animated = true};
    return true;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_stored_grid, name, BRINE_TEXT), .doc = "In the frame's file.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(brine_stored_grid, kind, BRINE_INTEGER), .doc = "What it holds."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(stored_sheet) = {
    .name = "stored_sheet",
    .doc = "A solver's grid in plan, between its frames.",
    .example =
        "b.shore { bed = b.plane { normal = { 0.1, 1, 0.2 } }, initial = b.sphere { radius = "
        "2 }, region = b.box { size = 8 }, cell = 0.5, preroll = 6 }.depth",
    .flags = BRINE_INTERNAL | BRINE_VOXELS,
    .inputs = brine_simulation_input,
    .parameters = {sizeof(brine_stored_grid), parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_stored_sheet,
};
