insight = files('support/grids.c', 'support/sea.c')

if get_option('tests')
  cmocka = dependency('cmocka')
  support = static_library('support', insight + files('fuzz/readers.c', 'support/archive.c', 'support/assets.c', 'support/cases.c', 'support/check.c', 'support/geometry.c', 'support/gpu.c', 'support/pictures.c', 'support/queries.c', 'support/survey.c'), dependencies: [internal, cmocka])
  variables = {
    'BRINE_PROGRAM': program.full_path(),
    'BRINE_BUILD': meson.project_build_root(),
    'BRINE_SOURCE': meson.project_source_root(),
    # Freed memory is kept, since asking the kernel for it again takes a fifth of the tests' time.
    'GLIBC_TUNABLES': 'glibc.malloc.trim_threshold=268435456:glibc.malloc.mmap_threshold=33554432',
    'BRINE_PROGRESS': '0', # a slow machine must not add lines to standard error
    # Meson would have all memory filled, at an eighth of the time. Below, it is for every node's example.
    'MALLOC_PERTURB_': '0',
    'BRINE_PATH': meson.current_source_dir() / 'engine',
  }
  # Lavapipe compiles three times as fast with these, and keeps nothing in the home folder.
  variables += {'GALLIVM_PERF': 'nopt', 'LP_NATIVE_VECTOR_WIDTH': '128', 'MESA_SHADER_CACHE_DISABLE': 'true'}
  # These start first, so that no core is left idle at the end.
  longest = ['engine_conformance', 'engine_gpu', 'engine_gpu_conformance', 'engine_solvers', 'lua_yaml', 'physics_adaptive', 'physics_bodies', 'physics_closeup', 'physics_liquid', 'physics_liquid_motion', 'physics_shore', 'physics_states', 'physics_whitewater', 'tools_caches', 'tools_manual', 'tools_overwriting', 'tools_stored_work', 'tools_surroundings']
  foreach source : [
    'engine/conformance.c',
    'engine/embedding.c',
    'engine/laziness.c',
    'engine/memory.c',
    'engine/queries.c',
    'engine/rays.c',
    'engine/solvers.c',
    'io/alembic.c',
    'io/mesh_files.c',
    'io/particles.c',
    'io/pictures.cc',
    'io/rigs.c',
    'io/tables.c',
    'io/usd.c',
    'io/vdb_points.cc',
    'lua/define.c',
    'lua/scripts.c',
    'lua/yaml.c',
    'nodes/animation.c',
    'nodes/clouds.c',
    'nodes/geometry.c',
    'nodes/images.c',
    'nodes/input_ranges.c',
    'nodes/meshes.c',
    'nodes/meshing.c',
    'nodes/points.c',
    'nodes/solvers.c',
    'nodes/values.c',
    'nodes/vdb.cc',
    'physics/adaptive.c',
    'physics/bodies.c',
    'physics/buoys.c',
    'physics/closeup.c',
    'physics/liquid.c',
    'physics/liquid_motion.c',
    'physics/look.c',
    'physics/ocean.c',
    'physics/particles.c',
    'physics/ranks.c',
    'physics/ripples.c',
    'physics/sea_states.c',
    'physics/shore.c',
    'physics/single_waves.c',
    'physics/smoke.c',
    'physics/soap.c',
    'physics/states.c',
    'physics/storage.c',
    'physics/surfacing.c',
    'physics/textures.c',
    'physics/wave_curves.c',
    'physics/whitewater.c',
    'tools/caches.c',
    'tools/cli.c',
    'tools/farm.c',
    'tools/handoff.c',
    'tools/inspection.c',
    'tools/installed.c',
    'tools/layers.c',
    'tools/limits.c',
    'tools/manual.c',
    'tools/overwriting.c',
    'tools/promises.c',
    'tools/prompt.c',
    'tools/publish.c',
    'tools/render.c',
    'tools/render_files.c',
    'tools/render_light.c',
    'tools/render_materials.c',
    'tools/render_soap.c',
    'tools/storage.c',
    'tools/stored_work.c',
    'tools/surroundings.c',
  ] + (has_gpu ? ['engine/gpu.c', 'engine/gpu_conformance.c'] : [])
    name = source.split('.')[0].underscorify()
    wraps = name == 'engine_memory' ? ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign,--wrap=strdup'] : []
    # Optimising other libraries' templates in full doubles the time to compile, and the tests run no faster.
    options = source.endswith('.cc') ? ['optimization=g'] : []
    suite = executable(name, source, link_with: support, link_args: wraps, override_options: options, dependencies: [inspector, cmocka])
    filled = name in ['engine_conformance', 'engine_solvers'] ? {'MALLOC_PERTURB_': '85'} : {}
    test(name, suite, env: variables + filled, depends: [program, denoiser, library, lua_module], timeout: 900, priority: name in longest ? 1 : 0)
  endforeach
  # As a host does, this sees only the public headers and what the shared library exports.
  hosts = executable(
    'engine_hosts',
    'engine/hosts.c',
    link_with: library,
    include_directories: include_directories('../engine/include'),
    dependencies: [cmocka, dependency('threads'), c.find_library('m')],
  )
  test('engine_hosts', hosts, env: variables, timeout: 900)
  node = find_program('node', required: false)
  foreach name : has_viewer and node.found() ? ['page', 'server'] : []
    arguments = ['--test-reporter=tap', files('view' / name + '.mjs')]
    test('view_' + name, node, args: arguments, env: variables, depends: [program, denoiser], timeout: 900, priority: 1)
  endforeach
  foreach name : ['cycles', 'ocean', 'threads']
    executable(
      'validate_' + name,
      'validate' / name + '.c',
      link_with: support,
      dependencies: [inspector, cmocka],
      build_by_default: false,
    )
  endforeach
endif

if get_option('benchmarks')
  # The peers get every instruction that this machine has.
  executable(
    'bench',
    insight + files(
      'bench/cases.cc',
      'bench/csg.cc',
      'bench/detail.cc',
      'bench/harness.cc',
      'bench/liquid.cc',
      'bench/meshing.cc',
      'bench/ocean.cc',
      'bench/pictures.cc',
      'bench/pressure.cc',
      'bench/primary_rays.cc',
      'bench/render_graph.cc',
      'bench/scalar_graph.cc',
      'bench/scalar_sea.cc',
      'bench/shore.cc',
      'bench/smoke.cc',
      'bench/soap.cc',
      'bench/steps.cc',
      'bench/surfacing.cc',
      'bench/tank.c',
      'bench/vdb.cc',
      'bench/wetness.cc',
    ),
    c_args: '-march=native',
    cpp_args: ['-march=native', '-ffp-contract=fast', '-fopenmp-simd'],
    dependencies: [internal, cpp.find_library('openvdb_ax')],
  )
endif

# This one is carried to other machines.
if has_gpu
  executable(
    'bench_gpu',
    insight + files('bench/gpu.cc', 'bench/harness.cc', 'bench/render_graph.cc', 'bench/scalar_graph.cc', 'bench/scalar_sea.cc'),
    dependencies: [internal, renderer],
    build_by_default: false,
  )
endif
