sources += files('dump.c', 'matrix.c', 'scanner.c')
