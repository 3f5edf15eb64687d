/* Nothing here can fail: what there is no memory for is sampled again. */
#include "engine/sim/reuse.h"

#include <string.h>

typedef struct brine_reused {
    brine_key key;
    float *values; /* NULL if it has been sampled only once */
    bool is_recent;
} lattice;

/* With the lock held. */
static lattice *find(brine_reuse *reuse, brine_key key) {
    size_t place = 0;
    if (!brine_map_find(&reuse->places, key, &place))
        return NULL;
    reuse->lattices.items[place].is_recent = true;
    return &reuse->lattices.items[place];
}

static bool add(brine_reuse *reuse, lattice added) {
    return BRINE_RESERVE(reuse->lattices, reuse->lattices.count + 1) &&
           brine_map_put(&reuse->places, added.key, reuse->lattices.count) &&
           BRINE_PUSH(reuse->lattices, added);
}

bool brine_reuse_find(brine_reuse *reuse, brine_key key, float *const *values, int components,
                      size_t count) {
    pthread_mutex_lock(&reuse->lock);
    const lattice *found = find(reuse, key);
    const float *kept = found ? found->values : NULL;
    pthread_mutex_unlock(&reuse->lock);
    for (int c = 0; kept && c < components; c++)
        memcpy(values[c], kept + (size_t)c * count, count * sizeof *kept);
    return kept;
}

void brine_reuse_keep(brine_reuse *reuse, brine_key key, float *const *values, int components,
                      size_t count) {
    pthread_mutex_lock(&reuse->lock);
    lattice *found = find(reuse, key);
    if (!found)
        add(reuse, (lattice){key, .is_recent = true});
    else if (!found->values && (found->values = malloc((size_t)components * count * sizeof(float))))
        for (int c = 0; c < components; c++)
            memcpy(found->values + (size_t)c * count, values[c], count * sizeof(float));
    pthread_mutex_unlock(&reuse->lock);
}

void brine_reuse_sweep(brine_reuse *reuse) {
    size_t count = reuse->lattices.count;
    brine_map_release(&reuse->places);
    reuse->places = (brine_map){0};
    reuse->lattices.count = 0;
    for (size_t i = 0; i < count; i++) {
        lattice each = reuse->lattices.items[i];
        if (!each.is_recent || !add(reuse, (lattice){each.key, each.values}))
            free(each.values);
    }
}

void brine_reuse_release(brine_reuse *reuse) {
    for (size_t i = 0; i < reuse->lattices.count; i++)
        free(reuse->lattices.items[i].values);
    free(reuse->lattices.items);
    brine_map_release(&reuse->places);
}
