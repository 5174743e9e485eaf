sources += files('child.c', 'client.c', 'compilers.c', 'death.c', 'wire.c', 'worker.c')
