/* The shot's camera. */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/graph/varying.h"
#include "engine/graph/written.h"
#include "engine/nodekit/camera.h"
#include "engine/nodekit/share.h"

typedef brine_camera_settings camera;

static bool check(const brine_node *node, brine_error *error) {
    const camera *self = node->parameters;
    brine_keys keys = {self->keys, sizeof(brine_camera_key)};
    bool has_length = !isnan(self->focal_length);
    bool is_placed = !isnan(*self->position) || brine_length(self->velocity) != 0;
    for (const brine_camera_key *key = self->keys.rows;
         key && key < (const brine_camera_key *)self->keys.rows + self->keys.count; key++) {
        is_placed |= !isnan(*key->position);
        has_length |= !isnan(key->focal_length);
    }
    if (!has_length && brine_is_given(node, "film"))
        return brine_fail(error, "'film' needs a 'focal_length'");
    if (self->shutter_close < self->shutter_open)
        return brine_fail(error, "'shutter_close' must not be before 'shutter_open'");
    if (self->path && is_placed)
        return brine_fail(
            error,
            "a camera from a 'path' is placed by its file, and takes no 'position' or 'velocity'");
    if (self->path && (!brine_is_asset(self->path) || brine_has_extension(self->path, ".dae")))
        return brine_fail(error, "'path' must be a glTF, FBX, Alembic or USD file");
    if (!isnan(self->focal_length) && brine_is_given(node, "fov"))
        return brine_fail(error, "give either 'fov' or 'focal_length'");
    return (self->path || brine_check_unplayed(node->parameters, error)) &&
           brine_keys_check(&keys, error) &&
           (brine_node_varies(node) || brine_check_aim(self->position, self->look_at, error));
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const camera *self = node->parameters;
    traits->animated |=
        self->keys.count || brine_length(self->velocity) != 0 || brine_playback_is_animated(node);
    return true;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    return ((const camera *)node->parameters)->path
               ? brine_playback_expand(builder, node, BRINE_CAMERA_OBJECT)
               : node;
}

static const brine_input inputs[] = {
    {"look_at", BRINE_GEOMETRY, "Geometry to aim at the middle of.",
     BRINE_OPTIONAL | BRINE_UNSAMPLED},
    {"follow", BRINE_GEOMETRY,
     "Carries the camera, and any point that it looks at. Both are then from the middle of this "
     "geometry; "
     "or, for one point such as a `buoyancy`, they move as `follow` would move them.",
     BRINE_OPTIONAL | BRINE_UNSAMPLED},
    {0},
};

/* clang-format off */
#define KEYED(member, type, its_unit, low, high) \
    {BRINE_PARAMETER(brine_camera_key, member, type), .unit = (its_unit), .doc = "Its value then.", \
     .flags = BRINE_OPEN, .minimum = (low), .maximum = (high)}
/* clang-format on */

