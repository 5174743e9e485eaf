sources += files('advice.c', 'ceilings.c', 'hostcc.c', 'kernel.c', 'launch.c', 'probe.c')
sources += files('build_folder.c', 'compile_limits.c')
