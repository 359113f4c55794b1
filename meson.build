project('cltape', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

add_project_arguments(
  '-D_GNU_SOURCE', '-DCL_TARGET_OPENCL_VERSION=300',
  '-DCL_USE_DEPRECATED_OPENCL_1_0_APIS', '-DCL_USE_DEPRECATED_OPENCL_1_1_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS', '-DCL_USE_DEPRECATED_OPENCL_2_0_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_2_2_APIS', '-Wshadow',
  '-DCLTAPE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

cc = meson.get_compiler('c')
root = include_directories('.')
opencl = dependency('OpenCL')
threads = dependency('threads')
libm = cc.find_library('m')
libdl = cc.find_library('dl')

python = find_program('python3')
embed = [python, files('scripts/embed.py')]
opencl_headers = opencl.partial_dependency(compile_args: true)
xxhash_headers = dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true)

subdir('core')
subdir('schema')
subdir('tool')
subdir('judge')
subdir('viewer')
subdir('cli')
subdir('kernels')
subdir('tests')

cltape = executable('cltape', cli_sources, viewer_sources, judge_sources, dependencies: [schema, tool], install: true)
