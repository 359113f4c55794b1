viewer_sources = files(
  'export/dot.c', 'export/folder.c', 'export/npy.c', 'export/perfetto.c', 'export/sources.c', 'reports/arrays.c',
  'reports/explanation.c', 'reports/findings.c', 'reports/findings_sarif.c', 'reports/findings_view.c',
  'reports/grid.c', 'reports/imbalance.c', 'reports/judgement_json.c', 'reports/judgement_text.c', 'reports/merge.c',
  'reports/query.c', 'reports/report.c', 'reports/revealed.c', 'reports/rows.c', 'reports/suite.c',
  'reports/summary.c', 'reports/totals.c', 'reports/values.c', 'reports/wasted_copies.c', 'reports/watched.c')
subdir('export/c')
subdir('page')

viewer = declare_dependency(
  link_with: static_library('viewer', viewer_sources, dependencies: analysis), dependencies: analysis)
