sources += files('search.c', 'series.c', 'sweep.c', 'tuner.c')
