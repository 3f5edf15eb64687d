/* Which tiles an adaptive grid has, what role each cell plays, and where its levels meet. */
#include "engine/sparse/levels.h"

#include "engine/sparse/balance.h"
#include "engine/sparse/tiles.h"

void brine_state_set_levels(brine_state *state, int coarsest) {
    state->tiles.coarsest = state->tiles.ranks->coarsest = coarsest;
    if (coarsest)
        state->arrays[state->array_count++] = (brine_cell_array){
            &state->roles, .background = NAN, .persists = true, .is_stored = true};
}

static bool has_only_leaves(const brine_state *state, size_t tile) {
    for (int octant = 0; octant < 8; octant++)
        if (brine_cells_of(state->roles, tile)[brine_octant_cell(octant)] < BRINE_LEAF)
            return false;
    return true;
}

bool brine_tile_meets_levels(const brine_state *state, size_t tile) {
    bool meets = state->roles && !has_only_leaves(state, tile);
    for (int face = 0; state->roles && !meets && face < 6; face++)
        meets = !has_only_leaves(
            state, brine_tile_beside(&state->tiles, tile, face / 2, face % 2 * 2 - 1));
    return meets;
}

/* ---- Grading ---- */

typedef struct closure {
    brine_state *state;
    brine_grading *grading;
    brine_place_set solid; /* the tiles that are no ghosts, in this rank's range and halo */
} closure;

static bool add_ghosts(const closure *job, brine_coordinate place, brine_place_set *seen) {
    for (int32_t i = 0; i < 27; i++) {
        brine_coordinate other = brine_coordinate_add(place, brine_coordinate_in_cube(i, 3, -1));
        size_t count = seen->places.count;
        if (brine_lattice_get(&job->solid.numbers, other))
            continue;
        if (!brine_place_set_add(seen, other) ||
            (seen->places.count > count && job->grading->needs_ghost(job->grading->user, other) &&
             !BRINE_PUSH(job->grading->wanted, other)))
            return false;
    }
    return true;
}

/* Settles a level's tiles, which makes their parents solid. */
static bool close_level(closure *job, int level) {
    const brine_tiles *tiles = &job->state->tiles;
    brine_places *wanted = &job->grading->wanted, *refined = &job->grading->refined, own = {0};
    brine_place_set seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < refined->count; i++)
        ok = brine_place_level(refined->items[i]) != level || BRINE_PUSH(own, refined->items[i]);
    ok = ok && brine_tiles_share(tiles, &own);
    for (size_t i = 0; ok && i < own.count; i++)
        ok = brine_place_set_add(&job->solid, own.items[i]) && BRINE_PUSH(*wanted, own.items[i]);
    for (size_t i = 0; ok && i < own.count; i++)
        ok = brine_rank_of(tiles->ranks, own.items[i]) != tiles->ranks->rank ||
             add_ghosts(job, own.items[i], &seen);
    brine_place_set_release(&seen);
    seen = (brine_place_set){0};
    for (size_t i = 0; ok && i < wanted->count; i++)
        ok = brine_place_level(wanted->items[i]) != level ||
             brine_place_set_add(&seen, brine_place_parent(wanted->items[i]));
    for (size_t i = 0; ok && i < seen.places.count; i++)
        ok = BRINE_PUSH(*refined, seen.places.items[i]);
    brine_place_set_release(&seen);
    free(own.items);
    return ok;
}

static bool close_levels(closure *job) {
    brine_state *state = job->state;
    brine_places *wanted = &job->grading->wanted, *refined = &job->grading->refined;
    bool ok = brine_lattice_start(&job->solid.numbers);
    for (size_t i = 0; ok && !state->is_divided && i < refined->count; i++)
        ok = BRINE_PUSH(*wanted, refined->items[i]);
    ok = ok && (state->is_divided || brine_tiles_divide(state->tiles.ranks, wanted));
    state->is_divided = true;
    for (size_t tile = state->tiles.first; ok && tile < state->tiles.end; tile++)
        ok =
            !state->particles.buckets[tile].count || BRINE_PUSH(*wanted, state->tiles.places[tile]);
    for (int level = 0; ok && level < state->tiles.coarsest; level++)
        ok = close_level(job, level);
    for (size_t i = 0; ok && i < refined->count; i++)
        ok = brine_place_level(refined->items[i]) < state->tiles.coarsest ||
             BRINE_PUSH(*wanted, refined->items[i]);
    return ok;
}

