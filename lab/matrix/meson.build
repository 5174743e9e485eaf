sources += files('dump.c', 'element.c', 'matrix.c', 'npy.c', 'scanner.c')
