foreach name : ['minimize', 'phases', 'verdicts']
  executable(name, name + '.c',
    include_directories: root, link_with: test_common, dependencies: [opencl, threads, libdl])
endforeach
