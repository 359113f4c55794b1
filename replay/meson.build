replay_sources = files(
  'arguments.c', 'changes.c', 'command_devices.c', 'command_replay.c', 'detached.c', 'findings.c',
  'fine_grained.c', 'flights.c', 'inventory.c', 'issue.c', 'launches.c', 'main.c', 'memories.c', 'pass.c',
  'player.c', 'pointers.c', 'programs.c', 'rewrite.c', 'simulator.c', 'substitutes.c', 'targets.c',
  'transfers.c', 'trial.c', 'unwritten_source.c', 'waits.c')
replay_sources += files(
  'extract/command.c', 'extract/effects.c', 'extract/emit.c', 'extract/extraction.c', 'extract/plan.c',
  'extract/probe.c', 'extract/recorded.c', 'extract/report.c', 'extract/script.c', 'extract/setup.c',
  'extract/unused_bytes.c')
