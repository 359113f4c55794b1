# Clang has no pkg-config file, and Debian puts each version in a folder of its own.
clang_prefixes = ['/usr']
foreach version : range(14, 30)
  clang_prefixes = ['/usr/lib/llvm-@0@'.format(version)] + clang_prefixes
endforeach

if get_option('clang_prefix') != ''
  clang_prefixes = [get_option('clang_prefix')]
endif

fs = import('fs')
libclang = disabler()
foreach prefix : clang_prefixes
  if not libclang.found() and fs.exists(prefix / 'include/clang-c/Index.h')
    base_header = run_command(python, '-c', 'import glob, sys; print(*glob.glob(sys.argv[1])[:1])',
      prefix / 'lib*/clang/*/include/opencl-c-base.h', check: true).stdout().strip()
    library = cc.find_library('clang', dirs: [prefix / 'lib', prefix / 'lib64'], required: false)
    if library.found() and base_header != ''
      libclang = declare_dependency(dependencies: library,
        compile_args: prefix == '/usr' ? [] : ['-isystem', prefix / 'include'],
        sources: custom_target('opencl_c_base', input: base_header, output: 'opencl_c_base.c',
          command: [embed, '@OUTPUT@', '@INPUT@']))
    endif
  endif
endforeach
if not libclang.found()
  warning('libclang is missing, so cltape will not parse kernels: install libclang-dev')
endif

source_helper_sources = files(
  'builtins.c', 'conditionals.c', 'edits.c', 'expansion.c', 'image_calls.c', 'kernels.c', 'logging.c', 'lowering.c',
  'main.c', 'points.c', 'reach.c', 'request.c', 'saturation.c', 'syntax.c', 'translation.c', 'types.c')
