/* A shore's statistics and output sheets.
 *
 * Its height is stored as a change to the sea's: (1 - calm) sea + change. So the waves that it does
 * not simulate stay on top at their own resolution, and beyond its tiles there is just the sea. */
#include "nodes/shore/patches.h"

/* Dry ground has a surface too, which must stay hidden. Beside water it carries that water's level
 * on into the bank or the wall; further off it lies a cell under the ground. */
BRINE_INLINE vfloat shown_level(const shore *self, const shore_stencil *grids, ptrdiff_t at) {
    float cell = (float)self->options->cell;
    vfloat level = vload(grids->bed + at) + vload(grids->depth + at), lowest = level, wettest = {0};
    vfloat own = shore_cover(self, vload(grids->depth + at));
    if (!vany(own < 1))
        return level;
    for (ptrdiff_t i = 0; i < 25; i++) {
        ptrdiff_t other = at + (i / 5 - 2) * BRINE_PATCH_STRIDE + i % 5 - 2;
        vfloat depth = vload(grids->depth + other), cover = shore_cover(self, depth);
        lowest = vmin(lowest, vload(grids->bed + other) + depth - 0.03F * cell * (1.0F - cover));
        wettest = vmax(wettest, cover);
    }
    return vlerp(level, lowest - cell * (1.0F - wettest), 1.0F - own);
}

/* The share of the sea's short waves that ride on the shore's. Shallows and foam calm them. */
BRINE_INLINE vfloat short_share(const shore *self, size_t cell) {
    float height = (float)shore_number(self, SHORE_SHORT_WAVES);
    if (height < 1e-4 * self->options->cell)
        return vsplat(0);
    return vdual_smoothstep(vdual_constant(vload(self->depth + cell) / (12 * height))).value *
           (1.0F - 0.5F * vload(self->carried.foam + cell));
}

static bool store_heights(const brine_probe *probe, const shore_stencil *grids) {
    const shore *self = (const shore *)probe->solver;
    bool has_sea = brine_has_features(probe->solver, SHORE_HAS_SEA);
    float above[BRINE_CELLS] = {0}; /* the height of y = 0 over the sea's long waves */
    brine_samples samples;
    if (shore_number(self, SHORE_SHORT_WAVES) > 0 &&
        brine_cells_exceed(self->depth, probe->tile, 0)) {
        brine_sheet_samples(probe, 0, shore_number(self, SHORE_WIDTH), &samples);
        if (!brine_probe_floats(probe, SHORE_SEA, &samples, above))
            return false;
    }
    BRINE_EACH_PATCH_VECTOR (at, cell, probe->tile) {
        vfloat mask = has_sea ? vload(self->rim.mask + cell) : vsplat(1);
        /* It is rounded as a half float will be, so that the two sheets agree. */
        vfloat calm = vfloor(1024.0F * mask * (1.0F - short_share(self, cell)) + 0.5F) * 0x1p-10F;
        vstore(self->output.calm + cell, calm);
        vstore(self->output.change + cell, mask * shown_level(self, grids, (ptrdiff_t)at) +
                                               (mask - calm) * vload(above + cell % BRINE_CELLS));
    }
    return true;
}

