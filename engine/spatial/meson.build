sources += files(
  'holes.c',
  'mesh_tree.c',
  'neighbours.c',
  'point_tree.c',
  'spacing.c',
  'sphere_tree.c',
)
