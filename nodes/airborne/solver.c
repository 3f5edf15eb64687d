/* The airborne states as a kind of solver: its state, its budget, its accounts and the order of its
 * phases. */
#include "nodes/airborne/airborne.h"

#include "engine/base/error.h"
#include "engine/base/random.h"
#include "engine/geometry/geometry.h"
#include "engine/solve/balance.h"
#include "nodes/liquid/liquid.h"

#define HEALING 0.15 /* seconds for which the bulk stays rough where it has shed */
#define CALMING 0.5  /* 1/s: the rate at which the air returns to the wind */

enum {
    COUNT, /* the statistics of spray, and then of mist */
    VOLUME,
    MOMENTUM,
    EACH_STATE = MOMENTUM + 3,
    LOST = 2 * EACH_STATE,
    AIR_SPEED,
    AIR_ITERATIONS
};

/* A few drops move the air too little to need the tiles around them. */
static bool stirs_air(const brine_solver *solver, size_t tile) {
    return solver->state.particles.buckets[tile].count >= 64;
}

static bool declare(brine_solver *solver, brine_error *error) {
    static const char *const attributes[] = {"radius", "age", "is_spray", "crowding", "neighbours"};
    airborne *self = (airborne *)solver;
    brine_state *state = &solver->state;
    self->options = solver->parameters;
    state->voxel = self->options->voxel;
    solver->inputs[AIRBORNE_COLLIDER].has_gradient = true;
    self->air = (brine_stirring){
        solver, AIRBORNE_WATER, AIRBORNE_COLLIDER, AIRBORNE_WIND, AIRBORNE_MOTION,
        true,   CALMING,        .still = 0.5F,     .fastest = 50, .is_source = stirs_air};
    if (self->options->has_air && self->options->air.two_way)
        BRINE_ISA(brine_stirring_declare)(&self->air);
    brine_state_add_quantities(state, &self->shedding, 1, 0, BRINE_STORED);
    brine_state_add_quantities(state, self->kick, solver->leader ? 3 : 0, 0, BRINE_STORED);
    for (size_t i = 0; i < BRINE_COUNT_OF(attributes); i++)
        if (!brine_state_add_attribute(state, attributes[i], 1, error))
            return false;
    state->particles.width = AIRBORNE_COLUMNS;
    self->pools = solver->leader && brine_solver_node(solver->leader, LIQUID_GUIDE)->uniform;
    return true;
}

/* ---- Accounts ---- */

typedef struct measure {
    const airborne *self;
    int statistic;
} measure;

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const brine_bucket *bucket = &job->self->solver.state.particles.buckets[tile];
    int part = job->statistic % EACH_STATE;
    double sum = 0;
    BRINE_EACH_VECTOR (i, bucket->count) {
        vint is_spray = vload(brine_column(bucket, AIRBORNE_IS_SPRAY) + i) > 0;
        vfloat radius = vload(brine_column(bucket, AIRBORNE_RADIUS) + i);
        vfloat value =
            part == COUNT ? vsplat(1) : (float)airborne_volume(1) * radius * radius * radius;
        if (part >= MOMENTUM)
            value *= (float)job->self->options->density *
                     vload(brine_column(bucket, (size_t)(BRINE_VELOCITY + part - MOMENTUM)) + i);
        sum += vsum(
            vwhere(vwithin(i, bucket->count) & (job->statistic < EACH_STATE ? is_spray : ~is_spray),
                   value));
    }
    return sum;
}

static double total(const airborne *self, int statistic) {
    return brine_reduce_tiles(&self->solver.state.tiles, BRINE_SUM, measure_tile,
                              &(measure){self, statistic});
}

static double volume_aloft(const airborne *self) {
    return total(self, VOLUME) + total(self, EACH_STATE + VOLUME);
}

/* Splits make fewer pieces from half of the budget on. */
static void keep_budget(airborne *self) {
    const brine_state *state = &self->solver.state;
    double count =
        brine_team_total(state->tiles.team, BRINE_SUM,
                         (double)brine_particles_count(&state->particles, &state->tiles));
    self->thrift = brine_clamp(2 - 2 * count / self->options->spray.budget, 0, 1);
    if (self->thrift == 1 || self->has_warned)
        return;
    brine_error note;
    brine_fail(
        &note,
        "frame %d has over half of the 'budget' of %d drops, so they split into fewer pieces",
        self->solver.frame, self->options->spray.budget);
    brine_solver_warn(&self->solver, note.message);
    self->has_warned = true;
}

