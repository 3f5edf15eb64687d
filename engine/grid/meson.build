sources += files(
  'pyramid.c',
  'pyramid_range.c',
  'sheet.c',
  'surface_points.c',
  'volume.c',
  'volume_build.c',
)

kernel_sources += files(
  'surface_distance.c',
)

shader_sources += files(
  'pyramid_sample.c',
  'volume_sample.c',
)
