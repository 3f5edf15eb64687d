sources += files(
  'cargo.c',
  'casting.c',
  'host_step.c',
  'offload.c',
  'routine.c',
  'sampling.c',
)

shader_extras += files('tasks.c')
