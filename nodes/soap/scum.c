/* Scum: tiny bubbles that stay on the water's surface, and that its velocity carries. */
#include "brine_kernel.h"
#include "nodes/soap/soap.h"

#include "nodes/solver/outputs.h"

#define SCALE 8.0 /* of a voxel, in radii: they lie in a sheet, so a tile holds few */

enum {
    BUBBLES,
    BURST
};

typedef struct parameters {
    BRINE_CLOCK_MEMBERS;
    double fragility;
} parameters;

static bool declare(brine_solver *solver, brine_error *error) {
    return true;
}

/* ---- Moving, by Heun's rule ---- */

static void step_by(brine_spots *spots, brine_triples velocity, double seconds) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < spots->count; i++)
            spots->at[axis][i] += seconds * velocity[axis][i];
}

static bool leave_collider(const brine_probe *probe, brine_spots *spots, const float *radii) {
    brine_contact contact;
    if (!soap_has(probe->solver, SOAP_COLLIDER))
        return true;
    if (!brine_probe_contact(probe, SOAP_COLLIDER, spots, &contact))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < spots->count; i++)
            spots->at[axis][i] +=
                fmaxf(radii[i] - contact.distance[i], 0) * contact.normal[axis][i];
    return true;
}

/* One that finds no surface is lost. */
static bool move_group(const brine_probe *probe, const brine_bucket *bucket, size_t first) {
    float *radii = brine_column(bucket, SOAP_RADIUS) + first;
    double step = probe->solver->step;
    brine_spots spots;
    brine_triples before, after;
    brine_contact landing;
    brine_spots_of_particles(probe, first, bucket->count, &spots);
    size_t bytes = spots.count * sizeof(float);
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(before[axis], brine_column(bucket, BRINE_VELOCITY + axis) + first, bytes);
    step_by(&spots, before, step);
    if (!brine_probe_vectors(probe, SOAP_WATER_VELOCITY, &spots, after))
        return false;
    step_by(&spots, before, -step / 2);
    step_by(&spots, after, step / 2);
    if (!leave_collider(probe, &spots, radii) ||
        !brine_probe_landing(probe, SOAP_WATER, &spots, radii, &landing) ||
        !brine_probe_vectors(probe, SOAP_WATER_VELOCITY, &spots, after))
        return false;
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(brine_column(bucket, BRINE_VELOCITY + axis) + first, after[axis], bytes);
    for (size_t i = 0; i < spots.count; i++)
        radii[i] = isnan(landing.distance[i]) ? 0 : radii[i];
    brine_spots_to_particles(probe, first, &spots, SOAP_RADIUS);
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

static bool move(brine_solver *solver, brine_error *error) {
    return SOAP(open_inputs)(solver, solver->time, error) &&
           brine_try_tiles(&solver->state.tiles, move_tile, solver, error) &&
           SOAP(settle)(solver, error);
}

/* ---- The solver ---- */

static bool begin(brine_solver *solver, brine_error *error) {
    return SOAP(take_bubbles)(solver, 0, SCALE, error) && move(solver, error);
}

static bool burst(brine_solver *solver, brine_error *error) {
    return SOAP(burst)(solver, ((const parameters *)solver->parameters)->fragility,
                       &solver->statistics[BURST], error);
}

static bool finish(brine_solver *solver, brine_error *error) {
    solver->statistics[BUBBLES] =
        (double)brine_particles_count(&solver->state.particles, &solver->state.tiles);
    return true;
}

static const brine_solver_type solver_type = {
    .name = "soap_scum",
    .version = 1,
    .size = sizeof(brine_solver),
    .statistics = (const char *const[]){"bubbles", "burst", NULL},
    .declare = declare,
    .begin = begin,
    .components = (const brine_component[]){{"move", move}, {"bursts", burst}, {0}},
    .finish = finish,
};

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return SOAP(expand)(builder, node, &solver_type);
}

static const brine_parameter all_parameters[] = {
    SOAP_FRAGILITY_PARAMETER(parameters),
    BRINE_CLOCK_PARAMETERS(parameters, 2, 100000),
    {0},
};

const brine_node_type BRINE_TYPE(soap_scum) = {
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
