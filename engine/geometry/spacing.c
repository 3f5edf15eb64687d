/* How densely points lie, from the spheres that hold the nearest few of some of them. */
#include "engine/geometry/neighbours.h"

#include "engine/base/random.h"

#include <stdlib.h>

enum {
    PROBES = 41,
    NEAREST = 20
};

/* The square of the distance to the point's neighbour of this rank. Those on top of it are left
 * out. */
static double square_to_neighbour(const brine_geometry *points, size_t probe, size_t *rank) {
    double squares[NEAREST], center[3];
    size_t found = 0;
    brine_point_position(points, probe, center);
    for (size_t i = 0; i < points->point_count; i++) {
        const double away[] = {points->position[0][i] - center[0],
                               points->position[1][i] - center[1],
                               points->position[2][i] - center[2]};
        double square = brine_dot(away, away);
        if (square == 0 || (found == NEAREST && square >= squares[NEAREST - 1]))
            continue;
        size_t place = found < NEAREST ? found++ : NEAREST - 1;
        for (; place > 0 && squares[place - 1] > square; place--)
            squares[place] = squares[place - 1];
        squares[place] = square;
    }
    *rank = found;
    return found ? squares[found - 1] : 0;
}

static int compare(const void *a, const void *b) {
    return *(const double *)a < *(const double *)b ? -1 : *(const double *)a > *(const double *)b;
}

/* Points at the surface have half as many neighbours, so this takes the lower third, not the
 * median. */
double brine_points_spacing(const brine_geometry *points) {
    double spacings[PROBES];
    if (!points->point_count)
        return 0;
    for (size_t i = 0; i < PROBES; i++) {
        size_t rank = 0;
        double square =
            square_to_neighbour(points, brine_random_bits(0, i) % points->point_count, &rank);
        spacings[i] = sqrt(square) * cbrt(4 * BRINE_PI / 3 / ((double)rank + 0.5));
    }
    qsort(spacings, PROBES, sizeof *spacings, compare);
    return spacings[PROBES / 3];
}
