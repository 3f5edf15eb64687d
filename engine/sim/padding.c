/* Padding thin walls, so that a grid sees them. A wall's thickness is found by sounding under the
 * surface, which needs nothing of a solid but its distance. */
#include "engine/sim/solver.h"

#define PADDED_REACH 3.0F /* voxels from a wall, beyond which its padding is ignored */
#define SHEET_PADDING 1.02F
#define JOINT_REACH 1.5F
#define ON_IT 1e-5F   /* voxels */
#define REACHED 0.05F /* voxels from a surface */

enum {
    MOST_STEPS = 4
};

bool brine_list_sites(const brine_probe *probe, brine_site site, const float *distances,
                      brine_interval range, brine_sites *found) {
    size_t count = 0;
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        if (!(distances[cell] > range.low && distances[cell] < range.high))
            continue;
        for (int axis = 0; axis < 3; axis++)
            found->samples.at[axis][count] = brine_state_coordinate(
                &probe->solver->state, probe->tile, axis,
                (double)brine_cell_place(cell, axis) + brine_site_offset(site, axis));
        found->samples.width[count] = 0;
        found->cells[count++] = (uint16_t)cell;
    }
    return (found->samples.count = count);
}

/* `depth` is the distance at a point one voxel under the surface: -1 in a thick solid, and 1 behind
 * a sheet. It is a little over, since a wall of two voxels might have just one centre inside it. */
static float padding_of(float depth) {
    return SHEET_PADDING / 2 * (float)brine_clamp(depth + 1, 0, 2);
}

static float cosine(const brine_contact *a, const brine_contact *b, size_t i) {
    return a->normal[0][i] * b->normal[0][i] + a->normal[1][i] * b->normal[1][i] +
           a->normal[2][i] * b->normal[2][i];
}

/* The collider at some sites, and one voxel under the surface nearest to each. */
typedef struct sounding {
    brine_contact at, under;
    float padding[BRINE_CELLS];   /* of the nearest face */
    float beyond[BRINE_CELLS];    /* of the face behind it */
    float thickness[BRINE_CELLS]; /* between the two, in voxels, up to 2 */
} sounding;

/* The share of a face's padding that goes to the other side: 1 on top of a floor, -1 under it, and
 * 0 on a wall. So shallow water lies on the true floor. */
static float share_moved(const brine_contact *contact, size_t i, const double *gravity) {
    double weight = gravity ? brine_length(gravity) : 0, rise = 0;
    for (int axis = 0; gravity && weight > 0 && axis < 3; axis++)
        rise -= contact->normal[axis][i] * gravity[axis] / weight;
    return (float)copysign(brine_clamp((fabs(rise) - 0.5) / 0.45, 0, 1), rise);
}

static void sink(brine_samples *samples, const brine_contact *contact, float depth) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples->count; i++)
            samples->at[axis][i] -= (contact->distance[i] + depth) * contact->normal[axis][i];
}

/* A shape that is scaled unevenly has distances that are far too short in its own plane, where it
 * seems to be a wall although nothing is there. So steps are taken along the normal, and a site
 * is not padded if they turn without reaching a surface. Round a CSG edge, they reach one in two or
 * three. */
static bool drop_phantoms(const brine_probe *probe, size_t input, const brine_samples *feet,
                          sounding *found) {
    float voxel = (float)brine_probe_voxel(probe);
    brine_sites left = {{0}};
    brine_contact contact;
    bool has_turned[BRINE_CELLS] = {0};
    for (size_t i = 0; i < feet->count; i++) {
        if (found->thickness[i] == 2)
            continue;
        for (int axis = 0; axis < 3; axis++)
            left.samples.at[axis][left.samples.count] = feet->at[axis][i];
        left.samples.width[left.samples.count] = 0;
        left.cells[left.samples.count++] = (uint16_t)i;
    }
    for (int step = 1; left.samples.count; step++) {
        if (!brine_probe_contact(probe, input, &left.samples, &contact))
            return false;
        sink(&left.samples, &contact, 0);
        size_t count = left.samples.count;
        left.samples.count = 0;
        for (size_t k = 0; k < count; k++) {
            size_t i = left.cells[k];
            float kept = (float)brine_clamp(2 - contact.distance[k] / (REACHED * voxel), 0, 1);
            float facing = 0;
            for (int axis = 0; axis < 3; axis++)
                facing += contact.normal[axis][k] * found->at.normal[axis][i];
            has_turned[i] |= facing < 0.7F;
            if (kept < 1 && step < MOST_STEPS) {
                for (int axis = 0; axis < 3; axis++)
                    left.samples.at[axis][left.samples.count] = left.samples.at[axis][k];
                left.cells[left.samples.count++] = (uint16_t)i;
            } else if (has_turned[i]) {
                found->padding[i] *= kept;
                found->beyond[i] *= kept;
            }
        }
    }
    return true;
}

