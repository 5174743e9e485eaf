sources += files('allocations.c', 'bodies.c', 'build.c', 'calls.c', 'checking.c', 'compile.c',
  'copies.c', 'declaration.c', 'graphs.c', 'guard.c', 'headers.c', 'host.c', 'host_heap.c', 'messages.c', 'spaces.c',
  'interrupt.c',
  'kernels.c', 'launch.c',
  'libraries.c', 'library.c', 'ptx.c', 'ptx_words.c', 'repeats.c',
  'memory.c', 'missing.c', 'properties.c', 'report.c', 'review.c',
  'snapshot.c', 'source.c',
  'streams.c', 'stubs.c', 'symbols.c', 'textures.c', 'tracing.c', 'translate.c')
