/* What a transform does to geometry. */
#include "engine/nodekit/pose.h"

#include "engine/nodekit/stream.h"

static bool start(brine_stage *stage, const brine_setup *setup, const brine_geometry *layout,
                  brine_error *error) {
    brine_pose *pose = brine_setup_allocate(setup, sizeof *pose, error);
    if (!pose || !brine_pose_at(setup, stage->node, setup->time, pose, error))
        return false;
    stage->state = pose;
    stage->mirrors = brine_volume_scale(&pose->to_world) < 0;
    stage->key = brine_key_add(stage->key, pose, sizeof *pose);
    return true;
}

static bool add_motion(brine_geometry *points, const brine_pose *pose) {
    const brine_attribute *velocity =
        brine_geometry_find_sized(points, "velocity", 3)
            ? brine_geometry_own(points, "velocity")
            : brine_geometry_add(points, "velocity", BRINE_ATTRIBUTE_FLOAT, 3);
    for (size_t i = 0; velocity && i < points->point_count; i++) {
        double position[3], added[3];
        brine_point_position(points, i, position);
        brine_affine_point(&pose->velocity, position, added);
        for (int c = 0; c < 3; c++)
            brine_attribute_set(velocity, c, i, brine_attribute_get(velocity, c, i) + added[c]);
    }
    return velocity;
}

static bool apply(brine_chunk *chunk, brine_error *error) {
    const brine_pose *pose = chunk->stage->state;
    return (brine_geometry_transform(chunk->points, &pose->to_world) &&
            (!brine_pose_changes(chunk->stage->node) || add_motion(chunk->points, pose))) ||
           brine_fail_memory(error);
}

const brine_operation brine_transform_operation = {.moves = true, .start = start, .apply = apply};
