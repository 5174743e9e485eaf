sources += files('child.c', 'client.c', 'wire.c', 'worker.c')
