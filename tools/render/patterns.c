#include "tools/render/patterns.h"

#include "tools/render/sequence.h"
#include "tools/render/vector.h"

static uint32_t cell_of(double coordinate, double *within) {
    int64_t cell = (int64_t)coordinate - (coordinate < 0);
    *within = coordinate - (double)cell;
    return (uint32_t)cell;
}

static double slope_toward(uint32_t column, uint32_t row, double x, double y) {
    uint32_t bits = render_hash(column, row);
    return ((bits & 0xffff) * 0x1p-15 - 1) * x + ((bits >> 16) * 0x1p-15 - 1) * y;
}

static double noise(double x, double y) {
    uint32_t column = cell_of(x, &x), row = cell_of(y, &y);
    double s = x * x * (3 - 2 * x), t = y * y * (3 - 2 * y);
    double near =
        (1 - s) * slope_toward(column, row, x, y) + s * slope_toward(column + 1, row, x - 1, y);
    double far = (1 - s) * slope_toward(column, row + 1, x, y - 1) +
                 s * slope_toward(column + 1, row + 1, x - 1, y - 1);
    return 2 * (near + t * (far - near));
}

double render_fractal(double x, double y, double footprint, int octaves) {
    double sum = 0, amplitude = 0.7;
    for (int octave = 0; octave < octaves && footprint < 1; octave++) {
        sum += amplitude * saturate(2 - 2 * footprint) * noise(x, y);
        double turned = 1.7 * x - 1.2 * y + 5.3;
        y = 1.2 * x + 1.7 * y + 1.9;
        x = turned;
        amplitude *= 0.55;
        footprint *= 2.1;
    }
    return sum;
}

/* From 0 on the walls between scattered points to 1 far from them, about evenly. */
static double hollowness(double x, double y) {
    uint32_t column = cell_of(x, &x), row = cell_of(y, &y);
    double nearest = 9, second = 9;
    for (int i = -1; i <= 1; i++) {
        for (int j = -1; j <= 1; j++) {
            uint32_t bits = render_hash(column + (uint32_t)i, row + (uint32_t)j);
            double dx = i + (bits & 0xffff) * 0x1p-16 - x, dy = j + (bits >> 16) * 0x1p-16 - y;
            double square = dx * dx + dy * dy;
            second = smaller(second, larger(nearest, square));
            nearest = smaller(nearest, square);
        }
    }
    return 1 - nearest / second;
}

double render_lace(double x, double y, double footprint, double cover) {
    double unresolved = smoothstep(0.1, 1, footprint);
    if (unresolved == 1)
        return cover;
    double bend = render_fractal(0.6 * x, 0.6 * y, 0.6 * footprint, 6);
    double sway = render_fractal(0.6 * y + 31, 0.6 * x, 0.6 * footprint, 4);
    double level = 0.5 + 0.45 * bend, frequency = 0.9, weight = 0.36, softness = 0.12;
    x += 0.7 * sway;
    y += 0.7 * bend;
    for (int octave = 0; octave < 5; octave++) {
        double seen = saturate(2 - 4 * footprint * frequency);
        if (seen > 0)
            level += seen * weight * (hollowness(frequency * x, frequency * y + 7 * octave) - 0.5);
        softness += (1 - seen) * weight * 0.22;
        frequency *= 2.6;
        weight *= 0.9;
    }
    double lace = smoothstep(-softness, softness + 0.45, 0.95 * sqrt(cover) - level + 0.02) *
                  saturate(8 * cover);
    return lace + unresolved * (cover - lace);
}
