sources += files('allocations.c', 'build.c', 'calls.c', 'compile.c', 'copies.c', 'graphs.c',
  'guard.c', 'headers.c', 'host.c', 'kernels.c', 'launch.c', 'library.c', 'memory.c', 'missing.c',
  'properties.c', 'report.c', 'snapshot.c', 'source.c', 'streams.c', 'symbols.c', 'textures.c', 'tracing.c',
  'translate.c')
