/* Feeding a caller's samples to the tape. When the tape has choices to make, each window of samples
 * is sorted into cells first, so that every cell runs only the steps that matter in it. The sort
 * moves runs of consecutive samples, which makes it nearly free for coherent ones. */
#include "engine/eval/run.h"

enum {
    SAMPLES_PER_CELL = 128, /* the least that a cell should hold on average */
    LONG_TAPE = 64,         /* a tape this long is worth pruning for a few samples */
};

/* Part of a batch. */
typedef struct window {
    const brine_batch *batch;
    const brine_result *results;
    size_t first, count;
    brine_box box;
    float most_width;
} window;

/* The cells that cover a window. */
typedef struct lattice {
    int level;
    double first[3], size[3];
} lattice;

/* ---- Checking ---- */

/* These two give an interval with a NaN in it if any value is NaN. */
static brine_interval span_of_doubles(const double *values, size_t count) {
    vhalf low = vdouble_splat(values[0]).low, high = low, sum = {0};
    size_t i = 0;
    for (; i + BRINE_LANES <= count; i += BRINE_LANES) {
        vdouble next = vload_double(values + i);
        low = vhalf_min(low, vhalf_min(next.low, next.high));
        high = vhalf_max(high, vhalf_max(next.low, next.high));
        sum += next.low + next.high;
    }
    brine_interval span = {values[0], values[0]};
    double total = 0;
    for (int lane = 0; i && lane < BRINE_LANES / 2; lane++) {
        span = brine_hull(span, (brine_interval){low[lane], high[lane]});
        total += sum[lane];
    }
    for (; i < count; i++) {
        span = brine_hull(span, (brine_interval){values[i], values[i]});
        total += values[i];
    }
    return isnan(total) ? (brine_interval){NAN, NAN} : span;
}

static brine_interval span_of_floats(const float *values, size_t count) {
    vfloat low = vsplat(values[0]), high = low;
    vint invalid = {0};
    size_t i = 0;
    for (; i + BRINE_LANES <= count; i += BRINE_LANES) {
        vfloat next = vload(values + i);
        low = vmin(low, next);
        high = vmax(high, next);
        invalid |= ~(next >= low);
    }
    brine_interval span = {values[0], values[0]};
    bool valid = !vany(invalid);
    for (int lane = 0; i && lane < BRINE_LANES; lane++)
        span = brine_hull(span, (brine_interval){low[lane], high[lane]});
    for (; i < count; i++) {
        span = brine_hull(span, (brine_interval){values[i], values[i]});
        valid &= !isnan(values[i]);
    }
    return valid ? span : (brine_interval){NAN, NAN};
}

static bool within(brine_interval span, double low, double high) {
    return span.low >= low && span.high <= high;
}

static bool measure(const brine_sampler *sampler, window *window) {
    const brine_batch *batch = window->batch;
    const brine_snapshot_options *options = &sampler->snapshot->options;
    const double *positions[] = {batch->x, batch->y, batch->z};
    bool valid = true;
    for (int axis = 0; axis < 3; axis++) {
        brine_interval span = span_of_doubles(positions[axis] + window->first, window->count);
        valid &= within(span, options->region.low[axis], options->region.high[axis]);
        window->box.low[axis] = span.low;
        window->box.high[axis] = span.high;
    }
    if (batch->width) {
        brine_interval span = span_of_floats(batch->width + window->first, window->count);
        valid &= within(span, 0, __FLT_MAX__);
        window->most_width = (float)span.high;
    }
    if (batch->time_offset)
        valid &= within(span_of_floats(batch->time_offset + window->first, window->count),
                        (float)options->shutter.low, (float)options->shutter.high);
    return valid;
}

/* ---- Moving samples in and results out ---- */

