/* Reading the current point's attributes as fields, and setting them from fields. */
#include "brine_kernel.h"

#include "brine_base.h"
#include "engine/geometry/names.h"
#include "engine/nodekit/stream.h"

typedef struct named {
    const char *name;
    double otherwise, width;
    int seed;
} named;

static brine_typed_name name_of(const brine_node *node) {
    return brine_parse_name(brine_text_of(((const named *)node->parameters)->name));
}

/* ---- attribute and random ---- */

/* An attribute's place among those of the points; SIZE_MAX if they lack it. */
static const void *locate(const brine_setup *setup, const brine_attribute *attribute,
                          brine_error *error) {
    size_t *place = brine_setup_allocate(setup, sizeof *place, error);
    if (place)
        *place = attribute ? (size_t)(attribute - setup->points->attributes) : SIZE_MAX;
    return place;
}

static bool check_for_points(const brine_setup *setup, brine_error *error) {
    return setup->points || brine_fail(error, "it has a value only in an operation on points");
}

static const brine_attribute *located(const brine_call *call) {
    size_t place = *(const size_t *)call->state;
    return place == SIZE_MAX ? NULL : &(*call->frame->points)->attributes[place];
}

static void finish_lanes(const brine_call *call, int component) {
    float *values = call->result->value[component];
    vstore(values + call->count, vsplat(values[call->count - 1]));
    if (call->gradient)
        BRINE_EACH_VECTOR (i, call->count)
            vvec3_store(call->result->gradient[component], i, vdual_constant(vsplat(0)).gradient);
}

static const void *prepare_attribute(const brine_setup *setup, brine_error *error) {
    if (!check_for_points(setup, error))
        return NULL;
    brine_typed_name wanted = name_of(setup->node);
    bool may_lack = !isnan(((const named *)setup->node->parameters)->otherwise) ||
                    strcmp(wanted.name.text, "id") == 0;
    if (may_lack && !brine_geometry_find(setup->points, wanted.name.text))
        return locate(setup, NULL, error);
    const brine_attribute *attribute =
        brine_geometry_require(setup->points, wanted.name.text, wanted.components, error);
    return attribute ? locate(setup, attribute, error) : NULL;
}

BRINE_PLAIN_KERNEL(evaluate_attribute) {
    const named *self = call->node->parameters;
    const brine_attribute *attribute = located(call);
    bool is_id = !attribute && strcmp(self->name, "id") == 0;
    for (int c = 0; c < brine_components(call->node); c++) {
        for (size_t i = 0; i < call->count; i++) {
            size_t point = (size_t)call->frame->point[i];
            call->result->value[c][i] =
                (float)(attribute ? brine_attribute_get(attribute, c, point)
                        : is_id   ? (double)brine_point_id(*call->frame->points, NULL, point)
                                  : self->otherwise);
        }
        finish_lanes(call, c);
    }
}

static void range_attribute(brine_bound *bound) {
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){-INFINITY, INFINITY};
    bound->result->lipschitz = 0;
}

static bool infer_attribute(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = name_of(node).components == 3 ? BRINE_VEC3 : BRINE_FLOAT;
    return true;
}

