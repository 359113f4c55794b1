foreach name : ['includes', 'options', 'ranges', 'region', 'stream', 'table', 'text', 'value']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [core, cmocka]),
    protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach
