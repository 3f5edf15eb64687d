/* Floating without the liquid's pressure: a body that is too small or too shallow for the grid is
 * carried by the flow, and one that has left a guided region floats on the guide. Each of its
 * elements is lifted and dragged as far as it is under water, as in Morison's equation. The water
 * does not feel it. */
#include "nodes/bodies/bodies.h"

#define ADDED_MASS 0.5 /* of the water that it displaces, as for a sphere */
#define DRAG 0.5       /* coefficient */
#define DAMPING 0.5    /* by the waves that it would make, in units of sqrt(g / its size) */
#define AWASH 1.1      /* voxels above its keel: water that reaches there is felt by the grid */
#define SWAMPED 0.97   /* the share of a hold that is under the sea when that runs in */

enum {
    BATCH = 16 /* bodies in a task */
};

/* Sums over the elements that are in this rank's part of the water. */
typedef struct wetting {
    brine_load load;
    double volume, momentum[3]; /* of what is under water; the last is for a unit density */
    double awash;               /* how many points beside it are wet, well above its keel */
    double hold, held;          /* its volume, and that of the water in it */
} wetting;

typedef struct pass {
    bodies *self;
    bool are_solid;
    size_t water; /* the input, which its velocity follows */
    wetting *sums;
} pass;

/* ---- Elements in the world ---- */

typedef struct placed {
    brine_samples samples;
    const body_element *elements;
    double arms[BRINE_CELLS][3];
} placed;

static const body_elements *elements_of(const body *one) {
    return one->is_large ? &one->group->shape.elements : &one->group->shape.few_elements;
}

/* False if there are none from `first` on. */
static bool place(const bodies *self, const body *one, size_t first, placed *to) {
    const body_elements *all = elements_of(one);
    if (first >= all->count)
        return false;
    to->elements = all->items + first;
    to->samples.count = all->count - first < BRINE_CELLS ? all->count - first : BRINE_CELLS;
    for (size_t i = 0; i < to->samples.count; i++) {
        body_arm_of(one, to->elements[i].centre, to->arms[i]);
        to->samples.width[i] = (float)self->options->voxel;
        for (int c = 0; c < 3; c++)
            to->samples.at[c][i] = one->state.pose.position[c] + to->arms[i][c];
    }
    return true;
}

/* The side of an upright box that has the same spread along a unit vector. */
static double extent_along(const body *one, const double sides[3], const double way[3]) {
    double square = 0;
    for (int c = 0; c < 3; c++)
        square += pow(sides[c] * (one->axes.rows[0][c] * way[0] + one->axes.rows[1][c] * way[1] +
                                  one->axes.rows[2][c] * way[2]),
                      2);
    return one->scale * sqrt(square);
}

static double body_extent_along(const body *one, const double way[3]) {
    const brine_box *box = &one->group->shape.box;
    double sides[3];
    for (int c = 0; c < 3; c++)
        sides[c] = brine_max(box->high[c] - box->low[c],
                             one->group->shape.volume / one->group->shape.area);
    return extent_along(one, sides, way);
}

static void find_down(const bodies *self, double down[3]) {
    memcpy(down, self->options->gravity, sizeof self->options->gravity);
    down[1] = brine_length(down) > 0 ? down[1] : -1;
    brine_normalize(down);
}

/* How far under its centre its lowest point is. */
static double keel_of(const body *one, const double down[3]) {
    double deepest = 0, arm[3];
    for (const body_ball *ball = one->group->shape.balls.items;
         ball < one->group->shape.balls.items + one->ball_count; ball++) {
        body_arm_of(one, ball->centre, arm);
        deepest = brine_max(deepest, brine_dot(arm, down) + one->scale * ball->radius);
    }
    return deepest;
}

/* ---- Loads ---- */

/* How an element's wet share rises with its depth: through `share` at `depth`, over `band`. */
typedef struct ramp {
    double share, depth, band;
} ramp;

/* A small or thin body would jump its own height in a substep, so its ramp is a voxel long, and
 * passes through the depth at which it floats. */
