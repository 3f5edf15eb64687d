/* An OpenVDB grid as a field. Compiling first settles the grid's type, from its file if need be.
 * A grid with a velocity then becomes itself, read upstream by the time since its frame. */
#include "engine/base/map.h"
#include "engine/graph/builder.h"
#include "nodes/volume/grid_file.h"

enum {
    WHOLE,
    AT_ITS_FRAME,
    AGE
}; /* a node's `output` */
enum {
    EXTEND_WHEN_NEEDED,
    EXTEND_ALWAYS,
    EXTEND_NEVER
};

static const char *const type_names[] = {"auto",     "surface", "density", "scalar", "vec3",
                                         "velocity", "normal",  "color",   NULL};
static const char *const extend_names[] = {"auto", "always", "never", NULL};

/* ---- Compiling ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const brine_grid_source *self = node->parameters;
    traits->animated = brine_is_sequence(self->path);
    if (node->output == AGE)
        return true;
    traits->kind = self->type >= BRINE_AS_VEC3 ? BRINE_VEC3 : BRINE_FLOAT;
    traits->role = self->type == BRINE_AS_SURFACE   ? BRINE_SURFACE
                   : self->type == BRINE_AS_DENSITY ? BRINE_DENSITY
                                                    : BRINE_SCALAR;
    traits->narrow_band = self->type == BRINE_AS_SURFACE && self->extend == EXTEND_WHEN_NEEDED;
    return true;
}

static const brine_node *make_grid(brine_builder *builder, const brine_node *like,
                                   brine_grid_source source, int output) {
    brine_node model = *like;
    double numbers[] = {source.type,        source.interpolation,  source.up,        source.missing,
                        source.extend,      source.filter,         source.crop,      source.unit,
                        source.value_scale, source.velocity_scale, source.background};
    const char *texts[] = {source.grid, source.velocity};
    model.parameters = &source;
    model.parameters_key = BRINE_KEY_OF(numbers);
    for (size_t i = 0; i < BRINE_COUNT_OF(texts); i++)
        model.parameters_key = brine_key_add_text(model.parameters_key, texts[i]);
    model.output = output;
    return brine_make_edited(builder, &model);
}

/* Another grid in the same file. */
static brine_grid_source companion(const brine_grid_source *self, const char *grid,
                                   bool is_velocity) {
    brine_grid_source source = *self;
    source.grid = grid;
    source.type = is_velocity ? BRINE_AS_VELOCITY : BRINE_AS_DECLARED;
    source.interpolation = BRINE_LINEAR;
    source.value_scale = is_velocity ? self->velocity_scale : 1;
    source.background = NAN;
    source.crop = false;
    return source;
}

static brine_grid_type probed_type(brine_builder *builder, brine_grid_source source) {
    brine_grid_type type = BRINE_AS_DECLARED;
    brine_error error;
    if (!brine_grid_probe(&source, &type, &error))
        brine_fail(brine_builder_error(builder), "%s", error.message);
    return type;
}

static const brine_node *advected(brine_builder *builder, const brine_node *node) {
    const brine_grid_source *self = node->parameters;
    probed_type(builder,
                companion(self, self->velocity, true)); /* so that a wrong name shows at once */
    const brine_node *age = make_grid(builder, node, *self, AGE);
    const brine_node *velocity =
        make_grid(builder, node, companion(self, self->velocity, true), AT_ITS_FRAME);
    return brine_make_carried(builder, make_grid(builder, node, *self, AT_ITS_FRAME), velocity,
                              age);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    brine_grid_source source = *(const brine_grid_source *)node->parameters;
    if (source.type != BRINE_AS_DECLARED)
        return node->output == WHOLE && source.velocity ? advected(builder, node) : node;
    source.type = (int)probed_type(builder, source);
    return make_grid(builder, node, source, node->output);
}

/* The name of the grid that holds its velocity, or NULL if there is none. */
static const char *velocity_grid(brine_builder *builder, const brine_grid_source *self) {
    brine_grid_source source = companion(self, "velocity", true);
    brine_name found;
    source.missing = BRINE_MISSING_ERROR;
    if (self->velocity)
        return self->velocity;
    if (!self->detect_vectors)
        return brine_grid_probe(&source, &(brine_grid_type){0}, NULL) ? source.grid : NULL;
    if (!brine_grid_find_velocity(&source, &found))
        return NULL;
    const char *name = brine_arena_text(&builder->nodes.arena, found.text);
    if (!name)
        brine_fail_memory(brine_builder_error(builder));
    return name;
}

/* Any other grid in the file is a channel. */
static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    const brine_grid_source *self = node->parameters;
    if (node->output == AGE)
        return NULL;
    if (strcmp(name, "velocity") == 0) {
        const char *grid = velocity_grid(builder, self);
        return grid ? make_grid(builder, node, companion(self, grid, true), AT_ITS_FRAME) : NULL;
    }
    brine_grid_source source = companion(self, name, false);
    brine_grid_type type = BRINE_AS_DECLARED;
    source.missing = BRINE_MISSING_ERROR;
    if (!brine_grid_probe(&source, &type, NULL))
        return NULL;
    source.type = (int)type;
    source.missing = self->missing;
    return make_grid(builder, node, source, AT_ITS_FRAME);
}

/* ---- Sampling ---- */

typedef struct state {
    brine_grid_state grid;
    float age, rate; /* the age at a time offset is age + rate * offset */
    brine_interval shutter;
} state;

