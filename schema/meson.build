sqlite = dependency('sqlite3', version: '>=3.38')
zstd = dependency('libzstd')

schema_sql = custom_target('schema_sql',
  input: ['tables.sql', 'views.sql', 'waste.sql', 'stack_sites.sql'], output: 'schema_sql.c', command: [embed, '@OUTPUT@', '@INPUT@'])

schema_library = static_library('schema', schema_sql,
  'anonymous.c', 'archives.c', 'batch.c', 'call_payloads.c', 'call_rows.c', 'conclusions.c', 'database.c',
  'definitions.c', 'emit.c', 'ingest.c', 'log_buffering.c', 'log_folding.c', 'lookup.c', 'notes.c', 'overtaken.c',
  'parser_process.c', 'parser_request.c', 'parsing.c', 'past.c', 'pointer_holders.c', 'revise.c', 'sources.c',
  'store.c', 'trace.c', 'verify.c', 'walk.c', 'window.c',
  dependencies: [core, sqlite, zstd, dependency('threads')])

schema = declare_dependency(link_with: schema_library, dependencies: [core, sqlite, zstd, dependency('threads')])
