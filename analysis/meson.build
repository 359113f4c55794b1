# Static, so that a build runs on machines that lack it.
inih = dependency('inih', static: true, required: false)

analysis_library = static_library('analysis',
  'accesses.c', 'activity.c', 'arrays/arrays.c', 'arrays/statistics.c', 'byte_walk.c', 'compare/align.c',
  'compare/comparison.c', 'compare/data_flow.c', 'compare/diff.c', 'compare/difference.c',
  'compare/difference_map.c', 'compare/judgement.c', 'compare/kernel_times.c', 'compare/last_writer.c',
  'compare/launch_diff.c', 'compare/provenance.c', 'compare/result.c', 'compare/resync.c', 'compare/runs.c',
  'compare/suspects.c', 'compare/tally.c', 'compare/tolerance.c', 'compare/tolerance_options.c', 'finding.c',
  'lint/access_flag.c', 'lint/argument_mismatch.c', 'lint/failed_call.c', 'lint/host_changes.c',
  'lint/host_memory_in_use.c', 'lint/host_pointer_unsynced.c', 'lint/image_uses.c', 'lint/leak.c', 'lint/lint.c',
  'lint/linting.c', 'lint/missing_flush.c', 'lint/never_written.c', 'lint/read_not_awaited.c',
  'lint/released_too_early.c', 'lint/stale_input.c', 'lint/unordered_access.c', 'lint/unread_result.c',
  'lint/used_while_mapped.c', 'payload_reader.c', 'plan/argument_changes.c', 'plan/changes.c', 'plan/equivalents.c',
  'plan/plan.c', 'plan/source_lines.c', 'races.c', 'recall.c', 'references.c', 'remarks.c', 'settings_file.c',
  'time_account.c', 'unneeded_data.c', 'waivers.c',
  dependencies: [schema, inih], c_args: inih.found() ? ['-DHAVE_INIH'] : [])

analysis = declare_dependency(link_with: analysis_library, dependencies: schema)

subdir('source')
