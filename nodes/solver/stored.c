/* The internal nodes that read a solver's frames. */
#include "engine/sim/stored.h"

#include "engine/geometry/combine.h"
#include "engine/nodekit/share.h"

#define A_LIQUID                                                                                   \
    "b.liquid { initial = b.sphere { radius = 1.2 }, voxel = 0.3, gravity = { 0, -1, 0 } }"

BRINE_ONCE brine_node_type BRINE_TYPE(simulation) = {
    .name = "simulation",
    .doc = "A solver's frames. It is never built itself: other nodes read them.",
    .example = A_LIQUID ".pressure",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY, .animated = true},
    .inputs = (const brine_input[]){{"inputs", BRINE_FIELD | BRINE_GEOMETRY, "The solver's.",
                                     BRINE_UNSAMPLED | BRINE_REPEATS},
                                    {0}},
    .parameters = {sizeof(brine_simulation), (const brine_parameter[]){{0}}},
};

/* ---- stored_grid ---- */

static bool infer_grid(const brine_node *node, brine_traits *traits, brine_error *error) {
    int kind = ((const brine_stored_grid *)node->parameters)->kind;
    *traits = (brine_traits){kind == BRINE_STORED_VECTOR ? BRINE_VEC3 : BRINE_FLOAT,
                             kind == BRINE_STORED_SURFACE ? BRINE_SURFACE : BRINE_SCALAR,
                             .animated = true, .filtered = true,
                             .narrow_band = kind == BRINE_STORED_SURFACE};
    return true;
}

/* A guided liquid's `change` is 0 from a few voxels away, so its composite gives no warning of a
 * splash that is high above the guide. The liquid's own surface does, and goes with it as a
 * channel. */
static const brine_node *grid_channel(brine_builder *builder, const brine_node *node,
                                      const char *name, const brine_node *const *inputs,
                                      bool found) {
    const brine_stored_grid *self = node->parameters;
    return strcmp(name, "outline") == 0 && strcmp(self->name, "change") == 0
               ? brine_make_level_grid(builder, node->inputs[0], "surface", BRINE_STORED_SURFACE,
                                       BRINE_LINEAR, self->level)
               : NULL;
}

