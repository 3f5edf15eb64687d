/* Verlet steps, in which springs and surfaces correct the positions by successive over-relaxation.
 */
#include "nodes/soap/soap.h"

#include "engine/base/memory.h"

#define CLINGING 0.06F /* the radii by which a surface draws a bubble in, in a sweep */
#define GRIP 2.0F      /* Coulomb's coefficient, which keeps a pile's foot from creeping */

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

static void flatten_tile(void *user, size_t tile) {
    const soap *self = user;
    const brine_state *state = &self->solver.state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    for (size_t i = 0, flat = self->index.starts[tile]; i < bucket->count; i++, flat++) {
        vquad at = {0}, velocity = {0};
        for (size_t axis = 0; axis < 3; axis++) {
            at[axis] = brine_column(bucket, axis)[i];
            velocity[axis] = brine_column(bucket, BRINE_VELOCITY + axis)[i];
        }
        self->now[flat] = at + soap_corner(&state->tiles, tile);
        self->before[flat] = self->now[flat] - velocity * (float)(self->step / state->voxel);
        self->names[flat] = (uint32_t)brine_random_bits(0, brine_particle_id(bucket, i)) << 5 | 16;
        for (size_t slot = 0; slot < SOAP_SLOTS; slot++)
            memcpy(&self->memories[flat][slot], brine_column(bucket, SOAP_MEMORY + slot) + i,
                   sizeof(float));
    }
}

/* A substep may need shorter steps than usual. The foam must not stiffen with them, or it would
 * jolt; and a relaxation w acts as a stiffness of w / (2 - w) over the step's square. */
static void divide_substep(soap *self) {
    const soap_parameters *options = self->options;
    double usual = options->steps * self->solver.step * 24;
    self->steps = (int)brine_max(ceil(usual - 1e-6), 1);
    self->step = (float)(self->solver.step / self->steps);
    double share = usual / self->steps;
    double stiffness = options->relaxation / (2 - options->relaxation) * share * share;
    self->relaxation = (float)(2 * stiffness / (1 + stiffness));
    self->damping = (float)(options->damping * share);
}

BRINE_PHASE(soap_flatten) {
    soap *self = (soap *)solver;
    divide_substep(self);
    if (!SOAP(open_inputs)(solver, solver->time, error) ||
        !brine_solver_open_solid(solver, SOAP_SOLID, true, error) ||
        !SOAP(index_build)(&self->index, &solver->state, error))
        return false;
    size_t count = self->index.near.count;
    self->bonds = calloc(solver->state.tiles.count, sizeof *self->bonds);
    self->now =
        brine_allocate_buffer(count + 1, 3 * sizeof(vquad) + (1 + SOAP_SLOTS) * sizeof(uint32_t));
    if (!self->bonds || !self->now || count >= 1U << 30)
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
    float left; /* seconds, from the step's end to the substep's */
} sweep;

static float distance_of(const sweep *job, const soap_touch *touch) {
    return touch->offset +
           soap_dot(touch->normal, job->self->now[touch->bubble] + touch->velocity * job->left);
}

/* What it would have to move, to keep pace with the surface in this step. */
static vquad slip_of(const soap *self, const soap_touch *touch) {
    return touch->velocity * self->step - (self->now[touch->bubble] - self->before[touch->bubble]);
}

/* Those on a surface take its velocity. */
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
        vquad slip = slip_of(self, touch);
        vquad across = touch->normal * soap_dot(touch->normal, slip);
        *at += across + (slip - across) * (float)self->options->friction;
        bonds->slip = fmaxf(bonds->slip, soap_dot(across, across) / (self->step * self->step));
    }
}

/* The nearest of the positions that are a period apart. Adding 1.5 * 2^23 rounds a float. */
BRINE_INLINE vquad unwrap(vquad away) {
    const float rounder = 0x1.8p23F * SOAP_PERIOD;
    return away - ((away + rounder) - rounder);
}