static const brine_parameter key_parameters[] = {
    BRINE_KEY_TIME_PARAMETER(brine_camera_key),
    BRINE_KEY_FRAME_PARAMETER(brine_camera_key),
    KEYED(position, BRINE_TRIPLE, "m", -1e9, 1e9),
    KEYED(look_at, BRINE_TRIPLE, "m", -1e9, 1e9),
    KEYED(roll, BRINE_NUMBER, "degrees", -1e6, 1e6),
    KEYED(fov, BRINE_NUMBER, "degrees", 0.01, 170),
    KEYED(focal_length, BRINE_NUMBER, "mm", 0.1, 1e5),
    KEYED(focus, BRINE_NUMBER, "m", 1e-6, 1e9),
    KEYED(aperture, BRINE_NUMBER, "m", 0, 100),
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(camera, position, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the subject is framed.", .flags = BRINE_OPEN | BRINE_VARIES,
     .minimum = -1e9, .maximum = 1e9},
    {BRINE_PARAMETER(camera, look_at, BRINE_TRIPLE), .unit = "m",
     .doc = "If absent, the subject's centre.", .flags = BRINE_OPEN | BRINE_VARIES, .minimum = -1e9,
     .maximum = 1e9},
    {BRINE_PARAMETER(camera, velocity, BRINE_TRIPLE), .unit = "m/s",
     .doc = "Carries both of those, from where they are at time 0.", .minimum = -1e4,
     .maximum = 1e4},
    {BRINE_PARAMETER(camera, roll, BRINE_NUMBER), .unit = "degrees",
     .doc = "Turns it anticlockwise, as seen from behind.", .flags = BRINE_VARIES, .minimum = -1e6,
     .maximum = 1e6},
    {BRINE_PARAMETER(camera, turn, BRINE_CHOICE),
     .doc = "Whether it turns with a point that it follows: not at all, fully, or only about y.",
     .choices = (const char *const[]){"never", "fully", "heading", NULL}},
    {BRINE_PARAMETER(camera, fov, BRINE_NUMBER), .unit = "degrees", .doc = "From side to side.",
     .flags = BRINE_VARIES, .initial = {50}, .minimum = 0.01, .maximum = 170},
    {BRINE_PARAMETER(camera, focal_length, BRINE_NUMBER), .unit = "mm", .doc = "In place of `fov`.",
     .flags = BRINE_OPEN | BRINE_VARIES, .minimum = 0.1, .maximum = 1e5},
    {BRINE_PARAMETER(camera, film, BRINE_NUMBER), .unit = "mm",
     .doc = "The width of the film back, which the picture fills.", .initial = {36}, .minimum = 0.1,
     .maximum = 1e3},
    {BRINE_PARAMETER(camera, shift_x, BRINE_NUMBER),
     .doc = "Moves the film to the right, by this share of its width.", .flags = BRINE_VARIES,
     .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, shift_y, BRINE_NUMBER), .doc = "Moves it up, likewise by its width.",
     .flags = BRINE_VARIES, .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, exposure, BRINE_NUMBER), .unit = "stops", .doc = "Brightens a PNG.",
     .flags = BRINE_VARIES, .minimum = -30, .maximum = 30},
    {BRINE_PARAMETER(camera, glare, BRINE_NUMBER),
     .doc = "The share of light that the lens spreads around highlights, in a PNG.",
     .flags = BRINE_VARIES, .initial = {0.06}, .maximum = 1},
    {BRINE_PARAMETER(camera, aperture, BRINE_NUMBER), .unit = "m",
     .doc = "The lens's diameter, for depth of field: its focal length over its f-number.",
     .flags = BRINE_VARIES, .maximum = 100},
    {BRINE_PARAMETER(camera, focus, BRINE_NUMBER), .unit = "m",
     .doc = "The depth that is sharp. If absent, that of 'look_at'.",
     .flags = BRINE_OPEN | BRINE_VARIES, .minimum = 1e-6, .maximum = 1e9},
    {BRINE_PARAMETER(camera, shutter_open, BRINE_NUMBER), .unit = "frames",
     .doc = "From the frame's time.", .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, shutter_close, BRINE_NUMBER), .unit = "frames",
     .doc = "0.5 gives the motion blur of a 180-degree shutter.", .minimum = -10, .maximum = 10},
    {BRINE_PARAMETER(camera, filter, BRINE_NUMBER), .unit = "pixels",
     .doc = "The filter width that rays ask of the graph.", .initial = {0.7}, .maximum = 100},
    {BRINE_PARAMETER(camera, keys, BRINE_ROWS),
     .doc = "Keyframes, in order. They override whatever they set; the ends are held.",
     .row = {sizeof(brine_camera_key), key_parameters}},
    BRINE_EASING_PARAMETER(camera),
    {BRINE_PARAMETER(camera, path, BRINE_PATH),
     .doc = "A glTF, FBX, Alembic or USD file, whose camera gives its place, aim and lens. An aim "
            "or a lens that is "
            "given here overrides the file's."},
    BRINE_PLAYBACK_PARAMETERS(camera),
    BRINE_FILE_SPACE_PARAMETERS(camera),
    BRINE_FILE_AXES_PARAMETERS(camera),
    {0},
};

const brine_node_type BRINE_TYPE(camera) = {
    .name = "camera",
    .doc = "The table 'scene.camera', for brine render. As a node, it can also be given to "
           "`frustum`, `camera_mesh` and `camera_grid`.",
    .example = "b.camera { position = { 0, 2, 10 }, look_at = { 0, 0, 0 } }",
    .flags = BRINE_NAMED,
    .traits = {BRINE_SETTINGS},
    .inputs = inputs,
    .parameters = {sizeof(camera), parameters},
    .check = check,
    .infer = infer,
    .expand = expand,
};

/* ---- As a point, for hosts and for `follow` ---- */

