sources += files('condition.c', 'search.c', 'series.c', 'sweep.c', 'tuner.c')
