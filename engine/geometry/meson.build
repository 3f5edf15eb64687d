sources += files(
  'combine.c',
  'fields.c',
  'geometry.c',
  'names.c',
  'neighbours.c',
  'share.c',
  'skin.c',
  'spacing.c',
  'sphere_tree.c',
  'split.c',
  'stream.c',
)
