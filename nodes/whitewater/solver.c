/* Whitewater as a kind of solver: its state, its pace, its budget and the order of its phases. */
#include "nodes/whitewater/whitewater.h"

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/solve/sph.h"

#define SOUND 0.04   /* m/s in foam, at a stiffness and a length scale of 1 */
#define PACKED 0.85F /* the crowding at which its pressure starts */
#define RECOVERY 0.1 /* 1/s: how fast emission returns once there is room in the budget */

static bool has_bubbles(const brine_solver *solver, size_t tile) {
    const brine_bucket *bucket = &solver->state.particles.buckets[tile];
    vint found = {0};
    BRINE_EACH_VECTOR (i, bucket->count)
        found |=
            vwithin(i, bucket->count) & (vload(brine_column(bucket, WHITEWATER_IS_FOAM) + i) == 0);
    return vany(found);
}

static bool declare(brine_solver *solver, brine_error *error) {
    static const char *const attributes[] = {"radius", "age", "is_foam", "wear", "crowding"};
    whitewater *self = (whitewater *)solver;
    const whitewater_parameters *options = self->options = solver->parameters;
    brine_state *state = &solver->state;
    self->scale = options->feature_size / WHITEWATER_CLOSE_UP;
    self->sizes[0] = self->sizes[1] = (brine_power_law){options->exponent, options->size_ratio};
    self->sizes[1].ratio = brine_min(options->size_ratio, WHITEWATER_LARGEST_FOAM);
    state->voxel = options->voxel;
    solver->inputs[WHITEWATER_SURFACE].has_gradient = true;
    solver->inputs[WHITEWATER_COLLIDER].has_gradient = true;
    brine_state_add_quantities(state, self->wanted, 2, 0, BRINE_SCRATCH);
    self->stirring = (brine_stirring){solver,
                                      WHITEWATER_WATER,
                                      WHITEWATER_COLLIDER,
                                      WHITEWATER_VELOCITY,
                                      .fading = options->guiding,
                                      .still = 0.005F,
                                      .fastest = 1e3F,
                                      .is_source = has_bubbles};
    if (options->two_way && solver->leader)
        brine_state_add_quantities(state, self->stirring.push, 3, 0, BRINE_STORED);
    else if (options->two_way)
        BRINE_ISA(brine_stirring_declare)(&self->stirring);
    for (size_t i = 0; i < BRINE_COUNT_OF(attributes); i++)
        if (!brine_state_add_attribute(state, attributes[i], 1, error))
            return false;
    state->particles.width = WHITEWATER_COLUMNS;
    return true;
}

static bool open_inputs(brine_solver *solver, brine_error *error) {
    for (size_t input = 0; input < WHITEWATER_INPUTS; input++)
        if (!brine_solver_open(solver, input, NULL, NULL, error))
            return false;
    return true;
}

/* ---- The budget. Old and new are thinned alike, so that the whole only gets fainter. ---- */

typedef struct thinning {
    whitewater *self;
    float kept;
} thinning;

static void thin_tile(void *user, size_t tile) {
    const thinning *job = user;
    brine_bucket *bucket = whitewater_bucket(job->self, tile);
    uint64_t seed = brine_solver_seed(&job->self->solver, tile);
    for (size_t i = bucket->count; i-- > 0;)
        if (brine_random_share(seed, brine_particle_id(bucket, i)) >= job->kept)
            brine_bucket_remove(&job->self->solver.state.particles, bucket, i);
}

static bool keep_budget(brine_solver *solver, brine_error *error) {
    whitewater *self = (whitewater *)solver;
    brine_state *state = &solver->state;
    double budget = self->options->budget, *thinned = &state->numbers[WHITEWATER_THINNED];
    double count =
        brine_team_total(state->tiles.team, BRINE_SUM,
                         (double)brine_particles_count(&state->particles, &state->tiles));
    if (count <= budget) {
        *thinned = brine_max(0, 1 - (1 - *thinned) * exp(RECOVERY * solver->step));
        return true;
    }
    double kept = brine_max(budget - 5 * sqrt(budget), budget / 2) / count;
    brine_each_tile(&state->tiles, thin_tile, &(thinning){self, (float)kept});
    *thinned = 1 - (1 - *thinned) * kept;
    brine_error note;
    brine_fail(&note,
               "frame %d has reached the 'budget' of %d particles, and is thinned: raise that or "
               "'feature_size'",
               solver->frame, self->options->budget);
    if (!self->has_warned)
        brine_solver_warn(solver, note.message);
    self->has_warned = true;
    return true;
}

