/* Turns: as angles, as quaternions, and between two of them. */
#include "engine/base/affine.h"

brine_affine brine_affine_turning(const double degrees[3], const char *order) {
    brine_affine rotation = brine_affine_scaling(1);
    for (; *order; order++) {
        int axis = *order - 'x', a = (axis + 1) % 3, b = (axis + 2) % 3;
        double angle = fmod(degrees[axis], 360) * BRINE_PI / 180;
        brine_affine turn = brine_affine_scaling(1);
        turn.rows[a][a] = turn.rows[b][b] = cos(angle);
        turn.rows[b][a] = sin(angle);
        turn.rows[a][b] = -sin(angle);
        rotation = brine_affine_then(&rotation, &turn);
    }
    return rotation;
}

static double dot4(const double a[4], const double b[4]) {
    return brine_dot(a, b) + a[3] * b[3];
}

brine_affine brine_affine_of_parts(const double translation[3], const double quaternion[4],
                                   const double scale[3]) {
    const double *q = quaternion;
    double square = dot4(q, q), twice = square > 0 ? 2 / square : 0;
    brine_affine map;
    for (int c = 0; c < 3; c++) {
        int next = (c + 1) % 3, last = (c + 2) % 3;
        map.rows[c][c] = (1 - twice * (q[next] * q[next] + q[last] * q[last])) * scale[c];
        map.rows[next][c] = twice * (q[c] * q[next] + q[last] * q[3]) * scale[c];
        map.rows[last][c] = twice * (q[c] * q[last] - q[next] * q[3]) * scale[c];
        map.rows[c][3] = translation[c];
    }
    return map;
}

brine_affine brine_affine_of_columns(const double numbers[16]) {
    brine_affine map;
    for (size_t k = 0; k < 12; k++)
        map.rows[k % 3][k / 3] = numbers[k / 3 * 4 + k % 3];
    return map;
}

void brine_slerp(const double from[4], const double to[4], double share, double result[4]) {
    double lengths[] = {sqrt(dot4(from, from)) + 1e-300, sqrt(dot4(to, to)) + 1e-300};
    double cosine = dot4(from, to) / (lengths[0] * lengths[1] + 1e-300);
    double angle = brine_max(acos(brine_min(fabs(cosine), 1)), 1e-6);
    for (int c = 0; c < 4; c++)
        result[c] = (sin((1 - share) * angle) * from[c] / lengths[0] +
                     copysign(1, cosine) * sin(share * angle) * to[c] / lengths[1]) /
                    sin(angle);
}

/* Of the turn that takes x and y to the plane of the map's own. It is found from its largest
 * component (Shepperd, Quaternion from Rotation Matrix, 1978), and is not of unit length. */
static void quaternion_of(const brine_affine *map, double quaternion[4]) {
    double axes[3][3];
    for (int k = 0; k < 6; k++)
        axes[k / 3][k % 3] = map->rows[k % 3][k / 3];
    brine_normalize(axes[0]);
    brine_flatten(axes[1], axes[0]);
    brine_cross(axes[0], axes[1], axes[2]);
    double trace = axes[0][0] + axes[1][1] + axes[2][2], products[4][4];
    int largest = 3;
    products[3][3] = 1 + trace;
    for (int a = 0; a < 3; a++) {
        int b = (a + 1) % 3, c = (a + 2) % 3;
        products[a][a] = 1 + 2 * axes[a][a] - trace;
        products[a][b] = products[b][a] = axes[a][b] + axes[b][a];
        products[a][3] = products[3][a] = axes[b][c] - axes[c][b];
        largest = products[a][a] > products[largest][largest] ? a : largest;
    }
    for (int c = 0; c < 4; c++)
        quaternion[c] = products[largest][c];
}

brine_affine brine_affine_between(const brine_affine *from, const brine_affine *to, double share) {
    const double still[3] = {0}, whole[3] = {1, 1, 1};
    double turns[3][4];
    brine_affine stretch = {{{0}}}, turn;
    for (int end = 0; end < 2; end++) {
        const brine_affine *map = end ? to : from;
        quaternion_of(map, turns[end]);
        const double *q = turns[end];
        turn = brine_affine_of_parts(still, (const double[]){q[0], q[1], q[2], -q[3]}, whole);
        brine_affine unturned = brine_affine_then(map, &turn);
        for (int k = 0; k < 9; k++)
            stretch.rows[k / 3][k % 3] += (end ? share : 1 - share) * unturned.rows[k / 3][k % 3];
    }
    brine_slerp(turns[0], turns[1], share, turns[2]);
    turn = brine_affine_of_parts(still, turns[2], whole);
    for (int row = 0; row < 3; row++)
        turn.rows[row][3] = from->rows[row][3] + share * (to->rows[row][3] - from->rows[row][3]);
    return brine_affine_then(&stretch, &turn);
}
