/* Making a cascade's textures on a GPU, where they stay. Its modes go there once. */
#include "nodes/ocean/gpu_synthesis.h"

#include "engine/base/map.h"
#include "engine/eval/gpu/cargo.h"

_Static_assert(1 + 6 * BRINE_MAX_BANDS <= BRINE_REPORT_WORDS, "each magnitude needs a slot");

typedef struct shipment {
    brine_context *context;
    const brine_cascade *cascade; /* on the host, and then on the GPU */
    brine_cargo cargo;
} shipment;

static void destroy(void *data) {
    shipment *self = data;
    brine_cargo_release(&self->cargo, self->context);
    free(self);
}

static brine_resource ship(const void *user, brine_error *error) {
    shipment *self = malloc(sizeof *self);
    if (!self) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    *self = *(const shipment *)user;
    const brine_cascade *cascade = self->cascade;
    brine_cargo_add(&self->cargo, cascade, sizeof *cascade);
    for (int i = 0; i < 2 * cascade->band_count; i++)
        brine_cargo_follow(&self->cargo, &cascade->bands[i / 2].tiles[i % 2].rows,
                           BRINE_MODE_ROWS * sizeof(brine_mode_row));
    if (!brine_cargo_ship(&self->cargo, self->context, error)) {
        destroy(self);
        return (brine_resource){0};
    }
    self->cascade = brine_cargo_address(&self->cargo, cascade);
    return (brine_resource){self, brine_buffer_size(self->cargo.buffer), destroy};
}

static bool synthesize(brine_gpu *gpu, brine_synthesis_job *job, uint32_t tiles,
                       brine_texture *textures, brine_error *error) {
    static const brine_shader_plan plans[] = {{"advance_modes", .lanes = 1},
                                              {"transform_columns", .lanes = 1},
                                              {"transform_rows", .lanes = 1}};
    brine_fill_synthesis_tables(&job->tables);
    const brine_pass passes[] = {{&plans[0], (size_t)tiles * BRINE_MODE_ROWS * BRINE_MODE_COLUMNS},
                                 {&plans[1], (size_t)tiles * 3 * BRINE_MODE_COLUMNS},
                                 {&plans[2], (size_t)tiles * 2 * BRINE_FFT_SIZE}};
    brine_launch launch = {job, sizeof *job, passes, BRINE_COUNT_OF(passes)};
    if (!brine_gpu_run(gpu, &launch, error))
        return false;
    for (uint32_t tile = 0; tile < tiles; tile++) {
        brine_texture *texture = &textures[tile / 2];
        float most[3];
        memcpy(most, launch.report + brine_magnitude_slot(tile, 0), sizeof most);
        texture->is_on_gpu = true;
        texture->texels[tile % 2] = job->texels + (size_t)tile * BRINE_TILE_FLOATS;
        for (int c = 0; c < 3; c++)
            texture->most[c] = hypotf(texture->most[c], most[c]);
    }
    return true;
}

brine_buffer *brine_synthesize_on_gpu(const brine_setup *setup, const brine_cascade *cascade,
                                      int count, const brine_recipe *recipe,
                                      brine_texture *textures, brine_error *error) {
    brine_context *context = setup->context;
    size_t tiles = 2 * (size_t)count;
    const shipment *modes = brine_setup_share(setup, brine_key_add_text(cascade->key, "GPU"), ship,
                                              &(shipment){context, cascade}, error);
    brine_buffer *lines =
        modes ? brine_context_allocate(context, tiles * sizeof(brine_tile_lines), false, error)
              : NULL;
    brine_buffer *texels =
        lines ? brine_context_allocate(context, tiles * BRINE_TILE_FLOATS * sizeof(float), false,
                                       error)
              : NULL;
    if (texels && !synthesize(context->gpu,
                              &(brine_synthesis_job){modes->cascade, *recipe,
                                                     .lines = brine_buffer_address(lines, 0),
                                                     brine_buffer_address(texels, 0)},
                              (uint32_t)tiles, textures, error)) {
        brine_buffer_destroy(texels);
        texels = NULL;
    }
    brine_buffer_destroy(lines);
    return texels;
}