/* ---- Phases ---- */

static bool prepare(brine_solver *solver, brine_error *error) {
    airborne *self = (airborne *)solver;
    double earlier = solver->leader ? solver->time : brine_solver_earlier(solver);
    self->lag = solver->time - earlier;
    keep_budget(self);
    for (size_t input = 0; input < AIRBORNE_INPUTS; input++) {
        bool is_initial =
            input == AIRBORNE_SPRAY + SPRAY_INITIAL || input == AIRBORNE_MIST + MIST_INITIAL;
        if ((!is_initial || solver->substep == 0) &&
            !brine_solver_open_at(solver, input, input == AIRBORNE_EARLIER ? earlier : solver->time,
                                  error))
            return false;
    }
    return true;
}

static bool settle(airborne *self, brine_places *wanted, brine_error *error) {
    brine_state *state = &self->solver.state;
    bool ok = airborne_bulk_of(self)->want(self, wanted, error);
    if (ok && self->solver.substep == 0 && !self->solver.leader)
        ok = brine_tiles_divide(state->tiles.team, wanted) || brine_fail_memory(error);
    if (ok && self->air.room)
        ok = (BRINE_ISA(brine_stirring_want)(&self->air, wanted) &&
              BRINE_ISA(brine_want_pushed)(&state->tiles, self->air.push, wanted)) ||
             brine_fail_memory(error);
    ok = ok && brine_state_settle(state, wanted, error);
    free(wanted->items);
    return ok;
}

static bool move(brine_solver *solver, brine_error *error) {
    airborne *self = (airborne *)solver;
    double before = volume_aloft(self);
    if (!AIRBORNE(fly)(solver, error))
        return false;
    solver->state.numbers[AIRBORNE_LOST] += before - volume_aloft(self);
    return settle(self, &(brine_places){0}, error);
}

static bool shed_tile(void *user, size_t tile, int worker, brine_error *error) {
    const airborne *self = user;
    brine_probe probe = {user, tile, worker, error};
    size_t first = airborne_bucket(&probe)->count;
    float *shedding = brine_cells_of(self->shedding, tile),
          kept = expf((float)(-self->solver.step / HEALING));
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(shedding + i, vwhere(vload(shedding + i) > 0.01F, kept * vload(shedding + i)));
    return !self->options->has_spray || self->thrift == 0 ||
           (airborne_bulk_of(self)->shed(&probe) && AIRBORNE(leave_colliders)(&probe, first));
}

static bool exchange(brine_solver *solver, brine_error *error) {
    const airborne *self = (const airborne *)solver;
    double before = volume_aloft(self);
    if (!AIRBORNE(land)(solver, error) ||
        !brine_try_tiles(&solver->state.tiles, shed_tile, solver, error))
        return false;
    for (int axis = 0; self->kick[0] && axis < 3; axis++)
        brine_tiles_share(&solver->state.tiles, self->kick[axis]);
    if (airborne_bulk_of(self)->account)
        airborne_bulk_of(self)->account(self, before - volume_aloft(self));
    return true;
}

static bool stir(brine_solver *solver, brine_error *error) {
    airborne *self = (airborne *)solver;
    return !self->air.room ||
           BRINE_ISA(brine_stirring_step)(&self->air, &solver->statistics[AIR_ITERATIONS], error);
}

/* ---- The first frame ---- */

