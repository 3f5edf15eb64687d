/* The sea, as the rim needs it: a depth and a flux for each cell. They are sampled once, for the
 * frame's end. The first frame's water comes from the same. */
#include "nodes/shore/breakers.h"
#include "nodes/shore/patches.h"

/* A linear wave moves with its mean over the depth at this share of the depth, within 1% up to
 * kh = 2. */
#define MEAN_FLOW_DEPTH 0.4F
#define HIGHEST_WAVES 0.15F /* their RMS height over the depth, beyond which they have broken */

/* The phase speed, by Guo's (2002) explicit form of the dispersion relation. */
BRINE_INLINE vfloat phase_speed(float frequency, vfloat depth) {
    vfloat deep = depth * (frequency * frequency / shore_gravity);
    vfloat power = vexp(1.25F * vlog(deep));
    vfloat share = vselect(power < 0.01F, power, 1.0F - vexp(-power));
    return shore_gravity / frequency * vexp(0.4F * vlog(share));
}

/* Turns the velocity of the sea's waves into the flux that brings them in at their own height. That
 * is the depth, if the sea has this one. But a deep ocean's waves are too fast and too long for a
 * shallow rim, and carry too little water near their surface. */
BRINE_INLINE vfloat flux_per_velocity(const shore *self, vfloat depth) {
    float frequency = (float)shore_number(self, SHORE_FREQUENCY),
          speed = (float)shore_number(self, SHORE_PHASE_SPEED);
    if (speed == 0)
        return depth;
    float deepness = fminf(frequency * speed / shore_gravity, 0.999F); /* the sea's own tanh kh */
    vfloat growth =
        vexp(vmin(MEAN_FLOW_DEPTH * frequency / speed * depth, vsplat(atanhf(deepness))));
    vfloat velocity =
        0.5F * shore_gravity / speed * ((1 - deepness) * growth + (1 + deepness) / growth);
    vfloat local = phase_speed(frequency, vmax(depth, vsplat(SHORE_DRY)));
    return 2.0F * speed * local / (velocity * (speed + local));
}

/* Where the sea's waves leave at another speed than the rim's own, sending them would make an echo.
 * So they fade gently, from the region's middle to the rim that they head for. */
BRINE_INLINE vfloat sent_share(const shore *self, size_t cell, int way) {
    float frequency = (float)shore_number(self, SHORE_FREQUENCY),
          speed = (float)shore_number(self, SHORE_PHASE_SPEED);
    if (speed == 0)
        return vsplat(1);
    vfloat local = phase_speed(frequency, vmax(vload(self->sea.still + cell), vsplat(SHORE_DRY)));
    float heading = (float)shore_number(self, SHORE_HEADING + way);
    vfloat lee = fminf(4 * fabsf(heading), 1) *
                 vclamp(vflip(vload(self->rim.place[way] + cell), vsplat(heading)), 0, 1);
    return 1.0F - lee * vclamp(20.0F * vabs(local / speed - 1.0F) - 0.5F, 0, 1);
}

BRINE_INLINE vfloat unbroken_share(const shore *self, vfloat depth) {
    return vmin(depth * (HIGHEST_WAVES / fmaxf((float)shore_number(self, SHORE_LONG_WAVES), 1e-9F)),
                vsplat(1));
}

