#include "engine/nodekit/camera.h"

#include "engine/base/text.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/written.h"
#include "engine/nodekit/pose.h"

#define RADIANS (BRINE_PI / 180)

static void set_direction(double direction[3], const double from[3], const double to[3]) {
    for (int c = 0; c < 3; c++)
        direction[c] = to[c] - from[c];
    brine_normalize(direction);
}

/* With its up as near as may be to `up`. */
static void square_axes(brine_camera *camera, const double up[3]) {
    brine_normalize(camera->forward);
    brine_cross(camera->forward, up, camera->right);
    if (!(brine_length(camera->right) > 1e-6 * brine_length(up)))
        brine_cross(camera->forward, (const double[]){0, 0, copysign(1, camera->forward[1])},
                    camera->right);
    brine_normalize(camera->right);
    brine_cross(camera->right, camera->forward, camera->up);
}

static void aim(brine_camera *camera, const double target[3]) {
    set_direction(camera->forward, camera->position, target);
    square_axes(camera, (const double[]){0, 1, 0});
    camera->focus = brine_max(brine_distance(camera->position, target), 1e-6);
}

/* Anticlockwise, to someone behind it. */
static void roll(brine_camera *camera, double degrees) {
    double up[3];
    for (int c = 0; c < 3; c++)
        up[c] = cos(degrees * RADIANS) * camera->up[c] - sin(degrees * RADIANS) * camera->right[c];
    if (degrees != 0)
        square_axes(camera, up);
}

static void carry(brine_camera *camera, const brine_affine *map) {
    double position[3], forward[3], up[3];
    brine_affine_point(map, camera->position, position);
    for (int c = 0; c < 3; c++) {
        forward[c] = brine_dot(map->rows[c], camera->forward);
        up[c] = brine_dot(map->rows[c], camera->up);
    }
    memcpy(camera->position, position, sizeof position);
    memcpy(camera->forward, forward, sizeof forward);
    square_axes(camera, up);
}

/* ---- From a file ---- */

static bool shoot(brine_posing *posing, size_t object, const brine_playback *playback,
                  double aspect, brine_camera *camera, brine_error *error) {
    brine_mesh_space space = brine_playback_space(playback);
    const brine_placement *placed = brine_posing_place(posing, object, error);
    brine_affine to_world;
    brine_lens lens;
    if (!placed || !posing->asset->format->lens(posing->asset, object, posing->cue, &lens, error) ||
        !brine_mesh_space_to_world(&space, &to_world, error))
        return false;
    *camera = (brine_camera){.forward = {0, 0, -1},
                             .up = {0, 1, 0},
                             .shift = {lens.shift[0], lens.shift[1]},
                             .half_width =
                                 lens.half_width != 0 ? lens.half_width : lens.half_height * aspect,
                             .aperture = lens.aperture * space.unit};
    brine_affine map = brine_affine_then(&placed->map, &to_world);
    carry(camera, &map);
    if (lens.target != BRINE_NO_OBJECT) {
        if (!(placed = brine_posing_place(posing, lens.target, error)))
            return false;
        map = brine_affine_then(&placed->map, &to_world);
        aim(camera, (const double[]){map.rows[0][3], map.rows[1][3], map.rows[2][3]});
        roll(camera, lens.roll);
    }
    camera->focus = lens.focus > 0      ? lens.focus * space.unit
                    : camera->focus > 0 ? camera->focus
                                        : 10;
    return (camera->half_width > 0 && camera->half_width < 1e3 &&
            isfinite(brine_length(camera->position) + camera->focus) &&
            fabs(camera->shift[0]) + fabs(camera->shift[1]) < 1e3 &&
            fabs(brine_length(camera->up) - 1) < 1e-6) ||
           brine_fail(error, "its lens or its transform is not a usable one");
}

/* Maya exports its four viewports' cameras with the shot's. */
static bool choose_camera(const brine_take *take, size_t *object, brine_error *error) {
    const brine_selection *selection = brine_take_selection(take);
    size_t others = 0;
    *object = *selection->objects.items;
    for (size_t i = 0; i < selection->objects.count && selection->objects.count > 1; i++) {
        const char *name = take->asset->objects.items[selection->objects.items[i]].name;
        if (!brine_text_is_any(brine_text_of(name), BRINE_WORDS_OF("perspShape", "topShape",
                                                                   "frontShape", "sideShape"))) {
            others++;
            *object = selection->objects.items[i];
        }
    }
    if (selection->objects.count == 1 || others == 1)
        return true;
    brine_fail(error, "it has %zu cameras, so choose one with 'object', such as",
               selection->objects.count);
    for (size_t i = 0; i < selection->objects.count && i < 4; i++)
        brine_error_append(error, "%s %s", i ? "," : "",
                           brine_object_path(take->asset, selection->objects.items[i]).text);
    return false;
}

