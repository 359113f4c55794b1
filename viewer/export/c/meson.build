viewer_sources += files('arguments.c', 'calls.c', 'checks.c', 'export.c', 'order.c', 'programs.c', 'script.c',
  'transfers.c')

# Every exported program gets a copy of runtime/. The library is built only so that it is checked like the rest.
export_runtime = files('runtime/flights.c', 'runtime/results.c', 'runtime/support.c', 'runtime/support.h')
viewer_sources += custom_target('export_runtime', input: export_runtime, output: 'export_runtime.c',
  command: [embed, '@OUTPUT@', '@INPUT@'])
static_library('export_runtime', export_runtime, dependencies: opencl_headers)
