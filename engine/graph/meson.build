sources += files(
  'arguments.c',
  'builder.c',
  'cache.c',
  'channel.c',
  'context.c',
  'graph.c',
  'nodes.c',
  'parameters.c',
  'plugins.c',
  'written.c',
)
