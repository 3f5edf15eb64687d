/* Colliders and walls on the liquid's grid.
 *
 * The level set needs a cell of its own inside each face of a solid, to be extrapolated into. So a
 * wall that is thinner than two voxels is padded to that, equally on both sides. The liquid flows
 * past the padded wall, and is measured and output up to the true one. */
#include "nodes/liquid/liquid.h"

#define PADDED_REACH 3.0F /* from a wall, beyond which its padding is ignored */
#define JOINT_REACH 1.5F
#define BOUNDS_EFFORT 400

static const brine_solid collider = {LIQUID_COLLIDER, LIQUID_VELOCITY_OF + LIQUID_COLLIDER};

/* Some of a tile's sites. */
typedef struct sites {
    brine_samples samples;
    uint16_t cells[BRINE_CELLS];
} sites;

/* Lists those whose distance is within a range. Returns whether there are any. */
static bool list_sites(const brine_probe *probe, brine_site site, const float *distances,
                       brine_interval range, sites *found) {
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

/* ---- Padding ---- */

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
static bool sound(const brine_probe *probe, brine_samples samples, sounding *found) {
    float voxel = (float)probe->solver->state.voxel;
    if (!brine_probe_contact(probe, LIQUID_COLLIDER, &samples, &found->at))
        return false;
    brine_samples feet = samples;
    sink(&feet, &found->at, 0);
    sink(&samples, &found->at, voxel);
    if (!brine_probe_contact(probe, LIQUID_COLLIDER, &samples, &found->under))
        return false;
    float miss[BRINE_CELLS] = {0};
    bool is_in_doubt = false;
    for (size_t i = 0; i < samples.count; i++)
        is_in_doubt |= found->under.distance[i] > 0 && cosine(&found->at, &found->under, i) > -0.7F;
    if (is_in_doubt && !brine_probe_floats(probe, LIQUID_COLLIDER, &feet, miss))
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
static bool pad_joints(const brine_probe *probe, const sites *near, sounding *first, bool beneath) {
    float voxel = (float)probe->solver->state.voxel;
    sites moved = {{0}};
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
    if (moved.samples.count && !sound(probe, moved.samples, &second))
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

static bool pad(const brine_probe *probe, brine_site site, float *distances) {
    sites near;
    sounding found;
    if (!list_sites(probe, site, distances, (brine_interval){-1, PADDED_REACH}, &near))
        return true;
    if (!sound(probe, near.samples, &found) || !pad_joints(probe, &near, &found, false) ||
        !pad_joints(probe, &near, &found, true))
        return false;
    for (size_t i = 0; i < near.samples.count; i++)
        distances[near.cells[i]] -=
            found.padding[i] * fminf(PADDED_REACH - distances[near.cells[i]], 1);
    return true;
}

/* ---- Sampling ---- */

static bool has_walls(const liquid *self) {
    return brine_solver_has(&self->solver, LIQUID_DOMAIN) && self->options->walls &&
           !liquid_is(self, LIQUID_GUIDED);
}

/* The distances to the collider, with and without its padding, and to the domain's walls. */
typedef struct distances {
    _Alignas(64) float padded[BRINE_CELLS], bare[BRINE_CELLS], walls[BRINE_CELLS];
} distances;

static bool measure(const brine_probe *probe, brine_site site, distances *to) {
    const liquid *self = (const liquid *)probe->solver;
    float limit = 2 * LIQUID_NEAR + self->guide.depth;
    brine_cells_fill(to->walls, 0, -limit);
    if (!brine_probe_distance(probe, LIQUID_COLLIDER, site, limit, to->bare) ||
        (has_walls(self) && !brine_probe_distance(probe, LIQUID_DOMAIN, site, limit, to->walls)))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(to->walls + i, -vload(to->walls + i));
    brine_cells_copy(to->padded, to->bare, 0);
    return pad(probe, site, to->padded);
}

/* Particles keep their side of a thin wall only if they move with it exactly. */
static bool sample_collider_velocity(const brine_probe *probe, const brine_samples *samples,
                                     brine_triples velocity) {
    const liquid *self = (const liquid *)probe->solver;
    bool is_one_hop = liquid_reach(self) <= LIQUID_LONGEST_HOP;
    return is_one_hop && liquid_is(self, LIQUID_COLLIDES) &&
                   brine_cells_exceed(self->padding, probe->tile, 0.01F)
               ? brine_probe_mean_motion(probe, collider, samples, velocity)
               : brine_probe_motion(probe, collider, samples, velocity);
}

/* Each cell that a solid could have passed in a hop takes the velocity of the nearer one. */
static bool sample_velocity(const brine_probe *probe, const distances *to) {
    const liquid *self = (const liquid *)probe->solver;
    for (int axis = 0; axis < 3; axis++)
        brine_cells_fill(self->solid_velocity[axis], probe->tile, 0);
    for (int of_walls = 0; of_walls < 2; of_walls++) {
        float nearer[BRINE_CELLS];
        sites near;
        brine_triples velocity;
        for (size_t i = 0; i < BRINE_CELLS; i++)
            nearer[i] = (to->walls[i] < to->padded[i]) == of_walls
                            ? fminf(to->walls[i], to->padded[i])
                            : NAN;
        if (!list_sites(probe, BRINE_CENTRE, nearer,
                        (brine_interval){-INFINITY, LIQUID_LONGEST_HOP + 1}, &near))
            continue;
        if (!(of_walls ? brine_probe_vectors(probe, LIQUID_VELOCITY_OF + LIQUID_DOMAIN,
                                             &near.samples, velocity)
                       : sample_collider_velocity(probe, &near.samples, velocity)))
            return false;
        for (int axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < near.samples.count; i++)
                brine_cells_of(self->solid_velocity[axis], probe->tile)[near.cells[i]] =
                    velocity[axis][i];
    }
    return true;
}

bool LIQUID(sample_solids)(const brine_probe *probe) {
    const liquid *self = (const liquid *)probe->solver;
    bool moves = liquid_is(self, LIQUID_SOLIDS_MOVE);
    bool is_stale =
        *brine_cells_of(self->solid, probe->tile) == LIQUID_UNSAMPLED ||
        brine_solver_node(&self->solver, LIQUID_COLLIDER)->traits.animated ||
        (has_walls(self) && brine_solver_node(&self->solver, LIQUID_DOMAIN)->traits.animated);
    distances to;
    if (!is_stale && !moves)
        return true;
    if (is_stale) {
        if (!measure(probe, BRINE_CORNER, &to))
            return false;
        BRINE_EACH_CELL_VECTOR (i, cell, probe->tile)
            vstore(self->solid + cell, vmin(vload(to.padded + i), vload(to.walls + i)));
    }
    if (!measure(probe, BRINE_CENTRE, &to))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vfloat clearance = vmin(vload(to.padded + i), vload(to.walls + i));
        /* A tank one voxel wide may have its walls on the centres, and needs some of those. */
        vstore(self->clearance + cell, vselect(vabs(clearance) < 1e-4F, vsplat(1e-4F), clearance));
        if (liquid_is(self, LIQUID_COLLIDES))
            vstore(self->padding + cell, vmin(vload(to.bare + i), vload(to.walls + i)) - clearance);
    }
    return !moves || sample_velocity(probe, &to);
}

bool LIQUID(open_solids)(liquid *self, brine_error *error) {
    brine_solver *solver = &self->solver;
    const size_t inputs[] = {LIQUID_DOMAIN, LIQUID_VELOCITY_OF + LIQUID_DOMAIN, collider.shape,
                             collider.velocity};
    for (size_t i = 0; i < BRINE_COUNT_OF(inputs); i++)
        if (!brine_solver_open(solver, inputs[i], NULL, NULL, error))
            return false;
    return brine_solver_open_solid(solver, collider, true, error);
}

/* ---- How fast they move, which may be far from any tile yet ---- */

static bool raise_to_speed(const liquid *self, size_t input, double *fastest, brine_error *error) {
    const brine_solver *solver = &self->solver;
    brine_box near = brine_state_box(&solver->state, brine_tiles_span(liquid_tiles(self)), 32);
    brine_box own = brine_solver_rough_bounds(solver, input, BOUNDS_EFFORT);
    brine_box box = brine_box_intersection(&own, &near);
    brine_samples samples = {brine_box_is_empty(&box) ? 0 : 64};
    brine_triples velocity;
    brine_probe probe = {solver, .error = error};
    for (int i = 0; i < 64; i++)
        for (int axis = 0; axis < 3; axis++)
            samples.at[axis][i] =
                box.low[axis] + (box.high[axis] - box.low[axis]) * ((i >> 2 * axis & 3) + 0.5) / 4;
    if (!(input == LIQUID_COLLIDER
              ? brine_probe_motion(&probe, collider, &samples, velocity)
              : brine_probe_vectors(&probe, LIQUID_VELOCITY_OF + input, &samples, velocity)))
        return false;
    for (size_t i = 0; i < 3 * samples.count; i++)
        *fastest = brine_max(*fastest, fabsf(velocity[i % 3][i / 3]));
    return true;
}

bool LIQUID(measure_solid_speed)(liquid *self, brine_error *error) {
    double fastest = 0;
    if ((liquid_is(self, LIQUID_SOLIDS_MOVE) && liquid_is(self, LIQUID_COLLIDES) &&
         !raise_to_speed(self, LIQUID_COLLIDER, &fastest, error)) ||
        (brine_solver_has(&self->solver, LIQUID_VELOCITY_OF + LIQUID_DOMAIN) &&
         !raise_to_speed(self, LIQUID_DOMAIN, &fastest, error)))
        return false;
    self->solver.state.numbers[LIQUID_SOLID_SPEED] =
        brine_all_total(liquid_tiles(self)->ranks, BRINE_MOST, fastest);
    return true;
}
