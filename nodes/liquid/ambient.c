/* A second fluid, in a band of tiles around the liquid. The grid carries only its wake, which is
 * what the liquid adds to a given current; so where the band ends, it is that current again. Pahi's
 * hero bubbles (Stomakhin et al., 2023) give the outline; the two-fluid solve is our own. */
#include "nodes/liquid/liquid.h"

#define USUAL_BAND 24 /* voxels */
#define WIDEST_BAND 64
#define EDDIES 0.3      /* the eddy viscosity, in units of voxel * sqrt(g voxel) */
#define FASTEST_SLIP 12 /* times sqrt(g voxel) */

bool LIQUID(want_band)(const liquid *self, const liquid_motion *motions, brine_places *wanted) {
    const brine_tiles *tiles = liquid_tiles(self);
    double band = self->options->band / self->options->voxel;
    double radius = brine_clamp(isnan(band) ? USUAL_BAND : band, 8, WIDEST_BAND) / 8;
    int32_t reach = (int32_t)(radius + 0.5), side = 2 * reach + 1;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        for (int32_t i = 0; motions[tile].nearest < 0 && i < side * side * side; i++) {
            brine_coordinate away = brine_coordinate_in_cube(i, side, -reach);
            if (brine_length((const double[]){away.x, away.y, away.z}) <= radius + 0.75 &&
                !BRINE_PUSH(*wanted, brine_coordinate_add(tiles->places[tile], away)))
                return false;
        }
    }
    return true;
}

static void flood_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        /* A sink leaves ambient fluid in the liquid's place, whose momentum would suck in more. */
        vint is_inner =
            liquid_is(self, LIQUID_DRAINS) ? vload(self->sources.sink + cell) > -1 : (vint){0} - 1;
        BRINE_EACH_AXIS (axis)
            is_inner &= vis_known(vbeside(&surface, i, axis, -1) + vbeside(&surface, i, axis, 1));
        vstore(self->ambient.inner + cell, vcount(is_inner));
    }
    BRINE_EACH_AXIS (axis) {
        brine_star current = liquid_star(self, self->ambient.current[axis], tile);
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->velocity[axis] + cell,
                   vknown_or(vload(self->velocity[axis] + cell), vcurrent(&current, i, axis)));
    }
}

/* With a sharp step in density, air would race through threads that never pinch off. But a blurred
 * one frays a calm bubble's rim, so the blur comes with speed. */
void LIQUID(flood)(liquid *self) {
    double haste = self->speed / sqrt(BRINE_GRAVITY * self->options->voxel);
    self->ambient.blur = (float)(0.3 * brine_clamp(2 * haste / FASTEST_SLIP - 1.25, 0, 1));
    brine_exchange_halos(liquid_tiles(self), self->ambient.current, 3);
    brine_each_tile(liquid_tiles(self), flood_tile, self);
    brine_exchange_halo(liquid_tiles(self), self->ambient.inner);
    brine_exchange_halos(liquid_tiles(self), self->velocity, 3);
}

static void fit_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(surface.own + i);
        vfloat lack = vexpected_fill(&surface, i) - vload(self->fill + cell);
        vstore(self->solver.state.back_buffer + cell,
               own + vwhere((vabs(own) < 1) & (vload(self->clearance + cell) > 1),
                            LIQUID_EVENING * lack));
    }
}

void LIQUID(fit_surface)(liquid *self) {
    brine_each_tile(liquid_tiles(self), fit_tile, self);
    brine_state_replace(&self->solver.state, &self->surface, &self->solver.state.back_buffer);
}

/* ---- Air darts through a bubble's necks. Water that took up that speed would gain momentum from
 * nothing, and the substeps would be very short. So near the ambient fluid, the liquid may slip
 * past it only so fast; what that holds back is made good as crowding. ---- */

static void take_ambient(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_AXIS (axis)
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->ambient.wake[axis] + cell,
                   vselect(vbetween(&surface, i, axis, -1) < 0.5F, vsplat(NAN),
                           vload(self->velocity[axis] + cell)));
}

/* The wake is 0 between the outermost cells, so what flows in has none. */
static void keep_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_star inner = liquid_star(self, self->ambient.inner, tile);
    float most = (float)(FASTEST_SLIP * sqrt(BRINE_GRAVITY * self->options->voxel));
    BRINE_EACH_AXIS (axis) {
        brine_star current = liquid_star(self, self->ambient.current[axis], tile);
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat own = vload(self->velocity[axis] + cell),
                   ambient = vload(self->ambient.wake[axis] + cell);
            own = vselect(vis_known(ambient + own) & (vload(self->face_fraction[axis] + cell) > 0),
                          ambient + vclamp(own - ambient, -most, most), own);
            vfloat wake = own - vcurrent(&current, i, axis);
            vstore(self->velocity[axis] + cell, own);
            vstore(self->ambient.wake[axis] + cell,
                   vwhere(vis_known(wake) & (vbetween(&inner, i, axis, -1) > 0), wake));
        }
    }
}

typedef struct mixing {
    const liquid *self;
    int axis;
} mixing;

/* Eddies smaller than a voxel spread the wake's shear. Without them, a spherical cap would not
 * last. */
static void mix_tile(void *user, size_t tile) {
    const mixing *job = user;
    const liquid *self = job->self;
    brine_star wake = liquid_star(self, self->ambient.wake[job->axis], tile);
    float rate = (float)brine_min(
        EDDIES * self->solver.step * sqrt(BRINE_GRAVITY / self->options->voxel), 0.15);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(wake.own + i), sum = vlaplacian(&wake, i);
        vstore(self->solver.state.back_buffer + cell, own + rate * vknown_or(sum, vsplat(0)));
    }
}

BRINE_PHASE(liquid_keep_wake) {
    liquid *self = (liquid *)solver;
    brine_each_tile(liquid_tiles(self), take_ambient, self);
    for (int axis = 0; axis < 3; axis++)
        liquid_extrapolate(self, self->ambient.wake[axis], 4);
    brine_each_tile(liquid_tiles(self), keep_tile, self);
    brine_exchange_halos(liquid_tiles(self), self->velocity, 3);
    brine_exchange_halos(liquid_tiles(self), self->ambient.wake, 3);
    for (int axis = 0; axis < 3; axis++) {
        brine_each_tile(liquid_tiles(self), mix_tile, &(mixing){self, axis});
        brine_state_replace(&solver->state, &self->ambient.wake[axis], &solver->state.back_buffer);
    }
    return true;
}

static const brine_quantity quantities[] = {
    {BRINE_GRID(liquid, ambient.wake, BRINE_STAGGERED), .background = NAN, .output = "wake",
     .codec = BRINE_HALVES},
    {BRINE_GRID(liquid, ambient.current, BRINE_CENTRE), .lifetime = BRINE_SUBSTEP,
     .background = NAN},
    {BRINE_GRID(liquid, ambient.inner, BRINE_CENTRE), .lifetime = BRINE_SUBSTEP},
    {0},
};

/* clang-format off */
static const brine_phase phases[] = {
    {"wake", liquid_keep_wake, .after = "extrapolate", .when = BRINE_ALWAYS, .timer = "transfer",
     .reads = "surface face_fraction ambient", .writes = "velocity ambient.wake"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_component liquid_ambient = {LIQUID_IMMERSED, quantities, phases};