/* Lanes have room for a vector beyond their end; the caller's arrays do not. */
BRINE_INLINE void load_floats(float *to, const float *from, float otherwise, size_t first,
                              size_t count, bool whole_vectors) {
    if (!from)
        BRINE_EACH_VECTOR (i, count)
            vstore(to + i, vsplat(otherwise));
    else if (whole_vectors)
        BRINE_EACH_VECTOR (i, count)
            vstore(to + i, vload(from + first + i));
    else
        for (size_t i = 0; i < count; i++)
            vstore(to + i, vsplat(from[first + i]));
}

BRINE_INLINE void load_samples(const brine_sampler *sampler, const brine_batch *batch, size_t first,
                               size_t count, size_t place) {
    const brine_frame *frame = &sampler->slots[0].frame;
    const double *positions[] = {batch->x + first, batch->y + first, batch->z + first};
    size_t reach = (count + BRINE_LANES - 1) / BRINE_LANES * BRINE_LANES;
    bool whole_vectors = first + reach <= batch->count;
    for (int axis = 0; axis < 3; axis++) {
        double *to = frame->position[axis] + place;
        if (whole_vectors)
            BRINE_EACH_VECTOR (i, count)
                vstore_double(to + i, vload_double(positions[axis] + i));
        else
            for (size_t i = 0; i < count; i++)
                vstore_double(to + i, vdouble_splat(positions[axis][i]));
    }
    load_floats(frame->width + place, batch->width, 0, first, count, whole_vectors);
    if (frame->time_offset)
        load_floats(frame->time_offset + place, batch->time_offset, sampler->resting_offset, first,
                    count, whole_vectors);
    if (frame->point)
        BRINE_EACH_VECTOR (i, count)
            vstore(frame->point + place + i, vfrom_int(vlane_numbers() + (int32_t)(first + i)));
}

BRINE_INLINE void store_lane(float *to, size_t stride, const float *from, const brine_run *runs,
                             size_t run_count) {
    for (const brine_run *run = runs; run < runs + run_count; from += run++->count) {
        float *first = to + run->first * stride;
        if (stride == 1)
            vcopy(first, from, run->count);
        else
            for (size_t i = 0; i < run->count; i++)
                first[i * stride] = from[i];
    }
}

static void store_results(const brine_sampler *sampler, const window *window, const brine_run *runs,
                          size_t run_count) {
    const brine_program *program = sampler->program;
    for (size_t output = 0; output < program->request_count; output++) {
        const brine_lanes *lanes = &sampler->slots[program->plan.outputs.items[output]].lanes;
        const brine_result *result = &window->results[output];
        size_t components = (size_t)brine_components(program->nodes[output]);
        size_t first = window->first * components;
        for (size_t c = 0; c < components; c++) {
            if (result->values)
                store_lane(result->values + first + c, components, lanes->value[c], runs,
                           run_count);
            for (size_t axis = 0; axis < 3 && result->gradients; axis++)
                store_lane(result->gradients + 3 * (first + c) + axis, 3 * components,
                           lanes->gradient[c][axis], runs, run_count);
        }
    }
}

/* ---- Running ---- */

static void run_in_order(brine_sampler *sampler, const window *window, const brine_tape *tape) {
    for (size_t done = 0; done < window->count; done += sampler->block) {
        size_t count =
            window->count - done < sampler->block ? window->count - done : sampler->block;
        load_samples(sampler, window->batch, window->first + done, count, 0);
        if (window->first + done + count < window->batch->count)
            brine_pad_frame(&sampler->slots[0].frame, count);
        BRINE_ISA(brine_run_tape)(sampler, tape, count);
        store_results(sampler, window, &(brine_run){(uint16_t)done, (uint16_t)count, 0}, 1);
    }
}

/* Hosts often ask for one sample at a time. With its count known, the loops all fold away. */
static __attribute__((flatten, noinline)) bool
run_alone(brine_sampler *sampler, const brine_batch *batch, const brine_result *results) {
    brine_batch one = *batch;
    one.count = 1;
    window window = {&one, results, 0, 1, .most_width = 0};
    if (!measure(sampler, &window))
        return false;
    load_samples(sampler, &one, 0, 1, 0);
    BRINE_ISA(brine_run_tape)(sampler, &sampler->snapshot->tape, 1);
    store_results(sampler, &(struct window){.results = results}, &(brine_run){0, 1, 0}, 1);
    return true;
}