typedef struct camera_point {
    double aspect, low[3], high[3], reach;
    int side;
} camera_point;

/* Turns its y to the outward normal of one of its frustum's sides, or of its far end. */
static void turn_to_side(brine_camera *seen, const camera_point *self) {
    double sign = self->side <= 2 ? 1 : -1;
    bool is_across = self->side % 2;
    double edge =
        sign * seen->shift[!is_across] + seen->half_width / (is_across ? 1 : self->aspect);
    for (int c = 0; c < 3; c++) {
        double out = is_across ? seen->right[c] : seen->up[c],
               along = is_across ? seen->up[c] : seen->right[c];
        seen->position[c] += self->side == 5 ? self->reach * seen->forward[c] : 0;
        seen->up[c] = self->side == 5 ? seen->forward[c]
                                      : (sign * out - edge * seen->forward[c]) / hypot(1, edge);
        seen->right[c] = along;
    }
    brine_cross(seen->up, seen->right, seen->forward);
}

static brine_geometry *make_point(const void *user, brine_error *error) {
    const brine_camera *seen = user;
    const struct {
        const char *name;
        const double *values;
    } vectors[] = {
        {"position", seen->position},
        {"axis_x", seen->right},
        {"axis_y", seen->up},
        {"axis_z", (const double[]){-seen->forward[0], -seen->forward[1], -seen->forward[2]}},
        {"screen", (const double[]){seen->shift[0], seen->shift[1], seen->half_width}},
        {"lens", (const double[]){seen->aperture, seen->focus, 0}}};
    brine_geometry *point = brine_geometry_create(1);
    for (size_t i = 0; i < BRINE_COUNT_OF(vectors); i++) {
        const brine_attribute *attribute =
            !point ? NULL
            : i    ? brine_geometry_add(point, vectors[i].name, BRINE_ATTRIBUTE_DOUBLE, 3)
                   : point->attributes;
        if (!attribute)
            return brine_geometry_abandon(point, error);
        brine_attribute_set_vector(attribute, 0, vectors[i].values);
    }
    return point;
}

static const brine_geometry *build_point(const brine_setup *setup, brine_error *error) {
    const camera_point *self = setup->node->parameters;
    brine_box subject;
    brine_camera seen;
    for (int c = 0; c < 3; c++) {
        subject.low[c] = self->low[c] > -BRINE_HUGE ? self->low[c] : -INFINITY;
        subject.high[c] = self->high[c] < BRINE_HUGE ? self->high[c] : INFINITY;
    }
    if (!brine_camera_at(setup, setup->node->inputs[0], self->aspect,
                         isnan(*self->low) ? NULL : &subject, &seen, error))
        return NULL;
    if (self->side)
        turn_to_side(&seen, self);
    return brine_share_geometry(setup, brine_key_add_text(BRINE_KEY_OF(seen), "camera"), make_point,
                                &seen, error);
}

static const brine_parameter point_parameters[] = {
    {BRINE_PARAMETER(camera_point, aspect, BRINE_NUMBER), .doc = "Of the picture.",
     .flags = BRINE_POSITIVE, .initial = {1}},
    {BRINE_PARAMETER(camera_point, low, BRINE_TRIPLE), .unit = "m",
     .doc = "A corner of its subject.", .flags = BRINE_OPEN},
    {BRINE_PARAMETER(camera_point, high, BRINE_TRIPLE), .unit = "m", .doc = "The other.",
     .flags = BRINE_OPEN},
    {BRINE_PARAMETER(camera_point, side, BRINE_INTEGER),
     .doc = "Of its frustum: right, top, left, bottom or far; 0 for the camera itself.",
     .maximum = 5},
    {BRINE_PARAMETER(camera_point, reach, BRINE_NUMBER), .unit = "m", .doc = "To the far side."},
    {0},
};

const brine_node_type BRINE_TYPE(camera_point) = {
    .name = "camera_point",
    .doc = "A camera as one point, with its axes and its lens.",
    .example = "b.frustum { camera = b.camera { position = { 0, 1, 4 }, look_at = 0, velocity = 1 "
               "}, reach = 6 }",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"camera", BRINE_SETTINGS, "A camera.", BRINE_UNSAMPLED}, {0}},
    .parameters = {sizeof(camera_point), point_parameters},
    .check = brine_check_camera,
    .build = build_point,
};
