/* Whitewater as a kind of solver: its state, its pace, its budget and the order of its phases. */
#include "nodes/whitewater/whitewater.h"

#define SOUND 0.04   /* m/s in foam, at a stiffness and a length scale of 1 */
#define PACKED 0.85F /* the crowding at which its pressure starts */
#define RECOVERY 0.1 /* 1/s: how fast emission returns once there is room in the budget */

BRINE_DISPATCHED(bool, whitewater_has_bubbles, (const brine_solver *solver, size_t tile),
                 (solver, tile), solver->state.tiles.isa) {
    const brine_bucket *bucket = &solver->state.particles.buckets[tile];
    vint found = {0};
    BRINE_EACH_VECTOR (i, bucket->count)
        found |=
            vwithin(i, bucket->count) & (vload(brine_column(bucket, WHITEWATER_IS_FOAM) + i) == 0);
    return vany(found);
}

static bool configure(brine_solver *solver, brine_error *error) {
    whitewater *self = (whitewater *)solver;
    const whitewater_parameters *options = self->options = solver->parameters;
    self->scale = options->feature_size / WHITEWATER_CLOSE_UP;
    self->sizes[0] = self->sizes[1] = (brine_power_law){options->exponent, options->size_ratio};
    self->sizes[1].ratio = brine_min(options->size_ratio, WHITEWATER_LARGEST_FOAM);
    self->perturbation = (brine_perturbation){solver,
                                              WHITEWATER_WATER,
                                              WHITEWATER_COLLIDER,
                                              WHITEWATER_VELOCITY,
                                              .fading = options->guiding,
                                              .still = 0.005F,
                                              .fastest = 1e3F,
                                              .is_source = whitewater_has_bubbles};
    solver->widest = solver->state.voxel = options->voxel;
    solver->features = !options->two_way ? 0
                       : solver->leader  ? WHITEWATER_LIFTS
                                         : WHITEWATER_PERTURBS;
    return true;
}

static const brine_quantity state[] = {
    BRINE_PERTURBATION_STATE(whitewater, perturbation, WHITEWATER_PERTURBS, "stirring"),
    {BRINE_GRID(whitewater, perturbation.push, BRINE_CENTRE), .needs = WHITEWATER_LIFTS,
     .live = "lift:vec3", .to_si = brine_per_substep},
    {BRINE_GRID(whitewater, wanted, BRINE_CENTRE), .lifetime = BRINE_PHASES},
    {BRINE_ATTRIBUTE("radius", WHITEWATER_RADIUS, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("age", WHITEWATER_AGE, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("is_foam", WHITEWATER_IS_FOAM, 1)},
    {BRINE_ATTRIBUTE("wear", WHITEWATER_WEAR, 1), .codec = BRINE_HALVES},
    {BRINE_ATTRIBUTE("crowding", WHITEWATER_CROWDING, 1), .codec = BRINE_HALVES},
    {BRINE_COLUMNS("flow", WHITEWATER_FLOW, 3)},
    {BRINE_ATTRIBUTE("travel", WHITEWATER_TRAVEL, 3), .codec = BRINE_HALVES},
    {BRINE_NUMBERS_AT("thinned", WHITEWATER_THINNED, 1)},
    {0},
};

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
    double count = brine_solver_particle_count(solver);
    if (count <= budget) {
        *thinned = brine_max(0, 1 - (1 - *thinned) * exp(RECOVERY * solver->step));
        return true;
    }
    double kept = brine_max(budget - 5 * sqrt(budget), budget / 2) / count;
    brine_each_tile(&state->tiles, thin_tile, &(thinning){self, (float)kept});
    *thinned = 1 - (1 - *thinned) * kept;
    brine_solver_warn(solver,
                      "frame %d has reached the 'budget' of %d particles, and is thinned: raise "
                      "that or 'feature_size'",
                      solver->frame, self->options->budget);
    return true;
}

/* ---- Phases ---- */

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

static bool open_inputs(brine_solver *solver, brine_error *error) {
    return brine_open_inputs(solver, error) &&
           brine_solver_open_solid(solver, WHITEWATER_SOLID, true, error);
}

static bool press_foam(brine_solver *solver, brine_error *error) {
    const whitewater *self = (const whitewater *)solver;
    const whitewater_parameters *options = self->options;
    return brine_sph_press(&(brine_sph){solver, 2, WHITEWATER_RADIUS, WHITEWATER_IS_FOAM,
                                        WHITEWATER_CROWDING, 0, options->feature_size, PACKED,
                                        squared_sound(self), options->cohesion,
                                        options->mutual_drag},
                           error);
}

static bool advect_perturbation(brine_solver *solver, brine_error *error) {
    return brine_perturbation_advect(&((whitewater *)solver)->perturbation, error);
}

static bool project_perturbation(brine_solver *solver, brine_error *error) {
    return brine_perturbation_project(&((whitewater *)solver)->perturbation,
                                      &solver->statistics[WHITEWATER_ITERATIONS], error);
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

BRINE_PHASE(whitewater_finish) {
    whitewater *self = (whitewater *)solver;
    for (int i = 0; i < WHITEWATER_ITERATIONS; i++)
        solver->statistics[i] =
            brine_reduce_tiles(&solver->state.tiles, BRINE_SUM, measure_tile, &(measure){self, i});
    return true;
}

/* clang-format off */
static const brine_phase phases[] = {
    {"inputs", open_inputs, .when = BRINE_ALWAYS},
    {"foam", press_foam, .writes = "particles"},
    {"move", whitewater_move,
     .reads = "perturbation.velocity", .writes = "particles perturbation.push"},
    {"emit", whitewater_emit, .when = BRINE_ALWAYS,
     .reads = "perturbation.velocity perturbation.push thinned", .writes = "particles wanted",
     .exchanges = "perturbation.push"},
    {"budget", keep_budget, .when = BRINE_ALWAYS, .timer = "emit", .writes = "particles thinned"},
    BRINE_PERTURBATION_PHASES(perturbation, WHITEWATER_PERTURBS, "stir",
                              advect_perturbation, project_perturbation),
    {"statistics", whitewater_finish, .when = BRINE_FINISHING, .reads = "particles"},
    {0},
};
/* clang-format on */

/* The leader takes in its next substep all that the bubbles gave in their last. */
static const brine_node *lift(brine_builder *builder, const brine_node *simulation) {
    const whitewater_parameters *options = brine_simulation_of(simulation)->parameters;
    return options->two_way ? brine_make_live(builder, "lift:vec3") : NULL;
}

BRINE_ONCE brine_solver_type whitewater_solver = {
    BRINE_SOLVER(whitewater),
    .name = "whitewater",
    .version = 4,
    .flags = BRINE_DISTRIBUTED | BRINE_COMPACT_POINTS,
    .gradient_inputs = 1 << WHITEWATER_SURFACE | 1 << WHITEWATER_COLLIDER,
    .configure = configure,
    .state = state,
    .phases = phases,
    .statistics = (const char *const[]){"bubbles", "foam", "air_volume", "foam_area",
                                        "stirring_iterations", NULL},
    .pace = pace,
    .coupling = {.add_force = lift, .output = whitewater_output},
};
