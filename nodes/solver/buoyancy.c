/* A rigid body afloat. It is cut into small boxes, each of which the water lifts and drags as far
 * as it is submerged. The water does not feel it. */
#include "brine_kernel.h"
#include "brine_solver.h"

#include "engine/base/affine.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/grid_field.h"
#include "engine/nodekit/share.h"

#define USUAL_CUTS 32 /* along the longest side */
#define MOST_ELEMENTS 1e7

enum {
    SHAPE,
    WATER,
    COURSE,
    WATER_VELOCITY,
    WATER_ACCELERATION
};

typedef struct parameters {
    BRINE_CLOCK_MEMBERS;
    double density, mass, water_density, drag, ballast[3], velocity[3], voxel;
} parameters;

/* The state's numbers. */
typedef struct motion {
    double position[3], velocity[3], momentum[3]; /* the last is angular */
    double axes[2][3];                            /* where its x and y point */
    double displaced;                             /* m^3 */
} motion;

_Static_assert(sizeof(motion) <= sizeof(double) * BRINE_STATE_NUMBERS, "it must fit the state");

typedef struct element {
    double place[3]; /* from the centre of mass, at rest */
    double volume;
} element;

typedef struct body {
    brine_solver solver;
    element *elements;
    size_t count;
    double sides[3]; /* of an element */
    double rest[3], volume, mass, thinnest;
    brine_affine ease; /* the inverse of its inertia, at rest */
} body;

/* ---- Cutting it up ---- */

static bool sample_slab(body *self, const brine_box *box, const size_t cuts[3], size_t first,
                        size_t count, brine_error *error) {
    double at[3][BRINE_CELLS];
    float distances[BRINE_CELLS];
    for (size_t i = 0; i < count; i++)
        for (size_t axis = 0, rest = first + i; axis < 3; rest /= cuts[axis++])
            at[axis][i] = box->low[axis] + ((double)(rest % cuts[axis]) + 0.5) * self->sides[axis];
    if (!brine_solver_sample(&self->solver, SHAPE, 0, &(brine_batch){count, at[0], at[1], at[2]},
                             (float *const[]){distances}, 1, error))
        return false;
    double volume = self->sides[0] * self->sides[1] * self->sides[2];
    double least = brine_min(self->sides[0], brine_min(self->sides[1], self->sides[2]));
    for (size_t i = 0; i < count; i++)
        if (distances[i] < 0.5 * least)
            self->elements[self->count++] = (element){
                {at[0][i], at[1][i], at[2][i]}, volume * brine_min(0.5 - distances[i] / least, 1)};
    return true;
}

