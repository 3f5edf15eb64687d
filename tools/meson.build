renderer = declare_dependency(
  link_with: static_library(
    'render',
    files(
      'render/atmosphere.c',
      'render/ball.c',
      'render/beams.c',
      'render/camera.c',
      'render/caustics.c',
      'render/display.c',
      'render/element.c',
      'render/environment.c',
      'render/film.c',
      'render/fog.c',
      'render/intersect.c',
      'render/material.c',
      'render/optics.c',
      'render/patterns.c',
      'render/primitives.c',
      'render/render.c',
      'render/scene.c',
      'render/sky.c',
      'render/sunlight.c',
      'render/surface.c',
      'render/trace.c',
      'render/water.c',
    ),
    dependencies: images,
    include_directories: includes,
  ),
  dependencies: [images, embree],
)

inspector = declare_dependency(
  link_with: static_library(
    'inspect',
    tool_modules,
    files(
      'inspect/canvas.c',
      'inspect/geometry.c',
      'inspect/graphs.c',
      'inspect/lattice.c',
      'inspect/render.c',
      'inspect/sixel.c',
      'inspect/system.c',
      'inspect/trace.c',
      'inspect/values.c',
      'inspect/view.c',
      'inspect/workspace.c',
    ),
    dependencies: [internal, renderer],
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: [internal, renderer],
)

cli_sources = files(
  'cli/bake.c',
  'cli/cache.c',
    'cli/check.c',
  'cli/edit.c',
  'cli/handoff.c',
  'cli/info.c',
  'cli/main.c',
  'cli/options.c',
  'cli/render.c',
  'cli/report.c',
  'cli/sample.c',
  'cli/scripted.c',
  'cli/session.c',
    'cli/sim.c',
  'repl/editor.c',
)
cli_sources += custom_target(
  input: 'handoff/import_blender.py',
  output: 'import_scripts.c',
  command: [embed, 'brine_import_scripts', '@INPUT@'],
  capture: true,
)

lua_module = shared_module(
  'brine',
  'inspect/module.c',
  name_prefix: '',
  dependencies: inspector,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'inspect/module.map',
  install: true,
  install_dir: 'lib/lua/5.4',
)
