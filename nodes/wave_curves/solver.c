/* Wave curves as a kind of solver: their state, their pace and the order of their phases. */
#include "nodes/wave_curves/fronts.h"

#define ACCURATE_CHANGE 0.25 /* of a typical wavevector in a substep */

/* The particles' columns. */
enum {
    WAVEVECTOR = BRINE_OWN_COLUMNS,
    NORMAL = WAVEVECTOR + 3,
    PHASE = NORMAL + 3,
    AMPLITUDE,
    RADIUS,
    CURVE,
    FREQUENCY,
    AGE,
    ACTION,
    GRAVITY,
    GROWTH,
    IS_LAST,
    COLUMNS
};

static bool configure(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    self->options = solver->parameters;
    solver->state.voxel = 2 * self->options->min_wavelength;
    return true;
}

static const brine_quantity quantities[] = {
    {BRINE_ATTRIBUTE("wavevector", WAVEVECTOR, 3)},
    {BRINE_ATTRIBUTE("normal", NORMAL, 3), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("phase", PHASE, 1)},
    {BRINE_ATTRIBUTE("amplitude", AMPLITUDE, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("radius", RADIUS, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("curve", CURVE, 1)},
    {BRINE_ATTRIBUTE("frequency", FREQUENCY, 1)},
    {BRINE_ATTRIBUTE("age", AGE, 1), .codec = BRINE_HALVES},
    {BRINE_COLUMNS("action", ACTION, 1)},
    {BRINE_COLUMNS("gravity", GRAVITY, 1)},
    {BRINE_COLUMNS("growth", GROWTH, 1)},
    {BRINE_COLUMNS("is_last", IS_LAST, 1)},
    {BRINE_NUMBERS_AT("least_steepness", FRONTS_LEAST, 1)},
    {BRINE_NUMBERS_AT("strain", FRONTS_STRAIN, 1)},
    {0},
};

static void release(brine_solver *solver) {
    free(((fronts *)solver)->points.items);
    free(((fronts *)solver)->spare.items);
}

/* ---- To and from the particles ---- */

static void load_tile(void *user, size_t tile) {
    const fronts *self = user;
    brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    for (size_t i = 0; i < bucket->count; i++) {
        float values[COLUMNS];
        for (size_t column = 0; column < COLUMNS; column++)
            values[column] = brine_column(bucket, column)[i];
        front_point point = {.wavenumber =
                                 sqrtf(front_dot(values + WAVEVECTOR, values + WAVEVECTOR)),
                             .phase = values[PHASE],
                             .action = values[ACTION],
                             .radius = values[RADIUS],
                             .gravity = values[GRAVITY],
                             .age = values[AGE],
                             .growth = values[GROWTH],
                             .is_last = values[IS_LAST] > 0};
        for (int axis = 0; axis < 3; axis++) {
            point.position[axis] =
                brine_state_coordinate(&self->solver.state, tile, axis, values[axis]);
            point.velocity[axis] = values[BRINE_VELOCITY + axis];
            point.normal[axis] = values[NORMAL + axis];
            point.direction[axis] = values[WAVEVECTOR + axis] / point.wavenumber;
        }
        self->points.items[brine_particle_id(bucket, i) % self->points.count] = point;
    }
    bucket->count = 0;
}

static bool load(fronts *self, brine_error *error) {
    const brine_state *state = &self->solver.state;
    size_t count = brine_particles_count(&state->particles, &state->tiles);
    if (!BRINE_RESERVE(self->points, count))
        return brine_fail_memory(error);
    self->points.count = count;
    brine_each_tile(&state->tiles, load_tile, self);
    return true;
}

/* It fades to nothing as it nears the least steepness, so that no ripple is seen to go. */
static float shown_amplitude(const fronts *self, const front_point *point) {
    double least = self->solver.state.numbers[FRONTS_LEAST];
    double share = brine_clamp(sqrtf(front_promise(point)) / least - 1, 0, 1);
    return (float)(share * (2 - share)) * sqrtf(point->action / front_unit_action(point)) /
           point->wavenumber;
}

static brine_coordinate place_of(const fronts *self, const front_point *point, float local[3]) {
    int32_t whole[3];
    for (int axis = 0; axis < 3; axis++) {
        double at = brine_clamp(point->position[axis] / self->solver.state.voxel,
                                -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT);
        whole[axis] = (int32_t)floor(at / 8);
        local[axis] = (float)(at - 8.0 * whole[axis]);
    }
    return (brine_coordinate){whole[0], whole[1], whole[2]};
}

static bool store_point(fronts *self, size_t id, size_t curve) {
    brine_state *state = &self->solver.state;
    const front_point *point = &self->points.items[id];
    float values[COLUMNS] = {[PHASE] = point->phase,
                             [AMPLITUDE] = shown_amplitude(self, point),
                             [RADIUS] = point->radius,
                             [CURVE] = (float)curve,
                             [FREQUENCY] = front_frequency(point),
                             [AGE] = point->age,
                             [ACTION] = point->action,
                             [GRAVITY] = point->gravity,
                             [GROWTH] = point->growth,
                             [IS_LAST] = point->is_last};
    brine_bucket *bucket =
        &state->particles.buckets[brine_tiles_find(&state->tiles, place_of(self, point, values))];
    for (int axis = 0; axis < 3; axis++) {
        values[BRINE_VELOCITY + axis] = point->velocity[axis];
        values[NORMAL + axis] = point->normal[axis];
        values[WAVEVECTOR + axis] = point->direction[axis] * point->wavenumber;
    }
    if (!brine_bucket_add(&state->particles, bucket, values, id))
        return false;
    for (size_t column = BRINE_VELOCITY; column < COLUMNS; column++)
        brine_column(bucket, column)[bucket->count - 1] = values[column];
    return true;
}

static bool lay_tiles(fronts *self, brine_error *error) {
    brine_places wanted = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < self->points.count; i++) {
        brine_coordinate place = place_of(self, &self->points.items[i], (float[3]){0});
        if (!wanted.count || memcmp(&place, &wanted.items[wanted.count - 1], sizeof place) != 0)
            ok = BRINE_PUSH(wanted, place) || brine_fail_memory(error);
    }
    ok = ok && brine_state_retile(&self->solver.state, &wanted, error);
    free(wanted.items);
    return ok;
}

static bool finish(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    size_t curves = 0;
    if (!lay_tiles(self, error))
        return false;
    for (size_t i = 0; i < self->points.count; curves += self->points.items[i++].is_last)
        if (!store_point(self, i, curves))
            return brine_fail_memory(error);
    solver->statistics[0] = (double)self->points.count;
    solver->statistics[1] = (double)curves;
    solver->statistics[2] = solver->state.numbers[FRONTS_LEAST];
    return true;
}

/* ---- Stepping ---- */

static bool open_inputs(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    double earlier = brine_solver_earlier(solver);
    self->lag = solver->time - earlier;
    /* The earlier velocity comes first, to share what the present one has yet to let go of. */
    for (size_t input = FRONTS_INPUTS; input-- > 0;)
        if ((input != FRONTS_INITIAL || solver->substep == 0) &&
            !brine_solver_open_at(solver, input, input == FRONTS_EARLIER ? earlier : solver->time,
                                  error))
            return false;
    return solver->substep != 1 || load(self, error);
}

static bool begin(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    solver->state.numbers[FRONTS_LEAST] = self->options->least_steepness;
    if (!open_inputs(solver, error) || !brine_fronts_start(solver, error))
        return false;
    bool was_given = self->points.count;
    if (!brine_fronts_resample(solver, error))
        return false;
    if (was_given && !self->points.count)
        brine_solver_warn(solver,
                          "none of 'initial' is left: its curves must lie on the water, run along "
                          "their crests, and be above 'least_steepness'");
    return brine_fronts_ring(solver, error) && brine_fronts_resample(solver, error);
}

static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    *longest = brine_min(ACCURATE_CHANGE / solver->state.numbers[FRONTS_STRAIN], FRONTS_SEASON);
    return true;
}

/* Within a frame, the curves are held in order in `points`, and not as particles. */
static const brine_phase phases[] = {
    {"start", begin, .writes = "least_steepness", .when = BRINE_STARTING},
    {"inputs", open_inputs, .writes = "particles"},
    {"move", brine_fronts_transport, .writes = "strain"},
    {"raise", brine_fronts_raise, .timer = "emit"},
    {"ring", brine_fronts_ring, .timer = "emit"},
    {"resample", brine_fronts_resample, .writes = "least_steepness"},
    {"store", finish, .writes = "particles", .when = BRINE_FINISHING},
    {0},
};

const brine_solver_type brine_fronts_solver = {
    BRINE_SOLVER(fronts),
    .name = "wave_curves",
    .version = 2,
    .flags = BRINE_COMPACT_POINTS,
    .gradient_inputs = 1 << FRONTS_WATER,
    .configure = configure,
    .state = quantities,
    .phases = phases,
    .statistics = (const char *const[]){"points", "curves", "least_steepness", NULL},
    .pace = pace,
    .release = release,
};
