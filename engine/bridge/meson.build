sources += files(
  'exr.cc',
  'picture.c',
  'threads.cc',
  'uncaught.cc',
)

# This takes a quarter of the build. Ninja starts targets in the order that they are declared.
vdb_bridge = static_library('vdb_bridge', 'vdb.cc', dependencies: dependencies, include_directories: includes)
