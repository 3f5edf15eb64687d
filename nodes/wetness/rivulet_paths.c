/* Curves that run down a mesh, an octave at a time. Those of one octave do not see each other. */
#include "brine_kernel.h"

#include "brine_base.h"
#include "engine/geometry/combine.h"
#include "engine/nodekit/fields.h"
#include "engine/nodekit/share.h"
#include "nodes/wetness/walk.h"

#define BYTES_PER_STEP 500.0 /* with its attributes, and the copies while it is made */

enum {
    MESH,
    STARTS,
    MASK
};

typedef struct job {
    brine_context *context;
    brine_slope slope;
    const brine_geometry *starts;
    const brine_workers *workers;
    int octave;
    brine_footsteps *paths; /* by start */
} job;

static uint64_t seed_of(const job *job, size_t start) {
    return brine_random_bits(
        (uint32_t)job->slope.options->seed + 0x500000000U,
        (uint64_t)brine_point_id(job->starts, brine_geometry_find(job->starts, "id"), start));
}

/* Each octave has twice the paths of the last, and they are shorter. */
static bool walk(void *user, size_t start, brine_sampler *mask, brine_error *error) {
    const job *job = user;
    const brine_rivulets *options = job->slope.options;
    uint64_t seed = seed_of(job, start);
    double place = 1 + brine_random_share(seed, ~0ULL) * (exp2(options->octaves) - 1), position[3];
    brine_footsteps *path = &job->paths[start];
    path->count = 0;
    if (ilogb(place) != job->octave)
        return true;
    double length =
        options->length * pow(0.7, job->octave) * (0.5 + 0.5 * brine_random_share(seed, ~1ULL));
    brine_point_position(job->starts, start, position);
    bool ok = brine_walk_down(&job->slope, mask, position, length, seed, path, error);
    path->count = path->count > 1 ? path->count : 0;
    return ok;
}

/* ---- As geometry ---- */

static bool add_attributes(brine_geometry *curves) {
    return brine_geometry_add(curves, "normal", BRINE_ATTRIBUTE_FLOAT, 3) &&
           brine_geometry_add(curves, "tangent", BRINE_ATTRIBUTE_FLOAT, 3) &&
           brine_geometry_add(curves, "along", BRINE_ATTRIBUTE_FLOAT, 1) &&
           brine_geometry_add(curves, "length", BRINE_ATTRIBUTE_FLOAT, 1) &&
           brine_geometry_add(curves, "octave", BRINE_ATTRIBUTE_INTEGER, 1) &&
           brine_geometry_add(curves, "curve", BRINE_ATTRIBUTE_INTEGER, 1);
}

static void store_path(const job *job, size_t start, const brine_geometry *curves, size_t first) {
    const brine_footsteps *path = &job->paths[start];
    const brine_attribute *normals = brine_geometry_find(curves, "normal");
    const brine_attribute *tangents = brine_geometry_find(curves, "tangent");
    const brine_attribute *ids = brine_geometry_find(curves, "id");
    static const char *const names[] = {"along", "length", "octave", "curve"};
    const brine_attribute *numbers[4];
    for (size_t k = 0; k < 4; k++)
        numbers[k] = brine_geometry_find(curves, names[k]);
    for (size_t i = 0; i < path->count; i++) {
        const brine_footstep *step = &path->items[i];
        const double values[] = {step->along, path->items[path->count - 1].along, job->octave,
                                 brine_attribute_get(ids, 0, first + i)};
        brine_attribute_set_vector(curves->attributes, first + i, step->position);
        brine_attribute_set_vector(normals, first + i, step->normal);
        brine_attribute_set_vector(tangents, first + i, step->tangent);
        for (size_t k = 0; k < 4; k++)
            brine_attribute_set(numbers[k], 0, first + i, values[k]);
        brine_attribute_set(ids, 0, first + i,
                            (double)(brine_random_bits(seed_of(job, start), i) & BRINE_ID_MASK));
    }
}

static bool join_paths(const job *job, brine_geometry *curves) {
    size_t count = 0;
    for (size_t start = 0; start < job->starts->point_count; start++)
        count += job->paths[start].count > 0;
    if (!add_attributes(curves) ||
        !brine_geometry_set_elements(curves, BRINE_CURVES, count, curves->point_count))
        return false;
    size_t *ends = curves->elements.starts;
    for (size_t start = 0; start < job->starts->point_count; start++) {
        if (!job->paths[start].count)
            continue;
        store_path(job, start, curves, *ends);
        ends[1] = *ends + job->paths[start].count;
        ends++;
    }
    for (uint32_t i = 0; i < curves->point_count; i++)
        curves->elements.corners[i] = i;
    return true;
}

static brine_geometry *gather_octave(const job *job) {
    size_t count = 0;
    for (size_t start = 0; start < job->starts->point_count; start++)
        count += job->paths[start].count;
    uint32_t *origins = calloc(count + 1, sizeof *origins), *next = origins;
    for (uint32_t start = 0; origins && start < job->starts->point_count; start++)
        for (size_t i = 0; i < job->paths[start].count; i++)
            *next++ = start;
    brine_geometry *curves = origins ? brine_geometry_take(job->starts, origins, count) : NULL;
    free(origins);
    return brine_geometry_keep_if(curves && join_paths(job, curves), curves);
}

