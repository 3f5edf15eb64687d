/* New particles, and the pieces of bubbles that are too large for foam. */
#include "nodes/whitewater/whitewater.h"

#define LOOSE 0.2 /* the share of their disc that a large bubble's pieces cover */

static float draw_radius(const whitewater *self, uint64_t id, bool is_foam) {
    return (float)(self->options->feature_size *
                   brine_power_size(&self->sizes[is_foam], brine_random_share(13, id)));
}

bool WHITEWATER(add)(const brine_probe *probe, const float at[3], uint64_t id, bool is_foam) {
    whitewater *self = (whitewater *)probe->solver;
    brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    if (!brine_bucket_add(&self->solver.state.particles, bucket, at, id))
        return brine_fail_memory(probe->error);
    brine_column(bucket, WHITEWATER_RADIUS)[bucket->count - 1] = draw_radius(self, id, is_foam);
    brine_column(bucket, WHITEWATER_IS_FOAM)[bucket->count - 1] = is_foam;
    return true;
}

static void level_axes(const double gravity[3], double across[2][3]) {
    double strength = brine_length(gravity), down[3] = {0, -1, 0};
    for (int axis = 0; strength > 0 && axis < 3; axis++)
        down[axis] = gravity[axis] / strength;
    double sign = copysign(1, down[1]), scale = -1 / (sign + down[1]),
           both = down[0] * down[2] * scale;
    const double axes[2][3] = {{1 + sign * down[0] * down[0] * scale, -sign * down[0], sign * both},
                               {both, -down[2], sign + down[2] * down[2] * scale}};
    memcpy(across, axes, sizeof axes);
}

/* Breaks a bubble into pieces that are strewn over a level disc, short of any collider, and on
 * average keep its volume. */
static bool shatter(const brine_probe *probe, size_t parent) {
    const whitewater *self = (const whitewater *)probe->solver;
    const brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    double smallest = self->options->feature_size, across[2][3];
    uint64_t seed = brine_particle_id(bucket, parent);
    double count = pow(brine_column(bucket, WHITEWATER_RADIUS)[parent] / smallest, 3) /
                   brine_power_moment(&self->sizes[1], 3);
    double each =
        brine_power_moment(&self->sizes[1], 2) * pow(smallest / self->solver.state.voxel, 2);
    level_axes(self->options->gravity, across);
    brine_column(bucket, WHITEWATER_RADIUS)[parent] = 0;
    brine_samples centre;
    float clearance[BRINE_CELLS];
    brine_samples_of_particles(probe, parent, parent + 1, &centre);
    if (!brine_probe_floats(probe, WHITEWATER_COLLIDER, &centre, clearance))
        return false;
    each =
        brine_min(each, LOOSE * pow(0.9 * *clearance / self->solver.state.voxel, 2) / (count + 1));
    for (uint64_t i = 1; (double)i <= count + brine_random_share(15, seed); i++) {
        uint64_t id = brine_random_bits(seed, i) & BRINE_ID_MASK;
        double angle = 2 * BRINE_PI * brine_random_share(10, id),
               distance = sqrt(each * (double)i / LOOSE);
        float at[3];
        for (size_t axis = 0; axis < 3; axis++)
            at[axis] =
                brine_column(bucket, axis)[parent] +
                (float)(distance * (cos(angle) * across[0][axis] + sin(angle) * across[1][axis]));
        if (!WHITEWATER(add)(probe, at, id, true))
            return false;
    }
    return true;
}

bool WHITEWATER(shatter_large)(const brine_probe *probe, size_t first) {
    const whitewater *self = (const whitewater *)probe->solver;
    const brine_bucket *bucket = whitewater_bucket(self, probe->tile);
    float largest = (float)(1.001 * self->options->feature_size * self->sizes[1].ratio);
    size_t end = bucket->count;
    for (size_t i = first; i < end; i++)
        if (brine_column(bucket, WHITEWATER_IS_FOAM)[i] > 0 &&
            brine_column(bucket, WHITEWATER_RADIUS)[i] > largest && !shatter(probe, i))
            return false;
    return bucket->count == end || WHITEWATER(launch)(probe, end);
}
