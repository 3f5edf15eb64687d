/* A picture as a field. */
#include "brine_kernel.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/eval/frame_file.h"
#include "engine/graph/nodes.h"
#include "engine/io/picture.h"
#include "nodes/image/mipmap.h"

#include <stdlib.h>

enum {
    MESH,
    UV
};

enum {
    COLOR = 4 /* a choice of `read`, after the four channels */
};

typedef struct image {
    const char *path, *layer;
    int read, wrap, missing;
    bool srgb, legacy;
    double center[3], size[3];
} image;

typedef struct planes {
    brine_mipmap mipmaps[3];
} planes;

typedef struct state {
    const planes *planes;
    bool is_on_plane;
} state;

static bool is_on_plane(const brine_node *node) {
    return brine_is_absent(node, UV);
}

/* ---- Loading ---- */

typedef struct source {
    const brine_node *node;
    const char *path; /* NULL for a black frame */
} source;

static void destroy(void *data) {
    planes *planes = data;
    for (int c = 0; planes && c < 3; c++)
        brine_mipmap_release(&planes->mipmaps[c]);
    free(planes);
}

static brine_resource load(const void *user, brine_error *error) {
    const source *source = user;
    const image *self = source->node->parameters;
    brine_picture picture;
    brine_exr_choice choice = {self->layer, self->legacy};
    if (!(source->path ? brine_picture_read(source->path, choice, &picture, error)
                       : brine_picture_allocate(&picture, 1, 1, error)))
        return (brine_resource){0};
    planes *planes = calloc(1, sizeof *planes);
    bool ok = planes != NULL;
    for (int c = 0; ok && c < brine_components(source->node); c++)
        ok = brine_mipmap_build(&planes->mipmaps[c], &picture, self->read == COLOR ? c : self->read,
                                self->srgb);
    free(picture.pixels);
    if (ok)
        return (brine_resource){
            planes, 6 * picture.width * picture.height * (size_t)brine_components(source->node),
            destroy};
    destroy(planes);
    brine_fail_memory(error);
    return (brine_resource){0};
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const image *self = setup->node->parameters;
    brine_frame_file file;
    brine_key key = brine_key_add(
        (brine_key){{0}}, (const int[]){self->read, self->srgb, self->legacy}, 3 * sizeof(int));
    key = brine_key_add_text(key, self->layer);
    if (!brine_sequence_locate(setup, self->path, (brine_missing)self->missing, &file, error) ||
        (file.exists && !brine_setup_file(setup, &key, file.path.text, error)))
        return NULL;
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state || !(state->planes = brine_setup_share(
                        setup, key, load,
                        &(source){setup->node, file.exists ? file.path.text : NULL}, error)))
        return NULL;
    state->is_on_plane = is_on_plane(setup->node);
    BRINE_FOLLOW(setup, state->planes, 1);
    for (const brine_mipmap *mipmap = state->planes->mipmaps; mipmap < state->planes->mipmaps + 3;
         mipmap++)
        for (const brine_mip_level *level = mipmap->levels;
             level < mipmap->levels + mipmap->level_count; level++)
            BRINE_FOLLOW(setup, level->values, (size_t)level->size[0] * (size_t)level->size[1]);
    return state;
}

/* ---- Sampling ---- */

/* A width of 2^n pixels reads level n. */
static double level_for(const brine_mipmap *mipmap, double width, const double per_metre[2]) {
    double pixels = width * brine_max(per_metre[0] * mipmap->levels->size[0],
                                      per_metre[1] * mipmap->levels->size[1]);
    return pixels > 1 ? brine_min(log2(pixels), mipmap->level_count - 1) : 0;
}

static double sample_filtered(const brine_mipmap *mipmap, brine_mip_edge wrap,
                              const double place[2], double level, double slope[2]) {
    const brine_mip_level *finer = &mipmap->levels[(int)level];
    double value = brine_mipmap_sample(finer, wrap, place, slope), share = level - floor(level),
           coarser[2];
    if (share == 0)
        return value;
    value += share * (brine_mipmap_sample(finer + 1, wrap, place, coarser) - value);
    for (int axis = 0; axis < 2; axis++)
        slope[axis] += share * (coarser[axis] - slope[axis]);
    return value;
}

static void sample_one(const brine_call *call, size_t i) {
    const image *self = call->node->parameters;
    const state *state = call->state;
    const brine_lanes *uv = state->is_on_plane ? NULL : call->inputs[UV];
    double *const *position = call->frame->position, slope[2];
    const double per_metre[] = {uv ? uv->value[2][i] : 1 / self->size[0],
                                uv ? uv->value[2][i] : 1 / self->size[2]};
    const double place[] = {
        uv ? uv->value[0][i] : 0.5 + (position[0][i] - self->center[0]) * per_metre[0],
        uv ? uv->value[1][i] : 0.5 - (position[2][i] - self->center[2]) * per_metre[1]};
    for (int c = 0; c < brine_components(call->node); c++) {
        const brine_mipmap *mipmap = &state->planes->mipmaps[c];
        call->result->value[c][i] =
            (float)sample_filtered(mipmap, (brine_mip_edge)self->wrap, place,
                                   level_for(mipmap, call->frame->width[i], per_metre), slope);
        const double on_plane[] = {slope[0] * per_metre[0], 0, -slope[1] * per_metre[1]};
        for (int axis = 0; axis < 3 && call->gradient; axis++)
            call->result->gradient[c][axis][i] =
                (float)(uv ? slope[0] * uv->gradient[0][axis][i] +
                                 slope[1] * uv->gradient[1][axis][i]
                           : on_plane[axis]);
    }
}