static ramp ramp_of(const bodies *self, const body *one, const body_element *element,
                    const double down[3]) {
    if (one->is_large && one->thinnest >= self->options->voxel)
        return (ramp){0.5, 0, extent_along(one, element->sides, down)};
    double height = one->is_large ? one->thinnest : body_extent_along(one, down);
    double share = brine_min(
        one->mass / (self->options->density * one->group->shape.displaced * pow(one->scale, 3)), 1);
    return (ramp){share, (share - 0.5) * height, brine_max(height, self->options->voxel)};
}

static void add_drag(const bodies *self, const body *one, const double arm[3], const double flow[3],
                     double mass, brine_load *load) {
    const double *gravity = self->options->gravity;
    double slip[3], way[3], lever[6], weight = brine_length(gravity);
    brine_point_velocity(one->seen->velocity, arm, slip);
    for (int c = 0; c < 3; c++)
        way[c] = slip[c] = flow[c] - slip[c];
    brine_normalize(way);
    double damping = DAMPING * sqrt(weight / (2 * one->radius)) * self->kick * mass;
    double drag = brine_length(slip) > 0 ? DRAG / 2 * brine_length(slip) /
                                               body_extent_along(one, way) * self->kick * mass
                                         : 0;
    brine_load_tie(load, arm, drag + (body_is_solid(one) ? 0 : damping), slip);
    brine_load_tie(load, arm, ADDED_MASS * mass, (double[3]){0});
    if (!body_is_solid(one) || weight == 0)
        return;
    brine_lever(arm, gravity, lever);
    brine_add_square6(load->inertia, lever, damping / (weight * weight));
    brine_add6(load->impulse, lever, damping * brine_dot(slip, gravity) / (weight * weight));
}

/* The lift's growth with depth is implicit. */
static void add_element(const pass *job, const body *one, const body_element *element,
                        const double arm[3], double depth, const double flow[3], wetting *sum) {
    const bodies *self = job->self;
    const double *gravity = self->options->gravity;
    double down[3], lever[6];
    find_down(self, down);
    ramp rise = ramp_of(self, one, element, down);
    double wet = brine_clamp(rise.share + (depth - rise.depth) / rise.band, 0, 1);
    double volume = element->volume * pow(one->scale, 3), flooded = 0;
    if (element->kind == BODY_HOLD_AIR) {
        sum->hold += volume;
        sum->held += wet * volume;
        flooded = one->state.flooded;
    }
    volume *= element->kind == BODY_SHEET ? 1 : 1 - one->coupling;
    double mass = self->options->density * volume,
           weight = brine_length(gravity) * self->kick * mass;
    brine_lever(arm, down, lever);
    brine_add6(sum->load.impulse, lever, weight * (flooded - wet));
    if (wet > 0 && wet < 1)
        brine_add_square6(sum->load.inertia, lever, weight * self->solver.step / (2 * rise.band));
    if (wet == 0 || one->coupling == 1)
        return;
    add_drag(self, one, arm, flow, wet * mass, &sum->load);
    sum->volume += wet * volume;
    for (int c = 0; c < 3; c++)
        sum->momentum[c] += wet * volume * flow[c];
}

/* A body that the pressure moves needs the live liquid only for its sheets, its hold, or to tell if
 * it skims. */
static size_t water_for(const pass *job, const body *one) {
    const body_shape *shape = &one->group->shape;
    if (body_is_solid(one) != job->are_solid)
        return SIZE_MAX;
    return !body_is_solid(one) ? BODIES_WATER
           : one->coupling < 1 ? BODIES_GUIDE
           : shape->has_sheets || one->may_skim ||
                   (shape->hold.marks && job->self->options->edge > 0)
               ? BODIES_WATER
               : SIZE_MAX;
}

