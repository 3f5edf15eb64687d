insight = files('support/grids.c', 'support/sea.c')

if get_option('benchmarks')
  # The peers get every instruction that this machine has.
  executable(
    'bench',
    insight + files('bench/csg.cc', 'bench/main.cc', 'bench/render_graph.cc', 'bench/scalar_graph.cc', 'bench/vdb.cc'),
    cpp_args: ['-march=native', '-ffp-contract=fast'],
    dependencies: [internal, cpp.find_library('openvdb_ax')],
  )
endif