/* Closes and snaps springs, and damps them. The velocity is kept in the position before. */
static void review_tile(void *user, size_t tile) {
    const soap *self = user;
    soap_bonds *bonds = &self->bonds[tile];
    const vquad *now = self->now;
    vquad *before = self->before;
    const float damping = self->damping / 2, snapping = (float)pow(self->options->snap, 2);
    size_t snapped = 0;
    for (soap_spring *spring = bonds->springs.items, *end = spring + bonds->springs.count;
         spring < end; spring++) {
        size_t small = spring->small, large = spring->large;
        vquad away = now[large] - now[small];
        vquad slip = (away - (before[large] - before[small])) * damping;
        before[small] -= slip;
        before[large] += slip;
        float square = soap_dot(unwrap(away), unwrap(away)), rest = spring->rest * spring->rest;
        unsigned snaps = (spring->state == SOAP_CLOSED) & (square > snapping * rest);
        unsigned closes = square < SOAP_CLOSED_LENGTH * SOAP_CLOSED_LENGTH * rest;
        spring->state = (closes * SOAP_CLOSED + !closes * (spring->state + snaps)) & 3U;
        snapped += snaps;
    }
    bonds->snapped += (double)snapped;
}

/* All bubbles have one mass, so all springs have one stiffness, as surface tension gives them. */
BRINE_INLINE void solve_springs(const soap *self, const soap_bonds *bonds, bool goes_back) {
    static const float most_strain[] = {
        [SOAP_CLOSING] = SOAP_TENSION, [SOAP_CLOSED] = 1e9F, [SOAP_SNAPPED] = 0};
    const float relaxation = self->relaxation / 2;
    const soap_spring *springs = bonds->springs.items;
    vquad *now = self->now;
    for (size_t i = 0, count = bonds->springs.count; i < count; i++) {
        soap_spring spring = springs[goes_back ? count - 1 - i : i];
        vquad small = now[spring.small], large = now[spring.large], away = unwrap(large - small);
        float length = sqrtf(soap_dot(away, away) + 1e-12F), stretch = length - spring.rest;
        float most = most_strain[spring.state] * spring.rest;
        away *= relaxation * (stretch < most ? stretch : most) / length;
        now[spring.small] = small + away;
        now[spring.large] = large - away;
    }
}

static void sweep_tile(void *self, size_t tile) {
    solve_springs(self, &((const soap *)self)->bonds[tile], false);
}

static void sweep_tile_back(void *self, size_t tile) {
    solve_springs(self, &((const soap *)self)->bonds[tile], true);
}

static void collide_tile(void *user, size_t tile) {
    const sweep *job = user;
    const soap_bonds *bonds = &job->self->bonds[tile];
    for (size_t i = 0; i < bonds->touches.count; i++) {
        const soap_touch *touch = &bonds->touches.items[i];
        float distance = distance_of(job, touch),
              cling = CLINGING * job->self->relaxation * touch->radius;
        if (distance > touch->radius)
            continue;
        float push = fmaxf(touch->rest - distance, -cling);
        vquad slide = slip_of(job->self, touch);
        slide -= touch->normal * soap_dot(touch->normal, slide);
        float grip = GRIP * (float)job->self->options->friction * (fmaxf(push, 0) + cling);
        job->self->now[touch->bubble] +=
            touch->normal * push + slide * fminf(grip / sqrtf(soap_dot(slide, slide) + 1e-20F), 1);
    }
}

/* Tiles that run together are a tile apart, which is over twice the longest spring. Sweeps that
 * went only one way would feed vibrations when over-relaxed. */
BRINE_PHASE(soap_move) {
    const soap *self = (const soap *)solver;
    const brine_tiles *tiles = &solver->state.tiles;
    for (int step = self->steps; step-- > 0;) {
        sweep job = {self, (float)step * self->step};
        brine_each_tile(tiles, predict_tile, &job);
        for (int left = self->options->iterations; left-- > 0;) {
            brine_each_tile_apart(tiles, sweep_tile, solver);
            brine_each_tile(tiles, collide_tile, &job);
            brine_each_tile_apart_back(tiles, sweep_tile_back, solver);
            brine_each_tile(tiles, collide_tile, &job);
        }
        brine_each_tile_apart(tiles, review_tile, solver);
    }
    return true;
}