static bool from_file(const brine_setup *setup, double aspect, brine_camera *camera,
                      brine_error *error) {
    const brine_playback *playback = setup->node->parameters;
    brine_take take;
    size_t object = 0;
    if (!brine_take_at(setup, BRINE_CAMERA_OBJECT, &take, error))
        return false;
    brine_posing posing = {take.asset, take.cue};
    bool ok = choose_camera(&take, &object, error) && brine_posing_start(&posing, error) &&
              (shoot(&posing, object, playback, aspect, camera, error) ||
               brine_error_prepend(error, "%s: ", brine_object_path(take.asset, object).text));
    brine_posing_release(&posing);
    return ok || brine_error_prepend(error, "%s: ", playback->path);
}

/* ---- From its parameters ---- */

/* Those that vary, at this time, under the keys. `fov` is NaN if a file sets it. */
static brine_camera_settings settings_at(const brine_setup *setup) {
    brine_camera_settings self = *(const brine_camera_settings *)setup->node->parameters;
    const brine_tempo *tempo = brine_setup_tempo(setup);
    brine_keys keys = {self.keys, sizeof(brine_camera_key), self.interpolation};
    brine_parameters_at(setup->node, tempo, setup->time, &self);
    self.fov = self.path && !brine_is_given(setup->node, "fov") ? NAN : self.fov;
    self.aperture = self.path && !brine_is_given(setup->node, "aperture") ? NAN : self.aperture;
#define TAKE(member)                                                                               \
    brine_keys_at(&keys, tempo, offsetof(brine_camera_key, member),                                \
                  sizeof self.member > sizeof(double) ? 3 : 1, setup->time,                        \
                  (double *)&self.member, NULL)
    TAKE(position);
    TAKE(look_at);
    TAKE(roll);
    TAKE(focus);
    TAKE(aperture);
    if (TAKE(fov) > TAKE(focal_length))
        self.focal_length = NAN;
#undef TAKE
    for (int c = 0; c < 3; c++) {
        self.position[c] += self.velocity[c] * setup->time;
        self.look_at[c] += self.velocity[c] * setup->time;
    }
    return self;
}

static bool has_channel(const brine_camera_settings *self, const double *own, size_t offset) {
    brine_keys keys = {self->keys, sizeof(brine_camera_key)};
    return !isnan(*own) || brine_keys_interpolate(&keys, offset, 1, 0, &(double){0}, &(double){0});
}

bool brine_camera_frames(const brine_node *camera) {
    const brine_camera_settings *self = camera->parameters;
    bool has_aim = !brine_is_absent(camera, BRINE_CAMERA_AIM) ||
                   !brine_is_absent(camera, BRINE_CAMERA_CARRIER) ||
                   has_channel(self, self->look_at, offsetof(brine_camera_key, look_at));
    return !self->path &&
           !(has_aim && has_channel(self, self->position, offsetof(brine_camera_key, position)));
}

static bool pose_of_input(const brine_setup *setup, size_t input, brine_turn turn, brine_pose *pose,
                          brine_error *error) {
    const brine_geometry *points = brine_setup_geometry(setup, setup->node->inputs[input], error);
    return points &&
           (points->point_count || brine_fail(error, "its '%s' has no points on frame %g",
                                              setup->node->type->inputs[input].name,
                                              brine_setup_time_frame(setup, setup->time))) &&
           brine_followed_pose(points, turn, pose, error);
}

/* Open sides of the subject are taken to lie near the origin. */
static void frame(brine_camera_settings *self, const brine_box *subject, double half_angle) {
    double half[3], away[] = {0.4, 0.2, 1};
    for (int c = 0; c < 3; c++) {
        bool is_bounded = isfinite(subject->high[c] - subject->low[c]);
        half[c] = is_bounded ? (subject->high[c] - subject->low[c]) / 2 : 4;
        if (isnan(self->look_at[c]))
            self->look_at[c] = is_bounded ? subject->low[c] + half[c] : 0;
    }
    brine_normalize(away);
    for (int c = 0; c < 3; c++)
        if (isnan(self->position[c]))
            self->position[c] =
                self->look_at[c] + away[c] * brine_max(brine_length(half), 1e-3) / sin(half_angle);
}

