# A library of its own, since a toolkit's folder may hold other headers too, as conda's does.
cuda_library = static_library('gpu',
  has_cuda ? files('card.c', 'compiler.c', 'cublas.c', 'cusparse.c', 'driver.c', 'fingerprint.c',
                   'launch.c',
                   'memory.c', 'timing.c')
           : files('absent.c'),
  include_directories: top, dependencies: cuda_headers)
