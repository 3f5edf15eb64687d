/* Moving smoke. The flow is far coarser than the particles, so it is traced from 27 points of each
 * tile, and they move by the quadratic through those. Tiles share the points on their faces. */
#include "nodes/smoke/smoke.h"

#define SKIN 0.62F   /* the gap that particles keep from the collider, which no split can cross */
#define FURTHEST 8.0 /* the most that the collider pushes them in a substep */
#define SWELLING 4.0

enum {
    NODES = 27,
    BATCH = BRINE_CELLS / NODES /* tiles */
};

/* ---- Planning ---- */

/* Half the norm of F'F - I, where F is the deformation across the tile: 0 for a rigid motion.
 * Swelling counts more: it parts particles on all sides, and leaves no fine detail to be lost. */
static float strain_of(const smoke_plan *plan) {
    double columns[3][3], sum = 0, swelling = 0;
    for (int along = 0, stride = 9; along < 3; along++, stride /= 3)
        for (int c = 0; c < 3; c++)
            columns[along][c] = (along == c) + (plan->moves[c][BRINE_ITSELF + stride] -
                                                plan->moves[c][BRINE_ITSELF - stride]) /
                                                   8.0;
    for (int i = 0; i < 9; i++) {
        double entry = brine_dot(columns[i / 3], columns[i % 3]) - (i % 4 == 0);
        sum += entry * entry;
        swelling += i % 4 == 0 ? entry / 2 : 0;
    }
    return sum > 1e-8 ? (float)(sqrt(sum) / 2 + SWELLING * brine_max(swelling - sum, 0)) : 0;
}

static void place_nodes(const brine_state *state, size_t first, brine_samples *samples) {
    memset(samples->width, 0, sizeof samples->width);
    for (size_t i = 0, tile = first; i < samples->count; i += NODES, tile++) {
        for (int axis = 0, stride = 9; axis < 3; axis++, stride /= 3) {
            double steps[3];
            for (int step = 0; step < 3; step++)
                steps[step] = brine_state_coordinate(state, tile, axis, 4 * step);
#pragma GCC unroll 27
            for (int node = 0; node < NODES; node++)
                samples->at[axis][i + (size_t)node] = steps[node / stride % 3];
        }
    }
}

/* Traces the points of a batch of tiles through the flow, by the midpoint rule. */
static bool plan_batch(void *user, size_t batch, int worker, brine_error *error) {
    const smoke *self = user;
    const brine_state *state = &self->solver.state;
    size_t first = state->tiles.first + batch * BATCH;
    size_t count = state->tiles.end - first < BATCH ? state->tiles.end - first : BATCH;
    brine_probe probe = {&self->solver, 0, worker, error};
    brine_samples samples;
    brine_triples flow;
    samples.count = count * NODES;
    place_nodes(state, first, &samples);
    if (!brine_probe_vectors(&probe, SMOKE_FLOW, &samples, flow))
        return false;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples.count; i++)
            samples.at[axis][i] += 0.5 * self->solver.step * flow[axis][i];
    if (!brine_probe_vectors(&probe, SMOKE_FLOW, &samples, flow))
        return false;
    float scale = (float)(self->solver.step / state->voxel);
    for (size_t k = 0; k < count; k++) {
        smoke_plan *plan = &self->plans[first + k];
        for (int axis = 0; axis < 3; axis++) {
            for (size_t node = 0; node < NODES; node++) {
                float speed = flow[axis][k * NODES + node];
                plan->moves[axis][node] = speed * scale;
                plan->speed = fabsf(speed) > plan->speed ? fabsf(speed) : plan->speed;
            }
        }
        plan->strain = strain_of(plan);
    }
    return true;
}

bool SMOKE(plan)(smoke *self, brine_error *error) {
    brine_state *state = &self->solver.state;
    free(self->plans);
    if (!(self->plans = calloc(state->tiles.count, sizeof *self->plans)))
        return brine_fail_memory(error);
    if (!brine_try_all(state->tiles.context,
                       (state->tiles.end - state->tiles.first + BATCH - 1) / BATCH, plan_batch,
                       self, error))
        return false;
    state->numbers[SMOKE_SPEED] = 0;
    for (size_t tile = state->tiles.first; tile < state->tiles.end; tile++)
        state->numbers[SMOKE_SPEED] =
            brine_max(state->numbers[SMOKE_SPEED], self->plans[tile].speed);
    return true;
}

/* ---- Moving ---- */

BRINE_INLINE vfloat blend(const vfloat weights[3], vfloat low, vfloat middle, vfloat high) {
    return vfma(weights[0], low, vfma(weights[1], middle, weights[2] * high));
}

BRINE_INLINE vfloat move_along(const float moves[NODES], vfloat weights[3][3]) {
    vfloat slices[3], rows[3];
    BRINE_EACH_AXIS (x) {
        BRINE_EACH_AXIS (y) {
            const float *row = &moves[9 * x + 3 * y];
            rows[y] = blend(weights[2], vsplat(row[0]), vsplat(row[1]), vsplat(row[2]));
        }
        slices[x] = blend(weights[1], rows[0], rows[1], rows[2]);
    }
    return blend(weights[0], slices[0], slices[1], slices[2]);
}