/* A wall is thin if that point has come out of it, or has a normal that has turned back. Beside an
 * edge the depth falls short too, but neither of those happens. Around a CSG edge the distance is
 * short, and the point that it leads to is not on the surface: so that `miss` is allowed for. */
static bool sound(const brine_probe *probe, size_t input, const double *gravity,
                  brine_samples samples, sounding *found) {
    float voxel = (float)brine_probe_voxel(probe);
    if (!brine_probe_contact(probe, input, &samples, &found->at))
        return false;
    brine_samples feet = samples;
    sink(&feet, &found->at, 0);
    sink(&samples, &found->at, voxel);
    if (!brine_probe_contact(probe, input, &samples, &found->under))
        return false;
    float miss[BRINE_CELLS] = {0};
    bool is_in_doubt = false;
    for (size_t i = 0; i < samples.count; i++)
        is_in_doubt |= found->under.distance[i] > 0 && cosine(&found->at, &found->under, i) > -0.7F;
    if (is_in_doubt && !brine_probe_floats(probe, input, &feet, miss))
        return false;
    for (size_t i = 0; i < samples.count; i++) {
        float depth = found->under.distance[i] / voxel,
              facing = cosine(&found->at, &found->under, i);
        float out = depth - fabsf(miss[i]) / voxel;
        bool is_midway = cosine(&found->at, &found->at, i) == 0; /* through a wall, or a gap */
        float padding =
            is_midway
                ? (depth < 1e-3F ? padding_of(1 + 2 * depth) : 0)
                : padding_of(depth) *
                      (float)brine_clamp(brine_max(-2.5 * facing - 0.75, 8 * out - 0.2), 0, 1);
        float moved = share_moved(&found->at, i, gravity);
        found->padding[i] = padding * (1 - moved);
        found->beyond[i] = padding * (1 + moved);
        found->thickness[i] = 2 - 2 * padding / SHEET_PADDING;
    }
    return drop_phantoms(probe, input, &feet, found);
}

/* Where a wall joins another solid, that may hide it from a site. So the sites that are close and
 * not padded in full look again, from a voxel further from that other solid: the one that they are
 * nearest, or one that was grazed at `depth` voxels under it. */
static bool pad_joints(const brine_probe *probe, size_t input, const double *gravity,
                       const brine_sites *near, sounding *first, float depth) {
    float voxel = (float)brine_probe_voxel(probe);
    brine_sites moved = {{0}};
    sounding second;
    for (size_t i = 0; i < near->samples.count; i++) {
        float extra = -fminf(share_moved(&first->at, i, gravity), 0); /* under a floor */
        if (first->padding[i] > 1 + extra || first->at.distance[i] > (JOINT_REACH + extra) * voxel)
            continue;
        bool grazes = first->under.distance[i] > (0.1F - depth) * voxel &&
                      fabsf(cosine(&first->at, &first->under, i)) < 0.7F;
        if ((depth > 0 && !grazes) || (depth > 1 && extra == 0))
            continue;
        size_t k = moved.samples.count++;
        moved.cells[k] = (uint16_t)i;
        for (int axis = 0; axis < 3; axis++)
            moved.samples.at[axis][k] =
                near->samples.at[axis][i] +
                fmaxf(2 * depth - 1, 1) * voxel *
                    (depth > 0 ? &first->under : &first->at)->normal[axis][i];
    }
    if (moved.samples.count && !sound(probe, input, gravity, moved.samples, &second))
        return false;
    for (size_t k = 0; k < moved.samples.count; k++) {
        size_t i = moved.cells[k];
        float facing = 0, share = 2 * (JOINT_REACH - fminf(share_moved(&first->at, i, gravity), 0) -
                                       first->at.distance[i] / voxel);
        double distance = second.at.distance[k]; /* of the site, from the face that this found */
        for (int axis = 0; axis < 3; axis++) {
            facing += first->at.normal[axis][i] * second.at.normal[axis][k];
            distance +=
                (near->samples.at[axis][i] - moved.samples.at[axis][k]) * second.at.normal[axis][k];
        }
        float padding = second.padding[k];
        if (distance < 0 && first->at.distance[i] > 0) {
            padding = second.beyond[k];
            distance = -distance - second.thickness[k] * voxel;
        }
        float further = (float)(distance - first->at.distance[i]) / voxel;
        if (facing > 0.7F) /* it is the same face */
            first->thickness[i] = fminf(first->thickness[i], second.thickness[k]);
        if (facing > -0.7F) /* and so is not across a gap */
            first->padding[i] =
                fmaxf(first->padding[i], padding * fminf(share, 1) - fmaxf(further, 0));
    }
    return true;
}

