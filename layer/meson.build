layer_sources = files(
  'capture/additions.c', 'capture/allocations.c', 'capture/arguments.c', 'capture/builds.c', 'capture/call_sites.c',
  'capture/callbacks.c', 'capture/checkpoints.c', 'capture/clock.c', 'capture/command_buffer_runs.c',
  'capture/command_buffers.c', 'capture/command_events.c', 'capture/delayed_reads.c', 'capture/device_addresses.c',
  'capture/devices.c', 'capture/edited_sources.c', 'capture/events.c', 'capture/fine_grained.c',
  'capture/fingerprints.c', 'capture/frames.c', 'capture/handles.c', 'capture/hooks.c', 'capture/host_copies.c',
  'capture/host_mirrors.c', 'capture/host_pointers.c', 'capture/image_arrays.c', 'capture/implied_calls.c',
  'capture/include_files.c', 'capture/invocation.c', 'capture/java_frames.c', 'capture/kernels.c',
  'capture/late_uploads.c', 'capture/mappings.c', 'capture/memories.c', 'capture/minimize.c',
  'capture/mutable_dispatch.c', 'capture/native_frames.c', 'capture/own_callbacks.c', 'capture/parallel_loop.c',
  'capture/payloads.c', 'capture/pending_reads.c', 'capture/programs.c', 'capture/python_frames.c',
  'capture/queues.c', 'capture/quiet_moments.c', 'capture/readable.c', 'capture/references.c', 'capture/snapshots.c',
  'capture/stacks.c', 'capture/transfers.c', 'capture/upload_sources.c', 'entry/extensions.c', 'entry/intercept.c',
  'entry/route.c', 'entry/session.c', 'state.c', 'transport/channel.c', 'transport/live_model.c',
  'transport/out_of_memory.c', 'transport/spawn.c')

# See the head of entry/dlsym.c for why it has flags of its own.
layer_dlsym = static_library('dlsym', 'entry/dlsym.c',
  c_args: ['-O2', '-fno-sanitize=all', '-fno-stack-protector', '-fno-lto', '-fno-profile-arcs'],
  dependencies: core, gnu_symbol_visibility: 'hidden')

install_headers('cltape.h')
subdir('writer')
