sources += files(
  'junctions.c',
)

kernel_sources += files(
  'conjugate.c',
  'multigrid.c',
  'projection.c',
  'sealed.c',
)
