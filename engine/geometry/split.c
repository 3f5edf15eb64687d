#include "engine/geometry/split.h"

#include "brine_base.h"
#include "engine/base/power_law.h"

enum {
    MOST_PUSHES = 10
};

bool brine_check_split(const brine_node *node, brine_error *error) {
    const brine_split *self = node->parameters;
    if (self->min_count > self->max_count)
        return brine_fail(error, "'min_count' is %g, but 'max_count' is %g", self->min_count,
                          self->max_count);
    return self->min_speed < self->max_speed ||
           brine_fail(error, "'min_speed' is %g, and must be below 'max_speed', which is %g",
                      self->min_speed, self->max_speed);
}

double brine_split_count(const brine_split *split, double speed) {
    double weight = (speed - split->min_speed) / (split->max_speed - split->min_speed);
    return split->min_count + (split->max_count - split->min_count) * brine_clamp(weight, 0, 1);
}

static void place_in_ball(uint64_t seed, double radius, double offset[3]) {
    uint64_t draw = 1;
    do
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = 2 * brine_random_share(seed, draw++) - 1;
    while (brine_length(offset) > 1);
    for (int axis = 0; axis < 3; axis++)
        offset[axis] *= radius;
}

/* Pieces are drawn until they hold the volume, and then all shrink alike to fit it. */
void brine_split_drop(const brine_split *split, double target, uint64_t seed,
                      brine_pieces *pieces) {
    brine_power_law law = {split->exponent, target > 1 ? split->ratio : 1};
    double smallest = cbrt(1 / (target * brine_power_moment(&law, 3))), volume = 0;
    for (pieces->count = 0; volume < 1 - 1e-9 && pieces->count < BRINE_MOST_PIECES;
         pieces->count++) {
        uint64_t own = brine_random_bits(seed, pieces->count);
        double radius = smallest * brine_power_size(&law, brine_random_share(own, 0));
        pieces->radius[pieces->count] = radius;
        place_in_ball(own, target > 1 ? split->spread : 0, pieces->offset[pieces->count]);
        volume += radius * radius * radius;
    }
    pieces->inflation = cbrt(1 / volume);
    for (size_t i = 0; i < pieces->count; i++)
        pieces->radius[i] *= pieces->inflation;
}

/* A little further than they need, or the last overlaps would only dwindle. */
static bool push_apart(brine_pieces *pieces, size_t i, size_t j) {
    double *one = pieces->offset[i], *other = pieces->offset[j];
    double away[] = {one[0] - other[0], one[1] - other[1], one[2] - other[2]};
    double square = away[0] * away[0] + away[1] * away[1] + away[2] * away[2];
    double touching = pieces->radius[i] + pieces->radius[j];
    if (square >= touching * touching || square == 0)
        return false;
    double push = 0.5 * (1.1 * touching / sqrt(square) - 1);
    for (int axis = 0; axis < 3; axis++) {
        one[axis] += push * away[axis];
        other[axis] -= push * away[axis];
    }
    return true;
}

void brine_separate_pieces(const brine_split *split, brine_pieces *pieces) {
    bool overlaps = true;
    for (int round = 0; overlaps && round < MOST_PUSHES; round++) {
        overlaps = false;
        for (size_t i = 0; i < pieces->count; i++)
            for (size_t j = 0; j < i; j++)
                overlaps |= push_apart(pieces, i, j);
        for (size_t i = 0; overlaps && i < pieces->count; i++) {
            double distance = brine_length(pieces->offset[i]);
            for (int axis = 0; distance > split->spread && axis < 3; axis++)
                pieces->offset[i][axis] *= split->spread / distance;
        }
    }
}
