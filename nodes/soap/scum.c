/* Scum: tiny bubbles that stay on the water's surface, and that its velocity carries. */
#include "brine_kernel.h"
#include "nodes/soap/soap.h"

#define SCALE 8.0 /* of a voxel, in radii: they lie in a sheet, so a tile holds few */

enum {
    BUBBLES,
    BURST
};

typedef struct parameters {
    BRINE_CLOCK_MEMBERS;
    double fragility;
} parameters;

/* ---- Moving, by Heun's rule ---- */

static void step_by(brine_samples *samples, brine_triples velocity, double seconds) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples->count; i++)
            samples->at[axis][i] += seconds * velocity[axis][i];
}

static bool leave_collider(const brine_probe *probe, brine_samples *samples, const float *radii) {
    brine_contact contact;
    if (!soap_has(probe->solver, SOAP_COLLIDER))
        return true;
    if (!brine_probe_contact(probe, SOAP_COLLIDER, samples, &contact))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples->count; i++)
            samples->at[axis][i] +=
                fmaxf(radii[i] - contact.distance[i], 0) * contact.normal[axis][i];
    return true;
}

/* One that finds no surface is lost. */
static bool move_group(const brine_probe *probe, const brine_bucket *bucket, size_t first) {
    float *radii = brine_column(bucket, SOAP_RADIUS) + first;
    double step = probe->solver->step;
    brine_samples samples;
    brine_triples before, after;
    brine_contact landing;
    brine_samples_of_particles(probe, first, bucket->count, &samples);
    const brine_samples starts = samples;
    size_t bytes = samples.count * sizeof(float);
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(before[axis], brine_column(bucket, BRINE_VELOCITY + axis) + first, bytes);
    step_by(&samples, before, step);
    if (!brine_probe_vectors(probe, SOAP_WATER_VELOCITY, &samples, after))
        return false;
    step_by(&samples, before, -step / 2);
    step_by(&samples, after, step / 2);
    if (!brine_probe_travel(probe, SOAP_SOLID, &starts, &samples, radii) ||
        !leave_collider(probe, &samples, radii) ||
        !brine_probe_landing(probe, SOAP_WATER, &samples, radii, &landing) ||
        !brine_probe_vectors(probe, SOAP_WATER_VELOCITY, &samples, after))
        return false;
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(brine_column(bucket, BRINE_VELOCITY + axis) + first, after[axis], bytes);
    for (size_t i = 0; i < samples.count; i++)
        radii[i] = isnan(landing.distance[i]) ? 0 : radii[i];
    brine_samples_to_particles(probe, first, &samples, SOAP_RADIUS);
    return true;
}

static bool move_tile(void *solver, size_t tile, int worker, brine_error *error) {
    brine_probe probe = {solver, tile, worker, error};
    const brine_bucket *bucket = &probe.solver->state.particles.buckets[tile];
    if (!probe.solver->substep && !SOAP(mark_inside)(&probe, SOAP_COLLIDER))
        return false;
    brine_bucket_remove_marked(&probe.solver->state.particles, (brine_bucket *)bucket, 0,
                               SOAP_RADIUS);
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS)
        if (!move_group(&probe, bucket, first))
            return false;
    return true;
}

BRINE_PHASE(scum_move) {
    return SOAP(open_inputs)(solver, solver->time, error) &&
           brine_solver_open_solid(solver, SOAP_SOLID, true, error) &&
           brine_try_tiles(&solver->state.tiles, move_tile, solver, error) &&
           SOAP(settle)(solver, error);
}

/* ---- The solver ---- */

BRINE_PHASE(scum_begin) {
    return SOAP(take_bubbles)(solver, SCALE, error);
}

BRINE_PHASE(scum_burst) {
    return SOAP(burst)(solver, ((const parameters *)solver->parameters)->fragility,
                       &solver->statistics[BURST], error);
}

static bool finish(brine_solver *solver, brine_error *error) {
    solver->statistics[BUBBLES] =
        (double)brine_particles_count(&solver->state.particles, &solver->state.tiles);
    return true;
}

static const brine_solver_type solver_type = {
    BRINE_SOLVER(brine_solver),
    .name = "soap_scum",
    .version = 2,
    .gradient_inputs = 1 << SOAP_WATER | 1 << SOAP_COLLIDER,
    .state =
        (const brine_quantity[]){
            {BRINE_ATTRIBUTE("radius", SOAP_RADIUS, 1)},
            {BRINE_NUMBERS_AT("mean_radius", SOAP_MEAN_RADIUS, 1)},
            {0},
        },
    .phases =
        (const brine_phase[]){
            {"start", scum_begin, .writes = "particles mean_radius", .when = BRINE_STARTING},
            {"move", scum_move, .writes = "particles", .when = BRINE_STARTING | BRINE_STEPPING},
            {"bursts", scum_burst, .writes = "particles"},
            {"statistics", finish, "particles", .when = BRINE_FINISHING},
            {0},
        },
    .statistics = (const char *const[]){"bubbles", "burst", NULL},
};

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return soap_expand(builder, node, &solver_type);
}

static const brine_parameter all_parameters[] = {
    SOAP_FRAGILITY_PARAMETER(parameters),
    BRINE_CLOCK_PARAMETERS(parameters, 2, 100000),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(soap_scum) = {
    .name = "soap_scum",
    .doc = "Simulates a layer of tiny bubbles, which stay on the water's surface and go with its "
           "flow.",
    .example = "b.soap_scum { b.scatter { b.sphere {}, where = 'surface' }, water = b.sphere {} }",
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = (const brine_input[]){SOAP_SHARED_INPUTS(0), {0}},
    .parameters = {sizeof(parameters), all_parameters},
    .check = brine_check_clock,
    .expand = expand,
};
