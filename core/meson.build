api_sources = custom_target('api',
  input: ['api/generate.py', 'api/opencl.api'],
  depend_files: 'api/description.py',
  output: ['api_ids.h', 'api_tables.c', 'api_wrappers.c'],
  command: [python, '-B', '@INPUT@', '@OUTDIR@', cc.cmd_array(), get_option('c_args')])

hash_variants = []
if host_machine.cpu_family() == 'x86_64'
  foreach set : ['avx2', 'avx512f']
    hash_variants += static_library('hash_' + set, 'base/hash.c',
      c_args: ['-m' + set, '-DHASH_VARIANT=hash_' + set],
      include_directories: root, dependencies: xxhash_headers, gnu_symbol_visibility: 'hidden')
  endforeach
endif

core_library = static_library('core', api_sources[0], api_sources[1],
  'api/api.c', 'api/call.c', 'api/print.c', 'api/value.c', 'base/buffer.c', 'base/claim.c', 'base/error.c',
  'base/hash.c', 'base/install.c', 'base/json.c', 'base/message.c', 'base/output.c', 'base/ranges.c',
  'base/scratch.c', 'base/table.c', 'base/text.c', 'base/trace_files.c', 'device/access.c',
  'device/command_buffers.c', 'device/describe.c', 'device/driver_identity.c', 'device/timing.c', 'model/byte_map.c',
  'model/clocks.c', 'model/contents.c', 'model/copies.c', 'model/data_type.c', 'model/effects.c', 'model/element.c',
  'model/kernel.c', 'model/layout.c', 'model/memory.c', 'model/objects.c', 'model/order.c', 'model/region.c',
  'model/rounding.c', 'model/schedule.c', 'model/setup_calls.c', 'model/skipped_copies.c', 'model/source_facts.c',
  'model/stream.c', 'model/transfer.c', 'model/waste.c', 'recording/anonymous_option.c', 'recording/name_pattern.c',
  'recording/options.c', 'recording/ring.c', 'source/build_options.c', 'source/includes.c', 'source/redact.c',
  link_with: hash_variants,
  include_directories: root, dependencies: [opencl_headers, xxhash_headers], gnu_symbol_visibility: 'hidden')

core = declare_dependency(link_with: core_library, sources: api_sources[0], include_directories: root,
  dependencies: [opencl_headers, libm, threads, libdl])
