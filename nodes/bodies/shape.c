/* A shape's volume, centre and inertia, from its distance alone. Cells that its surface may cross
 * are halved until they are a small part of it, so a thin shell gets finer cells than a block. */
#include "nodes/bodies/bodies.h"

#define FIRST_CUTS 32 /* along the longest side */
#define MOST_CUTS 512
#define MOST_CELLS 6e5   /* on one level */
#define OFF_LATTICE 0.37 /* of a first cell, so that no centre lies on a level sheet */

typedef struct cell {
    double centre[3];
} cell;

typedef BRINE_ARRAY(cell) cells;

/* ---- Moments ---- */

static void add_moments(body_moments *sum, const body_moments *added) {
    sum->volume += added->volume;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += added->first[i];
        for (int j = 0; j < 3; j++)
            sum->second[i][j] += added->second[i][j];
    }
}

/* Moments are about the box's low corner, which keeps their precision far from the origin. */
void body_bin(const body_survey *survey, body_element_kind kind, const double at[3], double side,
              double volume) {
    const brine_box *box = &survey->shape->box;
    body_moments added = {volume};
    double offset[3];
    size_t bin = kind;
    for (int c = 0; c < 3; c++) {
        offset[c] = at[c] - box->low[c];
        bin = bin * BODY_BINS +
              (size_t)brine_clamp(BODY_BINS * offset[c] / (box->high[c] - box->low[c] + side / 8),
                                  0, BODY_BINS - 1);
    }
    for (int i = 0; i < 3; i++) {
        added.first[i] = volume * offset[i];
        for (int j = 0; j < 3; j++)
            added.second[i][j] = volume * (offset[i] * offset[j] + (i == j ? side * side / 12 : 0));
    }
    add_moments(&survey->bins[bin], &added);
}

static double covariance(const body_moments *of, int i, int j) {
    return (of->second[i][j] - of->first[i] * of->first[j] / of->volume) / of->volume;
}

static void weigh(const body_survey *survey) {
    body_shape *shape = survey->shape;
    body_moments all = {0};
    for (size_t bin = 0; bin < sizeof(body_bins) / sizeof all; bin++)
        add_moments(&all, &survey->bins[bin]);
    double spread = covariance(&all, 0, 0) + covariance(&all, 1, 1) + covariance(&all, 2, 2);
    shape->volume = all.volume;
    for (int i = 0; i < 3; i++) {
        shape->centre[i] = shape->box.low[i] + all.first[i] / all.volume;
        for (int j = 0; j < 3; j++)
            shape->gyration[i][j] = (i == j ? spread : 0) - covariance(&all, i, j);
    }
}

/* Merges the bins into `cuts` along each side. Returns their volume, or NaN if out of memory. */
static double make_elements(const body_survey *survey, int cuts, body_elements *elements) {
    const int each = BODY_BINS / cuts, cube = cuts * cuts * cuts;
    double volume = 0;
    for (int i = 0; i < BODY_ELEMENT_KINDS * cube; i++) {
        brine_coordinate low =
            brine_coordinate_scale(brine_coordinate_in_cube(i % cube, cuts, 0), each);
        body_moments sum = {0};
        for (int k = 0; k < each * each * each; k++) {
            brine_coordinate bin = brine_coordinate_add(low, brine_coordinate_in_cube(k, each, 0));
            add_moments(
                &sum,
                &survey->bins[((i / cube * BODY_BINS + bin.x) * BODY_BINS + bin.y) * BODY_BINS +
                              bin.z]);
        }
        if (sum.volume == 0)
            continue;
        body_element element = {.volume = sum.volume, .kind = (body_element_kind)(i / cube)};
        for (int c = 0; c < 3; c++) {
            element.centre[c] = survey->shape->box.low[c] + sum.first[c] / sum.volume;
            element.sides[c] = sqrt(12 * brine_max(covariance(&sum, c, c), 0));
        }
        volume += BRINE_PUSH(*elements, element) ? sum.volume : NAN;
    }
    return volume;
}

/* ---- Descending ---- */

static size_t fill_samples(const cells *all, size_t first, brine_samples *samples) {
    samples->count = all->count - first < BRINE_CELLS ? all->count - first : BRINE_CELLS;
    for (size_t i = 0; i < samples->count; i++) {
        samples->width[i] = 0;
        for (int c = 0; c < 3; c++)
            samples->at[c][i] = all->items[first + i].centre[c];
    }
    return samples->count;
}

static bool first_cells(const body_survey *survey, double side, cells *found) {
    const brine_box *box = &survey->shape->box;
    int32_t counts[3];
    for (int c = 0; c < 3; c++)
        counts[c] = (int32_t)((box->high[c] - box->low[c]) / side + OFF_LATTICE) + 1;
    brine_span span = {{-1, -1, -1}, {counts[0], counts[1], counts[2]}};
    BRINE_EACH_CELL (place, span) {
        cell added;
        for (int c = 0; c < 3; c++)
            added.centre[c] =
                box->low[c] + side * (brine_coordinate_along(place, c) + 0.5 - OFF_LATTICE);
        if (!BRINE_PUSH(*found, added))
            return brine_fail_memory(survey->probe.error);
    }
    return true;
}

