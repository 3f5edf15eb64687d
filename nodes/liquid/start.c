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
 * boundary, and other water only where it has a way to a bed that is not afloat. Such a way is
 * found as a path to an anchor is in Poisson's equation. ---- */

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

typedef enum search_kind {
    /* What even this cannot reach is a body of its own, such as a falling drop, and is an anchor in
     * the next. */
    THROUGH_SOLIDS,
    TO_THE_DOMAIN,
    TO_A_BED
} search_kind;

typedef struct search {
    const liquid *self;
    search_kind kind;
} search;

/* The padding of a thin bottom may fill the gap under it. This clears the beds that have such a
 * gap.
 */
static bool sound_under_keels(const brine_probe *probe, float *beds) {
    const liquid *self = (const liquid *)probe->solver;
    int axis = liquid_upright_axis(self);
    brine_sites under;
    float source[BRINE_CELLS], solid[BRINE_CELLS], domain[BRINE_CELLS];
    if (!brine_list_sites(probe, BRINE_CENTRE, beds, (brine_interval){0, 2}, &under))
        return true;
    for (size_t i = 0; i < under.samples.count; i++)
        under.samples.at[axis][i] +=
            copysign(1.25 * self->options->voxel, self->options->gravity[axis]);
    if (!brine_probe_floats(probe, LIQUID_INITIAL, &under.samples, source) ||
        !brine_probe_floats(probe, LIQUID_COLLIDER, &under.samples, solid) ||
        !brine_probe_floats(probe, LIQUID_DOMAIN, &under.samples, domain))
        return false;
    for (size_t i = 0; i < under.samples.count; i++)
        beds[under.cells[i]] = !(source[i] < 0 && solid[i] > 0 && domain[i] < 0);
    return true;
}

/* Water that has an upright side of its own was shaped to lie there, as in a bucket. */
static void add_shaped(const liquid *self, size_t tile, float *anchors) {
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat own = vload(surface.own + i), square = {0};
        BRINE_EACH_AXIS (axis) {
            vfloat slope = 0.5F * (vbeside(&surface, i, axis, 1) - vbeside(&surface, i, axis, -1));
            square += axis == liquid_upright_axis(self) ? vsplat(0) : slope * slope;
        }
        vstore(anchors + i,
               vmax(vload(anchors + i), vcount((own > -2.2F) & (square > 0.9F) & (square < 1.2F))));
    }
}

/* Marks the cells that have no water under them, even beyond a solid that lies in the water. */
static void find_beds(const liquid *self, size_t tile, float *beds) {
    const double *gravity = self->options->gravity;
    int axis = liquid_upright_axis(self);
    int down = (gravity[axis] > 0 ? 1 : -1) * brine_block_stride(axis);
    brine_block surface, clearance;
    brine_block_fill(&surface, liquid_tiles(self), self->surface, tile, (brine_margin){{8, 8, 8}});
    brine_block_fill(&clearance, liquid_tiles(self), self->clearance, tile,
                     (brine_margin){{8, 8, 8}});
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vint is_within = (vint){0} - 1, is_afloat = {0};
        for (int depth = 1; depth <= 8; depth++) {
            is_within &= vblock(&surface, i, depth * down) < 0;
            is_afloat |= is_within & (vblock(&clearance, i, depth * down) > 0);
        }
        vstore(beds + i, vcount(~is_afloat));
    }
}

static bool find_anchors(const search *job, const brine_probe *probe, float *anchors) {
    if (job->kind == TO_A_BED) {
        find_beds(job->self, probe->tile, anchors);
        return sound_under_keels(probe, anchors);
    }
    if (!brine_probe_distance(probe, LIQUID_DOMAIN, BRINE_CENTRE, 2, anchors))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vint is_apart = job->kind == TO_THE_DOMAIN ? is_cut_off(job->self, cell) : (vint){0};
        vstore(anchors + i, vcount(is_apart | (vload(anchors + i) > -1.5F)));
    }
    return true;
}

