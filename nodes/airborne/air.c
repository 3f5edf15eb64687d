/* Gravity, and the air's drag on drops. It is implicit on both sides: the drops in a cell and its
 * air close on one velocity. */
#include "nodes/airborne/airborne.h"

#include "engine/base/waves.h"

bool AIRBORNE(sample_air)(const brine_probe *probe, brine_triples velocity) {
    const airborne *self = (const airborne *)probe->solver;
    if (!brine_probe_coarsely(probe, AIRBORNE_WIND,
                              (float *const[]){velocity[0], velocity[1], velocity[2]}))
        return false;
    for (int axis = 0; airborne_moves_air(self) && axis < 3; axis++) {
        brine_star faces =
            brine_star_of(&self->solver.state.tiles, self->air.velocity[axis], probe->tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(velocity[axis] + i, vload(velocity[axis] + i) + vbetween(&faces, i, axis, 1));
    }
    return true;
}

/* These two give a drop's drag over Stokes's, 6 pi mu r w, where it slips through the air at w.
 *
 * The first is a sphere's (Clift and Gauvin, 1970), times a factor for the flattening of large
 * drops. We fitted that to the speeds of Gunn and Kinzer, 1949, and it ends near the drag of a
 * disc. */
BRINE_INLINE vfloat measured_drag(const airborne *self, vfloat radius, vfloat speed) {
    const air_parameters *air = &self->options->air;
    vfloat reynolds = (float)(2 / air->viscosity) * radius * speed, logarithm = vlog(reynolds);
    vfloat weber = vmin((float)(2 * air->density / (self->options->density * BRINE_CAPILLARITY)) *
                            radius * speed * speed,
                        vsplat(12));
    vfloat sphere = 1.0F + 0.15F * vexp(0.687F * logarithm) +
                    0.0175F * reynolds / (1.0F + 42500.0F * vexp(-1.16F * logarithm));
    return sphere * (1.0F + weber * (0.035F + 0.01F * weber));
}

/* Pahi's equation 14, with its limit on the slip. */
BRINE_INLINE vfloat artistic_drag(const air_parameters *air, vfloat radius, vfloat speed) {
    vfloat felt = vmin(speed, vsplat(AIRBORNE_FASTEST_SLIP));
    vfloat reynolds = (float)(2 / air->viscosity) * radius * felt;
    return (1.0F + vexp((float)(air->degree - 1) * vlog(reynolds)) / 24.0F) * felt / speed;
}

/* The share of its slip that a drop loses in a substep. */
BRINE_INLINE vfloat grip_of(const airborne *self, vfloat radius, vfloat speed) {
    const air_parameters *air = &self->options->air;
    speed = vmax(speed, vsplat(1e-9F));
    vfloat drag =
        isnan(air->degree) ? measured_drag(self, radius, speed) : artistic_drag(air, radius, speed);
    double stokes = 4.5 * air->drag_scale * air->viscosity * air->density / self->options->density;
    return 1.0F - 1.0F / (1.0F + (float)(stokes * self->solver.step) * drag / (radius * radius));
}

typedef struct dragging {
    const airborne *self;
    brine_probe probe;
    brine_perturbation_blocks gusts;
    float *grips; /* by particle, as is the next */
    uint16_t *cells;
    vquad pulls[BRINE_CELLS]; /* the drag on each cell: momentum and mass, over the air's mass */
} dragging;

/* Each drop pulls on one of the cells around it, at random, so that their edges do not show. */
static void add_pulls(dragging *job, size_t first, vvec3 slip, vfloat weight) {
    const brine_bucket *bucket = airborne_bucket(&job->probe);
    uint64_t seed = (uint64_t)job->self->solver.frame << 20 | (uint64_t)job->self->solver.substep;
    for (size_t lane = 0, i = first; lane < BRINE_LANES && i < bucket->count; lane++, i++) {
        uint64_t bits = brine_scramble(brine_particle_id(bucket, i) ^ seed);
        float at[3];
        for (size_t axis = 0; axis < 3; axis++, bits >>= 8)
            at[axis] = brine_column(bucket, axis)[i] + (float)(bits & 0xff) / 255 - 0.5F;
        job->cells[i] = (uint16_t)brine_nearest_cell(at[0], at[1], at[2]);
        job->pulls[job->cells[i]] +=
            weight[lane] * (vquad){slip.x[lane], slip.y[lane], slip.z[lane], 1};
    }
}

/* Applies gravity and drag to a run of drops, as if the air did not yield. */
static bool drag_run(dragging *job, size_t first) {
    const airborne *self = job->self;
    const brine_bucket *bucket = airborne_bucket(&job->probe);
    float *positions[3], *velocities[3], *gains[3];
    brine_samples samples;
    brine_triples wind;
    brine_samples_of_particles(&job->probe, first, bucket->count, &samples);
    if (!brine_probe_vectors(&job->probe, AIRBORNE_WIND, &samples, wind))
        return false;
    for (size_t axis = 0; axis < 3; axis++) {
        positions[axis] = brine_column(bucket, axis) + first;
        gains[axis] = brine_column(bucket, AIRBORNE_GAIN + axis) + first;
        velocities[axis] = brine_column(bucket, BRINE_VELOCITY + axis) + first;
    }
    float heaviness = (float)(airborne_volume(1 / self->solver.state.voxel) *
                              self->options->density / self->options->air.density);
    vvec3 fall = vvec3_scale(vvec3_splat(self->options->gravity), vsplat((float)self->solver.step));
    BRINE_EACH_VECTOR (i, samples.count) {
        vvec3 air = vvec3_add(vvec3_load((float *const[]){wind[0], wind[1], wind[2]}, i),
                              vperturbation(&job->gusts, vvec3_load(positions, i)));
        vvec3 slip = vvec3_subtract(vvec3_load(velocities, i), air);
        vfloat radius = vload(brine_column(bucket, AIRBORNE_RADIUS) + first + i);
        vfloat grip = grip_of(self, radius, vsqrt(vdot(slip, slip)));
        slip = vvec3_add(slip, fall);
        vvec3_store(gains, i, vvec3_fma(slip, -grip, fall));
        vvec3_store(velocities, i, vvec3_fma(slip, 1.0F - grip, air));
        vstore(job->grips + first + i, grip);
        if (airborne_moves_air(self))
            add_pulls(job, first + i, slip, grip * heaviness * radius * radius * radius);
    }
    return true;
}

static void let_air_yield(dragging *job) {
    const brine_bucket *bucket = airborne_bucket(&job->probe);
    for (size_t axis = 0; axis < 3; axis++) {
        float *push = brine_cells_of(job->self->air.push[axis], job->probe.tile);
        for (size_t cell = 0; cell < BRINE_CELLS; cell++)
            push[cell] = job->pulls[cell][axis] / (1 + job->pulls[cell][3]);
        for (size_t i = 0; i < bucket->count; i++) {
            brine_column(bucket, BRINE_VELOCITY + axis)[i] += job->grips[i] * push[job->cells[i]];
            brine_column(bucket, AIRBORNE_GAIN + axis)[i] += job->grips[i] * push[job->cells[i]];
        }
    }
}

static bool drag_tile(void *user, size_t tile, int worker, brine_error *error) {
    dragging job;
    job.self = user;
    job.probe = (brine_probe){user, tile, worker, error};
    size_t count = airborne_bucket(&job.probe)->count;
    for (int axis = 0; airborne_moves_air(job.self) && axis < 3; axis++)
        brine_cells_fill(job.self->air.push[axis], tile, 0);
    if (!count)
        return true;
    brine_perturbation_fill(&job.gusts, &job.self->air, airborne_moves_air(job.self), tile);
    memset(job.pulls, 0, sizeof job.pulls);
    job.grips = calloc(count + BRINE_LANES, sizeof *job.grips);
    job.cells = calloc(count, sizeof *job.cells);
    bool ok = job.grips && job.cells;
    if (!ok)
        brine_fail_memory(error);
    for (size_t first = 0; ok && first < count; first += BRINE_CELLS)
        ok = drag_run(&job, first);
    if (ok && airborne_moves_air(job.self))
        let_air_yield(&job);
    free(job.grips);
    free(job.cells);
    return ok;
}

BRINE_PHASE(airborne_drag) {
    return brine_try_tiles(&solver->state.tiles, drag_tile, solver, error);
}
