/* A rig's mesh on a cue: its morph targets, and then linear blend skinning. */
#include "engine/io/asset/rig.h"

#include "engine/geometry/combine.h"
#include "engine/geometry/faces.h"

#define NUDGE 1e-5 /* seconds */

typedef struct moving_point {
    double position[3], velocity[3], weight;
} moving_point;

/* ---- Morphs ---- */

static double share_of(const brine_morph *morph, double value) {
    if (morph->upper != 0 && value > morph->peak)
        return brine_max((morph->upper - value) / (morph->upper - morph->peak), 0);
    double share = (value - morph->lower) / (morph->peak - morph->lower);
    return morph->lower != 0 ? brine_max(share, 0) : share;
}

static bool add_morphs(const brine_posing *posing, size_t object, moving_point *points) {
    const brine_rig *rig = (const brine_rig *)posing->asset;
    const brine_rig_node *node = &rig->nodes.items[object];
    double *values = calloc(node->value_count, sizeof *values);
    double(*shares)[3] = calloc(node->morphs.count + 1, sizeof *shares); /* before, now and after */
    for (int k = 0; values && shares && k < 3; k++) {
        brine_rig_values(rig, object, posing->cue, (k - 1) * NUDGE, 0, node->value_count, values);
        for (size_t i = 0; i < node->morphs.count; i++)
            shares[i][k] = share_of(&node->morphs.items[i], values[node->morphs.items[i].value]);
    }
    bool ok = values && shares;
    for (size_t i = 0; ok && i < node->mesh->offsets.count; i++) {
        const brine_influence *offset = &node->mesh->offsets.items[i];
        for (int c = 0; offset->source < node->morphs.count && c < 3; c++) {
            const double *share = shares[offset->source];
            points[offset->point].position[c] += share[1] * offset->amounts[c];
            points[offset->point].velocity[c] +=
                (share[2] - share[0]) / (2 * NUDGE) * offset->amounts[c];
        }
    }
    free(values);
    free(shares);
    return ok;
}

/* ---- Skins ---- */

static void carry(const brine_placement *joint, const moving_point *point, double weight,
                  moving_point *sum) {
    for (int c = 0; c < 3; c++) {
        const double *map = joint->map.rows[c], *rate = joint->rate.rows[c];
        sum->position[c] += weight * (brine_dot(map, point->position) + map[3]);
        sum->velocity[c] +=
            weight * (brine_dot(rate, point->position) + rate[3] + brine_dot(map, point->velocity));
    }
    sum->weight += weight;
}

/* A point that no joint moves goes with its own node. */
static bool add_skin(brine_posing *posing, size_t object, const moving_point *points,
                     moving_point *skinned, brine_error *error) {
    const brine_rig_node *node = &((const brine_rig *)posing->asset)->nodes.items[object];
    const brine_placement *own = brine_posing_place(posing, object, error);
    brine_placement *joints = calloc(node->joints.count, sizeof *joints);
    bool ok = own && (joints || brine_fail_memory(error));
    for (size_t i = 0; ok && i < node->joints.count; i++) {
        const brine_placement *placed =
            brine_posing_place(posing, node->joints.items[i].object, error);
        if ((ok = placed))
            joints[i] =
                brine_placement_then(&(brine_placement){node->joints.items[i].bind}, placed);
    }
    for (size_t i = 0; ok && i < node->mesh->weights.count; i++) {
        const brine_influence *weight = &node->mesh->weights.items[i];
        if ((ok = weight->source < node->joints.count ||
                  brine_fail(error, "a vertex has a joint that is not among its skin's %zu",
                             node->joints.count)))
            carry(&joints[weight->source], &points[weight->point], *weight->amounts,
                  &skinned[weight->point]);
    }
    for (size_t i = 0; ok && i < node->mesh->rest->point_count; i++)
        if (skinned[i].weight == 0)
            carry(own, &points[i], 1, &skinned[i]);
    free(joints);
    return ok;
}

/* ---- Normals ---- */

/* Each of the author's normals turns as the faces around its point have, by Rodrigues's formula. */
static bool turn_normals(brine_geometry *mesh, const brine_geometry *rest) {
    if (!brine_geometry_find_sized(mesh, "normal", 3))
        return true;
    const brine_attribute *normals = brine_geometry_own(mesh, "normal");
    double(*sums)[3] = normals ? calloc(2 * mesh->point_count + 1, sizeof *sums) : NULL;
    if (!sums)
        return false;
    brine_sum_face_normals(rest, sums);
    brine_sum_face_normals(mesh, sums + mesh->point_count);
    for (size_t i = 0; i < mesh->point_count; i++) {
        double *from = sums[i], *to = sums[mesh->point_count + i], normal[3], axis[3], across[3];
        brine_normalize(from);
        brine_normalize(to);
        brine_attribute_vector(normals, i, normal);
        brine_cross(from, to, axis);
        brine_cross(axis, normal, across);
        double cosine = brine_dot(from, to),
               along = brine_dot(axis, normal) / brine_max(1 + cosine, 1e-12);
        for (int c = 0; c < 3 && brine_length(from) * brine_length(to) > 0; c++)
            brine_attribute_set(normals, c, i, normal[c] * cosine + across[c] + axis[c] * along);
    }
    free(sums);
    return true;
}

/* ---- The whole ---- */

static bool set_points(brine_geometry *mesh, const moving_point *points, bool has_velocity) {
    if (!brine_geometry_own(mesh, "position"))
        return false;
    const brine_attribute *velocity =
        has_velocity ? brine_geometry_add(mesh, "velocity", BRINE_ATTRIBUTE_FLOAT, 3) : NULL;
    for (size_t i = 0; i < mesh->point_count; i++) {
        double weight = points[i].weight != 0 ? points[i].weight : 1;
        for (int c = 0; c < 3; c++) {
            mesh->position[c][i] = points[i].position[c] / weight;
            if (velocity)
                brine_attribute_set(velocity, c, i, points[i].velocity[c] / weight);
        }
    }
    return velocity || !has_velocity;
}

brine_geometry *brine_rig_shape(brine_posing *posing, size_t object, brine_error *error) {
    const brine_object *own = &posing->asset->objects.items[object];
    const brine_rig_mesh *source = ((const brine_rig *)posing->asset)->nodes.items[object].mesh;
    brine_geometry *mesh = brine_geometry_derive(source->rest);
    if (!mesh || posing->cue.is_still || !(own->is_skinned || source->offsets.count))
        return brine_geometry_keep_if(mesh || brine_fail_memory(error), mesh);
    moving_point *points = calloc(2 * mesh->point_count + 1, sizeof *points);
    for (size_t i = 0; points && i < mesh->point_count; i++)
        brine_point_position(mesh, i, points[i].position);
    bool ok = (points && add_morphs(posing, object, points)) || brine_fail_memory(error);
    ok =
        ok &&
        (!own->is_skinned || add_skin(posing, object, points, points + mesh->point_count, error)) &&
        ((set_points(mesh, points + (own->is_skinned ? mesh->point_count : 0), own->deforms) &&
          turn_normals(mesh, source->rest)) ||
         brine_fail_memory(error));
    free(points);
    return brine_geometry_keep_if(ok, mesh);
}
