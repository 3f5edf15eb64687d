/* The liquid's first frame. */
#include "nodes/liquid/liquid.h"

enum {
    MOST_LAYERS = 64 /* of tiles, by which a guided layer grows down around a hull */
};

static size_t source_of(const liquid *self) {
    return brine_solver_has(&self->solver, LIQUID_INITIAL) || !liquid_is(self, LIQUID_GUIDED)
               ? LIQUID_INITIAL
               : LIQUID_GUIDE;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const liquid *self = user;
    brine_probe probe = {&self->solver, tile, worker, error, liquid_is(self, LIQUID_GUIDED)};
    float *surface = brine_cells_of(self->surface, tile);
    _Alignas(64) float other[BRINE_CELLS];
    if (!brine_probe_distance(&probe, source_of(self), BRINE_CENTRE, self->deepest, surface))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(surface + i, vmin(vload(surface + i), vsplat(LIQUID_FAR)));
    for (int axis = 0; axis < 3; axis++) {
        float *values[] = {other, other, other};
        values[axis] = brine_cells_of(self->before[axis], tile);
        if (!brine_probe_values(&probe, LIQUID_VELOCITY_OF + source_of(self), (brine_site)axis,
                                values, 3))
            return false;
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(values[axis] + i,
                   vselect(vload(surface + i) < (liquid_is(self, LIQUID_IMMERSED) ? 0 : 2.0F),
                           vload(values[axis] + i), vsplat(NAN)));
    }
    return true;
}

/* ---- An open hull starts dry. Endless water is kept only where it has a way to the domain's
 * boundary. Such a way is found as a path to an anchor is in Poisson's equation. ---- */

static brine_poisson_arrays paths_of(const liquid *self) {
    float *const *links = self->advected.velocity;
    return (brine_poisson_arrays){
        {links[0], links[1], links[2]}, self->advected.surface, self->fill};
}

/* The cells that had no path are anchored only weakly. */
BRINE_INLINE vint is_cut_off(const liquid *self, size_t cell) {
    vfloat anchor = vload(paths_of(self).anchor + cell);
    return (anchor > 0) & (anchor < 1);
}

/* A first search passes through solids. What even that cannot reach is a body of its own, such as a
 * falling drop, and is an anchor in the second. */
typedef struct search {
    const liquid *self;
    bool is_second;
} search;

static bool link_tile(void *user, size_t tile, int worker, brine_error *error) {
    const search *job = user;
    const liquid *self = job->self;
    float least = job->is_second ? 0 : -INFINITY;
    brine_poisson_arrays paths = paths_of(self);
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile);
    _Alignas(64) float domain[BRINE_CELLS];
    if (!brine_probe_distance(&(brine_probe){&self->solver, tile, worker, error}, LIQUID_DOMAIN,
                              BRINE_CENTRE, 2, domain))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint is_wet = (vload(surface.own + i) < 0) & (vload(clearance.own + i) > least);
        vint is_apart = job->is_second ? is_cut_off(self, cell) : (vint){0};
        BRINE_EACH_AXIS (axis)
            vstore(paths.coupling[axis] + cell,
                   vcount(is_wet & (vbeside(&surface, i, axis, -1) < 0) &
                          (vbeside(&clearance, i, axis, -1) > least)));
        vstore(paths.anchor + cell, vcount(is_wet & (is_apart | (vload(domain + i) > -1.5F))));
        vstore(paths.right + cell, vcount(is_wet));
    }
    return true;
}

static double count_cut_off(void *user, size_t tile) {
    vfloat count = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        count += vcount(is_cut_off(user, cell));
    return vsum(count);
}

static void dry_tile(void *user, size_t tile) {
    const liquid *self = user;
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->surface + cell,
               vselect(is_cut_off(self, cell), vsplat(LIQUID_FAR), vload(self->surface + cell)));
}

/* Without a guide, water that is mostly cut off is in a vessel, and not around a hull. */
static bool dry_hulls(liquid *self, bool *has_dried, brine_error *error) {
    const brine_tiles *tiles = liquid_tiles(self);
    brine_poisson_arrays paths = paths_of(self);
    double wet = 0;
    for (int pass = 0; pass < 2; pass++) {
        if (!brine_try_tiles(tiles, link_tile, &(search){self, pass}, error))
            return false;
        brine_exchange_halos(tiles, paths.coupling, 3);
        wet = brine_reduce_tiles(tiles, BRINE_SUM, brine_cells_sum, paths.right);
        if (!brine_anchor_sealed(&(brine_poisson){&self->solver.state, &paths}, has_dried))
            return brine_fail_memory(error);
    }
    *has_dried &= liquid_is(self, LIQUID_GUIDED) ||
                  brine_reduce_tiles(tiles, BRINE_SUM, count_cut_off, self) < wet / 2;
    if (*has_dried)
        brine_each_tile(tiles, dry_tile, self);
    brine_exchange_halo(tiles, self->surface);
    return true;
}

static bool is_endless(const liquid *self) {
    if (source_of(self) == LIQUID_GUIDE)
        return true;
    brine_box box = brine_solver_loose_bounds(&self->solver, LIQUID_INITIAL, LIQUID_INITIAL);
    return brine_max(box.high[0] - box.low[0], box.high[2] - box.low[2]) >= BRINE_WORLD_LIMIT;
}

/* A guided layer reaches under a hull that is deeper than itself, and so must be dried as it grows.
 */
static bool empty_hulls(liquid *self, brine_error *error) {
    bool has_dried = liquid_is(self, LIQUID_COLLIDES) && is_endless(self);
    for (int layer = 0; has_dried && layer < MOST_LAYERS; layer++) {
        if (!dry_hulls(self, &has_dried, error))
            return false;
        if (has_dried && liquid_is(self, LIQUID_GUIDED) &&
            !(LIQUID(sample_inputs)(self, error) && LIQUID(retile)(self, 0, true, error) &&
              LIQUID(sample_inputs)(self, error)))
            return false;
    }
    return true;
}

BRINE_PHASE(liquid_start) {
    liquid *self = (liquid *)solver;
    if (!LIQUID(open_inputs)(self, error) || !LIQUID(first_tiles)(self, error) ||
        !brine_try_tiles(liquid_tiles(self), sample_tile, self, error))
        return false;
    brine_solver_exchange(solver, "surface before");
    return LIQUID(sample_inputs)(self, error) && empty_hulls(self, error);
}
