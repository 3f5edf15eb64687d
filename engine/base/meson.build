sources += files(
  'affine.c',
  'error.c',
  'map.c',
  'memory.c',
  'spares.c',
)
