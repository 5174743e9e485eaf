sources += files('block.c', 'collectives.c', 'cooperative.c', 'emulator.c', 'fiber.c', 'machine.c', 'memory.c',
  'module.c', 'rewrite.c', 'runner.c', 'special.c', 'syntax.c', 'unset.c', 'variables.c', 'warnings.c')
subdir('trace')
