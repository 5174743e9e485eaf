sources += files('advice.c', 'build_folder.c', 'ceilings.c', 'compile_limits.c', 'hostcc.c',
  'kernel.c', 'launch.c', 'occupancy.c', 'probe.c')
