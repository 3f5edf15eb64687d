#include "nodes/ocean/textures.h"

#include "engine/graph/context.h"

typedef struct job {
    brine_context *context;
    const brine_cascade *cascade;
    const brine_recipe *recipe;
    size_t tile_count;
    brine_tile_order orders[2 * BRINE_MAX_BANDS];
} job;

static void synthesize(void *user, size_t index, int worker) {
    job *job = user;
    brine_synthesize(job->context->isa, &job->orders[index]);
}

typedef struct store {
    brine_texture textures[BRINE_MAX_BANDS];
    brine_spares *spares;
    float *texels;
    size_t bytes;
} store;

static bool fill(job *job, store *store) {
    brine_texture *textures = store->textures;
    store->spares = job->context->spares;
    store->bytes = job->tile_count * BRINE_TILE_FLOATS * sizeof(float);
    if (store->bytes && !(store->texels = brine_spares_take(store->spares, store->bytes)))
        return false;
    for (size_t i = 0; i < job->tile_count; i++) {
        const brine_band *band = &job->cascade->bands[i / 2];
        textures[i / 2].texels[i % 2] = store->texels + i * BRINE_TILE_FLOATS;
        job->orders[i] = (brine_tile_order){job->cascade, band, &band->tiles[i % 2], job->recipe,
                                            textures[i / 2].texels[i % 2]};
    }
    brine_parallel_for(job->context, job->tile_count, synthesize, job);
    for (size_t i = 0; i < job->tile_count; i++) {
        if (!job->orders[i].done)
            return false;
        for (int c = 0; c < 3; c++)
            textures[i / 2].most[c] = hypotf(textures[i / 2].most[c], job->orders[i].most[c]);
    }
    return true;
}

static void destroy(void *data) {
    store *store = data;
    if (store)
        brine_spares_return(store->spares, store->texels, store->bytes);
    free(store);
}

static brine_resource load(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    store *store = calloc(1, sizeof *store);
    if (store && fill(&job, store))
        return (brine_resource){store, store->bytes, destroy, .fleeting = true};
    destroy(store);
    brine_fail_memory(error);
    return (brine_resource){0};
}

const brine_texture *brine_textures_prepare(const brine_setup *setup, const brine_cascade *cascade,
                                            int count, const brine_recipe *recipe,
                                            brine_error *error) {
    job job = {setup->context, cascade, recipe, 2 * (size_t)count};
    brine_key key = brine_key_add(cascade->key, recipe, sizeof *recipe);
    const store *store =
        brine_setup_share(setup, brine_key_add(key, &count, sizeof count), load, &job, error);
    return store ? store->textures : NULL;
}
