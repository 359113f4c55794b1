# match/    take no arguments; each must replay with "match", and with "differ" under -DFAULT
# gaps/     take no arguments; each does one thing that no trace can hold, so that replay says "incomplete"
# cases/    each once drew a wrong verdict, a wrong figure or harm from cltape; their tests say what is right
# special/  are driven by tests of their own
# ways/     reach OpenCL other than by linking it
test_programs = {
  'match': [
    'arguments', 'basic', 'binary', 'build_callback', 'build_error', 'built_in_kernel', 'callbacks',
    'clone_kernel', 'closes_descriptors', 'command_buffer', 'compile_link', 'context_destroyed', 'contexts',
    'deprecated',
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
    'native_kernel', 'svm_atomics', 'system_svm', 'unknown_extension',
  ],
  'cases': [
    'packed_pixels', 'typedef_sampler', 'unused_program', 'unused_uploads',
    'c_export_gap', 'c_export_half_written', 'changed_source_kept', 'early_callback', 'extract_error_norm',
    'fills_disk', 'fixed_uninitialised', 'fourth_lane', 'gated_extract', 'harmless_query', 'has_include',
    'early_blocking_write', 'heap_leftovers', 'huge_source', 'slices_of_buffer',
    'host_changed_its_copy', 'host_writes_other_half', 'image_array_pitch', 'index_in_float',
    'kernel_without_parameters', 'max_size_phantom', 'nan_from_unwritten', 'numbers_like_pointers',
    'one_large_value', 'option_names_file', 'output_never_read', 'probe_hides_difference',
    'profiling_poll', 'program_scope_variable', 'read_feeds_write', 'round_trip_gone', 'skipped_items',
    'small_values_pass', 'staged_host_pointer', 'stand_in_against', 'threads_no_times', 'two_programs',
    'usm_as_host_pointer', 'usm_indirect', 'vendor_host_pointer',
  ],
  'special': [
    'cached_binary', 'chain', 'chatter', 'die', 'faults', 'gl_refused', 'newest_loader', 'no_result',
    'planted', 'fft', 'floats', 'from_file', 'long_run', 'pictures', 'device_addresses',
    'look_alikes', 'variable_pointer', 'large_objects', 'launches', 'mistakes', 'dependences', 'processes', 'random',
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
executable('loader_reopened', 'ways/loader_reopened.c',
  include_directories: root, dependencies: [opencl_headers, libdl])
executable('private_module', 'ways/private_module.c', dependencies: libdl)
shared_module('module', 'ways/module.c', name_prefix: '',
  include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])
foreach name : ['callback_guard', 'dawdler', 'flooder', 'miscompiler', 'odd_driver', 'other_tool', 'starver']
  shared_module(name, 'ways' / name + '.c', name_prefix: '', dependencies: [opencl_headers, libdl])
endforeach
