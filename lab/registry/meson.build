sources += files('descriptor.c', 'loader.c', 'registry.c')
