#include "nodes/wave_curves/index.h"

#include "engine/base/map.h"
#include "engine/base/waves.h"
#include "engine/spatial/bins.h"

#define CUBE_RADII 1.5 /* a cube's size, in mean radii */

typedef struct piece {
    double ends[2][3]; /* from the index's origin */
    double reach;
    uint32_t curve;
} piece;

typedef struct listing {
    uint32_t cube, piece;
} listing;

typedef struct indexing {
    const brine_geometry *curves;
    const brine_attribute *attributes[BRINE_WAVE_ATTRIBUTES];
    brine_ripple_index *index;
    piece *pieces;
    size_t piece_count;
    BRINE_ARRAY(listing) listings;
    BRINE_ARRAY(brine_ripple_cube) cubes;
} indexing;

/* ---- Curves to pieces ---- */

static bool check_values(const brine_attribute *attribute, size_t count, double least,
                         brine_error *error) {
    for (int c = 0; c < attribute->components; c++) {
        for (size_t i = 0; i < count; i++) {
            double value = brine_attribute_get(attribute, c, i);
            if (!(value >= least && value <= BRINE_WORLD_LIMIT))
                return brine_fail(error, "point %zu of the curves has the %s %g", i + 1,
                                  attribute->name, value);
        }
    }
    return true;
}

bool brine_find_wave_attributes(const brine_geometry *curves, const brine_attribute **attributes,
                                brine_error *error) {
    static const char *const names[] = {"wavevector", "phase", "amplitude", "radius"};
    for (int i = 0; i < BRINE_WAVE_ATTRIBUTES; i++) {
        const brine_attribute *attribute = attributes[i] = brine_geometry_find(curves, names[i]);
        if (!attribute || attribute->components != (i == BRINE_WAVEVECTOR ? 3 : 1)) {
            brine_fail(error, "the curves have no %s",
                       i == BRINE_WAVEVECTOR ? "kx, ky and kz" : names[i]);
            return false;
        }
        if (!check_values(attribute, curves->point_count,
                          i >= BRINE_AMPLITUDE ? 0 : -BRINE_WORLD_LIMIT, error))
            return false;
    }
    return check_values(curves->attributes, curves->point_count, -BRINE_WORLD_LIMIT, error);
}

static brine_wave wave_at(const indexing *job, size_t point) {
    double k[3];
    for (int c = 0; c < 3; c++)
        k[c] = c == 1 && job->index->flat
                   ? 0
                   : brine_attribute_get(job->attributes[BRINE_WAVEVECTOR], c, point);
    double wavenumber = brine_length(k);
    return (brine_wave){
        {(float)k[0], (float)k[1], (float)k[2]},
        (float)wavenumber,
        (float)remainder(brine_attribute_get(job->attributes[BRINE_PHASE], 0, point), 2 * BRINE_PI),
        (float)brine_attribute_get(job->attributes[BRINE_AMPLITUDE], 0, point),
        (float)brine_max(brine_attribute_get(job->attributes[BRINE_RADIUS], 0, point), 1e-9),
        wavenumber > 0 ? (float)brine_wave_frequency(&BRINE_DEEP_WATER, wavenumber) : 0};
}

static brine_wave_span span_between(brine_wave a, brine_wave b) {
    return (brine_wave_span){a,
                             {{b.wavevector[0] - a.wavevector[0], b.wavevector[1] - a.wavevector[1],
                               b.wavevector[2] - a.wavevector[2]},
                              b.wavenumber - a.wavenumber,
                              (float)remainder(b.phase - a.phase, 2 * BRINE_PI),
                              b.amplitude - a.amplitude,
                              b.radius - a.radius,
                              b.frequency - a.frequency}};
}

