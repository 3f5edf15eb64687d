sources += files(
  'exr.cc',
  'picture.c',
  'threads.cc',
  'uncaught.cc',
  'vdb.cc',
)
