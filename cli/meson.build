cli_sources = files(
  'check.c', 'copies.c', 'diff.c', 'dump.c', 'export.c', 'lint.c', 'main.c', 'pack.c', 'query.c', 'reading.c',
  'record.c', 'record_run.c', 'running_writer.c', 'save.c', 'summary.c', 'view.c')
