/* Filling a surface with copies of a relaxed block of bubbles. The copies are tilted, so that a
 * level top shows no repeats. */
#include "brine_kernel.h"
#include "nodes/soap/species.h"

#include "engine/base/map.h"
#include "engine/geometry/combine.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/filling.h"

#define CLEAR 2.0    /* the depth, in radii, at which the opacity starts to rise */
#define MILKY 16.0   /* the most at which it reaches 1 */
#define OPAQUE 4.0   /* radii of a shell's inside that have an opacity of 1 */
#define THINNEST 8.0 /* of a shell, in radii */

enum {
    SHAPE,
    REGION,
    MOST_IN_LEAF = SOAP_BLOCK_BUBBLES * 5 / 4
};

typedef struct parameters {
    int species, seed;
    double radius, spread, shell, rest;
    brine_rows bounds;
} parameters;

static const char *const species_names[] = {"bath", "lather", "suds", NULL};
static const struct {
    double radius, spread;
} species[] = {{0.003, 0.3}, {0.001, 0.12}, {0.005, 0.5}};

static const double tilt[3][3] = {{0.8, 0.36, 0.48}, {-0.6, 0.48, 0.64}, {0, -0.8, 0.6}};

static double radius_of(const parameters *self) {
    return isnan(self->radius) ? species[self->species].radius : self->radius;
}

typedef struct packing {
    const parameters *options;
    const soap_block *block;
    double radius;
} packing;

/* ---- A leaf, which is as large as a block ---- */

typedef struct bubbles {
    brine_geometry *points;
    int64_t *ids;
    float *radius, *depth, *opacity;
    size_t count;
} bubbles;

static bool make_room(bubbles *room, size_t count) {
    float **const columns[] = {&room->radius, &room->depth, &room->opacity};
    const char *const names[] = {"radius", "depth", "opacity"};
    if (!(room->points = brine_geometry_create(count)) || !brine_geometry_store_ids(room->points))
        return false;
    room->ids = brine_geometry_find(room->points, "id")->values[0];
    for (size_t i = 0; i < BRINE_COUNT_OF(names); i++) {
        const brine_attribute *added =
            brine_geometry_add(room->points, names[i], BRINE_ATTRIBUTE_FLOAT, 1);
        if (!added)
            return false;
        *columns[i] = added->values[0];
    }
    return true;
}

static void add_copy(const packing *self, brine_coordinate copy, const double leaf[3],
                     bubbles *found) {
    const soap_block *block = self->block;
    brine_box bounds = brine_box_of_bounds(self->options->bounds);
    uint64_t first = brine_cell_id(copy) * SOAP_BLOCK_BUBBLES;
    double side = block->side, per_side = 1 / side;
    for (size_t i = 0; i < SOAP_BLOCK_BUBBLES && found->count < MOST_IN_LEAF; i++) {
        const double at[] = {copy.x + block->position[0][i] * per_side,
                             copy.y + block->position[1][i] * per_side,
                             copy.z + block->position[2][i] * per_side};
        int axis = 0;
        for (; axis < 3 && floor(brine_dot(tilt[axis], at)) == leaf[axis]; axis++) {
            double place = found->points->position[axis][found->count] =
                brine_dot(tilt[axis], at) * side * self->radius;
            if (place < bounds.low[axis] || place > bounds.high[axis])
                break;
        }
        found->ids[found->count] = (int64_t)((first + i) & BRINE_ID_MASK);
        found->radius[found->count] = (float)(block->radius[i] * self->radius);
        found->count += axis == 3;
    }
}

static void gather_bubbles(const packing *self, brine_coordinate leaf, bubbles *found) {
    const double corner[] = {leaf.x, leaf.y, leaf.z};
    int32_t middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] =
            (int32_t)floor(tilt[0][axis] * (corner[0] + 0.5) + tilt[1][axis] * (corner[1] + 0.5) +
                           tilt[2][axis] * (corner[2] + 0.5));
    for (int32_t step = 0; step < 27; step++)
        add_copy(self,
                 brine_coordinate_add((brine_coordinate){middle[0], middle[1], middle[2]},
                                      brine_coordinate_in_cube(step, 3, -1)),
                 corner, found);
}

static size_t tag_depths(const packing *self, const bubbles *found, uint32_t *kept) {
    double shell = isnan(self->options->shell) ? INFINITY : self->options->shell;
    double milky = brine_min(MILKY, shell / self->radius - OPAQUE);
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        double depth = found->depth[i] = -found->depth[i];
        double share = brine_clamp((depth / self->radius - CLEAR) / (milky - CLEAR), 0, 1);
        found->opacity[i] = (float)(share * share);
        kept[count] = (uint32_t)i;
        count += depth > 0 && depth <= shell;
    }
    return count;
}

static brine_geometry *fill_leaf(const void *user, const brine_coordinate *leaf,
                                 brine_sampler *sampler, brine_error *error) {
    bubbles found = {0};
    uint32_t kept[MOST_IN_LEAF];
    bool ok = make_room(&found, MOST_IN_LEAF) || brine_fail_memory(error);
    if (ok && leaf)
        gather_bubbles(user, *leaf, &found);
    double *const *at = ok ? found.points->position : NULL;
    ok = ok && brine_sample(sampler, &(brine_batch){found.count, at[0], at[1], at[2]},
                            &(brine_result){found.depth}, error);
    brine_geometry *part =
        ok ? brine_made(brine_geometry_take(found.points, kept, tag_depths(user, &found, kept)),
                        error)
           : NULL;
    brine_geometry_destroy(found.points);
    return part;
}

