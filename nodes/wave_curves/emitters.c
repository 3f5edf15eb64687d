/* Curves that the user asks for: rings around points, and whole curves on the first frame. */
#include "nodes/wave_curves/fronts.h"

#include "engine/geometry/geometry.h"
#include "nodes/wave_curves/index.h"

#define GOLDEN 0.6180339887498949

enum {
    RING = 16 /* segments, at first */
};

static bool take_up_flow(const front_run *run) {
    front_flow flow;
    if (!brine_fronts_land(run) || !brine_fronts_sample_flow(run, &flow))
        return false;
    for (size_t i = 0; i < run->count; i++)
        for (int axis = 0; axis < 3; axis++)
            run->points[i].velocity[axis] = flow.velocity[0][axis][i];
    return true;
}

/* NULL if the input was left out. */
static const brine_geometry *geometry_of(const brine_solver *solver, size_t input) {
    return brine_solver_node(solver, input)->uniform ? NULL : brine_solver_geometry(solver, input);
}

/* ---- Rings ---- */

/* Its phase is 0 at the centre when it is born, at which time its radius is one wavelength. */
static bool add_ring(fronts *self, const front_point *centre, double wavelength, float age) {
    front_point point = front_point_of(self, wavelength, 0);
    memcpy(point.normal, centre->normal, sizeof point.normal);
    memcpy(point.direction, centre->direction, sizeof point.direction);
    memcpy(point.velocity, centre->velocity, sizeof point.velocity);
    double radius = wavelength + front_group_speed(&point) * age;
    point.phase = front_wrap((float)(point.wavenumber * radius - front_frequency(&point) * age));
    point.action =
        (float)(pow(self->options->steepness, 2) * wavelength / radius) * front_unit_action(&point);
    point.age = age;
    for (int i = 0; i <= RING; i++) {
        for (int axis = 0; axis < 3; axis++)
            point.position[axis] = centre->position[axis] + radius * point.direction[axis];
        point.is_last = i == RING;
        if (!BRINE_PUSH(self->points, point))
            return false;
        front_turn(&point, (float)(2 * BRINE_PI / RING));
    }
    return true;
}

/* Each pulse's wavelengths fall between those of the pulses before, so that the range fills evenly.
 * `share` of them are sent. */
static bool add_pulse(fronts *self, const brine_geometry *sources, const front_point *landed,
                      double pulse, float age, double share) {
    const fronts_parameters *options = self->options;
    const brine_attribute *velocity = brine_geometry_find_sized(sources, "velocity", 3);
    const brine_attribute *ids = brine_geometry_find(sources, "id");
    for (size_t i = 0; i < sources->point_count; i++) {
        uint64_t id = (uint64_t)brine_point_id(sources, ids, i);
        front_point centre = landed[i];
        if (!front_is_alive(&centre) || brine_random_share((uint64_t)pulse, id) >= share)
            continue;
        for (int axis = 0; axis < 3; axis++)
            centre.position[axis] +=
                age *
                (centre.velocity[axis] - (velocity ? brine_attribute_get(velocity, axis, i) : 0));
        double within = fmod(pulse * GOLDEN + brine_random_share((uint64_t)options->seed, id), 1);
        for (int band = 0; band < options->bands; band++)
            if (!add_ring(self, &centre,
                          options->min_wavelength *
                              pow(options->max_wavelength / options->min_wavelength,
                                  (band + within) / options->bands),
                          age))
                return false;
    }
    return true;
}

static bool land_sources(fronts *self, const brine_geometry *sources, brine_error *error) {
    const brine_attribute *velocity = brine_geometry_find_sized(sources, "velocity", 3);
    self->spare.count = 0;
    for (size_t i = 0; i < sources->point_count; i++) {
        front_point point = front_point_of(self, self->options->min_wavelength, 0);
        point.radius = (float)self->options->max_wavelength;
        for (int axis = 0; axis < 3; axis++) {
            point.velocity[axis] = velocity ? (float)brine_attribute_get(velocity, axis, i) : 0;
            point.position[axis] = sources->position[axis][i] + sources->age * point.velocity[axis];
        }
        if (!BRINE_PUSH(self->spare, point))
            return brine_fail_memory(error);
    }
    return brine_fronts_each_run(self, self->spare.items, self->spare.count, take_up_flow, error);
}

