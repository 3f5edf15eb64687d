#include "engine/base/affine.h"

brine_affine brine_affine_scaling(double scale) {
    return (brine_affine){{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}};
}

brine_affine brine_affine_from_file(bool z_is_up, double unit) {
    return z_is_up ? (brine_affine){{{unit, 0, 0, 0}, {0, 0, unit, 0}, {0, -unit, 0, 0}}}
                   : brine_affine_scaling(unit);
}

brine_affine brine_affine_then(const brine_affine *first, const brine_affine *second) {
    brine_affine result = {{{0}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            for (int k = 0; k < 3; k++)
                result.rows[row][column] += second->rows[row][k] * first->rows[k][column];
        result.rows[row][3] += second->rows[row][3];
    }
    return result;
}

static double cofactor(const brine_affine *map, int row, int column) {
    const double *a = map->rows[(row + 1) % 3], *b = map->rows[(row + 2) % 3];
    return a[(column + 1) % 3] * b[(column + 2) % 3] - a[(column + 2) % 3] * b[(column + 1) % 3];
}

static double determinant(const brine_affine *map) {
    double sum = 0;
    for (int column = 0; column < 3; column++)
        sum += map->rows[0][column] * cofactor(map, 0, column);
    return sum;
}

bool brine_affine_invert(const brine_affine *map, brine_affine *inverse) {
    double scale = determinant(map);
    double translation[] = {map->rows[0][3], map->rows[1][3], map->rows[2][3]};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            inverse->rows[row][column] = cofactor(map, column, row) / scale;
        inverse->rows[row][3] = -brine_dot(inverse->rows[row], translation);
    }
    return isnormal(scale) && isfinite(brine_length(translation));
}

void brine_affine_point(const brine_affine *map, const double point[3], double result[3]) {
    for (int row = 0; row < 3; row++)
        result[row] = brine_dot(map->rows[row], point) + map->rows[row][3];
}

brine_box brine_affine_box(const brine_affine *map, const brine_box *box) {
    brine_box result;
    for (int row = 0; row < 3; row++) {
        result.low[row] = result.high[row] = map->rows[row][3];
        for (int k = 0; k < 3; k++) {
            double weight = map->rows[row][k];
            brine_interval term =
                brine_between(brine_times(weight, box->low[k]), brine_times(weight, box->high[k]));
            double shift = fabs(map->rows[row][3]);
            result.low[row] += term.low - 1e-15 * (fabs(term.low) + shift);
            result.high[row] += term.high + 1e-15 * (fabs(term.high) + shift);
        }
    }
    return result;
}

/* The root of the largest eigenvalue of M M^T, from the trigonometric solution of its cubic. */
double brine_affine_stretch(const brine_affine *map) {
    brine_affine gram = {{{0}}};
    double mean = 0, spread = 0;
    for (int row = 0; row < 3; row++)
        mean += brine_dot(map->rows[row], map->rows[row]) / 3;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            gram.rows[row][column] = brine_dot(map->rows[row], map->rows[column]);
        gram.rows[row][row] -= mean;
        spread += brine_dot(gram.rows[row], gram.rows[row]) / 6;
    }
    spread = sqrt(spread);
    if (spread <= 1e-14 * mean)
        return sqrt(mean);
    double cosine = brine_clamp(determinant(&gram) / (2 * spread * spread * spread), -1, 1);
    return sqrt(mean + 2 * spread * cos(acos(cosine) / 3));
}

static brine_box cube(double half) {
    return (brine_box){{-half, -half, -half}, {half, half, half}};
}

brine_box brine_box_empty(void) {
    return cube(-INFINITY);
}

brine_box brine_box_world(void) {
    return cube(BRINE_WORLD_LIMIT);
}

bool brine_box_is_empty(const brine_box *box) {
    return !(box->low[0] <= box->high[0] && box->low[1] <= box->high[1] &&
             box->low[2] <= box->high[2]);
}

void brine_box_include(brine_box *box, const brine_box *other) {
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = brine_min(box->low[axis], other->low[axis]);
        box->high[axis] = brine_max(box->high[axis], other->high[axis]);
    }
}

brine_box brine_box_intersection(const brine_box *a, const brine_box *b) {
    brine_box result;
    for (int axis = 0; axis < 3; axis++) {
        result.low[axis] = brine_max(b->low[axis], a->low[axis]);
        result.high[axis] = brine_min(b->high[axis], a->high[axis]);
    }
    return result;
}

double brine_box_center(const brine_box *box, double center[3]) {
    double half[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = (box->low[axis] + box->high[axis]) / 2;
        half[axis] = (box->high[axis] - box->low[axis]) / 2;
    }
    return brine_length(half);
}
