judge_sources = files()
