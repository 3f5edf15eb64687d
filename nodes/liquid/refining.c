/* Where an adaptive liquid needs each level. A tile asks for its own level around what it holds,
 * and for the next finer one in the eighths that need more. So refinement moves by a level a
 * substep. */
#include "nodes/liquid/tiling.h"

#define NEAR 0.9F       /* nothing in a cell is further than this from its centre */
#define FINE_DEPTH 3.0F /* with the margin, a level reaches six of its voxels under the surface */

#define SHALLOW 2.5F    /* the least depth over a wall that a level can hold */
#define DEEP_SLACK 4.0F /* how much coarser than `refine` open water may be */

/* What one tile asks for. */
typedef struct demand {
    uint32_t around;  /* a bit for each tile of its own level around it */
    uint8_t children; /* a bit for each eighth */
    uint8_t wet;      /* the eighths that are in or near the liquid */
} demand;

typedef struct survey {
    const liquid *self;
    const liquid_motion *motions;
    demand *demands;
} survey;

BRINE_INLINE uint8_t octants_of(vint mask, size_t i) {
    unsigned bits = vbits(mask), octants = 0;
    for (size_t quad = 0; bits && quad < BRINE_LANES; quad += 4)
        octants |= bits >> quad & 15 ? 1U << brine_cell_octant(i + quad) : 0;
    return (uint8_t)octants;
}

/* Whether the distance to solids turns back beside the cells: in a gap or a wall that this level is
 * too coarse for. It does not where two walls merely meet. */
BRINE_INLINE vint is_narrow(const brine_block *clearance, size_t i) {
    vfloat own = vblock(clearance, i, 0);
    vint turns = {0};
    BRINE_EACH_AXIS (axis) {
        int step = brine_block_stride(axis);
        vfloat next = vblock(clearance, i, step), before = own - vblock(clearance, i, -step);
        vfloat after = vblock(clearance, i, 2 * step) - next;
        turns |= (vabs(before) < 1.5F) & (vabs(after) < 1.5F) & (before * after < -0.2F);
    }
    return turns & (vabs(own) < 1.5F);
}

/* How deep the water is where its surface faces away from a solid, and infinite elsewhere. */
BRINE_INLINE vfloat depth_over_solids(const brine_star *surface, const brine_star *clearance,
                                      size_t i) {
    vfloat own = vload(surface->own + i), room = vload(clearance->own + i), facing = {0};
    BRINE_EACH_AXIS (axis)
        facing += (vbeside(surface, i, axis, 1) - vbeside(surface, i, axis, -1)) *
                  (vbeside(clearance, i, axis, 1) - vbeside(clearance, i, axis, -1)) / 4;
    return vselect((vabs(own) < NEAR) & (room > -1) & (room > own) & (facing > 0.2F) & (facing < 3),
                   room - own, vsplat(INFINITY));
}

/* Cells within this many voxels of where the liquid is solved for. */
BRINE_INLINE vint is_solved(const liquid *self, size_t cell, float within) {
    vint is_within = vload(self->clearance + cell) > -within;
    return liquid_is(self, LIQUID_GUIDED)
               ? is_within & (vload(self->sources.driven + cell) > -within)
               : is_within;
}

/* A droplet flies through any level, but meets solids on its own. A companion can take it only
 * from the finest. */
static void include_droplets(const survey *job, size_t tile, const float *solid,
                             liquid_extent *extent) {
    const liquid *self = job->self;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    bool may_be_taken =
        liquid_is(self, LIQUID_ACCOMPANIED) && !brine_tile_level(liquid_tiles(self), tile);
    if (!may_be_taken && !brine_cells_below(solid, 0, LIQUID_NEAR))
        return;
    BRINE_EACH_VECTOR (i, bucket->count) {
        int32_t cells[BRINE_LANES];
        vspill(cells, vparticle_cells(bucket, i));
        vint stays = vwithin(i, bucket->count) &
                     (vgather(brine_cells_of(self->surface, tile), cells) > 1.5F) &
                     (vgather(solid, cells) < (may_be_taken ? INFINITY : LIQUID_NEAR));
        vfloat at[3];
        vload_positions(bucket, i, at);
        liquid_include(extent, stays, at, job->motions[tile].reach, LIQUID_MARGIN - 1);
        BRINE_EACH_LIVE (lane, vbits(stays & (liquid_mass(self, tile, i) < 0.5F) &
                                     (vgather(solid, cells) < LIQUID_NEAR / 2)))
            job->demands[tile].children |= (uint8_t)(1 << brine_cell_octant((size_t)cells[lane]));
    }
}

/* What the inputs are at a tile's cells. Distances are in voxels. */
typedef struct needs {
    brine_triples refine; /* in m */
    float collider[BRINE_CELLS], sink[BRINE_CELLS];
    float solid[BRINE_CELLS]; /* the collider or the walls */
    float owner[BRINE_CELLS]; /* above 0 if the collider is a body */
} needs;

