# C -> LLVM's bitcode -> GLSL -> SPIR-V -> an array in the library.
llvm = dependency('llvm', version: '>= 14', method: 'config-tool', include_type: 'system', required: get_option('gpu'))
clang = find_program(llvm.found() ? llvm.get_variable(configtool: 'bindir') / 'clang' : 'clang', required: get_option('gpu'))
glslang = find_program('glslangValidator', required: get_option('gpu'))
spirv_opt = find_program('spirv-opt', required: get_option('gpu'))
has_gpu = llvm.found() and clang.found() and glslang.found() and spirv_opt.found()
if not has_gpu
  sources += files('../../engine/device/absent.c')
  subdir_done()
endif

translator = executable(
  'translate',
  files('flow.c', 'main.c', 'spaces.c', 'statements.c'),
  dependencies: llvm,
  include_directories: includes,
  override_options: 'b_sanitize=none',
)
bitcode = generator(
  find_program('compile.sh'),
  output: '@PLAINNAME@.bc',
  depfile: '@PLAINNAME@.d',
  arguments: [clang.full_path(), meson.project_source_root(), '@INPUT@', '@OUTPUT@', '@DEPFILE@'],
).process(shader_sources + shader_extras, preserve_path_from: meson.project_source_root())
translated = custom_target(
  input: bitcode,
  output: ['translated.glsl', 'kernels.c'],
  command: [translator, '@OUTPUT@', '@INPUT@'],
)
sources += translated[1]
sources += custom_target(
  input: [files('../../engine/device/prelude.glsl', '../../engine/device/reals.glsl'), translated[0]],
  output: 'modules.c',
  command: [find_program('assemble.sh'), glslang, spirv_opt, '@INPUT0@', '@OUTDIR@'],
  capture: true,
)
