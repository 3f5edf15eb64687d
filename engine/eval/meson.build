sources += files(
  'bounds.c',
  'callbacks.c',
  'cells.c',
  'columns.c',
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
  'workers.c',
)

kernel_sources += files(
  'batch.c',
  'column_run.c',
  'run.c',
)

shader_sources += files(
  'copy.c',
)