/* Returns it together with the earlier ones. */
static brine_geometry *add_octave(job *job, const brine_geometry *earlier, brine_error *error) {
    double reach = job->slope.options->attraction;
    job->slope.earlier = reach > 0 ? earlier : NULL;
    job->slope.index = (brine_neighbours){0};
    bool ok = (!job->slope.earlier ||
               brine_neighbours_build(&job->slope.index, job->context, earlier, reach, error)) &&
              brine_workers_run(job->workers, job->starts->point_count, walk, job, error);
    brine_neighbours_release(&job->slope.index);
    brine_geometry *octave = ok ? gather_octave(job) : NULL;
    if (ok && !octave)
        brine_fail_memory(error);
    if (!octave || !earlier)
        return octave;
    brine_geometry *all =
        brine_geometry_concatenate((const brine_geometry *[]){earlier, octave}, 2, error);
    brine_geometry_destroy(octave);
    return all;
}

static brine_geometry *make(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    const brine_rivulets *options = job.slope.options;
    size_t count = job.starts->point_count;
    double steps = (double)count * options->length / options->step;
    if (steps > INT32_MAX || steps * BYTES_PER_STEP > (double)brine_memory_available()) {
        brine_fail(
            error,
            "%zu paths with a step of %g m may have %.2g points, which would not fit in memory",
            count, options->step, steps);
        return NULL;
    }
    brine_geometry *all = NULL;
    bool ok = (job.paths = calloc(count + 1, sizeof *job.paths)) || brine_fail_memory(error);
    for (; ok && job.octave < options->octaves; job.octave++) {
        brine_geometry *earlier = all;
        ok = (all = add_octave(&job, earlier, error));
        brine_geometry_destroy(earlier);
    }
    for (size_t start = 0; job.paths && start < count; start++)
        free(job.paths[start].items);
    free(job.paths);
    return all;
}

/* ---- The node ---- */

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *node = setup->node;
    const brine_rivulets *self = node->parameters;
    const brine_geometry *mesh = brine_skin_prepare(setup, node->inputs[MESH], error);
    brine_fields mask = {{node->inputs[MASK]}, {{"mask"}}, 1, brine_box_world()};
    job job = {setup->context, {self, .mesh = mesh}, .workers = &mask.workers};
    const brine_geometry *curves = NULL;
    if (mesh && (job.starts = brine_setup_geometry(setup, node->inputs[STARTS], error)) &&
        (job.slope.tree = brine_mesh_tree_prepare(setup, mesh, error)) &&
        brine_fields_start(&mask, setup, error)) {
        const brine_key keys[] = {mesh->key, job.starts->key, mask.key};
        job.slope.normals = brine_geometry_find(mesh, "normal");
        memcpy(job.slope.down, self->gravity, sizeof self->gravity);
        brine_normalize(job.slope.down);
        curves = brine_share_geometry(setup, brine_key_add(node->key, keys, sizeof keys), make,
                                      &job, error);
    }
    brine_fields_release(&mask);
    return curves;
}

static bool check(const brine_node *node, brine_error *error) {
    return brine_length(((const brine_rivulets *)node->parameters)->gravity) > 0 ||
           brine_fail(error, "'gravity' must not be 0");
}

static const brine_input inputs[] = {
    {"mesh", BRINE_GEOMETRY, "That they run on."},
    {"starts", BRINE_GEOMETRY, "Points on it. A path has the attributes of its start."},
    {"mask", BRINE_FLOAT,
     "They run only where this is above 0.5, and go round the rest if they can.", BRINE_DEFAULTED,
     1},
    {0},
};

#define PARAMETER(member, type) BRINE_PARAMETER(brine_rivulets, member, type)

static const brine_parameter parameters[] = {
    {PARAMETER(octaves, BRINE_INTEGER),
     .doc = "Each has twice the paths of the last, which are shorter and are drawn to the earlier.",
     .initial = {3}, .minimum = 1, .maximum = 12},
    {PARAMETER(length, BRINE_NUMBER), .unit = "m", .doc = "The longest.", .initial = {0.3},
     .minimum = 1e-6, .maximum = 1e6},
    {PARAMETER(step, BRINE_NUMBER), .unit = "m", .doc = "Between points.", .initial = {0.001},
     .minimum = 1e-6, .maximum = 1e3},
    {PARAMETER(meander, BRINE_NUMBER), .unit = "degrees",
     .doc = "The most that they stray from the steepest way.", .initial = {50}, .maximum = 80},
    {PARAMETER(attraction, BRINE_NUMBER), .unit = "m",
     .doc = "How far off an earlier path draws them.", .initial = {0.015}, .maximum = 1e3},
    {PARAMETER(gravity, BRINE_TRIPLE), .doc = "Only its direction counts.", .initial = {0, -1, 0}},
    {PARAMETER(seed, BRINE_INTEGER), .doc = "Picks the paths."},
    {0},
};

const brine_node_type BRINE_TYPE(rivulet_paths) = {
    .name = "rivulet_paths",
    .doc = "Curves that wander down a mesh, and never up. They have the attributes normal, "
           "tangent, along and length (in metres), octave, and curve (the id of the start).",
    .example = "b.rivulet_paths { b.grid { size = 0.2 }:transform { rotate = { 60, 0, 0 } }, "
               "starts = b.grid { size = 0.1, resolution = 4 } }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .parameters = {sizeof(brine_rivulets), parameters},
    .check = check,
    .build = build,
};
