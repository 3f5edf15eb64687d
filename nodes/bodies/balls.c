/* What a body collides with: balls that lie within it, each as large as it can be and still touch
 * the surface at its own point. They are exact for a sphere or a capsule, and are points at a
 * corner or on a sheet. Unlike points, they leave no gaps in a face for an edge to slip through. */
#include "nodes/bodies/bodies.h"

#define SPACING 1.5     /* voxels */
#define TOLERANCE 5e-4F /* of the longest side */

enum {
    LEAST_BALLS = 96,
    MOST_BALLS = 1024,
    CANDIDATES = 6000,
    BISECTIONS = 12
};

static size_t furthest_along(const body_survey *survey, const double way[3]) {
    size_t best = 0;
    double most = -INFINITY;
    for (size_t i = 0; i < survey->feet.count; i++) {
        double along = brine_dot(survey->feet.items[i].centre, way);
        best = along > most ? i : best;
        most = brine_max(along, most);
    }
    return best;
}

/* The corners first, and then always the point that is furthest from all so far. */
static bool spread(const body_survey *survey, size_t count) {
    size_t stride = survey->feet.count / CANDIDATES + 1,
           candidates = (survey->feet.count + stride - 1) / stride;
    const body_ball *feet = survey->feet.items;
    double *apart = calloc(candidates + 1, sizeof *apart);
    bool ok = apart && BRINE_RESERVE(survey->shape->balls, count);
    for (size_t k = 0, next = 0; ok && candidates && k < count; k++) {
        if (k < 8)
            next =
                furthest_along(survey, (double[]){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1});
        body_ball added = survey->shape->balls.items[survey->shape->balls.count++] = feet[next];
        double most = -1;
        for (size_t i = 0; i < candidates; i++) {
            size_t foot = brine_random_bits(0, i) % stride + i * stride;
            foot = foot < survey->feet.count ? foot : i * stride;
            double distance = brine_distance(feet[foot].centre, added.centre);
            apart[i] = k ? brine_min(apart[i], distance) : distance;
            next = apart[i] > most ? foot : next;
            most = brine_max(apart[i], most);
        }
    }
    free(apart);
    return ok || brine_fail_memory(survey->probe.error);
}

/* Bisects for the deepest centre that is still as far from the whole surface as from its point. */
static bool inflate(const body_survey *survey, body_ball *balls, size_t count) {
    brine_samples feet = {count}, centres = {count};
    brine_contact contact;
    float tolerances[BRINE_CELLS] = {0}, depths[BRINE_CELLS], step = (float)survey->longest / 2;
    for (size_t i = 0; i < count; i++) {
        tolerances[i] = TOLERANCE * (float)survey->longest / 4;
        for (int c = 0; c < 3; c++)
            feet.at[c][i] = balls[i].centre[c];
    }
    if (!brine_probe_landing(&survey->probe, survey->input, &feet, tolerances, &contact))
        return false;
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; !isnan(contact.distance[i]) && c < 3; c++) {
            balls[i].centre[c] = feet.at[c][i];
            balls[i].normal[c] = contact.normal[c][i];
        }
    }
    for (int round = 0; round < BISECTIONS; round++, step /= 2) {
        for (size_t i = 0; i < count; i++)
            for (int c = 0; c < 3; c++)
                centres.at[c][i] = balls[i].centre[c] - step * balls[i].normal[c];
        if (!brine_probe_floats(&survey->probe, survey->input, &centres, depths))
            return false;
        for (size_t i = 0; i < count; i++) {
            double reach =
                hypot(hypot(centres.at[0][i] - feet.at[0][i], centres.at[1][i] - feet.at[1][i]),
                      centres.at[2][i] - feet.at[2][i]);
            if (depths[i] >= 0 || reach + depths[i] > TOLERANCE * survey->longest)
                continue;
            balls[i].radius = -depths[i];
            for (int c = 0; c < 3; c++)
                balls[i].centre[c] = centres.at[c][i];
        }
    }
    for (size_t i = 0; i < count; i++)
        if (balls[i].radius == 0) /* a sheet faces both ways */
            memset(balls[i].normal, 0, sizeof balls[i].normal);
    return true;
}

bool body_fit_balls(body_survey *survey) {
    body_shape *shape = survey->shape;
    bool ok = spread(survey, (size_t)brine_clamp(shape->area / pow(SPACING * survey->voxel, 2),
                                                 LEAST_BALLS, MOST_BALLS));
    for (size_t first = 0; ok && first < shape->balls.count; first += BRINE_CELLS)
        ok = inflate(survey, shape->balls.items + first,
                     (size_t)brine_min((double)(shape->balls.count - first), BRINE_CELLS));
    return ok;
}
