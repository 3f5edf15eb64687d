/* Rigid bodies in the pressure solve (Batty, Bertails and Bridson, A Fast Variational Framework for
 * Accurate Solid-Fluid Coupling, 2007). J takes the cells' pressures to a body's force and torque,
 * and W is its mobility. The matrix gains J^T W J, which is applied without being formed.
 *
 * A face's closed share belongs half to the solid that is nearest to each of its cells. So each
 * body has a closed surface on the grid, and its rows of J sum to 0. */
#include "nodes/liquid/liquid.h"

#define OWNED 2.5F   /* voxels from a solid, within which cells have an owner */
#define PINCHED 0.7F /* the closed share of two opposite faces */
#define NEARBY 32    /* voxels from the tiles, within which a body's speed limits the substep */

typedef enum cell_kind {
    WET,   /* an unknown of the system */
    DRY,   /* open to the air */
    HIDDEN /* closed on all sides, or pinched between a body and another solid */
} cell_kind;

/* What one cell does to one body. */
typedef struct touch {
    size_t cell;
    uint32_t body;
    cell_kind kind;
    float openness; /* the mean of its face fractions */
    bool is_seam;   /* another solid is beside it */
    double arm[3];  /* m, from the body's centre */
    double row[6];  /* of J, in cells' faces */
    /* In cells: the water that the grid counts as part of the body, along each axis; that part of
     * it which is padding; and the water whose slip the body takes up in this substep. */
    float excess[3], padding, dragged;
    float slip[3];
    float swept; /* out of a hidden cell, by the collider or the wall beside it, in m/s */
} touch;

typedef BRINE_ARRAY(touch) touches;

typedef struct entry {
    size_t cell;
    uint32_t body;
    float row[6];
} entry;

struct liquid_bodies {
    liquid *self;
    brine_body *bodies;
    size_t count;
    double cell_mass;       /* kg. An impulse is this times J times the system's unknown */
    touches *by_tile;       /* until the system is built */
    BRINE_ARRAY(entry) wet; /* the rows of J */
    double (*sums)[6];      /* by body */
};

/* ---- Sampling ---- */

bool LIQUID(sample_owners)(const brine_probe *probe, const float *walls, const float *collider,
                           const float *bare) {
    const liquid *self = (const liquid *)probe->solver;
    float distances[BRINE_CELLS], owners[BRINE_CELLS];
    brine_sites near;
    brine_cells_fill(self->owner, probe->tile, 0);
    memcpy(brine_cells_of(self->bare, probe->tile), bare, sizeof distances);
    for (size_t i = 0; i < BRINE_CELLS; i++)
        distances[i] = walls[i] < collider[i] ? NAN : collider[i];
    if (!brine_list_sites(probe, BRINE_CENTRE, distances, (brine_interval){-INFINITY, OWNED},
                          &near))
        return true;
    if (!brine_probe_floats(probe, liquid_owner_input(self), &near.samples, owners))
        return false;
    for (size_t i = 0; i < near.samples.count; i++)
        brine_cells_of(self->owner, probe->tile)[near.cells[i]] = owners[i];
    return true;
}

void LIQUID(shelter_hulls)(const liquid *self, size_t tile) {
    const brine_solver *companion = liquid_last_companion(self);
    float *pull = brine_cells_of(self->sources.pull, tile);
    bool is_dry[BRINE_CELLS] = {0};
    if (brine_cells_exceed(self->sources.pull, tile, 0))
        companion->type->coupling.rigid->shelter(companion, tile, is_dry);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        if (!is_dry[i] || pull[i] == 0)
            continue;
        pull[i] = 0;
        brine_cells_of(self->surface, tile)[i] = LIQUID_FAR;
    }
}

/* ---- Finding what touches the bodies ---- */

/* A cell, and those beyond its faces: low x, high x, low y and so on. */
typedef struct stencil {
    size_t own, beside[6];
    float closed[6]; /* the share of each face that solids close */
    float openness;
    cell_kind kind;
} stencil;

static float share_inside(float distance) {
    return (float)brine_clamp(0.5 - distance, 0, 1);
}

static float on_face(const float *cells, const stencil *at, int face) {
    return 0.5F * (cells[at->own] + cells[at->beside[face]]);
}