static void cast_tile(void *user, size_t tile) {
    const closure *job = user;
    const brine_state *state = job->state;
    brine_coordinate place = state->tiles.places[tile];
    int level = brine_place_level(place);
    bool is_ghost = level < state->tiles.coarsest && !brine_lattice_get(&job->solid.numbers, place);
    brine_cells_copy(state->back_buffer, state->roles, tile);
    brine_cells_fill(state->roles, tile, is_ghost ? BRINE_GHOST : BRINE_LEAF);
    for (int octant = 0; level > 0 && !is_ghost && octant < 8; octant++) {
        float *cells = brine_cells_of(state->roles, tile) + brine_octant_cell(octant);
        if (!brine_lattice_get(&job->solid.numbers, brine_place_child(place, octant)))
            continue;
        for (size_t row = 0; row < 16; row++)
            *(vquad *)(cells + row / 4 * 64 + row % 4 * 8) = (vquad){0} + BRINE_COVERED;
    }
}

bool brine_state_grade(brine_state *state, brine_grading *grading, brine_error *error) {
    closure job = {state, grading};
    bool ok = (close_levels(&job) || brine_fail_memory(error)) &&
              brine_state_retile(state, &grading->wanted, error);
    if (ok) {
        brine_tiles held = state->tiles;
        held.first = 1;
        held.end = held.count;
        brine_each_tile(&held, cast_tile, &job);
    }
    brine_place_set_release(&job.solid);
    free(grading->wanted.items);
    free(grading->refined.items);
    grading->wanted = grading->refined = (brine_places){0};
    return ok;
}

/* ---- Junctions ---- */

static size_t first_in_parent(const brine_tiles *tiles, size_t tile) {
    return tiles->parents[tile] * (size_t)BRINE_CELLS +
           brine_octant_cell(brine_place_octant(tiles->places[tile]));
}

static void visit_face(const brine_tiles *tiles, size_t fine, size_t ghost,
                       brine_junction *junction, brine_junction_task *task, void *user) {
    size_t along = 64U >> 3 * junction->axis, a = 64U >> 3 * ((junction->axis + 1) % 3),
           b = 64U >> 3 * ((junction->axis + 2) % 3);
    size_t near = junction->side > 0, far = !near;
    size_t coarse = first_in_parent(tiles, ghost), covered = first_in_parent(tiles, fine);
    for (size_t i = 0; i < 16; i++) {
        size_t across = i / 4 * a + i % 4 * b;
        junction->coarse = coarse + 3 * far * along + across;
        junction->covered = covered + 3 * near * along + across;
        for (size_t k = 0; k < 4; k++) {
            size_t within = 2 * across + k / 2 * a + k % 2 * b;
            junction->fine[k] = fine * BRINE_CELLS + 7 * near * along + within;
            junction->ghosts[k] = ghost * BRINE_CELLS + 7 * far * along + within;
        }
        task(user, junction);
    }
}

void brine_each_junction(const brine_state *state, brine_junction_task *task, void *user) {
    const brine_tiles *tiles = &state->tiles;
    for (size_t ghost = 1; state->roles && ghost < tiles->count; ghost++) {
        for (int face = 0; brine_tile_is_ghost(state, ghost) && face < 6; face++) {
            brine_junction junction = {.level = brine_tile_level(tiles, ghost),
                                       .axis = face / 2,
                                       .side = face % 2 * 2 - 1};
            size_t fine = brine_tile_beside(tiles, ghost, junction.axis, -junction.side);
            if (fine && !brine_tile_is_ghost(state, fine) &&
                (brine_owns_cell(tiles, fine * BRINE_CELLS) ||
                 brine_owns_cell(tiles, ghost * BRINE_CELLS)))
                visit_face(tiles, fine, ghost, &junction, task, user);
        }
    }
}

/* ---- Outputs ---- */

/* It is interpolated from the tile's corners, each of which is 1 if a solid tile touches it. */
void brine_level_mask(const brine_state *state, size_t tile, float mask[BRINE_CELLS]) {
    if (!brine_tile_is_ghost(state, tile)) {
        brine_cells_fill(mask, 0, 1);
        return;
    }
    brine_cells_fill(mask, 0, -1);
    for (int corner = 0; corner < 8; corner++) {
        bool is_touched = false;
        for (int k = 0; k < 8; k++) {
            size_t other =
                state->tiles
                    .around[tile][9 * ((corner >> 2) + (k >> 2)) +
                                  3 * ((corner >> 1 & 1) + (k >> 1 & 1)) + (corner & 1) + (k & 1)];
            is_touched |= other && !brine_tile_is_ghost(state, other);
        }
        for (size_t i = 0; is_touched && i < BRINE_CELLS; i++) {
            float weight = 2;
            for (int axis = 0; axis < 3; axis++) {
                float share = ((float)brine_cell_place(i, axis) + 0.5F) / 8;
                weight *= corner >> (2 - axis) & 1 ? share : 1 - share;
            }
            mask[i] += weight;
        }
    }
    for (size_t i = 0; i < BRINE_CELLS; i++)
        mask[i] = fmaxf(mask[i], 0);
}
