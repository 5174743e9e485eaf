sources += files('access.c', 'calibrate.c', 'card.c', 'estimator.c', 'execute.c', 'hooks.c',
  'gimple.c', 'loops.c', 'model.c', 'prices.c', 'replay.c', 'reuse.c', 'schedule.c', 'statement.c', 'tensor.c')
