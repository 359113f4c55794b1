replay_sources = files(
  'command_devices.c', 'command_replay.c', 'extract/assembly.c', 'extract/command.c', 'extract/extraction.c',
  'extract/needs.c', 'extract/report.c', 'extract/selection.c', 'extract/setup.c', 'extract/unused_bytes.c',
  'main.c', 'rewrite.c', 'run/checked_replay.c', 'run/dispatch.c', 'run/driver_call.c', 'run/fine_grained.c',
  'run/inventory.c', 'run/invoke.c', 'run/launches.c', 'run/memories.c', 'run/pass.c', 'run/pending_commands.c',
  'run/playback.c', 'run/player.c', 'run/pointers.c', 'run/probe.c', 'run/programs.c', 'run/reversal.c',
  'run/simulator.c', 'run/status_check.c', 'run/substitutes.c', 'run/targets.c', 'run/transfers.c',
  'run/unaligned_buffers.c', 'run/unordered_pairs.c', 'run/unwritten_source.c')
