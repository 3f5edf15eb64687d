/* Level sheets of quads, to be deformed. */
#include "brine_kernel.h"

#include "engine/nodekit/camera.h"
#include "engine/nodekit/share.h"

#define RADIANS (BRINE_PI / 180)

/* With x along its rows and z down its columns, the faces look up. */
static brine_geometry *make_sheet(size_t side, brine_error *error) {
    size_t faces = (side - 1) * (side - 1);
    brine_geometry *sheet = brine_geometry_create(side * side);
    if (!sheet || !brine_geometry_set_elements(sheet, BRINE_FACES, faces, 4 * faces))
        return brine_geometry_abandon(sheet, error);
    for (size_t face = 0; face < faces; face++) {
        size_t first = face + face / (side - 1);
        const size_t corners[] = {first, first + side, first + side + 1, first + 1};
        for (size_t c = 0; c < 4; c++)
            sheet->elements.corners[4 * face + c] = (uint32_t)corners[c];
        sheet->elements.starts[face + 1] = 4 * (face + 1);
    }
    return sheet;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    brine_geometry_maker *const *make = setup->node->type->variant;
    return brine_share_geometry(setup, setup->node->key, *make, setup->node->parameters, error);
}

#define RESOLUTION(record, usual)                                                                  \
    {                                                                                              \
        BRINE_PARAMETER(record, resolution, BRINE_INTEGER),                                        \
            .doc = "Points along each side.", .initial = {usual}, .minimum = 2, .maximum = 8192    \
    }

/* ---- A square ---- */

typedef struct grid {
    double center[3], size;
    int resolution;
} grid;

static brine_geometry *make_grid(const void *user, brine_error *error) {
    const grid *self = user;
    size_t side = (size_t)self->resolution;
    brine_geometry *sheet = make_sheet(side, error);
    for (size_t i = 0; sheet && i < side * side; i++) {
        size_t row = i / side, column = i % side;
        double shares[] = {(double)column / (double)(side - 1), 0.5,
                           (double)row / (double)(side - 1)};
        for (int axis = 0; axis < 3; axis++)
            sheet->position[axis][i] = self->center[axis] + (shares[axis] - 0.5) * self->size;
    }
    return sheet;
}

static const brine_parameter grid_parameters[] = {
    {BRINE_PARAMETER(grid, center, BRINE_TRIPLE), .doc = "Its middle.", .unit = "m",
     .minimum = -1e9, .maximum = 1e9},
    {BRINE_PARAMETER(grid, size, BRINE_NUMBER), .unit = "m", .doc = "Along x and z.",
     .initial = {10}, .minimum = 1e-6, .maximum = 1e9},
    RESOLUTION(grid, 128),
    {0},
};

const brine_node_type BRINE_TYPE(grid) = {
    .name = "grid",
    .doc = "A level square of quads.",
    .example = "b.grid { size = 50, resolution = 256 }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(grid), grid_parameters},
    .variant = &(brine_geometry_maker *const){make_grid},
    .build = build,
};

/* ---- What a camera sees ---- */

typedef struct camera_grid {
    double position[3], look_at[3], fov, aspect, reach, margin;
    int resolution;
} camera_grid;

/* The camera over the plane y = 0; one below it is mirrored. Its rows of pixels meet the plane in
 * straight lines, each at one angle below the horizon. */
typedef struct view {
    double forward[2], height, pitch; /* downward */
    double half_width;
    brine_interval rows; /* on a screen at a distance of 1, upward */
} view;

static view view_of(const camera_grid *self) {
    double x = self->look_at[0] - self->position[0], z = self->look_at[2] - self->position[2];
    double down = copysign(1, self->position[1]) * (self->position[1] - self->look_at[1]);
    double level = hypot(x, z), half_width = tan(self->fov * RADIANS / 2);
    view view = {{level > 0 ? x / level : 0, level > 0 ? z / level : -1},
                 brine_max(fabs(self->position[1]), self->margin / 4 + 1e-3),
                 atan2(down, level),
                 half_width};
    double half_angle = atan(half_width / self->aspect), horizon = atan2(view.height, self->reach);
    view.rows.low = tan(view.pitch - brine_min(view.pitch + half_angle, BRINE_PI - horizon));
    view.rows.high = tan(brine_clamp(view.pitch - horizon, -half_angle, half_angle));
    return view;
}

