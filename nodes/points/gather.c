/* Operations that look at nearby points. */
#include "engine/spatial/nearby.h"

#include "engine/geometry/names.h"
#include "engine/nodekit/stream.h"
#include "engine/spatial/kd_tree.h"

enum {
    INPUT,
    DISTANCE,
    OTHERS,
    MAX_ATTRIBUTES = 32
};

/* With more points than this in one cell, the k-d tree is quicker than the cell list. */
enum {
    CROWD_TO_COUNT = 16384,
    CROWD_TO_AVERAGE = 1024
};

typedef struct gathering {
    const char *name, *attributes;
} gathering;

typedef struct state {
    const brine_geometry *others;
    const brine_neighbours *index;
    const brine_attribute *attributes[MAX_ATTRIBUTES]; /* of the others, to transfer */
    size_t attribute_count;

    /* These are NULL unless the others are crowded. The last two are by box. */
    const brine_kd_tree *tree;
    double (*totals)[3]; /* of each attribute in turn */
    uint32_t *earliest;
} state;

static state *start_search(brine_stage *stage, const brine_setup *setup, uint32_t crowd,
                           brine_error *error) {
    const brine_node *distance = stage->node->inputs[DISTANCE];
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state ||
        !(state->others = brine_setup_geometry(setup, stage->node->inputs[OTHERS], error)))
        return NULL;
    double cell_size =
        distance->uniform ? distance->value[0] : 2 * brine_points_spacing(state->others);
    stage->state = state;
    stage->key = state->others->key;
    state->index =
        brine_neighbours_prepare(setup, state->others, cell_size > 0 ? cell_size : 1, error);
    bool ok = state->index && (state->index->fullest <= crowd ||
                               (state->tree = brine_kd_tree_prepare(setup, state->others, error)));
    return ok ? state : NULL;
}

static double square_to(const state *state, size_t point, const double center[3]) {
    double at[3];
    brine_point_position(state->others, point, at);
    return brine_square_between(at, center);
}

/* ---- count_neighbours ---- */

typedef struct tally {
    const brine_neighbours *index;
    float square;
    vfloat counts;
} tally;

BRINE_INLINE bool count_run(void *user, const brine_candidates *run) {
    tally *tally = user;
    vvec3 away;
    BRINE_EACH_CANDIDATE (i, run)
        tally->counts +=
            vwhere(brine_away(tally->index, run, i, &away) <= tally->square, vsplat(1));
    return true;
}

static size_t count_box(const state *state, size_t box, const double center[3], double square) {
    const brine_kd_box *own = &state->tree->boxes[box];
    brine_interval squares = brine_squares_to_box(&own->bounds, center);
    if (squares.low > square || squares.high <= square)
        return squares.low > square ? 0 : own->end - own->first;
    if (box < state->tree->leaves)
        return count_box(state, 2 * box, center, square) +
               count_box(state, 2 * box + 1, center, square);
    size_t count = 0;
    for (size_t i = own->first; i < own->end; i++)
        count += square_to(state, state->tree->order[i], center) <= square;
    return count;
}

static double count_within(const state *state, const double center[3], double distance) {
    if (state->tree)
        return (double)count_box(state, 1, center, distance * distance);
    tally tally = {state->index, (float)(distance * distance)};
    brine_neighbours_visit(state->index, center, distance, count_run, &tally);
    return vsum(tally.counts);
}

static bool start_counting(brine_stage *stage, const brine_setup *setup,
                           const brine_geometry *layout, brine_error *error) {
    return start_search(stage, setup, CROWD_TO_COUNT, error);
}

BRINE_DISPATCHED(bool, apply_counting, (brine_chunk * chunk, brine_error *error), (chunk, error),
                 chunk->stage->isa) {
    const brine_node *node = chunk->stage->node;
    const state *state = chunk->stage->state;
    const char *name = ((const gathering *)node->parameters)->name;
    if (!brine_chunk_sample(chunk, chunk->points->position, error))
        return false;
    const brine_attribute *counts =
        brine_geometry_add(chunk->points, name ? name : "neighbours", BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t i = 0; counts && i < chunk->points->point_count; i++) {
        double center[3], distance = brine_clamp(brine_chunk_value(chunk, DISTANCE, i, 0), 0, 1e14);
        brine_point_position(chunk->points, i, center);
        double found = count_within(state, center, distance);
        brine_attribute_set(counts, 0, i,
                            brine_max(found - (node->inputs[OTHERS] == node->inputs[INPUT]), 0));
    }
    return counts || brine_fail_memory(error);
}

static const brine_node *expand_counting(brine_builder *builder, const brine_node *node) {
    brine_node model = *node;
    model.inputs =
        (const brine_node *[]){node->inputs[INPUT], node->inputs[DISTANCE], node->inputs[INPUT]};
    return node->inputs[OTHERS]->uniform ? brine_make_like(builder, &model) : node;
}

static bool check_counting(const brine_node *node, brine_error *error) {
    const char *name = ((const gathering *)node->parameters)->name;
    return !name || (*name && !brine_parse_name(brine_text_of(name)).is_declared) ||
           brine_fail(error, "the count cannot be called '%s'", name);
}

static const brine_input counting_inputs[] = {
    {"input", BRINE_GEOMETRY, "Points, curves or a mesh."},
    {"distance", BRINE_FLOAT, "In metres.", BRINE_ABOVE_ZERO},
    {"among", BRINE_GEOMETRY, "The points to count; by default, the input's others.",
     BRINE_OPTIONAL},
    {0},
};

static const brine_parameter counting_parameters[] = {
    {BRINE_PARAMETER(gathering, name, BRINE_TEXT),
     .doc = "Of the attribute; \"neighbours\" if absent."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(count_neighbours) = {
    .name = "count_neighbours",
    .doc = "Stores how many points lie within a distance of each.",
    .example = "b.scatter { b.sphere {} }:count_neighbours { distance = 0.2 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = counting_inputs,
    .parameters = {sizeof(gathering), counting_parameters},
    .variant = &(const brine_operation){.start = start_counting, .apply = apply_counting},
    .check = check_counting,
    .expand = expand_counting,
    .build = brine_build_stream,
};

/* ---- transfer ---- */

typedef struct average {
    const state *state;
    float per_square;
    double weight, greatest; /* in all, and of the nearest */
    size_t nearest;
    double sums[MAX_ATTRIBUTES][3];
} average;

/* Of equals, the first wins: the first that is met in a cell, and so the earliest in a tree. */
static void note_nearest(average *average, size_t point, double weight) {
    if (weight > average->greatest ||
        (average->state->tree && weight == average->greatest && point < average->nearest)) {
        average->nearest = point;
        average->greatest = weight;
    }
}

static void add_point(average *average, size_t point, double weight) {
    average->weight += weight;
    note_nearest(average, point, weight);
    for (size_t a = 0; a < average->state->attribute_count; a++) {
        const brine_attribute *attribute = average->state->attributes[a];
        for (int c = 0; c < attribute->components; c++)
            average->sums[a][c] += weight * brine_attribute_get(attribute, c, point);
    }
}

BRINE_INLINE bool average_run(void *user, const brine_candidates *run) {
    average *average = user;
    const brine_neighbours *index = average->state->index;
    vvec3 away;
    BRINE_EACH_CANDIDATE (i, run) {
        vfloat weights = brine_nearness(brine_away(index, run, i, &away) * average->per_square);
        BRINE_EACH_LIVE (lane, vbits(weights > 0))
            add_point(average, index->order[i + lane], weights[lane]);
    }
    return true;
}

/* The points of a box that have one weight. */
static void add_pile(average *average, size_t box, double weight) {
    const state *state = average->state;
    average->weight += weight * (state->tree->boxes[box].end - state->tree->boxes[box].first);
    note_nearest(average, state->earliest[box], weight);
    for (size_t a = 0; a < state->attribute_count; a++)
        for (int c = 0; c < 3; c++)
            average->sums[a][c] += weight * state->totals[box * state->attribute_count + a][c];
}

static double weight_at(const average *average, double square) {
    return brine_nearness(vsplat((float)square * average->per_square))[0];
}

static void average_box(average *average, size_t box, const double center[3]) {
    const state *state = average->state;
    const brine_kd_box *own = &state->tree->boxes[box];
    brine_interval squares = brine_squares_to_box(&own->bounds, center);
    double most = weight_at(average, squares.low);
    if (!(most > 0))
        return;
    if (most == weight_at(average, squares.high)) {
        add_pile(average, box, most);
    } else if (box < state->tree->leaves) {
        average_box(average, 2 * box, center);
        average_box(average, 2 * box + 1, center);
    } else {
        for (size_t i = own->first; i < own->end; i++) {
            size_t point = state->tree->order[i];
            double weight = weight_at(average, square_to(state, point, center));
            if (weight > 0)
                add_point(average, point, weight);
        }
    }
}

static void total_point(const state *state, size_t box, uint32_t point) {
    state->earliest[box] = point < state->earliest[box] ? point : state->earliest[box];
    for (size_t a = 0; a < state->attribute_count; a++)
        for (int c = 0; c < state->attributes[a]->components; c++)
            state->totals[box * state->attribute_count + a][c] +=
                brine_attribute_get(state->attributes[a], c, point);
}

static void total_into_parent(const state *state, size_t box) {
    size_t count = state->attribute_count;
    if (state->earliest[box] < state->earliest[box / 2])
        state->earliest[box / 2] = state->earliest[box];
    for (size_t a = 0; a < count; a++)
        for (int c = 0; c < 3; c++)
            state->totals[box / 2 * count + a][c] += state->totals[box * count + a][c];
}

static bool total_boxes(state *state, const brine_setup *setup, brine_error *error) {
    const brine_kd_tree *tree = state->tree;
    size_t boxes = 2 * tree->leaves, count = state->attribute_count;
    if (!(state->totals = brine_setup_allocate(setup, boxes * count * sizeof(double[3]), error)) ||
        !(state->earliest = brine_setup_allocate(setup, boxes * sizeof(uint32_t), error)))
        return false;
    memset(state->earliest, 0xFF, boxes * sizeof(uint32_t));
    for (size_t box = boxes - 1; box > 0; box--) {
        for (size_t i = tree->boxes[box].first; box >= tree->leaves && i < tree->boxes[box].end;
             i++)
            total_point(state, box, tree->order[i]);
        total_into_parent(state, box);
    }
    return true;
}

static bool start_transfer(brine_stage *stage, const brine_setup *setup,
                           const brine_geometry *layout, brine_error *error) {
    state *state = start_search(stage, setup, CROWD_TO_AVERAGE, error);
    brine_text rest = brine_text_of(((const gathering *)stage->node->parameters)->attributes), word;
    while (state && brine_text_word(&rest, &word)) {
        brine_name name = brine_parse_name(word).name;
        const brine_attribute *from = brine_geometry_find(state->others, name.text);
        const brine_attribute *own = brine_geometry_find(layout, name.text);
        if (!from && !state->others->point_count)
            continue;
        if (!from)
            return brine_geometry_require(state->others, name.text, 1, error);
        if (own && own->components != from->components)
            return brine_fail(error, "'%s' is a vector on some points and a number on others",
                              name.text);
        if (state->attribute_count == MAX_ATTRIBUTES || from == state->others->attributes)
            return brine_fail(error, "it takes up to %d attributes, and not the position",
                              MAX_ATTRIBUTES);
        state->attributes[state->attribute_count++] = from;
    }
    return state && (!state->tree || total_boxes(state, setup, error));
}

BRINE_DISPATCHED(bool, apply_transfer, (brine_chunk * chunk, brine_error *error), (chunk, error),
                 chunk->stage->isa) {
    const state *state = chunk->stage->state;
    brine_geometry *points = chunk->points;
    brine_attribute into[MAX_ATTRIBUTES] = {0};
    if (!brine_chunk_sample(chunk, points->position, error))
        return false;
    for (size_t a = 0; a < state->attribute_count; a++) {
        const brine_attribute *from = state->attributes[a];
        const brine_attribute *own =
            brine_geometry_find(points, from->name)
                ? brine_geometry_own(points, from->name)
                : brine_geometry_add(points, from->name, from->type, from->components);
        if (!own)
            return brine_fail_memory(error);
        into[a] = *own;
    }
    for (size_t i = 0; i < points->point_count; i++) {
        double center[3],
            distance = brine_clamp(brine_chunk_value(chunk, DISTANCE, i, 0), 1e-14, 1e14);
        average average = {state, (float)(1 / (distance * distance))};
        brine_point_position(points, i, center);
        if (state->tree)
            average_box(&average, 1, center);
        else
            brine_neighbours_visit(state->index, center, distance, average_run, &average);
        for (size_t a = 0; a < state->attribute_count && average.weight > 0; a++)
            for (int c = 0; c < into[a].components; c++)
                brine_attribute_set(
                    &into[a], c, i,
                    into[a].type == BRINE_ATTRIBUTE_INTEGER
                        ? brine_attribute_get(state->attributes[a], c, average.nearest)
                        : average.sums[a][c] / average.weight);
    }
    return true;
}

static const brine_input transfer_inputs[] = {
    {"input", BRINE_GEOMETRY, "Points, curves or a mesh."},
    {"distance", BRINE_FLOAT,
     "In metres. A point with nothing this near keeps its own value, or has 0.", BRINE_ABOVE_ZERO},
    {"from", BRINE_GEOMETRY, "The points that have the attributes."},
    {0},
};

static const brine_parameter transfer_parameters[] = {
    {BRINE_PARAMETER(gathering, attributes, BRINE_TEXT), .doc = "Their names.",
     .flags = BRINE_REQUIRED | BRINE_WORDS},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(transfer) = {
    .name = "transfer",
    .doc = "Gives points the attributes of others nearby: a smooth average, or for whole numbers "
           "the nearest one's.",
    .example = "b.grid {}:transfer { from = b.scatter { b.sphere {} }, attributes = 'radius', "
               "distance = 0.3 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = transfer_inputs,
    .parameters = {sizeof(gathering), transfer_parameters},
    .variant = &(const brine_operation){.start = start_transfer, .apply = apply_transfer},
    .build = brine_build_stream,
};
