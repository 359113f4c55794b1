viewer_sources = files()
viewer_sources += files('activity.c', 'export/dot.c', 'export/perfetto.c')
