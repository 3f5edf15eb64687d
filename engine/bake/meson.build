sources += files(
  'bake.c',
  'bake_crossings.c',
  'bake_plan.c',
  'cost.c',
  'level_set.c',
)

kernel_sources += files(
  'level_set_leaves.c',
)
