sources += files(
  'descriptor.c',
  'history.c',
  'inputs.c',
  'outputs.c',
  'padding.c',
  'phases.c',
  'plan.c',
  'probe.c',
  'publishing.c',
  'run.c',
  'samples.c',
  'search.c',
  'simulation.c',
  'solids.c',
  'solver.c',
  'solvers.c',
  'statistics.c',
  'stored.c',
  'wanted.c',
  'writer.c',
)

kernel_sources += files(
  'perturbation.c',
  'regroup.c',
  'sph.c',
)
