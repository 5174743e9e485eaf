sources += files('calibrate.c', 'card.c')
