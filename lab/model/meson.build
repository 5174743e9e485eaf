sources += files('catalogue.c', 'columns.c', 'diagnosis.c', 'fork.c', 'rows.c', 'settings.c',
  'values.c')
