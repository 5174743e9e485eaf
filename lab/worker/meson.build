sources += files('child.c', 'client.c', 'death.c', 'wire.c', 'worker.c')