/* The finest level leaves its open depths to its parent, so it may not need `refine`. */
static bool sample_needs(const brine_probe *probe, bool has_surface, needs *found) {
    const liquid *self = (const liquid *)probe->solver;
    size_t input = liquid_refine_input(self);
    brine_cells_fill(found->refine[0], 0, 0);
    brine_cells_fill(found->owner, 0, 0);
    brine_cells_fill(found->sink, 0, LIQUID_NEAR);
    if (!brine_probe_distance(probe, LIQUID_COLLIDER, BRINE_CENTRE, LIQUID_NEAR, found->collider) ||
        (brine_solver_has(probe->solver, LIQUID_SINK) &&
         !brine_probe_distance(probe, LIQUID_SINK, BRINE_CENTRE, LIQUID_NEAR, found->sink)))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile)
        vstore(found->solid + i, vmin(vload(found->collider + i), vload(self->clearance + cell)));
    bool is_deep = brine_cells_below(self->surface, probe->tile, -1.5F);
    bool has_bed = is_deep && brine_cells_below(found->collider, 0, 1.5F) &&
                   brine_cells_exceed(found->collider, 0, -1.5F);
    if (!brine_solver_has(probe->solver, input) ||
        !(has_surface || has_bed || (is_deep && brine_tile_level(liquid_tiles(self), probe->tile))))
        return true;
    /* The coarser tiles are few, and must not miss a small place that is wanted. */
    float *const refine[] = {found->refine[0], found->refine[1], found->refine[2]};
    return (brine_tile_level(liquid_tiles(self), probe->tile) > 1
                ? brine_probe_values(probe, input, BRINE_CENTRE, refine, 1)
                : brine_probe_coarsely(probe, input, refine)) &&
           (!has_bed || !liquid_is(self, LIQUID_COUPLED) ||
            brine_probe_values(probe, liquid_owner_input(self), BRINE_CENTRE,
                               (float *const[]){found->owner}, 1));
}

typedef struct scene {
    const liquid *self;
    const needs *found;
    brine_star surface, clearance;
    float voxel;
} scene;

/* The cells that need their own level, and those that need a finer one. */
typedef struct verdict {
    vint stays, divides;
} verdict;

BRINE_INLINE verdict judge_cells(const scene *at, size_t i) {
    const liquid *self = at->self;
    vfloat surface = vload(at->surface.own + i), clearance = vload(at->clearance.own + i);
    vfloat wanted = vload(at->found->refine[0] + i), bend = vlaplacian(&at->surface, i);
    vfloat depth = depth_over_solids(&at->surface, &at->clearance, i);
    vint touches = (vabs(vload(at->found->collider + i)) < 1.5F) & (surface < 2.5F);
    vint is_finest = (touches & (vload(at->found->owner + i) > 0)) |
                     ((vabs(vload(at->found->sink + i)) < 1.5F) & (surface < NEAR));
    /* A sheet, a blob or a sharp crest would vanish from the next level. */
    vint is_thin = (surface < 0) & (surface > -1.5F) & (clearance > 1) & (bend > 1);
    vint is_high = surface > -FINE_DEPTH;
    verdict own = {is_finest | is_thin | (depth < 2 * SHALLOW) | (touches & is_high) |
                       ((touches | (is_high & (surface < NEAR))) & (wanted < 2 * at->voxel)),
                   is_finest | (depth < SHALLOW) | (touches & (surface > -1.5F)) |
                       ((touches | (vabs(surface) < NEAR)) & (wanted < at->voxel))};
    if (brine_solver_has(&self->solver, liquid_refine_input(self)))
        own.divides |= (surface < 0) & (clearance > 0) & (DEEP_SLACK * wanted < at->voxel);
    if (self->solver.substep == 0) /* the distance still tells of what this level cannot hold */
        own.divides |= (surface < NEAR) & (surface > -1.5F) & (clearance > 0.5F) & (bend > 0.9F);
    return own;
}

static bool survey_tile(void *user, size_t tile, int worker, brine_error *error) {
    const survey *job = user;
    const liquid *self = job->self;
    demand *own = &job->demands[tile];
    vint has_surface = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell);
        own->wet |= octants_of((surface < 2.5F) & is_solved(self, cell, 3), i);
        has_surface |= (surface > -FINE_DEPTH) & (surface < NEAR);
    }
    if (brine_tile_is_ghost(&self->solver.state, tile))
        return true;
    brine_probe probe = {&self->solver, tile, worker, error, 1};
    needs found;
    if (!sample_needs(&probe, vany(has_surface), &found))
        return false;
    scene at = {self, &found, liquid_star(self, self->surface, tile),
                liquid_star(self, self->clearance, tile),
                0.999F * (float)brine_probe_voxel(&probe)};
    liquid_extent extent = {0};
    brine_block clearance;
    bool has_walls = brine_tile_level(liquid_tiles(self), tile) &&
                     brine_cells_below(self->clearance, tile, 1.5F);
    if (has_walls)
        brine_block_fill(&clearance, liquid_tiles(self), self->clearance, tile,
                         (brine_margin){{2, 2, 2}});
    for (size_t i = 0, cell = tile * BRINE_CELLS; own->wet && i < BRINE_CELLS;
         i += BRINE_LANES, cell += BRINE_LANES) {
        verdict cells = judge_cells(&at, i);
        vint counts = is_solved(self, cell, 1.5F);
        vfloat places[3];
        if (has_walls)
            cells.divides |= (vload(self->surface + cell) < NEAR) & is_narrow(&clearance, i);
        vsite_position(i, BRINE_CENTRE, places);
        liquid_include(&extent, counts & cells.stays, places, job->motions[tile].reach,
                       LIQUID_MARGIN);
        own->children |= octants_of(counts & cells.divides, i);
    }
    include_droplets(job, tile, found.solid, &extent);
    own->around = liquid_tiles_of(&extent);
    return true;
}

