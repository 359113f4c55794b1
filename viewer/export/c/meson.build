viewer_sources += files(
  'arguments.c', 'checks.c', 'export.c', 'main_file.c', 'programs.c', 'statement.c', 'steps.c', 'transfers.c')

# Every exported program gets a copy of runtime/. The library is built only so that it is checked like the rest.
export_runtime = files('runtime/pending_commands.c', 'runtime/results.c', 'runtime/support.c', 'runtime/support.h',
  'runtime/allocations.c', '../../../core/device/driver_identity.c', '../../../core/device/driver_identity.h',
  '../../../core/model/rounding.c', '../../../core/model/rounding.h')
viewer_sources += custom_target('export_runtime', input: export_runtime, output: 'export_runtime.c',
  command: [embed, '@OUTPUT@', '@INPUT@'])
static_library('export_runtime', export_runtime, dependencies: opencl_headers,
  include_directories: include_directories('../../../core/device', '../../../core/model'))
