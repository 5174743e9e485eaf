sources += files('block.c', 'emulator.c', 'fiber.c', 'machine.c', 'memory.c', 'module.c',
  'rewrite.c', 'variables.c')
subdir('trace')