static const brine_parameter grid_parameters[] = {
    {BRINE_PARAMETER(brine_stored_grid, name, BRINE_TEXT), .doc = "In the frame's file.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(brine_stored_grid, kind, BRINE_INTEGER), .doc = "What it holds."},
    {BRINE_PARAMETER(brine_stored_grid, interpolation, BRINE_INTEGER), .doc = "Between voxels."},
    {BRINE_PARAMETER(brine_stored_grid, level, BRINE_INTEGER), .doc = "Of an adaptive grid."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(stored_grid) = {
    .name = "stored_grid",
    .doc = "A grid of a solver's nearest frame.",
    .example = A_LIQUID ".velocity",
    .flags = BRINE_INTERNAL | BRINE_VOXELS,
    .inputs = brine_simulation_input,
    .parameters = {sizeof(brine_stored_grid), grid_parameters},
    .infer = infer_grid,
    .channel = grid_channel,
    .prepare = brine_prepare_stored_grid,
    .range = brine_range_grid,
    .evaluate = brine_evaluate_grid,
};

/* ---- stored_points ---- */

typedef struct stored_points {
    int place;
} stored_points;

static const brine_geometry *build_points(const brine_setup *setup, brine_error *error) {
    double age = 0;
    brine_geometry *points = brine_stored_points(setup, brine_nearest_frame(setup, &age),
                                                 brine_stored_place(setup->node), error);
    if (!points)
        return NULL;
    points->age = age;
    points->ages = true;
    return brine_share_aged(setup, points, error);
}

BRINE_ONCE brine_node_type BRINE_TYPE(stored_points) = {
    .name = "stored_points",
    .doc = "The particles of a solver's nearest frame, moved on by their velocity.",
    .example = A_LIQUID ".particles",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = brine_simulation_input,
    .parameters = {sizeof(stored_points),
                   (const brine_parameter[]){{BRINE_PARAMETER(stored_points, place, BRINE_INTEGER),
                                              .doc = "Of the solver among its companions."},
                                             {0}}},
    .build = build_points,
};

/* ---- frame_age ---- */

static const void *prepare_age(const brine_setup *setup, brine_error *error) {
    double *age = brine_setup_allocate(setup, sizeof *age, error);
    if (age)
        brine_nearest_frame(setup, age);
    return age;
}

static void range_number(brine_bound *bound) {
    float number = (float)*(const double *)bound->state;
    bound->result->value[0] = (brine_interval){number, number};
    bound->result->lipschitz = 0;
}

BRINE_KERNEL(evaluate_number) {
    BRINE_EACH_VECTOR (i, call->count)
        vdual_store(call->result, 0, i, vdual_constant(vsplat((float)*(const double *)call->state)),
                    gradient);
}

BRINE_ONCE brine_node_type BRINE_TYPE(frame_age) = {
    .name = "frame_age",
    .doc = "The seconds since a solver's nearest frame.",
    .example = A_LIQUID ".surface",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT},
    .inputs = brine_simulation_input,
    .prepare = prepare_age,
    .range = range_number,
    .evaluate = evaluate_number,
};

/* ---- stored_statistic ---- */

typedef struct stored_statistic {
    const char *name;
} stored_statistic;

static const void *prepare_statistic(const brine_setup *setup, brine_error *error) {
    const stored_statistic *self = setup->node->parameters;
    double *value = brine_setup_allocate(setup, sizeof *value, error);
    return value && brine_stored_statistic(setup, self->name, value, error) ? value : NULL;
}

BRINE_ONCE brine_node_type BRINE_TYPE(stored_statistic) = {
    .name = "stored_statistic",
    .doc = "A statistic of a solver's nearest frame.",
    .example = "b.wake_waves { b.plane {}, collider = b.sphere {}, cell = 0.5 }.waves",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT},
    .inputs = brine_simulation_input,
    .parameters = {sizeof(stored_statistic),
                   (const brine_parameter[]){{BRINE_PARAMETER(stored_statistic, name, BRINE_TEXT),
                                              .doc = "Its column.", .flags = BRINE_REQUIRED},
                                             {0}}},
    .prepare = prepare_statistic,
    .range = range_number,
    .evaluate = evaluate_number,
};

/* ---- stored_motion ---- */

typedef struct passage {
    const brine_geometry *ends[2];
    double share, seconds;
} passage;

static void read_vector(const brine_geometry *point, const char *name, double vector[3]) {
    for (int c = 0; c < 3; c++)
        vector[c] = brine_attribute_get(brine_geometry_find(point, name), c, 0);
}

static void write_vector(const brine_geometry *point, const char *name, const double vector[3]) {
    for (int c = 0; c < 3; c++)
        brine_attribute_set(brine_geometry_find(point, name), c, 0, vector[c]);
}

/* The cubic through the position or an axis at both ends, with the rates that it has there. */
static void follow_curve(const passage *way, const char *name, double value[3], double rate[3]) {
    double ends[2][3], rates[2][3], spin[3], t = way->share;
    for (int end = 0; end < 2; end++) {
        read_vector(way->ends[end], name, ends[end]);
        read_vector(way->ends[end], "velocity", rates[end]);
        read_vector(way->ends[end], "spin", spin);
        if (strcmp(name, "position") != 0)
            brine_cross(spin, ends[end], rates[end]);
    }
    for (int c = 0; c < 3; c++) {
        double mean = (ends[1][c] - ends[0][c]) / way->seconds;
        double square = 3 * mean - 2 * rates[0][c] - rates[1][c],
               cube = rates[0][c] + rates[1][c] - 2 * mean;
        value[c] = ends[0][c] + way->seconds * t * (rates[0][c] + t * (square + t * cube));
        rate[c] = rates[0][c] + t * (2 * square + 3 * t * cube);
    }
}

static brine_geometry *make_between(const void *user, brine_error *error) {
    const passage *way = user;
    brine_geometry *point = brine_geometry_slice(way->ends[0], 0, 1);
    bool ok = point;
    const char *const names[] = {"position", "axis_x", "axis_y", "axis_z", "velocity", "spin"};
    for (size_t i = 0; ok && i < BRINE_COUNT_OF(names); i++)
        ok = brine_geometry_own(point, names[i]);
    if (!ok) {
        brine_geometry_destroy(point);
        brine_fail_memory(error);
        return NULL;
    }
    double value[3], rate[3], turning[3], spin[3] = {0};
    for (int i = 3; i >= 0; i--) {
        follow_curve(way, names[i], value, rate);
        write_vector(point, names[i], value);
        brine_cross(value, rate, turning);
        for (int c = 0; i > 0 && c < 3; c++)
            spin[c] += turning[c] / 2;
    }
    write_vector(point, "velocity", rate);
    write_vector(point, "spin", spin);
    return point;
}

static const brine_geometry *build_motion(const brine_setup *setup, brine_error *error) {
    double age = 0;
    int frame = brine_frame_before(brine_first_frame(setup->node->inputs[0]), setup->time,
                                   brine_setup_tempo(setup), &age);
    double length = brine_frame_length(brine_setup_tempo(setup), frame + 1);
    passage way = {{brine_stored_points(setup, frame, 0, error)}, age / length, length};
    if (!way.ends[0] || age == 0)
        return way.ends[0];
    if (!(way.ends[1] = brine_stored_points(setup, frame + 1, 0, error)))
        return NULL;
    return brine_share_geometry(setup, brine_key_add(way.ends[1]->key, &age, sizeof age),
                                make_between, &way, error);
}

BRINE_ONCE brine_node_type BRINE_TYPE(stored_motion) = {
    .name = "stored_motion",
    .doc = "A rigid body's one point, on a smooth curve between a solver's frames.",
    .example = "b.buoyancy { b.sphere {}, b.plane {}, density = 300, voxel = 0.5 }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = brine_simulation_input,
    .build = build_motion,
};
