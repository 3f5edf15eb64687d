sources += files(
  'exr.cc',
  'picture.c',
  'threads.cc',
  'uncaught.cc',
  'vdb_archive.cc',
  'vdb_distance.cc',
  'vdb_mesh.cc',
  'vdb_points.cc',
  'vdb_read.cc',
  'vdb_write.cc',
)
