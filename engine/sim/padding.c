/* Padding thin walls, so that a grid sees them. A wall's thickness is found by sounding under the
 * surface, which needs nothing of a solid but its distance. */
#include "engine/sim/solver.h"

#define PADDED_REACH 3.0F /* voxels from a wall, beyond which its padding is ignored */
#define JOINT_REACH 1.5F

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
    return 0.51F * (float)brine_clamp(depth + 1, 0, 2);
}

static float cosine(const brine_contact *a, const brine_contact *b, size_t i) {
    return a->normal[0][i] * b->normal[0][i] + a->normal[1][i] * b->normal[1][i] +
           a->normal[2][i] * b->normal[2][i];
}

/* The collider at some sites, and one voxel under the surface nearest to each. */
typedef struct sounding {
    brine_contact at, under;
    float padding[BRINE_CELLS];
} sounding;

static void sink(brine_samples *samples, const brine_contact *contact, float depth) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < samples->count; i++)
            samples->at[axis][i] -= (contact->distance[i] + depth) * contact->normal[axis][i];
}

/* A wall is thin if that point has come out of it, or has a normal that has turned back. Beside an
 * edge the depth falls short too, but neither of those happens. Around a CSG edge the distance is
 * short, and the point that it leads to is not on the surface: so that `miss` is allowed for. */
static bool sound(const brine_probe *probe, size_t input, brine_samples samples, sounding *found) {
    float voxel = (float)probe->solver->state.voxel;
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
        found->padding[i] =
            is_midway
                ? (depth < 1e-3F ? padding_of(1 + 2 * depth) : 0)
                : padding_of(depth) *
                      (float)brine_clamp(brine_max(-2.5 * facing - 0.75, 8 * out - 0.2), 0, 1);
    }
    return true;
}

/* Where a wall joins another solid, that may hide it from a site. So the sites that are close and
 * not padded in full look again, from a voxel further from that other solid: the one that they are
 * nearest, or with `beneath`, one that was grazed under it. */
static bool pad_joints(const brine_probe *probe, size_t input, const brine_sites *near,
                       sounding *first, bool beneath) {
    float voxel = (float)probe->solver->state.voxel;
    brine_sites moved = {{0}};
    sounding second;
    for (size_t i = 0; i < near->samples.count; i++) {
        if (first->padding[i] > 1 || first->at.distance[i] > JOINT_REACH * voxel)
            continue;
        bool grazes = first->under.distance[i] > -0.9F * voxel &&
                      fabsf(cosine(&first->at, &first->under, i)) < 0.7F;
        if (beneath && !grazes)
            continue;
        size_t k = moved.samples.count++;
        moved.cells[k] = (uint16_t)i;
        for (int axis = 0; axis < 3; axis++)
            moved.samples.at[axis][k] =
                near->samples.at[axis][i] +
                voxel * (beneath ? &first->under : &first->at)->normal[axis][i];
    }
    if (moved.samples.count && !sound(probe, input, moved.samples, &second))
        return false;
    for (size_t k = 0; k < moved.samples.count; k++) {
        size_t i = moved.cells[k];
        float facing = 0, share = 2 * (JOINT_REACH - first->at.distance[i] / voxel);
        /* How much further the site is from what the second look found than from its own solid. */
        double further = second.at.distance[k] - first->at.distance[i];
        for (int axis = 0; axis < 3; axis++) {
            facing += first->at.normal[axis][i] * second.at.normal[axis][k];
            further +=
                (near->samples.at[axis][i] - moved.samples.at[axis][k]) * second.at.normal[axis][k];
        }
        if (facing > -0.7F) /* and so is not across a gap */
            first->padding[i] = fmaxf(first->padding[i], second.padding[k] * fminf(share, 1) -
                                                             fmaxf((float)further / voxel, 0));
    }
    return true;
}

bool brine_probe_pad(const brine_probe *probe, size_t input, brine_site site, float *distances) {
    brine_sites near;
    sounding found;
    if (!brine_list_sites(probe, site, distances, (brine_interval){-1, PADDED_REACH}, &near))
        return true;
    if (!sound(probe, input, near.samples, &found) ||
        !pad_joints(probe, input, &near, &found, false) ||
        !pad_joints(probe, input, &near, &found, true))
        return false;
    for (size_t i = 0; i < near.samples.count; i++)
        distances[near.cells[i]] -=
            found.padding[i] * fminf(PADDED_REACH - distances[near.cells[i]], 1);
    return true;
}
