#include "engine/io/asset/import.h"

#include "engine/geometry/combine.h"

static brine_geometry *gather_faces(const brine_asset *asset, brine_error *error) {
    brine_selection selection;
    brine_posing posing = {asset, brine_still_cue(asset)};
    bool ok = brine_asset_select(asset, NULL, BRINE_MESH_OBJECT, &selection, error) &&
              brine_posing_start(&posing, error);
    brine_geometry *mesh = ok ? brine_posing_gather(&posing, selection.objects.items,
                                                    selection.objects.count, 1, false, error)
                              : NULL;
    brine_posing_release(&posing);
    brine_selection_release(&selection);
    return mesh;
}

brine_geometry *brine_mesh_import(brine_mesh_file *file, brine_mesh_space *space,
                                  brine_error *error) {
    *space = (brine_mesh_space){1};
    if (brine_is_plain_mesh(file->path))
        return brine_plain_mesh_read(file, error);
    brine_asset *asset = brine_asset_open(file, error);
    if (!asset)
        return NULL;
    brine_geometry *mesh = gather_faces(asset, error);
    if (!mesh)
        brine_error_prepend(error, "%s: ", file->path);
    *space = asset->space;
    brine_asset_destroy(asset);
    return mesh;
}

brine_geometry *brine_mesh_read(const char *path, brine_error *error) {
    brine_mesh_file file = {path};
    brine_mesh_space space;
    brine_affine to_world;
    brine_geometry *mesh = brine_mesh_import(&file, &space, error);
    brine_mesh_file_release(&file);
    bool ok = mesh && brine_mesh_space_to_world(&space, &to_world, error) &&
              (brine_geometry_transform(mesh, &to_world) || brine_fail_memory(error));
    return brine_geometry_keep_if(ok, mesh);
}