static bool cut(body *self, brine_error *error) {
    const parameters *options = self->solver.parameters;
    brine_box box;
    if (!brine_solver_bounds(&self->solver, SHAPE, &box, error))
        return false;
    double size[3], total = 1;
    size_t cuts[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = box.high[axis] - box.low[axis];
    double longest = brine_max(size[0], brine_max(size[1], size[2]));
    if (brine_box_is_empty(&box) || !(longest < BRINE_WORLD_LIMIT))
        return brine_fail(error, "'shape' must have an inside, and an end");
    double voxel = isnan(options->voxel) ? longest / USUAL_CUTS : options->voxel;
    for (int axis = 0; axis < 3; axis++)
        total *= brine_max(round(size[axis] / voxel), 4);
    if (total > MOST_ELEMENTS)
        return brine_fail(error, "voxels of %g m cut it into %.2g pieces, and %g is the most",
                          voxel, total, MOST_ELEMENTS);
    for (int axis = 0; axis < 3; axis++) {
        cuts[axis] = (size_t)brine_max(round(size[axis] / voxel), 4);
        self->sides[axis] = size[axis] / (double)cuts[axis];
    }
    self->thinnest = brine_min(size[0], brine_min(size[1], size[2]));
    bool ok = (self->elements = brine_setup_allocate(&self->solver.setup,
                                                     (size_t)total * sizeof(element), error));
    for (size_t first = 0; ok && first < (size_t)total; first += BRINE_CELLS)
        ok = sample_slab(self, &box, cuts, first,
                         (size_t)brine_min(total - (double)first, BRINE_CELLS), error);
    return ok &&
           (self->count || brine_fail(error, "'shape' is too thin for voxels of %g m", voxel));
}

/* Ballast moves the centre of mass, and leaves the inertia as it is. */
static void weigh(body *self) {
    const parameters *options = self->solver.parameters;
    double centre[3] = {0};
    for (const element *part = self->elements; part < self->elements + self->count; part++) {
        self->volume += part->volume;
        for (int c = 0; c < 3; c++)
            centre[c] += part->volume * part->place[c];
    }
    self->mass = isnan(options->mass) ? options->density * self->volume : options->mass;
    for (int c = 0; c < 3; c++)
        self->rest[c] = (centre[c] /= self->volume) + options->ballast[c];
    brine_affine inertia =
        brine_affine_scaling(self->mass * brine_dot(self->sides, self->sides) / 18);
    for (element *part = self->elements; part < self->elements + self->count; part++) {
        double arm[3], mass = self->mass * part->volume / self->volume;
        for (int c = 0; c < 3; c++) {
            arm[c] = part->place[c] - centre[c];
            part->place[c] -= self->rest[c];
        }
        for (int i = 0; i < 9; i++)
            inertia.rows[i / 3][i % 3] +=
                mass * ((i / 3 == i % 3 ? brine_dot(arm, arm) : 0) - arm[i / 3] * arm[i % 3]);
    }
    brine_affine_invert(&inertia, &self->ease);
}

static bool configure(brine_solver *solver, brine_error *error) {
    const parameters *options = solver->parameters;
    solver->time = brine_setup_frame_time(&solver->setup, options->start - options->preroll);
    if (!brine_solver_open(solver, SHAPE, NULL, NULL, error) || !cut((body *)solver, error))
        return false;
    weigh((body *)solver);
    solver->state.voxel = ((body *)solver)->thinnest / 8;
    return true;
}

/* ---- Moving it ---- */

static motion *motion_of(body *self) {
    return (motion *)self->solver.state.numbers;
}

static void square_axes(double x[3], double y[3], double z[3]) {
    brine_cross(x, y, z);
    brine_cross(z, x, y);
    double lengths[] = {brine_length(x), brine_length(y), brine_length(z)};
    for (int c = 0; c < 3; c++) {
        x[c] /= lengths[0];
        y[c] /= lengths[1];
        z[c] /= lengths[2];
    }
}

typedef struct attitude {
    brine_affine turn;
    double axes[3][3], spin[3];
} attitude;

static attitude attitude_of(body *self) {
    const motion *now = motion_of(self);
    attitude result = {0};
    double local[3], turning[3];
    memcpy(result.axes, now->axes, sizeof now->axes);
    square_axes(result.axes[0], result.axes[1], result.axes[2]);
    for (int i = 0; i < 9; i++)
        result.turn.rows[i / 3][i % 3] = result.axes[i % 3][i / 3];
    for (int c = 0; c < 3; c++)
        local[c] = brine_dot(result.axes[c], now->momentum);
    brine_affine_point(&self->ease, local, turning);
    brine_affine_point(&result.turn, turning, result.spin);
    return result;
}

typedef struct load {
    double force[3], torque[3], displaced;
} load;

/* A course of { 0, 0, 0 } holds it in place. */
static bool is_steered(const body *self) {
    return brine_solver_has(&self->solver, COURSE) ||
           brine_solver_node(&self->solver, COURSE)->traits.kind == BRINE_VEC3;
}

static bool add_loads(body *self, const attitude *pose, size_t first, size_t count, load *sum,
                      brine_error *error) {
    const parameters *options = self->solver.parameters;
    const motion *now = motion_of(self);
    double arms[BRINE_CELLS][3], at[3][BRINE_CELLS], height = 0;
    float water[7][BRINE_CELLS];
    for (size_t i = 0; i < count; i++) {
        brine_affine_point(&pose->turn, self->elements[first + i].place, arms[i]);
        for (int c = 0; c < 3; c++)
            at[c][i] = now->position[c] + arms[i][c];
    }
    brine_batch batch = {count, at[0], at[1], at[2]};
    if (!brine_solver_sample(&self->solver, WATER, 0, &batch, (float *const[]){water[6]}, 1,
                             error) ||
        !brine_solver_sample(&self->solver, WATER_VELOCITY, 0, &batch,
                             (float *const[]){water[0], water[1], water[2]}, 3, error) ||
        !brine_solver_sample(&self->solver, WATER_ACCELERATION, 0, &batch,
                             (float *const[]){water[3], water[4], water[5]}, 3, error))
        return false;
    for (int c = 0; c < 3; c++)
        height += pow(self->sides[c] * pose->axes[c][1], 2);
    for (size_t i = 0; i < count; i++) {
        double volume =
            self->elements[first + i].volume * brine_clamp(0.5 - water[6][i] / sqrt(height), 0, 1);
        double swing[3], force[3], torque[3];
        brine_cross(pose->spin, arms[i], swing);
        for (int c = 0; c < 3; c++)
            force[c] = c != 1 && is_steered(self)
                           ? 0
                           : options->water_density * volume *
                                 (water[3 + c][i] + (c == 1 ? BRINE_GRAVITY : 0) +
                                  options->drag * (water[c][i] - now->velocity[c] - swing[c]));
        brine_cross(arms[i], force, torque);
        for (int c = 0; c < 3; c++) {
            sum->force[c] += force[c];
            sum->torque[c] += torque[c];
        }
        sum->displaced += volume;
    }
    return true;
}

static void turn_axes(motion *now, const double spin[3], double seconds) {
    double rate = brine_length(spin), angle = rate * seconds;
    for (int axis = 0; rate > 0 && axis < 2; axis++) {
        double *vector = now->axes[axis], across[3],
               along = brine_dot(spin, vector) / (rate * rate);
        brine_cross(spin, vector, across);
        for (int c = 0; c < 3; c++)
            vector[c] = vector[c] * cos(angle) + across[c] * sin(angle) / rate +
                        spin[c] * along * (1 - cos(angle));
    }
}

/* Holds the body to the course's level velocity, and turns its x axis to point that way. */
static bool steer(body *self, brine_error *error) {
    motion *now = motion_of(self);
    float course[3];
    if (!brine_solver_sample(
            &self->solver, COURSE, 0,
            &(brine_batch){1, &now->position[0], &now->position[1], &now->position[2]},
            (float *const[]){&course[0], &course[1], &course[2]}, 3, error))
        return false;
    double *bow = now->axes[0], wanted[] = {course[0], 0, course[2]}, across[3];
    now->velocity[0] = wanted[0];
    now->velocity[2] = wanted[2];
    now->momentum[1] = 0;
    brine_cross(bow, wanted, across);
    turn_axes(now, (double[]){0, atan2(across[1], brine_dot(bow, wanted)), 0}, 1);
    return true;
}

static bool open_water(body *self, brine_error *error) {
    const motion *now = motion_of(self);
    double radius = brine_length(self->sides);
    for (size_t i = 0; i < self->count; i++)
        radius = brine_max(radius, brine_length(self->elements[i].place));
    brine_box region;
    for (int c = 0; c < 3; c++) {
        region.low[c] = now->position[c] - 1.1 * radius;
        region.high[c] = now->position[c] + 1.1 * radius;
    }
    bool ok = true;
    for (size_t input = WATER; ok && input <= WATER_ACCELERATION; input++)
        ok = brine_solver_open(&self->solver, input, &region, NULL, error);
    return ok;
}

static void drift(body *self, double seconds) {
    motion *now = motion_of(self);
    turn_axes(now, attitude_of(self).spin, seconds);
    for (int c = 0; c < 3; c++)
        now->position[c] += seconds * now->velocity[c];
}

/* A leapfrog step, with the water as it is halfway through. */
static bool step(brine_solver *solver, brine_error *error) {
    body *self = (body *)solver;
    motion *now = motion_of(self);
    drift(self, solver->step / 2);
    if (!(brine_length(now->position) < BRINE_VOXEL_LIMIT * solver->state.voxel))
        return brine_fail(error, "the solve has diverged: it is %g m from the origin",
                          brine_length(now->position));
    solver->time -= solver->step / 2;
    attitude pose = attitude_of(self);
    load sum = {{0, -BRINE_GRAVITY * self->mass, 0}};
    bool ok = open_water(self, error);
    for (size_t first = 0; ok && first < self->count; first += BRINE_CELLS)
        ok = add_loads(self, &pose, first,
                       (size_t)brine_min((double)(self->count - first), BRINE_CELLS), &sum, error);
    for (int c = 0; c < 3; c++) {
        now->velocity[c] += solver->step * sum.force[c] / self->mass;
        now->momentum[c] += solver->step * sum.torque[c];
    }
    now->displaced = sum.displaced;
    ok = ok && (!is_steered(self) || steer(self, error));
    drift(self, solver->step / 2);
    return ok;
}

static bool begin(brine_solver *solver, brine_error *error) {
    body *self = (body *)solver;
    motion *now = motion_of(self);
    *now = (motion){.axes = {{1, 0, 0}, {0, 1, 0}}};
    memcpy(now->position, self->rest, sizeof self->rest);
    memcpy(now->velocity, ((const parameters *)solver->parameters)->velocity, sizeof now->velocity);
    return step(solver, error);
}

/* A substep must be short enough for the body's quickest bobbing, and for the drag when it is all
 * under water. */
static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    const body *self = (const body *)solver;
    const parameters *options = solver->parameters;
    double lightness = self->mass / (self->volume * options->water_density);
    *longest = brine_min(0.1 * sqrt(lightness * self->thinnest / BRINE_GRAVITY),
                         0.3 * lightness / options->drag);
    return true;
}

