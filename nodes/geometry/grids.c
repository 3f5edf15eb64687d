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

static const brine_geometry *build_grid(const brine_setup *setup, brine_error *error) {
    return brine_share_geometry(setup, setup->node->key, make_grid, setup->node->parameters, error);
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
    .build = build_grid,
};

/* ---- What a camera sees ---- */

typedef struct camera_grid {
    brine_view view;
    double reach, margin;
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
    double x = self->view.look_at[0] - self->view.position[0],
           z = self->view.look_at[2] - self->view.position[2];
    double down =
        copysign(1, self->view.position[1]) * (self->view.position[1] - self->view.look_at[1]);
    double level = hypot(x, z), half_width = tan(self->view.fov * RADIANS / 2);
    view view = {{level > 0 ? x / level : 0, level > 0 ? z / level : -1},
                 brine_max(fabs(self->view.position[1]), self->margin / 4 + 1e-3),
                 atan2(down, level),
                 half_width};
    double half_angle = atan(half_width / self->view.aspect),
           horizon = atan2(view.height, self->reach);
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
    place[0] = self->view.position[0] + ahead * view->forward[0] - right * view->forward[1];
    place[1] = self->view.position[2] + ahead * view->forward[1] + right * view->forward[0];
}

static bool check_sight(const camera_grid *self, brine_error *error) {
    view view = view_of(self);
    return view.rows.low < view.rows.high - 1e-9 ||
           brine_fail(error, "the camera sees nothing of the plane y = 0 within its reach");
}

static bool check_camera(const brine_node *node, brine_error *error) {
    const camera_grid *self = node->parameters;
    return brine_check_view(node, &self->view, error) &&
           (brine_camera_input(node) || check_sight(self, error));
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

/* An upright view that holds all of a picture which may be rolled or shifted. */
static brine_view upright_view(const brine_camera *camera, double aspect) {
    brine_view view;
    double half[] = {camera->half_width + fabs(camera->shift[0]),
                     camera->half_width / aspect + fabs(camera->shift[1])};
    double tilt = atan2(fabs(camera->right[1]), fabs(camera->up[1]));
    double across = cos(tilt) * half[0] + sin(tilt) * half[1],
           up = sin(tilt) * half[0] + cos(tilt) * half[1];
    if (hypot(camera->right[1], camera->up[1]) < 1e-3)
        across = up = hypot(half[0], half[1]);
    for (int c = 0; c < 3; c++)
        view.look_at[c] = (view.position[c] = camera->position[c]) + camera->forward[c];
    view.fov = 2 * atan(across) / RADIANS;
    view.aspect = across / up;
    return view;
}

static const brine_geometry *build_camera_grid(const brine_setup *setup, brine_error *error) {
    camera_grid self = *(const camera_grid *)setup->node->parameters;
    brine_camera camera;
    if (!brine_view_camera(setup, &self.view, &camera, error))
        return NULL;
    if (brine_camera_input(setup->node))
        self.view = upright_view(&camera, self.view.aspect);
    return check_sight(&self, error)
               ? brine_share_geometry(setup,
                                      brine_key_add(setup->node->key, &self.view, sizeof self.view),
                                      make_camera_grid, &self, error)
               : NULL;
}

/* Without the stand-in for an absent camera, it has the key by which stored frames are found. */
static const brine_node *expand_camera_grid(brine_builder *builder, const brine_node *node) {
    brine_node model = *node;
    model.input_count = 0;
    return !node->input_count || brine_camera_input(node) ? node : brine_make_like(builder, &model);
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
    .inputs = (const brine_input[]){BRINE_CAMERA_INPUT, {0}},
    .check = check_camera,
    .expand = expand_camera_grid,
    .build = build_camera_grid,
};
