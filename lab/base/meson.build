sources += files('arithmetic.c', 'cache.c', 'clock.c', 'embedded.c', 'failure.c', 'files.c', 'host_memory.c',
  'includes.c', 'index.c', 'process.c', 'record.c', 'samples.c', 'text.c', 'tokens.c')
