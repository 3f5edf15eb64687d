/* Solids that move: the velocity of one that has none of its own, and particles' paths past it. */
#include "engine/sim/solver.h"

#include "engine/eval/sampler.h"
#include "engine/graph/builder.h"
#include "engine/io/sequence.h"

#define CONTACT 0.98F      /* radii from a solid, at which a path is turned along it */
#define FASTEST 340        /* m/s: of a solid */
#define INSTANT (1.0 / 64) /* frames */
#define LEAST_RADIUS 1e-3F /* voxels */
#define LIFTED_STRIDE 0.7F /* the share of the room above a solid that a stride along it takes */

enum {
    MOST_STRIDES = 96,
    FITTING_STEPS = 3,
    BOUNDS_EFFORT = 400
};

static void advance(brine_samples *samples, size_t i, brine_triples way, float length) {
    for (int axis = 0; axis < 3; axis++)
        samples->at[axis][i] += length * way[axis][i];
}

static float dot(brine_triples a, brine_triples b, size_t i) {
    return a[0][i] * b[0][i] + a[1][i] * b[1][i] + a[2][i] * b[2][i];
}

/* ---- Velocity ---- */

/* Whether it stands still anywhere among 8^3 places. All ranks look at the same ones. */
static bool lacks_velocity(const brine_solver *solver, brine_solid solid, bool *lacks,
                           brine_error *error) {
    *lacks = true;
    if (!solid.velocity || !brine_solver_has(solver, solid.velocity))
        return true;
    brine_box box = brine_solver_rough_bounds(solver, solid.shape, BOUNDS_EFFORT);
    brine_samples samples = {brine_box_is_empty(&box) ? 0 : BRINE_CELLS};
    brine_triples velocity;
    for (int axis = 0; axis < 3; axis++) {
        double reach = 1e3 * solver->state.voxel,
               low = brine_max(box.low[axis], -BRINE_WORLD_LIMIT),
               side = brine_min(box.high[axis], BRINE_WORLD_LIMIT) - low;
        bool is_endless = side >= BRINE_WORLD_LIMIT;
        for (size_t i = 0; i < samples.count; i++)
            samples.at[axis][i] =
                (is_endless ? -reach : low) +
                (is_endless ? 2 * reach : side) * ((double)brine_cell_place(i, axis) + 0.5) / 8;
    }
    if (!brine_probe_vectors(&(brine_probe){solver, .error = error}, solid.velocity, &samples,
                             velocity))
        return false;
    *lacks = false;
    for (size_t i = 0; i < samples.count; i++)
        *lacks |= dot(velocity, velocity, i) == 0;
    return true;
}

typedef struct jump_search {
    brine_map seen;
    bool found;
} jump_search;

static bool is_unseen(void *user, const brine_node *node, size_t input) {
    return node->inputs[input]->traits.animated &&
           !brine_map_find(&((jump_search *)user)->seen, node->inputs[input]->key, &(size_t){0});
}

static bool look_for_jumps(void *user, const brine_node *node) {
    jump_search *job = user;
    const char *path = NULL;
    job->found |= strcmp(node->type->name, "floor") == 0 ||
                  (brine_next_path(node, &(size_t){0}, &path) && path && brine_is_sequence(path));
    return brine_map_put(&job->seen, node->key, 0);
}

/* Whether it may stand still within a frame, as a sequence of files does, and then jump. */
static bool moves_in_jumps(const brine_node *shape) {
    jump_search job = {{0}};
    bool is_known = brine_walk_inputs(&(brine_walk){is_unseen, look_for_jumps, &job}, shape, NULL);
    brine_map_release(&job.seen);
    return job.found || !is_known;
}

static void measure_shift(brine_solver *solver, size_t shape) {
    brine_box boxes[2];
    for (int k = 0; k < 2; k++)
        boxes[k] =
            brine_sampler_bounds(solver->core->inputs[k ? shape : brine_past(solver, BRINE_LATELY)]
                                     .fields.workers.samplers[0],
                                 0, 0, (size_t)4 * BOUNDS_EFFORT);
    for (int axis = 0; axis < 3; axis++) {
        double twice =
            (boxes[1].low[axis] - boxes[0].low[axis]) + (boxes[1].high[axis] - boxes[0].high[axis]);
        solver->core->shift[axis] = fabs(twice) < BRINE_WORLD_LIMIT ? twice / 2 : 0;
    }
}

