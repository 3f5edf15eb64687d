sources += files(
  'assimp.c',
  'obj_tidy.c',
)
