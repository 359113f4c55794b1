cli_sources = files('main.c')
cli_sources += files('check.c', 'copies.c', 'dump.c', 'query.c', 'reading.c', 'summary.c')
cli_sources += files('export.c')
cli_sources += files('diff.c')
