/* A path through soap foam. Films do not bend it, so it is walked from cell to cell at once. Each
 * wall mirrors a little, and its liquid borders and its bubble's opacity scatter some more; all of
 * that is taken to leave from where the path came in. */
#include "tools/render/trace.h"

#include "tools/render/walls.h"

#define BORDER 0.07    /* how far a Plateau border reaches from a junction, in radii */
#define FROSTING 0.55  /* the share of light that one scatters */
#define THINNEST 250.0 /* of a film, in nanometres */
#define THICKEST 900.0
#define VIVIDNESS 0.6 /* of its colours, which a real spectrum washes out */

enum {
    MOST_CELLS = 24, /* whose spheres overlap one cell's, along the path */
    MOST_WALLS = 40, /* beyond which it is opaque */
    MOST_BLURRED_WALLS = 10
};

enum {
    REFLECTED,
    PASSED,
    DIFFUSE
};

typedef struct cell {
    render_bubble bubble; /* from the path's origin */
    double entry, exit, opacity;
    uint32_t point;
} cell;

typedef struct walk {
    render_tracer *tracer;
    const render_path *path;
    const render_hit *hit;
    const render_element *element;
    render_sun sun;

    cell cells[MOST_CELLS], ahead; /* the first holds the path; the last is not yet among them */
    size_t count;
    double distance;

    int walls;
    rgb passed, scattered, glints; /* shares of its weight; the last is of the sun's irradiance */
} walk;

/* ---- Cells ---- */

static cell cell_of(const walk *walk, const render_contact *contact, double entry) {
    vec3 direction = walk->path->direction;
    double chord = -2 * contact->radius * dot(contact->normal, direction);
    return (cell){
        {add_scaled(scale(direction, entry), contact->normal, -contact->radius), contact->radius},
        entry,
        entry + larger(chord, 0),
        saturate(contact->opacity),
        contact->point};
}

static void look_ahead(walk *walk) {
    double from = walk->ahead.entry + walk->hit->clearance + 1e-4 * walk->ahead.bubble.radius;
    render_line line = {add_scaled(walk->path->origin, walk->path->direction, from),
                        walk->path->direction, larger(walk->hit->room - from, 0), walk->path->time};
    render_contact contact;
    walk->ahead = render_primitives_hit(walk->element->primitives, &line, &contact)
                      ? cell_of(walk, &contact, from + contact.distance)
                      : (cell){.entry = INFINITY};
}

/* Lists the cells that the path meets before it leaves its own sphere. */
static void gather_cells(walk *walk) {
    for (size_t i = walk->count; i-- > 1;)
        if (walk->cells[i].exit <= walk->distance)
            walk->cells[i] = walk->cells[--walk->count];
    while (walk->ahead.entry < walk->cells->exit && walk->count < MOST_CELLS) {
        walk->cells[walk->count++] = walk->ahead;
        look_ahead(walk);
    }
}

/* Moves the path to the wall by which it leaves its cell. Returns the cell beyond, or 0 for air. */
static size_t find_exit(walk *walk, vec3 *normal) {
    const cell *own = walk->cells;
    double nearest = own->exit;
    size_t beyond = 0;
    *normal = normalize(subtract(scale(walk->path->direction, nearest), own->bubble.center));
    for (size_t i = 1; i < walk->count; i++) {
        const cell *other = &walk->cells[i];
        render_wall wall;
        beyond = nearest == own->exit && other->exit > nearest ? i : beyond;
        if (!render_wall_between(own->bubble, other->bubble, &wall))
            continue;
        double crossing = render_wall_crossing(&wall, (vec3){0}, walk->path->direction);
        if (crossing > larger(walk->distance, other->entry) &&
            crossing < smaller(nearest, other->exit)) {
            nearest = crossing;
            beyond = i;
            *normal = render_wall_normal(&wall, scale(walk->path->direction, crossing));
        }
    }
    walk->distance = larger(nearest, walk->distance);
    return beyond;
}

/* From the path's place on a wall to where that meets another, in radii. */
static double to_junction(const walk *walk, size_t beyond) {
    const render_bubble *own = &walk->cells->bubble;
    vec3 at = scale(walk->path->direction, walk->distance);
    double nearest = beyond ? own->radius - length_of(subtract(at, own->center)) : INFINITY;
    for (size_t i = 1; i < walk->count; i++) {
        render_wall wall;
        if (i != beyond && render_wall_between(*own, walk->cells[i].bubble, &wall))
            nearest = smaller(nearest, fabs(render_wall_level(&wall, at)));
    }
    return nearest / own->radius;
}

/* ---- Walls ---- */

