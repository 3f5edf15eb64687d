/* Where a shape keeps water out, as it was modelled: inside it if it is sealed, and in an open hull
 * up to the lowest hole. Water is let in from all around a lattice, first only sideways and upward.
 */
#include "nodes/bodies/bodies.h"

#define LEAST_CUTS 16 /* along the longest side */
#define MOST_CUTS 96

enum {
    SEALED,
    HELD, /* water could only fall into it */
    WET,
    SOLID
};

typedef struct flood {
    body_hold *hold;
    size_t count, strides[3];
    float *distances;
    uint32_t *queue;
    int up;
} flood;

static size_t index_along(const flood *job, size_t node, int axis) {
    return node / job->strides[axis] % job->hold->counts[axis];
}

static void place_of(const flood *job, size_t node, double at[3]) {
    for (int c = 0; c < 3; c++)
        at[c] = job->hold->origin[c] + job->hold->spacing * (double)index_along(job, node, c);
}

static bool measure(const body_survey *survey, const flood *job) {
    brine_samples samples = {0};
    brine_contact contact;
    for (size_t first = 0; first < job->count; first += samples.count) {
        samples.count = job->count - first < BRINE_CELLS ? job->count - first : BRINE_CELLS;
        for (size_t i = 0; i < samples.count; i++) {
            double at[3];
            place_of(job, first + i, at);
            for (int c = 0; c < 3; c++)
                samples.at[c][i] = at[c];
        }
        if (!brine_probe_contact(&survey->probe, survey->input, &samples, &contact))
            return false;
        for (size_t i = 0; i < samples.count; i++) {
            job->distances[first + i] = contact.distance[i];
            job->hold->marks[first + i] = contact.distance[i] < 0 ? SOLID : SEALED;
        }
    }
    return true;
}

/* Marks what is SEALED and has a way to a node that is marked already. No wall lies between two
 * nodes whose distances add up to more than their spacing. Water always runs down into the layer
 * that lies on a deck. */
static void let_in(const flood *job, uint8_t mark) {
    uint8_t *marks = job->hold->marks;
    size_t count = 0;
    for (size_t node = 0; node < job->count; node++)
        if (marks[node] == WET)
            job->queue[count++] = (uint32_t)node;
    while (count) {
        size_t node = job->queue[--count];
        for (int face = 0; face < 6; face++) {
            int axis = face / 2, side = face % 2 * 2 - 1;
            size_t next = side > 0 ? node + job->strides[axis] : node - job->strides[axis];
            if (index_along(job, node, axis) == (side > 0 ? job->hold->counts[axis] - 1 : 0) ||
                marks[next] != SEALED ||
                job->distances[node] + job->distances[next] < 1.001 * job->hold->spacing)
                continue;
            bool falls = mark == WET && side * (axis + 1) == -job->up;
            if (falls && job->distances[next] > 0.6 * job->hold->spacing)
                continue;
            marks[next] = mark;
            if (!falls)
                job->queue[count++] = (uint32_t)next;
        }
    }
}

static bool bin_air(const body_survey *survey, const flood *job) {
    double side = job->hold->spacing, at[3], volume = 0;
    for (size_t node = 0; node < job->count; node++)
        volume += job->hold->marks[node] <= HELD ? pow(side, 3) : 0;
    for (size_t node = 0; volume > 0.05 * survey->shape->volume && node < job->count; node++) {
        place_of(job, node, at);
        survey->shape->is_open |= job->hold->marks[node] == HELD;
        if (job->hold->marks[node] <= HELD)
            body_bin(survey, job->hold->marks[node] == HELD ? BODY_HOLD_AIR : BODY_BULK, at, side,
                     pow(side, 3));
    }
    return volume > 0.05 * survey->shape->volume;
}

bool body_find_hold(body_survey *survey) {
    body_hold *hold = &survey->shape->hold;
    const brine_box *box = &survey->shape->box;
    flood job = {hold, 1, .up = survey->up};
    hold->spacing =
        brine_clamp(survey->voxel / 2, survey->longest / MOST_CUTS, survey->longest / LEAST_CUTS);
    for (int c = 2; c >= 0; c--) {
        hold->origin[c] = box->low[c] - 1.49 * hold->spacing;
        hold->counts[c] = (size_t)((box->high[c] - box->low[c]) / hold->spacing) + 5;
        job.strides[c] = job.count;
        job.count *= hold->counts[c];
    }
    hold->marks = calloc(job.count, sizeof *hold->marks);
    job.distances = calloc(job.count, sizeof *job.distances);
    job.queue = calloc(job.count, sizeof *job.queue);
    bool ok = hold->marks && job.distances && job.queue ? measure(survey, &job)
                                                        : brine_fail_memory(survey->probe.error);
    if (ok) {
        hold->marks[survey->up > 0 ? 0 : job.count - 1] = WET;
        let_in(&job, WET);
        let_in(&job, HELD);
    }
    if (ok && !bin_air(survey, &job)) {
        free(hold->marks);
        hold->marks = NULL;
    }
    free(job.distances);
    free(job.queue);
    return ok;
}

bool body_holds_dry(const body_hold *hold, const double at[3]) {
    size_t node = 0;
    for (int c = 0; c < 3; c++) {
        double index = round((at[c] - hold->origin[c]) / hold->spacing);
        if (index < 0 || index >= (double)hold->counts[c])
            return false;
        node = node * hold->counts[c] + (size_t)index;
    }
    return hold->marks[node] <= HELD;
}
