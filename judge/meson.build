judge_sources = files(
  'align.c', 'comparison.c', 'diff.c', 'flow.c', 'judgement.c', 'report_json.c', 'report_text.c', 'result.c',
  'runs.c', 'tally.c', 'times.c', 'tolerance.c', 'tolerance_options.c', 'writers.c')
