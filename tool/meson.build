tool_library = static_library('tool',
  'anonymous_option.c', 'message.c', 'output.c', 'pattern.c', 'scratch.c', 'trace_files.c', dependencies: core)
tool = declare_dependency(link_with: tool_library, dependencies: core)
