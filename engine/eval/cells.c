/* The cache of pruned tapes, by cell. A cell's tape is pruned from that of a larger cell around it,
 * as in Keeter, Massively Parallel Rendering of Complex Closed-Form Implicit Surfaces, 2020. */
#include "engine/eval/cells.h"

#include <string.h>

enum {
    SLOTS = 1 << 16,
    MOST_CELLS = SLOTS / 3,
    SPARE_ENTRIES = 1 << 18,
    ANCESTORS = 4,   /* two at the next levels, then two at the next even ones */
    SHORT_TAPE = 16, /* one this short is bounded directly, with no ancestors */
};

bool brine_cells_start(brine_cells *cells, const brine_snapshot *snapshot) {
    *cells = (brine_cells){.snapshot = snapshot};
    cells->entry_capacity = SPARE_ENTRIES + (ANCESTORS + 1) * (size_t)snapshot->tape.count;
    cells->slots = calloc(SLOTS, sizeof *cells->slots);
    cells->known = malloc((MOST_CELLS + ANCESTORS + 1) * sizeof *cells->known);
    cells->entries = malloc(cells->entry_capacity * sizeof *cells->entries);
    return brine_pruner_start(&cells->pruner, &snapshot->plan, snapshot->states) && cells->slots &&
           cells->known && cells->entries;
}

void brine_cells_release(brine_cells *cells) {
    brine_pruner_release(&cells->pruner);
    free(cells->slots);
    free(cells->known);
    free(cells->entries);
}

int brine_level_above(double size) {
    int exponent = BRINE_FINEST_LEVEL;
    if (size > 0)
        frexp(brine_min(size, BRINE_HUGE), &exponent);
    return (int)brine_clamp(exponent, BRINE_FINEST_LEVEL, BRINE_COARSEST_LEVEL);
}

static brine_region region_of(const brine_cells *cells, const brine_cell_key *key) {
    brine_region region;
    const brine_box *limit = &cells->snapshot->options.region;
    for (int axis = 0; axis < 3; axis++) {
        double size = brine_power_of_two(brine_cell_level(key, axis));
        double low = (double)key->index[axis] * size;
        region.box.low[axis] = brine_clamp(low, limit->low[axis], limit->high[axis]);
        region.box.high[axis] = brine_clamp(low + size, limit->low[axis], limit->high[axis]);
    }
    region.width.low = key->least_width > 1 ? brine_power_of_two(key->least_width - 128) : 0;
    region.width.high = key->most_width > 0 ? brine_power_of_two(key->most_width - 127) : 0;
    return region;
}

/* Keys are read member by member: a wider load would wait for the stores that just made one. */
static inline uint64_t traits_of(const brine_cell_key *key) {
    return (uint64_t)(((key->level * 16 + key->flatness) * 512 + key->least_width) * 512 +
                      key->most_width) *
               65537 +
           (uint64_t)key->output;
}

static inline bool same_cell(const brine_cell_key *a, const brine_cell_key *b) {
    return a->index[0] == b->index[0] && a->index[1] == b->index[1] && a->index[2] == b->index[2] &&
           traits_of(a) == traits_of(b);
}

static inline uint16_t *slot_for(const brine_cells *cells, const brine_cell_key *key) {
    uint64_t words[] = {(uint64_t)key->index[0], (uint64_t)key->index[1], (uint64_t)key->index[2],
                        traits_of(key)};
    uint64_t hash = words[0] * 0x9e3779b97f4a7c15U + words[1] * 0xc2b2ae3d27d4eb4fU +
                    words[2] * 0x165667b19e3779f9U + words[3] * 0xd6e8feb86659fd93U;
    for (uint64_t i = ((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U) >> 40;; i++) {
        uint16_t *slot = &cells->slots[i % SLOTS];
        if (!*slot || same_cell(&cells->known[*slot - 1].key, key))
            return slot;
    }
}

static brine_tape keep_tape(brine_cells *cells, const brine_tape *parent) {
    if (!parent->choices)
        return *parent;
    brine_tape tape = brine_prune(&cells->pruner);
    tape.entries = memcpy(cells->entries + cells->entry_count, tape.entries,
                          tape.count * sizeof *tape.entries);
    cells->entry_count += tape.count;
    return tape;
}

static const brine_cell *add(brine_cells *cells, const brine_cell_key *key,
                             const brine_tape *parent) {
    brine_region region = region_of(cells, key);
    brine_bound_tape(&cells->pruner, parent, &region);
    const brine_range *range =
        &cells->pruner.bounds[cells->pruner.plan->outputs.items[key->output]].range;
    brine_cell *cell = &cells->known[cells->cell_count];
    *slot_for(cells, key) = (uint16_t)++cells->cell_count;
    *cell = (brine_cell){.key = *key,
                         .value = range->value[0],
                         .lipschitz = (float)range->lipschitz,
                         .feature_size = (float)range->feature_size};
    cell->tape = keep_tape(cells, parent);
    return cell;
}

static brine_cell_key parent_of(brine_cell_key key, int ancestors) {
    int rise = key.level % 2 || ancestors > ANCESTORS - 2 ? 1 : 2;
    key.level = (int16_t)(key.level + rise);
    for (int axis = 0; axis < 3; axis++)
        key.index[axis] >>= rise;
    return key;
}

static const brine_cell *find(brine_cells *cells, const brine_cell_key *key, int ancestors) {
    uint16_t place = *slot_for(cells, key);
    if (place)
        return &cells->known[place - 1];
    if (ancestors == 0)
        return add(cells, key, &cells->snapshot->tape);
    brine_cell_key parent = parent_of(*key, ancestors);
    return add(cells, key, &find(cells, &parent, ancestors - 1)->tape);
}

const brine_cell *brine_cells_find(brine_cells *cells, const brine_cell_key *key) {
    const brine_tape *whole = &cells->snapshot->tape;
    if (cells->cell_count >= MOST_CELLS || cells->entry_count > SPARE_ENTRIES) {
        memset(cells->slots, 0, SLOTS * sizeof *cells->slots);
        cells->cell_count = cells->entry_count = 0;
    }
    return find(cells, key, whole->choices && whole->count > SHORT_TAPE ? ANCESTORS : 0);
}