/* The nearest level that has a tile there tells. */
static bool needs_ghost(const void *user, brine_coordinate place) {
    const survey *job = user;
    const brine_tiles *tiles = liquid_tiles(job->self);
    for (; brine_place_level(place) < tiles->coarsest; place = brine_place_parent(place)) {
        size_t parent = brine_tiles_find(tiles, brine_place_parent(place));
        if (parent)
            return job->demands[parent].wet >> brine_place_octant(place) & 1;
    }
    return false;
}

static bool list_demands(const survey *job, brine_places *refined) {
    const brine_tiles *tiles = liquid_tiles(job->self);
    brine_place_set set = {0};
    bool ok = true;
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++) {
        brine_coordinate place = tiles->places[tile];
        BRINE_EACH_LIVE (i, job->demands[tile].around)
            ok = ok &&
                 brine_place_set_add(&set, brine_coordinate_add(
                                               place, brine_coordinate_in_cube((int32_t)i, 3, -1)));
        BRINE_EACH_LIVE (i, brine_place_level(place) ? job->demands[tile].children : 0)
            ok = ok && brine_place_set_add(&set, brine_place_child(place, (int)i));
    }
    for (size_t i = 0; ok && i < set.places.count; i++)
        ok = BRINE_PUSH(*refined, set.places.items[i]);
    brine_place_set_release(&set);
    return ok;
}

/* The cells that are not leaves, or were not until now. A new tile in the air has missed nothing.
 */
static void start_rim(void *user, size_t tile) {
    const liquid *self = user;
    const brine_state *state = &self->solver.state;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat earlier = vload(state->back_buffer + cell);
        vstore(self->rim + cell,
               vcount(~vis_leaf(state, cell) | (earlier < BRINE_LEAF) |
                      (~vis_known(earlier) & (vload(self->surface + cell) < 1.5F))));
    }
}

/* By as far as particles come from another level in a substep, and a cell more. */
static void widen_rim(void *user, size_t tile) {
    const liquid *self = user;
    const brine_state *state = &self->solver.state;
    int width = (int)brine_clamp(ceil(liquid_bulk_reach(self) / liquid_size(self, tile)) + 1, 2, 4);
    if (!brine_tile_has_leaves(state, tile) ||
        !brine_cells_below(self->surface, tile, LIQUID_NEAR)) {
        brine_cells_copy(state->back_buffer, self->rim, tile);
        return;
    }
    brine_block rim;
    brine_block_fill(&rim, &state->tiles, self->rim, tile, (brine_margin){{width, width, width}});
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat most = vblock(&rim, i, 0);
        for (int face = 0; face < 6; face++)
            most = vmax(most,
                        vblock(&rim, i, (face % 2 * 2 - 1) * width * brine_block_stride(face / 2)));
        vstore(state->back_buffer + cell, most);
    }
}

bool LIQUID(grade)(liquid *self, const liquid_motion *motions, brine_grading *grading,
                   brine_error *error) {
    brine_state *state = &self->solver.state;
    survey job = {self, motions, calloc(state->tiles.count + 1, sizeof(demand))};
    grading->needs_ghost = needs_ghost;
    grading->user = &job;
    bool ok = (job.demands || brine_fail_memory(error)) &&
              brine_try_tiles(&state->tiles, survey_tile, &job, error);
    if (ok && state->tiles.count)
        brine_exchange_halo_items(&state->tiles, job.demands, sizeof(demand));
    ok = ok && (list_demands(&job, &grading->refined) || brine_fail_memory(error)) &&
         brine_state_grade(state, grading, error);
    free(job.demands);
    if (!ok)
        return false;
    brine_graded_grid grids[8] = {liquid_graded_surface(self), {self->pressure, BRINE_CENTRE}};
    for (int axis = 0; axis < 3; axis++) {
        grids[2 + axis] = (brine_graded_grid){self->velocity[axis], (brine_site)axis};
        grids[5 + axis] = (brine_graded_grid){self->before[axis], (brine_site)axis};
    }
    if (self->solver.substep > 0)
        brine_fill_new_tiles(state, grids, self->hop ? 8 : 5);
    brine_each_tile(&state->tiles, start_rim, self);
    brine_exchange_halo(&state->tiles, self->rim);
    brine_each_tile(&state->tiles, widen_rim, self);
    brine_state_replace(state, &self->rim, &state->back_buffer);
    return true;
}
