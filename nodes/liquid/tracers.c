/* The particles' attributes "age" and "vorticity", which the solver works out if no input has a
 * channel of that name. */
#include "nodes/liquid/liquid.h"

const brine_particle_attribute *LIQUID(tracer)(const liquid *self, const char *name) {
    const brine_state *state = &self->solver.state;
    for (size_t a = 1; a < state->attribute_count; a++) {
        const brine_node *source = brine_solver_node(&self->solver, LIQUID_ATTRIBUTES + a - 1);
        if (strcmp(state->attributes[a].name, name) == 0 && source->uniform &&
            brine_length(source->value) == 0)
            return &state->attributes[a];
    }
    return NULL;
}

typedef struct tracing {
    const liquid *self;
    const brine_particle_attribute *attribute;
} tracing;

static void age_tile(void *user, size_t tile) {
    const tracing *job = user;
    const brine_bucket *bucket = &job->self->solver.state.particles.buckets[tile];
    BRINE_EACH_VECTOR (i, bucket->count) {
        float *age = brine_column(bucket, job->attribute->column) + i;
        vstore(age, vload(age) + (float)job->self->solver.step);
    }
}

BRINE_PHASE(liquid_age_particles) {
    tracing job = {(liquid *)solver, LIQUID(tracer)((liquid *)solver, "age")};
    if (job.attribute)
        brine_each_tile(&solver->state.tiles, age_tile, &job);
    return true;
}

/* Of one component along another axis, over a voxel. */
BRINE_INLINE vfloat shear(const brine_block velocity[3], const vfloat at[3], int component,
                          int axis) {
    vfloat ends[2];
    for (int side = 0; side < 2; side++) {
        vfloat there[] = {at[0], at[1], at[2]};
        there[axis] += (float)side - 0.5F;
        ends[side] = vinterpolate(&velocity[component], there, (brine_site)component,
                                  (brine_margin){{2, 2, 2}});
    }
    return vknown_or(ends[1] - ends[0], vsplat(0));
}

/* As a number, it is the vector's length. */
static void measure_tile(void *user, size_t tile) {
    const tracing *job = user;
    const brine_bucket *bucket = &job->self->solver.state.particles.buckets[tile];
    brine_block velocity[3];
    for (int axis = 0; axis < 3 && bucket->count; axis++)
        brine_block_fill(&velocity[axis], liquid_tiles(job->self), job->self->velocity[axis], tile,
                         (brine_margin){{2, 2, 2}});
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], square = {0};
        vload_positions(bucket, i, at);
        for (int axis = 0; axis < 3; axis++) {
            int next = (axis + 1) % 3, last = (axis + 2) % 3;
            vfloat curl = (shear(velocity, at, last, next) - shear(velocity, at, next, last)) /
                          liquid_voxel(job->self, tile);
            square += curl * curl;
            if (job->attribute->components == 3)
                vstore(brine_column(bucket, job->attribute->column + (size_t)axis) + i, curl);
        }
        if (job->attribute->components == 1)
            vstore(brine_column(bucket, job->attribute->column) + i, vsqrt(square));
    }
}

BRINE_PHASE(liquid_measure_vorticity) {
    tracing job = {(liquid *)solver, LIQUID(tracer)((liquid *)solver, "vorticity")};
    if (job.attribute)
        brine_each_tile(&solver->state.tiles, measure_tile, &job);
    return true;
}
