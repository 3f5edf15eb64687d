/* A velocity for a sequence whose faces change, so that it moves between its frames and does not
 * jump. Each shell moves as its counterpart on the next frame has, and each point then goes on to
 * the nearest point of that frame. This cannot tell a spin, or a slide along the surface. */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/faces.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/skin.h"

enum {
    MOST_COMPARISONS = 1 << 24 /* of shells, beyond which none is matched */
};

/* By the shell's first point. Neither of these depends on how it is cut into faces. */
typedef struct shell {
    double area, centre[3];
    double shift[3];
    double
        misfits[2]; /* the sum of its points' distances to the other frame: unmoved, and shifted */
} shell;

typedef struct shells {
    uint32_t *of_points;
    shell *all;
    BRINE_ARRAY(shell *) listed;
} shells;

static void add_triangle(shell *shell, const brine_geometry *mesh, const uint32_t points[3]) {
    double edges[2][3], across[3];
    for (int c = 0; c < 6; c++)
        edges[c / 3][c % 3] =
            mesh->position[c % 3][points[1 + c / 3]] - mesh->position[c % 3][*points];
    brine_cross(edges[0], edges[1], across);
    double area = brine_length(across) / 2;
    shell->area += area;
    for (int c = 0; c < 3; c++)
        shell->centre[c] += area * (mesh->position[c][*points] + (edges[0][c] + edges[1][c]) / 3);
}

static bool measure_shells(const brine_geometry *mesh, shells *found) {
    uint8_t *closures = calloc(mesh->point_count + 1, sizeof *closures);
    found->of_points = calloc(mesh->point_count + 1, sizeof *found->of_points);
    found->all = calloc(mesh->point_count + 1, sizeof *found->all);
    bool ok = closures && found->of_points && found->all &&
              brine_find_shells(mesh, found->of_points, closures);
    free(closures);
    const brine_elements *faces = &mesh->elements;
    for (size_t face = 0; ok && face < faces->count; face++) {
        const uint32_t *first = faces->corners + faces->starts[face];
        for (const uint32_t *last = first + 2; last < faces->corners + faces->starts[face + 1];
             last++)
            add_triangle(&found->all[found->of_points[*first]], mesh,
                         (const uint32_t[]){*first, last[-1], *last});
    }
    for (shell *shell = found->all; ok && shell < found->all + mesh->point_count; shell++) {
        for (int c = 0; shell->area > 0 && c < 3; c++)
            shell->centre[c] /= shell->area;
        ok = !(shell->area > 0) || BRINE_PUSH(found->listed, shell);
    }
    return ok;
}

static void release(shells *found) {
    free(found->of_points);
    free(found->all);
    free(found->listed.items);
}

/* The counterpart is the nearest, in place and in size. */
static void match(shell *own, const shells *others) {
    double least = INFINITY;
    for (size_t i = 0; i < others->listed.count; i++) {
        const shell *other = others->listed.items[i];
        double shift[3];
        for (int c = 0; c < 3; c++)
            shift[c] = other->centre[c] - own->centre[c];
        double unlikeness = brine_length(shift) + fabs(sqrt(other->area) - sqrt(own->area));
        if (unlikeness < least)
            memcpy(own->shift, shift, sizeof shift);
        least = brine_min(least, unlikeness);
    }
}

typedef struct tracking {
    const brine_geometry *frame, *other;
    const brine_mesh_tree *tree; /* of the other */
    double interval;             /* seconds to it */
} tracking;

/* Sets the move from a point to the other frame, by way of a shift. Returns the rest of the way. */
static double move_of(const tracking *job, size_t point, const double shift[3], double move[3]) {
    double position[3], away[3];
    for (int c = 0; c < 3; c++)
        position[c] = job->frame->position[c][point] + shift[c];
    double distance = brine_mesh_tree_distance(job->tree, position, INFINITY, away);
    for (int c = 0; c < 3; c++)
        move[c] = shift[c] - distance * away[c];
    return distance;
}

static void set_velocities(const tracking *job, const shells *own,
                           const brine_attribute *velocity) {
    const double still[3] = {0};
    double move[3];
    for (size_t i = 0; i < job->frame->point_count; i++) {
        shell *shell = &own->all[own->of_points[i]];
        for (int shifts = 0; shifts < 2; shifts++)
            shell->misfits[shifts] += move_of(job, i, shifts ? shell->shift : still, move);
    }
    for (size_t i = 0; i < job->frame->point_count; i++) {
        const shell *shell = &own->all[own->of_points[i]];
        move_of(job, i, shell->misfits[1] < shell->misfits[0] ? shell->shift : still, move);
        for (int c = 0; c < 3; c++)
            brine_attribute_set(velocity, c, i, move[c] / job->interval);
    }
}

static brine_geometry *make_tracked(const void *user, brine_error *error) {
    const tracking *job = user;
    shells own = {0}, others = {0};
    brine_geometry *result = brine_geometry_concatenate(&job->frame, 1, error);
    const brine_attribute *velocity =
        result ? brine_geometry_add(result, "velocity", BRINE_ATTRIBUTE_FLOAT, 3) : NULL;
    bool ok = velocity && measure_shells(job->frame, &own) && measure_shells(job->other, &others);
    for (size_t i = 0;
         ok && i < own.listed.count && own.listed.count * others.listed.count < MOST_COMPARISONS;
         i++)
        match(own.listed.items[i], &others);
    if (ok)
        set_velocities(job, &own, velocity);
    release(&own);
    release(&others);
    return brine_geometry_keep_if(ok || brine_fail_memory(error), result);
}

/* It looks to the frame on the time's side, or failing that the other. */
static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *input = setup->node->inputs[0];
    tracking job = {brine_setup_geometry(setup, input, error)};
    if (!job.frame || !job.frame->ages || job.frame->elements.kind != BRINE_FACES ||
        brine_geometry_find_sized(job.frame, "velocity", 3))
        return job.frame;
    for (int side = 0; side < 2 && !(job.other && job.other->elements.count); side++) {
        brine_setup then = *setup;
        job.interval = brine_interval_to_neighbour(setup, job.frame, side);
        then.time += job.interval - job.frame->age;
        job.other = brine_setup_geometry(&then, input, &(brine_error){""});
    }
    if (!job.other || !job.other->elements.count)
        return job.frame;
    brine_key key = brine_key_join(brine_key_add_text(job.frame->key, "tracked"), job.other->key);
    brine_geometry *moving =
        (job.tree = brine_mesh_tree_prepare(setup, job.other, error))
            ? brine_share_geometry(setup, brine_key_add(key, &job.interval, sizeof job.interval),
                                   make_tracked, &job, error)
            : NULL;
    if (moving)
        moving->age = job.frame->age;
    return moving ? brine_share_aged(setup, moving, error) : NULL;
}

const brine_node_type BRINE_TYPE(tracked_mesh) = {
    .name = "tracked_mesh",
    .doc = "A sequence of meshes that has no velocity, with one from its shapes.",
    .example = "b.grid {}:deform { b.vector(0, b.time(), 0) }:mesh_solid {}",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"mesh", BRINE_GEOMETRY, "Any mesh."}, {0}},
    .build = build,
};
