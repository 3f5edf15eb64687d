/* Running a step by column. */
#include "engine/eval/run.h"

#include "engine/eval/columns.h"

/* Scattered samples would only pay for the search, so a block must repeat its first or its middle
 * column. */
static bool is_lattice(const brine_call *call) {
    const double *x = call->frame->position[0], *z = call->frame->position[2];
    size_t middle = call->count / 2;
    int repeats = 0;
    for (size_t i = 0; i < call->count; i++)
        repeats += ((x[i] == x[0]) & (z[i] == z[0])) + ((x[i] == x[middle]) & (z[i] == z[middle]));
    return repeats > 2;
}

static brine_column_entry *entry_for(brine_column_memo *memo, double x, double z) {
    uint64_t bits[2];
    memcpy(bits, (const double[]){x, z}, sizeof bits);
    uint64_t hash = (bits[0] ^ bits[0] >> 32) * 0x9e3779b97f4a7c15U + (bits[1] ^ bits[1] >> 32);
    return &memo->entries[(hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U >> (64 - BRINE_COLUMN_BITS)];
}

/* The block's new columns. */
typedef struct news {
    size_t count;
    int32_t samples[BRINE_BLOCK + BRINE_LANES]; /* the first in each */
    brine_column_entry *entries[BRINE_BLOCK];
    int32_t places[BRINE_BLOCK]; /* of each sample's column among them; -1 if it is not new */
} news;

static void store_sample(const brine_call *call, size_t i, const float values[3]) {
    call->result->value[0][i] = values[0];
    if (call->gradient) {
        call->result->gradient[0][0][i] = values[1];
        call->result->gradient[0][2][i] = values[2];
    }
}

static void look_up(const brine_call *call, brine_column_memo *memo, news *found) {
    const brine_frame *frame = call->frame;
    found->count = 0;
    for (size_t i = 0; i < call->count; i++) {
        double x = frame->position[0][i], z = frame->position[2][i];
        brine_column_entry *entry = entry_for(memo, x, z);
        if (!(entry->x == x && entry->z == z && entry->width == frame->width[i] &&
              entry->is_used)) {
            *entry =
                (brine_column_entry){x, z, frame->width[i], (int32_t)found->count, .is_used = true};
            found->entries[found->count] = entry;
            found->samples[found->count++] = (int32_t)i;
        }
        if ((found->places[i] = entry->pending) < 0)
            store_sample(call, i, entry->values);
    }
}

static void gather(float *to, const float *from, const news *found, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[found->samples[i]];
}

/* The last column is repeated to fill its vector. The scratch's y is always 0. */
static void evaluate_news(const brine_call *call, brine_column_scratch *scratch, news *found) {
    size_t padded = (found->count + BRINE_LANES - 1) / BRINE_LANES * BRINE_LANES;
    for (size_t i = found->count; i < padded; i++)
        found->samples[i] = found->samples[i - 1];
    for (int axis = 0; axis < 3; axis += 2)
        for (size_t i = 0; i < padded; i++)
            scratch->frame.position[axis][i] = call->frame->position[axis][found->samples[i]];
    gather(scratch->frame.width, call->frame->width, found, padded);
    for (size_t input = 0; input < call->node->input_count; input++) {
        const brine_lanes *from = call->inputs[input], *to = &scratch->inputs[input];
        if (brine_input_at(call->node->type, input)->flags & BRINE_UNSAMPLED)
            continue;
        gather(to->value[0], from->value[0], found, padded);
        for (int axis = 0; call->gradient && axis < 3; axis++)
            gather(to->gradient[0][axis], from->gradient[0][axis], found, padded);
    }
    brine_call packed = *call;
    packed.count = found->count;
    packed.frame = &scratch->frame;
    packed.inputs = scratch->sources;
    packed.result = &scratch->result;
    call->node->type->evaluate(&packed);
}

static void spread_news(const brine_call *call, const brine_lanes *result, const news *found) {
    float values[BRINE_BLOCK][3];
    for (size_t i = 0; i < found->count; i++) {
        values[i][0] = result->value[0][i];
        values[i][1] = result->gradient[0][0][i];
        values[i][2] = result->gradient[0][2][i];
        /* If two columns fell on one entry, it is the later one's. */
        memcpy(found->entries[i]->values, values[i], sizeof values[i]);
        found->entries[i]->pending = -1;
    }
    for (size_t i = 0; i < call->count; i++)
        if (found->places[i] >= 0)
            store_sample(call, i, values[found->places[i]]);
}

void BRINE_ISA(brine_evaluate_columns)(const brine_sampler *sampler, brine_slot *slot) {
    const brine_call *call = &slot->call;
    if (!is_lattice(call)) {
        call->node->type->evaluate(call);
        return;
    }
    if (!slot->columns->is_cleared)
        memset(slot->columns, 0, sizeof *slot->columns);
    slot->columns->is_cleared = true;
    news found;
    look_up(call, slot->columns, &found);
    slot->samples_run -= call->count - found.count;
    if (found.count) {
        evaluate_news(call, sampler->column_scratch, &found);
        spread_news(call, &sampler->column_scratch->result, &found);
    }
    bool rises = call->node->traits.columns == BRINE_HEIGHT_FIELD;
    BRINE_EACH_VECTOR (i, call->count) {
        if (rises)
            vstore(call->result->value[0] + i, vnarrow(vload_double(call->frame->position[1] + i)) +
                                                   vload(call->result->value[0] + i));
        if (call->gradient)
            vstore(call->result->gradient[0][1] + i, vsplat(rises));
    }
}