/* Bins the cells that are inside, adding to `inside`; and keeps only those that may be crossed. */
static bool sift(const body_survey *survey, cells *all, double side, double *inside) {
    brine_samples samples;
    float distances[BRINE_CELLS];
    size_t kept = 0;
    for (size_t first = 0; first < all->count; first += samples.count) {
        fill_samples(all, first, &samples);
        if (!brine_probe_floats(&survey->probe, survey->input, &samples, distances))
            return false;
        for (size_t i = 0; i < samples.count; i++) {
            if (distances[i] < -side) {
                body_bin(survey, BODY_BULK, all->items[first + i].centre, side, pow(side, 3));
                *inside += pow(side, 3);
            } else if (distances[i] < side) {
                all->items[kept++] = all->items[first + i];
            }
        }
    }
    all->count = kept;
    return true;
}

static bool halve(const body_survey *survey, cells *all, double side) {
    if (!BRINE_RESERVE(*all, 8 * all->count))
        return brine_fail_memory(survey->probe.error);
    for (size_t i = all->count; i-- > 0;) {
        cell parent = all->items[i];
        for (size_t k = 0; k < 8; k++)
            for (int c = 0; c < 3; c++)
                all->items[8 * i + k].centre[c] =
                    parent.centre[c] + side * (k >> c & 1 ? 0.25 : -0.25);
    }
    all->count *= 8;
    return true;
}

/* A cell is beside a sheet if a point just under the surface is as far outside. Each side
 * of a sheet has a layer of such cells, with half its thickness. */
static bool add_crossed(body_survey *survey, const brine_samples *samples, double side) {
    const double sounding = side / 16;
    brine_samples under = *samples;
    brine_contact at;
    float depths[BRINE_CELLS];
    if (!brine_probe_contact(&survey->probe, survey->input, samples, &at))
        return false;
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < samples->count; i++)
            under.at[c][i] -= (at.distance[i] + sounding) * at.normal[c][i];
    if (!brine_probe_floats(&survey->probe, survey->input, &under, depths))
        return false;
    for (size_t i = 0; i < samples->count; i++) {
        double centre[3], distance = at.distance[i],
                          share = brine_clamp(0.5 - distance / side, 0, 1);
        bool is_sheet = distance > 0 && fabs(depths[i] - sounding) < 0.02 * sounding;
        body_ball foot = {{0}};
        if (distance >= side)
            continue;
        for (int c = 0; c < 3; c++) {
            centre[c] = samples->at[c][i];
            foot.centre[c] = centre[c] - distance * at.normal[c][i];
        }
        if (is_sheet)
            body_bin(survey, BODY_SHEET, foot.centre, side, side * side * survey->thickness / 2);
        else if (share > 0)
            body_bin(survey, BODY_BULK, centre, side, share * pow(side, 3));
        survey->shape->has_sheets |= is_sheet;
        survey->shape->area += distance > 0 ? side * side : 0;
        if (distance > -side / 2 && !BRINE_PUSH(survey->feet, foot))
            return brine_fail_memory(survey->probe.error);
    }
    return true;
}

static bool integrate(body_survey *survey) {
    cells all = {0};
    double side = survey->longest / FIRST_CUTS, inside = 0;
    bool ok = first_cells(survey, side, &all) && sift(survey, &all, side, &inside);
    while (ok && (double)all.count * pow(side, 3) > 0.6 * inside &&
           side * MOST_CUTS > survey->longest && 8.0 * (double)all.count < MOST_CELLS) {
        ok = halve(survey, &all, side) && sift(survey, &all, side / 2, &inside);
        side /= 2;
    }
    brine_samples samples;
    for (size_t first = 0; ok && first < all.count; first += samples.count)
        ok = fill_samples(&all, first, &samples) && add_crossed(survey, &samples, side);
    free(all.items);
    return ok;
}

static void measure_bulk(const body_survey *survey) {
    body_shape *shape = survey->shape;
    body_moments all = {0};
    for (size_t bin = 0; bin < (size_t)BODY_BINS * BODY_BINS * BODY_BINS; bin++)
        add_moments(&all, &survey->bins[bin]);
    shape->bulk = all.volume;
    for (int c = 0; all.volume > 0 && c < 3; c++)
        shape->bulk_centre[c] = shape->box.low[c] + all.first[c] / all.volume;
}

bool body_survey_shape(body_survey *survey) {
    body_shape *shape = survey->shape;
    brine_error *error = survey->probe.error;
    bool ok = ((survey->bins = calloc(1, sizeof(body_bins))) || brine_fail_memory(error)) &&
              integrate(survey);
    if (ok)
        weigh(survey);
    ok = ok &&
         (shape->volume > 0 ||
          brine_fail(error, "'shape' has no inside, or is too fine to measure")) &&
         body_fit_balls(survey) && body_find_hold(survey);
    if (ok) {
        measure_bulk(survey);
        shape->displaced = make_elements(survey, BODY_BINS, &shape->elements);
        ok = !isnan(shape->displaced + make_elements(survey, 2, &shape->few_elements)) ||
             brine_fail_memory(error);
    }
    free(survey->bins);
    free(survey->feet.items);
    return ok;
}

void body_shape_release(body_shape *shape) {
    free(shape->balls.items);
    free(shape->elements.items);
    free(shape->few_elements.items);
    free(shape->hold.marks);
}