static bool prepare_age(const brine_setup *setup, state *state, brine_error *error) {
    const brine_grid_source *self = setup->node->parameters;
    brine_frame_file file;
    if (!brine_sequence_locate(setup, self->path, (brine_missing)self->missing, &file, error))
        return false;
    *state = (struct state){.age = (float)file.age, .rate = file.ages, .shutter = setup->shutter};
    return true;
}

static bool prepare_grid(const brine_setup *setup, state *state, brine_error *error) {
    const brine_grid_source *self = setup->node->parameters;
    bool extends =
        self->type == BRINE_AS_SURFACE && (self->extend == EXTEND_ALWAYS || setup->true_distance);
    brine_grid_source source = *self;
    source.filter |= extends;
    const brine_loaded_grid *grid = brine_grid_load(setup, &source, error);
    if (!grid)
        return false;
    if (extends && !grid->pyramids->is_level_set)
        return brine_fail(
            error,
            "%s is not a true level set: its background is %g, so empty space is not outside (set "
            "'background' to a distance above 0; 'brine info' tells more)",
            self->path, grid->pyramids->levels->constants.items[0]);
    for (int c = 0; c < grid->components; c++)
        state->grid.queries[c] =
            (brine_pyramid_query){&grid->pyramids[c], (brine_interpolation)self->interpolation,
                                  self->filter ? grid->pyramids[c].level_count - 1 : 0,
                                  extends && !brine_box_is_empty(&grid->pyramids->surface_box)};
    brine_follow_grid(setup, &state->grid);
    return true;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    return state && (setup->node->output == AGE ? prepare_age : prepare_grid)(setup, state, error)
               ? state
               : NULL;
}

BRINE_KERNEL(evaluate_vdb_age) {
    const state *state = call->state;
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i,
                    vdual_constant(state->age + state->rate * vtime_offset(call->frame, i)),
                    gradient);
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    if (bound->node->output != AGE) {
        brine_range_grid(bound);
        return;
    }
    bound->result->value[0] =
        (brine_interval){state->age + state->rate * (float)state->shutter.low,
                         state->age + state->rate * (float)state->shutter.high};
    bound->result->lipschitz = 0;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_grid_source, path, BRINE_PATH),
     .doc = "The file; ####, $F4 or %04d in its name stands for the frame.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(brine_grid_source, grid, BRINE_TEXT),
     .doc = "Its name, or its position from 1. A file with one grid needs neither."},
    {BRINE_PARAMETER(brine_grid_source, velocity, BRINE_TEXT),
     .doc = "The grid that holds its velocity, if that is not velocity, vel or v. Naming one also "
            "moves it between frames."},
    {BRINE_PARAMETER(brine_grid_source, type, BRINE_CHOICE),
     .doc = "What it holds; by default, what the file says.", .choices = type_names},
    BRINE_INTERPOLATION_PARAMETER(brine_grid_source),
    {BRINE_PARAMETER(brine_grid_source, filter, BRINE_BOOLEAN),
     .doc = "False ignores the width, and loads several times faster.", .initial = {true}},
    BRINE_SPACE_PARAMETERS(brine_grid_source),
    {BRINE_PARAMETER(brine_grid_source, value_scale, BRINE_NUMBER), .doc = "Multiplies its values.",
     .initial = {1}},
    {BRINE_PARAMETER(brine_grid_source, velocity_scale, BRINE_NUMBER),
     .doc = "Multiplies its velocity, to make that per second.", .initial = {1}},
    {BRINE_PARAMETER(brine_grid_source, background, BRINE_NUMBER),
     .doc = "Replaces the value of empty space, after scaling.", .flags = BRINE_OPEN},
    {BRINE_PARAMETER(brine_grid_source, extend, BRINE_CHOICE),
     .doc = "Give true distance beyond a level set's band: where other nodes or rays need it, "
            "always or never.",
     .choices = extend_names},
    {BRINE_PARAMETER(brine_grid_source, crop, BRINE_BOOLEAN),
     .doc = "Make everything beyond the box of its active voxels empty space, for a level set "
            "whose inside has leaked."},
    BRINE_MISSING_PARAMETER(brine_grid_source),
    {BRINE_PARAMETER(brine_grid_source, detect_vectors, BRINE_BOOLEAN),
     .doc = "Know velocities, normals and colours by their usual names and vector types, and join "
            "grids like vel.x, vel.y and vel.z. If false, only a grid called 'velocity' is one.",
     .flags = BRINE_REVERTS, .initial = {true}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(vdb) = {
    .name = "vdb",
    .doc = "A grid from an OpenVDB file or sequence, at its own resolution. Widths above a voxel "
           "read a filtered pyramid. The file's other grids are its channels.",
    .example = "b.vdb { path = 'splash.####.vdb', grid = 'surface', velocity = 'velocity' }",
    .flags = BRINE_VOXELS,
    .traits = {BRINE_FLOAT, .filtered = true},
    .parameters = {sizeof(brine_grid_source), parameters},
    .infer = infer,
    .expand = expand,
    .channel = channel,
    .prepare = prepare,
    .range = range,
    .variant = (brine_kernel *const[]){[WHOLE] = brine_evaluate_grid,
                                       [AT_ITS_FRAME] = brine_evaluate_grid,
                                       [AGE] = evaluate_vdb_age},
    .evaluate = brine_evaluate_by_output,
};
