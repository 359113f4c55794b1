project('cltape', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

add_project_arguments(
  '-D_GNU_SOURCE', '-DCL_TARGET_OPENCL_VERSION=300',
  '-DCL_USE_DEPRECATED_OPENCL_1_0_APIS', '-DCL_USE_DEPRECATED_OPENCL_1_1_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS', '-DCL_USE_DEPRECATED_OPENCL_2_0_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_2_2_APIS', '-DCL_ENABLE_BETA_EXTENSIONS', '-Wshadow',
  '-DCLTAPE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

# An installed tree works under any prefix: its programs find each other by relative paths.
python = find_program('python3')
bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
libexecdir = get_option('prefix') / get_option('libexecdir') / 'cltape'
foreach name, folders : {
  'LIB_FROM_BIN': [libdir, bindir], 'BIN_FROM_LIB': [bindir, libdir], 'LIBEXEC_FROM_LIB': [libexecdir, libdir],
  'LIBEXEC_FROM_BIN': [libexecdir, bindir]}
  relative = run_command(python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))', folders, check: true)
  add_project_arguments('-DCLTAPE_@0@="@1@"'.format(name, relative.stdout().strip()), language: 'c')
endforeach

cc = meson.get_compiler('c')
root = include_directories('.')
opencl = dependency('OpenCL')
threads = dependency('threads')
libm = cc.find_library('m')
libdl = cc.find_library('dl')

embed = [python, files('scripts/embed.py')]
opencl_headers = opencl.partial_dependency(compile_args: true)
xxhash_headers = dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true)

subdir('core')
subdir('schema')
subdir('layer')
subdir('analysis')
subdir('viewer')
subdir('replay')
subdir('cli')

cltape = executable('cltape', cli_sources, dependencies: viewer, install: true)
cltape_writer = executable('cltape-writer', writer_sources,
  dependencies: [schema, threads, libdl], install: true, install_dir: libexecdir)
if libdw.found()
  shared_module('cltape-debug-info', debug_info_sources, name_prefix: '', include_directories: root,
    dependencies: [libdw, demangler], install: true, install_dir: libexecdir)
endif
executable('cltape-source', source_helper_sources, dependencies: [core, libclang],
  install: true, install_dir: libexecdir)
executable('cltape-unpack', 'schema/unpack/main.c',
  dependencies: dependency('libarchive', required: false, disabler: true), install: true, install_dir: libexecdir)
libcltape = shared_library('cltape', layer_sources, api_sources[2],
  link_whole: layer_dlsym, dependencies: [core, threads, libdl], gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete', '-static-libgcc',
    '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup'], # see layer/transport/out_of_memory.c
  install: true)
cltape_replay = executable('cltape-replay', replay_sources, dependencies: [viewer, opencl, libdl], install: true)

subdir('packaging')
if get_option('tests')
  subdir('kernels')
  subdir('bench')
  subdir('tests')
endif
