embed_kernel = generator(find_program('embed.py'),
  output: '@BASENAME@_source.c',
  arguments: ['@INPUT@', '@OUTPUT@'])

example_helper = static_library('example', 'example.c',
  include_directories: root,
  dependencies: [opencl, libm])

examples = {}
foreach name : [
  'agents', 'binomial', 'black_scholes', 'dct', 'fission', 'heat', 'image_rate', 'life', 'mandelbrot',
  'matrix_multiply', 'morphology', 'nbody', 'vector_add', 'wave',
]
  # Debug information and no inlining, so that a call site has the function and line seen in the source.
  examples += {name: executable(name, name + '.c', embed_kernel.process(name + '.cl'),
    c_args: ['-g', '-fno-inline'],
    include_directories: root,
    link_with: example_helper,
    dependencies: [opencl, threads, libm])}
endforeach
