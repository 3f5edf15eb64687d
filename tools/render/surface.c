/* Shading an implicit surface, a mesh or a solid particle. The BSDF has layers: whitecaps lie on a
 * clear coat, under which the surface is diffuse or lets the path through. */
#include "tools/render/trace.h"

#define MOST_SPREAD 0.03F
/* A grazing ray meets only crests, whose slopes vary this much more than the whole sea's. It is
 * fitted to pictures of the waves themselves. */
#define CREST_STEEPNESS 0.38
#define WET_ROUGHNESS 0.05
#define CHURN_SHARE 0.25 /* of light, that the air under fresh whitecaps sends back */
#define CHURN_PATH 4.0F  /* metres of water that this light crosses */

enum {
    REFLECTED,
    REFRACTED,
    DIFFUSE
};

typedef struct interaction {
    const render_material *material;
    render_path near, far; /* the path, set clear of the surface on each side */
    render_path *outside;  /* one of those */
    vec3 face;             /* toward the near side, as the facets' normal is */
    render_facets facets;
    double crest_variance; /* that a grazing path adds to theirs */
    bool is_wall;          /* a film, with air on both sides */
} interaction;

static double index_of(const render_element *medium) {
    return medium ? medium->material.ior : 1;
}

/* All waters are one, so no boundary shows where they overlap. */
static bool is_same_stuff(const render_element *a, const render_element *b) {
    return a == b || (a && b && !render_is_clear_solid(a->material.kind) &&
                      !render_is_clear_solid(b->material.kind));
}

static void set_sides(interaction *at, const render_path *path, const render_hit *hit,
                      bool enters) {
    render_set own = (render_set)1 << hit->element;
    at->near = at->far = *path;
    at->outside = enters ? &at->near : &at->far;
    at->near.inside = enters ? path->inside & ~own : path->inside | own;
    at->far.inside = at->near.inside ^ own;
    at->face = scale(hit->contact.face_normal, enters ? 1 : -1);
    at->near.origin = add_scaled(path->origin, at->face, hit->clearance);
    at->far.origin = add_scaled(path->origin, at->face, -hit->clearance);
}

/* A smooth normal may face away from the path. */
static vec3 facing(vec3 normal, vec3 direction) {
    double cosine = -dot(normal, direction);
    return cosine >= 0.01 ? normal : normalize(add_scaled(normal, direction, cosine - 0.01));
}

/* Light that a facet sends into its neighbours leaves as if they were a mirror. */
static vec3 keep_to_side(vec3 direction, vec3 side) {
    return dot(direction, side) < 0 ? reflect(direction, side) : direction;
}

static void send_diffuse(render_tracer *tracer, const interaction *at, rgb albedo, vec3 lumps) {
    render_path path = *at->outside;
    double side = at->outside == &at->near ? 1 : -1;
    vec3 normal = normalize(add_scaled(lumps, at->facets.normal, side));
    path.weight *= albedo;
    render_light_matt(tracer, path, normal, at->material->kind == RENDER_SOLID);
    path.direction =
        keep_to_side(render_diffuse_direction(normal, render_random(&path, RENDER_USE_DIFFUSE)),
                     scale(at->face, side));
    render_send_diffuse(tracer, path, DIFFUSE);
}

/* The sun is outside. It is mirrored toward a path there, and refracted toward one inside. */
static void sample_sun(render_tracer *tracer, const interaction *at, double share) {
    const render_path *path = at->outside;
    bool reflects = path == &at->near;
    if (!reflects && (path->has_sun || at->is_wall))
        return;
    render_sun sun = render_sun_at(tracer->scene, path);
    if ((dot(sun.direction, at->facets.normal) > 0) != reflects)
        return;
    double blur =
        RENDER_SUN_RADIUS / 2 + path->blur + (path->inside & tracer->scene->liquids ? 0.06 : 0);
    double glint = render_evaluate_bsdf(&at->facets, path->direction, sun.direction, blur);
    if (glint > 0)
        render_next_event(tracer, path, sun.irradiance * (float)(glint * share));
}

/* Curved water fans a pixel's rays out. A glint under water has counted the sun that the path would
 * find at the surface. */
static void send_clear(render_tracer *tracer, const interaction *at, const render_path *side,
                       vec3 direction, double share) {
    render_path path = *side;
    float slope = sqrtf((float)at->facets.variance);
    path.weight *= (float)share;
    path.direction =
        keep_to_side(normalize(direction), scale(at->face, side == &at->near ? 1 : -1));
    path.spread = fminf(4 * path.spread + slope / 4, fmaxf(path.spread, MOST_SPREAD));
    path.blur = fmaxf(path.blur, fmaxf(path.spread, 0.004F));
    path.has_sun |= (at->outside->inside & tracer->scene->liquids) != 0;
    path.sees_sun = false;
    render_send(tracer, path, side == &at->near ? REFLECTED : REFRACTED);
}