/* By Airy's formula. A film drains, so it is thinner toward its top. */
static rgb film_reflectance(const walk *walk, vec3 normal, uint32_t film) {
    static const double wavelengths[] = {610, 545, 460};
    double ior = walk->element->material.ior, inner = 0;
    double once = render_fresnel(fabs(dot(normal, walk->path->direction)), 1 / ior, &inner);
    double share = 0.7 * render_fraction(render_hash(film, 0)) + 0.15 * (1 - normal.y);
    double thickness = THINNEST + (THICKEST - THINNEST) * share;
    rgb result = grey(2 * once / (1 + once));
    for (int c = 0; c < 3; c++) {
        double sine = sinf((float)(2 * M_PI * ior * thickness * inner / wavelengths[c]));
        double swing = 4 * once * sine * sine;
        result[c] +=
            (float)(VIVIDNESS * (swing / ((1 - once) * (1 - once) + swing + 1e-9) - result[c]));
    }
    return result;
}

/* Only the outermost wall's reflection is traced; the others show the sky. */
static void mirror(walk *walk, vec3 normal, rgb share) {
    render_path path = *walk->path;
    path.direction = reflect(path.direction, normal);
    path.weight *= share;
    path.blur = fmaxf(path.blur, 0.05F);
    double blur = larger(larger(0.8 * path.width / walk->cells->bubble.radius, path.blur), 0.07);
    walk->glints +=
        share * (float)render_sun_spread(dot(path.direction, walk->sun.direction), blur);
    if (walk->walls) {
        render_add_radiance(walk->tracer, &path, render_guess(walk->tracer->scene, &path));
        return;
    }
    path.origin = add_scaled(path.origin, normal, walk->hit->clearance);
    path.spread = 0.05F;
    path.sees_sun = false;
    render_send(walk->tracer, path, REFLECTED);
}

static void cross_wall(walk *walk, vec3 normal, size_t beyond) {
    const cell *own = walk->cells, *other = &walk->cells[beyond];
    double clear = (1 - larger(own->opacity, other->opacity)) *
                   (1 - walk->element->material.diffuse) *
                   (1 - FROSTING * smoothstep(BORDER, BORDER / 2, to_junction(walk, beyond)));
    walk->scattered += walk->passed * (float)(1 - clear);
    walk->passed *= (float)clear;
    rgb mirrored = walk->passed * film_reflectance(walk, normal, own->point + other->point);
    mirror(walk, normal, mirrored);
    walk->passed -= mirrored;
    walk->walls++;
}

/* Walks the path until it comes out, meets something else, or is all but spent. */
static void walk_through(walk *walk) {
    int most = walk->path->scatterings ? MOST_BLURRED_WALLS : MOST_WALLS;
    gather_cells(walk);
    cross_wall(walk, walk->hit->contact.normal, 0);
    while (walk->walls < most && strongest(walk->passed) > 0.01F) {
        vec3 normal;
        size_t beyond = find_exit(walk, &normal);
        if (walk->distance >= walk->hit->room)
            return;
        cross_wall(walk, normal, beyond);
        if (!beyond)
            return;
        cell left = *walk->cells;
        *walk->cells = walk->cells[beyond];
        walk->cells[beyond] = left;
        gather_cells(walk);
    }
    walk->scattered += walk->passed;
    walk->passed = grey(0);
}

void render_shade_soap(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    const render_element *element = &tracer->scene->elements[hit->element];
    walk walk = {
        tracer,           path, hit, element, render_sun_at(tracer->scene, path), .count = 1,
        .passed = grey(1)};
    walk.ahead = *walk.cells = cell_of(&walk, &hit->contact, 0);
    look_ahead(&walk);
    walk_through(&walk);

    render_path next = *path;
    double short_of_next = hit->room - larger(path->width, 0.02 * hit->contact.radius);
    next.origin = add_scaled(path->origin, path->direction,
                             larger(smaller(walk.distance, short_of_next), 0) + 2 * hit->clearance);
    next.weight *= walk.passed;
    render_send(tracer, next, PASSED);

    rgb albedo = walk.scattered * element->material.color * hit->contact.color;
    double lit = (0.55 + 0.2 * dot(hit->contact.normal, walk.sun.direction)) / M_PI;
    next = *path;
    next.origin = add_scaled(path->origin, hit->contact.normal, hit->clearance);
    render_next_event(tracer, &next, (walk.glints + albedo * (float)lit) * walk.sun.irradiance);
    next.direction =
        render_diffuse_direction(hit->contact.normal, render_random(path, RENDER_USE_DIFFUSE));
    next.weight *= albedo;
    render_send_diffuse(tracer, next, DIFFUSE);
}

/* Light seeps far into foam, so it is dimmed at a few bubbles along the way, some radii apart. */
float render_soap_transmittance(const render_primitives *bubbles, render_line line, double random) {
    render_contact contact;
    float kept = 1;
    while (kept > 0.06F && line.reach > 0 && render_primitives_hit(bubbles, &line, &contact)) {
        double skip = contact.distance + contact.radius * (2 + 4 * random);
        kept *= (float)(0.88 - 0.2 * saturate(contact.opacity));
        line.origin = add_scaled(line.origin, line.direction, skip);
        line.reach -= skip;
    }
    return kept;
}