/* ---- The node ---- */

typedef struct recipe {
    double spread, rest;
    uint64_t seed;
    int64_t isa; /* as wide as the rest, since the struct is hashed */
} recipe;

static brine_resource relax(const void *user, brine_error *error) {
    const recipe *recipe = user;
    soap_block *block = malloc(sizeof *block);
    if (block &&
        soap_relax_block((brine_isa)recipe->isa, block, recipe->spread, recipe->rest, recipe->seed))
        return (brine_resource){block, sizeof *block, free};
    free(block);
    brine_fail_memory(error);
    return (brine_resource){0};
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *const *inputs = setup->node->inputs;
    const parameters *self = setup->node->parameters;
    recipe recipe = {isnan(self->spread) ? species[self->species].spread : self->spread, self->rest,
                     (uint64_t)self->seed, brine_context_isa(setup->context)};
    brine_key key =
        brine_key_add(brine_key_add_text((brine_key){0}, "soap"), &recipe, sizeof recipe);
    packing packing = {self, brine_setup_share(setup, key, relax, &recipe, error), radius_of(self)};
    if (!packing.block)
        return NULL;
    double side = packing.block->side * packing.radius;
    return brine_fill_leaves(
        setup,
        &(brine_filling){
            {{inputs[SHAPE]}, {{"shape", .true_distance = true}}, 1, brine_box_world()},
            .region = inputs[REGION],
            .voxel = side / 8,
            .spacing = side / cbrt(SOAP_BLOCK_BUBBLES),
            .bounds = self->bounds,
            .fill = fill_leaf,
            .user = &packing},
        error);
}

extern const brine_node_type BRINE_TYPE(packed_bubbles);

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const parameters *self = node->parameters;
    const brine_node *shape = node->inputs[SHAPE];
    brine_node model = *node;
    model.type = &BRINE_TYPE(packed_bubbles);
    model.input_count = 2;
    model.inputs = (const brine_node *[]){
        shape, isnan(self->shell)
                   ? shape
                   : brine_apply(builder, "difference", shape,
                                 BRINE_MAKE(builder, "offset", {.node = shape},
                                            BRINE_NAMED_NUMBER("distance", -self->shell)))};
    return model.inputs[REGION] ? brine_make_like(builder, &model) : NULL;
}

static bool check(const brine_node *node, brine_error *error) {
    const parameters *self = node->parameters;
    if (self->shell < THINNEST * radius_of(self) * (1 - 1e-9))
        return brine_fail(error, "'shell' must be at least %g m, which is %g radii, to be opaque",
                          THINNEST * radius_of(self), THINNEST);
    return brine_check_bounds(self->bounds, error);
}

static const brine_parameter all_parameters[] = {
    {BRINE_PARAMETER(parameters, species, BRINE_CHOICE),
     .doc = "Their radii are 3, 1 and 5 mm, and their spreads are 0.3, 0.12 and 0.5.",
     .choices = species_names},
    {BRINE_PARAMETER(parameters, radius, BRINE_NUMBER), .unit = "m",
     .doc = "The median, in place of the species'.", .flags = BRINE_OPEN, .minimum = 1e-7,
     .maximum = 1e6},
    {BRINE_PARAMETER(parameters, spread, BRINE_NUMBER),
     .doc = "The standard deviation of the radii's logarithms, in place of the species'.",
     .flags = BRINE_OPEN, .maximum = 0.6},
    {BRINE_PARAMETER(parameters, shell, BRINE_NUMBER), .unit = "m",
     .doc = "Leaves it hollow below this depth, which is eight radii or more.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    SOAP_REST_PARAMETER(parameters),
    BRINE_BOUNDS_PARAMETER(parameters),
    {BRINE_PARAMETER(parameters, seed, BRINE_INTEGER), .doc = "Picks the radii and places."},
    {0},
};

const brine_node_type BRINE_TYPE(soap_fill) = {
    .name = "soap_fill",
    .doc = "Fills a surface with soap bubbles that have already settled together. Each has its "
           "radius, its depth, and an opacity that rises with that.",
    .example = "b.soap_fill { b.sphere { radius = 0.02 }, species = 'bath' }",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"shape", BRINE_FLOAT, "A surface.", BRINE_UNSAMPLED}, {0}},
    .parameters = {sizeof(parameters), all_parameters},
    .check = check,
    .expand = expand,
};

const brine_node_type BRINE_TYPE(packed_bubbles) = {
    .name = "packed_bubbles",
    .doc = "Soap bubbles in a part of a surface.",
    .example = "b.soap_fill { b.sphere { radius = 0.03 }, shell = 0.024 }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"shape", BRINE_FLOAT, "Gives their depth.", BRINE_UNSAMPLED},
                                    {"region", BRINE_FLOAT, "The part.", BRINE_UNSAMPLED},
                                    {0}},
    .parameters = {sizeof(parameters), all_parameters},
    .build = build,
};
