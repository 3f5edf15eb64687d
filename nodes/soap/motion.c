/* Verlet steps, in which springs and surfaces correct the positions by successive over-relaxation.
 */
#include "nodes/soap/soap.h"

#include "engine/base/error.h"
#include "engine/base/random.h"

#define CLINGING 0.1F /* the share of its gap that a bubble on a surface closes in a step */

enum {
    MOST_BUBBLES = 1 << 30
};

/* ---- Flat arrays ---- */

void SOAP(release_flat)(soap *self) {
    for (size_t tile = 0; self->bonds && tile < self->solver.state.tiles.count; tile++) {
        free(self->bonds[tile].springs.items);
        free(self->bonds[tile].touches.items);
    }
    SOAP(index_release)(&self->index);
    free(self->bonds);
    free(self->now);
    self->bonds = NULL;
    self->now = NULL;
}

/* A bubble's mass is that of its film. */
static void flatten_tile(void *user, size_t tile) {
    const soap *self = user;
    const brine_state *state = &self->solver.state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    for (size_t i = 0, flat = self->index.starts[tile]; i < bucket->count; i++, flat++) {
        float smallness = (float)state->voxel / brine_column(bucket, SOAP_RADIUS)[i];
        vquad at = {0, 0, 0, smallness * smallness}, velocity = {0};
        for (size_t axis = 0; axis < 3; axis++) {
            at[axis] = brine_column(bucket, axis)[i];
            velocity[axis] = brine_column(bucket, BRINE_VELOCITY + axis)[i];
        }
        self->now[flat] = at + soap_corner(&state->tiles, tile);
        self->before[flat] = self->now[flat] - velocity * (float)(self->step / state->voxel);
        self->names[flat] = (uint32_t)brine_random_bits(0, brine_particle_id(bucket, i)) << 2 | 16;
        for (size_t slot = 0; slot < SOAP_SLOTS; slot++)
            memcpy(&self->memories[flat][slot], brine_column(bucket, SOAP_MEMORY + slot) + i,
                   sizeof(float));
    }
}

bool SOAP(flatten)(brine_solver *solver, brine_error *error) {
    soap *self = (soap *)solver;
    self->steps = (int)brine_max(ceil(self->options->steps * solver->step * solver->setup.fps - 1e-6), 1);
    self->step = (float)(solver->step / self->steps);
    if (!SOAP(open_inputs)(solver, error) || !SOAP(index_build)(&self->index, &solver->state, error))
        return false;
    size_t count = self->index.near.count;
    self->bonds = calloc(solver->state.tiles.count, sizeof *self->bonds);
    self->now = brine_allocate_buffer(count + 1, 3 * sizeof(vquad) + (1 + SOAP_SLOTS) * sizeof(uint32_t));
    if (!self->bonds || !self->now || count > MOST_BUBBLES)
        return brine_fail_memory(error);
    self->before = self->now + count;
    self->kicks = self->before + count;
    self->memories = (uint32_t(*)[SOAP_SLOTS])(self->kicks + count);
    self->names = self->memories[count];
    brine_each_tile(&solver->state.tiles, flatten_tile, self);
    return true;
}

/* ---- A step ---- */

typedef struct sweep {
    const soap *self;
    float left;   /* seconds, from the step's end to the substep's */
    bool is_last; /* of the step's */
} sweep;

static float distance_of(const sweep *job, const soap_touch *touch) {
    return touch->offset +
           soap_dot(touch->normal, job->self->now[touch->bubble] + touch->velocity * job->left);
}