static void follow_plan(const smoke_plan *plan, const brine_bucket *bucket, size_t first,
                        size_t end) {
    for (size_t i = first; i < end; i += BRINE_LANES) {
        vfloat at[3], weights[3][3];
        vload_positions(bucket, i, at);
        BRINE_EACH_AXIS (axis) {
            vfloat t = vwhere(vwithin(i, bucket->count), at[axis] * 0.25F - 1.0F);
            weights[axis][0] = 0.5F * t * (t - 1.0F);
            weights[axis][1] = 1.0F - t * t;
            weights[axis][2] = 0.5F * t * (t + 1.0F);
        }
        BRINE_EACH_AXIS (axis)
            vstore(brine_column(bucket, (size_t)axis) + i,
                   at[axis] + move_along(plan->moves[axis], weights));
    }
}

/* Bounds a surface's distance over the box that the tile passes through. */
static brine_interval range_ahead(const smoke *self, const brine_probe *probe, size_t input) {
    brine_box box;
    for (int axis = 0; axis < 3; axis++) {
        const float *moves = self->plans[probe->tile].moves[axis];
        brine_interval all = {0, 0};
        for (int node = 0; node < NODES; node++)
            all = brine_hull(all, (brine_interval){moves[node], moves[node]});
        all = brine_widen(all, 1 + (all.high - all.low) / 2);
        box.low[axis] = brine_state_coordinate(&self->solver.state, probe->tile, axis, all.low);
        box.high[axis] =
            brine_state_coordinate(&self->solver.state, probe->tile, axis, all.high + 8);
    }
    return brine_solver_range(&self->solver, input, probe->worker, &box);
}

/* One that moves may have passed through the tile from far away. */
static bool may_collide(const smoke *self, const brine_probe *probe) {
    const brine_solver *solver = &self->solver;
    return brine_solver_has(solver, SMOKE_COLLIDER) &&
           (brine_solver_node(solver, SMOKE_COLLIDER)->traits.animated ||
            range_ahead(self, probe, SMOKE_COLLIDER).low <= SKIN * solver->state.voxel);
}

static bool move_among_solids(const smoke *self, const brine_probe *probe,
                              const brine_bucket *bucket) {
    double voxel = self->solver.state.voxel;
    brine_samples starts, ends;
    brine_contact contact;
    float radii[BRINE_CELLS];
    brine_cells_fill(radii, 0, SKIN * (float)voxel);
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS) {
        brine_samples_of_particles(probe, first, bucket->count, &starts);
        follow_plan(&self->plans[probe->tile], bucket, first, first + starts.count);
        brine_samples_of_particles(probe, first, bucket->count, &ends);
        if (!brine_probe_travel(probe, SMOKE_SOLID, &starts, &ends, radii))
            return false;
        brine_samples_to_particles(probe, first, &ends, SMOKE_MASS);
        if (brine_probe_range(probe, SMOKE_COLLIDER, &ends).low > SKIN * voxel)
            continue;
        if (!brine_probe_contact(probe, SMOKE_COLLIDER, &ends, &contact))
            return false;
        for (size_t axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < ends.count; i++)
                brine_column(bucket, axis)[first + i] +=
                    (float)brine_clamp(SKIN - contact.distance[i] / voxel, 0, FURTHEST) *
                    contact.normal[axis][i];
    }
    return true;
}

static bool leave_domain(smoke *self, const brine_probe *probe, brine_bucket *bucket) {
    if (!brine_solver_has(&self->solver, SMOKE_DOMAIN) ||
        range_ahead(self, probe, SMOKE_DOMAIN).high < 0)
        return true;
    brine_samples samples;
    float outside[BRINE_CELLS];
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS) {
        float *mass = brine_column(bucket, SMOKE_MASS) + first;
        brine_samples_of_particles(probe, first, bucket->count, &samples);
        if (!brine_probe_floats(probe, SMOKE_DOMAIN, &samples, outside))
            return false;
        for (size_t i = 0; i < samples.count; i++) {
            self->plans[probe->tile].removed += outside[i] > 0 ? mass[i] : 0;
            mass[i] = outside[i] > 0 ? 0 : mass[i];
        }
    }
    brine_bucket_remove_marked(&self->solver.state.particles, bucket, 0, SMOKE_MASS);
    return true;
}

bool SMOKE(move)(smoke *self, size_t tile, int worker, brine_error *error) {
    brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_probe probe = {&self->solver, tile, worker, error};
    if (!bucket->count)
        return true;
    if (!may_collide(self, &probe))
        follow_plan(&self->plans[tile], bucket, 0, bucket->count);
    else if (!move_among_solids(self, &probe, bucket))
        return false;
    return leave_domain(self, &probe, bucket);
}
