sources += files('advice.c', 'cache.c', 'catalogue.c', 'ceilings.c', 'child.c', 'client.c',
  'columns.c', 'descriptor.c', 'diagnosis.c', 'dump.c', 'embedded.c', 'end_to_end.c', 'engine.c',
  'failure.c', 'fork.c', 'hardware.c', 'host_memory.c', 'hostcc.c', 'kernel.c', 'loader.c',
  'matrix.c', 'measure.c', 'placement.c', 'plan.c', 'problem.c', 'record.c', 'registry.c', 'run.c',
  'samples.c', 'scanner.c', 'search.c', 'series.c', 'settings.c', 'solve.c', 'sweep.c', 'text.c',
  'timeline.c', 'tuner.c', 'values.c', 'wire.c', 'worker.c')
sources += files('emulator/block.c', 'emulator/emulator.c', 'emulator/fiber.c',
  'emulator/machine.c', 'emulator/memory.c', 'emulator/module.c', 'emulator/rewrite.c',
  'emulator/trace/findings.c', 'emulator/trace/flow.c', 'emulator/trace/hazards.c',
  'emulator/trace/lines.c', 'emulator/trace/lockstep.c', 'emulator/trace/request.c',
  'emulator/trace/tracer.c', 'emulator/trace/watch.c', 'emulator/variables.c')
if has_cuda
  sources += files('cuda/card.c', 'cuda/compiler.c', 'cuda/cublas.c', 'cuda/driver.c',
    'cuda/launch.c', 'cuda/memory.c', 'cuda/timing.c')
else
  sources += files('cuda/absent.c')
endif
