stand_ins = [
  shared_library('cuda', 'libcuda.c', soversion: 1, include_directories: top,
    dependencies: cuda_headers),
  # Not under NVRTC's own name, since most tests use the real one beside the stand-in driver.
  shared_library('fake-nvrtc', 'libnvrtc.c', dependencies: cuda_headers),
]