/* A floor has no padding on top, so that under it must reach a cell's diagonal under a thick wall.
 */
static bool pad_under_walls(const brine_probe *probe, size_t input, const double *gravity,
                            const brine_sites *near, sounding *found) {
    const float depth = 1.55F;
    bool is_any = false;
    for (size_t i = 0; i < near->samples.count; i++)
        is_any |= found->padding[i] < 1 && share_moved(&found->at, i, gravity) < 0;
    brine_samples deeper = near->samples;
    sink(&deeper, &found->at, depth * (float)brine_probe_voxel(probe));
    return !is_any || (brine_probe_contact(probe, input, &deeper, &found->under) &&
                       pad_joints(probe, input, gravity, near, found, depth));
}

/* These sites lie just under a floor. Beneath a wall's padding they are as deep as they are in
 * that, or the way out of it would lead down through the floor. */
static bool deepen_under_walls(const brine_probe *probe, size_t input, const double *gravity,
                               const brine_sites *above, float *distances, float *bare) {
    sounding found;
    if (above->samples.count && !sound(probe, input, gravity, above->samples, &found))
        return false;
    for (size_t i = 0; i < above->samples.count; i++) {
        float padded = found.at.distance[i] / (float)brine_probe_voxel(probe) - found.padding[i];
        float change = fminf(fmaxf(padded, -1) - distances[above->cells[i]], 0);
        distances[above->cells[i]] += change;
        if (bare)
            bare[above->cells[i]] += change;
    }
    return true;
}

bool brine_probe_pad(const brine_probe *probe, size_t input, brine_site site, const double *gravity,
                     float *distances, float *bare) {
    brine_sites near, above = {{0}};
    sounding found;
    if (bare)
        brine_cells_copy(bare, distances, 0);
    if (!brine_list_sites(probe, site, distances,
                          (brine_interval){-1, PADDED_REACH + (gravity != NULL)}, &near))
        return true;
    /* A cell's centre on a sheet's very edge has no normal, and is sounded from beside it. */
    for (size_t i = 0; site == BRINE_CENTRE && i < near.samples.count; i++)
        for (int axis = 0; fabsf(distances[near.cells[i]]) < ON_IT && axis < 3; axis++)
            near.samples.at[axis][i] +=
                (axis == 1 ? 0 : 3 + axis) * ON_IT * brine_probe_voxel(probe);
    if (!sound(probe, input, gravity, near.samples, &found) ||
        !pad_joints(probe, input, gravity, &near, &found, 0) ||
        !pad_joints(probe, input, gravity, &near, &found, 1) ||
        !pad_under_walls(probe, input, gravity, &near, &found))
        return false;
    for (size_t i = 0; i < near.samples.count; i++) {
        float own = distances[near.cells[i]], behind = -own - found.thickness[i];
        float reach = PADDED_REACH + (float)brine_clamp(found.padding[i] - SHEET_PADDING, 0, 1);
        float padded = own - found.padding[i] * (float)brine_clamp(reach - own, 0, 1);
        bool is_behind = found.beyond[i] < found.padding[i] && behind - found.beyond[i] > padded;
        distances[near.cells[i]] = is_behind ? behind - found.beyond[i] : padded;
        if (!is_behind)
            continue;
        if (bare)
            bare[near.cells[i]] = behind;
        for (int axis = 0; axis < 3; axis++)
            above.samples.at[axis][above.samples.count] =
                near.samples.at[axis][i] - brine_probe_voxel(probe) * found.at.normal[axis][i];
        above.cells[above.samples.count++] = near.cells[i];
    }
    return deepen_under_walls(probe, input, gravity, &above, distances, bare);
}