BRINE_PLAIN_KERNEL(evaluate_image) {
    for (size_t i = 0; i < (call->count + BRINE_LANES - 1) / BRINE_LANES * BRINE_LANES; i++)
        sample_one(call, i);
}

static void range_component(brine_bound *bound, int component) {
    const image *self = bound->node->parameters;
    const brine_mipmap *mipmap = &((const state *)bound->state)->planes->mipmaps[component];
    const brine_box *box = &bound->region->box;
    const double per_metre[] = {1 / self->size[0], 1 / self->size[2]};
    brine_interval places[] = {{0.5 + (box->low[0] - self->center[0]) * per_metre[0],
                                0.5 + (box->high[0] - self->center[0]) * per_metre[0]},
                               {0.5 - (box->high[2] - self->center[2]) * per_metre[1],
                                0.5 - (box->low[2] - self->center[2]) * per_metre[1]}};
    int first = (int)level_for(mipmap, bound->region->width.low * 0.999, per_metre);
    int last = (int)ceil(level_for(mipmap, bound->region->width.high * 1.001, per_metre));
    brine_interval value = {INFINITY, -INFINITY};
    for (int level = first; level <= last; level++)
        value = brine_hull(value,
                           brine_mipmap_range(mipmap, level, (brine_mip_edge)self->wrap, places));
    const int *size = mipmap->levels[first].size;
    double step = brine_min(value.high - value.low,
                            self->wrap == BRINE_MIP_ZERO ? INFINITY : mipmap->greatest_step);
    brine_range *range = bound->result;
    range->value[component] = value;
    range->lipschitz =
        brine_max(range->lipschitz,
                  step * hypot(size[0] * per_metre[0], size[1] * per_metre[1]) * (1 + 1e-5));
    if (step > 0)
        range->feature_size = brine_min(self->size[0] / size[0], self->size[2] / size[1]);
}

static void range(brine_bound *bound) {
    bound->result->lipschitz = is_on_plane(bound->node) ? 0 : INFINITY;
    for (int c = 0; c < brine_components(bound->node); c++) {
        if (is_on_plane(bound->node))
            range_component(bound, c);
        else
            bound->result->value[c] = brine_hull(
                ((const state *)bound->state)->planes->mipmaps[c].range, (brine_interval){0});
    }
}

/* ---- Compiling ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const image *self = node->parameters;
    traits->kind = self->read == COLOR ? BRINE_VEC3 : BRINE_FLOAT;
    traits->animated |= brine_is_sequence(self->path);
    return brine_is_absent(node, MESH) || is_on_plane(node) ||
           brine_fail(error, "give either 'mesh' or 'uv'");
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (brine_is_absent(node, MESH))
        return node;
    brine_node model = *node;
    model.inputs =
        (const brine_node *[]){brine_make_number(builder, 0),
                               BRINE_MAKE(builder, "mesh_channel", {.node = node->inputs[MESH]},
                                          {.type = BRINE_VALUE_TEXT, .text = "uv"},
                                          {.type = BRINE_VALUE_NUMBER, .number = 3})};
    return brine_make_like(builder, &model);
}

static const brine_input inputs[] = {
    {"mesh", BRINE_GEOMETRY, "Read the picture at the UVs of this mesh's nearest point.",
     BRINE_OPTIONAL | BRINE_UNSAMPLED},
    {"uv", BRINE_VEC3,
     "Or at this field's x and y. Its z is their change per metre, for filtering.", BRINE_OPTIONAL,
     -BRINE_HUGE},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(image, path, BRINE_PATH),
     .doc = "A PNG, JPEG or OpenEXR file; #### stands for the frame.", .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(image, read, BRINE_CHOICE),
     .doc = "One channel, or the first three as a vec3. A grey picture has its grey in all three.",
     .choices = (const char *const[]){"red", "green", "blue", "alpha", "color", NULL}},
    {BRINE_PARAMETER(image, center, BRINE_TRIPLE), .unit = "m",
     .doc = "Of the picture, on the plane."},
    {BRINE_PARAMETER(image, size, BRINE_TRIPLE), .unit = "m",
     .doc = "What it covers along x and z.", .initial = {1, 1, 1}, .maximum = BRINE_HUGE},
    {BRINE_PARAMETER(image, wrap, BRINE_CHOICE),
     .doc = "Beyond its edges: 0, the edge's value, or the picture again.",
     .choices = (const char *const[]){"zero", "hold", "repeat", NULL}},
    {BRINE_PARAMETER(image, srgb, BRINE_BOOLEAN),
     .doc = "Decode sRGB, as for a photograph. Otherwise values are as painted."},
    BRINE_MISSING_PARAMETER(image),
    {BRINE_PARAMETER(image, layer, BRINE_TEXT),
     .doc = "An OpenEXR file's layer, part or single channel, like 'diffuse' or 'Z'. By default, "
            "its main picture."},
    BRINE_LEGACY_PARAMETER(image, "an OpenEXR file"),
    {0},
};

static bool check(const brine_node *node, brine_error *error) {
    const image *self = node->parameters;
    return (self->size[0] >= 1e-9 && self->size[2] >= 1e-9) ||
           brine_fail(error, "'size' must be above 0 along x and z");
}

BRINE_ONCE brine_node_type BRINE_TYPE(image) = {
    .name = "image",
    .doc = "A painted map, filtered by the width. By itself it is seen from above, with its top "
           "toward -z; a transform can turn it.",
    .example = "b.image { path = 'paint.png', size = 4 }",
    .flags = BRINE_NAMED,
    .traits = {.filtered = true},
    .inputs = inputs,
    .parameters = {sizeof(image), parameters},
    .check = check,
    .infer = infer,
    .expand = expand,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_image,
};
