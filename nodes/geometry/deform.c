/* Moving geometry's points by a field. */
#include "brine_kernel.h"

#include "engine/base/affine.h"
#include "engine/base/error.h"
#include "engine/geometry/fields.h"
#include "engine/geometry/share.h"

enum {
    INPUT,
    BY
};

enum {
    CHUNK = 2048
};

typedef struct deform {
    double width;
} deform;

typedef struct job {
    const deform *self;
    const brine_geometry *source;
    const brine_attribute *widths, *normals; /* the source's, if it has them */
    brine_fields fields;
    brine_geometry *result;
} job;

/* Normals go by the cofactors of the map's gradient: the cross products of its rows. */
static void turn_normal(const job *job, size_t point, const float gradient[9]) {
    double rows[3][3], old[3], turned[3];
    for (int c = 0; c < 3; c++) {
        old[c] = brine_attribute_get(job->normals, c, point);
        for (int axis = 0; axis < 3; axis++)
            rows[c][axis] = (double)gradient[3 * c + axis] + (c == axis);
    }
    for (int c = 0; c < 3; c++) {
        const double *a = rows[(c + 1) % 3], *b = rows[(c + 2) % 3];
        turned[c] =
            brine_dot(old, (const double[]){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                                            a[0] * b[1] - a[1] * b[0]});
    }
    const brine_attribute *normals = brine_geometry_find(job->result, "normal");
    double length = brine_length(turned);
    for (int c = 0; c < 3; c++)
        brine_attribute_set(normals, c, point, length > 0 ? turned[c] / length : old[c]);
}

static bool move_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    const job *job = user;
    double *const *from = job->source->position;
    size_t first = chunk * CHUNK, left = job->source->point_count - first;
    size_t count = left < CHUNK ? left : CHUNK;
    float widths[CHUNK], moves[3 * CHUNK], gradients[9 * CHUNK];
    for (size_t i = 0; i < count; i++)
        widths[i] = (float)(!isnan(job->self->width) ? job->self->width
                            : job->widths ? brine_attribute_get(job->widths, 0, first + i)
                                          : 0);
    brine_batch batch = {count, from[0] + first, from[1] + first, from[2] + first, widths};
    if (!brine_sample(sampler, &batch, &(brine_result){moves, job->normals ? gradients : NULL},
                      error))
        return false;
    size_t components = (size_t)brine_components(job->fields.nodes[0]);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < count; i++)
            job->result->position[axis][first + i] =
                from[axis][first + i] + moves[components * i + axis % components];
    for (size_t i = 0; job->normals && i < count; i++)
        turn_normal(job, first + i, gradients + 9 * i);
    return true;
}

static brine_geometry *make(const void *user, brine_error *error) {
    job *job = *(struct job *const *)user;
    brine_geometry *result = job->result = brine_geometry_derive(job->source);
    bool ok = result && brine_geometry_add(result, "position", BRINE_ATTRIBUTE_DOUBLE, 3) &&
              (!job->normals || brine_geometry_add(result, "normal", BRINE_ATTRIBUTE_FLOAT, 3));
    if (ok ? brine_crew_run(&job->fields.crew, (result->point_count + CHUNK - 1) / CHUNK,
                            move_chunk, job, error)
           : brine_fail_memory(error))
        return result;
    brine_geometry_destroy(result);
    return NULL;
}

static const brine_attribute *find(const brine_geometry *geometry, const char *name,
                                   int components) {
    const brine_attribute *attribute = brine_geometry_find(geometry, name);
    return attribute && attribute->components == components ? attribute : NULL;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *node = setup->node, *by = node->inputs[BY];
    const brine_geometry *source = brine_setup_geometry(setup, node->inputs[INPUT], error);
    if (!source)
        return NULL;
    job job = {node->parameters, source, find(source, "width", 1),
               by->uniform ? NULL : find(source, "normal", 3)};
    job.fields = (brine_fields){{by}, {{"by", .gradient = job.normals != NULL}}, 1};
    brine_box bounds = brine_geometry_bounds(source);
    brine_geometry *result = NULL;
    if (brine_fields_start(&job.fields, setup, &bounds, error)) {
        const brine_key keys[] = {source->key, job.fields.key};
        result = brine_share_geometry(setup, brine_key_add(node->key, keys, sizeof keys), make,
                                      &(struct job *){&job}, error);
    }
    brine_fields_release(&job.fields);
    return result;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *by = node->inputs[BY];
    if (by->uniform || by->traits.kind == BRINE_VEC3)
        return node;
    brine_node model = *node;
    model.inputs = (const brine_node *[]){node->inputs[INPUT],
                                          brine_make_channel(builder, by, "displacement")};
    return brine_make_like(builder, &model);
}

static const brine_input inputs[] = {
    {"input", BRINE_GEOMETRY, "Points, curves or a mesh, at rest."},
    {"by", BRINE_FIELD, "An ocean, or any vec3 field of metres."},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(deform, width, BRINE_NUMBER), .unit = "m",
     .doc = "The filter width. If absent, each point's attribute 'width', or else 0.",
     .flags = BRINE_OPEN, .maximum = BRINE_HUGE},
    {0},
};

const brine_node_type BRINE_TYPE(deform) = {
    .name = "deform",
    .doc = "Moves points by a displacement, and turns their normals. An ocean puts points at y = 0 "
           "on its surface.",
    .example = "b.grid { size = 50 }:deform { b.ocean {} }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .parameters = {sizeof(deform), parameters},
    .expand = expand,
    .build = build,
};
