api_sources = custom_target('api',
  input: ['api/generate.py', 'api/opencl.api'],
  depend_files: 'api/description.py',
  output: ['api_ids.h', 'api_tables.c', 'api_wrappers.c'],
  command: [python, '-B', '@INPUT@', '@OUTDIR@', cc.cmd_array()])

hash_variants = []
if host_machine.cpu_family() == 'x86_64'
  foreach set : ['avx2', 'avx512f']
    hash_variants += static_library('hash_' + set, 'hash.c',
      c_args: ['-m' + set, '-DHASH_VARIANT=hash_' + set],
      include_directories: root, dependencies: xxhash_headers, gnu_symbol_visibility: 'hidden')
  endforeach
endif

core_library = static_library('core', api_sources[0], api_sources[1],
  'api.c', 'buffer.c', 'build_options.c', 'claim.c', 'contents.c', 'copies.c', 'driver_identity.c',
  'element.c', 'error.c', 'hash.c', 'includes.c', 'install.c', 'kernel.c', 'memory.c', 'objects.c',
  'options.c', 'print.c', 'ranges.c', 'redact.c', 'region.c', 'ring.c', 'rounding.c', 'skipped.c',
  'stream.c', 'table.c', 'text.c', 'transfer.c', 'value.c', 'verdicts.c', 'whereabouts.c',
  link_with: hash_variants,
  include_directories: root, dependencies: [opencl_headers, xxhash_headers], gnu_symbol_visibility: 'hidden')

core = declare_dependency(link_with: core_library, sources: api_sources[0], include_directories: root,
  dependencies: [opencl_headers, libm])
