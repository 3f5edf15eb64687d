sources += files(
  'fields.c',
  'filling.c',
  'grid_field.c',
  'pose.c',
  'share.c',
  'sizes.c',
  'skin.c',
  'stream.c',
  'transform_points.c',
)

kernel_sources += files(
  'grid_sample.c',
)
