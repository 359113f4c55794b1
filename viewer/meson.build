viewer_sources = files()
viewer_sources += files('activity.c', 'export/dot.c', 'export/perfetto.c')
viewer_sources += files('grid.c', 'imbalance.c', 'leaks.c', 'merge.c', 'query.c', 'report.c', 'rows.c', 'summary.c',
  'tally.c', 'verify.c', 'waste.c')
viewer_sources += custom_target('waste_sql', input: 'waste.sql', output: 'waste_sql.c',
  command: [embed, '@OUTPUT@', '@INPUT@'])
viewer_sources += files('export/folder.c', 'export/npy.c', 'export/recall.c', 'export/sources.c')
subdir('export/c')
subdir('page')