static void run_list(brine_sampler *sampler, const window *window, const brine_tape *tape,
                     uint16_t first_plus_one) {
    brine_run rest = {.next_plus_one = first_plus_one};
    while (rest.count || rest.next_plus_one) {
        brine_run loaded[BRINE_BLOCK];
        size_t run_count = 0, count = 0;
        while (count < sampler->block && (rest.count || rest.next_plus_one)) {
            if (!rest.count)
                rest = sampler->runs[rest.next_plus_one - 1];
            uint16_t taken = rest.count < sampler->block - count
                                 ? rest.count
                                 : (uint16_t)(sampler->block - count);
            load_samples(sampler, window->batch, window->first + rest.first, taken, count);
            loaded[run_count++] = (brine_run){rest.first, taken, 0};
            rest.first += taken;
            rest.count -= taken;
            count += taken;
        }
        brine_pad_frame(&sampler->slots[0].frame, count);
        BRINE_ISA(brine_run_tape)(sampler, tape, count);
        store_results(sampler, window, loaded, run_count);
    }
}

/* ---- Sorting ---- */

static double cover(lattice *lattice, const brine_box *box) {
    double scale = brine_power_of_two(-lattice->level), cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        lattice->first[axis] = floor(box->low[axis] * scale);
        lattice->size[axis] = floor(box->high[axis] * scale) - lattice->first[axis] + 1;
        cells *= lattice->size[axis];
    }
    return cells;
}

/* The finest lattice with few enough cells. Returns how many it has, or 0 if there is none. */
static size_t choose_lattice(const brine_sampler *sampler, const window *window, lattice *lattice) {
    size_t budget = window->count / SAMPLES_PER_CELL;
    if (budget < 8 && sampler->snapshot->tape.count >= LONG_TAPE)
        budget = 8; /* a box of any size can straddle this many */
    if (budget == 0)
        return 0;
    double longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = brine_max(longest, window->box.high[axis] - window->box.low[axis]);
    int last = (int)brine_max(brine_level_above(longest), sampler->finest_level) + 1;
    lattice->level =
        (int)brine_max(brine_level_above(longest / (double)budget), sampler->finest_level);
    for (; lattice->level <= last; lattice->level++) {
        double cells = cover(lattice, &window->box);
        if (cells <= (double)budget)
            return (size_t)cells;
    }
    return 0;
}

BRINE_INLINE vint cells_of(const lattice *lattice, const double *const positions[3], size_t i) {
    double scale = brine_power_of_two(-lattice->level);
    vdouble cell = vdouble_splat(0);
    for (int axis = 0; axis < 3; axis++) {
        vdouble along = vdouble_floor(vdouble_scale(vload_double(positions[axis] + i), scale));
        cell = vdouble_fma(cell, lattice->size[axis],
                           vdouble_subtract(along, vdouble_splat(lattice->first[axis])));
    }
    return vwrap_to_int(cell);
}

/* `cells` needs room for a whole vector at its end. */
static void find_cells(const window *window, const lattice *lattice, size_t first, size_t count,
                       int32_t *cells) {
    const brine_batch *batch = window->batch;
    first += window->first;
    const double *positions[] = {batch->x + first, batch->y + first, batch->z + first};
    size_t i = 0;
    for (; i + BRINE_LANES <= count; i += BRINE_LANES)
        vstore_int(cells + i, cells_of(lattice, positions, i));
    if (i == count)
        return;
    double tail[3][BRINE_LANES] = {{0}};
    for (int axis = 0; axis < 3; axis++)
        memcpy(tail[axis], positions[axis] + i, (count - i) * sizeof(double));
    vstore_int(cells + i, cells_of(lattice, (const double *[]){tail[0], tail[1], tail[2]}, 0));
}

