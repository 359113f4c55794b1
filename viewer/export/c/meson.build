viewer_sources += files('arguments.c', 'calls.c', 'checks.c', 'export.c', 'order.c', 'programs.c', 'script.c',
  'transfers.c')

# Every exported program gets a copy of runtime/. The library is built only so that it is checked like the rest.
export_runtime = files('runtime/flights.c', 'runtime/results.c', 'runtime/support.c', 'runtime/support.h',
  'runtime/allocations.c', '../../../core/driver_identity.c', '../../../core/driver_identity.h',
  '../../../core/rounding.c', '../../../core/rounding.h')
viewer_sources += custom_target('export_runtime', input: export_runtime, output: 'export_runtime.c',
  command: [embed, '@OUTPUT@', '@INPUT@'])
static_library('export_runtime', export_runtime, dependencies: opencl_headers,
  include_directories: include_directories('../../../core'))