/* ---- Frames ---- */

static bool begin(brine_solver *solver, brine_error *error) {
    return open_inputs(solver, error) && WHITEWATER(emit)(solver, error) &&
           keep_budget(solver, error);
}

/* The stiffness rises with the length scale and cohesion stays, so their balance is kept. */
static double squared_sound(const whitewater *self) {
    return SOUND * SOUND * self->options->stiffness * self->scale;
}

static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    const whitewater *self = (const whitewater *)solver;
    double radius = self->options->feature_size;
    *longest = 0.9 / sqrt(0.64 * squared_sound(self) / (radius * radius) +
                          1.2 * self->options->cohesion / radius);
    return true;
}

static bool press_foam(brine_solver *solver, brine_error *error) {
    const whitewater *self = (const whitewater *)solver;
    const whitewater_parameters *options = self->options;
    return BRINE_ISA(brine_sph_press)(&(brine_sph){solver, 2, WHITEWATER_RADIUS, WHITEWATER_IS_FOAM,
                                                   WHITEWATER_CROWDING, 0, options->feature_size,
                                                   PACKED, squared_sound(self), options->cohesion,
                                                   options->mutual_drag},
                                      error);
}

static bool stir(brine_solver *solver, brine_error *error) {
    brine_stirring *stirring = &((whitewater *)solver)->stirring;
    if (stirring->room)
        return BRINE_ISA(brine_stirring_step)(stirring, &solver->statistics[WHITEWATER_ITERATIONS],
                                              error);
    for (int axis = 0; stirring->push[0] && axis < 3; axis++)
        brine_tiles_share(&solver->state.tiles, stirring->push[axis]);
    return true;
}

typedef struct measure {
    const whitewater *self;
    int statistic;
} measure;

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const brine_bucket *bucket = whitewater_bucket(job->self, tile);
    bool of_foam =
        job->statistic == WHITEWATER_FOAM_COUNT || job->statistic == WHITEWATER_FOAM_AREA;
    vfloat sum = {0};
    BRINE_EACH_VECTOR (i, bucket->count) {
        vint is_foam = vload(brine_column(bucket, WHITEWATER_IS_FOAM) + i) > 0;
        vfloat radius = vload(brine_column(bucket, WHITEWATER_RADIUS) + i);
        vfloat area = (float)BRINE_PI * radius * radius;
        sum += vwhere(vwithin(i, bucket->count) & (of_foam ? is_foam : ~is_foam),
                      job->statistic < WHITEWATER_AIR_VOLUME ? vsplat(1)
                      : of_foam                              ? area
                                                             : area * radius * (4.0F / 3));
    }
    return vsum(sum);
}

static bool finish(brine_solver *solver, brine_error *error) {
    whitewater *self = (whitewater *)solver;
    for (int i = 0; i < WHITEWATER_ITERATIONS; i++)
        solver->statistics[i] =
            brine_reduce_tiles(&solver->state.tiles, BRINE_SUM, measure_tile, &(measure){self, i});
    solver->export_count = self->stirring.room != NULL;
    if (self->stirring.room)
        solver->exports[0] = BRINE_ISA(brine_stirring_export)(&self->stirring, "stirring");
    return true;
}

/* The leader takes in its next substep all that the bubbles gave in their last. */
static bool read_state(const brine_solver *solver, const char *name, brine_reading *reading) {
    const whitewater *self = (const whitewater *)solver;
    if (strcmp(name, "lift:vec3") != 0 || !solver->leader || !self->options->two_way)
        return false;
    *reading =
        (brine_reading){self->stirring.push, false, solver->step > 0 ? 1 / (float)solver->step : 0};
    return true;
}

const brine_solver_type WHITEWATER(solver) = {
    .name = "whitewater",
    .version = 1,
    .size = sizeof(whitewater),
    .is_distributed = true,
    .exports_particles = true,
    .statistics = (const char *const[]){"bubbles", "foam", "air_volume", "foam_area",
                                        "stirring_iterations", NULL},
    .declare = declare,
    .begin = begin,
    .pace = pace,
    .components = (const brine_component[]){{"inputs", open_inputs},
                                            {"foam", press_foam},
                                            {"move", WHITEWATER(move)},
                                            {"emit", WHITEWATER(emit)},
                                            {"emit", keep_budget},
                                            {"stir", stir},
                                            {0}},
    .finish = finish,
    .read = read_state,
};
