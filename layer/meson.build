layer_sources = files(
  'additions.c', 'allocations.c', 'builds.c', 'callbacks.c', 'capture.c', 'channel.c', 'clock.c',
  'commands.c', 'devices.c', 'events.c', 'extensions.c', 'gate.c', 'handles.c', 'helpers.c', 'host_copies.c',
  'image_arrays.c', 'include_files.c', 'intercept.c', 'kernels.c', 'live.c', 'mappings.c', 'memories.c',
  'minimize.c', 'out_of_memory.c', 'payloads.c', 'pending.c', 'probe.c', 'programs.c', 'queues.c', 'route.c',
  'session.c', 'shadow.c', 'shared.c', 'sites.c', 'snapshots.c', 'spawn.c', 'state.c', 'transfers.c')

# See the head of dlsym.c for why it has flags of its own.
layer_dlsym = static_library('dlsym', 'dlsym.c',
  c_args: ['-O2', '-fno-sanitize=all', '-fno-stack-protector', '-fno-lto', '-fno-profile-arcs'],
  dependencies: core, gnu_symbol_visibility: 'hidden')

install_headers('cltape.h')
