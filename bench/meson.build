foreach name : ['answers', 'crowd', 'load', 'queues', 'set_argument', 'sqlite_floor']
  executable(name, name + '.c', include_directories: root, dependencies: [opencl, threads, sqlite])
endforeach
