/* What the liquid does to rigid bodies besides the pressure of its open cells. */
#include "nodes/liquid/bodies.h"

/* Adds the impulse of the excess water's weight. */
static void add_weight(const liquid_bodies *job, const touch *each, double sum[6]) {
    double weight[3], lever[6];
    for (int axis = 0; axis < 3; axis++)
        weight[axis] = each->excess[axis] * job->self->options->gravity[axis];
    brine_lever(each->arm, weight, lever);
    brine_add6(sum, lever, job->cell_mass * job->self->kick);
}

/* ---- Seepage. No cell is open where a body touches another solid, so the pressure on its other
 * side would hold it there like a sucker. Instead the hidden faces get the mean head of the seam
 * around them, as far as they lie below that. ---- */

typedef struct seam {
    double wet, pressure, depth; /* the sum of its cells' shares; and sums by those, in Pa */
} seam;

typedef struct hidden {
    double row[6];     /* the sum of the rows */
    double impulse[6]; /* of the part of the pressure that comes of their depth */
    double swept;
    double dry; /* the share of the seam that the water has yet to reach */
} hidden;

/* In Pa of still water, from the body's centre. */
static double depth_of(const liquid *self, const touch *each) {
    return self->options->density * brine_dot(self->options->gravity, each->arm);
}

/* How much a cell counts for in a seam. Water cannot seep fast through a sliver. */
static double seam_share(const touch *each, cell_kind kind) {
    return each->is_seam && each->kind == kind && brine_length(each->row) > 0
               ? each->openness * each->openness
               : 0;
}

static void measure_seams(const liquid_bodies *job, seam *seams, hidden *hiddens) {
    const liquid *self = job->self;
    brine_communicator *ranks = liquid_tiles(self)->ranks;
    EACH_TOUCH (each, job) {
        seam *sum = &seams[each->body];
        double share = seam_share(each, WET);
        *sum = (seam){sum->wet + share, sum->pressure + share * self->pressure[each->cell],
                      sum->depth + share * depth_of(self, each)};
    }
    brine_all_reduce(ranks, BRINE_SUM, (double *)seams,
                     job->count * sizeof *seams / sizeof(double));
    EACH_TOUCH (each, job) {
        const seam *own = &seams[each->body];
        hidden *sum = &hiddens[each->body];
        if (!(own->pressure - own->depth + own->wet * depth_of(self, each) > 0))
            continue;
        sum->dry += seam_share(each, DRY);
        if (!each->is_seam || each->kind != HIDDEN)
            continue;
        brine_add6(sum->row, each->row, 1);
        sum->swept += each->swept;
        brine_add6(sum->impulse, each->row,
                   (depth_of(self, each) - own->depth / own->wet) * self->kick *
                       pow(self->options->voxel, 2));
        add_weight(job, each, sum->impulse);
    }
    brine_all_reduce(ranks, BRINE_SUM, (double *)hiddens,
                     job->count * sizeof *hiddens / sizeof(double));
}

/* Changes the seams' rows, and adds the rest of the impulses to the sums. */
static bool seep(const liquid_bodies *job) {
    seam *seams = calloc(job->count + 1, sizeof *seams);
    hidden *hiddens = calloc(job->count + 1, sizeof *hiddens);
    bool ok = seams && hiddens;
    if (ok) {
        measure_seams(job, seams, hiddens);
        EACH_TOUCH (each, job) {
            if (seam_share(each, WET) == 0)
                continue;
            const hidden *own = &hiddens[each->body];
            double share = seam_share(each, WET) / (seams[each->body].wet + own->dry);
            brine_add6(each->row, own->row, share);
            job->self->system.right[each->cell] -= (float)(share * own->swept);
        }
    }
    for (size_t i = 0; ok && i < job->count; i++)
        if (seams[i].wet > 0)
            brine_add6(job->sums[i], hiddens[i].impulse,
                       seams[i].wet / (seams[i].wet + hiddens[i].dry));
    free(seams);
    free(hiddens);
    return ok;
}

/* ---- Loads besides the pressure ---- */

typedef struct wetting {
    brine_load load;
    double wetted[6][6];
    double weight[6];    /* the impulse of the excess water */
    double still[6];     /* that of the pressure, if the water were still and deep */
    double open[3], dry; /* the sum of the wet rows; and the area in the air */
} wetting;

static void add_wetting(const liquid_bodies *job, const touch *each, wetting *sum) {
    const liquid *self = job->self;
    double area = brine_length(each->row), tied = each->padding + each->dragged, slip[3];
    if (each->kind == HIDDEN && each->is_seam)
        return;
    add_weight(job, each, sum->weight);
    for (int axis = 0; axis < 3; axis++)
        slip[axis] = each->dragged > 0 ? each->slip[axis] * each->dragged / tied : 0;
    if (tied > 0)
        brine_load_tie(&sum->load, each->arm, job->cell_mass * tied, slip);
    sum->dry += each->kind == DRY ? area : 0;
    if (each->kind != WET || area == 0)
        return;
    brine_add_square6(sum->wetted, each->row, pow(self->options->voxel, 2) / area);
    brine_add6(sum->still, each->row,
               depth_of(self, each) * self->kick * pow(self->options->voxel, 2));
    for (int axis = 0; axis < 3; axis++)
        sum->open[axis] += each->row[axis];
}

/* A body that is all under water is given Archimedes's lift in place of the grid's. */
static void set_load(const liquid *self, const wetting *sum, brine_body *body) {
    double lift[3];
    memcpy(body->wetted, sum->wetted, sizeof sum->wetted);
    body->load = sum->load;
    if (sum->dry > 0 || sum->wetted[0][0] == 0 || brine_length(sum->open) > 0.01) {
        brine_add6(body->load.impulse, sum->weight, 1);
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        lift[axis] =
            -self->options->density * body->volume * self->options->gravity[axis] * self->kick;
    brine_load_push(&body->load, body->lift_arm, lift);
    brine_add6(body->load.impulse, sum->still, -1);
}

bool liquid_load_bodies(const liquid_bodies *job) {
    wetting *sums = calloc(job->count + 1, sizeof *sums);
    if (!sums || !seep(job)) {
        free(sums);
        return false;
    }
    EACH_TOUCH (each, job)
        add_wetting(job, each, &sums[each->body]);
    brine_all_reduce(liquid_tiles(job->self)->ranks, BRINE_SUM, (double *)sums,
                     job->count * sizeof *sums / sizeof(double));
    for (size_t i = 0; i < job->count; i++) {
        brine_add6(sums[i].weight, job->sums[i], 1);
        set_load(job->self, &sums[i], &job->bodies[i]);
    }
    free(sums);
    return true;
}