/* ---- Its frames ---- */

static bool place_particle(body *self, const attitude *pose, brine_error *error) {
    brine_state *state = &self->solver.state;
    const motion *now = motion_of(self);
    int32_t tile[3];
    float local[3];
    for (int c = 0; c < 3; c++) {
        tile[c] = (int32_t)floor(now->position[c] / (8 * state->voxel));
        local[c] = (float)(now->position[c] / state->voxel - 8.0 * tile[c]);
    }
    if (state->tiles.count > 1)
        state->particles.buckets[1].count = 0;
    brine_places wanted = {0};
    if (!(BRINE_PUSH(wanted, (brine_coordinate){tile[0], tile[1], tile[2]}) ||
          brine_fail_memory(error)) ||
        !brine_state_retile(state, &wanted, error))
        return false;
    brine_bucket *bucket = &state->particles.buckets[1];
    if (!brine_bucket_add(&state->particles, bucket, local, 0))
        return brine_fail_memory(error);
    const double *vectors[] = {now->velocity, pose->axes[0], pose->axes[1],
                               pose->axes[2], pose->spin,    self->rest};
    for (size_t i = 0; i < 3 * BRINE_COUNT_OF(vectors); i++)
        *brine_column(bucket, BRINE_VELOCITY + i) = (float)vectors[i / 3][i % 3];
    return true;
}

