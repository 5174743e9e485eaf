sources += files('cache.c', 'embedded.c', 'failure.c', 'host_memory.c', 'index.c', 'record.c',
  'samples.c', 'text.c')
