sources += files(
  'buffer.c',
  'commands.c',
  'open.c',
  'shader.c',
)
