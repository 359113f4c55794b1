driver_library = static_library('driver', 'access.c', 'describe.c', 'timing.c',
  dependencies: core, gnu_symbol_visibility: 'hidden')
driver = declare_dependency(link_with: driver_library, dependencies: core)
