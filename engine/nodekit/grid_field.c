#include "engine/nodekit/grid_field.h"

#include "engine/eval/snapshot.h"

void brine_range_grid(brine_bound *bound) {
    const brine_grid_state *state = bound->state;
    brine_range *range = bound->result;
    range->lipschitz = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        brine_range part = brine_pyramid_range(&state->queries[c], bound->region);
        range->value[c] = part.value[0];
        range->lipschitz = brine_max(range->lipschitz, part.lipschitz);
        range->feature_size = brine_min(range->feature_size, part.feature_size);
    }
}

void brine_follow_grid(const brine_setup *setup, const brine_grid_state *state) {
    for (const brine_pyramid_query *query = state->queries;
         query < state->queries + 3 && query->pyramid; query++) {
        BRINE_FOLLOW(setup, query->pyramid, 1);
        for (int level = 0; level < query->pyramid->level_count; level++) {
            const brine_volume *volume = &query->pyramid->levels[level];
            BRINE_FOLLOW(setup, volume->blocks.slots, volume->blocks.capacity);
            BRINE_FOLLOW(setup, volume->entries.items, volume->entries.count);
            BRINE_FOLLOW(setup, volume->constants.items, volume->constants.count);
            BRINE_FOLLOW(setup, volume->bricks, volume->brick_count * BRINE_BRICK_FLOATS);
        }
    }
}

bool brine_check_bounds(brine_rows bounds, brine_error *error) {
    return !bounds.rows || bounds.count == 2 ||
           brine_fail(error, "'bounds' must be two corners, not %zu", bounds.count);
}

brine_box brine_box_of_bounds(brine_rows bounds) {
    const double *corners = bounds.rows;
    brine_box box = brine_box_world();
    for (int axis = 0; corners && axis < 3; axis++) {
        box.low[axis] = brine_min(corners[axis], corners[3 + axis]);
        box.high[axis] = brine_max(corners[axis], corners[3 + axis]);
    }
    return box;
}

/* ---- Making a grid ---- */

static void destroy(void *data) {
    brine_loaded_grid *loaded = data;
    for (int c = 0; loaded && c < loaded->components; c++)
        brine_pyramid_release(&loaded->pyramids[c]);
    free(loaded);
}

brine_resource brine_grid_resource(brine_loaded_grid *grid, bool is_whole) {
    brine_resource resource = {grid, sizeof *grid, destroy};
    for (int c = 0; is_whole && c < grid->components; c++)
        resource.bytes += brine_pyramid_bytes(&grid->pyramids[c]);
    if (!is_whole)
        destroy(grid);
    return is_whole ? resource : (brine_resource){0};
}

typedef struct making {
    const brine_setup *setup;
    brine_grid_maker *make;
    const void *user;
    double widest; /* filter */
} making;

/* A level set with no inside is far from everything, and not just a band away. */
static bool raise_pyramid(brine_pyramid *pyramid, const brine_setup *setup, double widest,
                          const brine_affine *to_world, brine_error *error) {
    brine_pyramid_place(pyramid, to_world);
    pyramid->is_level_set = setup->node->traits.role == BRINE_SURFACE;
    if (pyramid->is_level_set && pyramid->levels->bound.low >= 0) {
        brine_volume_release(pyramid->levels);
        if (!brine_volume_build(pyramid->levels, setup->context,
                                &(brine_leaves){{BRINE_EMPTY_DISTANCE}}, 0, 1, error))
            return false;
    }
    return brine_pyramid_raise(pyramid, widest, setup->context, error);
}

static brine_resource load(const void *user, brine_error *error) {
    const making *job = user;
    brine_loaded_grid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return brine_grid_resource(NULL, brine_fail_memory(error));
    grid->components = brine_components(job->setup->node);
    for (int c = 0; c < grid->components; c++)
        grid->pyramids[c].level_count = 1;
    double voxel_size = 0;
    bool ok = job->make(job->user, grid, &voxel_size, error);
    brine_affine to_world = brine_affine_scaling(voxel_size);
    for (int axis = 0; grid->is_of_cells && axis < 3; axis++)
        to_world.rows[axis][3] = voxel_size / 2;
    for (int c = 0; ok && c < grid->components; c++)
        ok = raise_pyramid(&grid->pyramids[c], job->setup, job->widest, &to_world, error);
    brine_resource resource = brine_grid_resource(grid, ok);
    /* A solver that reads a changing grid never comes back to it. */
    resource.fleeting = job->setup->snapshot->listener && job->setup->node->traits.animated;
    return resource;
}

const void *brine_prepare_made_grid(const brine_setup *setup, brine_key key, brine_grid_maker *make,
                                    const void *user, brine_error *error) {
    const struct { BRINE_GRID_MEMBERS; } *self = setup->node->parameters;
    key = brine_key_add(setup->node->key, &key, sizeof key);
    making job = {setup, make, user,
                  setup->snapshot->step_width > 0 ? setup->snapshot->step_width : INFINITY};
    if (isfinite(job.widest))
        key = brine_key_add(key, &job.widest, sizeof job.widest);
    const brine_loaded_grid *grid = brine_setup_share(setup, key, load, &job, error);
    brine_grid_state *state = grid ? brine_setup_allocate(setup, sizeof *state, error) : NULL;
    for (int c = 0; state && c < grid->components; c++) {
        const brine_pyramid *pyramid = &grid->pyramids[c];
        state->queries[c] = (brine_pyramid_query){
            pyramid, (brine_interpolation)self->interpolation, pyramid->level_count - 1,
            setup->true_distance && !brine_box_is_empty(&pyramid->surface_box)};
    }
    if (state)
        brine_follow_grid(setup, state);
    return state;
}

/* ---- Moving it ---- */

const brine_node *brine_make_carried(brine_builder *builder, const brine_node *still,
                                     const brine_node *velocity, const brine_node *age) {
    const brine_node *travel = BRINE_MAKE(builder, "multiply", {.node = velocity},
                                          {.node = BRINE_MAKE(builder, "negate", {.node = age})});
    travel = BRINE_MAKE(builder, "select", {.node = BRINE_MAKE(builder, "abs", {.node = age})},
                        {.node = travel});
    return BRINE_MAKE(builder, "carry", {.node = still}, {.node = travel});
}

const brine_node *brine_make_moving(brine_builder *builder, const brine_node *model) {
    brine_node edited = *model;
    edited.output = BRINE_AT_ITS_TIME;
    const brine_node *still = brine_make_like(builder, &edited);
    if (!still || still->traits.kind != BRINE_FLOAT)
        return still;
    const brine_node *velocity = brine_make_channel(builder, still, "velocity");
    if (!velocity || (velocity->uniform && brine_length(velocity->value) == 0))
        return still;
    return brine_make_carried(builder, still, velocity,
                              brine_make(builder, "time_offset", NULL, 0));
}
