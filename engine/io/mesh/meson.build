sources += files(
  '../../bridge/draco.cc',
  'assimp.c',
  'draft.c',
  'gltf.c',
  'gltf_data.c',
  'obj.c',
  'off.c',
  'read.c',
  'share.c',
  'space.c',
  'stl.c',
)
