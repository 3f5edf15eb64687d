/* Caustics by photon tracing: a grid of photons is refracted through the surface, and added to a
 * texture at each of a few depths. */
#include "tools/render/caustics.h"

#include "tools/render/camera.h"
#include "tools/render/optics.h"
#include <stdlib.h>

#define SIDE 20.0   /* of the small square, in metres */
#define GROWTH 4.0  /* from that to the large one */
#define RIM 0.2     /* the share of a square, from its middle, over which it fades */
#define SPACING 0.2 /* slice i lies at a depth of i * i times this, in metres */

enum {
    SQUARES = 2,
    SLICES = 11,
    MOST_SIZE = 512,
    PHOTONS_PER_TEXEL = 2, /* along each side */
    MOST_IN_ROW = PHOTONS_PER_TEXEL * MOST_SIZE,
};

typedef struct tracing {
    render_caustics *caustics;
    const render_element *water;
    vec3 sun;
    float time;
    int square;
    int side;           /* in photons */
    float (*drifts)[2]; /* along x and z for each metre down, against level water's; in texels */
} tracing;

static double side_of(int square) {
    return square ? GROWTH * SIDE : SIDE;
}

/* The normal is read straight above or below each photon; a failure leaves it level. */
static void trace_row(void *user, size_t row, int worker) {
    const tracing *job = user;
    const render_caustics *caustics = job->caustics;
    double x[MOST_IN_ROW], y[MOST_IN_ROW], z[MOST_IN_ROW], side = side_of(job->square),
                                                           step = side / job->side;
    float widths[MOST_IN_ROW], times[MOST_IN_ROW], values[MOST_IN_ROW], slopes[MOST_IN_ROW][3];
    for (int i = 0; i < job->side; i++) {
        x[i] = caustics->middle.x + (i + 0.5) * step - side / 2;
        y[i] = caustics->middle.y;
        z[i] = caustics->middle.z + ((double)row + 0.5) * step - side / 2;
        widths[i] = (float)(2 * step);
        times[i] = job->time;
    }
    brine_batch batch = {(size_t)job->side, x, y, z, widths, times};
    const brine_result results[3] = {{values, *slopes}};
    for (int pass = 0; pass < 2; pass++) {
        if (!brine_sample(job->water->views[RENDER_SHADING].samplers[worker], &batch, results,
                          NULL))
            return;
        for (int i = 0; i < job->side; i++)
            y[i] -= smaller(larger(values[i], -10), 10);
    }
    for (int i = 0; i < job->side; i++) {
        vec3 normal = normalize(vec3_of_floats(slopes[i])), level = caustics->sun;
        vec3 bent = render_specular_lobes(scale(job->sun, -1), normal, 1 / job->water->material.ior)
                        .refracted;
        double fall = larger(-bent.y, 0.2), texels = caustics->size / side;
        float *drift = job->drifts[row * (size_t)job->side + (size_t)i];
        drift[0] = (float)((bent.x / fall + level.x / level.y) * texels);
        drift[1] = (float)((bent.z / fall + level.z / level.y) * texels);
    }
}

/* The four texels around a place, and their shares. */
typedef struct footing {
    int texels[4];
    float shares[4];
} footing;

static footing footing_at(int size, double x, double z) {
    int64_t column = (int64_t)x - (x < 0), row = (int64_t)z - (z < 0);
    float s = (float)(x - (double)column), t = (float)(z - (double)row);
    footing footing = {.shares = {(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t}};
    for (int i = 0; i < 4; i++)
        footing.texels[i] =
            (int)(((row + i / 2) & (size - 1)) * size + ((column + i % 2) & (size - 1)));
    return footing;
}

static void fill_slice(void *user, size_t slice, int worker) {
    const tracing *job = user;
    int size = job->caustics->size;
    float *texels =
        job->caustics->slices + (slice + SLICES * (size_t)job->square) * (size_t)(size * size);
    double depth = SPACING * (double)(slice * slice);
    for (int photon = 0; photon < job->side * job->side; photon++) {
        int row = photon / job->side, column = photon % job->side;
        footing footing =
            footing_at(size, (column + 0.5) / PHOTONS_PER_TEXEL + depth * job->drifts[photon][0],
                       (row + 0.5) / PHOTONS_PER_TEXEL + depth * job->drifts[photon][1]);
        for (int i = 0; i < 4; i++)
            texels[footing.texels[i]] +=
                footing.shares[i] / (PHOTONS_PER_TEXEL * PHOTONS_PER_TEXEL);
    }
}

bool render_caustics_trace(render_caustics *caustics, const render_request *request,
                           const render_element *water, vec3 sun, vec3 middle, bool is_submerged,
                           brine_error *error) {
    int size = request->width <= 400 ? MOST_SIZE / 4 : is_submerged ? MOST_SIZE : MOST_SIZE / 2;
    *caustics = (render_caustics){calloc((size_t)(size * size) * SLICES * SQUARES, sizeof(float)),
                                  size, middle, water->water.sun};
    brine_interval shutter = render_shutter(request);
    tracing job = {caustics, water, sun, (float)shutter.low, 0, PHOTONS_PER_TEXEL * size};
    job.drifts = calloc((size_t)job.side * (size_t)job.side, sizeof *job.drifts);
    bool ok = (job.drifts && caustics->slices) || render_fail_memory(error);
    for (; ok && job.square < SQUARES; job.square++) {
        brine_parallel_for(request->context, (size_t)job.side, trace_row, &job);
        brine_parallel_for(request->context, SLICES, fill_slice, &job);
    }
    free(job.drifts);
    return ok;
}

static float focus_in(const render_caustics *caustics, int square, vec3 entry, double place) {
    double texels = caustics->size / side_of(square), middle = caustics->size / 2.0;
    footing footing =
        footing_at(caustics->size, entry.x * texels + middle, entry.z * texels + middle);
    int slice = (int)place, area = caustics->size * caustics->size,
        first = (square * SLICES + slice) * area;
    float above = 0, below = 0;
    for (int i = 0; i < 4; i++) {
        above += footing.shares[i] * caustics->slices[first + footing.texels[i]];
        below += footing.shares[i] * caustics->slices[first + area + footing.texels[i]];
    }
    below = slice + 2 < SLICES ? below : 1;
    return above + (float)(place - slice) * (below - above);
}

float render_caustics_at(const render_caustics *caustics, vec3 position, double depth) {
    double place = sqrt(depth / SPACING), left = 1, focus = 0;
    if (!caustics->slices || !(place < SLICES - 1))
        return 1;
    vec3 entry = subtract(position, caustics->middle);
    entry = add_scaled(entry, caustics->sun, -entry.y / caustics->sun.y);
    for (int square = 0; square < SQUARES && left > 0; square++) {
        double share =
            left * saturate((1 - 2 * larger(fabs(entry.x), fabs(entry.z)) / side_of(square)) / RIM);
        focus += share > 0 ? share * focus_in(caustics, square, entry, place) : 0;
        left -= share;
    }
    return (float)(focus + left);
}
