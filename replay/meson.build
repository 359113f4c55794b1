replay_sources = files(
  'arguments.c', 'command_devices.c', 'command_replay.c', 'detached.c', 'findings.c', 'flights.c', 'inventory.c',
  'issue.c', 'launches.c', 'main.c', 'memories.c', 'pass.c', 'player.c', 'pointers.c', 'programs.c', 'rewrite.c',
  'simulator.c', 'substitutes.c', 'targets.c', 'transfers.c', 'trial.c', 'waits.c')
