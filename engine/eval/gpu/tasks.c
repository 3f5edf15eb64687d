/* The GPU's side of sampling and of casting rays: what batch.c, run.c and raycast.c are to the CPU.
 */
#include "engine/device/task.h"
#include "engine/eval/gpu/jobs.h"
#include "engine/eval/march.h"

/* ---- Lanes ---- */

static float read_float(uint32_t lane) {
    union {
        uint32_t word;
        float number;
    } value = {brine_lane_read(lane)};
    return value.number;
}

static void write_float(uint32_t lane, float number) {
    union {
        float number;
        uint32_t word;
    } value = {number};
    brine_lane_write(lane, value.word);
}

typedef union position {
    double number;
    uint64_t bits;
} position;

static double read_position(uint32_t lane) {
    return (position){.bits = brine_lane_read(lane) | (uint64_t)brine_lane_read(lane + 1) << 32}
        .number;
}

static void write_position(uint32_t lane, double number) {
    brine_lane_write(lane, (uint32_t)(position){number}.bits);
    brine_lane_write(lane + 1, (uint32_t)((position){number}.bits >> 32));
}

/* ---- The tape ---- */

static bool passes(brine_gate test, float mask) {
    return test == BRINE_UNGATED ||
           (test == BRINE_IF_BELOW_ONE ? mask < 1 : (mask > 0) == (test == BRINE_IF_POSITIVE));
}

/* Where a sample's lanes wait between stages. */
typedef struct spill {
    uint32_t *first; /* NULL if the stages are run as one */
    size_t stride;
} spill;

static void move_lanes(const brine_op *op, spill spill) {
    for (uint32_t lane = op->to; spill.first && lane < op->to + op->count; lane++) {
        if (op->kind == BRINE_OP_SPILL)
            spill.first[lane * spill.stride] = brine_lane_read(lane);
        else
            brine_lane_write(lane, spill.first[lane * spill.stride]);
    }
}

static void run_ops(const brine_op *ops, const brine_op *end, spill spill) {
    for (const brine_op *op = ops; op < end; op++) {
        bool is_open = !op->gate || brine_lane_read(op->gate);
        if (op->kind == BRINE_OP_GATE)
            brine_lane_write(op->to,
                             is_open && passes((brine_gate)op->detail, read_float(op->from)));
        else if (!is_open)
            continue;
        else if (op->kind == BRINE_OP_CALL)
            brine_run_form(op->detail, op->call);
        else if (op->kind >= BRINE_OP_SPILL)
            move_lanes(op, spill);
        else if (op->kind == BRINE_OP_NUDGE)
            write_position(op->to, read_position(op->to) + op->number);
        else if (op->kind == BRINE_OP_SLOPE)
            write_float(op->to, (read_float(op->from) - read_float(op->detail)) * op->number);
        else
            for (uint32_t i = 0; i < op->count; i++)
                write_float(op->to + i,
                            op->kind == BRINE_OP_COPY ? read_float(op->from + i) : op->number);
    }
}

/* A sample that is out of bounds is moved within them, so that no kernel strays. */
static bool place_sample(const brine_domain *domain, const double p[3], float width,
                         float time_offset) {
    bool is_valid = width >= 0 && width <= __FLT_MAX__;
    write_float(BRINE_WIDTH_LANE, is_valid ? width : 0);
    bool is_timely = time_offset >= domain->first_offset && time_offset <= domain->last_offset;
    write_float(BRINE_TIME_LANE, is_timely ? time_offset : domain->resting_offset);
    for (uint32_t axis = 0; axis < 3; axis++) {
        double held = brine_clamp(p[axis], domain->region.low[axis], domain->region.high[axis]);
        is_valid &= (position){held}.bits << 1 == (position){p[axis]}.bits << 1;
        write_position(2 * axis, held);
    }
    return is_valid && is_timely;
}

/* ---- Sampling ---- */

static void *item_of(brine_column_view view, size_t sample) {
    return view.data + sample * view.stride;
}

