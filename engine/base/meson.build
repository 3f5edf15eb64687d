sources += files(
  'affine.c',
  'attempts.c',
  'c_locale.c',
  'cgroup.c',
  'error.c',
  'lattice.c',
  'map.c',
  'memory.c',
  'rotation.c',
  'spares.c',
  'text.c',
)

shader_extras += files('affine.c')
