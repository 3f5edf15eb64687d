#include "tools/render/air.h"

#include "tools/render/optics.h"

#define EARTH 6.36e6 /* metres, as are the next four */
#define TOP 6e4
#define MOLECULE_SCALE 8400.0
#define AEROSOL_SCALE 1500.0
#define OZONE_HEIGHT 25e3
#define SEA_ALBEDO 0.07F

/* Optical depths overhead, at 635, 545 and 460 nm. The aerosol's is relative, with Angstrom's
 * exponent at 0.7, and it absorbs nothing. */
static const rgb molecules = {0.054F, 0.101F, 0.202F, 1}, aerosol = {0.9F, 1, 1.13F, 1},
                 ozone = {0.03F, 0.026F, 0.003F};

enum {
    SUN_STEPS = 16,
    VIEW_STEPS = 20,
    HEIGHTS = 8, /* at which the higher orders are worked out, from this many directions: */
    DIRECTIONS = 24,
};

/* Per metre. */
typedef struct medium {
    rgb molecules, aerosol, extinction;
} medium;

static double height_of(vec3 place) {
    return larger(length_of(place) - EARTH, 0);
}

static medium medium_at(const render_air *air, double height) {
    medium at = {
        molecules * (expf((float)(-height / MOLECULE_SCALE)) / (float)MOLECULE_SCALE),
        aerosol * (expf((float)(-height / AEROSOL_SCALE)) * (float)(air->aerosol / AEROSOL_SCALE))};
    at.extinction = at.molecules + at.aerosol +
                    ozone * (float)(saturate(1 - fabs(height - OZONE_HEIGHT) / 15e3) / 15e3);
    return at;
}

/* To the top of the air; or, negated, to the sea. Places are from the Earth's centre. */
static double reach_of(vec3 place, vec3 direction) {
    double along = dot(place, direction), aside = dot(place, place) - along * along;
    return along < 0 && aside < EARTH * EARTH ? along + sqrt(EARTH * EARTH - aside)
                                              : sqrt((EARTH + TOP) * (EARTH + TOP) - aside) - along;
}

/* Steps lengthen along a ray, as the air thins. */
static double share_at(double step, int steps) {
    return pow(step / steps, 3);
}

static rgb sunlight_at(const render_air *air, vec3 place) {
    double reach = reach_of(place, air->sun);
    rgb depth = {0};
    for (int step = 0; step < SUN_STEPS; step++) {
        double from = reach * share_at(step, SUN_STEPS), to = reach * share_at(step + 1, SUN_STEPS);
        depth +=
            medium_at(air, height_of(add_scaled(place, air->sun, (from + to) / 2))).extinction *
            (float)fabs(to - from);
    }
    return reach > 0 ? transmittance(depth) : grey(0);
}

static double height_at(int level) {
    return 1 + TOP / 2 * pow((double)level / (HEIGHTS - 1), 2);
}

/* `glows` is the mean radiance of the light that has been scattered already, at each height. */
static render_air_view look(const render_air *air, vec3 place, vec3 direction,
                            const rgb glows[HEIGHTS], rgb *kept) {
    double reach = fabs(reach_of(place, direction));
    render_air_view view = {0};
    *kept = grey(1);
    for (int step = 0; step < VIEW_STEPS; step++) {
        double from = reach * share_at(step, VIEW_STEPS),
               to = reach * share_at(step + 1, VIEW_STEPS);
        vec3 middle = add_scaled(place, direction, (from + to) / 2);
        medium at = medium_at(air, height_of(middle));
        rgb depth = at.extinction * (float)(to - from), sunlight = sunlight_at(air, middle);
        rgb seen = *kept * mean_transmittance(grey(0), depth) * (float)(to - from);
        double level = smaller((HEIGHTS - 1) * sqrt(2 * height_of(middle) / TOP), HEIGHTS - 1.001);
        view.by_molecules += seen * at.molecules * sunlight;
        view.by_aerosol += seen * at.aerosol * sunlight;
        view.repeatedly += seen * (at.molecules + at.aerosol) *
                           rgb_mix(glows[(int)level], glows[(int)level + 1], level - (int)level);
        *kept *= transmittance(depth);
    }
    return view;
}

