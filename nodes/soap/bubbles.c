/* What foam and scum share: taking bubbles in, finding them, and letting them go. */
#include "nodes/soap/soap.h"

#include "engine/nodekit/sizes.h"
#include "engine/sparse/state.h"

bool SOAP(open_inputs)(brine_solver *solver, double time, brine_error *error) {
    for (size_t input = SOAP_WATER; input < SOAP_INPUTS; input++)
        if (!brine_solver_open_at(solver, input, time, error))
            return false;
    return true;
}

/* ---- The first frame ---- */

static bool add_columns(brine_state *state, const brine_geometry *points, brine_error *error) {
    bool ok = true;
    for (size_t i = 1; ok && i < points->attribute_count; i++) {
        const char *name = points->attributes[i].name;
        if (strcmp(name, "id") != 0 && strcmp(name, "velocity") != 0 && strcmp(name, "radius") != 0)
            ok = brine_state_add_attribute(state, name, points->attributes[i].components, error);
    }
    return ok;
}

bool SOAP(take_bubbles)(brine_solver *solver, double scale, brine_error *error) {
    if (!brine_solver_open(solver, SOAP_BUBBLES, NULL, NULL, error))
        return false;
    const brine_geometry *points = brine_solver_geometry(solver, SOAP_BUBBLES);
    if (!points->point_count)
        return brine_fail(error, "'bubbles' has no points on the first frame");
    if (!brine_geometry_require(points, "radius", 1, error))
        return false;
    brine_summary radii = brine_radii_of(points);
    if (!(radii.least > 1e-9 && radii.mean < 1e9))
        return brine_fail(error, "every bubble's radius must be finite and above 0");
    solver->state.voxel = scale * radii.most;
    solver->state.numbers[SOAP_MEAN_RADIUS] = radii.mean;
    return add_columns(&solver->state, points, error) &&
           brine_state_take_points(&solver->state, points, error) &&
           SOAP(open_inputs)(solver, solver->time, error);
}

/* ---- Leaving ---- */

bool SOAP(mark_inside)(const brine_probe *probe, size_t input) {
    const brine_bucket *bucket = &probe->solver->state.particles.buckets[probe->tile];
    brine_samples samples;
    float distances[BRINE_CELLS];
    for (size_t first = 0; soap_has(probe->solver, input) && first < bucket->count;
         first += BRINE_CELLS) {
        brine_samples_of_particles(probe, first, bucket->count, &samples);
        if (!brine_probe_floats(probe, input, &samples, distances))
            return false;
        for (size_t i = 0; i < samples.count; i++)
            if (distances[i] < 0)
                brine_column(bucket, SOAP_RADIUS)[first + i] = 0;
    }
    return true;
}

static bool cull_tile(void *user, size_t tile, int worker, brine_error *error) {
    brine_solver *solver = user;
    brine_bucket *bucket = &solver->state.particles.buckets[tile];
    for (int axis = 0; axis < 3; axis++) {
        double corner = brine_state_coordinate(&solver->state, tile, axis, 0) / solver->state.voxel;
        vint is_held = (vint){0} - 1;
        BRINE_EACH_VECTOR (i, bucket->count)
            is_held &= ~vwithin(i, bucket->count) |
                       (vabs(vload(brine_column(bucket, (size_t)axis) + i) + (float)corner) <
                        BRINE_VOXEL_LIMIT / 2.0F);
        if (vany(~is_held))
            return brine_fail(error, "the solve has diverged: a bubble is too far from the origin");
    }
    if (!SOAP(mark_inside)(&(brine_probe){solver, tile, worker, error}, SOAP_SINK))
        return false;
    brine_bucket_remove_marked(&solver->state.particles, bucket, 0, SOAP_RADIUS);
    return true;
}

bool SOAP(settle)(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, cull_tile, solver, error) &&
           brine_state_settle(&solver->state, &(brine_places){0}, error);
}

/* ---- The index ---- */

typedef struct listing {
    const brine_state *state;
    const size_t *starts;
    brine_geometry *points;
    float *radii;
} listing;

static void list_tile(void *user, size_t tile) {
    const listing *job = user;
    const brine_bucket *bucket = &job->state->particles.buckets[tile];
    for (int axis = 0; axis < 3; axis++) {
        double corner = brine_state_coordinate(job->state, tile, axis, 0);
        for (size_t i = 0; i < bucket->count; i++)
            job->points->position[axis][job->starts[tile] + i] =
                corner + job->state->voxel * brine_column(bucket, (size_t)axis)[i];
    }
    for (size_t i = 0; i < bucket->count; i++)
        job->radii[job->starts[tile] + i] = brine_column(bucket, SOAP_RADIUS)[i];
}

bool SOAP(index_build)(soap_index *index, const brine_state *state, brine_error *error) {
    const brine_tiles *tiles = &state->tiles;
    if (!(index->starts = calloc(tiles->count + 1, sizeof *index->starts)))
        return brine_fail_memory(error);
    for (size_t tile = 1; tile < tiles->count; tile++)
        index->starts[tile + 1] = index->starts[tile] + state->particles.buckets[tile].count;
    brine_geometry *points = brine_geometry_create(index->starts[tiles->count]);
    const brine_attribute *radii =
        points ? brine_geometry_add(points, "radius", BRINE_ATTRIBUTE_FLOAT, 1) : NULL;
    bool ok = radii || brine_fail_memory(error);
    if (ok) {
        brine_each_tile(tiles, list_tile,
                        &(listing){state, index->starts, points, radii->values[0]});
        brine_summary sizes = brine_radii_of(points);
        index->widest = sizes.most;
        index->mean = points->point_count ? sizes.mean : state->voxel;
        ok =
            brine_neighbours_build(&index->near, tiles->context, points, 3 * index->mean, error) &&
            (brine_neighbours_allocate(&index->near, &index->radii, 1) || brine_fail_memory(error));
    }
    if (ok)
        brine_neighbours_sort(&index->near, radii, 0, index->radii);
    brine_geometry_destroy(points);
    return ok;
}

void SOAP(index_release)(soap_index *index) {
    free(index->starts);
    free(index->radii);
    brine_neighbours_release(&index->near);
    *index = (soap_index){0};
}