/* The angles are those of a transform's `rotate`, about a pivot at the centre of mass. */
static bool finish(brine_solver *solver, brine_error *error) {
    body *self = (body *)solver;
    const motion *now = motion_of(self);
    attitude pose = attitude_of(self);
    double angles[] = {atan2(pose.axes[1][2], pose.axes[2][2]),
                       asin(brine_clamp(-pose.axes[0][2], -1, 1)),
                       atan2(pose.axes[0][1], pose.axes[0][0])};
    for (int c = 0; c < 3; c++) {
        solver->statistics[c] = now->position[c] - self->rest[c];
        solver->statistics[3 + c] = angles[c] * 180 / BRINE_PI;
        solver->statistics[6 + c] = self->rest[c];
    }
    solver->statistics[9] = now->displaced;
    return place_particle(self, &pose, error);
}

/* The state's one particle shows the motion to other nodes. */
static const brine_quantity quantities[] = {
    {BRINE_NUMBERS_AT("motion", 0, sizeof(motion) / sizeof(double))},
    {BRINE_ATTRIBUTE("axis_x", BRINE_NEXT_COLUMN, 3)},
    {BRINE_ATTRIBUTE("axis_y", BRINE_NEXT_COLUMN, 3)},
    {BRINE_ATTRIBUTE("axis_z", BRINE_NEXT_COLUMN, 3)},
    {BRINE_ATTRIBUTE("spin", BRINE_NEXT_COLUMN, 3)},
    {BRINE_ATTRIBUTE("rest", BRINE_NEXT_COLUMN, 3)},
    {0},
};

