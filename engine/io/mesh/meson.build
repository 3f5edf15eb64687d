sources += files(
  'draft.c',
  'obj.c',
  'off.c',
  'read.c',
  'space.c',
  'stl.c',
)
