writer_sources = files('drain.c', 'main.c', 'naming.c', 'process.c', 'symbols.c')
