cmocka = dependency('cmocka', required: false, disabler: true)

subdir('programs')
subdir('viewer/programs')
subdir('analysis')
subdir('core')
subdir('layer')
subdir('fuzz')

# pytest runs programs from all over the tree, so it builds everything first.
test('pytest', find_program('sh'), args: ['-c', 'ninja -C "$CLTAPE_BUILD" && exec pytest -n 2'],
  env: {'CLTAPE_BUILD': meson.project_build_root()}, workdir: meson.project_source_root(),
  suite: 'pytest', is_parallel: false, timeout: 0)
