sources += files(
  'holes.c',
  'kd_tree.c',
  'mesh_tree.c',
  'neighbours.c',
  'spacing.c',
)
