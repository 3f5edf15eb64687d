#include "tests/support/sea.h"

#include "engine/eval/snapshot.h"

#include <string.h>

const brine_sea *sea_of(const brine_snapshot *snapshot) {
    const brine_step *steps = snapshot->program->plan.steps.items, *step = steps;
    while (step->kind != BRINE_STEP_FIELD || strcmp(step->node->type->name, "ocean") != 0)
        step++;
    return snapshot->states[step - steps];
}

static double corner_turns(const brine_band *band, int64_t i, int64_t j) {
    uint32_t hash = ((uint32_t)i * 0x9e3779b1U + band->mixing_seed) ^
                    ((uint32_t)j * 0x85ebca77U + band->mixing_seed);
    hash *= 0x2c1b3c6dU;
    hash = (hash ^ (hash >> 15)) * 0x297a2d39U;
    return (hash >> 8) * 0x1p-24;
}

double mixing_angle(const brine_band *band, double x, double z, double gradient[2]) {
    const double(*map)[2] = band->tiles[1].to_texels;
    int64_t cell[2];
    double ease[2], slope[2];
    for (int axis = 0; axis < 2; axis++) {
        double along = (map[axis][0] * x + map[axis][1] * z) / BRINE_TILE_SIZE;
        cell[axis] = (int64_t)along - (along < 0);
        double t = along - (double)cell[axis];
        ease[axis] = t * t * (3 - 2 * t);
        slope[axis] = 6 * t * (1 - t) * 2 * BRINE_PI / BRINE_TILE_SIZE;
    }
    double start = corner_turns(band, cell[0], cell[1]);
    double first = corner_turns(band, cell[0] + 1, cell[1]) - start;
    double second = corner_turns(band, cell[0], cell[1] + 1) - start;
    double twist = corner_turns(band, cell[0] + 1, cell[1] + 1) - start - first - second;
    for (int axis = 0; gradient && axis < 2; axis++)
        gradient[axis] = (first + twist * ease[1]) * slope[0] * map[0][axis] +
                         (second + twist * ease[0]) * slope[1] * map[1][axis];
    return 2 * BRINE_PI *
           (0.125 + start + first * ease[0] + second * ease[1] + twist * ease[0] * ease[1]);
}