/* Each order returns the same share of the last, so they sum as a geometric series. */
static rgb glow_at(const render_air *air, double height) {
    rgb even[HEIGHTS], first = {0}, returned = {0};
    for (int level = 0; level < HEIGHTS; level++)
        even[level] = grey(1);
    vec3 place = {0, EARTH + height, 0}, sea = {0, EARTH + 1, 0};
    rgb sea_radiance = sunlight_at(air, sea) * (float)(SEA_ALBEDO * air->sun.y / M_PI), kept;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec3 direction =
            render_direction_around((vec3){0, 1, 0}, (2.0 * i + 1) / DIRECTIONS - 1, 0.618034 * i);
        render_air_view view = look(air, place, direction, even, &kept);
        first += (view.by_molecules + view.by_aerosol) * (float)(1 / (4 * M_PI));
        first += reach_of(place, direction) < 0 ? kept * sea_radiance : grey(0);
        returned += view.repeatedly;
    }
    return first / (DIRECTIONS - returned);
}

void render_air_start(render_air *air, vec3 sun, double aerosol_depth) {
    air->sun = sun;
    air->aerosol = aerosol_depth;
    rgb glows[HEIGHTS], kept;
    for (int level = 0; level < HEIGHTS; level++)
        glows[level] = glow_at(air, height_at(level));
    for (int row = 0; row < RENDER_AIR_ELEVATIONS; row++) {
        for (int column = 0; column < RENDER_AIR_AZIMUTHS; column++) {
            double rise = pow((double)row / (RENDER_AIR_ELEVATIONS - 1), 2),
                   level = sqrt(1 - rise * rise);
            double azimuth =
                atan2(sun.z, sun.x) + acos(2.0 * column / (RENDER_AIR_AZIMUTHS - 1) - 1);
            air->views[row][column] =
                look(air, (vec3){0, EARTH + 1, 0},
                     (vec3){level * cos(azimuth), rise, level * sin(azimuth)}, glows, &kept);
        }
    }
}

rgb render_air_transmittance(const render_air *air, double height) {
    return sunlight_at(air, (vec3){0, EARTH + 1 + height, 0});
}

/* Sea salt has a broad forward lobe, a bright aureole within that, and a little backscatter. */
rgb render_air_radiance(const render_air *air, vec3 direction) {
    double cosine = dot(direction, air->sun);
    double levels = sqrt((1 - direction.y * direction.y) * (1 - air->sun.y * air->sun.y) + 1e-12);
    double row = smaller(sqrt(saturate(direction.y)), 0.9999) * (RENDER_AIR_ELEVATIONS - 1);
    double column = 0.9999 * saturate(0.5 + 0.5 * (cosine - direction.y * air->sun.y) / levels) *
                    (RENDER_AIR_AZIMUTHS - 1);
    float by_molecules = (float)(3 / (16 * M_PI) * (1 + cosine * cosine));
    float by_aerosol = (float)(0.8 * render_phase_function(cosine, 0.7) +
                               0.15 * render_phase_function(cosine, 0.93) +
                               0.05 * render_phase_function(cosine, -0.4));
    rgb corners[4];
    for (int i = 0; i < 4; i++) {
        const render_air_view *view = &air->views[(int)row + i / 2][(int)column + i % 2];
        corners[i] =
            view->by_molecules * by_molecules + view->by_aerosol * by_aerosol + view->repeatedly;
    }
    return rgb_mix(rgb_mix(corners[0], corners[1], column - (int)column),
                   rgb_mix(corners[2], corners[3], column - (int)column), row - (int)row);
}