/* Links each cell's runs into a list that starts at heads[cell]. */
static void link_runs(brine_run *runs, const window *window, const lattice *lattice,
                      uint16_t *heads) {
    enum {
        CHUNK = 1024
    };
    int32_t cells[1 + CHUNK] = {-1}; /* each sample's, after that of the one before the chunk */
    uint16_t run_count = 0;
    for (size_t done = 0; done < window->count; done += CHUNK) {
        size_t count = window->count - done < CHUNK ? window->count - done : CHUNK;
        find_cells(window, lattice, done, count, cells + 1);
        BRINE_EACH_VECTOR (i, count) {
            vint starts = (vload_int(cells + i) != vload_int(cells + i + 1)) & vwithin(i, count);
            BRINE_EACH_LIVE (lane, vbits(starts)) {
                uint16_t *head = &heads[cells[i + lane + 1]];
                runs[run_count] = (brine_run){(uint16_t)(done + i + lane), 0, *head};
                *head = ++run_count;
            }
        }
        cells[0] = cells[count];
    }
    for (size_t i = 0; i < run_count; i++)
        runs[i].count =
            (uint16_t)((i + 1 < run_count ? runs[i + 1].first : window->count) - runs[i].first);
}

static const brine_tape *tape_for(brine_sampler *sampler, const window *window,
                                  const lattice *lattice, size_t cell) {
    brine_cell_key key = {.level = (int16_t)lattice->level,
                          .most_width = brine_width_class(window->most_width)};
    for (int axis = 2; axis >= 0; axis--) {
        size_t size = (size_t)lattice->size[axis];
        key.index[axis] = (int64_t)lattice->first[axis] + (int64_t)(cell % size);
        cell /= size;
    }
    return &brine_cells_find(&sampler->cells, &key)->tape;
}

static void run_by_cell(brine_sampler *sampler, const window *window) {
    lattice lattice;
    size_t cell_count = choose_lattice(sampler, window, &lattice);
    if (cell_count <= 1) {
        run_in_order(sampler, window,
                     cell_count ? tape_for(sampler, window, &lattice, 0)
                                : &sampler->snapshot->tape);
        return;
    }
    uint16_t heads[BRINE_WINDOW / SAMPLES_PER_CELL] = {0};
    link_runs(sampler->runs, window, &lattice, heads);
    for (size_t cell = 0; cell < cell_count; cell++)
        if (heads[cell])
            run_list(sampler, window, tape_for(sampler, window, &lattice, cell), heads[cell]);
}

static __attribute__((noinline)) bool run_windows(brine_sampler *sampler, const brine_batch *batch,
                                                  const brine_result *results) {
    const brine_tape *whole = &sampler->snapshot->tape;
    bool sorts = whole->choices && sampler->prunes;
    /* A short tape gains more from a window that stays in cache than from smaller cells. */
    size_t size = !sorts                     ? sampler->block
                  : whole->count < LONG_TAPE ? BRINE_WINDOW / 4
                                             : BRINE_WINDOW;
    for (size_t first = 0; first < batch->count; first += size) {
        window window = {batch, results, first, batch->count - first, .most_width = 0};
        window.count = window.count < size ? window.count : size;
        if (!measure(sampler, &window))
            return false;
        if (sorts)
            run_by_cell(sampler, &window);
        else
            run_in_order(sampler, &window, whole);
    }
    return true;
}

BRINE_DISPATCHED(bool, brine_sample_batch,
                 (brine_sampler * sampler, const brine_batch *batch, const brine_result *results),
                 (sampler, batch, results), sampler->isa) {
    return batch->count == 1 && sampler->snapshot->tape.count < LONG_TAPE
               ? run_alone(sampler, batch, results)
               : run_windows(sampler, batch, results);
}
