/* Curves that the flow raises where it squeezes the surface. Seeds fall on the water at random, and
 * take in proportion to the squeeze, unless there are ripples enough. Each faces the way that is
 * squeezed most, and grows to both sides for as long as the squeeze lasts. */
#include "nodes/wave_curves/fronts.h"

#include "engine/base/power_law.h"

#define STRONGEST 1.0F /* 1/s: more squeeze than this, beyond the threshold, raises no more */
#define SOWING 30      /* times a second that the seeds would give all the layers, if all took */
#define PATCH 4        /* voxels across which the ripples that are there are counted */
#define LENGTH 24      /* wavelengths, at most */
#define MOST_TURN 0.3F /* radians from one point to the next */
#define STRIDE 1.5F    /* wavelengths, likewise */

enum {
    ARM = (int)(LENGTH / (2 * STRIDE)), /* points on each side of a seed */
    POINTS = 2 * ARM + 1
};

/* ---- The squeeze. Until a curve is done, `growth` holds that and `strain` the turn toward it.
 * ---- */

static bool measure_squeeze(const front_run *run) {
    front_flow flow;
    float emission[BRINE_CELLS];
    if (!brine_fronts_land(run) || !brine_fronts_sample_flow(run, &flow) ||
        !brine_probe_floats(&run->probe, FRONTS_EMISSION, flow.samples, emission))
        return false;
    for (size_t i = 0; i < run->count; i++) {
        front_point *point = &run->points[i];
        float ahead = brine_front_shear(point, &flow, i, 0, 0);
        float aside = brine_front_shear(point, &flow, i, 1, 1);
        float skew =
            brine_front_shear(point, &flow, i, 0, 1) + brine_front_shear(point, &flow, i, 1, 0);
        float squeeze = (hypotf(ahead - aside, skew) - ahead - aside) / 2;
        point->strain = atan2f(-skew, aside - ahead) / 2;
        point->growth =
            (float)(brine_clamp((squeeze - run->self->options->threshold) / STRONGEST, 0, 1) *
                    brine_max(emission[i], 0));
        for (int axis = 0; axis < 3; axis++)
            point->velocity[axis] = flow.velocity[0][axis][i];
    }
    return true;
}

/* ---- Sowing ---- */

/* How many seasons have begun before a time. */
static int32_t season_at(double time) {
    return (int32_t)ceil(time / FRONTS_SEASON - 1e-6);
}

/* Those within a voxel of the surface land, which gives it an even number. As many of each octave
 * of wavelengths are sown as cover the same area. Until they take, `phase` holds a random share. */
static bool sow(fronts *self, const brine_places *places, front_points *seeds) {
    const fronts_parameters *options = self->options;
    double voxel = self->solver.state.voxel;
    brine_power_law law = {3, options->max_wavelength / options->min_wavelength};
    double area =
        LENGTH * options->crests * pow(options->min_wavelength, 2) * brine_power_moment(&law, 2);
    double each = options->layers * SOWING * FRONTS_SEASON * 4 * pow(8 * voxel, 2) / area;
    if (each * (double)places->count > 4.0 * options->budget) {
        each = 4.0 * options->budget / (double)places->count;
        brine_fronts_warn_of_budget(self);
    }
    for (const brine_coordinate *place = places->items; place < places->items + places->count;
         place++) {
        int32_t parts[] = {season_at(self->solver.time) + 1, options->seed, place->x, place->y,
                           place->z};
        uint64_t seed = brine_key_add((brine_key){{0}}, parts, sizeof parts).words[0];
        for (uint64_t i = 1; (double)i <= each + brine_random_share(seed, 0); i++) {
            uint64_t id = brine_random_bits(seed, i);
            front_point point = front_point_of(
                self, options->min_wavelength * brine_power_size(&law, brine_random_share(3, id)),
                (float)(2 * BRINE_PI) * brine_random_share(4, id));
            for (size_t axis = 0; axis < 3; axis++)
                point.position[axis] =
                    8 * voxel * (parts[2 + axis] + (double)brine_random_share(axis, id));
            point.phase = brine_random_share(5, id);
            point.radius = (float)voxel;
            if (!BRINE_PUSH(*seeds, point))
                return false;
        }
    }
    return true;
}

static brine_coordinate patch_of(const fronts *self, const front_point *point) {
    double size = PATCH * self->solver.state.voxel;
    return (brine_coordinate){
        (int32_t)floor(brine_clamp(point->position[0] / size, -0x1p30, 0x1p30)), 0,
        (int32_t)floor(brine_clamp(point->position[2] / size, -0x1p30, 0x1p30))};
}

/* In thousandths of a layer of the full steepness, for the patches that have seeds; from 1. */
static bool count_layers(const fronts *self, const front_points *seeds, brine_lattice *layers) {
    double patch = pow(PATCH * self->solver.state.voxel, 2),
           full = pow(self->options->steepness, 2);
    bool ok = brine_lattice_start(layers);
    for (size_t i = 0; ok && i < seeds->count; i++)
        ok = brine_lattice_set(layers, patch_of(self, &seeds->items[i]), 1);
    for (size_t i = 0; ok && i < self->points.count; i++) {
        const front_point *point = &self->points.items[i];
        brine_coordinate place = patch_of(self, point);
        uint32_t held = brine_lattice_get(layers, place);
        if (!held || point->is_last || !front_is_alive(point))
            continue;
        double area = brine_min(2 * point->radius * front_distance(point, point + 1), patch);
        ok = brine_lattice_set(
            layers, place,
            (uint32_t)brine_min(held + 1000 * area / patch * front_promise(point) / full, 1e9));
    }
    return ok;
}

