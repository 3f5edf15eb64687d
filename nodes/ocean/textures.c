#include "nodes/ocean/textures.h"

#include "engine/eval/gpu/offload.h"

typedef struct job {
    const brine_setup *setup;
    const brine_cascade *cascade;
    const brine_recipe *recipe;
    size_t tile_count;
    brine_tile_order orders[2 * BRINE_MAX_BANDS];
} job;

static void synthesize(void *user, size_t index, int worker) {
    job *job = user;
    brine_synthesize(job->setup->context->isa, &job->orders[index]);
}

typedef struct store {
    brine_texture textures[BRINE_MAX_BANDS];
    brine_spares *spares;
    float *texels;
    size_t bytes;
    brine_buffer *buffer; /* in place of those, on a GPU */
} store;

static bool fill(job *job, store *store) {
    brine_texture *textures = store->textures;
    store->spares = job->setup->context->spares;
    store->bytes = job->tile_count * BRINE_TILE_FLOATS * sizeof(float);
    if (store->bytes && !(store->texels = brine_spares_take(store->spares, store->bytes)))
        return false;
    for (size_t i = 0; i < job->tile_count; i++) {
        const brine_band *band = &job->cascade->bands[i / 2];
        textures[i / 2].texels[i % 2] = store->texels + i * BRINE_TILE_FLOATS;
        job->orders[i] = (brine_tile_order){job->cascade, band, &band->tiles[i % 2], job->recipe,
                                            textures[i / 2].texels[i % 2]};
    }
    brine_parallel_for(job->setup->context, job->tile_count, synthesize, job);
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
    if (store && store->buffer)
        brine_buffer_destroy(store->buffer);
    else if (store && store->spares)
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

static brine_resource load_on_gpu(const void *user, brine_error *error) {
    const job *job = user;
    store *store = calloc(1, sizeof *store);
    if (!store)
        brine_fail_memory(error);
    else if ((store->buffer =
                  brine_synthesize_on_gpu(job->setup, job->cascade, (int)job->tile_count / 2,
                                          job->recipe, store->textures, error)))
        return (brine_resource){store, sizeof *store, destroy, .fleeting = true};
    free(store);
    return (brine_resource){0};
}

void brine_follow_texture(const brine_setup *setup, const brine_texture *const *place) {
    const brine_texture *texture = *place;
    BRINE_FOLLOW(setup, *place, 1);
    for (int t = 0; texture && !texture->is_on_gpu && t < 2; t++)
        BRINE_FOLLOW(setup, texture->texels[t], BRINE_TILE_FLOATS);
}

const brine_texture *brine_textures_prepare(const brine_setup *setup, const brine_cascade *cascade,
                                            int count, const brine_recipe *recipe,
                                            brine_error *error) {
    job job = {setup, cascade, recipe, 2 * (size_t)count};
    brine_key key = brine_key_add(cascade->key, recipe, sizeof *recipe);
    const int variety[] = {count, count && brine_setup_prefers_gpu(setup)};
    const store *store = brine_setup_share(setup, brine_key_add(key, variety, sizeof variety),
                                           variety[1] ? load_on_gpu : load, &job, error);
    return store ? store->textures : NULL;
}
