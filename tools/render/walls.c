#include "tools/render/walls.h"

bool render_wall_between(render_bubble first, render_bubble second, render_wall *wall) {
    vec3 apart = subtract(second.center, first.center);
    double distance = length_of(apart), near = first.radius, far = second.radius;
    if (!(distance < near + far && distance > fabs(near - far)))
        return false;
    double along = (distance + (near * near - far * far) / distance) / 2;
    wall->axis = scale(apart, 1 / distance);
    wall->middle = add_scaled(first.center, wall->axis, along);
    wall->curvature = 1 / near - 1 / far;
    wall->square = near * near - along * along;
    wall->cosine = sqrt(saturate(1 - wall->curvature * wall->curvature * wall->square));
    return true;
}

double render_wall_level(const render_wall *wall, vec3 position) {
    vec3 away = subtract(position, wall->middle);
    return wall->curvature / 2 * (dot(away, away) - wall->square) +
           wall->cosine * dot(away, wall->axis);
}

static vec3 gradient_at(const render_wall *wall, vec3 position) {
    return add_scaled(scale(wall->axis, wall->cosine), subtract(position, wall->middle),
                      wall->curvature);
}

vec3 render_wall_normal(const render_wall *wall, vec3 position) {
    return normalize(gradient_at(wall, position));
}

/* The root of a quadratic at which it rises, in a form that holds for a flat wall. */
double render_wall_crossing(const render_wall *wall, vec3 origin, vec3 direction) {
    double level = render_wall_level(wall, origin),
           slope = dot(gradient_at(wall, origin), direction);
    double square = slope * slope - 2 * wall->curvature * level;
    if (!(square > 0) || (slope <= 0 && wall->curvature == 0))
        return INFINITY;
    return slope > 0 ? -2 * level / (slope + sqrt(square))
                     : (sqrt(square) - slope) / wall->curvature;
}
