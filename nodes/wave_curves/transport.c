/* Rays through a moving surface, with U its velocity and g the gravity that it feels:
 *
 *     dx/dt = U + the group velocity           dk/dt = -(grad U)^T k - k grad g / (2 omega)
 *
 * A point's action times its share of the stripe's area is constant, but for viscosity. */
#include "nodes/wave_curves/fronts.h"

#define LEAST_UPWARD 0.1F /* of the normal: a liquid's surface runs on along its walls */
#define LEAST_GRAVITY 0.05
#define MOST_GRAVITY 100
#define MOST_CHANGE 0.4 /* of a wavevector in a substep, as a share or in radians */
#define STEEPEST 0.7F

/* ---- Runs ---- */

typedef struct sweep {
    front_run whole;
    front_run_action *act;
} sweep;

static bool try_run(void *user, size_t index, int worker, brine_error *error) {
    const sweep *job = user;
    size_t first = index * BRINE_CELLS, rest = job->whole.count - first;
    return job->act(&(front_run){job->whole.self,
                                 {&job->whole.self->solver, 0, worker, error},
                                 job->whole.points + first,
                                 rest < BRINE_CELLS ? rest : BRINE_CELLS});
}

bool brine_fronts_each_run(const fronts *self, front_point *points, size_t count,
                           front_run_action *act, brine_error *error) {
    return brine_try_all(self->solver.setup.context, (count + BRINE_CELLS - 1) / BRINE_CELLS,
                         try_run, &(sweep){{self, .points = points, .count = count}, act}, error);
}

static void set_spots(const front_run *run, brine_samples *samples) {
    samples->count = run->count;
    for (size_t i = 0; i < run->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            samples->at[axis][i] = run->points[i].position[axis];
        samples->width[i] = front_step(&run->points[i]);
    }
}

bool brine_fronts_land(const front_run *run) {
    brine_samples samples;
    brine_contact contact;
    float tolerance[BRINE_CELLS], clearance[BRINE_CELLS];
    set_spots(run, &samples);
    for (size_t i = 0; i < run->count; i++)
        tolerance[i] = samples.width[i] / 2;
    if (!brine_probe_landing(&run->probe, FRONTS_WATER, &samples, tolerance, &contact) ||
        !brine_probe_floats(&run->probe, FRONTS_COLLIDER, &samples, clearance))
        return false;
    for (size_t i = 0; i < run->count; i++) {
        front_point *point = &run->points[i];
        float travel =
            sqrtf(front_dot(point->velocity, point->velocity)) * (float)run->self->solver.step;
        if (!(fabsf(contact.distance[i]) < point->radius + travel && clearance[i] > 0 &&
              contact.normal[1][i] > LEAST_UPWARD)) {
            point->action = -1;
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            point->position[axis] = samples.at[axis][i];
            point->normal[axis] = contact.normal[axis][i];
        }
        float lift = front_dot(point->direction, point->normal);
        for (int axis = 0; axis < 3; axis++)
            point->direction[axis] -= lift * point->normal[axis];
        front_normalise(point->direction);
    }
    return true;
}

bool brine_fronts_sample_flow(const front_run *run, front_flow *flow) {
    for (int k = 0; k < 3; k++)
        set_spots(run, &flow->samples[k]);
    for (size_t i = 0; i < run->count; i++) {
        const front_point *point = &run->points[i];
        float tangent[3];
        front_tangent(point, tangent);
        for (int axis = 0; axis < 3; axis++) {
            flow->samples[1].at[axis][i] += flow->samples->width[i] * point->direction[axis];
            flow->samples[2].at[axis][i] += flow->samples->width[i] * tangent[axis];
        }
    }
    for (int k = 0; k < 3; k++)
        if (!brine_probe_vectors(&run->probe, FRONTS_VELOCITY, &flow->samples[k],
                                 flow->velocity[k]))
            return false;
    return true;
}

float brine_front_shear(const front_point *point, const front_flow *flow, size_t i, int of,
                        int along) {
    float tangent[3], change[3];
    front_tangent(point, tangent);
    for (int axis = 0; axis < 3; axis++)
        change[axis] = flow->velocity[1 + along][axis][i] - flow->velocity[0][axis][i];
    return front_dot(change, of ? tangent : point->direction) / flow->samples->width[i];
}

/* ---- A substep ---- */

/* The acceleration is the change in the velocity of the same water since a frame before. It moves
 * the flow's spots there. */
