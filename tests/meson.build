subdir('programs')
subdir('viewer/programs')
subdir('judge')
