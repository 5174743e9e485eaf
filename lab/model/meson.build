sources += files('catalogue.c', 'columns.c', 'diagnosis.c', 'faults.c', 'findings.c', 'fork.c',
  'parameters.c', 'rows.c', 'settings.c', 'values.c')
sources += files('course.c', 'limits.c')
sources += files('program_rows.c')