static void add_breaker(const shore *self, size_t tile, const shore_wave *wave) {
    double time = brine_solver_frame_end(&self->solver) - wave->time;
    float along[BRINE_CELLS];
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        double x = brine_sheet_coordinate(&self->solver.state, tile, i, 0) - wave->entry[0],
               z = brine_sheet_coordinate(&self->solver.state, tile, i, 1) - wave->entry[1];
        along[i] = (float)(x * wave->heading[0] + z * wave->heading[1]);
    }
    /* It is sent in only where the water is deep enough for it to keep about its speed, and not far
     * beyond its place. */
    float deep = (float)(wave->speed * wave->speed / BRINE_GRAVITY);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        shore_pulse pulse = shore_pulse_at((float)wave->frequency *
                                           ((float)time - vload(along + i) / (float)wave->speed));
        vfloat share =

            vclamp(4.0F * vload(self->sea.still + cell) / deep - 2.5F, 0, 1) *
            vclamp(3.0F - vload(along + i) * (float)(2 / wave->run), 0, 1);
        vfloat height = share * (float)wave->amplitude * pulse.height,
               kept = 1.0F - share * pulse.window;
        vstore(self->sea.waves + cell, kept * vload(self->sea.waves + cell) + height);
        BRINE_EACH_WAY (way)
            vstore(self->sea.flux[way] + cell,
                   kept * vload(self->sea.flux[way] + cell) +
                       height * (float)(wave->speed * wave->heading[way]));
    }
}

/* Leaves only the waves' part in the flux. */
static bool sample_waves(const brine_probe *probe, const brine_samples *still,
                         brine_triples current) {
    const shore *self = (const shore *)probe->solver;
    brine_samples samples;
    brine_triples velocity;
    float heights[BRINE_CELLS];
    double turns = (brine_solver_frame_end(probe->solver) - shore_number(self, SHORE_CALM_UNTIL)) *
                   shore_number(self, SHORE_FREQUENCY) / (2 * BRINE_PI);
    vfloat risen = vdual_smoothstep(vdual_constant(vsplat((float)brine_min(turns, 1)))).value;
    brine_sheet_samples(probe, 0, shore_number(self, SHORE_WIDTH), &samples);
    if (!shore_probe_sea(probe, &samples))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        heights[i] = (float)(samples.at[1][i] - still->at[1][i]);
        samples.at[1][i] =
            still->at[1][i] - MEAN_FLOW_DEPTH * brine_cells_of(self->sea.still, probe->tile)[i];
    }
    if (!brine_probe_vectors(probe, SHORE_SEA_VELOCITY, &samples, velocity))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vfloat depth = vload(self->sea.still + cell), share = risen * unbroken_share(self, depth);
        vfloat gain = share * flux_per_velocity(self, depth);
        BRINE_EACH_WAY (way)
            vstore(self->sea.flux[way] + cell,
                   gain * (self->solver.substep ? sent_share(self, cell, way) : vsplat(1)) *
                       (vload(velocity[way ? 2 : 0] + i) - vload(current[way ? 2 : 0] + i)));
        vstore(self->sea.waves + cell, share * vload(heights + i));
    }
    return true;
}

static void clear_tile(const shore *self, size_t tile) {
    float *const grids[] = {self->sea.still,          self->sea.waves,   self->sea.steady_flux[0],
                            self->sea.steady_flux[1], self->sea.flux[0], self->sea.flux[1]};
    for (size_t i = 0; i < BRINE_COUNT_OF(grids); i++)
        brine_cells_fill(grids[i], tile, 0);
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const shore *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    brine_samples still;
    brine_triples current;
    clear_tile(self, tile);
    if (!brine_has_features(&self->solver, SHORE_HAS_SEA) ||
        (self->solver.substep && !shore_is_rim(self, tile)))
        return true;
    brine_sheet_samples(&probe, 0, SHORE_STILL_WIDTH, &still);
    if (!shore_probe_sea(&probe, &still))
        return false;
    float *depths = brine_cells_of(self->sea.still, tile);
    for (size_t i = 0; i < BRINE_CELLS; i++)
        depths[i] = fmaxf(shore_rounded(still.at[1][i]) - brine_cells_of(self->bed, tile)[i], 0);
    if (!brine_cells_exceed(self->sea.still, tile, 0))
        return true;
    if (!brine_probe_vectors(&probe, SHORE_SEA_VELOCITY, &still, current) ||
        !sample_waves(&probe, &still, current))
        return false;
    for (size_t i = 0; i < self->options->breakers.count; i++)
        add_breaker(self, tile, &self->waves[i]);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        BRINE_EACH_WAY (way) {
            vfloat steady = vload(depths + i) * vload(current[way ? 2 : 0] + i);
            vstore(self->sea.steady_flux[way] + cell, steady);
            vstore(self->sea.flux[way] + cell, vload(self->sea.flux[way] + cell) + steady);
        }
    }
    return true;
}

