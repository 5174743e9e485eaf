stand_in = shared_library('cuda', 'libcuda.c', soversion: 1, include_directories: top,
  dependencies: cuda_headers)
