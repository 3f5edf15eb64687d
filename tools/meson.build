renderer = declare_dependency(
  link_with: static_library(
    'render',
    files('render/image.c', 'render/render.c', 'render/scene.c', 'render/sky.c', 'render/trace.c'),
    dependencies: images,
    include_directories: includes,
  ),
  dependencies: images,
)

cli_sources = files(
  'cli/bake.c',
  'cli/check.c',
  'cli/info.c',
  'cli/main.c',
  'cli/nodes.c',
  'cli/options.c',
  'cli/render.c',
  'cli/report.c',
  'cli/sample.c',
  'cli/session.c',
)
