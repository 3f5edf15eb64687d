/* The reference position that particles carry for textures (McDuffee and van Swaij, "Procedural
 * Fluid Textures", 2018), with the gradients of its components. The gradients rotate with the flow
 * but do not stretch, since they would stretch without bound. */
#include "nodes/liquid/liquid.h"

#include "engine/geometry/names.h"
#include "engine/spatial/nearby.h"

#define REACH 2.0F /* voxels within which a new particle inherits from older ones */
#define DEPTH 1.5F /* voxels at which spin is measured; higher up, velocity is extrapolated */

/* `vector` is as for brine_reference_name. */
BRINE_INLINE float *column_of(const liquid *self, const brine_bucket *bucket, size_t vector,
                              size_t component) {
    return brine_column(bucket, self->attribute_column + 3 * vector + component);
}

BRINE_INLINE vvec3 load_vector(const liquid *self, const brine_bucket *bucket, size_t vector,
                               size_t i) {
    return (vvec3){vload(column_of(self, bucket, vector, 0) + i),
                   vload(column_of(self, bucket, vector, 1) + i),
                   vload(column_of(self, bucket, vector, 2) + i)};
}

/* ---- Turning ---- */

/* The angular velocity times the voxel size, in m/s: half the curl. It is 0 outside the liquid. */
BRINE_INLINE vvec3 spin_at(const brine_block *surface, const brine_block flow[3], vfloat at[3]) {
    const brine_margin margin = {{3, 3, 3}};
    vfloat modes[8], slopes[3][8];
    vlocation spot = vlocate(at, BRINE_CENTRE, margin);
    vmodes(surface, &spot, modes);
    vvec3 normal = {modes[4], modes[2], modes[1]};
    vfloat down = vclamp(modes[0] + DEPTH, 0, 2) * vinverse_sqrt(vdot(normal, normal) + 0.01F);
    BRINE_EACH_AXIS (axis)
        at[axis] -= vknown_or(modes[4 >> axis] * down, vsplat(0));
    BRINE_EACH_AXIS (axis) {
        spot = vlocate(at, (brine_site)axis, margin);
        vmodes(&flow[axis], &spot, slopes[axis]);
    }
    vvec3 curl = {slopes[2][2] - slopes[1][1], slopes[0][1] - slopes[2][4],
                  slopes[1][4] - slopes[0][2]};
    return vvec3_select(vis_known(vdot(curl, curl)) & (modes[0] < 1),
                        vvec3_scale(curl, vsplat(0.5F)), (vvec3){0});
}

/* Rotates the gradients by the Cayley transform, which keeps their lengths. */
static void turn_tile(void *user, size_t tile) {
    const liquid *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_block blocks[4];
    for (int i = 0; bucket->count && i < 4; i++)
        brine_block_fill(&blocks[i], liquid_tiles(self), i < 3 ? self->velocity[i] : self->surface,
                         tile, (brine_margin){{3, 3, 3}});
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3];
        vload_positions(bucket, i, at);
        vvec3 half = vvec3_scale(
            spin_at(&blocks[3], blocks, at),
            vsplat((float)(self->solver.step / brine_tile_voxel(&self->solver.state, tile) / 2)));
        vfloat factor = 2.0F / (1.0F + vdot(half, half));
        for (size_t vector = 1; vector < BRINE_REFERENCE_VECTORS; vector++) {
            vvec3 axis = load_vector(self, bucket, vector, i), across = vcross(half, axis);
            vvec3_store((float *const[]){column_of(self, bucket, vector, 0),
                                         column_of(self, bucket, vector, 1),
                                         column_of(self, bucket, vector, 2)},
                        i, vvec3_fma(vvec3_add(across, vcross(half, across)), factor, axis));
        }
    }
}

BRINE_PHASE(liquid_turn_references) {
    brine_each_tile(&solver->state.tiles, turn_tile, solver);
    return true;
}

/* ---- Inheriting ---- */

typedef struct inheritance {
    vfloat weight;
    vvec3 sums[BRINE_REFERENCE_VECTORS];
} inheritance;

