/* The pressure's terms where two levels meet; see brine_linear.h. A fine cell's centre is 1.5
 * voxels from the coarse one's across the junction, and half a voxel to the side along each other
 * axis.
 *
 * Those offsets cancel among four wet and open faces. Where the surface or a solid leaves fewer,
 * the hydrostatic difference over the offsets is taken out, so that a pool at rest stays so. */
#include "nodes/liquid/junctions.h"

#define SPAN 1.5F

/* ---- The coarse face is the mean of the fine ones ---- */

static void restrict_opening(void *user, const brine_junction *junction) {
    float *open = ((const liquid *)user)->face_fraction[junction->axis], sum = 0;
    for (int k = 0; k < 4; k++)
        sum += open[brine_fine_face(junction, k)];
    open[brine_coarse_face(junction)] = sum / 4;
}

void liquid_open_junctions(liquid *self) {
    brine_solver_exchange(&self->solver, "face_fraction");
    brine_each_junction(&self->solver.state, restrict_opening, self);
}

/* A fine face that has no velocity takes that of the coarse one. */
static void restrict_flux(void *user, const brine_junction *junction) {
    const liquid *self = user;
    float *velocity = self->velocity[junction->axis],
          *coarse = velocity + brine_coarse_face(junction);
    float flux = 0, area = 0;
    for (int k = 0; k < 4; k++) {
        size_t face = brine_fine_face(junction, k);
        if (isnan(velocity[face]))
            velocity[face] = *coarse;
        if (isnan(velocity[face]))
            continue;
        flux += self->face_fraction[junction->axis][face] * velocity[face];
        area += self->face_fraction[junction->axis][face];
    }
    if (area > 0)
        *coarse = flux / area;
}

void liquid_match_fluxes(liquid *self) {
    brine_each_junction(&self->solver.state, restrict_flux, self);
    brine_exchange_halos(liquid_tiles(self), self->velocity, 3);
}

/* ---- The gradients ---- */

/* One of the four fine faces, with pressures in the unknown's units. */
typedef struct face {
    float coupling;
    bool is_wet;    /* its fine cell */
    float wet;      /* the liquid fraction of the way, if the surface lies between the centres */
    float pressure; /* at that surface */
    float head;     /* the hydrostatic rise over the offset, toward the coarse centre */
} face;

typedef struct faces {
    face each[4];
    bool is_wet, shares_gradient; /* the coarse cell; and its wet faces */
    float coupling, head; /* the sum and the mean, over the faces that are wet on both sides */
} faces;

static faces faces_of(const liquid_junctions *job, const brine_junction *junction) {
    const liquid *self = job->self;
    const double *gravity = self->options->gravity;
    float size = (float)(1 << junction->level), coarse = 2 * self->surface[junction->coarse];
    double weight = job->corrects ? 0 : self->kick * size / 2;
    faces all = {.is_wet = coarse < 0};
    float couplings[4] = {0};
    for (int k = 0; k < 4; k++) {
        float fine = self->surface[junction->fine[k]];
        face *own = &all.each[k];
        *own = (face){
            size / SPAN * self->face_fraction[junction->axis][brine_fine_face(junction, k)],
            fine < 0,
            .head = (float)(weight * ((k / 2 ? -1 : 1) * gravity[(junction->axis + 1) % 3] +
                                      (k % 2 ? -1 : 1) * gravity[(junction->axis + 2) % 3]))};
        if (own->is_wet != all.is_wet) {
            float depth = fmaxf(-fminf(fine, coarse), LIQUID_LEAST_WET);
            own->wet = fmaxf(depth / (depth + fmaxf(fine, coarse)), LIQUID_LEAST_WET);
            own->pressure = job->has_jump ? self->jump[junction->fine[k]] : 0;
        } else if (own->is_wet) {
            all.coupling += couplings[k] = own->coupling;
            all.head += own->coupling * own->head;
        }
    }
    all.head = all.coupling > 0 ? all.head / all.coupling : 0;
    all.shares_gradient = brine_shares_gradient(couplings);
    return all;
}

static void assemble(void *user, const brine_junction *junction) {
    const liquid_junctions *job = user;
    const brine_poisson_arrays *system = &job->self->system;
    faces all = faces_of(job, junction);
    for (int k = 0; k < 4; k++) {
        const face *own = &all.each[k];
        float head = own->is_wet && all.is_wet && all.shares_gradient ? all.head : own->head;
        if (own->is_wet)
            system->right[junction->fine[k]] -= own->coupling * head;
        if (all.is_wet)
            system->right[junction->coarse] += own->coupling * head;
        if (own->is_wet && all.is_wet)
            system->coupling[junction->axis][brine_fine_face(junction, k)] = own->coupling;
        if (own->is_wet == all.is_wet)
            continue;
        size_t cell = own->is_wet ? junction->fine[k] : junction->coarse;
        system->anchor[cell] += own->coupling / own->wet;
        system->right[cell] += own->coupling / own->wet * own->pressure;
    }
}

void liquid_assemble_junctions(liquid_junctions job) {
    brine_each_junction(&job.self->solver.state, assemble, &job);
}

static void update(void *user, const brine_junction *junction) {
    const liquid_junctions *job = user;
    liquid *self = job->self;
    faces all = faces_of(job, junction);
    float coarse = self->unknown[junction->coarse], shared = -all.head;
    for (int k = 0; all.coupling > 0 && k < 4; k++)
        if (all.each[k].is_wet && all.each[k].coupling > 0)
            shared +=
                all.each[k].coupling / all.coupling * (coarse - self->unknown[junction->fine[k]]);
    for (int k = 0; k < 4; k++) {
        const face *own = &all.each[k];
        if (own->coupling == 0 || !(own->is_wet || all.is_wet))
            continue;
        float fine = self->unknown[junction->fine[k]];
        float rise = !all.is_wet           ? (own->pressure - fine) / own->wet - own->head
                     : !own->is_wet        ? (coarse - own->pressure) / own->wet - own->head
                     : all.shares_gradient ? shared
                                           : coarse - fine - own->head;
        self->velocity[junction->axis][brine_fine_face(junction, k)] -=
            (float)junction->side * rise / (SPAN * (float)(1 << junction->level));
    }
    restrict_flux(self, junction);
}

void liquid_update_junctions(liquid_junctions job) {
    brine_each_junction(&job.self->solver.state, update, &job);
}