static bool feel_gravity(const front_run *run, front_flow *flow, brine_triples gravities) {
    double lag = run->self->lag;
    brine_triples earlier;
    for (int k = 0; k < 3; k++) {
        for (int axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < run->count; i++)
                flow->samples[k].at[axis][i] -= lag * flow->velocity[k][axis][i];
        if (!brine_probe_vectors(&run->probe, FRONTS_EARLIER, &flow->samples[k], earlier))
            return false;
        for (size_t i = 0; i < run->count; i++) {
            double gain = 0;
            for (int axis = 0; axis < 3; axis++)
                gain +=
                    run->points[i].normal[axis] * (flow->velocity[k][axis][i] - earlier[axis][i]);
            gravities[k][i] = (float)brine_clamp(
                BRINE_GRAVITY * run->points[i].normal[1] + gain / lag, LEAST_GRAVITY, MOST_GRAVITY);
        }
    }
    return true;
}

/* At the point's present rates. */
static void advance(front_point *point, float seconds) {
    float speed = front_group_speed(point);
    for (int axis = 0; axis < 3; axis++)
        point->position[axis] += seconds * (point->velocity[axis] + speed * point->direction[axis]);
    point->phase += seconds * (speed * point->wavenumber - front_frequency(point));
}

static float limited(float change) {
    return (float)brine_clamp(change, -MOST_CHANGE, MOST_CHANGE);
}

static void refract(const fronts *self, front_point *point, const front_flow *flow, size_t i,
                    brine_triples gravities) {
    float step = (float)self->solver.step, rates[2];
    point->gravity = gravities[0][i];
    float per_gravity = 1 / (2 * front_frequency(point) * flow->samples->width[i]);
    for (int along = 0; along < 2; along++)
        rates[along] = -brine_front_shear(point, flow, i, 0, along) -
                       (gravities[1 + along][i] - gravities[0][i]) * per_gravity;
    float widening = expf(limited(step * brine_front_shear(point, flow, i, 0, 0)));
    point->strain = rates[0] * rates[0] + rates[1] * rates[1];
    point->wavenumber *= expf(limited(step * rates[0]));
    front_turn(point, limited(step * rates[1]));
    float usual = (float)self->options->crests * front_wavelength(point) / 2;
    point->radius = (float)brine_min(point->radius * widening, brine_max(point->radius, 2 * usual));
    point->action *=
        expf(-4 * (float)self->options->viscosity * point->wavenumber * point->wavenumber * step) /
        widening;
    for (int axis = 0; axis < 3; axis++)
        point->velocity[axis] = flow->velocity[0][axis][i];
}

/* It goes the whole way at its old rates, and is then corrected to the mean of those and the new.
 */
static bool move_run(const front_run *run) {
    float step = (float)run->self->solver.step;
    front_flow flow;
    brine_triples gravities;
    for (size_t i = 0; i < run->count; i++)
        advance(&run->points[i], step);
    if (!brine_fronts_land(run) || !brine_fronts_sample_flow(run, &flow) ||
        !feel_gravity(run, &flow, gravities))
        return false;
    for (size_t i = 0; i < run->count; i++) {
        front_point *point = &run->points[i];
        const double landed[] = {point->position[0], point->position[1], point->position[2]};
        advance(point, -step / 2);
        refract(run->self, point, &flow, i, gravities);
        advance(point, step / 2);
        double lift = 0;
        for (int axis = 0; axis < 3; axis++)
            lift += (point->position[axis] - landed[axis]) * point->normal[axis];
        for (int axis = 0; axis < 3; axis++)
            point->position[axis] -= lift * point->normal[axis];
        point->phase = front_wrap(point->phase);
    }
    return true;
}

/* Of the segments on both sides. */
static float length_around(const front_run *run, const front_point *point) {
    double length = point->is_last ? 0 : front_distance(point, point + 1);
    if (point > run->self->points.items && !point[-1].is_last)
        length += front_distance(point - 1, point);
    return (float)length + 1e-9F;
}

static bool total_action(const front_run *run) {
    for (front_point *point = run->points; point < run->points + run->count; point++)
        point->action *= length_around(run, point);
    return true;
}

static bool spread_action(const front_run *run) {
    float step = (float)run->self->solver.step;
    for (front_point *point = run->points; point < run->points + run->count; point++) {
        float unit = front_unit_action(point);
        float gain = point->growth * (float)brine_clamp(FRONT_GROWING - point->age, 0, step);
        if (front_is_alive(point))
            point->action =
                (float)brine_min(point->action / length_around(run, point) + gain * unit,
                                 STEEPEST * STEEPEST * unit);
        point->age += step;
    }
    return true;
}

bool brine_fronts_transport(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    front_point *points = self->points.items;
    size_t count = self->points.count;
    if (!brine_fronts_each_run(self, points, count, total_action, error) ||
        !brine_fronts_each_run(self, points, count, move_run, error) ||
        !brine_fronts_each_run(self, points, count, spread_action, error))
        return false;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += front_is_alive(&points[i]) ? points[i].strain : 0;
    solver->state.numbers[FRONTS_STRAIN] = count ? sqrt(sum / (double)count) : 0;
    return true;
}
