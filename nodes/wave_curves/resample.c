/* Keeps the points evenly spaced, cuts the curves where they fold or fade, and holds the budget. */
#include "nodes/wave_curves/fronts.h"

#define MOST_SAG 0.15F  /* radians of phase between a segment and the arc that it stands for */
#define MOST_PHASE 1.0F /* radians from one end to the other */
#define CROWDED 0.9     /* the share of the budget at which the faintest start to fade */
#define FADING 3        /* 1/s: how fast the least steepness then rises, or falls again */

enum {
    MOST_HALVINGS = 16,
    BINS = 512 /* of the squared steepness, 16 to an octave */
};

typedef struct resampling {
    const fronts *self;
    front_points *out;
    size_t first; /* of the curve that is being written */
    bool ok;
} resampling;

/* ---- Segments ---- */

typedef struct segment {
    float along[3], length, bend; /* the last is the change in direction, dotted with `along` */
} segment;

static segment segment_of(const front_point *a, const front_point *b) {
    segment result = {.bend = 0};
    for (int axis = 0; axis < 3; axis++) {
        result.along[axis] = (float)(b->position[axis] - a->position[axis]);
        result.bend += result.along[axis] * (b->direction[axis] - a->direction[axis]);
    }
    result.length = sqrtf(front_dot(result.along, result.along));
    return result;
}

/* It runs backward, or round a cusp. */
static bool is_folded(const front_point *a, const front_point *b) {
    segment between = segment_of(a, b);
    float tangents[2][3];
    front_tangent(a, tangents[0]);
    front_tangent(b, tangents[1]);
    return !(front_dot(between.along, tangents[0]) + front_dot(between.along, tangents[1]) >
             0.4F * between.length) ||
           front_dot(a->direction, b->direction) < 0.5F;
}

/* Above 1 if it should be halved. */
static float coarseness(const fronts *self, const front_point *a, const front_point *b) {
    segment between = segment_of(a, b);
    float wavelengths = between.length / front_wavelength(a);
    float length = wavelengths / (1.4F * (float)self->options->spacing);
    float sag = sqrtf(a->wavenumber * fabsf(between.bend) / (8 * MOST_SAG));
    float phase = fabsf(front_wrap(b->phase - a->phase)) / MOST_PHASE;
    return wavelengths < 0.25F ? length : (float)brine_max(length, brine_max(sag, phase));
}

/* On the circle that is square to both directions. */
static front_point midway(const front_point *a, const front_point *b) {
    front_point point = *a;
    for (int axis = 0; axis < 3; axis++) {
        point.direction[axis] += b->direction[axis];
        point.normal[axis] += b->normal[axis];
        point.velocity[axis] = (a->velocity[axis] + b->velocity[axis]) / 2;
    }
    front_normalise(point.direction);
    front_normalise(point.normal);
    float sag = segment_of(a, b).bend / (4 + 4 * front_dot(point.direction, a->direction));
    for (int axis = 0; axis < 3; axis++)
        point.position[axis] =
            (a->position[axis] + b->position[axis]) / 2 + sag * point.direction[axis];
    point.phase = front_wrap(a->phase + front_wrap(b->phase - a->phase) / 2);
    point.wavenumber = (a->wavenumber + b->wavenumber) / 2;
    point.action = (a->action + b->action) / 2;
    point.radius = (a->radius + b->radius) / 2;
    point.gravity = (a->gravity + b->gravity) / 2;
    point.growth = (a->growth + b->growth) / 2;
    return point;
}

/* ---- Curves ---- */

static front_point *last_of(const resampling *job) {
    return job->out->count > job->first ? &job->out->items[job->out->count - 1] : NULL;
}

static void end_curve(resampling *job) {
    if (job->out->count == job->first + 1)
        job->out->count--;
    if (last_of(job))
        last_of(job)->is_last = true;
    job->first = job->out->count;
}

