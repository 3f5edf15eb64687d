/* Finding springs, and remembering them from one substep to the next. The larger bubble searches,
 * so that it need not look beyond twice its radius; the smaller remembers, since it has the fewer.
 */
#include "nodes/soap/soap.h"

#include "engine/spatial/bins.h"
#include "engine/spatial/nearby.h"

enum {
    TURNS = 64
};

/* ---- Finding ---- */

typedef struct search {
    const soap *self;
    soap_bonds found;
    uint32_t bubble;
    float radius, furthest; /* m; and over the sum of the radii */
    bool ok;
} search;

BRINE_INLINE soap_state recall(const soap *self, uint32_t small, uint32_t large) {
    uint32_t state = 0;
    for (size_t slot = 0; slot < SOAP_SLOTS; slot++) {
        uint32_t rest = self->memories[small][slot] ^ self->names[large];
        state |= rest < 4 ? rest : 0;
    }
    return (soap_state)state;
}

BRINE_INLINE void consider(search *job, size_t sorted, float square) {
    const soap *self = job->self;
    uint32_t other = self->index.near.order[sorted];
    float contact = job->radius + self->index.radii[sorted];
    if (self->index.radii[sorted] == job->radius &&
        (self->names[other] != self->names[job->bubble]
             ? self->names[other] > self->names[job->bubble]
             : other >= job->bubble))
        return;
    soap_state state = recall(self, other, job->bubble);
    if (state != SOAP_CLOSED && square > contact * contact)
        return;
    job->ok &= BRINE_PUSH(
        job->found.springs,
        (soap_spring){other & 0x3fffffff, (state ? state : SOAP_CLOSING) & 3U, job->bubble,
                      contact * (float)(self->options->rest / self->solver.state.voxel)});
}

BRINE_INLINE bool visit_run(void *user, const brine_candidates *run) {
    search *job = user;
    const soap_index *index = &job->self->index;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vfloat square = brine_away(&index->near, run, i, &away), radii = vload(index->radii + i);
        vfloat reach = (radii + job->radius) * job->furthest;
        BRINE_EACH_LIVE (lane, vbits((square < reach * reach) & (radii <= job->radius)))
            consider(job, i + lane, square[lane]);
    }
    return true;
}

static size_t turn_of(const soap *self, const soap_spring *spring) {
    return (self->names[spring->small] ^ self->names[spring->large]) / (UINT32_MAX / TURNS + 1);
}

/* Orders the springs by a hash of their ends, so that consecutive ones seldom share a bubble and
 * need not wait for each other. The order is also stable between substeps, or the foam would
 * shiver. */
static bool keep_shuffled(const soap *self, const soap_bonds *found, soap_bonds *kept) {
    size_t count = found->springs.count;
    uint32_t starts[TURNS + 2] = {0};
    if (!(kept->springs.items = malloc((count + 1) * sizeof(soap_spring))))
        return false;
    for (size_t i = 0; i < count; i++)
        brine_bins_count(starts, turn_of(self, &found->springs.items[i]));
    brine_bins_accumulate(starts, TURNS);
    for (size_t i = 0; i < count; i++)
        kept->springs.items[brine_bins_place(starts, turn_of(self, &found->springs.items[i]))] =
            found->springs.items[i];
    kept->springs.count = count;
    return true;
}

static bool search_tile(void *user, size_t tile, int worker, brine_error *error) {
    const soap *self = user;
    const brine_state *state = &self->solver.state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    search job = {self, .furthest = (float)brine_max(self->options->rest * self->options->snap, 1),
                  .ok = true};
    for (size_t i = 0; i < bucket->count; i++) {
        double center[3];
        for (int axis = 0; axis < 3; axis++)
            center[axis] =
                brine_state_coordinate(state, tile, axis, brine_column(bucket, (size_t)axis)[i]);
        job.bubble = (uint32_t)(self->index.starts[tile] + i);
        job.radius = brine_column(bucket, SOAP_RADIUS)[i];
        brine_neighbours_visit(&self->index.near, center, 2 * job.radius * job.furthest, visit_run,
                               &job);
    }
    job.ok = job.ok && keep_shuffled(self, &job.found, &self->bonds[tile]);
    free(job.found.springs.items);
    return job.ok || brine_fail_memory(error);
}

