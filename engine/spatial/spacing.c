/* How densely points lie, from the spheres that hold the nearest few of some of them. */
#include "engine/spatial/neighbours.h"

#include "brine_base.h"

#include <stdlib.h>

enum {
    PROBES = 41,
    NEAREST = 20
};

/* Finds the squares of the distances to the point's nearest neighbours, rising, and returns how
 * many. Those on top of it are left out. */
static size_t find_nearest(const brine_geometry *points, size_t probe, double squares[NEAREST]) {
    double center[3];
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
    return found;
}

static int compare(const void *a, const void *b) {
    return *(const double *)a < *(const double *)b ? -1 : *(const double *)a > *(const double *)b;
}

/* Points at the surface have half as many neighbours, so this takes the lower third, not the
 * median. */
static double typical(double values[PROBES]) {
    qsort(values, PROBES, sizeof *values, compare);
    return values[PROBES / 3];
}

/* Points that fill a volume at random have a spacing of 1.5 gaps, and those on a sheet 2.3. Beyond
 * that they are strings or small clusters, which have no volume to share. */
double brine_points_spacing(const brine_geometry *points) {
    double spacings[PROBES] = {0}, gaps[PROBES] = {0};
    for (size_t i = 0; points->point_count && i < PROBES; i++) {
        double squares[NEAREST];
        size_t found = find_nearest(points, brine_random_bits(0, i) % points->point_count, squares);
        if (!found)
            continue;
        spacings[i] = sqrt(squares[found - 1]) * cbrt(4 * BRINE_PI / 3 / ((double)found + 0.5));
        gaps[i] = sqrt(squares[found > 1]);
    }
    double spacing = typical(spacings), gap = typical(gaps);
    return spacing > 2.7 * gap ? gap : spacing;
}
