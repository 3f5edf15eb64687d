/* Drops burst the bubbles that they pass through. */
#include "nodes/soap/soap.h"

#include "engine/spatial/nearby.h"

#define MOST_PIECES 1e4

enum {
    BATCH = 1024 /* drops */
};

typedef struct shower {
    brine_solver *solver;
    const brine_geometry *drops;
    double fragility;
    soap_index index;
} shower;

/* A short part of a drop's path, around the query's centre. */
typedef struct piece {
    const shower *shower;
    uint64_t seed;
    double way[3], half, radius; /* the first is a unit vector, or 0 */
} piece;

/* Marks the bubble as burst, by a random draw that is the same for every piece of the drop's path.
 * Other threads may mark it too. */
static void hit(const piece *piece, size_t bubble) {
    const brine_state *state = &piece->shower->solver->state;
    const size_t *starts = piece->shower->index.starts;
    size_t tile = 1;
    for (size_t end = state->tiles.count; end - tile > 1;)
        *(starts[(tile + end) / 2] <= bubble ? &tile : &end) = (tile + end) / 2;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    if (brine_random_share(piece->seed, brine_particle_id(bucket, bubble - starts[tile])) <
        piece->shower->fragility)
        __atomic_store(brine_column(bucket, SOAP_RADIUS) + bubble - starts[tile], &(float){0},
                       __ATOMIC_RELAXED);
}

BRINE_INLINE bool visit_run(void *user, const brine_candidates *run) {
    const piece *piece = user;
    const soap_index *index = &piece->shower->index;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away, way = vvec3_splat(piece->way);
        vfloat square = brine_away(&index->near, run, i, &away), along = vdot(away, way);
        vfloat nearest = vclamp(along, (float)-piece->half, (float)piece->half);
        vfloat reach = vload(index->radii + i) + (float)piece->radius;
        BRINE_EACH_LIVE (lane, vbits(square + nearest * (nearest - 2.0F * along) < reach * reach))
            hit(piece, index->near.order[i + lane]);
    }
    return true;
}

static void follow_drop(const shower *job, piece *piece, const double end[3]) {
    double length = brine_length(piece->way) * job->solver->step;
    double reach = job->index.widest + piece->radius;
    if (!(length + reach < BRINE_HUGE))
        return;
    int count = (int)brine_clamp(ceil(length / (2 * reach)), 1, MOST_PIECES);
    if (length > 0)
        brine_normalize(piece->way);
    piece->half = length / count / 2;
    for (int k = 0; k < count; k++) {
        double middle[3];
        for (int axis = 0; axis < 3; axis++)
            middle[axis] = end[axis] - piece->way[axis] * (2 * k + 1) * piece->half;
        brine_neighbours_visit(&job->index.near, middle, reach + piece->half, visit_run, piece);
    }
}

static void follow_batch(void *user, size_t batch, int worker) {
    const shower *job = user;
    const brine_attribute *velocity = brine_geometry_find_sized(job->drops, "velocity", 3),
                          *radii = brine_geometry_find_sized(job->drops, "radius", 1),
                          *ids = brine_geometry_find_sized(job->drops, "id", 1);
    for (size_t i = batch * BATCH; i < (batch + 1) * BATCH && i < job->drops->point_count; i++) {
        piece piece = {job, (uint64_t)brine_point_id(job->drops, ids, i),
                       .radius = radii ? brine_max(brine_attribute_get(radii, 0, i), 0) : 0};
        double end[3];
        brine_point_position(job->drops, i, end);
        if (velocity)
            brine_attribute_vector(velocity, i, piece.way);
        follow_drop(job, &piece, end);
    }
}

static double count_marked(void *user, size_t tile) {
    const brine_bucket *bucket = &((const brine_state *)user)->particles.buckets[tile];
    vfloat count = {0};
    BRINE_EACH_VECTOR (i, bucket->count)
        count +=
            vcount(vwithin(i, bucket->count) & (vload(brine_column(bucket, SOAP_RADIUS) + i) == 0));
    return vsum(count);
}

bool SOAP(burst)(brine_solver *solver, double fragility, double *count, brine_error *error) {
    brine_state *state = &solver->state;
    shower job = {solver,
                  soap_has(solver, SOAP_DROPS) ? brine_solver_geometry(solver, SOAP_DROPS) : NULL,
                  fragility};
    if (!job.drops || !job.drops->point_count)
        return true;
    bool ok = SOAP(index_build)(&job.index, state, error);
    if (ok) {
        brine_parallel_for(state->tiles.context, (job.drops->point_count + BATCH - 1) / BATCH,
                           follow_batch, &job);
        *count += brine_reduce_tiles(&state->tiles, BRINE_SUM, count_marked, state);
    }
    SOAP(index_release)(&job.index);
    return ok && SOAP(settle)(solver, error);
}