static void keep_squeezed(front_points *seeds) {
    size_t kept = 0;
    for (size_t i = 0; i < seeds->count; i++)
        if (front_is_alive(&seeds->items[i]) && seeds->items[i].phase < seeds->items[i].growth)
            seeds->items[kept++] = seeds->items[i];
    seeds->count = kept;
}

static bool keep_those_that_take(fronts *self, front_points *seeds) {
    brine_lattice layers = {0};
    size_t kept = 0;
    keep_squeezed(seeds);
    bool ok = count_layers(self, seeds, &layers);
    double share = self->options->budget / (2.0 * POINTS * (double)seeds->count);
    if (share < 1)
        brine_fronts_warn_of_budget(self);
    for (size_t i = 0; ok && i < seeds->count; i++) {
        front_point seed = seeds->items[i];
        double room = seed.growth - brine_lattice_get(&layers, patch_of(self, &seed)) /
                                        (500 * self->options->layers);
        if (!(seed.phase < room * brine_min(share, 1)))
            continue;
        front_turn(&seed, seed.strain);
        seed.strain = 0;
        seed.phase = front_wrap(1e4F * seed.phase);
        seed.radius = (float)self->options->crests * front_wavelength(&seed) / 2;
        seeds->items[kept++] = seed;
    }
    seeds->count = kept;
    brine_lattice_release(&layers);
    return ok;
}

/* A squeeze raises waves both ways, but those that run into a collider would come back out. */
static bool face_open_water(const front_run *run) {
    brine_samples samples = {run->count};
    float clearances[2][BRINE_CELLS];
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < run->count; i++)
            for (int axis = 0; axis < 3; axis++)
                samples.at[axis][i] =
                    run->points[i].position[axis] +
                    (float)side * run->points[i].radius * run->points[i].direction[axis];
        if (!brine_probe_floats(&run->probe, FRONTS_COLLIDER, &samples, clearances[side]))
            return false;
    }
    for (size_t i = 0; i < run->count; i++)
        if (clearances[1][i] < clearances[0][i] && clearances[0][i] < 4 * run->points[i].radius)
            front_turn(&run->points[i], (float)BRINE_PI);
    return true;
}

/* ---- Growing ---- */

/* It steps along the mean of its old tangent and its new, and so stays on one crest. */
static void step_aside(front_point *tip, float side) {
    float turn = (float)brine_clamp(tip->strain, -MOST_TURN, MOST_TURN), tangent[3];
    front_turn(tip, turn / 2);
    front_tangent(tip, tangent);
    for (int axis = 0; axis < 3; axis++)
        tip->position[axis] += side * STRIDE * front_wavelength(tip) * tangent[axis];
    front_turn(tip, turn / 2);
}

static bool grow_arms(fronts *self, const front_points *seeds, front_point *curves, int side,
                      brine_error *error) {
    front_points *tips = &self->spare;
    if (!BRINE_RESERVE(*tips, seeds->count))
        return brine_fail_memory(error);
    memcpy(tips->items, seeds->items, seeds->count * sizeof *tips->items);
    for (int step = 1; step <= ARM; step++) {
        for (size_t i = 0; i < seeds->count; i++)
            step_aside(&tips->items[i], (float)side);
        if (!brine_fronts_each_run(self, tips->items, seeds->count, measure_squeeze, error))
            return false;
        for (size_t i = 0; i < seeds->count; i++) {
            front_point *tip = &tips->items[i];
            curves[i * POINTS + (size_t)(ARM + side * step)] = *tip;
            tip->action = tip->growth > 0 ? tip->action : -1;
        }
    }
    return true;
}

/* Its energy tapers to nothing at the ends. */
static void finish_curve(const fronts *self, front_point *curve) {
    float full = (float)pow(self->options->steepness, 2) / FRONT_GROWING;
    for (int i = 0; i < POINTS; i++) {
        float taper = sinf((float)BRINE_PI * ((float)i + 0.5F) / POINTS);
        curve[i].growth *= full * taper * taper;
        curve[i].is_last = i == POINTS - 1;
    }
}

static bool grow(fronts *self, const front_points *seeds, brine_error *error) {
    if (!BRINE_RESERVE(self->points, self->points.count + seeds->count * POINTS))
        return brine_fail_memory(error);
    front_point *curves = self->points.items + self->points.count;
    if (!grow_arms(self, seeds, curves, -1, error) || !grow_arms(self, seeds, curves, 1, error))
        return false;
    for (size_t i = 0; i < seeds->count; i++) {
        curves[i * POINTS + ARM] = seeds->items[i];
        finish_curve(self, curves + i * POINTS);
    }
    self->points.count += seeds->count * POINTS;
    return true;
}

/* Once in a season. */
bool brine_fronts_raise(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    const brine_node *emission = brine_solver_node(solver, FRONTS_EMISSION);
    if (season_at(solver->time) == season_at(solver->time - solver->step) ||
        brine_solver_node(solver, FRONTS_VELOCITY)->uniform ||
        (emission->uniform && emission->value[0] <= 0))
        return true;
    brine_places places = {0};
    front_points seeds = {0};
    brine_source source = {
        solver, FRONTS_EMISSION, FRONTS_WATER, true,
        "the flow could raise ripples anywhere, without end: give a 'region', or "
        "set 'emission' to 0"};
    bool ok = brine_search_source(&source, &places, error) &&
              (sow(self, &places, &seeds) || brine_fail_memory(error)) &&
              brine_fronts_each_run(self, seeds.items, seeds.count, measure_squeeze, error) &&
              (keep_those_that_take(self, &seeds) || brine_fail_memory(error)) &&
              brine_fronts_each_run(self, seeds.items, seeds.count, face_open_water, error) &&
              (!seeds.count || grow(self, &seeds, error));
    free(places.items);
    free(seeds.items);
    return ok;
}