/* The horizontal velocity is a parabola over the depth, with the mean that the solver has. */
BRINE_INLINE void store_velocities(const shore *self, const shore_stencil *grids,
                                   const float *shear, size_t at, size_t cell) {
    float per_cell = (float)(1 / self->options->cell);
    vfloat depth = vload(grids->depth + at), most = vsqrt(shore_gravity * depth), climb = {0},
           lift = {0};
    BRINE_EACH_WAY (way) {
        ptrdiff_t step = brine_patch_step(way);
        vfloat mean = shore_centred(grids->velocity[way], at, way), excess = {0}, slope = {0};
        for (ptrdiff_t side = 0, face = (ptrdiff_t)at; side < 2; side++, face += step) {
            vint is_wet = vmin(vload(grids->depth + face - step), vload(grids->depth + face)) > 0;
            excess += vwhere(is_wet, vload(shear + face) - vload(shear + face - step));
            slope += vwhere(is_wet, shore_rise(grids, face - step, face));
        }
        excess = vmax(vmin(0.5F * per_cell * excess, most), -most);
        lift += excess * 0.5F * per_cell * slope;
        climb += (mean - 0.5F * excess) * per_cell *
                 vminmod(vload(grids->bed + at + step) - vload(grids->bed + at),
                         vload(grids->bed + at) - vload(grids->bed + at - step));
        vstore(self->output.surface_velocity[way ? 2 : 0] + cell, mean + excess);
        vstore(self->output.bed_velocity[way ? 2 : 0] + cell, mean - 0.5F * excess);
        vstore(self->output.travel[way ? 2 : 0] + cell, vload(self->carried.travel[way] + cell));
    }
    vstore(self->output.surface_velocity[1] + cell,
           shore_upwelling(grids, (ptrdiff_t)at, (float)self->options->cell) + lift);
    vstore(self->output.bed_velocity[1] + cell, climb);
    vstore(self->output.travel[1] + cell, vsplat(0));
}

static bool finish_tile(void *user, size_t tile, int worker, brine_error *error) {
    const shore *self = user;
    shore_patches patches;
    shore_stencil grids;
    brine_patch patch;
    shore_stencil_start(&grids, &patches, self, tile);
    shore_stencil_finish(&grids, &patches, self, tile);
    const float *shear = brine_patch_fill(&patch, shore_tiles(self), self->carried.shear, tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile)
        store_velocities(self, &grids, shear, at, cell);
    return store_heights(&(brine_probe){&self->solver, tile, worker, error}, &grids);
}

typedef struct measure {
    const shore *self;
    int statistic;
} measure;

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const shore *self = job->self;
    double sum = 0;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat depth = vwhere(vload(self->rim.mask + cell) > 0, vload(self->depth + cell)),
               cover = shore_cover(self, depth);
        sum += vsum(job->statistic == SHORE_VOLUME ? depth
                    : job->statistic == SHORE_WET_AREA
                        ? cover
                        : vwhere(vload(self->breaking + cell) > 0.9F, cover));
    }
    return sum * self->options->cell * self->options->cell;
}

/* 1 for a tile with water in it, or 2 if that is about to fall off the region's edge. */
static double flooding_of(void *user, size_t tile) {
    const shore *self = user;
    vfloat most = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint is_outside = vload(self->rim.mask + cell) == 0;
        if (brine_has_features(&self->solver, SHORE_EMITS))
            is_outside &= vload(self->emitter.level + cell) < vload(self->bed + cell);
        most = vmax(most, vwhere(vload(self->depth + cell) > 0, 1.0F + vcount(is_outside)));
    }
    return vlargest(most);
}

BRINE_PHASE(shore_check_water) {
    double flooding = brine_reduce_tiles(&solver->state.tiles, BRINE_MOST, flooding_of, solver);
    if (flooding == 0 && !(solver->features & SHORE_RAINS))
        brine_solver_warn(solver, "it starts dry: its water is under the bed, outside the region, "
                                  "or smaller than a cell");
    if (flooding == 2 && !(solver->features & SHORE_HAS_SEA))
        brine_solver_warn(solver, "its 'initial' reaches the region's edge, and will pour out "
                                  "there; 'walls = true' holds it in");
    return true;
}

BRINE_PHASE(shore_make_outputs) {
    shore *self = (shore *)solver;
    const brine_tiles *tiles = shore_tiles(self);
    for (int statistic = SHORE_VOLUME; statistic <= SHORE_BREAKING_AREA; statistic++)
        solver->statistics[statistic] =
            brine_reduce_tiles(tiles, BRINE_SUM, measure_tile, &(measure){self, statistic});
    solver->statistics[SHORE_CELLS] =
        brine_all_total(tiles->ranks, BRINE_SUM, (double)(tiles->end - tiles->first) * BRINE_CELLS);
    solver->statistics[SHORE_FILTER_WIDTH] = shore_number(self, SHORE_WIDTH);
    return brine_try_tiles(tiles, finish_tile, self, error);
}
