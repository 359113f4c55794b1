# An ordinary build only compiles the fuzzers, so that they keep up with the code.
foreach name : ['includes', 'options', 'payloads', 'records']
  if get_option('fuzzers')
    executable('fuzz_' + name, name + '.c', dependencies: schema, link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz_' + name, name + '.c', dependencies: schema)
  endif
endforeach