/* The first frame has no past, and looks ahead. */
static bool open_lately(brine_solver *solver, size_t shape, brine_error *error) {
    const brine_node *node = brine_solver_node(solver, shape);
    bool jumps = moves_in_jumps(node);
    double span = (jumps ? 1 : INSTANT) *
                  brine_frame_length(brine_setup_tempo(&solver->setup), solver->frame + 1);
    double then = !solver->substep ? solver->time + span
                  : jumps          ? brine_solver_earlier(solver)
                                   : solver->time - span;
    if (!brine_open_past(solver, BRINE_LATELY, node, then, error))
        return false;
    solver->core->lag = solver->time - then;
    if (jumps)
        measure_shift(solver, shape);
    return true;
}

bool brine_solver_open_solid(brine_solver *solver, brine_solid solid, bool sweeps,
                             brine_error *error) {
    const brine_node *shape = brine_solver_node(solver, solid.shape);
    bool lacks = false;
    solver->core->lag = 0;
    if (!shape->traits.animated)
        return true;
    if (!lacks_velocity(solver, solid, &lacks, error) ||
        (lacks && !open_lately(solver, solid.shape, error)))
        return false;
    return !sweeps || !solver->substep ||
           brine_open_past(solver, BRINE_SUBSTEP_AGO, shape, solver->core->started, error);
}

/* A Gauss-Newton step toward the shift that takes points onto a surface. Along directions that the
 * normals do not tell, it is 0. */
static void step_shift(const brine_contact *contact, size_t count, double shift[3]) {
    double matrix[3][3] = {{0}}, right[3] = {0}, across[3];
    for (int a = 0; a < 3; a++) {
        matrix[a][a] = 1e-3 * (double)count;
        for (size_t i = 0; i < count; i++) {
            right[a] += contact->normal[a][i] * contact->distance[i];
            for (int b = 0; b < 3; b++)
                matrix[a][b] += contact->normal[a][i] * contact->normal[b][i];
        }
    }
    for (int a = 0; a < 3; a++) {
        brine_cross(matrix[(a + 1) % 3], matrix[(a + 2) % 3], across);
        shift[a] += brine_dot(right, across) / brine_dot(matrix[a], across);
    }
}

static double misfit_of(const brine_contact *contact, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabsf(contact->distance[i]);
    return sum;
}

/* Points just off the surface, which a thin wall's small move leaves on their own side of it. */
typedef struct marks {
    brine_samples samples;
    float heights[BRINE_CELLS];
} marks;

/* Those points moved back by one shift, and how much higher they were there. */
typedef struct fit {
    double shift[3];
    brine_samples moved;
    brine_contact then;
} fit;

/* Iterative closest points (Chen and Medioni, 1992), from the fit's present shift. */
static bool improve_fit(const brine_probe *probe, size_t past, const marks *marks, int steps,
                        fit *fit) {
    const brine_samples *feet = &marks->samples;
    fit->moved = *feet;
    for (int step = 0;; step++) {
        for (int axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < feet->count; i++)
                fit->moved.at[axis][i] = feet->at[axis][i] - fit->shift[axis];
        if (!brine_probe_contact(probe, past, &fit->moved, &fit->then))
            return false;
        for (size_t i = 0; i < feet->count; i++)
            fit->then.distance[i] -= marks->heights[i];
        if (step == steps || misfit_of(&fit->then, feet->count) == 0)
            return true;
        step_shift(&fit->then, feet->count, fit->shift);
    }
}

/* Finds the one move that best takes these points of the surface back to where it was. It is 0 if
 * it explains too little. A jump past a wall's middle misleads the search, so that starts from the
 * move of the whole solid too. */
