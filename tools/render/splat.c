/* Points as a cloud. A sphere takes its cross-section out of a beam, so spheres of radius r that
 * fill a share f of space have an extinction of 3 f / 4 r. A point may stand for a `count` of such
 * spheres, which lie within about its `extent`. */
#include "tools/render/voxelize.h"

#include <stdlib.h>

#define LEAST_SPHERE 0.45 /* a radius, in pixels */
#define LEAST_VOXEL 0.8   /* in pixels, on average */
#define MOST_STREAK 6     /* voxels; a longer one is put in coarser voxels */

enum {
    CHUNK = 512
};

typedef struct particle {
    double position[3], velocity[3], radius, count, extent, id;
} particle;

static void read_particles(const render_element *element, size_t first, size_t count,
                           particle *particles) {
    for (size_t i = 0; i < count; i++)
        particles[i] =
            (particle){.radius = element->material.radius, .count = 1, .id = (double)(first + i)};
    const struct {
        const char *name;
        int components;
        double *values;
    } attributes[] = {{"position", 3, particles->position}, {"velocity", 3, particles->velocity},
                      {"radius", 1, &particles->radius},    {"id", 1, &particles->id},
                      {"count", 1, &particles->count},      {"extent", 1, &particles->extent}};
    for (size_t i = 0; i < (render_is_multiplied(element->geometry) ? 6U : 4U); i++)
        if (brine_geometry_components(element->geometry, attributes[i].name) ==
            attributes[i].components)
            brine_geometry_read(element->geometry, attributes[i].name, first, count, BRINE_DOUBLE,
                                attributes[i].values, sizeof *particles, NULL);
}

/* A particle's way through the shutter, in the clouds' frame. */
typedef struct streak {
    vec3 start, travel;
    double voxel; /* 0 if it is drawn as a sphere */
    double luck;  /* its own, from 0 to 1 */
} streak;

typedef struct splatting {
    const render_scene *scene;
    render_element *element;
    double coarseness; /* it scales the pixels */
    brine_box bounds;
} splatting;

static streak streak_of(const splatting *job, const particle *particle) {
    const render_scene *scene = job->scene;
    vec3 position = vec3_of(particle->position),
         velocity = subtract(vec3_of(particle->velocity), scene->drift);
    uint64_t id = (uint64_t)smaller(fabs(particle->id), 0x1p63);
    streak streak = {add_scaled(position, velocity, scene->shutter.low),
                     scale(velocity, scene->shutter.high - scene->shutter.low),
                     .luck = render_fraction(render_hash((uint32_t)id, (uint32_t)(id >> 32)))};
    double pixel = render_footprint(scene, position, 0);
    if (particle->count == 1 &&
        particle->radius > pixel * LEAST_SPHERE * (0.75 + 0.5 * streak.luck))
        return streak;
    streak.voxel = larger(larger(LEAST_VOXEL * pixel * job->coarseness, 0.7 * particle->extent),
                          length_of(streak.travel) / MOST_STREAK);
    return streak;
}

static bool is_drawn(const splatting *job, const particle *particle, const streak *streak) {
    return particle->radius > 0 && particle->count > 0 && isfinite(particle->count) &&
           length_of(subtract(streak->start, job->scene->camera.eye)) + streak->voxel <
               10 * RENDER_CLOUD_REACH;
}

static bool sort(splatting *job, size_t point, const particle *particle) {
    streak streak = streak_of(job, particle);
    if (streak.voxel == 0)
        job->element->spheres[job->element->sphere_count++] = (uint32_t)point;
    if (streak.voxel == 0 || !is_drawn(job, particle, &streak))
        return true;
    const double start[] = {streak.start.x, streak.start.y, streak.start.z};
    double reach = length_of(streak.travel) + 5 * streak.voxel;
    for (int axis = 0; axis < 3; axis++) {
        job->bounds.low[axis] = smaller(job->bounds.low[axis], start[axis] - reach);
        job->bounds.high[axis] = larger(job->bounds.high[axis], start[axis] + reach);
    }
    return true;
}

/* Each particle rounds its level up or down by its own luck, so no line shows where levels change.
 */
static bool splat(splatting *job, size_t point, const particle *particle) {
    render_octree *tree = &job->element->cloud.tree;
    streak streak = streak_of(job, particle);
    if (streak.voxel == 0 || !is_drawn(job, particle, &streak) ||
        tree->count > render_cloud_budget(job->scene))
        return true;
    double fineness = log2f((float)(tree->size / RENDER_BRICK / streak.voxel));
    int level = (int)smaller(larger(fineness + 0.25 + 0.5 * streak.luck, 0), RENDER_DEEPEST);
    int dabs = 1 + (int)(0.7 * length_of(streak.travel) * RENDER_BRICK /
                         render_octree_node_size(tree, level));
    float share = (float)(M_PI * particle->radius * particle->radius * particle->count / dabs);
    for (int dab = 0; dab < dabs; dab++)
        if (!render_octree_splat(tree, add_scaled(streak.start, streak.travel, (dab + 0.5) / dabs),
                                 level, share))
            return false;
    return true;
}

static bool each_particle(splatting *job,
                          bool (*visit)(splatting *job, size_t point, const particle *particle)) {
    size_t total = brine_geometry_layout(job->element->geometry).point_count;
    particle particles[CHUNK];
    for (size_t first = 0; first < total; first += CHUNK) {
        size_t count = total - first < CHUNK ? total - first : CHUNK;
        read_particles(job->element, first, count, particles);
        for (size_t i = 0; i < count; i++)
            if (!visit(job, first + i, &particles[i]))
                return false;
    }
    return true;
}

/* A cloud has one colour, and no shape to shade. */
static bool may_be_cloud(const render_element *element) {
    return render_is_multiplied(element->geometry) ||
           (element->material.kind != RENDER_SOLID && element->material.kind != RENDER_SOAP &&
            !brine_geometry_components(element->geometry, "color"));
}

bool render_splat_points(const render_scene *scene, render_element *element) {
    render_octree *tree = &element->cloud.tree;
    if (!may_be_cloud(element))
        return true;
    if (!(element->spheres =
              calloc(brine_geometry_layout(element->geometry).point_count + 1, sizeof(uint32_t))))
        return false;
    for (int doublings = 0; !tree->count || tree->count > render_cloud_budget(scene); doublings++) {
        splatting job = {scene,
                         element,
                         exp2(doublings),
                         {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
        render_octree_release(tree);
        element->sphere_count = 0;
        each_particle(&job, sort);
        if (job.bounds.low[0] > job.bounds.high[0])
            return true;
        if (!render_octree_start(tree, &job.bounds) || !each_particle(&job, splat))
            return false;
    }
    return render_octree_finish(tree);
}
