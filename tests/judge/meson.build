executable('scene', 'scene.c',
  include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])

test('tally', executable('test_tally', 'test_tally.c', dependencies: [analysis, cmocka]))
