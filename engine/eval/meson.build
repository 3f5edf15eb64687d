sources += files(
  'bounds.c',
  'callbacks.c',
  'cells.c',
  'crew.c',
  'frame_file.c',
  'geometry.c',
  'link.c',
  'place.c',
  'program.c',
  'prune.c',
  'raycast.c',
  'sampler.c',
  'schedule.c',
  'snapshot.c',
  'spans.c',
  'strided.c',
  'walk.c',
)

kernel_sources += files(
  'batch.c',
  'run.c',
)