/* A curve of one point is one piece with no length. */
static void cut_curve(indexing *job, size_t curve) {
    const brine_geometry *curves = job->curves;
    const uint32_t *corners = curves->elements.corners + curves->elements.starts[curve];
    size_t count = curves->elements.starts[curve + 1] - curves->elements.starts[curve];
    double reach = 0;
    for (size_t i = 0; i < count; i++)
        reach = brine_max(reach, wave_at(job, corners[i]).radius);
    for (size_t i = 0; i + (count > 1) < count; i++) {
        uint32_t ends[] = {corners[i], corners[i + (count > 1)]};
        piece *piece = &job->pieces[job->piece_count];
        *piece = (struct piece){.reach = reach, .curve = (uint32_t)curve};
        for (int end = 0; end < 2; end++)
            for (int axis = 0; axis < 3; axis += 1 + job->index->flat)
                piece->ends[end][axis] =
                    curves->position[axis][ends[end]] - job->index->origin[axis];
        job->index->spans[job->piece_count++] =
            span_between(wave_at(job, ends[0]), wave_at(job, ends[1]));
    }
}

/* ---- Pieces to cubes ---- */

static brine_box box_of(const piece *piece, bool flat) {
    brine_box box = {{0}};
    for (int axis = 0; axis < 3; axis += 1 + flat) {
        box.low[axis] =
            brine_min(piece->ends[0][axis], piece->ends[1][axis]) - 1.001 * piece->reach;
        box.high[axis] =
            brine_max(piece->ends[0][axis], piece->ends[1][axis]) + 1.001 * piece->reach;
    }
    return box;
}

