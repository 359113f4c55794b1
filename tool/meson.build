tool_library = static_library('tool', 'message.c', 'output.c', 'pattern.c', dependencies: core)
tool = declare_dependency(link_with: tool_library, dependencies: core)
