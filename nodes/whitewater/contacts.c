/* Where bubbles and foam meet the surface and the colliders. A liquid's surface runs on along its
 * walls and floor, so only what faces upward counts as its top. */
#include "nodes/whitewater/group.h"

#define LEAST_UPWARD 0.2F /* the cosine between a top's normal and the vertical */
#define LANDED 0.05F      /* radii: a step this short leaves less error, even on a coarse grid */
#define OVERRUN 2         /* voxels within a surface or a collider, besides a substep's travel */

static double largest_radius(const whitewater_group *group) {
    return group->self->options->feature_size * group->self->options->size_ratio;
}

static float overrun_of(const whitewater_group *group, size_t i) {
    float square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        float speed = whitewater_column(group, BRINE_VELOCITY + axis)[i];
        square += speed * speed;
    }
    return (float)(OVERRUN * group->self->solver.state.voxel +
                   sqrtf(square) * group->self->solver.step);
}

bool WHITEWATER(leave_colliders)(whitewater_group *group, bool has_moved) {
    brine_contact contact;
    brine_samples starts;
    float *radii = whitewater_column(group, WHITEWATER_RADIUS);
    brine_samples_of_particles(&group->probe, group->first, group->first + group->count, &starts);
    if (has_moved &&
        !brine_probe_travel(&group->probe, WHITEWATER_SOLID, &starts, &group->samples, radii))
        return false;
    if (brine_probe_range(&group->probe, WHITEWATER_COLLIDER, &group->samples).low >
        largest_radius(group))
        return true;
    if (!brine_probe_contact(&group->probe, WHITEWATER_COLLIDER, &group->samples, &contact))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        float overlap = radii[i] - contact.distance[i];
        if (!(overlap > 0))
            continue;
        bool is_new = whitewater_column(group, WHITEWATER_AGE)[i] == 0;
        if (contact.distance[i] < (is_new ? 0 : -2 * overrun_of(group, i)))
            radii[i] = 0;
        for (int axis = 0; axis < 3; axis++)
            group->samples.at[axis][i] += overlap * contact.normal[axis][i];
    }
    return true;
}

/* ---- Landing ---- */

/* The members of a group that are to be projected onto the surface. */
typedef struct landing {
    brine_samples samples;
    brine_contact contact;
    float tolerance[BRINE_CELLS];
    uint16_t members[BRINE_CELLS];
} landing;

static void join(landing *landing, const whitewater_group *group, size_t i) {
    size_t k = landing->samples.count++;
    for (int axis = 0; axis < 3; axis++)
        landing->samples.at[axis][k] = group->samples.at[axis][i];
    landing->samples.width[k] = 0;
    landing->tolerance[k] = LANDED * whitewater_column(group, WHITEWATER_RADIUS)[i] + 1e-6F;
    landing->members[k] = (uint16_t)i;
}

/* Foam keeps the part of its slip that runs along the surface, and a bubble that joins it none. */
static void float_on(whitewater_group *group, size_t i, const float normal[3]) {
    bool was_foam = whitewater_column(group, WHITEWATER_IS_FOAM)[i] > 0;
    float slip[3], across = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        slip[axis] = whitewater_column(group, BRINE_VELOCITY + axis)[i] -
                     whitewater_column(group, WHITEWATER_FLOW + axis)[i];
        across += slip[axis] * normal[axis];
    }
    for (size_t axis = 0; axis < 3; axis++) {
        float *velocity = &whitewater_column(group, BRINE_VELOCITY + axis)[i];
        *velocity -= across * normal[axis];
        if (!was_foam)
            whitewater_column(group, WHITEWATER_FLOW + axis)[i] = *velocity;
    }
    whitewater_column(group, WHITEWATER_IS_FOAM)[i] = 1;
}

static void settle(whitewater_group *group, const landing *landing, size_t k, const float up[3]) {
    size_t i = landing->members[k];
    float *radius = &whitewater_column(group, WHITEWATER_RADIUS)[i];
    float distance = landing->contact.distance[k], overrun = overrun_of(group, i);
    float normal[] = {landing->contact.normal[0][k], landing->contact.normal[1][k],
                      landing->contact.normal[2][k]};
    if (!(distance < 4 * overrun)) {
        *radius = 0;
        return;
    }
    bool is_top = normal[0] * up[0] + normal[1] * up[1] + normal[2] * up[2] >=
                  LEAST_UPWARD * (up[0] * up[0] + up[1] * up[1] + up[2] * up[2]);
    for (int axis = 0; axis < 3 && distance > -overrun; axis++)
        group->samples.at[axis][i] =
            landing->samples.at[axis][k] - (is_top ? 0 : *radius * normal[axis]);
    if (is_top && distance > -overrun)
        float_on(group, i, normal);
    else
        whitewater_column(group, WHITEWATER_IS_FOAM)[i] =
            whitewater_column(group, WHITEWATER_CROWDING)[i] = 0;
}

static bool land(whitewater_group *group, landing *landing) {
    const double *gravity = group->self->options->gravity;
    size_t count = landing->samples.count;
    float up[3];
    for (int axis = 0; axis < 3; axis++)
        up[axis] = (float)(-gravity[axis] / (brine_length(gravity) + 1e-30));
    memset(landing->contact.distance, 0, sizeof landing->contact.distance);
    if (!brine_probe_landing(&group->probe, WHITEWATER_SURFACE, &landing->samples,
                             landing->tolerance, &landing->contact))
        return false;
    brine_samples starts = group->samples;
    for (size_t k = 0; k < count; k++)
        settle(group, landing, k, up);
    return !count || brine_probe_sweep(&group->probe, WHITEWATER_COLLIDER, &starts, &group->samples,
                                       whitewater_column(group, WHITEWATER_RADIUS));
}

bool WHITEWATER(surface_bubbles)(whitewater_group *group) {
    float depth[BRINE_CELLS];
    landing landing;
    if (brine_probe_range(&group->probe, WHITEWATER_WATER, &group->samples).high <
        -largest_radius(group))
        return true;
    if (!brine_probe_floats(&group->probe, WHITEWATER_WATER, &group->samples, depth))
        return false;
    landing.samples.count = 0;
    for (size_t i = 0; i < group->count; i++)
        if (depth[i] > -0.5F * whitewater_column(group, WHITEWATER_RADIUS)[i])
            join(&landing, group, i);
    return land(group, &landing);
}

bool WHITEWATER(land_foam)(whitewater_group *group) {
    landing landing;
    landing.samples.count = 0;
    for (size_t i = 0; i < group->count; i++)
        join(&landing, group, i);
    return land(group, &landing);
}