static bool fit_shift(const brine_probe *probe, const marks *marks, fit *best) {
    const brine_samples *feet = &marks->samples;
    const double *whole = probe->solver->core->shift;
    size_t past = brine_past(probe->solver, BRINE_LATELY);
    memset(best->shift, 0, sizeof best->shift);
    if (!improve_fit(probe, past, marks, 0, best))
        return false;
    double least = misfit_of(&best->then, feet->count) / 4;
    for (int start = 0; least > 0 && start <= (brine_length(whole) > 0); start++) {
        fit trial;
        for (int axis = 0; axis < 3; axis++)
            trial.shift[axis] = start ? 0 : whole[axis];
        if (!improve_fit(probe, past, marks, FITTING_STEPS, &trial))
            return false;
        double misfit = misfit_of(&trial.then, feet->count);
        if (misfit < least && brine_length(trial.shift) < 32 * probe->solver->state.voxel) {
            *best = trial;
            least = misfit / 2 - 0.01 * probe->solver->state.voxel * (double)feet->count;
        }
    }
    return true;
}

/* After that move, the nearest point of the surface came from the nearest point to it then.
 * Unless that is still on the surface: then a new part has appeared. */
static bool infer_motion(const brine_probe *probe, size_t shape, brine_samples samples,
                         brine_triples velocity) {
    brine_contact now;
    fit fit;
    float left[BRINE_CELLS];
    if (!brine_probe_contact(probe, shape, &samples, &now))
        return false;
    for (size_t i = 0; i < samples.count; i++)
        advance(&samples, i, now.normal, (float)probe->solver->state.voxel / 4 - now.distance[i]);
    marks marks = {samples};
    brine_contact lifted;
    if (!brine_probe_contact(probe, shape, &samples, &lifted))
        return false;
    memcpy(marks.heights, lifted.distance, sizeof marks.heights);
    if (!fit_shift(probe, &marks, &fit))
        return false;
    brine_contact *then = &fit.then;
    for (size_t i = 0; i < samples.count; i++)
        advance(&fit.moved, i, then->normal, -then->distance[i]);
    if (!brine_probe_floats(probe, shape, &fit.moved, left))
        return false;
    for (size_t i = 0; i < samples.count; i++) {
        if (dot(velocity, velocity, i) > 0)
            continue;
        float rest = fabsf(left[i] - marks.heights[i]) < 0.05F * fabsf(then->distance[i])
                         ? 0
                         : then->distance[i];
        /* A back that has passed the solid's middle is nearer to the old front. */
        bool has_passed = rest < 0 && dot(now.normal, then->normal, i) < 0;
        for (int axis = 0; axis < 3; axis++)
            velocity[axis][i] =
                (float)((fit.shift[axis] + (has_passed ? &now : then)->normal[axis][i] * rest) /
                        probe->solver->core->lag);
    }
    return true;
}

bool brine_probe_motion(const brine_probe *probe, brine_solid solid, const brine_samples *samples,
                        brine_triples velocity) {
    if (!solid.velocity)
        memset(velocity, 0, sizeof(brine_triples));
    else if (!brine_probe_vectors(probe, solid.velocity, samples, velocity))
        return false;
    brine_samples resting = {0};
    for (size_t i = 0; probe->solver->core->lag != 0 && i < samples->count; i++) {
        for (int axis = 0; axis < 3; axis++)
            resting.at[axis][resting.count] = samples->at[axis][i];
        resting.count += dot(velocity, velocity, i) == 0;
    }
    float now[BRINE_CELLS], then[BRINE_CELLS];
    if (resting.count &&
        !(brine_probe_floats(probe, solid.shape, &resting, now) &&
          brine_probe_floats(probe, brine_past(probe->solver, BRINE_LATELY), &resting, then)))
        return false;
    bool has_moved = false;
    for (size_t i = 0; i < resting.count; i++)
        has_moved |= now[i] != then[i];
    return !has_moved || infer_motion(probe, solid.shape, *samples, velocity);
}

/* A miss that a reversal cannot explain is a part that has just appeared. A body that also turns is
 * nearly still in places, so a reversal is judged by the fastest sample. */
static bool is_swerve(const brine_solver *solver, double miss, double fastest) {
    return fabs(miss) > solver->state.voxel / 10 && fabs(miss) < 3 * fastest * solver->step;
}

