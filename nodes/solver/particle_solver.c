/* Particles that fields emit, push and kill. */
#include "brine_kernel.h"
#include "engine/sim/solver.h"

#include "brine_base.h"
#include "brine_solver.h"
#include "engine/base/error.h"
#include "engine/geometry/geometry.h"
#include "engine/geometry/names.h"
#include "engine/graph/builder.h"

#define MOST_BIRTHS 1e7 /* tried in one tile in one substep */

enum {
    EMISSION,
    VELOCITY,
    FORCE,
    DRAG,
    FLOW,
    DEATH,
    RATES, /* one for each attribute; then, once expanded, its value at birth */
    AGE = BRINE_OWN_COLUMNS,
    FIRST_OWN = 2 /* of the state's attributes */
};

typedef struct parameters {
    BRINE_CLOCK_MEMBERS;
    double voxel;
    const char *attributes;
    int seed;
} parameters;

static size_t own_attributes(const brine_solver *solver) {
    return solver->state.attribute_count - FIRST_OWN;
}

static bool configure(brine_solver *solver, brine_error *error) {
    const parameters *self = solver->parameters;
    solver->state.voxel = self->voxel;
    solver->attributes = self->attributes;
    return true;
}

/* ---- Sampling at particles ---- */

/* Some of a tile's particles, as points whose attributes fields may read. */
typedef struct group {
    brine_solver *solver;
    brine_bucket *bucket;
    size_t tile, first, count;
    int worker;
    brine_error *error;
    brine_geometry *points;
    float values[3][BRINE_CELLS];
} group;

static float *column_of(const group *group, size_t column) {
    return brine_column(group->bucket, column) + group->first;
}

static bool sample(group *group, size_t input, int components) {
    return brine_solver_sample_points(
        group->solver, input, group->worker, group->points,
        (float *const[]){group->values[0], group->values[1], group->values[2]}, components,
        group->error);
}

/* From the last group to the first, down to particle `lowest`, so that `act` may remove its own. */
static bool each_group(group *group, size_t lowest, bool (*act)(struct group *group)) {
    bool ok = true;
    for (size_t end = group->bucket->count; ok && end > lowest; end = group->first) {
        group->count = end - lowest < BRINE_CELLS ? end - lowest : BRINE_CELLS;
        group->first = end - group->count;
        group->points =
            brine_bucket_points(&group->solver->state, group->tile, group->first, group->count);
        ok = group->points ? act(group) : brine_fail_memory(group->error);
        brine_geometry_destroy(group->points);
    }
    return ok;
}

static group group_of(brine_solver *solver, size_t tile, int worker, brine_error *error) {
    return (group){solver, &solver->state.particles.buckets[tile], tile, .worker = worker,
                   .error = error};
}

/* Removes the particles whose sampled value is above 0. */
static void remove_marked(const group *group) {
    for (size_t i = group->count; i-- > 0;)
        if (group->values[0][i] > 0)
            brine_bucket_remove(&group->solver->state.particles, group->bucket, group->first + i);
}

/* Adds `factor` times the fields from `first_input` on to the user's attributes. */
static bool add_to_attributes(group *group, size_t first_input, float factor) {
    for (size_t a = 0; a < own_attributes(group->solver); a++) {
        const brine_particle_attribute *attribute = &group->solver->state.attributes[FIRST_OWN + a];
        if (!sample(group, first_input + a, (int)attribute->components))
            return false;
        for (size_t c = 0; c < attribute->components; c++)
            for (size_t i = 0; i < group->count; i++)
                column_of(group, attribute->column + c)[i] += factor * group->values[c][i];
    }
    return true;
}

/* ---- Motion: exact for a force, a drag and a flow that stay as they are for the substep ---- */

static bool move_group(group *group) {
    float step = (float)group->solver->step, force[3][BRINE_CELLS], drag[BRINE_CELLS];
    if (!sample(group, DRAG, 1))
        return false;
    memcpy(drag, group->values[0], sizeof drag);
    if (!sample(group, FORCE, 3))
        return false;
    memcpy(force, group->values, sizeof force);
    if (!sample(group, FLOW, 3))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        double decay = brine_max(drag[i], 0) * step, lost = -expm1(-decay);
        double mean = decay > 1e-4 ? lost / decay : 1 - decay / 2;
        double ramp = decay > 1e-4 ? (1 - mean) / decay : 0.5;
        for (size_t axis = 0; axis < 3; axis++) {
            float *velocity = &column_of(group, BRINE_VELOCITY + axis)[i];
            double slip = group->values[axis][i] - *velocity, push = force[axis][i] * step;
            column_of(group, axis)[i] += (float)((*velocity + slip * (1 - mean) + push * ramp) *
                                                 step / group->solver->state.voxel);
            *velocity += (float)(slip * lost + push * mean);
        }
        column_of(group, AGE)[i] += step;
    }
    return add_to_attributes(group, RATES, step);
}

