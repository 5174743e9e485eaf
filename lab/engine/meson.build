sources += files('compile.c', 'end_to_end.c', 'engine.c', 'fill.c', 'hardware.c', 'measure.c', 'placement.c',
  'plan.c', 'problem.c', 'run.c', 'solve.c', 'timeline.c', 'trace.c')
sources += files('check.c', 'cpu_time.c', 'locate.c', 'mismatch.c')
sources += files('estimate.c', 'assembly.c', 'symbol.c')
sources += files('program.c', 'program_row.c', 'program_verdict.c')
