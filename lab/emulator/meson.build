sources += files('block.c', 'collectives.c', 'cooperative.c', 'emulator.c', 'fiber.c', 'fragment.c',
  'machine.c', 'matrix.c', 'memory.c', 'module.c', 'narrow.c', 'purity.c', 'rewrite.c', 'runner.c', 'special.c', 'strides.c', 'syntax.c',
  'tensor_core.c', 'turns.c', 'unset.c', 'variables.c', 'warnings.c')
subdir('trace')