/* False unless a body owns one of the cells, and all of them exist. */
static bool find_stencil(const liquid *self, size_t tile, size_t i, stencil *at) {
    at->own = tile * BRINE_CELLS + i;
    float owners = self->owner[at->own], openness = 0;
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, side = face % 2 * 2 - 1, stride = side * (64 >> 3 * axis);
        at->beside[face] =
            brine_cell_place(i, axis) == (side > 0 ? 7 : 0)
                ? brine_tile_beside(liquid_tiles(self), tile, axis, side) * BRINE_CELLS + i -
                      (size_t)(7 * stride)
                : at->own + (size_t)stride;
        owners += self->owner[at->beside[face]];
    }
    if (!(owners > 0))
        return false;
    for (int face = 0; face < 6; face++) {
        float open = self->face_fraction[face / 2][face % 2 ? at->beside[face] : at->own];
        openness += open;
        at->closed[face] = 1 - open;
        if (liquid_is(self, LIQUID_DRIVEN))
            at->closed[face] *= 1 - share_inside(on_face(self->sources.driven, at, face) -
                                                 on_face(self->clearance, at, face));
    }
    at->openness = openness / 6;
    at->kind = openness == 0 ? HIDDEN : self->surface[at->own] < 0 ? WET : DRY;
    return true;
}

/* Sets the linear part of the row. Returns the flux out of the cell that the assembly took from
 * the body's velocity as it was sampled. */
static float find_row(const liquid *self, const stencil *at, float owner, touch *found) {
    float flux = 0;
    found->is_seam = self->owner[at->own] != owner;
    for (int face = 0; face < 6; face++) {
        const size_t ends[] = {at->own, at->beside[face]};
        float half = (face % 2 ? 0.5F : -0.5F) * at->closed[face];
        found->is_seam |= self->owner[ends[1]] != owner;
        for (int end = 0; end < 2; end++) {
            if (self->owner[ends[end]] != owner)
                continue;
            found->row[face / 2] += half;
            flux += half * self->solid_velocity[face / 2][ends[end]];
        }
    }
    return flux;
}

/* The distance from a cell to a body's true surface, which another solid may be nearer than. */
static float bare_distance(const liquid *self, const stencil *at, float owner) {
    float nearest = INFINITY;
    if (self->owner[at->own] == owner)
        return self->bare[at->own];
    for (int face = 0; face < 6; face++)
        if (self->owner[at->beside[face]] == owner)
            nearest = fminf(nearest, self->bare[at->beside[face]] + 1);
    return nearest;
}

/* The body on the grid is not the true one: a level face closes all at once as it sinks, and thin
 * walls are padded. The difference is water, which the body must carry. */
static void find_excess(const liquid *self, const stencil *at, touch *found) {
    found->padding = share_inside(self->surface[at->own]) * self->padding[at->own] *
                     fmaxf(1 - fabsf(self->clearance[at->own]), 0);
    for (int axis = 0; axis < 3; axis++) {
        int face = 2 * axis;
        float beyond = at->closed[face] - share_inside(on_face(self->clearance, at, face));
        found->excess[axis] =
            found->padding + beyond * share_inside(on_face(self->surface, at, face));
    }
}

/* The same beside another solid, where the distances are partly that one's. The pressure at the
 * cell's centre is carried to the true surface. A hidden cell is deep, if seepage finds it wet at
 * all. */
static void find_seam_excess(const liquid *self, const stencil *at, float owner, touch *found) {
    double depth = found->kind == HIDDEN ? LIQUID_FAR : -self->surface[at->own];
    const double *gravity = self->options->gravity;
    double area = brine_length(found->row),
           upward = -brine_dot(found->row, gravity) / (area * brine_length(gravity) + 1e-300);
    double above =
        brine_max(depth, 0) - brine_max(depth - upward * bare_distance(self, at, owner), 0);
    for (int axis = 0; axis < 3; axis++)
        found->excess[axis] = (float)(area * upward * above);
}

/* The wall's stress, from viscosity and from the liquid's `friction`, by the flow a voxel away. */
static void find_drag(const liquid *self, const stencil *at, touch *found) {
    float clearance = self->clearance[at->own];
    double share = brine_max(1 - fabsf(clearance - 1), 0) * share_inside(self->surface[at->own]);
    double slip[3], voxel = self->options->voxel;
    if (share == 0 || !(liquid_is(self, LIQUID_VISCOUS) || self->options->friction > 0))
        return;
    for (int axis = 0; axis < 3; axis++)
        slip[axis] =
            0.5 * (self->before[axis][at->own] + self->before[axis][at->beside[2 * axis + 1]]) -
            self->solid_velocity[axis][at->own];
    if (isnan(brine_length(slip)))
        return;
    double rate = self->options->friction * brine_length(slip) / voxel;
    if (liquid_is(self, LIQUID_VISCOUS))
        rate +=
            brine_max(self->viscosity[at->own], 0) / (brine_max(clearance, 0.5) * voxel * voxel);
    found->dragged = (float)(share * rate * self->kick);
    for (int axis = 0; axis < 3; axis++)
        found->slip[axis] = (float)slip[axis];
}