static void reach(resampling *job, front_point to, int halvings) {
    if (last_of(job) && halvings < MOST_HALVINGS &&
        job->out->count < 4 * (size_t)job->self->options->budget &&
        coarseness(job->self, last_of(job), &to) > 1) {
        reach(job, midway(last_of(job), &to), halvings + 1);
        reach(job, to, halvings + 1);
        return;
    }
    to.is_last = false;
    job->ok &= BRINE_PUSH(*job->out, to);
}

static bool is_worth_keeping(const fronts *self, const front_point *point) {
    double least = self->solver.state.numbers[FRONTS_LEAST];
    return front_is_alive(point) && front_promise(point) > least * least;
}

static bool resample(fronts *self, brine_error *error) {
    resampling job = {self, &self->spare, 0, true};
    self->spare.count = 0;
    for (size_t i = 0; i < self->points.count; i++) {
        const front_point *point = &self->points.items[i];
        bool is_kept = is_worth_keeping(self, point);
        if (!is_kept || (last_of(&job) && is_folded(last_of(&job), point)))
            end_curve(&job);
        bool is_spare = last_of(&job) && !point->is_last &&
                        coarseness(self, last_of(&job), point + 1) < 0.6F &&
                        is_worth_keeping(self, point + 1) && !is_folded(point, point + 1);
        if (is_kept && !is_spare)
            reach(&job, *point, 0);
        if (point->is_last)
            end_curve(&job);
    }
    front_points old = self->points;
    self->points = self->spare;
    self->spare = old;
    return job.ok || brine_fail_memory(error);
}

/* ---- The budget ---- */

/* The least steepness that no more than this many points are above. */
static double steepness_of_best(const fronts *self, double count) {
    size_t counts[BINS] = {0}, bin = 0;
    for (size_t i = 0; i < self->points.count; i++)
        counts[(size_t)brine_clamp(-16 * log2f(front_promise(&self->points.items[i])), 0,
                                   BINS - 1)]++;
    for (double total = 0; bin < BINS - 1 && (total += (double)counts[bin]) <= count;)
        bin++;
    return exp2(-(double)bin / 32);
}

/* At random, since curves that are equally steep would all go together. */
static void drop_curves(fronts *self, double share_kept, uint64_t round) {
    int32_t parts[] = {self->solver.frame, self->solver.substep, (int32_t)round};
    uint64_t seed = BRINE_KEY_OF(parts).words[0], curve = 0;
    size_t kept = 0;
    for (size_t i = 0; i < self->points.count; i++) {
        front_point point = self->points.items[i];
        if (brine_random_share(seed, curve) < share_kept)
            self->points.items[kept++] = point;
        curve += point.is_last;
    }
    self->points.count = kept;
}

void brine_fronts_warn_of_budget(fronts *self) {
    if (!self->has_warned)
        brine_solver_warn(&self->solver,
                          "frame %d is near the 'budget' of %d points, so its ripples are thinned: "
                          "raise that or 'min_wavelength'",
                          self->solver.frame, self->options->budget);
    self->has_warned = true;
}

/* The better half of the budget never fades. */
bool brine_fronts_resample(brine_solver *solver, brine_error *error) {
    fronts *self = (fronts *)solver;
    double *least = &solver->state.numbers[FRONTS_LEAST], budget = self->options->budget;
    bool ok = resample(self, error), is_crowded = (double)self->points.count > CROWDED * budget;
    if (is_crowded)
        brine_fronts_warn_of_budget(self);
    for (uint64_t round = 0; (double)self->points.count > budget; round++)
        drop_curves(self, 0.98 * budget / (double)self->points.count, round);
    double change = exp(FADING * solver->step);
    *least = is_crowded
                 ? brine_min(*least * change, steepness_of_best(self, CROWDED * budget / 2) / 2)
                 : *least / sqrt(change);
    *least = brine_max(*least, self->options->least_steepness);
    return ok;
}
