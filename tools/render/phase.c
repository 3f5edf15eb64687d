#include "tools/render/phase.h"

#define CHORD_STEP (2.0 / RENDER_PHASE_STEPS)

enum {
    RAYS = 4096,
    MOST_CHORDS = 6, /* that a ray travels within the sphere */
};

/* Water's index less 1 at 650, 550 and 450 nm, over that at 550. */
static const double dispersion[] = {0.9925, 1, 1.0135};

static double chord_at(int step) {
    return (step + 0.5) * CHORD_STEP;
}

static double solid_angle_at(int step) {
    return 2 * M_PI * chord_at(step) * CHORD_STEP;
}

/* Turns the share of the light in each step into the tables. */
static void finish(render_phase *phase) {
    rgb total = {0, 0, 0, 1};
    for (int step = 0; step < RENDER_PHASE_STEPS; step++)
        total += phase->values[step];
    double below = 0;
    for (int step = 0, quantile = 0; step < RENDER_PHASE_STEPS; step++) {
        double share = phase->values[step][1] / total[1], chord = chord_at(step);
        for (; quantile < RENDER_PHASE_STEPS && quantile < (below + share) * RENDER_PHASE_STEPS;
             quantile++)
            phase->chords[quantile] =
                (float)(CHORD_STEP *
                        (step + ((double)quantile / RENDER_PHASE_STEPS - below) / share));
        below += share;
        phase->anisotropy += (float)(share * (1 - chord * chord / 2));
        phase->values[step] /= total * (float)solid_angle_at(step);
    }
    phase->chords[RENDER_PHASE_STEPS] = 2;
}

static void add_ray(render_phase *phase, int channel, double turn, double share) {
    int step = (int)smaller(2 * fabsf(sinf((float)turn / 2)) / CHORD_STEP, RENDER_PHASE_STEPS - 1);
    phase->values[step][channel] += (float)share;
}

static void trace_sphere(render_phase *phase, int channel, double ratio, double share) {
    for (int ray = 0; ray < RAYS; ray++) {
        double cosine = sqrt((ray + 0.5) / RAYS), bent = 0;
        double reflectance = render_fresnel(cosine, ratio, &bent),
               left = (1 - reflectance) * share / RAYS;
        double incidence = acos(cosine), refraction = acos(bent),
               turn = 2 * (incidence - refraction);
        add_ray(phase, channel, M_PI - 2 * incidence, reflectance * share / RAYS);
        for (int chord = 0; chord < MOST_CHORDS; chord++) {
            add_ray(phase, channel, turn, left * (1 - reflectance));
            left *= reflectance;
            turn += M_PI - 2 * refraction;
        }
    }
}

void render_phase_of_spheres(render_phase *phase, double ratio, double diffuse) {
    *phase = (render_phase){0};
    for (int step = 0; step < RENDER_PHASE_STEPS; step++)
        phase->values[step] = grey(diffuse * solid_angle_at(step) / (4 * M_PI));
    for (int channel = 0; channel < 3; channel++)
        trace_sphere(phase, channel, pow(ratio, dispersion[channel]), 1 - diffuse);
    finish(phase);
}

void render_phase_of_anisotropy(render_phase *phase, double anisotropy) {
    *phase = (render_phase){0};
    for (int step = 0; step < RENDER_PHASE_STEPS; step++)
        phase->values[step] =
            grey(solid_angle_at(step) *
                 render_phase_function(1 - pow(chord_at(step), 2) / 2, anisotropy));
    finish(phase);
}

rgb render_phase_at(const render_phase *phase, double cosine) {
    double place = larger(sqrt(2 * larger(1 - cosine, 0)) / CHORD_STEP - 0.5, 0);
    int step = (int)smaller(place, RENDER_PHASE_STEPS - 2);
    return rgb_mix(phase->values[step], phase->values[step + 1], saturate(place - step));
}

vec3 render_phase_sample(const render_phase *phase, vec3 direction, render_pair random) {
    double place = random.u * RENDER_PHASE_STEPS;
    const float *chords = phase->chords + (int)place;
    double chord = chords[0] + (place - (int)place) * (chords[1] - chords[0]);
    return render_direction_around(direction, 1 - chord * chord / 2, random.v);
}