static float float_or(brine_column_view view, size_t sample, float otherwise) {
    return view.data ? *(const float *)item_of(view, sample) : otherwise;
}

static void find_position(const brine_feed *feed, size_t sample, double p[3]) {
    if (feed->leaves.data) {
        uint32_t each = feed->side * feed->side * feed->side, number = (uint32_t)sample;
        brine_coordinate voxel = brine_coordinate_add(
            brine_coordinate_scale(*(const brine_coordinate *)item_of(feed->leaves, number / each),
                                   8),
            brine_coordinate_in_cube((int32_t)(number % each), (int32_t)feed->side, 0));
        for (int axis = 0; axis < 3; axis++)
            p[axis] = brine_coordinate_along(voxel, axis) * feed->voxel_size;
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        const void *item = item_of(feed->positions[axis], sample);
        p[axis] = feed->precision == BRINE_DOUBLE ? *(const double *)item : *(const float *)item;
    }
}

static void store_lanes(brine_column_view view, size_t sample, uint32_t lane, uint32_t count) {
    for (uint32_t i = 0; view.data && i < count; i++)
        ((uint32_t *)item_of(view, sample))[i] = brine_lane_read(lane + i);
}

BRINE_TASK(sample, brine_sample_job) {
    size_t sample = job->first + index;
    uint32_t start = brine_task_argument(0), end = brine_task_argument(1);
    if (start == 0) {
        double p[3];
        find_position(&job->feed, sample, p);
        if (!place_sample(&job->domain, p, float_or(job->feed.widths, sample, job->feed.width),
                          float_or(job->feed.time_offsets, sample, job->domain.resting_offset)))
            brine_task_report(BRINE_HAS_INVALID_SAMPLE, 1);
    }
    run_ops(job->ops + start, job->ops + end,
            (spill){job->spill ? job->spill + index : NULL, job->count});
    for (size_t i = 0; end == job->op_count && i < job->output_count; i++) {
        const brine_output_view *output = &job->outputs[i];
        store_lanes(output->values, sample, output->lane, output->components);
        store_lanes(output->gradients, sample, output->lane + output->components,
                    3 * output->components);
    }
}

/* ---- Rays. They have no ranges to go by, so the whole of the bounds is one cell. ---- */

struct brine_scout {
    const brine_ray_job *job;
};

static void brine_scout_start(const brine_scout *scout, brine_march *march, double value) {}

static bool brine_scout_on(const brine_scout *scout, brine_march *march) {
    brine_march_enter(march, scout->job->lipschitz, scout->job->feature_size);
    march->walk.cell_exit = INFINITY;
    return march->walk.distance <= march->walk.end;
}

static bool take_step(const brine_ray_job *job, brine_march *march) {
    const brine_ray_walk *walk = &march->walk;
    double p[3];
    for (int axis = 0; axis < 3; axis++)
        p[axis] = brine_walk_coordinate(walk, axis);
    place_sample(&job->domain, p, (float)brine_walk_width(walk, walk->distance),
                 walk->ray->time_offset);
    run_ops(job->ops, job->ops + job->op_count, (spill){0});
    float value = read_float(job->output_lane);
    return !isnan(value) && brine_march_advance(&(brine_scout){job}, march, value);
}

BRINE_TASK(cast, brine_ray_job) {
    brine_march march;
    if (!job->is_first && !job->marches[index].result)
        return;
    if (!job->is_first)
        march = job->marches[index];
    bool goes_on = !job->is_first || brine_march_start(&march, &job->bounds, &job->rays[index],
                                                       &job->distances[index]);
    for (uint32_t step = 0; goes_on && step < job->steps; step++)
        goes_on = take_step(job, &march);
    if (goes_on) {
        job->marches[index] = march;
        brine_task_report(BRINE_HAS_UNFINISHED_RAY, 1);
    } else {
        job->marches[index].result = NULL;
    }
}
