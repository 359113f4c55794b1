# match/    take no arguments; each must replay with "match", and with "differ" under -DFAULT
# gaps/     take no arguments; each does one thing that no trace can hold, so that replay says "incomplete"
# special/  are driven by tests of their own
# ways/     reach OpenCL other than by linking it
test_programs = {
  'match': [
    'arguments', 'basic', 'binary', 'build_callback', 'build_error', 'built_in_kernel', 'callbacks',
    'clone_kernel', 'closes_descriptors', 'compile_link', 'context_destroyed', 'contexts', 'deprecated',
    'exit_handlers', 'failed_event', 'fill_copy', 'handle_reuse', 'host_access', 'image2d_of_buffer',
    'image_kernel', 'image_maps', 'image_of_buffer', 'image_regions', 'image_transfers', 'includes',
    'invalid_arguments', 'kernel_printf', 'large_transfer', 'lifetimes', 'maps', 'nothing_added',
    'optional_features', 'out_of_order', 'pipes', 'platforms', 'polling', 'read_completion',
    'reads_in_flight', 'reads_to_one_place', 'rectangle_gaps', 'rectangles', 'released_by_thread', 'retired',
    'sees_no_writer', 'shared_queue', 'source_lengths', 'spirv', 'sub_buffers', 'sub_devices', 'sub_devices_ext',
    'sub_group_query', 'svm_buffer', 'svm_coarse', 'svm_fine', 'svm_fine_list', 'svm_fine_nodes', 'svm_list',
    'use_host_ptr', 'user_events', 'usm', 'usm_list', 'with_properties', 'write_after_read',
  ],
  'gaps': [
    'command_buffer', 'native_kernel', 'svm_atomics', 'system_svm', 'unknown_extension',
  ],
  'special': [
    'cached_binary', 'chain', 'chatter', 'die', 'faults', 'gl_refused', 'newest_loader', 'no_result',
    'planted', 'from_file', 'processes', 'random',
  ],
}

test_common = static_library('test_common', 'common.c', 'images.c', 'list.c',
  include_directories: root, dependencies: [opencl, threads], pic: true)

foreach folder, names : test_programs
  foreach name : names
    executable(name, folder / name + '.c',
      include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])
  endforeach
endforeach

opencl_headers = opencl.partial_dependency(compile_args: true, includes: true)
executable('dlopen', 'ways/dlopen.c', include_directories: root, dependencies: [opencl_headers, libdl])
executable('private_module', 'ways/private_module.c', dependencies: libdl)
shared_module('module', 'ways/module.c', name_prefix: '',
  include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])
shared_module('other_tool', 'ways/other_tool.c', name_prefix: '', dependencies: [opencl_headers, libdl])
shared_module('dawdler', 'ways/dawdler.c', name_prefix: '', dependencies: [opencl_headers, libdl])
