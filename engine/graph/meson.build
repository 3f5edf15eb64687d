sources += files(
  'arguments.c',
  'builder.c',
  'cache.c',
  'channel.c',
  'context.c',
  'graph.c',
  'inferred.c',
  'nodes.c',
  'parameters.c',
  'plugins.c',
  'written.c',
)
