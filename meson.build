project(
  'brine',
  'c', 'cpp',
  version: '0.2.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

c = meson.get_compiler('c')
cpp = meson.get_compiler('cpp')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=off', # a fused multiply-add happens only where a kernel asks for one
  '-fno-math-errno',
  '-fno-trapping-math',
  '-Wno-unused-parameter', # callbacks share their signatures
  '-Wno-missing-field-initializers',
  language: ['c', 'cpp'],
)
add_project_arguments(c.get_supported_arguments('-Wno-missing-braces', '-Wno-psabi', '-Wno-string-concatenation'), language: 'c')
if c.get_id() == 'gcc'
  # GCC 12 drops the rounding when it vectorises casts to float and back, which ranges depend on.
  add_project_arguments('-fno-tree-slp-vectorize', language: 'c')
endif

includes = include_directories('.', 'engine/include')

# A file that has kernels is compiled for each of these, and a context picks one at run time.
instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mpopcnt']
  instruction_sets += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw'],
  }
endif
only = get_option('instruction_set')
if only != 'all' or instruction_sets.keys().length() == 1
  only = only == 'all' ? 'baseline' : only
  instruction_sets = {only: instruction_sets[only]}
  add_project_arguments('-DBRINE_ONLY_ISA=BRINE_' + only.to_upper(), language: ['c', 'cpp'])
else
  instruction_sets = {
    'baseline': ['-DBRINE_KERNEL_TABLES'],
    'avx2': instruction_sets['avx2'] + ['-DBRINE_KERNELS_ONLY'],
    'avx512': instruction_sets['avx512'] + ['-DBRINE_KERNELS_ONLY'],
  }
endif

# The library never exits, except that builds with the tests check its invariants.
if not get_option('tests')
  add_project_arguments('-DNDEBUG', language: 'c')
endif

# Debian's OpenVDB, Embree and meshoptimizer have no pkg-config files.
openvdb = [
  cpp.find_library('openvdb'),
  dependency('tbb', include_type: 'system'),
  dependency('Imath', include_type: 'system'),
]
embree = c.find_library(c.has_header('embree4/rtcore.h') ? 'embree4' : 'embree3')
images = [
  dependency('libpng', include_type: 'system'),
  dependency('libturbojpeg', include_type: 'system'),
  dependency('OpenEXR', include_type: 'system'),
]
meshes = [
  dependency('assimp', include_type: 'system'),
  dependency('draco', include_type: 'system'),
  dependency('jansson', include_type: 'system'),
  c.find_library('meshoptimizer'),
]
dependencies = openvdb + images + meshes + [
  embree,
  dependency('lua5.4', 'lua-5.4', 'lua', version: ['>= 5.4', '< 5.5'], include_type: 'system'),
  dependency('blosc'),
  dependency('libxxhash'),
  dependency('dl'),
  dependency('threads'),
  dependency('yaml-0.1'),
  dependency('zlib'),
  dependency('vulkan').partial_dependency(compile_args: true, includes: true),
  c.find_library('m'),
]

embed = find_program('lua/embed.sh')
sources = []
kernel_sources = []
shader_sources = [] # kernel sources that are compiled for GPUs too
shader_extras = [] # tasks, and the plain functions that those kernels call
subdir('engine')
subdir('nodes')
subdir('lua')
subdir('tools/shader')

kernels = []
foreach name, flags : instruction_sets
  kernels += static_library(
    'kernels_' + name,
    kernel_sources + shader_sources,
    c_args: flags,
    c_pch: name == 'baseline' ? [] : 'engine/pch/intrinsics.h',
    include_directories: includes,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

# The program and the tests reach inside, so they link this; hosts link the shared library.
internal_library = static_library(
  'brine_internal',
  sources,
  link_whole: kernels + vdb_bridge,
  dependencies: dependencies,
  include_directories: includes,
  c_args: '-fvisibility=hidden', # C++ is left to exports.map: OpenVDB's statics break if half hidden
)
internal = declare_dependency(
  link_with: internal_library,
  dependencies: dependencies,
  include_directories: includes,
  link_args: '-Wl,--export-dynamic-symbol=brine_*', # for plugins
)
library = shared_library(
  'brine',
  link_whole: internal_library,
  dependencies: dependencies,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'engine/include/exports.map',
  version: meson.project_version(),
  install: true,
)

subdir('tools')
mpi = dependency('mpi', language: 'c', required: get_option('mpi'), include_type: 'system')
program = executable(
  'brine',
  cli_sources,
  c_args: mpi.found() ? '-DBRINE_HAS_MPI' : [],
  dependencies: [inspector, viewer, dependency('libedit'), mpi],
  install: true,
)

# A sanitizer's runtime would bring the system's C++ library into it.
denoiser = executable(
  'brine-denoise',
  'tools/denoise/main.c',
  dependencies: dependency('dl'),
  override_options: 'b_sanitize=none',
  install: true,
)

install_headers(
  'engine/include/brine.h',
  'engine/include/brine_base.h',
  'engine/include/brine_kernel.h',
  'engine/include/brine_levels.h',
  'engine/include/brine_linear.h',
  'engine/include/brine_methods.h',
  'engine/include/brine_node.h',
  'engine/include/brine_rigid.h',
  'engine/include/brine_sheets.h',
  'engine/include/brine_simd.h',
  'engine/include/brine_solver.h',
  'engine/include/brine_stencil.h',
  'engine/include/brine_tiles.h',
  'engine/include/brine_tools.h',
)
import('pkgconfig').generate(
  name: 'brine',
  description: 'A node-graph engine for water effects',
  libraries: ['-L${libdir}', '-lbrine'],
)
install_man('docs/brine.1')
install_data('editor/brine.lua', install_dir: get_option('datadir') / 'brine/editor')
install_data(
  'editor/brine.bash',
  rename: 'brine',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

subdir('tests')