/* Pulse n is sent n / rate seconds after the first frame. */
bool brine_fronts_ring(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    const fronts_parameters *options = self->options;
    const brine_geometry *sources = geometry_of(solver, FRONTS_EMITTER);
    double now =
        solver->time - brine_setup_frame_time(&solver->setup, options->start - options->preroll);
    double last = floor(now * options->rate + 1e-6);
    double first = solver->substep ? floor((now - solver->step) * options->rate + 1e-6) + 1 : 0;
    if (!sources || first > last)
        return true;
    if (!land_sources(self, sources, error))
        return false;
    double wanted = 0;
    for (size_t i = 0; i < sources->point_count; i++)
        wanted +=
            front_is_alive(&self->spare.items[i]) * (last - first + 1) * options->bands * RING;
    if (wanted > options->budget)
        brine_fronts_warn_of_budget(self);
    for (uint64_t pulse = (uint64_t)first; pulse <= (uint64_t)last; pulse++)
        if (!add_pulse(self, sources, self->spare.items, (double)pulse,
                       pulse ? (float)brine_max(now - (double)pulse / options->rate, 0) : 0,
                       options->budget / wanted))
            return brine_fail_memory(error);
    return true;
}

/* ---- Whole curves ---- */

static front_point point_from(const fronts *self, const brine_geometry *curves,
                              const brine_attribute *const *attributes, size_t i) {
    double wavevector[3];
    for (int axis = 0; axis < 3; axis++)
        wavevector[axis] = brine_attribute_get(attributes[BRINE_WAVEVECTOR], axis, i);
    double wavenumber = brine_max(brine_length(wavevector), 1e-6);
    front_point point = front_point_of(self, 2 * BRINE_PI / wavenumber, 0);
    brine_point_position(curves, i, point.position);
    for (int axis = 0; axis < 3; axis++)
        point.direction[axis] = (float)(wavevector[axis] / wavenumber);
    point.phase =
        (float)remainder(brine_attribute_get(attributes[BRINE_PHASE], 0, i), 2 * BRINE_PI);
    point.radius = (float)brine_attribute_get(attributes[BRINE_RADIUS], 0, i);
    point.action =
        front_unit_action(&point) *
        (float)pow(
            brine_min(wavenumber * brine_attribute_get(attributes[BRINE_AMPLITUDE], 0, i), 1), 2);
    return point;
}

static void orient(front_point *points, size_t count) {
    double agreement = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        float tangent[3];
        front_tangent(&points[i], tangent);
        for (int axis = 0; axis < 3; axis++)
            agreement += tangent[axis] * (points[i + 1].position[axis] - points[i].position[axis]);
    }
    for (size_t i = 0; agreement < 0 && i < count / 2; i++) {
        front_point held = points[i];
        points[i] = points[count - 1 - i];
        points[count - 1 - i] = held;
    }
    points[count - 1].is_last = true;
}

bool brine_fronts_start(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    const brine_geometry *curves = geometry_of(solver, FRONTS_INITIAL);
    const brine_attribute *attributes[BRINE_WAVE_ATTRIBUTES];
    if (!curves || !curves->point_count)
        return true;
    if (curves->elements.kind != BRINE_CURVES)
        return brine_fail(error, "'initial' must be wave curves: for points, use 'emitter'");
    if (!brine_find_wave_attributes(curves, attributes, error))
        return false;
    const size_t *starts = curves->elements.starts;
    for (size_t i = 0; i < starts[curves->elements.count]; i++)
        if (!BRINE_PUSH(self->points,
                        point_from(self, curves, attributes, curves->elements.corners[i])))
            return brine_fail_memory(error);
    if (!brine_fronts_each_run(self, self->points.items, self->points.count, take_up_flow, error))
        return false;
    for (size_t curve = 0; curve < curves->elements.count; curve++)
        orient(self->points.items + starts[curve], starts[curve + 1] - starts[curve]);
    return true;
}
