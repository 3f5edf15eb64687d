sources += files(
  'pyramid.c',
  'pyramid_range.c',
  'surface_points.c',
  'volume.c',
  'volume_build.c',
)

kernel_sources += files(
  'pyramid_sample.c',
  'surface_distance.c',
  'volume_sample.c',
)
