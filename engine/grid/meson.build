sources += files(
  'bake.c',
  'bake_crossings.c',
  'bake_plan.c',
  'cost.c',
  'lattice.c',
  'level_set.c',
  'pyramid.c',
  'pyramid_range.c',
  'surface_points.c',
  'volume.c',
  'volume_build.c',
)

kernel_sources += files(
  'level_set_leaves.c',
  'pyramid_sample.c',
  'surface_distance.c',
  'volume_sample.c',
)