static bool cull_group(group *group) {
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < group->count; i++)
            if (!(fabs(group->points->position[axis][i]) <
                  BRINE_VOXEL_LIMIT * group->solver->state.voxel))
                return brine_fail(group->error,
                                  "the solve has diverged: a particle is %g m from the origin",
                                  fabs(group->points->position[axis][i]));
    if (!sample(group, DEATH, 1))
        return false;
    remove_marked(group);
    return true;
}

static bool move_tile(void *solver, size_t tile, int worker, brine_error *error) {
    group group = group_of(solver, tile, worker, error);
    return each_group(&group, 0, move_group) && each_group(&group, 0, cull_group);
}

static bool open_inputs(brine_solver *solver, brine_error *error) {
    brine_geometry *layout = brine_state_points(&solver->state, 0, 0);
    bool ok = layout || brine_fail_memory(error);
    for (size_t input = 0; ok && input < solver->setup.node->input_count; input++)
        ok = brine_solver_open(solver, input, NULL, input == EMISSION ? NULL : layout, error);
    brine_geometry_destroy(layout);
    return ok;
}

static bool move(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, move_tile, solver, error);
}

/* ---- Emission: candidates at a tile's greatest rate, of which the field keeps its share ---- */

/* Independent of what b.random gives the same particle, with any seed. */
static float chance(uint64_t stream, uint64_t id) {
    return brine_random_share(stream, ~id);
}

static double greatest_rate(const brine_solver *solver, size_t tile, int worker) {
    brine_box box = brine_tile_box(&solver->state, tile);
    return brine_solver_range(solver, EMISSION, worker, &box).high;
}

static bool thin_group(group *group) {
    float most = (float)greatest_rate(group->solver, group->tile, group->worker);
    if (!sample(group, EMISSION, 1))
        return false;
    for (size_t i = 0; i < group->count; i++)
        group->values[0][i] =
            most * chance(3, brine_particle_id(group->bucket, group->first + i)) >=
            group->values[0][i];
    remove_marked(group);
    return true;
}

/* Births are spread through the substep, so that a stream has no bands. */
static bool launch_group(group *group) {
    if (!sample(group, VELOCITY, 3))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        float age = column_of(group, AGE)[i] =
            (float)group->solver->step *
            chance(4, brine_particle_id(group->bucket, group->first + i));
        for (size_t axis = 0; axis < 3; axis++) {
            column_of(group, BRINE_VELOCITY + axis)[i] = group->values[axis][i];
            column_of(group, axis)[i] +=
                group->values[axis][i] * age / (float)group->solver->state.voxel;
        }
    }
    return add_to_attributes(group, RATES + own_attributes(group->solver), 1);
}

static bool emit_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_solver *solver = user;
    group group = group_of(solver, tile, worker, error);
    uint64_t seed = brine_random_bits(brine_solver_seed(solver, tile),
                                      (uint64_t)((const parameters *)solver->parameters)->seed);
    double tries =
        floor(greatest_rate(solver, tile, worker) * pow(8 * solver->state.voxel, 3) * solver->step +
              brine_random_share(seed, UINT64_MAX));
    if (!(tries <= MOST_BIRTHS))
        return brine_fail(error,
                          "'emission' may be as high as %g: clamp it, or make 'voxel' smaller",
                          greatest_rate(solver, tile, worker));
    size_t first = group.bucket->count;
    for (uint64_t i = 0; (double)i < tries; i++) {
        uint64_t id = brine_random_bits(seed, i) & BRINE_ID_MASK;
        float at[] = {8 * chance(0, id), 8 * chance(1, id), 8 * chance(2, id)};
        if (!brine_bucket_add(&solver->state.particles, group.bucket, at, id))
            return brine_fail_memory(error);
    }
    return each_group(&group, first, thin_group) && each_group(&group, first, launch_group) &&
           each_group(&group, first, cull_group);
}

static bool lay_tiles(brine_solver *solver, brine_error *error) {
    brine_places wanted = {0};
    bool ok = brine_search_emission(solver, EMISSION, &wanted, error) &&
              brine_state_settle(&solver->state, &wanted, error);
    free(wanted.items);
    return ok;
}

static bool emit(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, emit_tile, solver, error) &&
           brine_state_settle(&solver->state, &(brine_places){0}, error);
}

