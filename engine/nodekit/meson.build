sources += files(
  'camera.c',
  'fields.c',
  'filling.c',
  'grid_field.c',
  'playback.c',
  'pose.c',
  'share.c',
  'share_file.c',
  'sizes.c',
  'skin.c',
  'stream.c',
  'stream_gpu.c',
  'transform_points.c',
)

shader_sources += files(
  'grid_sample.c',
)
