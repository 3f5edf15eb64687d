sources += files(
  'cavities.c',
  'columns.c',
  'combine.c',
  'creases.c',
  'finish.c',
  'geometry.c',
  'names.c',
  'seams.c',
  'split.c',
  'triangles.c',
  'vector_names.c',
)
