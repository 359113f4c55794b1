writer_sources = files('drain.c', 'main.c', 'naming.c', 'process.c', 'symbols.c')

# See debug_info.h for why this is a module of its own.
debug_info_sources = files('debug_info.c')
libdw = dependency('libdw', required: false)
demangler = cc.find_library('stdc++', required: libdw.found())
