sources += files('csr.c', 'dump.c', 'element.c', 'market.c', 'matrix.c', 'npy.c', 'scanner.c')
