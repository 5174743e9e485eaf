sources += files('findings.c', 'flow.c', 'hazards.c', 'lines.c', 'lockstep.c', 'request.c',
  'tracer.c', 'watch.c')