/* In a corner, a foot that has missed its own wall is nearer to the other one. So the feet are
 * first given the one shift that suits them all, if it explains most of their misses. */
static bool swerve_together(const brine_probe *probe, const marks *feet, fit *best,
                            double fastest) {
    const brine_solver *solver = probe->solver;
    size_t count = feet->samples.count, swerves = 0;
    for (size_t i = 0; i < count; i++)
        swerves += is_swerve(solver, best->then.distance[i], fastest);
    if (!swerves)
        return true;
    fit trial = {{0}};
    if (!improve_fit(probe, brine_past(solver, BRINE_SUBSTEP_AGO), feet, 2 * FITTING_STEPS, &trial))
        return false;
    if (misfit_of(&trial.then, count) <= misfit_of(&best->then, count) / 2 &&
        is_swerve(solver, brine_length(trial.shift), fastest))
        *best = trial;
    return true;
}

/* The velocity should lead back to the surface as it was. An inferred velocity is a mean already,
 * and is smoother than a sequence's jumps. */
bool brine_probe_mean_motion(const brine_probe *probe, brine_solid solid,
                             const brine_samples *samples, brine_triples velocity) {
    const brine_solver *solver = probe->solver;
    if (!brine_probe_motion(probe, solid, samples, velocity))
        return false;
    if (!brine_solver_node(solver, solid.shape)->traits.animated || !solver->substep ||
        solver->core->lag != 0)
        return true;
    marks feet = {*samples};
    fit fit = {{0}};
    brine_contact now;
    if (!brine_probe_contact(probe, solid.shape, samples, &now))
        return false;
    for (size_t i = 0; i < samples->count; i++)
        advance(&feet.samples, i, now.normal, -now.distance[i]);
    /* Around a CSG edge they fall short of the surface, which is no swerve. */
    if (!brine_probe_floats(probe, solid.shape, &feet.samples, feet.heights))
        return false;
    double fastest = 0;
    for (size_t i = 0; i < samples->count; i++) {
        advance(&feet.samples, i, velocity, (float)-solver->step);
        fastest = brine_max(fastest, sqrtf(dot(velocity, velocity, i)));
    }
    if (!improve_fit(probe, brine_past(solver, BRINE_SUBSTEP_AGO), &feet, 0, &fit) ||
        !swerve_together(probe, &feet, &fit, fastest))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        float miss = is_swerve(solver, fit.then.distance[i], fastest) ? fit.then.distance[i] : 0;
        for (int axis = 0; axis < 3; axis++)
            velocity[axis][i] +=
                (float)((fit.shift[axis] + miss * fit.then.normal[axis][i]) / solver->step);
    }
    return true;
}

/* ---- Paths. They are sphere traced (Hart, Sphere Tracing, 1996) in the solid's own frame ---- */

/* Moves samples out to their margins from the solid, as from each wall of a corner in turn. A move
 * that ends too near a wall which faces the same way has crossed that wall, and is not made. */
static bool stand_back(const brine_probe *probe, size_t shape, brine_samples *samples,
                       brine_contact *contact, const float *margins) {
    for (int round = 0; round < 3; round++) {
        brine_samples moved = *samples;
        brine_contact there;
        bool moves = false;
        for (size_t i = 0; i < samples->count; i++) {
            advance(&moved, i, contact->normal, fmaxf(margins[i] - contact->distance[i], 0));
            moves |= contact->distance[i] < 0.9F * margins[i];
        }
        if (!moves)
            return true;
        if (!brine_probe_contact(probe, shape, &moved, &there))
            return false;
        for (size_t i = 0; i < samples->count; i++) {
            if (there.distance[i] < 0 || (there.distance[i] < 0.9F * margins[i] &&
                                          dot(there.normal, contact->normal, i) > 0.9F))
                continue;
            contact->distance[i] = there.distance[i];
            for (int axis = 0; axis < 3; axis++) {
                samples->at[axis][i] = moved.at[axis][i];
                contact->normal[axis][i] = there.normal[axis][i];
            }
        }
    }
    return true;
}

