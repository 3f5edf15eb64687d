microhttpd = dependency('libmicrohttpd', required: get_option('viewer'), include_type: 'system')
npm = find_program('npm', required: get_option('viewer'))
has_viewer = microhttpd.found() and npm.found()

view_sources = files('values.c')
if has_viewer
  script = custom_target(
    output: 'page.js',
    depfile: 'page.d',
    command: [find_program('page/bundle.sh'), '@OUTPUT@', '@DEPFILE@'],
  )
  view_sources += custom_target(
    input: ['page/index.html', 'page/page.css', script],
    output: 'page.c',
    command: [embed, 'brine_page', '@INPUT@'],
    capture: true,
  )
  view_sources += files('browser.c', 'fields.c', 'geometry.c', 'lanes.c', 'look.c', 'pictures.c', 'scene.c', 'server.c', 'shots.c')
else
  view_sources += files('absent.c')
endif

viewer = declare_dependency(
  link_with: static_library('view', view_sources, dependencies: [inspector, microhttpd]),
  dependencies: microhttpd,
)
