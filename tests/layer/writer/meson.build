shared_module('test_vfs', 'vfs.c', name_prefix: '', dependencies: sqlite)