/* New particles, whose velocity is NaN, are not read, since other threads are writing to them. */
static void add_parents(const liquid *self, const brine_bucket *bucket, const float at[3],
                        inheritance *inheritance) {
    BRINE_EACH_VECTOR (i, bucket->count) {
        vvec3 away = {at[0] - vload(brine_column(bucket, 0) + i),
                      at[1] - vload(brine_column(bucket, 1) + i),
                      at[2] - vload(brine_column(bucket, 2) + i)};
        vfloat weight = brine_nearness(vdot(away, away) * (1 / (REACH * REACH)));
        vint counts = vwithin(i, bucket->count) & (weight > 0) &
                      vis_known(vload(brine_column(bucket, BRINE_VELOCITY) + i));
        if (!vany(counts))
            continue;
        vvec3 vectors[BRINE_REFERENCE_VECTORS] = {0};
        BRINE_EACH_LIVE (lane, vbits(counts)) {
            for (size_t vector = 0; vector < BRINE_REFERENCE_VECTORS; vector++) {
                vectors[vector].x[lane] = column_of(self, bucket, vector, 0)[i + lane];
                vectors[vector].y[lane] = column_of(self, bucket, vector, 1)[i + lane];
                vectors[vector].z[lane] = column_of(self, bucket, vector, 2)[i + lane];
            }
        }
        away = vvec3_select(counts, away, (vvec3){0});
        *vectors = vvec3_fma(
            (vvec3){vdot(vectors[1], away), vdot(vectors[2], away), vdot(vectors[3], away)},
            vsplat(liquid_voxel(self, (size_t)(bucket - self->solver.state.particles.buckets))),
            *vectors);
        inheritance->weight += weight = vwhere(counts, weight);
        for (size_t vector = 0; vector < BRINE_REFERENCE_VECTORS; vector++)
            inheritance->sums[vector] =
                vvec3_fma(vectors[vector], weight, inheritance->sums[vector]);
    }
}

static inheritance find_inheritance(const liquid *self, size_t tile, size_t child) {
    const brine_bucket *buckets = self->solver.state.particles.buckets;
    inheritance inheritance = {0};
    for (int32_t step = 0; step < 27; step++) {
        brine_coordinate way = brine_coordinate_in_cube(step, 3, -1);
        float at[3];
        bool is_near = true;
        for (size_t axis = 0; axis < 3; axis++) {
            at[axis] = brine_column(&buckets[tile], axis)[child] -
                       8.0F * (float)(const int32_t[]){way.x, way.y, way.z}[axis];
            is_near &= fabsf(at[axis] - 4) < 4 + REACH;
        }
        if (is_near)
            add_parents(self, &buckets[liquid_tiles(self)->around[tile][step]], at, &inheritance);
    }
    return inheritance;
}

/* Each mean axis is given the child's own length. The mean of axes that disagree is shorter than
 * they are, which would make the texture swell. */
static void store_mean(const liquid *self, const brine_bucket *bucket, size_t child,
                       const inheritance *inheritance) {
    for (size_t vector = 0; vector < BRINE_REFERENCE_VECTORS; vector++) {
        const vvec3 *sums = &inheritance->sums[vector];
        double sum[] = {vsum(sums->x), vsum(sums->y), vsum(sums->z)}, own[3];
        for (size_t c = 0; c < 3; c++)
            own[c] = column_of(self, bucket, vector, c)[child];
        double factor = vector ? brine_length(own) / (brine_length(sum) + 1e-30)
                               : 1 / vsum(inheritance->weight);
        for (size_t c = 0; c < 3; c++)
            column_of(self, bucket, vector, c)[child] = (float)(sum[c] * factor);
    }
}

/* New particles come last in their buckets. */
static void inherit_tile(void *user, size_t tile) {
    const liquid *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    for (size_t i = bucket->count; i-- > 0 && isnan(brine_column(bucket, BRINE_VELOCITY)[i]);) {
        if (brine_column(bucket, self->inherits_column)[i] == 0)
            continue;
        inheritance inheritance = find_inheritance(self, tile, i);
        if (vsum(inheritance.weight) > 1e-12F)
            store_mean(self, bucket, i, &inheritance);
    }
}

void LIQUID(inherit_references)(liquid *self) {
    brine_state *state = &self->solver.state;
    brine_exchange_halo_particles(&state->particles, &state->tiles);
    brine_each_tile(&state->tiles, inherit_tile, self);
    brine_drop_halo_particles(&state->particles, &state->tiles);
}

#define VECTOR(title)                                                                              \
    { BRINE_ATTRIBUTE(title, BRINE_NEXT_COLUMN, 3) }

BRINE_ONCE brine_component liquid_reference = {
    LIQUID_TEXTURED,
    (const brine_quantity[]){
        {BRINE_COLUMNS("inherits", BRINE_NEXT_COLUMN, 1),
         .member = offsetof(liquid, inherits_column)},
        VECTOR("reference"),
        VECTOR("reference_x"),
        VECTOR("reference_y"),
        VECTOR("reference_z"),
        {0},
    },
    (const brine_phase[]){
        {"turn_references", liquid_turn_references, "surface velocity", "particles",
         .when = BRINE_ALWAYS, .after = "grid_to_particles", .timer = "transfer"},
        {0},
    },
};
