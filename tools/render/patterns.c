#include "tools/render/patterns.h"

#include "tools/render/sequence.h"
#include "tools/render/vector.h"

#define LACE_FREQUENCY 0.8 /* of the largest holes, per metre */
#define LUMPINESS 0.7      /* the slopes of thick foam */

enum {
    LACE_OCTAVES = 5
};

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

/* From 0 on the walls between scattered points to 1 far from them, about evenly. The walls thicken
 * where three meet, so the cells are round. */
static float hollowness(double x, double y) {
    uint32_t column = cell_of(x, &x), row = cell_of(y, &y);
    float nearest = 0, all = 0;
    for (int i = -1; i <= 1; i++) {
        for (int j = -1; j <= 1; j++) {
            uint32_t bits = render_hash(column + (uint32_t)i, row + (uint32_t)j);
            float dx = (float)i + (float)(bits & 0xffff) * 0x1p-16F - (float)x;
            float dy = (float)j + (float)(bits >> 16) * 0x1p-16F - (float)y;
            float pull = 1 / (dx * dx + dy * dy + 1e-3F);
            pull *= pull * pull;
            nearest = pull > nearest ? pull : nearest;
            all += pull;
        }
    }
    float crowding = cbrtf(all / nearest - 1);
    return (float)saturate(1 - crowding * (1.08F - 0.18F * crowding));
}

/* Of an even spread of levels from 0 to 1, this share is kept, with soft edges. */
static double keep_share(double level, double share, double softness) {
    softness = smaller(softness, smaller(share, 1 - share)) + 1e-6;
    return saturate(0.5 + (share - level) / (2 * softness));
}

/* Holes of each size open in what the larger ones have left. Each size keeps a share of the foam,
 * and the product of those is the cover; so a size that is too small to see can be left out. */
render_foam render_lace(double x, double y, double footprint, double cover) {
    static const double parts[LACE_OCTAVES] = {0.2, 0.3, 0.26, 0.15, 0.09};
    if (footprint > 2)
        return (render_foam){cover, smoothstep(0, 1, cover)};
    double bend = render_fractal(0.9 * x, 0.9 * y, 0.9 * footprint, 6);
    double sway = render_fractal(0.9 * y + 31, 0.9 * x, 0.9 * footprint, 6);
    double clumps = render_fractal(1.7 * x - 11, 1.7 * y, 1.7 * footprint, 4);
    double loss = -logf((float)larger(cover + 1.6 * clumps * cover * (1 - cover), 1e-6)),
           frequency = LACE_FREQUENCY;
    render_foam foam = {1};
    for (int octave = 0; octave < LACE_OCTAVES && foam.cover > 0; octave++) {
        double share = saturate(expf((float)(-loss * parts[octave]))),
               seen = saturate(2 - 3 * footprint * frequency);
        double level = seen > 0 ? hollowness(frequency * (x + 0.4 * sway),
                                             frequency * (y + 0.4 * bend) + 7 * octave)
                                : 0;
        foam.cover *=
            share + seen * (keep_share(level, share, 0.3 + footprint * frequency) - share);
        frequency *= 2.7;
    }
    foam.churn = smoothstep(0, 1, cover * (1 + 1.2 * sway));
    for (int axis = 0; foam.cover > 0 && axis < 2; axis++)
        foam.slopes[axis] =
            LUMPINESS * foam.cover * render_fractal(9 * x + 40 * axis, 9 * y, 9 * footprint, 4);
    return foam;
}
