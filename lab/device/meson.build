sources += files('advice.c', 'ceilings.c', 'hostcc.c', 'kernel.c', 'launch.c', 'probe.c')
