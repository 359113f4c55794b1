executable('scene', 'scene.c',
  include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])

test('tally', executable('test_tally', 'test_tally.c', dependencies: [analysis, cmocka]))
test('model', executable('test_model', 'test_model.c', 'simulation.c', dependencies: [analysis, cmocka]),
  protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 3000)