static bool link_tile(void *user, size_t tile, int worker, brine_error *error) {
    const search *job = user;
    const liquid *self = job->self;
    float least = job->kind == THROUGH_SOLIDS ? -INFINITY : 0;
    brine_poisson_arrays paths = paths_of(self);
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile),
               roles = liquid_roles(self, tile);
    _Alignas(64) float anchors[BRINE_CELLS];
    if (!find_anchors(job, &(brine_probe){&self->solver, tile, worker, error}, anchors))
        return false;
    if (job->kind != THROUGH_SOLIDS && source_of(self) == LIQUID_INITIAL)
        add_shaped(self, tile, anchors);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint is_wet = (vload(surface.own + i) < 0) & (vload(clearance.own + i) > least);
        BRINE_EACH_AXIS (axis) {
            vint is_linked = is_wet & (vbeside(&surface, i, axis, -1) < 0) &
                             (vbeside(&clearance, i, axis, -1) > least);
            vstore(paths.coupling[axis] + cell,
                   vcount(roles.own ? is_linked & vis_own_face(&roles, i, axis, -1) : is_linked));
        }
        is_wet &= vis_leaf(&self->solver.state, cell);
        vstore(paths.anchor + cell, vwhere(is_wet, vload(anchors + i)));
        vstore(paths.right + cell, vwhere(is_wet, vleaf_volume(&self->solver.state, cell)));
    }
    return true;
}

static double count_cut_off(void *user, size_t tile) {
    const liquid *self = user;
    vfloat count = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        count += vwhere(is_cut_off(self, cell), vleaf_volume(&self->solver.state, cell));
    return vsum(count);
}

static void dry_tile(void *user, size_t tile) {
    const liquid *self = user;
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->surface + cell,
               vselect(is_cut_off(self, cell), vsplat(LIQUID_FAR), vload(self->surface + cell)));
}

static bool is_endless(const liquid *self) {
    if (source_of(self) == LIQUID_GUIDE)
        return true;
    brine_box box = brine_solver_loose_bounds(&self->solver, LIQUID_INITIAL, LIQUID_INITIAL);
    return brine_max(box.high[0] - box.low[0], box.high[2] - box.low[2]) >= BRINE_WORLD_LIMIT;
}

/* Without a guide, water that is mostly cut off is in a vessel, and not around a hull. */
static bool dry_hulls(liquid *self, bool *has_dried, brine_error *error) {
    const brine_tiles *tiles = liquid_tiles(self);
    brine_poisson_arrays paths = paths_of(self);
    double wet = 0;
    search_kind last = is_endless(self) ? TO_THE_DOMAIN : TO_A_BED;
    for (search_kind kind = last == TO_A_BED ? last : THROUGH_SOLIDS; kind <= last; kind++) {
        if (!brine_try_tiles(tiles, link_tile, &(search){self, kind}, error))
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
    if (*has_dried)
        liquid_join_surface(self);
    return true;
}

/* A guided layer reaches under a hull that is deeper than itself, and so must be dried as it grows.
 */
static bool empty_hulls(liquid *self, brine_error *error) {
    bool has_dried = liquid_is(self, LIQUID_COLLIDES) && !liquid_is(self, LIQUID_IMMERSED);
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

static bool sample_all(liquid *self, brine_error *error) {
    if (!brine_try_tiles(liquid_tiles(self), sample_tile, self, error))
        return false;
    brine_solver_exchange(&self->solver, "surface before");
    /* `refine` may read it. */
    for (size_t tile = 1; liquid_is(self, LIQUID_ADAPTIVE) && tile < liquid_tiles(self)->count;
         tile++)
        for (int axis = 0; axis < 3; axis++)
            brine_cells_copy(self->velocity[axis], self->before[axis], tile);
    return LIQUID(sample_inputs)(self, error);
}

/* Each level is found from the one before, and the finest then finds its margins. */
BRINE_PHASE(liquid_start) {
    liquid *self = (liquid *)solver;
    bool ok = LIQUID(open_inputs)(self, error) && LIQUID(first_tiles)(self, error) &&
              sample_all(self, error);
    for (int pass = 0;
         ok && liquid_is(self, LIQUID_ADAPTIVE) && pass <= solver->state.tiles.coarsest; pass++)
        ok = LIQUID(retile)(self, 0, false, error) && sample_all(self, error);
    return ok && empty_hulls(self, error);
}