static const brine_phase phases[] = {
    {"start", begin, .writes = "motion", .when = BRINE_STARTING},
    {"float", step, .writes = "motion"},
    {"outputs", finish, .reads = "motion", .writes = "particles", .when = BRINE_FINISHING},
    {0},
};

static const brine_solver_type solver_type = {
    BRINE_SOLVER(body),
    .name = "buoyancy",
    .version = 2,
    .configure = configure,
    .state = quantities,
    .phases = phases,
    .statistics = (const char *const[]){"translate_x", "translate_y", "translate_z", "rotate_x",
                                        "rotate_y", "rotate_z", "pivot_x", "pivot_y", "pivot_z",
                                        "displaced_volume", NULL},
    .pace = pace,
};

/* ---- The node ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *water = node->inputs[WATER];
    const brine_node *acceleration = brine_find_channel(builder, water, "acceleration");
    const brine_node *inputs[] = {node->inputs[SHAPE], water, node->inputs[COURSE],
                                  brine_make_channel(builder, water, "velocity"),
                                  acceleration ? acceleration : brine_make_number(builder, 0)};
    return BRINE_MAKE(builder, "stored_motion",
                      {.node = brine_make_simulation(builder, node, &solver_type, inputs,
                                                     BRINE_COUNT_OF(inputs))});
}

static const brine_input inputs[] = {
    {"shape", BRINE_FLOAT,
     "What displaces water, as it is on the first frame. An open boat needs a solid stand-in.",
     BRINE_UNSAMPLED},
    {"water", BRINE_FLOAT, "Any surface. Its velocity drags the shape.", BRINE_UNSAMPLED},
    {"course", BRINE_VEC3,
     "A level velocity that it keeps, with its x axis pointing that way. It then only heaves, "
     "pitches and rolls.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {0},
};

static const brine_parameter all_parameters[] = {
    {BRINE_PARAMETER(parameters, density, BRINE_NUMBER), .unit = "kg/m³", .doc = "Its mean.",
     .flags = BRINE_POSITIVE, .initial = {500}},
    {BRINE_PARAMETER(parameters, mass, BRINE_NUMBER), .unit = "kg", .doc = "In place of a density.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {BRINE_PARAMETER(parameters, ballast, BRINE_TRIPLE), .unit = "m",
     .doc = "From the shape's centre to its centre of mass. A low one keeps a hull upright."},
    {BRINE_PARAMETER(parameters, drag, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which it takes up the water's motion, when afloat.", .initial = {2},
     .maximum = 1e3},
    {BRINE_PARAMETER(parameters, velocity, BRINE_TRIPLE), .unit = "m/s", .doc = "At first."},
    {BRINE_PARAMETER(parameters, water_density, BRINE_NUMBER), .unit = "kg/m³",
     .doc = "Sea water has 1025.", .flags = BRINE_POSITIVE, .initial = {1000}},
    BRINE_VOXEL_PARAMETER(parameters, "1/32 of the shape's longest side."),
    BRINE_CLOCK_PARAMETERS(parameters, 2, 200),
    {0},
};

const brine_node_type BRINE_TYPE(buoyancy) = {
    .name = "buoyancy",
    .doc = "Floats a shape on water. It gives one moving point, for `follow`; 'brine sim --stats' "
           "writes the motion as CSV.",
    .example = "b.buoyancy { b.box {}, b.plane {}, density = 300, voxel = 0.25 }",
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(parameters), all_parameters},
    .check = brine_check_clock,
    .expand = expand,
};
