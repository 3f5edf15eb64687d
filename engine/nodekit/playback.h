/* Playing an asset in a shot: what the nodes that read glTF, FBX, Alembic and USD share. */
#pragma once

#include "engine/graph/nodes.h"
#include "engine/io/asset/asset.h"

/* Such a node's parameters start with these. */
#define BRINE_PLAYBACK_MEMBERS                                                                     \
    const char *path, *object, *clip;                                                              \
    double speed, offset, unit;                                                                    \
    int up, front;                                                                                 \
    bool loop, by_frame, still, left_handed, legacy

typedef struct brine_playback {
    BRINE_PLAYBACK_MEMBERS;
} brine_playback;

/* clang-format off */
#define BRINE_FILE_SPACE_PARAMETERS(record) \
    {BRINE_PARAMETER(record, up, BRINE_CHOICE), \
     .doc = "The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y). If " \
            "absent, an FBX or USD file's own, or else y.", \
     .flags = BRINE_INFERRED, .choices = brine_up_names}, \
    {BRINE_PARAMETER(record, unit, BRINE_NUMBER), .unit = "m", \
     .doc = "The file's unit of length, for positions and velocities. If absent, an FBX or USD " \
            "file's own, or else 1.", \
     .flags = BRINE_INFERRED, .initial = {1}, .minimum = 1e-9, .maximum = 1e9}
#define BRINE_FILE_AXES_PARAMETERS(record) \
    {BRINE_PARAMETER(record, front, BRINE_CHOICE), \
     .doc = "The file's axis that becomes z. If this and `up` are absent, an FBX file's own.", \
     .flags = BRINE_INFERRED, .choices = brine_front_names}, \
    {BRINE_PARAMETER(record, left_handed, BRINE_BOOLEAN), \
     .doc = "The file's axes are left-handed, so x is mirrored. If this and `up` are absent, as an " \
            "FBX file says.", \
     .flags = BRINE_INFERRED}
#define BRINE_PLAYBACK_PARAMETERS(record) \
    {BRINE_PARAMETER(record, object, BRINE_TEXT), \
     .doc = "Take only what is or lies under this: a name, a path, or a pattern like \"wheel*\"."}, \
    {BRINE_PARAMETER(record, clip, BRINE_TEXT), \
     .doc = "The name or number of the animation to play; the first if absent."}, \
    {BRINE_PARAMETER(record, loop, BRINE_BOOLEAN), .doc = "Repeat the clip, and do not hold its ends."}, \
    {BRINE_PARAMETER(record, speed, BRINE_NUMBER), .doc = "Of the clip, from its start.", \
     .initial = {1}, .minimum = -1e3, .maximum = 1e3}, \
    {BRINE_PARAMETER(record, offset, BRINE_NUMBER), .unit = "frames", \
     .doc = "Play it this much later.", .minimum = -1e7, .maximum = 1e7}, \
    {BRINE_PARAMETER(record, by_frame, BRINE_BOOLEAN), \
     .doc = "Keep to the shot's frames under a `time_scale`, as for animation that is slow already."}
/* clang-format on */

extern const char *const brine_up_names[], *const brine_front_names[];

brine_mesh_space brine_playback_space(const brine_playback *self);
/* Refuses the parameters of a playback, for a file that has nothing to play. */
bool brine_check_unplayed(const brine_playback *self, brine_error *error);

/* ---- Compiling ---- */

/* A node's `output`. A rigid part has two: its shape at rest, and then its motion for `follow`. */
enum {
    BRINE_UNPLAYED, /* nothing in it changes */
    BRINE_PLAYED,
    BRINE_FIXED_PART,
    BRINE_CHANGING_PART,
    BRINE_RIGID_PARTS
};

bool brine_playback_is_animated(const brine_node *node);
/* Fills in the file's units and axes, and sets the `output`. A file that cannot be read is left for
 * the snapshot to report. `kinds` are brine_object_kinds. */
const brine_node *brine_playback_expand(brine_builder *builder, const brine_node *node,
                                        unsigned kinds);
/* For a field of one input, which is a mesh: the union of the fields of its parts, of which each
 * rigid one is made once and then moved. The field itself if it has no such parts. */
const brine_node *brine_make_by_parts(brine_builder *builder, const brine_node *field);

/* ---- At a time ---- */

typedef struct brine_take {
    const brine_asset *asset;
    const struct brine_casting *casting;
    brine_cue cue;
    double speed;  /* the file's seconds in each of the world's */
    brine_key key; /* of the node, the files and the cue */
} brine_take;

bool brine_take_at(const brine_setup *setup, unsigned kinds, brine_take *take, brine_error *error);
const brine_selection *brine_take_selection(const brine_take *take);

/* Takes over geometry in the file's units and axes, and returns the node's. */
typedef brine_geometry *brine_geometry_finisher(brine_geometry *geometry, const brine_node *node,
                                                const char *path, brine_error *error);

const brine_geometry *brine_playback_build(const brine_setup *setup, unsigned kinds,
                                           brine_geometry_finisher *finish, brine_error *error);