static brine_span cubes_over(const brine_box *box, double size) {
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = (int32_t)floor(brine_clamp(box->low[axis] / size, -0x1p30, 0x1p30));
        high[axis] = (int32_t)floor(brine_clamp(box->high[axis] / size, -0x1p30, 0x1p30));
    }
    return (brine_span){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/* Larger than ideal if a few long or wide pieces would otherwise fill too many cubes. */
static double choose_cube_size(const indexing *job, double extent) {
    double size = 0;
    for (size_t i = 0; i < job->piece_count; i++)
        size += CUBE_RADII * job->pieces[i].reach / (double)job->piece_count;
    for (size = brine_max(size, brine_max(extent * 0x1p-28, 1e-9));; size *= 1.5) {
        double cubes = 0;
        for (size_t i = 0; i < job->piece_count; i++) {
            brine_box box = box_of(&job->pieces[i], job->index->flat);
            brine_span span = cubes_over(&box, size);
            cubes += brine_span_size(&span);
        }
        if (cubes <= 1e6 + 32 * (double)job->piece_count)
            return size;
    }
}

/* The piece as seen from a cube's corner. */
static brine_segment segment_in(const indexing *job, uint32_t number, brine_coordinate cube) {
    const piece *piece = &job->pieces[number];
    double size = job->index->cube_size, corner[] = {cube.x * size, cube.y * size, cube.z * size},
           along[3];
    brine_segment segment = {.span = number};
    for (int axis = 0; axis < 3; axis++) {
        along[axis] = piece->ends[1][axis] - piece->ends[0][axis];
        segment.start[axis] = (float)(piece->ends[0][axis] - corner[axis]);
        segment.along[axis] = (float)along[axis];
    }
    segment.inverse_square =
        brine_dot(along, along) > 1e-20 ? (float)(1 / brine_dot(along, along)) : 0;
    return segment;
}

/* The plane through the piece's nearest point to the cube's centre has the piece behind it, so the
 * cube's distance from that plane is a lower bound. */
static bool reaches(const indexing *job, uint32_t number, brine_coordinate cube) {
    brine_segment segment = segment_in(job, number, cube);
    double half = job->index->cube_size / 2, away[3], along[3];
    for (int axis = 0; axis < 3; axis++) {
        away[axis] = (axis == 1 && job->index->flat ? 0 : half) - segment.start[axis];
        along[axis] = segment.along[axis];
    }
    double t = brine_clamp(brine_dot(away, along) * segment.inverse_square, 0, 1), spread = 0;
    for (int axis = 0; axis < 3; axis++) {
        away[axis] -= t * along[axis];
        spread += half * fabs(away[axis]);
    }
    return brine_dot(away, away) - spread <= 1.001 * job->pieces[number].reach * brine_length(away);
}

static bool list_piece(indexing *job, uint32_t piece) {
    brine_ripple_index *index = job->index;
    brine_box box = box_of(&job->pieces[piece], index->flat);
    brine_span span = cubes_over(&box, index->cube_size);
    BRINE_EACH_CELL (place, span) {
        if (!reaches(job, piece, place))
            continue;
        uint32_t number = brine_lattice_get(&index->numbers, place);
        if (!number &&
            !(BRINE_PUSH(job->cubes, (brine_ripple_cube){.place = place}) &&
              brine_lattice_set(&index->numbers, place, number = (uint32_t)job->cubes.count)))
            return false;
        if (!BRINE_PUSH(job->listings, (listing){number - 1, piece}))
            return false;
    }
    return true;
}

/* ---- Bounds ---- */

static const brine_ripple_bound no_ripples = {0, 0, INFINITY, 0};

static void widen(brine_ripple_bound *bound, const brine_ripple_bound *other) {
    *bound =
        (brine_ripple_bound){fmaxf(bound->height, other->height), fmaxf(bound->slope, other->slope),
                             fminf(bound->least_wavenumber, other->least_wavenumber),
                             fmaxf(bound->most_wavenumber, other->most_wavenumber)};
}

static brine_ripple_bound bound_segment(const brine_segment *segment, const brine_wave_span *span) {
    const brine_wave *a = &span->start, *d = &span->change;
    double amplitude = a->amplitude + fmaxf(d->amplitude, 0),
           radius = a->radius + fminf(d->radius, 0);
    double wavenumber = a->wavenumber + fmaxf(d->wavenumber, 0);
    double turn =
        brine_length((const double[]){d->wavevector[0], d->wavevector[1], d->wavevector[2]});
    double per_metre = sqrtf(segment->inverse_square);
    double phase_slope =
        wavenumber + per_metre * (fabsf(d->phase) + turn * (radius + fabsf(d->radius)));
    double window_slope = BRINE_PI / 2 / radius * (1 + per_metre * fabsf(d->radius));
    double filter_slope =
        per_metre * 2 * fabsf(d->wavenumber) / brine_max(wavenumber - fabsf(d->wavenumber), 1e-9);
    double slope =
        amplitude * (phase_slope + window_slope + filter_slope) + per_metre * fabsf(d->amplitude);
    return (brine_ripple_bound){(float)(amplitude * 1.001), (float)slope,
                                a->wavenumber + fminf(d->wavenumber, 0), (float)wavenumber};
}

/* Splits a cube's segments into strands. Within a strand one segment counts; strands add up. */
static void finish_cube(const indexing *job, brine_ripple_cube *cube, uint32_t first,
                        uint32_t end) {
    const brine_ripple_index *index = job->index;
    cube->bound = no_ripples;
    while (first < end) {
        const piece *piece = &job->pieces[index->segments[first].span];
        brine_ripple_bound own = no_ripples;
        uint32_t next = first;
        for (; next < end && job->pieces[index->segments[next].span].curve == piece->curve;
             next++) {
            brine_ripple_bound part =
                bound_segment(&index->segments[next], &index->spans[index->segments[next].span]);
            widen(&own, &part);
        }
        index->strands[cube->first_strand + cube->strand_count++] =
            (brine_strand){first, next - first, (float)piece->reach, own.least_wavenumber};
        own.height += cube->bound.height;
        own.slope += cube->bound.slope;
        widen(&cube->bound, &own);
        first = next;
    }
}

/* Each cube's pieces stay in order, and so those of one curve stay together. */
static bool sort_into_cubes(indexing *job) {
    brine_ripple_index *index = job->index;
    size_t count = job->listings.count;
    uint32_t *starts = calloc(job->cubes.count + 2, sizeof *starts);
    index->segments = calloc(count + 1, sizeof *index->segments);
    index->strands = calloc(count + 1, sizeof *index->strands);
    bool ok = starts && index->segments && index->strands && count < UINT32_MAX;
    for (size_t i = 0; ok && i < count; i++)
        brine_bins_count(starts, job->listings.items[i].cube);
    if (ok)
        brine_bins_accumulate(starts, job->cubes.count);
    for (const listing *item = job->listings.items; ok && item < job->listings.items + count;
         item++)
        index->segments[brine_bins_place(starts, item->cube)] =
            segment_in(job, item->piece, job->cubes.items[item->cube].place);
    for (uint32_t i = 0; ok && i < job->cubes.count; i++) {
        brine_ripple_cube *cube = &job->cubes.items[i];
        cube->first_strand = (uint32_t)index->strand_count;
        finish_cube(job, cube, starts[i], starts[i + 1]);
        widen(&index->bound, &cube->bound);
        index->strand_count += cube->strand_count;
    }
    index->segment_count = count;
    index->span_count = job->piece_count;
    free(starts);
    return ok;
}

static bool build(indexing *job) {
    brine_ripple_index *index = job->index;
    size_t points = job->curves->point_count;
    job->pieces = calloc(points + 1, sizeof *job->pieces);
    index->spans = calloc(points + 1, sizeof *index->spans);
    if (!job->pieces || !index->spans || !brine_lattice_start(&index->numbers))
        return false;
    for (int axis = 0; axis < 3 && points; axis += 1 + index->flat)
        index->origin[axis] = job->curves->position[axis][0];
    for (size_t curve = 0; curve < job->curves->elements.count; curve++)
        cut_curve(job, curve);
    double center[3];
    for (size_t i = 0; i < job->piece_count; i++) {
        brine_box box = box_of(&job->pieces[i], index->flat);
        brine_box_include(&index->box, &box);
    }
    index->cube_size = choose_cube_size(job, points ? brine_box_center(&index->box, center) : 1);
    for (uint32_t i = 0; i < job->piece_count; i++)
        if (!list_piece(job, i))
            return false;
    return sort_into_cubes(job);
}

static void destroy(void *data) {
    brine_ripple_index *index = data;
    brine_lattice_release(&index->numbers);
    free(index->cubes);
    free(index->strands);
    free(index->segments);
    free(index->spans);
    free(index);
}

typedef struct request {
    const brine_geometry *curves;
    bool flat;
} request;

static brine_resource load(const void *user, brine_error *error) {
    const request *request = user;
    indexing job = {request->curves, .index = calloc(1, sizeof(brine_ripple_index))};
    if (!job.index) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    *job.index =
        (brine_ripple_index){.flat = request->flat, .box = brine_box_empty(), .bound = no_ripples};
    bool ok = brine_find_wave_attributes(job.curves, job.attributes, error) &&
              (build(&job) || brine_fail_memory(error));
    job.index->cubes = job.cubes.items;
    free(job.pieces);
    free(job.listings.items);
    if (!ok)
        destroy(job.index);
    size_t bytes =
        job.listings.count * sizeof(brine_segment) + job.piece_count * sizeof(brine_wave_span);
    return (brine_resource){ok ? job.index : NULL, bytes, destroy};
}

const brine_ripple_index *brine_ripple_index_prepare(const brine_setup *setup,
                                                     const brine_geometry *curves, bool flat,
                                                     brine_error *error) {
    brine_key key = brine_key_add_text(curves->key, flat ? "flat ripples" : "ripples");
    return brine_setup_share(setup, key, load, &(request){curves, flat}, error);
}

brine_ripple_bound brine_ripple_index_bound(const brine_ripple_index *index, const brine_box *box) {
    brine_box local = {{0}};
    for (int axis = 0; axis < 3; axis += 1 + index->flat) {
        local.low[axis] = box->low[axis] - index->origin[axis] - 1e-6 * index->cube_size;
        local.high[axis] = box->high[axis] - index->origin[axis] + 1e-6 * index->cube_size;
    }
    local = brine_box_intersection(&local, &index->box);
    if (brine_box_is_empty(&local))
        return no_ripples;
    brine_span span = cubes_over(&local, index->cube_size);
    if (brine_span_size(&span) > 256)
        return index->bound;
    brine_ripple_bound bound = no_ripples;
    BRINE_EACH_CELL (place, span) {
        uint32_t number = brine_lattice_get(&index->numbers, place);
        if (number)
            widen(&bound, &index->cubes[number - 1].bound);
    }
    return bound;
}
