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
