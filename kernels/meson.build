# Host code. The .cu files and lessons are embedded without an entry.
sources += files('experiments.c', 'grid_reduction.c', 'input_files.c')
sources += files('romberg/closed_forms.c', 'romberg/convergence.c', 'romberg/expression.c',
  'romberg/integral.c', 'romberg/levels.c', 'romberg/romberg.c')
sources += files('jacobi/cpu.c', 'jacobi/iterations.c', 'jacobi/jacobi.c', 'jacobi/method.c',
  'jacobi/on_chip.c', 'jacobi/tuned.c', 'jacobi/variants.c')
sources += files('frames/frames.c', 'frames/loop.c', 'frames/values.c')
sources += files('gemv/cpu.c', 'gemv/gemv.c', 'gemv/tuned.c', 'gemv/variants.c')
sources += files('zdot/cpu.c', 'zdot/tuned.c', 'zdot/variants.c', 'zdot/zdot.c')
sources += files('sparse/ell.c', 'sparse/generate.c', 'sparse/panels.c', 'sparse/resident.c',
  'sparse/slices.c', 'sparse/sparse.c', 'sparse/tuned.c', 'sparse/variants.c')
