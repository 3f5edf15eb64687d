sources += files(
  'draft.c',
  'mtl.c',
  'obj.c',
  'off.c',
  'read.c',
  'space.c',
  'stl.c',
)