static void set_lens(const brine_camera_settings *self, brine_camera *camera) {
    double own = camera->half_width; /* a file's */
    if (!isnan(self->focal_length))
        camera->half_width = self->film / 2 / brine_max(self->focal_length, 0.1);
    else if (!isnan(self->fov))
        camera->half_width = tan(brine_clamp(self->fov, 0.01, 170) * RADIANS / 2);
    for (int axis = 0; own > 0 && axis < 2; axis++)
        camera->shift[axis] *= camera->half_width / own;
    camera->shift[0] += 2 * camera->half_width * self->shift_x;
    camera->shift[1] += 2 * camera->half_width * self->shift_y;
    camera->aperture = isnan(self->aperture) ? camera->aperture : brine_max(self->aperture, 0);
}

static bool place(const brine_setup *setup, double aspect, const brine_box *subject,
                  brine_camera *camera, brine_error *error) {
    static const brine_turn turns[] = {BRINE_TURN_NEVER, BRINE_TURN_FULLY, BRINE_TURN_HEADING};
    const brine_node *node = setup->node;
    brine_camera_settings self = settings_at(setup);
    bool is_carried = !brine_is_absent(node, BRINE_CAMERA_CARRIER),
         is_aimed = !brine_is_absent(node, BRINE_CAMERA_AIM);
    brine_pose carrier = {0}, target = {0};
    *camera = (brine_camera){0};
    if ((self.path && !from_file(setup, aspect, camera, error)) ||
        (is_carried &&
         !pose_of_input(setup, BRINE_CAMERA_CARRIER, turns[self.turn], &carrier, error)) ||
        (is_aimed && !pose_of_input(setup, BRINE_CAMERA_AIM, BRINE_TURN_NEVER, &target, error)))
        return false;
    set_lens(&self, camera);
    if (is_carried && !is_aimed && !self.path && isnan(*self.look_at))
        brine_affine_point(&carrier.to_local, carrier.middle, self.look_at);
    if (is_aimed && isnan(*self.position) && !is_carried)
        memcpy(self.look_at, target.middle, sizeof target.middle);
    bool frames = brine_camera_frames(node);
    if (frames && !subject)
        return brine_fail(
            error,
            "it needs a 'position' and a 'look_at', or a 'path', to be given to another node");
    if (frames)
        frame(&self, subject, atan(camera->half_width * brine_min(1, 1 / aspect)));
    if (!self.path)
        memcpy(camera->position, self.position, sizeof self.position);
    if (!isnan(*self.look_at))
        aim(camera, self.look_at);
    if (is_carried)
        carry(camera, &carrier.to_world);
    if (is_aimed)
        aim(camera, target.middle);
    roll(camera, self.roll);
    camera->focus = isnan(self.focus) ? camera->focus : brine_max(self.focus, 1e-6);
    return brine_length(camera->forward) > 0.5 ||
           brine_fail(error, "at %g s it is at the place that it looks at", setup->time);
}

bool brine_camera_at(const brine_setup *setup, const brine_node *node, double aspect,
                     const brine_box *subject, brine_camera *camera, brine_error *error) {
    brine_setup own = *setup;
    own.node = node;
    return place(&own, aspect, subject, camera, error) || brine_error_at(error, &node->origin);
}

/* ---- Nodes that take one ---- */

const brine_node *brine_camera_input(const brine_node *node) {
    const brine_node *last = node->input_count ? node->inputs[node->input_count - 1] : NULL;
    return last && strcmp(last->type->name, "camera") == 0 ? last : NULL;
}

bool brine_check_aim(const double position[3], const double look_at[3], brine_error *error) {
    return brine_distance(position, look_at) != 0 ||
           brine_fail(error, "'position' and 'look_at' must differ");
}

bool brine_check_camera(const brine_node *node, brine_error *error) {
    return brine_camera_input(node) || brine_fail(error, "'camera' must be a b.camera");
}

bool brine_check_view(const brine_node *node, const brine_view *view, brine_error *error) {
    if (!brine_is_absent(node, node->input_count - 1) && !brine_check_camera(node, error))
        return false;
    if (!brine_camera_input(node) == !!isnan(*view->position))
        return brine_fail(error, "give either 'camera' or 'position'");
    return brine_check_aim(view->position, view->look_at, error);
}

brine_camera brine_camera_of_view(const brine_view *view) {
    brine_camera camera = {.half_width = tan(view->fov * BRINE_PI / 360)};
    memcpy(camera.position, view->position, sizeof camera.position);
    aim(&camera, view->look_at);
    return camera;
}

bool brine_view_camera(const brine_setup *setup, const brine_view *view, brine_camera *camera,
                       brine_error *error) {
    const brine_node *input = brine_camera_input(setup->node);
    if (!input)
        *camera = brine_camera_of_view(view);
    return !input || brine_camera_at(setup, input, view->aspect, NULL, camera, error);
}