/* Moves the paths' starts with the solid, so that they keep their side of it. The velocity tells
 * that move only roughly, so they first stand back, and then follow the nearest point exactly. */
static bool carry(const brine_probe *probe, brine_solid solid, brine_samples *samples) {
    const brine_solver *solver = probe->solver;
    size_t past = brine_past(solver, BRINE_SUBSTEP_AGO);
    float step = (float)solver->step, voxel = (float)solver->state.voxel, margins[BRINE_CELLS];
    brine_contact then, now;
    brine_triples velocity;
    if (!brine_probe_contact(probe, past, samples, &then) ||
        !brine_probe_motion(probe, solid, samples, velocity))
        return false;
    for (size_t i = 0; i < samples->count; i++)
        margins[i] = fminf(voxel / 4 + 3 * step * sqrtf(dot(velocity, velocity, i)), 3 * voxel);
    if (!stand_back(probe, past, samples, &then, margins) ||
        !brine_probe_mean_motion(probe, solid, samples, velocity))
        return false;
    brine_samples feet = *samples;
    for (size_t i = 0; i < samples->count; i++) {
        advance(&feet, i, then.normal, -then.distance[i]);
        advance(&feet, i, velocity, step);
    }
    if (!brine_probe_contact(probe, solid.shape, &feet, &now))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        float reach = step * sqrtf(dot(velocity, velocity, i)) + fabsf(now.distance[i]);
        if (then.distance[i] > 2 * reach + voxel)
            continue;
        advance(samples, i, velocity, step);
        advance(samples, i, now.normal, -now.distance[i]);
    }
    return true;
}

/* The paths that have not yet ended. */
typedef struct paths {
    brine_samples samples;
    brine_contact contact;
    /* A particle that slides along one wall is too near it to tell how far off the next is. So it
     * has a lookout above the wall, with a ball of free room around that. */
    brine_samples lookouts;
    float room[BRINE_CELLS];
    float heights[BRINE_CELLS]; /* the most that each lookout may have, by particle */
    uint16_t places[BRINE_CELLS];
} paths;

static void rest_of(const paths *open, size_t k, const brine_samples *ends, double rest[3]) {
    for (int axis = 0; axis < 3; axis++)
        rest[axis] = ends->at[axis][open->places[k]] - open->samples.at[axis][k];
}

/* A ball that does not reach the particle's own may be behind another wall, and does not count. */
static bool measure_room(const brine_probe *probe, size_t shape, paths *open,
                         const brine_samples *ends) {
    float voxel = (float)probe->solver->state.voxel, lifts[BRINE_CELLS];
    bool slides = false;
    open->lookouts = open->samples;
    for (size_t k = 0; k < open->samples.count; k++) {
        double rest[3], distance = open->contact.distance[k];
        rest_of(open, k, ends, rest);
        double height =
            brine_min(brine_length(rest) / LIFTED_STRIDE, open->heights[open->places[k]]);
        lifts[k] = brine_length(rest) > distance ? (float)brine_max(height - distance, 0) : 0;
        advance(&open->lookouts, k, open->contact.normal, lifts[k]);
        slides |= lifts[k] > 0;
    }
    if (slides && !brine_probe_floats(probe, shape, &open->lookouts, open->room))
        return false;
    for (size_t k = 0; k < open->samples.count; k++) {
        float *height = &open->heights[open->places[k]];
        bool is_cut_off =
            lifts[k] > 0 && open->room[k] + open->contact.distance[k] < 0.97F * lifts[k];
        *height = is_cut_off ? lifts[k] / 2 : fminf(2 * *height, voxel);
        open->room[k] = lifts[k] > 0 && !is_cut_off ? open->room[k] : 0;
    }
    return true;
}

/* Draws a path into its lookout's ball. Returns whether it was outside. */
static bool keep_in_room(paths *open, size_t k, double room) {
    double offset[3];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = open->samples.at[axis][k] - open->lookouts.at[axis][k];
    double excess = 1 - room / brine_length(offset);
    for (int axis = 0; excess > 0 && axis < 3; axis++)
        open->samples.at[axis][k] -= excess * offset[axis];
    return excess > 0;
}