BRINE_PHASE(shore_sample_sea) {
    double end = brine_solver_frame_end(solver);
    if (solver->substep > 1)
        return true;
    if (!brine_solver_open_at(solver, SHORE_SEA, end, error) ||
        !brine_solver_open_at(solver, SHORE_SEA_VELOCITY, end, error) ||
        (solver->substep && solver->features & SHORE_HAS_SEA &&
         !shore_follow_sea((shore *)solver, error)) ||
        !brine_try_tiles(&solver->state.tiles, sample_tile, solver, error))
        return false;
    brine_solver_exchange(solver, "sea");
    return true;
}

/* ---- From the centres to the faces ---- */

typedef struct sea_patches {
    brine_patch patches[5];
    const float *still, *steady_flux[2], *flux[2];
} sea_patches;

static void fill_patches(sea_patches *sea, const shore *self, size_t tile) {
    const brine_tiles *tiles = shore_tiles(self);
    sea->still = brine_patch_fill(&sea->patches[4], tiles, self->sea.still, tile);
    for (int way = 0; way < 2; way++) {
        sea->steady_flux[way] =
            brine_patch_fill(&sea->patches[way], tiles, self->sea.steady_flux[way], tile);
        sea->flux[way] = brine_patch_fill(&sea->patches[2 + way], tiles, self->sea.flux[way], tile);
    }
}

/* No flux goes into a cell that the sea leaves dry. */
BRINE_INLINE vfloat on_face(const sea_patches *sea, const float *centres, ptrdiff_t at, int way) {
    ptrdiff_t below = at - brine_patch_step(way);
    return vwhere(vmin(vload(sea->still + below), vload(sea->still + at)) > 0,
                  0.5F * (vload(centres + below) + vload(centres + at)));
}

/* A tide adds to the surplus at once. Whatever else has escaped the accounts comes in far more
 * slowly than a wave, since the rim's waves need not be quite the sea's. */
static void aim_tile(void *user, size_t tile) {
    const shore *self = user;
    if (!brine_has_features(&self->solver, SHORE_HAS_SEA) || !shore_is_rim(self, tile))
        return;
    double left = brine_solver_frame_end(&self->solver) - self->solver.time + self->solver.step;
    double deepest = brine_max(shore_number(self, SHORE_DEEPEST), self->options->cell);
    float per_frame = (float)(1 / left), slowly = (float)(0.03 * sqrt(BRINE_GRAVITY / deepest));
    sea_patches sea;
    fill_patches(&sea, self, tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat before = vload(self->rim.still + cell), still = vload(self->sea.still + cell);
        vfloat missed = vload(self->depth + cell) - before - vload(self->sea.waves + cell);
        vfloat drift = (before - still) * per_frame;
        BRINE_EACH_WAY (way) {
            ptrdiff_t face = (ptrdiff_t)at;
            missed -= vload(self->rim.surplus[way] + cell);
            drift -= (on_face(&sea, sea.steady_flux[way], face + brine_patch_step(way), way) -
                      on_face(&sea, sea.steady_flux[way], face, way)) /
                     (float)self->options->cell;
            vstore(self->rim.flux_rate[way] + cell,
                   (on_face(&sea, sea.flux[way], face, way) - vload(self->rim.flux[way] + cell)) *
                       per_frame);
        }
        vstore(self->rim.drift + cell, drift + missed * slowly);
        vstore(self->rim.still + cell, still);
    }
}

BRINE_PHASE(shore_aim_rim) {
    if (solver->substep > 1)
        return true;
    brine_each_tile(&solver->state.tiles, aim_tile, solver);
    brine_solver_exchange(solver, "rim.flux_rate");
    return true;
}

