page_bundle = custom_target('page_bundle', output: 'page.html',
  input: files(
    'web/index.html', 'web/page.css', 'web/address.js', 'web/calls.js', 'web/details.js', 'web/difference_map.js',
    'web/memory_details.js', 'web/panel.js', 'web/difference.js', 'web/dom.js',
    'web/findings.js', 'web/format.js', 'web/lanes.js', 'web/main.js', 'web/overview.js', 'web/packed.js', 'web/paint.js',
    'web/previews.js', 'web/ranks.js', 'web/search.js', 'web/source.js', 'web/state.js', 'web/table.js',
    'web/tables.js', 'web/timeline.js'),
  command: [python, files('bundle.py'), '@OUTPUT@', '@INPUT0@'])

viewer_sources += custom_target('page_html', input: page_bundle, output: 'page_html.c',
  command: [embed, '@OUTPUT@', '@INPUT@'])
viewer_sources += files('data.c', 'page.c', 'previews.c', 'samples.c', 'timeline.c')
