cli_sources = files('arguments.c', 'assembly.c', 'bench.c', 'bench_cases.c', 'bench_table.c', 'cases.c',
  'check.c', 'compare.c', 'console.c', 'explain.c', 'fork.c', 'jacobi_flags.c', 'lesson.c',
  'list.c', 'main.c', 'new.c', 'output.c', 'report.c', 'run.c', 'saved.c', 'show.c', 'workbench.c')
cli_sources += files('calibrate.c', 'columns.c')
cli_sources += files('judge.c', 'resume.c')
cli_sources += files('check_program.c', 'exec.c', 'program_words.c')
cli_sources += files('grade.c', 'requirement.c', 'submissions.c')