/* `across` goes from -1 to 1, and `near` from 0 to 1. The margin is spread over the whole sheet. */
static void project(const camera_grid *self, const view *view, double across, double near,
                    double place[2]) {
    double row = view->rows.high + near * (view->rows.low - view->rows.high);
    double depth = view->height / (sin(view->pitch) - row * cos(view->pitch));
    double ahead =
        depth * (cos(view->pitch) + row * sin(view->pitch)) + self->margin * (1 - 2 * near);
    double right = across * (depth * view->half_width + self->margin);
    place[0] = self->position[0] + ahead * view->forward[0] - right * view->forward[1];
    place[1] = self->position[2] + ahead * view->forward[1] + right * view->forward[0];
}

static bool check_camera(const brine_node *node, brine_error *error) {
    const camera_grid *self = node->parameters;
    if (!brine_check_camera(self->position, self->look_at, error))
        return false;
    view view = view_of(self);
    return view.rows.low < view.rows.high - 1e-9 ||
           brine_fail(error, "the camera sees nothing of the plane y = 0 within its reach");
}

static double distance_between(const brine_geometry *sheet, size_t a, size_t b) {
    return hypot(sheet->position[0][a] - sheet->position[0][b],
                 sheet->position[2][a] - sheet->position[2][b]);
}

static brine_geometry *make_camera_grid(const void *user, brine_error *error) {
    const camera_grid *self = user;
    const view view = view_of(self);
    size_t side = (size_t)self->resolution;
    brine_geometry *sheet = make_sheet(side, error);
    const brine_attribute *widths =
        sheet ? brine_geometry_add(sheet, "width", BRINE_ATTRIBUTE_FLOAT, 1) : NULL;
    if (!widths)
        return brine_geometry_abandon(sheet, error);
    for (size_t i = 0; i < side * side; i++) {
        size_t row = i / side, column = i % side;
        double place[2], last = (double)(side - 1);
        project(self, &view, 2 * (double)column / last - 1, (double)row / last, place);
        sheet->position[0][i] = place[0];
        sheet->position[2][i] = place[1];
    }
    for (size_t i = 0; i < side * side; i++)
        brine_attribute_set(widths, 0, i,
                            sqrt(distance_between(sheet, i, i % side ? i - 1 : i + 1) *
                                 distance_between(sheet, i, i < side ? i + side : i - side)));
    return sheet;
}

static const brine_parameter camera_grid_parameters[] = {
    BRINE_CAMERA_PARAMETERS(camera_grid),
    {BRINE_PARAMETER(camera_grid, reach, BRINE_NUMBER), .unit = "m",
     .doc = "Where the sheet ends, short of the horizon.", .initial = {1e4}, .minimum = 1,
     .maximum = 1e8},
    {BRINE_PARAMETER(camera_grid, margin, BRINE_NUMBER), .unit = "m",
     .doc = "Beyond the picture's edges, for the water that waves bring into it.", .initial = {4},
     .maximum = 1e6},
    RESOLUTION(camera_grid, 512),
    {0},
};

const brine_node_type BRINE_TYPE(camera_grid) = {
    .name = "camera_grid",
    .doc =
        "Quads on the plane y = 0 that are evenly spaced in a camera's picture. Each point's "
        "'width' is the size of its quad, so a deformer leaves out the waves that it cannot show.",
    .example = "b.camera_grid { position = { 0, 6, 30 }, look_at = { 0, 0, 0 } }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(camera_grid), camera_grid_parameters},
    .variant = &(brine_geometry_maker *const){make_camera_grid},
    .check = check_camera,
    .build = build,
};
