sources += files('limits.c', 'load.c', 'nodes.c', 'values.c')

sources += custom_target(
  input: ['brine.lua', 'graph.lua', 'names.lua', 'overrides.lua', 'sandbox.lua'],
  output: 'modules.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
