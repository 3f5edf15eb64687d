/* What a glTF, FBX, Alembic or USD file holds. Sizes are in metres, with y up. */
#include "engine/host/facts.h"

#include "engine/geometry/combine.h"
#include "engine/nodekit/playback.h"

enum {
    MOST_LISTED = 500 /* objects of one kind */
};

#define SHAPES (BRINE_MESH_OBJECT | BRINE_POINTS_OBJECT | BRINE_CURVES_OBJECT)

typedef struct study {
    brine_posing posing; /* at the start of the usual clip */
    brine_affine to_world;
    double fps;
    const fact_sink *report;
} study;

static brine_geometry *gather(study *job, const size_t *objects, size_t count, brine_error *error) {
    brine_geometry *shape = brine_posing_gather(&job->posing, objects, count, 1, false, error);
    return brine_geometry_keep_if(
        shape && (brine_geometry_transform(shape, &job->to_world) || brine_fail_memory(error)),
        shape);
}

static void tell_times(const study *job, brine_interval times) {
    if (times.low > times.high)
        return;
    tell_numbers(job->report, "seconds", (const double[]){times.low, times.high}, 2);
    tell_numbers(job->report, "frames",
                 (const double[]){round(1e3 * times.low * job->fps) / 1e3,
                                  round(1e3 * times.high * job->fps) / 1e3},
                 2);
}

static void tell_clips(const study *job) {
    const brine_asset *asset = job->posing.asset;
    if (!asset->clips.count || !asset->clips.items->name)
        return;
    tell(job->report, (brine_fact){BRINE_FACT_LIST, "clips"});
    for (const brine_clip *clip = asset->clips.items;
         clip < asset->clips.items + asset->clips.count; clip++) {
        tell(job->report, (brine_fact){BRINE_FACT_GROUP});
        tell_text(job->report, "name", clip->name);
        tell_times(job, clip->times);
        tell_text(job->report, "problem", clip->problem);
        tell(job->report, (brine_fact){BRINE_FACT_GROUP_END});
    }
    tell(job->report, (brine_fact){BRINE_FACT_LIST_END});
}

static void tell_object(study *job, size_t number) {
    const brine_asset *asset = job->posing.asset;
    const brine_object *object = &asset->objects.items[number];
    brine_error problem = {""};
    const brine_placement *placed = brine_posing_place(&job->posing, number, &problem);
    brine_geometry *shape = placed && !placed->is_hidden && object->kind & SHAPES
                                ? gather(job, &number, 1, &problem)
                                : NULL;
    bool is_camera = object->kind == BRINE_CAMERA_OBJECT,
         moves = brine_object_mover(asset, number) != BRINE_NO_OBJECT;
    brine_lens lens;
    tell(job->report, (brine_fact){BRINE_FACT_GROUP});
    tell_text(job->report, "name", brine_object_path(asset, number).text);
    tell_text(job->report, "kind", is_camera ? NULL : brine_object_kind_name(object->kind));
    tell_text(job->report, "motion",
              object->deforms ? is_camera ? "moves or zooms" : "deforms"
              : moves         ? "moves"
                              : "none");
    tell_text(job->report, "visibility",
              object->blinks                              ? "changes"
              : placed && placed->is_hidden && !is_camera ? "hidden"
                                                          : NULL);
    if (shape)
        tell_number(job->report, "points", (double)shape->point_count);
    if (is_camera && asset->format->lens(asset, number, job->posing.cue, &lens, &problem))
        tell_number(job->report, lens.half_width != 0 ? "fov" : "vertical_fov",
                    atan(lens.half_width != 0 ? lens.half_width : lens.half_height) * 360 /
                        BRINE_PI);
    tell_text(job->report, "problem", *problem.message ? problem.message : NULL);
    tell(job->report, (brine_fact){BRINE_FACT_GROUP_END});
    brine_geometry_destroy(shape);
}

static void tell_objects(study *job, const char *heading, unsigned kinds) {
    const brine_asset *asset = job->posing.asset;
    size_t count = 0;
    for (size_t i = 0; i < asset->objects.count; i++) {
        if (!(asset->objects.items[i].kind & kinds) || count++ >= MOST_LISTED)
            continue;
        if (count == 1)
            tell(job->report, (brine_fact){BRINE_FACT_LIST, heading});
        tell_object(job, i);
    }
    if (count)
        tell(job->report, (brine_fact){BRINE_FACT_LIST_END});
    if (count > MOST_LISTED)
        tell_number(job->report, brine_path_of("more_%s", heading).text,
                    (double)(count - MOST_LISTED));
}

/* Its meshes as one or, if it has none, its points. */
static brine_geometry *gather_all(study *job, brine_error *error) {
    const brine_asset *asset = job->posing.asset;
    BRINE_ARRAY(size_t) objects = {0};
    bool ok = true;
    for (unsigned kinds = BRINE_MESH_OBJECT; kinds & SHAPES && !objects.count; kinds <<= 1)
        for (size_t i = 0; ok && i < asset->objects.count; i++)
            ok = asset->objects.items[i].kind != kinds || BRINE_PUSH(objects, i) ||
                 brine_fail_memory(error);
    brine_geometry *all = ok ? gather(job, objects.items, objects.count, error) : NULL;
    free(objects.items);
    return all;
}

bool brine_describe_asset(const char *path, const fact_sink *report, brine_error *error) {
    brine_mesh_file file = {path};
    brine_asset *asset = brine_asset_open(&file, error);
    brine_mesh_file_release(&file);
    if (!asset)
        return false;
    study job = {{asset}, .fps = asset->fps > 0 ? asset->fps : 24, report};
    brine_interval times;
    brine_asset_clip(asset, NULL, &job.posing.cue.clip, &times, NULL);
    job.posing.cue.time = isfinite(times.low) ? times.low : 0;
    brine_geometry *all = brine_mesh_space_to_world(&asset->space, &job.to_world, error) &&
                                  brine_posing_start(&job.posing, error)
                              ? gather_all(&job, error)
                              : NULL;
    bool ok = all || brine_error_prepend(error, "%s: ", path);
    if (all) {
        tell(report, (brine_fact){BRINE_FACT_GROUP});
        tell_text(report, "format", "mesh");
        tell_text(report, "file_format", asset->format_name);
        tell_number(report, "unit", asset->space.unit);
        tell_text(report, "up", brine_up_names[asset->space.up]);
        tell_number(report, asset->fps > 0 ? "fps" : "assumed_fps", job.fps);
        tell_times(&job, times);
        if (all->point_count)
            brine_tell_geometry(report, all);
        tell_objects(&job, "objects", SHAPES | BRINE_UNREAD_OBJECT);
        tell_objects(&job, "cameras", BRINE_CAMERA_OBJECT);
        tell_clips(&job);
        tell(report, (brine_fact){BRINE_FACT_GROUP_END});
    }
    brine_geometry_destroy(all);
    brine_posing_release(&job.posing);
    brine_asset_destroy(asset);
    return ok;
}
