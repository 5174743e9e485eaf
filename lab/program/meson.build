sources += files('answers.c', 'observation.c', 'observer.c', 'outline.c', 'source.c',
  'gpu/build.c', 'gpu/choice.c', 'gpu/nvcc.c')
subdir('runtime')
