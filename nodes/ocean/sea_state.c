/* Advancing a cascade's modes to a time, and transforming them to texels. */
#include "nodes/ocean/cascade.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/base/memory.h"

enum {
    TEXEL_FLOATS = 4 * BRINE_TILE_PITCH * BRINE_TILE_PITCH
};

typedef struct synthesis {
    const brine_setup *setup;
    const brine_cascade *cascade;
    double time;
    bool rate;
    brine_sea_state *state;
    float most[BRINE_MAX_TILES][3];
    bool done[BRINE_MAX_TILES];
} synthesis;

static brine_complex height_at(const brine_mode *mode, double time, bool rate) {
    double turns = mode->frequency * time / (2 * BRINE_PI);
    float phase = (float)(2 * BRINE_PI * (turns - floor(turns)));
    float cosine = mode->gain * cosf(phase), sine = mode->gain * sinf(phase);
    if (rate) { /* the derivative of each is the other */
        float was = cosine;
        cosine = -(float)mode->frequency * sine;
        sine = (float)mode->frequency * was;
    }
    brine_complex f = mode->forward, b = mode->backward;
    return (brine_complex){(f.real + b.real) * cosine + (f.imaginary + b.imaginary) * sine,
                           (f.imaginary - b.imaginary) * cosine + (b.real - f.real) * sine};
}

/* Component 0 is the height. The horizontal ones lead it by a quarter turn, toward the crests. */
static const float *synthesize(brine_fft *fft, const brine_tile *tile, const brine_complex *heights,
                               int component) {
    enum {
        COLUMNS = BRINE_TILE_SIZE / 2 + 1
    };
    brine_complex *grid = brine_fft_clear(fft);
    for (size_t i = 0; i < tile->mode_count; i++) {
        const brine_mode *mode = &tile->modes[i];
        brine_complex value = heights[i];
        if (component > 0) {
            float lean = mode->lean[component - 1];
            value = (brine_complex){-lean * value.imaginary, lean * value.real};
        }
        grid[(mode->row + BRINE_TILE_SIZE) % BRINE_TILE_SIZE * COLUMNS + mode->column] = value;
        if (mode->column == 0) /* the only column whose mirror image is stored too */
            grid[(size_t)(BRINE_TILE_SIZE - mode->row) * COLUMNS] =
                (brine_complex){value.real, -value.imaginary};
    }
    return brine_fft_synthesize(fft);
}

/* Returns the largest magnitude. */
static float interleave(float *texels, const float *values, int component) {
    float most = 0;
    for (size_t row = 0; row < BRINE_TILE_PITCH; row++) {
        const float *from =
            values + (row + BRINE_TILE_SIZE - 1) % BRINE_TILE_SIZE * BRINE_TILE_SIZE;
        float *to = texels + 4 * row * BRINE_TILE_PITCH;
        for (size_t column = 0; column < BRINE_TILE_PITCH; column++) {
            float value = from[(column + BRINE_TILE_SIZE - 1) % BRINE_TILE_SIZE];
            to[4 * column + (size_t)component] = value;
            to[4 * column + 3] = 0;
            most = fabsf(value) > most ? fabsf(value) : most;
        }
    }
    return most;
}

static void synthesize_tile(void *user, size_t index, int worker) {
    synthesis *job = user;
    const brine_tile *tile = &job->cascade->tiles[index];
    brine_fft *fft = brine_fft_create(BRINE_TILE_SIZE);
    brine_complex *heights = calloc(tile->mode_count + 1, sizeof *heights);
    if (fft && heights) {
        for (size_t i = 0; i < tile->mode_count; i++)
            heights[i] = height_at(&tile->modes[i], job->time, job->rate);
        for (int c = 0; c < 3; c++)
            job->most[index][c] =
                interleave(job->state->texels[index], synthesize(fft, tile, heights, c), c);
        job->done[index] = true;
    }
    free(heights);
    brine_fft_destroy(fft);
}

static void destroy(void *data) {
    brine_sea_state *state = data;
    if (state)
        free(state->texels[0]);
    free(state);
}

static bool synthesize_all(synthesis *job) {
    const brine_cascade *cascade = job->cascade;
    size_t count = (size_t)cascade->tile_count;
    if (!(job->state->texels[0] = brine_allocate_buffer(count * TEXEL_FLOATS, sizeof(float))))
        return false;
    for (size_t i = 1; i < count; i++)
        job->state->texels[i] = job->state->texels[i - 1] + TEXEL_FLOATS;
    brine_parallel_for(job->setup->context, count, synthesize_tile, job);
    for (int b = 0; b < cascade->band_count; b++) {
        for (int i = 0; i < cascade->bands[b].tile_count; i++) {
            int tile = cascade->bands[b].first_tile + i;
            if (!job->done[tile])
                return false;
            job->state->most[b][0] += job->most[tile][0];
            job->state->most[b][1] += fmaxf(job->most[tile][1], job->most[tile][2]);
        }
    }
    return true;
}

static brine_resource load(const void *user, brine_error *error) {
    synthesis job = *(const synthesis *)user;
    job.state = calloc(1, sizeof *job.state);
    if (job.state && synthesize_all(&job))
        return (brine_resource){
            job.state, sizeof(float) * TEXEL_FLOATS * (size_t)job.cascade->tile_count, destroy};
    destroy(job.state);
    brine_fail_memory(error);
    return (brine_resource){0};
}

const brine_sea_state *brine_sea_state_prepare(const brine_setup *setup,
                                               const brine_cascade *cascade, double time, bool rate,
                                               brine_error *error) {
    synthesis job = {setup, cascade, time, rate};
    brine_key key =
        brine_key_add_text(setup->node->parameters_key, rate ? "ocean rate" : "ocean state");
    return brine_setup_share(setup, brine_key_add(key, &time, sizeof time), load, &job, error);
}
