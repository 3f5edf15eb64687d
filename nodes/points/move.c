/* Operations that move points. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/sizes.h"
#include "engine/nodekit/stream.h"

#define RATE_STEP 1e-3 /* seconds */

#define POINTS_INPUT                                                                               \
    { "input", BRINE_GEOMETRY, "Points, curves or a mesh." }

static bool own_positions(brine_chunk *chunk, brine_error *error) {
    return brine_geometry_own(chunk->points, "position") || brine_fail_memory(error);
}

/* A second copy of the positions, to sample at. The caller frees the first array. */
static bool copy_positions(const brine_chunk *chunk, double *copies[3], brine_error *error) {
    size_t count = chunk->points->point_count;
    if (!(copies[0] = calloc(3 * count + 1, sizeof(double))))
        return brine_fail_memory(error);
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(copies[axis] = copies[0] + axis * count, chunk->points->position[axis],
               count * sizeof(double));
    return true;
}

/* ---- deform ---- */

enum {
    BY = 1
};

typedef struct deform {
    double width;
} deform;

static bool start_deform(brine_stage *stage, const brine_setup *setup, const brine_geometry *layout,
                         brine_error *error) {
    stage->width = ((const deform *)stage->node->parameters)->width;
    stage->fields.requests->gradient =
        !stage->node->inputs[BY]->uniform && brine_geometry_find_sized(layout, "normal", 3);
    return true;
}

/* Normals go by the cofactors of the map's gradient: the cross products of its rows. */
static void turn_normal(const brine_attribute *normals, size_t point, const float gradient[9]) {
    double rows[3][3], old[3], turned[3], cofactors[3];
    for (int c = 0; c < 3; c++) {
        old[c] = brine_attribute_get(normals, c, point);
        for (int axis = 0; axis < 3; axis++)
            rows[c][axis] = (double)gradient[3 * c + axis] + (c == axis);
    }
    for (int c = 0; c < 3; c++) {
        brine_cross(rows[(c + 1) % 3], rows[(c + 2) % 3], cofactors);
        turned[c] = brine_dot(old, cofactors);
    }
    double length = brine_length(turned);
    for (int c = 0; c < 3 && length > 0; c++)
        brine_attribute_set(normals, c, point, turned[c] / length);
}

