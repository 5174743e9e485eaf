if has_cuda
  sources += files('card.c', 'compiler.c', 'cublas.c', 'driver.c', 'launch.c', 'memory.c',
    'timing.c')
else
  sources += files('absent.c')
endif