/* Returns whether the path goes on. An end that lies behind the solid moves onto its tangent. */
static bool stride(paths *open, size_t k, brine_samples *ends, double radius) {
    double distance = open->contact.distance[k], rest[3], normal[3];
    for (int axis = 0; axis < 3; axis++)
        normal[axis] = open->contact.normal[axis][k];
    rest_of(open, k, ends, rest);
    double safe = brine_max(distance - radius / 2, radius / 4), room = open->room[k] - radius / 2;
    double longest = brine_max(safe, LIFTED_STRIDE * room);
    double share = brine_min(longest / (brine_length(rest) + 1e-30), 1);
    double gap = distance - radius, closing = -brine_dot(rest, normal);
    if (gap < 0 || share * closing > gap) {
        double lift = brine_max(closing - gap, 0), first = brine_min(gap, share * closing);
        for (int axis = 0; axis < 3; axis++) {
            ends->at[axis][open->places[k]] += lift * normal[axis];
            open->samples.at[axis][k] -= first * normal[axis];
        }
        rest_of(open, k, ends, rest);
        share = brine_min((longest - brine_max(first, 0)) / (brine_length(rest) + 1e-30), 1);
    }
    for (int axis = 0; axis < 3; axis++)
        open->samples.at[axis][k] += share * rest[axis];
    return (longest > safe && keep_in_room(open, k, room)) || share < 1;
}

static bool trace(const brine_probe *probe, size_t shape, const brine_samples *starts,
                  brine_samples *ends, const float *radii) {
    paths open = {*starts};
    for (size_t i = 0; i < starts->count; i++) {
        open.places[i] = (uint16_t)i;
        open.heights[i] = (float)probe->solver->state.voxel;
    }
    for (int round = 0; round < MOST_STRIDES && open.samples.count; round++) {
        if (!brine_probe_contact(probe, shape, &open.samples, &open.contact) ||
            !measure_room(probe, shape, &open, ends))
            return false;
        size_t kept = 0;
        for (size_t k = 0; k < open.samples.count; k++) {
            size_t i = open.places[k];
            double radius =
                brine_max(CONTACT * radii[i], LEAST_RADIUS * probe->solver->state.voxel);
            if (open.contact.distance[k] < -radius || !stride(&open, k, ends, radius))
                continue; /* one that starts deep inside has no side to keep to */
            for (int axis = 0; axis < 3; axis++)
                open.samples.at[axis][kept] = open.samples.at[axis][k];
            open.places[kept++] = (uint16_t)i;
        }
        open.samples.count = kept;
    }
    for (size_t k = 0; k < open.samples.count; k++)
        for (int axis = 0; axis < 3; axis++)
            ends->at[axis][open.places[k]] = open.samples.at[axis][k];
    return true;
}

static bool may_touch(const brine_probe *probe, size_t input, const brine_samples *starts,
                      const brine_samples *ends, double margin) {
    brine_box box = brine_samples_box(starts), other = brine_samples_box(ends);
    brine_box_include(&box, &other);
    return brine_solver_range(probe->solver, input, probe->worker, &box).low <= margin;
}

bool brine_probe_sweep(const brine_probe *probe, size_t shape, const brine_samples *starts,
                       brine_samples *ends, const float *radii) {
    return !may_touch(probe, shape, starts, ends, probe->solver->state.voxel) ||
           trace(probe, shape, starts, ends, radii);
}

bool brine_probe_travel(const brine_probe *probe, brine_solid solid, const brine_samples *starts,
                        brine_samples *ends, const float *radii) {
    const brine_solver *solver = probe->solver;
    /* A solid that is far from them now may have passed through them. */
    bool moves = brine_solver_node(solver, solid.shape)->traits.animated && solver->substep;
    if (!may_touch(probe, solid.shape, starts, ends,
                   solver->state.voxel + (moves ? FASTEST * solver->step : 0)))
        return true;
    brine_samples carried = *starts;
    return (!moves || carry(probe, solid, &carried)) &&
           brine_probe_sweep(probe, solid.shape, &carried, ends, radii);
}
