/* Fields that are sampled from a grid, whether it was read or made. */
#pragma once

#include "brine_kernel.h"
#include "engine/bake/bake.h"
#include "engine/grid/pyramid.h"

#define BRINE_EMPTY_DISTANCE 1e3F /* metres: the value of a surface that has nothing in it */

typedef struct brine_loaded_grid {
    brine_pyramid pyramids[3]; /* one for each component */
    int components;
    bool is_of_cells; /* as in brine_baked_grid, for one that is made */
} brine_loaded_grid;

/* For the cache; or, if it is not whole, destroyed. */
brine_resource brine_grid_resource(brine_loaded_grid *grid, bool is_whole);

/* The state of such a node starts with this. */
typedef struct brine_grid_state {
    brine_pyramid_query queries[3];
} brine_grid_state;

/* Names its data, as BRINE_FOLLOW does. */
void brine_follow_grid(const brine_setup *setup, const brine_grid_state *state);
void brine_evaluate_grid(const brine_call *call);
void brine_range_grid(brine_bound *bound);

/* The parameters of a node that makes its grid start with these. */
#define BRINE_GRID_MEMBERS                                                                         \
    double voxel;                                                                                  \
    int interpolation

/* clang-format off */
#define BRINE_INTERPOLATION_PARAMETER(record) \
    {BRINE_PARAMETER(record, interpolation, BRINE_CHOICE), \
     .doc = "Between voxels; cubic is Catmull-Rom, and has smooth normals.", \
     .choices = (const char *const[]){"linear", "nearest", "cubic", NULL}}

#define BRINE_VOXEL_PARAMETER(record, otherwise) \
    {BRINE_PARAMETER(record, voxel, BRINE_NUMBER), .unit = "m", \
     .doc = "The voxels' size. If absent, " otherwise, .flags = BRINE_OPEN, .minimum = 1e-9, .maximum = 1e9}

#define BRINE_BOUNDS_PARAMETER(record) \
    {BRINE_PARAMETER(record, bounds, BRINE_ROWS), \
     .doc = "Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.", \
     .row = {3 * sizeof(double), brine_position_row}}
/* clang-format on */

/* The `check` of such bounds, and the box that they give: the whole world if they are absent. */
bool brine_check_bounds(brine_rows bounds, brine_error *error);
brine_box brine_box_of_bounds(brine_rows bounds);

/* Fills the first level of each of the grid's pyramids, whose voxels are cubes from the origin. */
typedef bool brine_grid_maker(const void *user, brine_loaded_grid *grid, double *voxel_size,
                              brine_error *error);

/* The state for the setup's node. `key` identifies the data that `make` uses. */
const void *brine_prepare_made_grid(const brine_setup *setup, brine_key key, brine_grid_maker *make,
                                    const void *user, brine_error *error);

enum {
    BRINE_AT_ITS_TIME = 1 /* the `output` of a node whose data stands still */
};

/* For `expand`. Within a shutter, the node's data is carried along by its own velocity. */
const brine_node *brine_make_moving(brine_builder *builder, const brine_node *model);
/* `still`, read upstream by `age` seconds. Where that is 0, the velocity is not even prepared. */
const brine_node *brine_make_carried(brine_builder *builder, const brine_node *still,
                                     const brine_node *velocity, const brine_node *age);
