test('clock', executable('test_clock', 'test_clock.c', '../../layer/capture/clock.c', dependencies: [core, cmocka]),
  protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})

subdir('writer')