/* With `wanted`, it lists their tiles; and without, it adds them to those that this rank owns. */
static bool take_initial(brine_solver *solver, bool is_spray, brine_places *wanted,
                         brine_error *error) {
    size_t input = is_spray ? AIRBORNE_SPRAY + SPRAY_INITIAL : AIRBORNE_MIST + MIST_INITIAL;
    const brine_tiles *tiles = &solver->state.tiles;
    if (brine_solver_node(solver, input)->uniform)
        return true;
    const brine_geometry *points = brine_solver_geometry(solver, input);
    const brine_attribute *velocity = brine_geometry_find_sized(points, "velocity", 3);
    const brine_attribute *radii = brine_geometry_require(points, "radius", 1, error);
    for (size_t i = 0; radii && i < points->point_count; i++) {
        airborne_drop drop = {.radius = brine_attribute_get(radii, 0, i), .seed = 2 * i + is_spray};
        int32_t place[3];
        brine_point_position(points, i, drop.position);
        for (int axis = 0; axis < 3; axis++) {
            drop.velocity[axis] = velocity ? (float)brine_attribute_get(velocity, axis, i) : 0;
            place[axis] = (int32_t)floor(brine_clamp(drop.position[axis] / solver->state.voxel,
                                                     -BRINE_VOXEL_LIMIT, BRINE_VOXEL_LIMIT) /
                                         8);
        }
        if (!(drop.radius > 0 && drop.radius <= solver->state.voxel))
            return brine_fail(error,
                              "a drop of 'initial' has a radius of %g m, which must be above 0 and "
                              "a voxel at most",
                              drop.radius);
        brine_coordinate at = {place[0], place[1], place[2]};
        if (wanted && !BRINE_PUSH(*wanted, at))
            return brine_fail_memory(error);
        size_t tile = wanted ? 0 : brine_tiles_find(tiles, at);
        if (tile && tile >= tiles->first && tile < tiles->end &&
            !AIRBORNE(add)(&(brine_probe){solver, tile, 0, error}, &drop, is_spray))
            return false;
    }
    return radii;
}

static bool begin(brine_solver *solver, brine_error *error) {
    brine_places wanted = {0};
    if (prepare(solver, error) && take_initial(solver, true, &wanted, error) &&
        take_initial(solver, false, &wanted, error))
        return settle((airborne *)solver, &wanted, error) &&
               take_initial(solver, true, NULL, error) && take_initial(solver, false, NULL, error);
    free(wanted.items);
    return false;
}

/* ---- Results ---- */

static double fastest_air(void *user, size_t tile) {
    const airborne *self = user;
    vfloat most = {0};
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            most = vmax(most, vabs(vload(brine_cells_of(self->air.change[axis], tile) + i)));
    return vlargest(most);
}

static bool finish(brine_solver *solver, brine_error *error) {
    airborne *self = (airborne *)solver;
    for (int i = 0; i < LOST; i++)
        solver->statistics[i] = total(self, i);
    solver->statistics[LOST] = solver->state.numbers[AIRBORNE_LOST];
    solver->exports[0] = (brine_export){"shedding", {self->shedding}};
    solver->export_count = 1;
    if (self->air.room) {
        solver->statistics[AIR_SPEED] =
            brine_reduce_tiles(&solver->state.tiles, BRINE_MOST, fastest_air, self);
        solver->exports[solver->export_count++] =
            BRINE_ISA(brine_stirring_export)(&self->air, "gusts");
    }
    return true;
}

static bool read_state(const brine_solver *solver, const char *name, brine_reading *reading) {
    const airborne *self = (const airborne *)solver;
    if (strcmp(name, "kick:vec3") != 0 || !solver->leader)
        return false;
    *reading = (brine_reading){self->kick, false, solver->step > 0 ? 1 / (float)solver->step : 0};
    return true;
}

static bool invite(const brine_solver *solver, brine_places *wanted) {
    const brine_state *state = &solver->state;
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        vint rests = {0};
        BRINE_EACH_VECTOR (i, bucket->count)
            rests |=
                vwithin(i, bucket->count) & (vload(brine_column(bucket, AIRBORNE_RESTS) + i) > 0);
        if (vany(rests) && !BRINE_PUSH(*wanted, state->tiles.places[tile]))
            return false;
    }
    return true;
}

const brine_solver_type AIRBORNE(solver) = {
    .name = "airborne",
    .version = 1,
    .size = sizeof(airborne),
    .is_distributed = true,
    .exports_particles = true,
    .statistics = (const char *const[]){"spray", "spray_volume", "spray_momentum_x",
                                        "spray_momentum_y", "spray_momentum_z", "mist",
                                        "mist_volume", "mist_momentum_x", "mist_momentum_y",
                                        "mist_momentum_z", "lost_volume", "air_speed",
                                        "air_iterations", NULL},
    .declare = declare,
    .begin = begin,
    .components = (const brine_component[]){{"inputs", prepare},
                                            {"spray", AIRBORNE(press_spray)},
                                            {"transitions", AIRBORNE(atomise)},
                                            {"drag", AIRBORNE(drag)},
                                            {"collisions", AIRBORNE(collide)},
                                            {"flight", move},
                                            {"transitions", exchange},
                                            {"air", stir},
                                            {0}},
    .finish = finish,
    .read = read_state,
    .invite = invite,
};
