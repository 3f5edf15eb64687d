sources += files(
  'checkpoint.c',
  'claims.c',
  'dependency.c',
  'edition.c',
  'format1.c',
  'frames.c',
  'ledger.c',
  'memo.c',
  'recipe.c',
  'recorder.c',
  'warnings.c',
)
