sources += files(
  'combine.c',
  'fields.c',
  'geometry.c',
  'names.c',
  'neighbours.c',
  'point_tree.c',
  'share.c',
  'skin.c',
  'spacing.c',
  'sphere_tree.c',
  'split.c',
  'stream.c',
)
