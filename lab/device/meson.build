sources += files('advice.c', 'assembly.c', 'build_folder.c', 'ceilings.c', 'compile_limits.c', 'hostcc.c',
  'kernel.c', 'launch.c', 'nvcc_flags.c', 'occupancy.c', 'probe.c')
