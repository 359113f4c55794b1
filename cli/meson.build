cli_sources = files('main.c')
cli_sources += files('export.c')