/* It looks just outside the body, since the level set inside a solid is only extrapolated. */
static bool count_awash(const pass *job, const brine_probe *probe, const body *one, wetting *sum) {
    double down[3], arm[3], local[3], voxel = job->self->options->voxel;
    brine_samples samples = {0};
    float distances[BRINE_CELLS];
    find_down(job->self, down);
    double keel = keel_of(one, down);
    for (size_t i = 0; i < one->ball_count && samples.count < BRINE_CELLS; i++) {
        const body_ball *ball = &one->group->shape.balls.items[i];
        for (int c = 0; c < 3; c++)
            local[c] =
                ball->centre[c] + (ball->radius + voxel / (2 * one->scale)) * ball->normal[c];
        body_arm_of(one, local, arm);
        for (int c = 0; c < 3; c++)
            samples.at[c][samples.count] = local[c] = one->state.pose.position[c] + arm[c];
        samples.count +=
            keel - brine_dot(arm, down) > AWASH * voxel && bodies_own(job->self, local);
    }
    if (!brine_probe_floats(probe, job->water, &samples, distances))
        return false;
    for (size_t i = 0; i < samples.count; i++)
        sum->awash += distances[i] < 0;
    return true;
}

static bool wet_batch(void *user, size_t task, int worker, brine_error *error) {
    const pass *job = user;
    const bodies *self = job->self;
    brine_probe probe = {&self->solver, 0, worker, error};
    placed at;
    float distances[BRINE_CELLS];
    brine_triples flow;
    for (size_t index = task * BATCH; index < (task + 1) * BATCH && index < self->count; index++) {
        const body *one = &self->all[index];
        if (one->is_large && one->may_skim && water_for(job, one) == job->water &&
            !count_awash(job, &probe, one, &job->sums[index]))
            return false;
        for (size_t first = 0; water_for(job, one) == job->water && place(self, one, first, &at);
             first += BRINE_CELLS) {
            if (!brine_probe_floats(&probe, job->water, &at.samples, distances) ||
                !brine_probe_vectors(&probe, job->water + 1, &at.samples, flow))
                return false;
            for (size_t i = 0; i < at.samples.count; i++)
                if (bodies_own(self, (double[]){at.samples.at[0][i], at.samples.at[1][i],
                                                at.samples.at[2][i]}))
                    add_element(job, one, &at.elements[i], at.arms[i], -distances[i],
                                (double[]){flow[0][i], flow[1][i], flow[2][i]}, &job->sums[index]);
        }
    }
    return true;
}

/* The water is opened only around the bodies, so that an ocean need not make its depths. */
static bool open_water(const pass *job, bool *is_needed, brine_error *error) {
    bodies *self = job->self;
    brine_box region = brine_box_empty();
    for (const body *one = self->all; one < self->all + self->count; one++) {
        double reach = 1.5 * one->radius + self->options->voxel;
        for (int c = 0; water_for(job, one) == job->water && c < 3; c++) {
            region.low[c] = brine_min(region.low[c], one->state.pose.position[c] - reach);
            region.high[c] = brine_max(region.high[c], one->state.pose.position[c] + reach);
        }
    }
    return !(*is_needed = !brine_box_is_empty(&region)) ||
           (brine_solver_open(&self->solver, job->water, &region, NULL, error) &&
            brine_solver_open(&self->solver, job->water + 1, &region, NULL, error));
}

/* The water's acceleration is how its velocity around the body has changed since the last substep.
 */
static void finish(const pass *job, body *one, const wetting *sum) {
    const bodies *self = job->self;
    body_state *state = &one->state;
    one->afloat = sum->load;
    for (int c = 0; sum->volume > 0 && c < 3; c++) {
        double flow = sum->momentum[c] / sum->volume;
        if (state->was_wet > 0)
            one->afloat.impulse[c] += (1 + ADDED_MASS) * self->options->density * sum->volume *
                                      (flow - state->flow[c]) * self->kick / self->solver.step;
        state->flow[c] = flow;
    }
    state->was_wet = sum->volume > 0;
    state->skims = sum->awash == 0;
    if (sum->hold > 0 && one->coupling == 1)
        state->flooded = sum->held / sum->hold;
    else if (sum->held > SWAMPED * sum->hold)
        state->flooded =
            brine_min(state->flooded + self->solver.step * sqrt(BRINE_GRAVITY / one->radius), 1);
}

/* A bottom or a deck within a fraction of a cell of the waterline is now felt and now not, which
 * would stir the water for ever. So a body that floats so shallowly is carried, until water rises
 * up it. */
