algorithm_sources += files('file.c')
