analysis_library = static_library('analysis',
  'activity.c', 'byte_walk.c', 'compare/align.c', 'compare/comparison.c', 'compare/data_flow.c', 'compare/diff.c',
  'compare/judgement.c', 'compare/kernel_times.c', 'compare/last_writer.c', 'compare/layout.c', 'compare/remarks.c', 'compare/result.c',
  'compare/runs.c', 'compare/tally.c', 'compare/tolerance.c', 'compare/tolerance_options.c', 'plan/changes.c',
  'plan/equivalents.c', 'plan/plan.c', 'races.c', 'recall.c',
  dependencies: schema)

analysis = declare_dependency(link_with: analysis_library, dependencies: schema)

subdir('source')