static const brine_parameter attribute_parameters[] = {
    {BRINE_PARAMETER(named, name, BRINE_TEXT),
     .doc =
         "Vectors other than position, velocity, normal and color are written like \"spin:vec3\".",
     .flags = BRINE_REQUIRED},
    {.name = "default",
     .type = BRINE_NUMBER,
     .offset = offsetof(named, otherwise),
     .doc = "For points that lack it, which are otherwise an error.",
     .flags = BRINE_OPEN},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(attribute) = {
    .name = "attribute",
    .doc = "An attribute of the point that an operation is working on.",
    .example = "b.scatter { b.sphere {} }:cull { where = b.less(b.attribute 'radius', 0.01) }",
    .flags = BRINE_PER_POINT,
    .parameters = {sizeof(named), attribute_parameters},
    .infer = infer_attribute,
    .prepare = prepare_attribute,
    .range = range_attribute,
    .evaluate = evaluate_attribute,
};

static const void *prepare_random(const brine_setup *setup, brine_error *error) {
    return check_for_points(setup, error)
               ? locate(setup, brine_geometry_find(setup->points, "id"), error)
               : NULL;
}

BRINE_PLAIN_KERNEL(evaluate_random) {
    uint64_t seed = (uint32_t)((const named *)call->node->parameters)->seed;
    for (size_t i = 0; i < call->count; i++)
        call->result->value[0][i] =
            brine_random_share(seed, (uint64_t)brine_point_id(*call->frame->points, located(call),
                                                              (size_t)call->frame->point[i]));
    finish_lanes(call, 0);
}

static void range_random(brine_bound *bound) {
    bound->result->value[0] = (brine_interval){0, 1};
    bound->result->lipschitz = 0;
}

static const brine_parameter random_parameters[] = {
    {BRINE_PARAMETER(named, seed, BRINE_INTEGER), .doc = "Picks the numbers."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(random) = {
    .name = "random",
    .doc = "A number from 0 up to 1 for the point that an operation is working on. It follows from "
           "the "
           "point's id, so it is the same in every frame.",
    .example = "b.scatter { b.sphere {} }:adjust_radius { scale = 0.5 + b.random {} }",
    .flags = BRINE_PER_POINT,
    .traits = {BRINE_FLOAT},
    .parameters = {sizeof(named), random_parameters},
    .prepare = prepare_random,
    .range = range_random,
    .evaluate = evaluate_random,
};

/* ---- set_attribute ---- */

enum {
    INPUT,
    VALUE
};

static int components_set(const brine_node *node) {
    return name_of(node).is_declared ? name_of(node).components
                                     : brine_components(node->inputs[VALUE]);
}

static bool infer_set(const brine_node *node, brine_traits *traits, brine_error *error) {
    const brine_node *value = node->inputs[VALUE];
    brine_typed_name name = name_of(node);
    if (!*name.name.text || strcmp(name.name.text, "position") == 0)
        return brine_fail(error, *name.name.text ? "use deform to move points" : "'name' is empty");
    const char *usual = brine_usual_name(name.name.text, components_set(node));
    if (strcmp(usual, name.name.text) != 0)
        return brine_fail(error, "'%s' is called '%s' here", name.name.text, usual);
    return components_set(node) == brine_components(value) ||
           (value->uniform && components_set(node) == 3) ||
           brine_fail(error, "'%s' must be a %s", name.name.text,
                      name.components == 3 ? "vector" : "number");
}

static bool start_set(brine_stage *stage, const brine_setup *setup, const brine_geometry *layout,
                      brine_error *error) {
    stage->width = ((const named *)stage->node->parameters)->width;
    return true;
}

/* Fields are floats, which hold whole numbers only so far. */
static bool check_ids(const brine_chunk *chunk, brine_error *error) {
    for (size_t i = 0; i < chunk->points->point_count; i++) {
        double id = brine_chunk_value(chunk, VALUE, i, 0);
        if (id != floor(id) || fabs(id) >= 0x1p24)
            return brine_fail(
                error, "an id set from a field must be a whole number below 2^24, not %g", id);
    }
    return true;
}

static bool apply_set(brine_chunk *chunk, brine_error *error) {
    const brine_node *node = chunk->stage->node;
    brine_name name = name_of(node).name;
    bool is_id = strcmp(name.text, "id") == 0;
    if (!brine_chunk_sample(chunk, chunk->points->position, error) ||
        (is_id && !check_ids(chunk, error)))
        return false;
    const brine_attribute *attribute = brine_geometry_add(
        chunk->points, name.text, is_id ? BRINE_ATTRIBUTE_INTEGER : BRINE_ATTRIBUTE_FLOAT,
        components_set(node));
    for (int c = 0; attribute && c < attribute->components; c++)
        for (size_t i = 0; i < chunk->points->point_count; i++)
            brine_attribute_set(attribute, c, i, brine_chunk_value(chunk, VALUE, i, c));
    return attribute || brine_fail_memory(error);
}

static const brine_input set_inputs[] = {
    {"input", BRINE_GEOMETRY, "Points, curves or a mesh."},
    {"value", BRINE_FIELD, "Read at each point."},
    {0},
};

static const brine_parameter set_parameters[] = {
    {BRINE_PARAMETER(named, name, BRINE_TEXT), .doc = "Of the attribute.", .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(named, width, BRINE_NUMBER), .unit = "m",
     .doc = "The filter width. If absent, each point's attribute 'width', or else 0.",
     .flags = BRINE_OPEN, .maximum = BRINE_HUGE},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(set_attribute) = {
    .name = "set_attribute",
    .doc = "Stores a field on points, written x:set_attribute(name, value).",
    .example = "b.grid {}:set_attribute('foam', b.ocean {}.whitecaps)",
    .traits = {BRINE_GEOMETRY},
    .inputs = set_inputs,
    .parameters = {sizeof(named), set_parameters},
    .variant = &(const brine_operation){.samples_once = true,
                                        .start = start_set,
                                        .apply = apply_set},
    .infer = infer_set,
    .build = brine_build_stream,
};

/* ---- adjust_radius ---- */

enum {
    SCALE = 1,
    LEAST,
    MOST
};

static bool apply_adjustment(brine_chunk *chunk, brine_error *error) {
    if (!brine_geometry_require(chunk->points, "radius", 1, error))
        return brine_error_append(error, "; set_attribute can give them one");
    if (!brine_chunk_sample(chunk, chunk->points->position, error))
        return false;
    const brine_attribute *radii = brine_geometry_own(chunk->points, "radius");
    for (size_t i = 0; radii && i < chunk->points->point_count; i++)
        brine_attribute_set(
            radii, 0, i,
            brine_clamp(brine_attribute_get(radii, 0, i) * brine_chunk_value(chunk, SCALE, i, 0),
                        brine_chunk_value(chunk, LEAST, i, 0),
                        brine_chunk_value(chunk, MOST, i, 0)));
    return radii || brine_fail_memory(error);
}

static const brine_input adjustment_inputs[] = {
    {"input", BRINE_GEOMETRY, "Points that have a radius."},
    {"scale", BRINE_FLOAT, "Multiplies it.", BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 1},
    {"min", BRINE_FLOAT, "The least that it may then be, in metres.",
     BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 0},
    {"max", BRINE_FLOAT, "The greatest.", BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, BRINE_HUGE},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(adjust_radius) = {
    .name = "adjust_radius",
    .doc = "Scales points' radii, and holds them within limits.",
    .example = "b.scatter { b.sphere {} }:adjust_radius { scale = 1 + b.noise {}, min = 0.01 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = adjustment_inputs,
    .variant = &(const brine_operation){.apply = apply_adjustment},
    .build = brine_build_stream,
};