/* Those on a surface take its velocity, and cling to it. */
static void predict_tile(void *user, size_t tile) {
    const sweep *job = user;
    const soap *self = job->self;
    soap_bonds *bonds = &self->bonds[tile];
    float kept = expf((float)-self->options->drag * self->step);
    for (size_t i = self->index.starts[tile]; i < self->index.starts[tile + 1]; i++) {
        vquad move = (self->now[i] - self->before[i]) * kept + self->kicks[i];
        self->before[i] = self->now[i];
        self->now[i] += move;
    }
    for (size_t i = 0; i < bonds->touches.count; i++) {
        const soap_touch *touch = &bonds->touches.items[i];
        vquad *at = &self->now[touch->bubble];
        if (distance_of(job, touch) > touch->radius)
            continue;
        vquad slip = touch->velocity * self->step - (*at - self->before[touch->bubble]);
        vquad across = touch->normal * soap_dot(touch->normal, slip);
        *at += across + (slip - across) * (float)self->options->friction;
        *at -= touch->normal * (CLINGING * fmaxf(distance_of(job, touch) - touch->rest, 0));
        bonds->slip = fmaxf(bonds->slip, soap_dot(across, across) / (self->step * self->step));
    }
}

/* The nearest of the positions that are a period apart. Adding 1.5 * 2^23 rounds a float. */
BRINE_INLINE vquad unwrap(vquad away) {
    const vquad is_position = {1, 1, 1, 0};
    const float rounder = 0x1.8p23F * SOAP_PERIOD;
    return (away - ((away + rounder) - rounder)) * is_position;
}

BRINE_INLINE void solve_springs(const soap *self, soap_bonds *bonds, bool changes_states) {
    const float most = (float)self->options->relaxation, snap = (float)self->options->snap;
    const float closing = soap_closing_length(snap);
    const float pulls[] = {[SOAP_CLOSING] = SOAP_CLOSING_STIFFNESS * most, [SOAP_CLOSED] = most,
                           [SOAP_SNAPPED] = 0};
    vquad *now = self->now;
    size_t snapped = 0;
    for (soap_spring *spring = bonds->springs.items, *end = spring + bonds->springs.count;
         spring < end; spring++) {
        vquad *small = &now[spring->small], *large = &now[spring->large];
        vquad away = unwrap(*large - *small);
        float length = sqrtf(soap_dot(away, away) + 1e-12F), stretch = length - spring->rest;
        unsigned state = spring->state;
        if (changes_states) {
            bool snaps = (state == SOAP_CLOSED) & (length > snap * spring->rest);
            state = length < closing * spring->rest ? SOAP_CLOSED : state + snaps;
            spring->state = state & 3U;
            snapped += snaps;
        }
        float pull = pulls[state] * stretch, push = most * stretch;
        away *= (push < pull ? push : pull) / (length * ((*small)[3] + (*large)[3]));
        *small += away * (*small)[3];
        *large -= away * (*large)[3];
    }
    bonds->snapped += (double)snapped;
}

static void spring_tile(void *user, size_t tile) {
    const sweep *job = user;
    if (job->is_last)
        solve_springs(job->self, &job->self->bonds[tile], true);
    else
        solve_springs(job->self, &job->self->bonds[tile], false);
}

static void collide_tile(void *user, size_t tile) {
    const sweep *job = user;
    const soap_bonds *bonds = &job->self->bonds[tile];
    for (size_t i = 0; i < bonds->touches.count; i++) {
        const soap_touch *touch = &bonds->touches.items[i];
        job->self->now[touch->bubble] +=
            touch->normal * fmaxf(touch->rest - distance_of(job, touch), 0);
    }
}

/* Tiles that run together are a tile apart, which is over twice the longest spring. */
bool SOAP(move)(brine_solver *solver, brine_error *error) {
    const soap *self = (const soap *)solver;
    const brine_tiles *tiles = &solver->state.tiles;
    for (int step = self->steps; step-- > 0;) {
        sweep job = {self, (float)step * self->step};
        brine_each_tile(tiles, predict_tile, &job);
        for (int left = self->options->iterations; left-- > 0;) {
            job.is_last = left == 0;
            brine_each_tile_apart(tiles, spring_tile, &job);
            brine_each_tile(tiles, collide_tile, &job);
        }
    }
    return true;
}
