/* A path at a particle. The way through a sphere is known, so the path goes on from where it comes
 * out. One that is smaller than the path's width scatters the sun as a whole. */
#include "tools/render/trace.h"

#define TRANSLUCENCY 0.4 /* the share of diffuse light that leaves on the far side */

enum {
    REFLECTED,
    PASSED,
    DIFFUSE
};

typedef struct ball {
    vec3 center;
    double radius, ratio;
    bool is_wall;
    double unresolved; /* from 0 for one that is wider than the path, to 1 */
    render_sun sun;
    const render_phase *phase; /* of the whole of it */
} ball;

static render_path leaving(const ball *ball, const render_path *path, vec3 normal, vec3 direction,
                           double clearance) {
    render_path next = *path;
    next.origin = add_scaled(ball->center, normal, ball->radius + clearance);
    next.direction = direction;
    return next;
}

/* The sun, spread over the directions that the path's width reaches on the ball. */
static double sun_along(const ball *ball, const render_path *path, vec3 direction) {
    double blur = larger(larger(0.8 * path->width / ball->radius, path->blur), 0.03);
    return render_sun_spread(dot(direction, ball->sun.direction), blur);
}

/* Each time the path meets the wall from inside, as much is reflected as was from outside. */
static render_path pass(const ball *ball, const render_path *path, const render_hit *hit,
                        const render_lobes *fork) {
    vec3 normal = hit->contact.normal,
         direction = ball->is_wall ? path->direction : fork->refracted;
    double luck = render_random(path, RENDER_USE_CHOICE).u;
    for (int turn = 0;; turn++) {
        normal = normalize(reflect(normal, direction));
        if (luck >= fork->reflectance || turn == 4)
            break;
        luck /= fork->reflectance;
        direction = reflect(direction, normal);
    }
    if (!ball->is_wall)
        direction = normalize(
            render_specular_lobes(direction, scale(normal, -1), 1 / ball->ratio).refracted);
    return leaving(ball, path, normal, direction, hit->clearance);
}

static void send(render_tracer *tracer, render_path path, double share, uint32_t fork, bool turns) {
    path.weight *= (float)share;
    if (turns) {
        path.blur = fmaxf(path.blur, 0.05F);
        path.spread = 0.05F;
        path.has_sun |= (path.inside & tracer->scene->liquids) != 0;
        path.sees_sun = false;
    }
    render_send(tracer, path, fork);
}

/* Returns the radiance from the sun, per unit of its irradiance. */
static rgb fork_clear(render_tracer *tracer, const ball *ball, const render_path *path,
                      const render_hit *hit, double share) {
    render_lobes fork = render_specular_lobes(path->direction, hit->contact.normal, ball->ratio);
    if (ball->is_wall)
        fork.reflectance = 2 * fork.reflectance / (1 + fork.reflectance);
    render_path reflected =
        leaving(ball, path, hit->contact.normal, fork.reflected, hit->clearance);
    double glint = fork.reflectance * sun_along(ball, path, fork.reflected);
    send(tracer, reflected, share * fork.reflectance, REFLECTED, true);
    if (fork.reflectance < 1) {
        render_path passed = pass(ball, path, hit, &fork);
        bool turns = dot(passed.direction, path->direction) < 1 - 1e-9;
        glint += turns ? (1 - fork.reflectance) * sun_along(ball, path, passed.direction) : 0;
        send(tracer, passed, share * (1 - fork.reflectance), PASSED, turns);
    }
    double cosine = dot(path->direction, ball->sun.direction);
    rgb whole = ball->is_wall
                    ? grey(0.2 * render_phase_function(cosine, 0.4))
                    : render_phase_at(ball->phase, cosine) - (float)((1 - share) / (4 * M_PI));
    return rgb_mix(grey(share * glint), whole, ball->unresolved);
}

static double fork_diffuse(render_tracer *tracer, const ball *ball, const render_path *path,
                           const render_hit *hit, rgb albedo) {
    vec3 normal = hit->contact.normal;
    double cosine = dot(normal, ball->sun.direction);
    normal = scale(normal, render_random(path, RENDER_USE_CHOICE).v < TRANSLUCENCY ? -1 : 1);
    vec3 direction = render_diffuse_direction(normal, render_random(path, RENDER_USE_DIFFUSE));
    render_path next = leaving(ball, path, normal, direction, hit->clearance);
    next.weight *= albedo;
    render_send_diffuse(tracer, next, DIFFUSE);
    return (1 + 0.8 * cosine) / (4 * M_PI); /* as much in all as Lambert's, spread right round */
}

void render_shade_ball(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_material *material = &tracer->scene->elements[hit->element].material;
    const render_element *medium = render_medium(tracer->scene, path->inside);
    double radius = hit->contact.radius;
    ball ball = {add_scaled(path->origin, hit->contact.normal, -radius),
                 radius,
                 medium ? medium->material.ior : 1 / material->ior,
                 .is_wall = !medium && render_is_gas(material->kind),
                 .unresolved = smoothstep(0.3, 1, larger(path->width / radius, 3 * path->blur)),
                 .sun = render_sun_at(tracer->scene, path),
                 .phase = &tracer->scene->elements[hit->element].cloud.phases[medium != NULL]};
    rgb albedo = material->color * hit->contact.color * (float)material->diffuse, radiance = {0};
    if (material->diffuse < 1)
        radiance += fork_clear(tracer, &ball, path, hit, 1 - material->diffuse);
    if (material->diffuse > 0)
        radiance += albedo * (float)fork_diffuse(tracer, &ball, path, hit, albedo);
    render_path lit =
        leaving(&ball, path, ball.sun.direction, path->direction, hit->clearance + 0.01 * radius);
    render_next_event(tracer, &lit, radiance * ball.sun.irradiance);
}