static void find_arm(const liquid_bodies *job, size_t cell, size_t body, double arm[3]) {
    for (int axis = 0; axis < 3; axis++)
        arm[axis] = brine_state_coordinate(&job->self->solver.state, cell / BRINE_CELLS, axis,
                                           (double)brine_cell_place(cell, axis) + 0.5) -
                    job->bodies[body].centre[axis];
}

/* A gap of under a voxel would be a squeeze film of any stiffness, or a sealed pocket. */
static bool is_pinched(const stencil *at) {
    for (int face = 0; face < 6; face += 2)
        if (at->closed[face] > PINCHED && at->closed[face + 1] > PINCHED)
            return true;
    return false;
}

static float find_swept(const liquid *self, const stencil *at, const touch *found) {
    for (int k = 0; k < 7; k++) {
        size_t cell = k < 6 ? at->beside[k] : at->own;
        if (self->owner[cell] == 0)
            return (float)-brine_dot(found->row, (double[]){self->solid_velocity[0][cell],
                                                            self->solid_velocity[1][cell],
                                                            self->solid_velocity[2][cell]});
    }
    return 0;
}

static bool add_touch(const liquid_bodies *job, const stencil *at, float owner) {
    const liquid *self = job->self;
    touch found = {at->own, (uint32_t)owner - 1, at->kind, at->openness};
    float flux = find_row(self, at, owner, &found);
    if (found.is_seam && is_pinched(at)) {
        found.kind = HIDDEN;
        found.swept = find_swept(self, at, &found);
    }
    if (at->kind == WET)
        self->system.right[at->own] += flux + found.swept;
    if (self->owner[at->own] == owner)
        find_drag(self, at, &found);
    if (found.is_seam)
        find_seam_excess(self, at, owner, &found);
    else
        find_excess(self, at, &found);
    if (brine_length(found.row) == 0 && found.dragged == 0 && found.excess[0] == 0 &&
        found.excess[1] == 0 && found.excess[2] == 0)
        return true;
    find_arm(job, at->own, found.body, found.arm);
    brine_cross(found.arm, found.row, found.row + 3);
    return BRINE_PUSH(job->by_tile[at->own / BRINE_CELLS], found);
}

static bool is_near_bodies(const liquid *self, size_t tile) {
    bool is_near = brine_cells_exceed(self->owner, tile, 0);
    for (int face = 0; !is_near && face < 6; face++)
        is_near = brine_cells_exceed(
            self->owner, brine_tile_beside(liquid_tiles(self), tile, face / 2, face % 2 * 2 - 1),
            0);
    return is_near;
}

static bool touch_tile(void *user, size_t tile, int worker, brine_error *error) {
    const liquid_bodies *job = user;
    const liquid *self = job->self;
    if (!is_near_bodies(self, tile))
        return true;
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        stencil at;
        if (!(self->clearance[tile * BRINE_CELLS + i] < 2) || !find_stencil(self, tile, i, &at))
            continue;
        float owners[7] = {self->owner[at.own]};
        for (int face = 0; face < 6; face++)
            owners[face + 1] = self->owner[at.beside[face]];
        for (int k = 0; k < 7; k++) {
            bool is_new = owners[k] > 0;
            for (int earlier = 0; is_new && earlier < k; earlier++)
                is_new = owners[earlier] != owners[k];
            if (is_new && !add_touch(job, &at, owners[k]))
                return brine_fail_memory(error);
        }
    }
    return true;
}

#define EACH_TOUCH(each, job)                                                                      \
    for (size_t tile_ = liquid_tiles((job)->self)->first; tile_ < liquid_tiles((job)->self)->end;  \
         tile_++)                                                                                  \
        for (size_t i_ = 0; i_ < (job)->by_tile[tile_].count; i_++)                                \
            for (touch * (each) = &(job)->by_tile[tile_].items[i_]; (each); (each) = NULL)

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

