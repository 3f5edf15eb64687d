/* What each cell does to the rigid bodies beside it. */
#include "nodes/liquid/bodies.h"

#define OWNED 2.5F   /* voxels from a solid, within which cells have an owner */
#define PINCHED 0.7F /* the closed share of two opposite faces */

/* ---- Sampling ---- */

bool liquid_sample_owners(const brine_probe *probe, const float *walls, const float *collider,
                          const float *bare) {
    const liquid *self = (const liquid *)probe->solver;
    float distances[BRINE_CELLS], owners[BRINE_CELLS];
    brine_sites near;
    brine_cells_fill(self->owner, probe->tile, 0);
    memcpy(brine_cells_of(self->bare, probe->tile), bare, sizeof distances);
    for (size_t i = 0; i < BRINE_CELLS; i++)
        distances[i] = walls[i] < collider[i] ? NAN : collider[i];
    if (!brine_list_sites(probe, BRINE_CENTRE, distances, (brine_interval){-INFINITY, OWNED},
                          &near))
        return true;
    if (!brine_probe_floats(probe, liquid_owner_input(self), &near.samples, owners))
        return false;
    for (size_t i = 0; i < near.samples.count; i++)
        brine_cells_of(self->owner, probe->tile)[near.cells[i]] = owners[i];
    return true;
}

void liquid_shelter_hulls(const liquid *self, size_t tile) {
    const brine_solver *companion = liquid_last_companion(self);
    float *pull = brine_cells_of(self->sources.pull, tile);
    bool is_dry[BRINE_CELLS] = {0};
    if (brine_cells_exceed(self->sources.pull, tile, 0))
        companion->type->coupling.rigid->shelter(companion, tile, is_dry);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        if (!is_dry[i] || pull[i] == 0)
            continue;
        pull[i] = 0;
        brine_cells_of(self->surface, tile)[i] = LIQUID_FAR;
    }
}

/* ---- Finding what touches the bodies ---- */

/* A cell, and those beyond its faces: low x, high x, low y and so on. */
typedef struct stencil {
    size_t own, beside[6];
    float closed[6]; /* the share of each face that solids close */
    float openness;
    cell_kind kind;
} stencil;

static float share_inside(float distance) {
    return (float)brine_clamp(0.5 - distance, 0, 1);
}

static float on_face(const float *cells, const stencil *at, int face) {
    return 0.5F * (cells[at->own] + cells[at->beside[face]]);
}

/* False unless a body owns one of the cells, and all of them exist. */
static bool find_stencil(const liquid *self, size_t tile, size_t i, stencil *at) {
    at->own = tile * BRINE_CELLS + i;
    float owners = self->owner[at->own], openness = 0;
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, side = face % 2 * 2 - 1, stride = side * (64 >> 3 * axis);
        at->beside[face] =
            brine_cell_place(i, axis) == (side > 0 ? 7 : 0)
                ? brine_tile_beside(liquid_tiles(self), tile, axis, side) * BRINE_CELLS + i -
                      (size_t)(7 * stride)
                : at->own + (size_t)stride;
        owners += self->owner[at->beside[face]];
    }
    if (!(owners > 0))
        return false;
    for (int face = 0; face < 6; face++) {
        float open = self->face_fraction[face / 2][face % 2 ? at->beside[face] : at->own];
        openness += open;
        at->closed[face] = 1 - open;
        if (liquid_is(self, LIQUID_DRIVEN))
            at->closed[face] *= 1 - share_inside(on_face(self->sources.driven, at, face) -
                                                 on_face(self->clearance, at, face));
    }
    at->openness = openness / 6;
    at->kind = openness == 0 ? HIDDEN : self->surface[at->own] < 0 ? WET : DRY;
    return true;
}

/* Sets the linear part of the row. Returns the flux out of the cell that the assembly took from
 * the body's velocity as it was sampled. */
static float find_row(const liquid *self, const stencil *at, float owner, touch *found) {
    float flux = 0;
    found->is_seam = self->owner[at->own] != owner;
    for (int face = 0; face < 6; face++) {
        const size_t ends[] = {at->own, at->beside[face]};
        float half = (face % 2 ? 0.5F : -0.5F) * at->closed[face];
        found->is_seam |= self->owner[ends[1]] != owner;
        for (int end = 0; end < 2; end++) {
            if (self->owner[ends[end]] != owner)
                continue;
            found->row[face / 2] += half;
            flux += half * self->solid_velocity[face / 2][ends[end]];
        }
    }
    return flux;
}

/* The distance from a cell to a body's true surface, which another solid may be nearer than. */
static float bare_distance(const liquid *self, const stencil *at, float owner) {
    float nearest = INFINITY;
    if (self->owner[at->own] == owner)
        return self->bare[at->own];
    for (int face = 0; face < 6; face++)
        if (self->owner[at->beside[face]] == owner)
            nearest = fminf(nearest, self->bare[at->beside[face]] + 1);
    return nearest;
}

/* The share of the way across a face that is both under water and within the solid. */
static float share_sunk(const liquid *self, const stencil *at, int face) {
    float solid = share_inside(on_face(self->clearance, at, face)),
          wet = share_inside(on_face(self->surface, at, face));
    float rise = self->clearance[at->own] - self->clearance[at->beside[face]];
    bool is_top = rise * self->options->gravity[face / 2] < 0;
    float level = is_top ? fminf(solid, wet) : fmaxf(solid + wet - 1, 0);
    return solid * wet + fminf(rise * rise, 1) * (level - solid * wet);
}

/* The body on the grid is not the true one: a level face closes all at once as it sinks, and thin
 * walls are padded. The difference is water, which the body must carry. */