BRINE_PHASE(soap_find_springs) {
    return brine_try_tiles(&solver->state.tiles, search_tile, solver, error);
}

/* ---- Remembering. A spring that finds no slot starts again as closing, as the rest do. ---- */

/* The last slot counts the others, until it is needed itself. */
static void note_tile(void *user, size_t tile) {
    const soap *self = user;
    soap_bonds *bonds = &self->bonds[tile];
    float slip = 0;
    size_t closed = 0;
    for (size_t i = 0; i < bonds->springs.count; i++) {
        soap_spring spring = bonds->springs.items[i];
        vquad apart = self->now[spring.small] - self->before[spring.small] -
                      (self->now[spring.large] - self->before[spring.large]);
        slip = soap_dot(apart, apart) > slip ? soap_dot(apart, apart) : slip;
        closed += spring.state == SOAP_CLOSED;
        uint32_t *slots = self->memories[spring.small], used = slots[SOAP_SLOTS - 1];
        if (spring.state == SOAP_CLOSING || used >= SOAP_SLOTS)
            continue;
        slots[SOAP_SLOTS - 1]++;
        slots[used] = self->names[spring.large] | spring.state;
    }
    bonds->closed = (double)closed;
    bonds->slip = fmaxf(bonds->slip, slip / (self->step * self->step));
}

/* Springs may have drawn a bubble off the path along which its touches were looked for. */
static bool store_positions(void *user, size_t tile, int worker, brine_error *error) {
    const soap *self = user;
    const brine_state *state = &self->solver.state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    brine_probe probe = {&self->solver, tile, worker, error};
    vquad corner = soap_corner(&state->tiles, tile);
    for (size_t first = 0; first < bucket->count; first += BRINE_CELLS) {
        brine_samples starts, ends;
        float cores[BRINE_CELLS];
        brine_samples_of_particles(&probe, first, bucket->count, &starts);
        for (size_t i = 0; i < starts.count; i++) {
            cores[i] = SOAP_CORE * brine_column(bucket, SOAP_RADIUS)[first + i];
            for (size_t axis = 0; axis < 3; axis++)
                brine_column(bucket, axis)[first + i] =
                    self->now[self->index.starts[tile] + first + i][axis] - corner[axis];
        }
        if (!soap_has(&self->solver, SOAP_COLLIDER))
            continue;
        brine_samples_of_particles(&probe, first, bucket->count, &ends);
        if (!brine_probe_travel(&probe, SOAP_SOLID, &starts, &ends, cores))
            return false;
        brine_samples_to_particles(&probe, first, &ends, SOAP_RADIUS);
    }
    return true;
}

static void store_tile(void *user, size_t tile) {
    const soap *self = user;
    const brine_state *state = &self->solver.state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    for (size_t i = 0, flat = self->index.starts[tile]; i < bucket->count; i++, flat++) {
        vquad velocity =
            (self->now[flat] - self->before[flat]) * (float)(state->voxel / self->step);
        for (size_t axis = 0; axis < 3; axis++)
            brine_column(bucket, BRINE_VELOCITY + axis)[i] = velocity[axis];
        for (size_t slot = 0; slot < SOAP_SLOTS; slot++)
            memcpy(brine_column(bucket, SOAP_MEMORY + slot) + i, &self->memories[flat][slot],
                   sizeof(float));
    }
}

BRINE_PHASE(soap_remember) {
    soap *self = (soap *)solver;
    const brine_tiles *tiles = &solver->state.tiles;
    memset(self->memories, 0, self->index.near.count * sizeof *self->memories);
    brine_each_tile_apart(tiles, note_tile, self);
    brine_each_tile(tiles, store_tile, self);
    return brine_try_tiles(tiles, store_positions, self, error);
}