void body_choose_model(const bodies *self, body *one) {
    bool skims = one->may_skim && body_grip(self, one) == 0 &&
                 (one->state.skims > 0 || one->thinnest < self->options->voxel);
    one->seen->radius = one->is_large && !skims ? one->radius : 0;
}

bool bodies_find_skimming(bodies *self, brine_error *error) {
    brine_probe probe = {&self->solver, .error = error};
    EACH_BODY (one, self) {
        wetting sum = {.awash = 0};
        if (one->is_large && one->may_skim &&
            !(brine_solver_open(&self->solver, BODIES_INITIAL, NULL, NULL, error) &&
              count_awash(&(pass){self, true, BODIES_INITIAL}, &probe, one, &sum)))
            return false;
        one->state.skims =
            one->is_large && one->may_skim &&
            brine_all_total(self->solver.state.tiles.ranks, BRINE_SUM, sum.awash) == 0;
        body_choose_model(self, one);
    }
    return true;
}

/* ---- Leaving a guided region ---- */

/* The pressure hands a body over to the guide across the middle half of the rim, so it has let go
 * before any of the body lies where it is not solved for. A mast in the rim does not count. */
static bool find_coupling(bodies *self, body *one, brine_error *error) {
    brine_probe probe = {&self->solver, .error = error};
    double edge = self->options->edge, inset = INFINITY, wet_inset = INFINITY;
    float outside[BRINE_CELLS], heights[BRINE_CELLS];
    placed at;
    for (size_t first = 0; place(self, one, first, &at); first += BRINE_CELLS) {
        if (!brine_probe_floats(&probe, BODIES_REGION, &at.samples, outside) ||
            !brine_probe_floats(&probe, BODIES_GUIDE, &at.samples, heights))
            return false;
        for (size_t i = 0; i < at.samples.count; i++) {
            double size = one->scale * brine_length(at.elements[i].sides) / 2,
                   own = -outside[i] - size / 2;
            inset = brine_min(inset, own);
            wet_inset = heights[i] < size + edge / 4 ? brine_min(wet_inset, own) : wet_inset;
        }
    }
    one->coupling = brine_clamp(2 * (isfinite(wet_inset) ? wet_inset : inset) / edge - 0.5, 0, 1);
    return true;
}

static bool find_couplings(bodies *self, brine_error *error) {
    bool is_guided = self->options->edge > 0, has_solids = false;
    for (body *one = self->all; one < self->all + self->count; one++) {
        one->coupling = body_is_solid(one) && !is_guided;
        has_solids |= body_is_solid(one);
    }
    if (!is_guided || !has_solids)
        return true;
    bool ok = open_water(&(pass){self, true, BODIES_GUIDE}, &has_solids, error) &&
              brine_solver_open(&self->solver, BODIES_REGION, NULL, NULL, error);
    for (body *one = self->all; ok && one < self->all + self->count; one++)
        ok = !body_is_solid(one) || find_coupling(self, one, error);
    return ok;
}

bool bodies_float(bodies *self, bool are_solid, brine_error *error) {
    pass job = {self, are_solid, .sums = calloc(self->count + 1, sizeof(wetting))};
    bool ok = (job.sums || brine_fail_memory(error)) && (!are_solid || find_couplings(self, error)),
         is_any = false;
    for (job.water = BODIES_WATER; ok && job.water <= BODIES_GUIDE; job.water += 2) {
        bool is_needed = false;
        ok = open_water(&job, &is_needed, error) &&
             (!is_needed ||
              brine_try_all(self->solver.setup.context, (self->count + BATCH - 1) / BATCH,
                            wet_batch, &job, error));
        is_any |= is_needed;
    }
    if (ok && is_any)
        brine_all_reduce(self->solver.state.tiles.ranks, BRINE_SUM, (double *)job.sums,
                         self->count * sizeof(wetting) / sizeof(double));
    for (size_t i = 0; ok && i < self->count; i++)
        if (body_is_solid(&self->all[i]) == are_solid)
            finish(&job, &self->all[i], &job.sums[i]);
    free(job.sums);
    return ok;
}