static bool find_loads(const liquid_bodies *job) {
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

/* ---- The system ---- */

static bool list_rows(liquid_bodies *job) {
    EACH_TOUCH (each, job) {
        entry added = {each->cell, each->body};
        for (int k = 0; k < 6; k++)
            added.row[k] = (float)each->row[k];
        if (each->kind == WET && brine_dot6(each->row, each->row) > 0 &&
            !BRINE_PUSH(job->wet, added))
            return false;
    }
    return true;
}

/* Sets the sums to J times `input`. */
static void gather(const liquid_bodies *job, const float *input) {
    memset(job->sums, 0, job->count * sizeof *job->sums);
    for (const entry *each = job->wet.items; each < job->wet.items + job->wet.count; each++)
        for (int k = 0; k < 6; k++)
            job->sums[each->body][k] += (double)each->row[k] * input[each->cell];
    brine_all_reduce(liquid_tiles(job->self)->ranks, BRINE_SUM, *job->sums, 6 * job->count);
}

/* Adds `factor` times J^T times the sums to `output`. */
static void scatter(const liquid_bodies *job, float *output, double factor) {
    for (const entry *each = job->wet.items; each < job->wet.items + job->wet.count; each++) {
        double flux = 0;
        for (int k = 0; k < 6; k++)
            flux += each->row[k] * job->sums[each->body][k];
        output[each->cell] += (float)(factor * flux);
    }
}

static double add_term(void *user, const float *input, float *output, double factor) {
    const liquid_bodies *job = user;
    double dot = 0;
    gather(job, input);
    for (size_t i = 0; i < job->count; i++) {
        double change[6] = {0};
        if (job->bodies[i].radius == 0)
            continue;
        brine_add_product6(change, job->bodies[i].mobility, job->sums[i], job->cell_mass);
        dot += brine_dot6(change, job->sums[i]);
        memcpy(job->sums[i], change, sizeof change);
    }
    scatter(job, output, factor);
    return dot;
}

static void release(liquid_bodies *job) {
    for (size_t tile = 0; job->by_tile && tile < liquid_tiles(job->self)->count; tile++)
        free(job->by_tile[tile].items);
    free(job->by_tile);
    free(job->wet.items);
    free(job->sums);
    free(job);
}

liquid_bodies *LIQUID(couple_bodies)(liquid *self, bool corrects, brine_poisson *problem,
                                     brine_error *error) {
    brine_solver *companion = liquid_last_companion(self);
    const brine_rigid_coupling *coupling = companion->type->coupling.rigid;
    size_t count = 0;
    brine_body *bodies = coupling->bodies(companion, &count);
    liquid_bodies *job = calloc(1, sizeof *job);
    if (!job) {
        brine_fail_memory(error);
        return NULL;
    }
    *job = (liquid_bodies){self,
                           bodies,
                           count,
                           self->options->density * pow(self->options->voxel, 3),
                           calloc(liquid_tiles(self)->count + 1, sizeof(touches)),
                           .sums = calloc(count + 1, sizeof *job->sums)};
    if (!((job->by_tile && job->sums) || brine_fail_memory(error)) ||
        !brine_try_tiles(liquid_tiles(self), touch_tile, job, error) ||
        !((find_loads(job) && list_rows(job)) || brine_fail_memory(error)) ||
        (!corrects && !coupling->kick(companion, self->kick, error))) {
        release(job);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(job->sums[i], bodies[i].velocity, sizeof *job->sums);
    scatter(job, self->system.right, -1);
    problem->add_term = add_term;
    problem->user = job;
    return job;
}

/* ---- Afterwards ---- */

static void move_walls(void *user, size_t tile) {
    const liquid_bodies *job = user;
    const liquid *self = job->self;
    for (size_t cell = tile * BRINE_CELLS; cell < (tile + 1) * BRINE_CELLS; cell++) {
        if (!(self->owner[cell] > 0))
            continue;
        size_t body = (size_t)self->owner[cell] - 1;
        double arm[3], velocity[3];
        find_arm(job, cell, body, arm);
        brine_point_velocity(job->bodies[body].velocity, arm, velocity);
        for (int axis = 0; axis < 3; axis++)
            self->solid_velocity[axis][cell] = (float)velocity[axis];
    }
}

static double fastest_nearby(const liquid_bodies *job) {
    const brine_state *state = &job->self->solver.state;
    brine_box near = brine_state_box(state, brine_tiles_span(&state->tiles), NEARBY);
    double fastest = 0;
    for (const brine_body *body = job->bodies;
         state->tiles.count > 1 && body < job->bodies + job->count; body++) {
        bool is_near = body->radius > 0;
        double speed = 0;
        for (int axis = 0; axis < 3; axis++) {
            is_near &= body->centre[axis] + body->radius > near.low[axis] &&
                       body->centre[axis] - body->radius < near.high[axis];
            speed = brine_max(speed, fabs(body->velocity[axis]));
        }
        if (is_near)
            fastest = brine_max(fastest, speed + body->radius * brine_length(body->velocity + 3));
    }
    return brine_all_total(state->tiles.ranks, BRINE_MOST, fastest);
}

void LIQUID(push_bodies)(liquid_bodies *job) {
    liquid *self = job->self;
    double *speed = &self->solver.state.numbers[LIQUID_SOLID_SPEED];
    gather(job, self->unknown);
    for (size_t i = 0; i < job->count; i++)
        brine_add_product6(job->bodies[i].velocity, job->bodies[i].mobility, job->sums[i],
                           job->cell_mass);
    brine_each_tile(liquid_tiles(self), move_walls, job);
    brine_exchange_halos(liquid_tiles(self), self->solid_velocity, 3);
    *speed = brine_max(*speed, fastest_nearby(job));
    release(job);
}