static void fork_path(render_tracer *tracer, const interaction *at, const render_contact *contact) {
    vec3 direction = at->near.direction;
    render_facets seen = at->facets;
    seen.variance += at->crest_variance;
    render_lobes fork =
        render_sample_bsdf(&seen, direction, render_random(&at->near, RENDER_USE_FACET));
    if (at->is_wall)
        fork = (render_lobes){2 * fork.reflectance / (1 + fork.reflectance), fork.reflected,
                              direction};
    double whitecaps = saturate(contact->whitecaps), clear = 1 - whitecaps;
    double under = clear * (1 - fork.reflectance), diffuse = under * at->material->diffuse;
    double churned = (under - diffuse) * CHURN_SHARE * contact->churn;
    sample_sun(tracer, at,
               clear * (at->outside == &at->near ? 1 + at->is_wall : 1 - at->material->diffuse));
    send_clear(tracer, at, &at->near, fork.reflected, clear * fork.reflectance);
    if (under > diffuse)
        send_clear(tracer, at, &at->far, fork.refracted, under - diffuse - churned);
    rgb albedo = (float)(whitecaps + diffuse) +
                 transmittance(at->material->absorption * CHURN_PATH) * (float)churned;
    if (strongest(albedo) > 1e-4F)
        send_diffuse(tracer, at, render_matt_color(at->material, contact) * albedo, contact->lumps);
}

/* Sets both sides, and the facets. If there is no boundary here, gives the side that the path is on
 * or passes to. */
static const render_path *meet(interaction *at, const render_scene *scene, const render_path *path,
                               const render_hit *hit) {
    const render_element *element = &scene->elements[hit->element];
    const render_material *material = at->material = &element->material;
    bool enters = element->form == RENDER_MESH ? dot(path->direction, hit->contact.face_normal) < 0
                                               : !((path->inside >> hit->element) & 1);
    set_sides(at, path, hit, enters);
    if (dot(path->direction, at->face) > 0) { /* it started just beyond the surface that it left */
        at->near.origin = add_scaled(at->near.origin, at->face, 2 * hit->clearance);
        return &at->near;
    }
    const render_element *near = render_medium(scene, at->near.inside),
                         *far = render_medium(scene, at->far.inside);
    bool is_solid = material->kind == RENDER_SOLID;
    at->is_wall = !near && !far && !is_solid && material->kind != RENDER_AERATION &&
                  !render_is_liquid(material->kind);
    if (is_same_stuff(near, far) && !is_solid && !at->is_wall)
        return &at->far;
    if (is_solid) { /* either side of it is its outside */
        at->near.inside = path->inside;
        at->outside = &at->near;
    } else if (!(at->outside->inside & scene->liquids)) {
        at->near.depth = at->far.depth = hit->contact.face_normal.y > 0 ? 0 : path->depth;
    }
    double dry = hit->contact.has_own ? hit->contact.own_roughness : material->roughness;
    double own = dry + hit->contact.dampness * smaller(WET_ROUGHNESS - dry, 0);
    double grazing = 1 - smoothstep(0.1, 0.4, fabs(dot(path->direction, hit->contact.normal)));
    at->facets =
        (render_facets){facing(scale(hit->contact.normal, enters ? 1 : -1), path->direction),
                        (own * own + pow(hit->contact.roughness, 2)) / 2,
                        index_of(near) / (is_solid || at->is_wall ? material->ior : index_of(far))};
    at->crest_variance = CREST_STEEPNESS * grazing * pow(hit->contact.roughness, 2) / 2;
    return NULL;
}

void render_shade_surface(render_tracer *tracer, const render_path *path, const render_hit *hit) {
    interaction at = {0};
    const render_path *side = meet(&at, tracer->scene, path, hit);
    if (side)
        render_send(tracer, *side, side == &at.near ? REFLECTED : REFRACTED);
    else
        fork_path(tracer, &at, &hit->contact);
}

render_path render_turn_photon(const render_scene *scene, const render_path *path,
                               const render_hit *hit) {
    interaction at = {0};
    const render_path *side = meet(&at, scene, path, hit);
    if (side)
        return *side;
    render_lobes lobes =
        render_sample_bsdf(&at.facets, path->direction, render_random(path, RENDER_USE_FACET));
    bool reflects = render_random(path, RENDER_USE_CHOICE).u < lobes.reflectance;
    render_path turned = reflects ? at.near : at.far;
    turned.direction = keep_to_side(normalize(reflects ? lobes.reflected : lobes.refracted),
                                    scale(at.face, reflects ? 1 : -1));
    return turned;
}