/* ---- The solver ---- */

static bool finish(brine_solver *solver, brine_error *error) {
    solver->statistics[0] = brine_solver_particle_count(solver);
    return true;
}

static const brine_phase phases[] = {
    {"inputs", open_inputs, .when = BRINE_ALWAYS, .timer = "move"},
    {"move", move, .writes = "particles"},
    {"tiles", lay_tiles, .writes = "particles", .when = BRINE_ALWAYS, .timer = "emit"},
    {"emit", emit, .writes = "particles"},
    {"statistics", finish, .reads = "particles", .when = BRINE_FINISHING},
    {0},
};

static const brine_solver_type solver_type = {
    BRINE_SOLVER(brine_solver),
    .name = "particle_solver",
    .version = 2,
    .flags = BRINE_DISTRIBUTED,
    .configure = configure,
    .state = (const brine_quantity[]){{BRINE_ATTRIBUTE("age", AGE, 1)}, {0}},
    .phases = phases,
    .statistics = (const char *const[]){"particles", NULL},
};

/* ---- The node ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const parameters *self = node->parameters;
    const brine_node *inputs[RATES + 2 * BRINE_MAX_ATTRIBUTES];
    brine_typed_name names[BRINE_MAX_ATTRIBUTES];
    size_t count = brine_list_names(self->attributes, names, BRINE_MAX_ATTRIBUTES);
    if (node->inputs[EMISSION]->traits.role == BRINE_SURFACE) {
        brine_fail(brine_builder_error(builder),
                   "'emission' is a rate, not a surface: try 1000 * shape:mask {}");
        return NULL;
    }
    if (node->input_count > RATES + count) {
        brine_fail(brine_builder_error(builder), "there are more 'rates' than 'attributes'");
        return NULL;
    }
    for (size_t i = 0; i < RATES + count; i++)
        inputs[i] = i < node->input_count ? node->inputs[i] : brine_make_number(builder, 0);
    for (size_t i = 0; i < count; i++) {
        const brine_node *born =
            brine_find_channel(builder, node->inputs[EMISSION], names[i].name.text);
        inputs[RATES + count + i] = born ? born : brine_make_number(builder, 0);
    }
    return brine_make_stored_points(
        builder, brine_make_simulation(builder, node, &solver_type, inputs, RATES + 2 * count), 0);
}

static const brine_input inputs[] = {
    {"emission", BRINE_FLOAT,
     "Births in a cubic metre in a second. Its channels give the attributes their first values.",
     BRINE_UNSAMPLED | BRINE_NOT_NEGATIVE},
    {"velocity", BRINE_VEC3, "At birth, in m/s.", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"force", BRINE_VEC3, "An acceleration, in m/s².", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"drag", BRINE_FLOAT, "The rate, in 1/s, at which they take up the flow's velocity.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED | BRINE_NOT_NEGATIVE},
    {"flow", BRINE_VEC3, "Of the air or water around them, in m/s.",
     BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"death", BRINE_FLOAT, "They die where this is above 0.", BRINE_UNSAMPLED | BRINE_DEFAULTED},
    {"rates", BRINE_FIELD, "How much each of the attributes, in order, changes in a second.",
     BRINE_UNSAMPLED | BRINE_REPEATS | BRINE_OPTIONAL},
    {0},
};

static const brine_parameter all_parameters[] = {
    {BRINE_PARAMETER(parameters, attributes, BRINE_TEXT), .flags = BRINE_WORDS,
     .doc = "Names of attributes besides id, velocity and age, like { \"heat\", \"spin:vec3\" }."},
    {BRINE_PARAMETER(parameters, seed, BRINE_INTEGER), .doc = "Gives other births."},
    {BRINE_PARAMETER(parameters, voxel, BRINE_NUMBER), .unit = "m",
     .doc = "Work is grouped in cubes of eight of these. It affects only the speed and the random "
            "choices.",
     .initial = {0.25}, .minimum = 1e-9, .maximum = 1e9},
    BRINE_CLOCK_PARAMETERS(parameters, 2, 100000),
    {0},
};

const brine_node_type BRINE_TYPE(particle_solver) = {
    .name = "particle_solver",
    .doc = "Simulates particles that fields emit, push and kill. All but the emission may read a "
           "particle's own attributes, with b.attribute.",
    .example = "b.particle_solver { emission = 300 * b.sphere {}:mask {}, force = { 0, -9.81, 0 }, "
               "death = b.attribute 'age' - 1 }",
    .flags = BRINE_NAMED,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(parameters), all_parameters},
    .check = brine_check_clock,
    .expand = expand,
};
