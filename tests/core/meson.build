foreach folder, names : {
  'api': ['value'], 'base': ['ranges', 'table', 'text'], 'device': ['timing'], 'model': ['region', 'stream'],
  'recording': ['options'], 'source': ['includes']}
  foreach name : names
    test(name, executable('test_' + name, folder / 'test_' + name + '.c', dependencies: [core, cmocka]),
      protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
  endforeach
endforeach
