/* Operations that look at nearby points. */
#include "nodes/points/nearby.h"

#include "engine/base/error.h"
#include "engine/geometry/names.h"
#include "engine/geometry/stream.h"

enum {
    INPUT,
    DISTANCE,
    OTHERS,
    MAX_ATTRIBUTES = 32
};

typedef struct gathering {
    const char *name, *attributes;
} gathering;

typedef struct state {
    const brine_geometry *others;
    const brine_neighbours *index;
    const brine_attribute *attributes[MAX_ATTRIBUTES]; /* of the others, to transfer */
    size_t attribute_count;
} state;

static state *start_search(brine_stage *stage, const brine_setup *setup, brine_error *error) {
    const brine_node *distance = stage->node->inputs[DISTANCE];
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (distance->uniform && distance->value[0] <= 0) {
        brine_fail(error, "'distance' must be above 0, not %g", distance->value[0]);
        return NULL;
    }
    if (!state ||
        !(state->others = brine_setup_geometry(setup, stage->node->inputs[OTHERS], error)))
        return NULL;
    double cell_size =
        distance->uniform ? distance->value[0] : 2 * brine_points_spacing(state->others);
    stage->state = state;
    stage->key = state->others->key;
    state->index =
        brine_neighbours_prepare(setup, state->others, cell_size > 0 ? cell_size : 1, error);
    return state->index ? state : NULL;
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

static bool start_counting(brine_stage *stage, const brine_setup *setup,
                           const brine_geometry *layout, brine_error *error) {
    return start_search(stage, setup, error);
}

static bool apply_counting(brine_chunk *chunk, brine_error *error) {
    const brine_node *node = chunk->stage->node;
    const state *state = chunk->stage->state;
    const char *name = ((const gathering *)node->parameters)->name;
    if (!brine_chunk_sample(chunk, chunk->points->position, error))
        return false;
    const brine_attribute *counts =
        brine_geometry_add(chunk->points, name ? name : "neighbours", BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t i = 0; counts && i < chunk->points->point_count; i++) {
        double center[3], distance = brine_clamp(brine_chunk_value(chunk, DISTANCE, i, 0), 0, 1e14);
        tally tally = {state->index, (float)(distance * distance)};
        brine_point_position(chunk->points, i, center);
        brine_neighbours_visit(state->index, center, distance, count_run, &tally);
        brine_attribute_set(
            counts, 0, i,
            brine_max((double)vsum(tally.counts) - (node->inputs[OTHERS] == node->inputs[INPUT]),
                      0));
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
    {"distance", BRINE_FLOAT, "In metres."},
    {"among", BRINE_GEOMETRY, "The points to count; by default, the input's others.",
     BRINE_OPTIONAL},
    {0},
};

static const brine_parameter counting_parameters[] = {
    {BRINE_PARAMETER(gathering, name, BRINE_TEXT),
     .doc = "Of the attribute; \"neighbours\" if absent."},
    {0},
};

const brine_node_type BRINE_TYPE(count_neighbours) = {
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

static void add_point(average *average, size_t point, double weight) {
    average->weight += weight;
    average->nearest = weight > average->greatest ? point : average->nearest;
    average->greatest = brine_max(average->greatest, weight);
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

static bool start_transfer(brine_stage *stage, const brine_setup *setup,
                           const brine_geometry *layout, brine_error *error) {
    state *state = start_search(stage, setup, error);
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
    return state;
}

static bool apply_transfer(brine_chunk *chunk, brine_error *error) {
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
     "In metres. A point with nothing this near keeps its own value, or has 0."},
    {"from", BRINE_GEOMETRY, "The points that have the attributes."},
    {0},
};

static const brine_parameter transfer_parameters[] = {
    {BRINE_PARAMETER(gathering, attributes, BRINE_TEXT), .doc = "Their names.",
     .flags = BRINE_REQUIRED | BRINE_WORDS},
    {0},
};

const brine_node_type BRINE_TYPE(transfer) = {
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