static bool apply_deform(brine_chunk *chunk, brine_error *error) {
    brine_geometry *points = chunk->points;
    if (!own_positions(chunk, error) || !brine_chunk_sample(chunk, points->position, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < points->point_count; i++)
            points->position[axis][i] += brine_chunk_value(chunk, BY, i, axis);
    if (!chunk->stage->fields.requests->gradient)
        return true;
    const brine_attribute *normals = brine_geometry_own(points, "normal");
    for (size_t i = 0; normals && i < points->point_count; i++)
        turn_normal(normals, i, chunk->gradients + 9 * i);
    return normals || brine_fail_memory(error);
}

/* A surface given for a vec3 field stands for its channel of this name. */
static const brine_node *with_channel_input(brine_builder *builder, const brine_node *node,
                                            const char *name) {
    const brine_node *inputs[BRINE_MAX_FIELDS], *given = node->inputs[1];
    if (given->uniform || given->traits.kind == BRINE_VEC3)
        return node;
    memcpy(inputs, node->inputs, node->input_count * sizeof(const brine_node *));
    if (!(inputs[1] = brine_make_channel(builder, given, name)))
        brine_error_append(brine_builder_error(builder),
                           " (project_points puts points on any surface)");
    brine_node model = *node;
    model.inputs = inputs;
    return brine_make_like(builder, &model);
}

/* The displacement of each point, where its own velocity has taken it in `seconds`. */
static const brine_node *displacement_after(brine_builder *builder, const brine_node *node,
                                            const brine_node *velocity, double seconds) {
    const brine_node *by = node->inputs[BY];
    if (node->inputs[0]->traits.animated)
        by = brine_apply(builder, "warp", by,
                         brine_apply_number(builder, "multiply", velocity, seconds));
    return BRINE_MAKE(builder, "time_shift", {.node = by},
                      {.type = BRINE_VALUE_NUMBER, .number = seconds});
}

static const brine_node *with_added_velocity(brine_builder *builder, const brine_node *node) {
    const brine_node *own =
        BRINE_MAKE(builder, "attribute", BRINE_WORD("velocity"), BRINE_NAMED_NUMBER("default", 0));
    const brine_node *change =
        brine_apply(builder, "subtract", displacement_after(builder, node, own, RATE_STEP),
                    displacement_after(builder, node, own, -RATE_STEP));
    return brine_make_with_attribute(
        builder, node->inputs[0], "velocity",
        brine_apply(builder, "add", own,
                    brine_apply_number(builder, "divide", change, 2 * RATE_STEP)));
}

/* An ocean's preview must be quick, so it gets no velocity. */
static const brine_node *expand_deform(brine_builder *builder, const brine_node *node) {
    const brine_node *by = node->inputs[BY];
    if (node->output)
        return with_channel_input(builder, node, "displacement");
    bool changes = by->traits.animated && by->traits.kind == BRINE_VEC3;
    brine_node model = *node;
    model.output = 1;
    model.inputs =
        (const brine_node *[]){changes ? with_added_velocity(builder, node) : node->inputs[0], by};
    return brine_make_like(builder, &model);
}

static const brine_input deform_inputs[] = {
    POINTS_INPUT,
    {"by", BRINE_FIELD, "An ocean, or any vec3 field of metres."},
    {0},
};

static const brine_parameter deform_parameters[] = {
    {BRINE_PARAMETER(deform, width, BRINE_NUMBER), .unit = "m",
     .doc = "The filter width. If absent, each point's attribute 'width', or else 0.",
     .flags = BRINE_OPEN, .maximum = BRINE_HUGE},
    {0},
};

const brine_node_type BRINE_TYPE(deform) = {
    .name = "deform",
    .doc = "Moves points by a displacement, and turns their normals. An ocean puts points at y = 0 "
           "on its surface. Any other field that changes adds to their velocity.",
    .example = "b.grid { size = 50 }:deform { b.ocean {} }",
    .traits = {BRINE_GEOMETRY},
    .inputs = deform_inputs,
    .parameters = {sizeof(deform), deform_parameters},
    .variant = &(const brine_operation){.moves = true,
                                        .samples_once = true,
                                        .start = start_deform,
                                        .apply = apply_deform},
    .expand = expand_deform,
    .build = brine_build_stream,
};

/* ---- advect ---- */

enum {
    VELOCITY = 1,
    DURATION
};

typedef struct stepping {
    int steps;
} stepping;

static bool start_anywhere(brine_stage *stage, const brine_setup *setup,
                           const brine_geometry *layout, brine_error *error) {
    stage->fields.region = brine_box_world();
    return true;
}

/* Runge and Kutta's method of the fourth order. `first` keeps where the step began. */
static bool advect_once(brine_chunk *chunk, double *first[3], double *probe[3],
                        const float *durations, brine_error *error) {
    static const double weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
                        leads[] = {0.5, 0.5, 1, 0};
    brine_geometry *points = chunk->points;
    int steps = ((const stepping *)chunk->stage->node->parameters)->steps;
    for (int axis = 0; axis < 3; axis++)
        memcpy(first[axis], points->position[axis], points->point_count * sizeof(double));
    for (int k = 0; k < 4; k++) {
        if (!brine_chunk_sample(chunk, k ? probe : first, error))
            return false;
        for (int axis = 0; axis < 3; axis++) {
            for (size_t i = 0; i < points->point_count; i++) {
                double move =
                    (double)brine_chunk_value(chunk, VELOCITY, i, axis) * durations[i] / steps;
                points->position[axis][i] += weights[k] * move;
                probe[axis][i] = first[axis][i] + leads[k] * move;
            }
        }
    }
    return true;
}

static bool apply_advect(brine_chunk *chunk, brine_error *error) {
    double *first[3] = {0}, *probe[3] = {0};
    float durations[BRINE_CHUNK];
    bool ok = own_positions(chunk, error) && copy_positions(chunk, first, error) &&
              copy_positions(chunk, probe, error) && brine_chunk_sample(chunk, first, error);
    for (size_t i = 0; ok && i < chunk->points->point_count; i++)
        durations[i] = brine_chunk_value(chunk, DURATION, i, 0);
    for (int step = 0; ok && step < ((const stepping *)chunk->stage->node->parameters)->steps;
         step++)
        ok = advect_once(chunk, first, probe, durations, error);
    free(first[0]);
    free(probe[0]);
    return ok;
}

static const brine_node *expand_advect(brine_builder *builder, const brine_node *node) {
    return with_channel_input(builder, node, "velocity");
}

static const brine_input advect_inputs[] = {
    POINTS_INPUT,
    {"velocity", BRINE_FIELD, "A vec3 field of m/s, or a surface that has one."},
    {"duration", BRINE_FLOAT, "Seconds; negative goes upstream.", BRINE_DEFAULTED, 1},
    {0},
};

static const brine_parameter advect_parameters[] = {
    {BRINE_PARAMETER(stepping, steps, BRINE_INTEGER), .doc = "Each samples the field four times.",
     .initial = {4}, .minimum = 1, .maximum = 1000},
    {0},
};

const brine_node_type BRINE_TYPE(advect) = {
    .name = "advect",
    .doc = "Carries points along a velocity field, as it is at the present time.",
    .example = "b.grid {}:advect { b.curl_noise {}, duration = 0.5 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = advect_inputs,
    .parameters = {sizeof(stepping), advect_parameters},
    .variant = &(const brine_operation){.moves = true,
                                        .start = start_anywhere,
                                        .apply = apply_advect},
    .expand = expand_advect,
    .build = brine_build_stream,
};

/* ---- project_points ---- */

typedef struct projection {
    int iterations;
} projection;

enum {
    SURFACE = 1,
    AMOUNT,
    OFFSET
};

#define LEAST_SLOPE 0.25  /* below this, a step is cut short rather than flung far */
#define CLOSE_ENOUGH 1e-5 /* metres */

static bool start_projection(brine_stage *stage, const brine_setup *setup,
                             const brine_geometry *layout, brine_error *error) {
    stage->fields.requests->gradient = stage->fields.requests->true_distance = true;
    return start_anywhere(stage, setup, layout, error);
}

/* Tells whether any point moved. */
static bool step_to_surface(const brine_chunk *chunk, double *places[3], const float *offsets) {
    bool moved = false;
    for (size_t i = 0; i < chunk->points->point_count; i++) {
        const float *slope = chunk->gradients + 3 * i;
        double square = brine_dot((const double[]){slope[0], slope[1], slope[2]},
                                  (const double[]){slope[0], slope[1], slope[2]});
        double miss = brine_chunk_value(chunk, SURFACE, i, 0) - offsets[i];
        for (int axis = 0; axis < 3 && fabs(miss) > CLOSE_ENOUGH; axis++)
            places[axis][i] -= slope[axis] * miss / brine_max(square, LEAST_SLOPE * LEAST_SLOPE);
        moved |= fabs(miss) > CLOSE_ENOUGH;
    }
    return moved;
}

static bool apply_projection(brine_chunk *chunk, brine_error *error) {
    brine_geometry *points = chunk->points;
    double *places[3] = {0};
    float amounts[BRINE_CHUNK] = {0}, offsets[BRINE_CHUNK] = {0};
    bool ok = own_positions(chunk, error) && copy_positions(chunk, places, error) &&
              brine_chunk_sample(chunk, places, error);
    for (size_t i = 0; ok && i < points->point_count; i++) {
        amounts[i] = brine_chunk_value(chunk, AMOUNT, i, 0);
        offsets[i] = brine_chunk_value(chunk, OFFSET, i, 0);
    }
    int steps = ((const projection *)chunk->stage->node->parameters)->iterations;
    while (ok && step_to_surface(chunk, places, offsets) && --steps > 0)
        ok = brine_chunk_sample(chunk, places, error);
    for (int axis = 0; ok && axis < 3; axis++)
        for (size_t i = 0; i < points->point_count; i++)
            points->position[axis][i] += amounts[i] * (places[axis][i] - points->position[axis][i]);
    free(places[0]);
    return ok;
}

static const brine_input projection_inputs[] = {
    POINTS_INPUT,
    {"surface", BRINE_FLOAT, "The surface to put them on."},
    {"amount", BRINE_FLOAT, "The share of the way that they go.", BRINE_DEFAULTED, 1},
    {"offset", BRINE_FLOAT, "Metres outside the surface to stop at.", BRINE_DEFAULTED},
    {0},
};

static const brine_parameter projection_parameters[] = {
    {BRINE_PARAMETER(projection, iterations, BRINE_INTEGER),
     .doc = "The most steps of Newton's method.", .initial = {8}, .minimum = 1, .maximum = 1000},
    {0},
};

const brine_node_type BRINE_TYPE(project_points) = {
    .name = "project_points",
    .doc = "Moves points onto a surface, along its gradient.",
    .example = "b.grid {}:project_points { b.ocean {} }",
    .traits = {BRINE_GEOMETRY},
    .inputs = projection_inputs,
    .parameters = {sizeof(projection), projection_parameters},
    .variant = &(const brine_operation){.moves = true,
                                        .start = start_projection,
                                        .apply = apply_projection},
    .build = brine_build_stream,
};
