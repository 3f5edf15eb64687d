sources += files(
  'balance.c',
  'communicator.c',
  'level_transfers.c',
  'levels.c',
  'particles.c',
  'state.c',
  'state_points.c',
  'thread_ranks.c',
  'tiles.c',
)

kernel_sources += files(
  'stencil.c',
)
