viewer_sources = files()