static void find_excess(const liquid *self, const stencil *at, touch *found) {
    found->padding = share_inside(self->surface[at->own]) * self->padding[at->own] *
                     fmaxf(1 - fabsf(self->clearance[at->own]), 0);
    for (int face = 0; face < 6; face += 2)
        found->excess[face / 2] =
            found->padding + at->closed[face] * share_inside(on_face(self->surface, at, face)) -
            share_sunk(self, at, face);
}

/* The same beside another solid, where the distances are partly that one's. The pressure at the
 * cell's centre is carried to the true surface. A hidden cell is deep, if seepage finds it wet at
 * all. */
static void find_seam_excess(const liquid *self, const stencil *at, float owner, touch *found) {
    double depth = found->kind == HIDDEN ? LIQUID_FAR : -self->surface[at->own];
    const double *gravity = self->options->gravity;
    double area = brine_length(found->row),
           upward = -brine_dot(found->row, gravity) / (area * brine_length(gravity) + 1e-300);
    double above =
        brine_max(depth, 0) - brine_max(depth - upward * bare_distance(self, at, owner), 0);
    for (int axis = 0; axis < 3; axis++)
        found->excess[axis] = (float)(area * upward * above);
}

/* The wall's stress, from viscosity and from the liquid's `friction`, by the flow a voxel away.
 * Water that does not reach the wall has none. */
static void find_drag(const liquid *self, const stencil *at, touch *found) {
    float clearance = self->clearance[at->own];
    double share = brine_max(1 - fabsf(clearance - 1), 0) *
                   brine_clamp(-2 * (self->surface[at->own] + clearance), 0, 1);
    double slip[3], voxel = self->options->voxel;
    if (share == 0 || !(liquid_is(self, LIQUID_VISCOUS) || self->options->friction > 0))
        return;
    for (int axis = 0; axis < 3; axis++)
        slip[axis] =
            0.5 * (self->before[axis][at->own] + self->before[axis][at->beside[2 * axis + 1]]) -
            self->solid_velocity[axis][at->own];
    if (isnan(brine_length(slip)))
        return;
    double rate = self->options->friction * brine_length(slip) / voxel;
    if (liquid_is(self, LIQUID_VISCOUS))
        rate +=
            brine_max(self->viscosity[at->own], 0) / (brine_max(clearance, 0.5) * voxel * voxel);
    found->dragged = (float)(share * rate * self->kick);
    for (int axis = 0; axis < 3; axis++)
        found->slip[axis] = (float)slip[axis];
}

/* A gap of under a voxel would be a squeeze film of any stiffness, or a sealed pocket. */
static bool is_pinched(const stencil *at) {
    for (int face = 0; face < 6; face += 2)
        if (at->closed[face] > PINCHED && at->closed[face + 1] > PINCHED)
            return true;
    return false;
}

static float find_swept(const liquid *self, const stencil *at, const touch *found) {
    for (int k = 0; k < 7; k++) {
        size_t cell = k < 6 ? at->beside[k] : at->own;
        if (self->owner[cell] == 0)
            return (float)-brine_dot(found->row, (double[]){self->solid_velocity[0][cell],
                                                            self->solid_velocity[1][cell],
                                                            self->solid_velocity[2][cell]});
    }
    return 0;
}

static bool add_touch(const liquid_bodies *job, const stencil *at, float owner) {
    const liquid *self = job->self;
    touch found = {at->own, (uint32_t)owner - 1, at->kind, at->openness};
    float flux = find_row(self, at, owner, &found);
    if (found.is_seam && is_pinched(at)) {
        found.kind = HIDDEN;
        found.swept = find_swept(self, at, &found);
    }
    if (at->kind == WET)
        self->system.right[at->own] += flux + found.swept;
    if (self->owner[at->own] == owner)
        find_drag(self, at, &found);
    if (found.is_seam)
        find_seam_excess(self, at, owner, &found);
    else
        find_excess(self, at, &found);
    if (brine_length(found.row) == 0 && found.dragged == 0 && found.excess[0] == 0 &&
        found.excess[1] == 0 && found.excess[2] == 0)
        return true;
    find_arm(job, at->own, found.body, found.arm);
    brine_cross(found.arm, found.row, found.row + 3);
    return BRINE_PUSH(job->by_tile[at->own / BRINE_CELLS], found);
}

static bool is_near_bodies(const liquid *self, size_t tile) {
    bool is_near = brine_cells_exceed(self->owner, tile, 0);
    for (int face = 0; !is_near && face < 6; face++)
        is_near = brine_cells_exceed(
            self->owner, brine_tile_beside(liquid_tiles(self), tile, face / 2, face % 2 * 2 - 1),
            0);
    return is_near;
}

bool liquid_touch_bodies(void *user, size_t tile, int worker, brine_error *error) {
    const liquid_bodies *job = user;
    const liquid *self = job->self;
    if (brine_tile_level(liquid_tiles(self), tile) ||
        brine_tile_is_ghost(&self->solver.state, tile) || !is_near_bodies(self, tile))
        return true;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        stencil at;
        if (!(self->clearance[tile * BRINE_CELLS + i] < 2) || !find_stencil(self, tile, i, &at))
            continue;
        float owners[7] = {self->owner[at.own]};
        for (int face = 0; face < 6; face++)
            owners[face + 1] = self->owner[at.beside[face]];
        for (int k = 0; k < 7; k++) {
            bool is_new = owners[k] > 0;
            for (int earlier = 0; is_new && earlier < k; earlier++)
                is_new = owners[earlier] != owners[k];
            if (is_new && !add_touch(job, &at, owners[k]))
                return brine_fail_memory(error);
        }
    }
    return true;
}