/* ---- The first frame. `next` holds its velocity at the centres meanwhile. ---- */

static bool fill_from_initial(const brine_probe *probe) {
    const shore *self = (const shore *)probe->solver;
    float *depth = brine_cells_of(self->depth, probe->tile);
    brine_samples samples;
    brine_triples velocity;
    brine_sheet_samples(probe, 0, self->options->cell, &samples);
    if (!brine_probe_ground(probe, SHORE_INITIAL, shore_heights(self), &samples))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        float bed = brine_cells_of(self->bed, probe->tile)[i];
        depth[i] = fmaxf(shore_rounded(samples.at[1][i]) - bed, 0);
        samples.at[1][i] = bed + (1 - MEAN_FLOW_DEPTH) * depth[i];
    }
    if (!brine_probe_vectors(probe, SHORE_INITIAL_VELOCITY, &samples, velocity))
        return false;
    for (int way = 0; way < 2; way++)
        memcpy(brine_cells_of(self->next[way], probe->tile), velocity[way ? 2 : 0],
               sizeof *velocity);
    return true;
}

static bool fill_tile(void *user, size_t tile, int worker, brine_error *error) {
    const shore *self = user;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat depth =
            vmax(vload(self->sea.still + cell) + vload(self->sea.waves + cell), vsplat(0));
        vstore(self->depth + cell, depth);
        BRINE_EACH_WAY (way)
            vstore(self->next[way] + cell,
                   vload(self->sea.flux[way] + cell) /
                       vmax(vmax(depth, 0.5F * vload(self->sea.still + cell)), vsplat(SHORE_DRY)));
    }
    if (brine_solver_has(&self->solver, SHORE_INITIAL) &&
        !fill_from_initial(&(brine_probe){&self->solver, tile, worker, error}))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat depth = vload(self->depth + cell), still = vload(self->sea.still + cell);
        if (brine_has_features(&self->solver, SHORE_EMITS))
            depth = vmax(vload(self->emitter.level + cell) - vload(self->bed + cell), depth);
        if (self->options->walls)
            depth *= vload(self->rim.mask + cell);
        vfloat surplus =
            (depth - still - vload(self->sea.waves + cell)) *
            vinverse(vload(self->rim.damping[0] + cell) + vload(self->rim.damping[1] + cell));
        BRINE_EACH_WAY (way)
            vstore(self->rim.surplus[way] + cell, surplus * vload(self->rim.damping[way] + cell));
        vstore(self->depth + cell, depth);
        vstore(self->rim.still + cell, still);
        vstore(self->wetness + cell, shore_cover(self, depth));
    }
    return true;
}

static void set_tile_flowing(void *user, size_t tile) {
    const shore *self = user;
    const brine_tiles *tiles = shore_tiles(self);
    brine_patch patches[2];
    const float *depth = brine_patch_fill(&patches[0], tiles, self->depth, tile);
    bool is_rim = shore_is_rim(self, tile);
    sea_patches sea;
    fill_patches(&sea, self, tile);
    for (int way = 0; way < 2; way++) {
        const float *centres = brine_patch_fill(&patches[1], tiles, self->next[way], tile);
        BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
            ptrdiff_t below = (ptrdiff_t)at - brine_patch_step(way);
            vfloat least = vmin(vload(depth + below), vload(depth + at));
            vfloat velocity =
                vwhere(least > 0, 0.5F * (vload(centres + below) + vload(centres + at)));
            vstore(self->velocity[way] + cell, velocity);
            vstore(self->flux[way] + cell, velocity * least);
            if (is_rim)
                vstore(self->rim.flux[way] + cell,
                       on_face(&sea, sea.flux[way], (ptrdiff_t)at, way));
        }
    }
}

BRINE_PHASE(shore_fill) {
    if (!brine_try_tiles(&solver->state.tiles, fill_tile, solver, error))
        return false;
    brine_solver_exchange(solver, "depth next");
    brine_each_tile(&solver->state.tiles, set_tile_flowing, solver);
    return true;
}
