tui_sources = files('console.c', 'keys.c', 'loop.c', 'screen.c', 'terminal.c', 'view_pane.c')
tui_sources += files('actions/columns.c', 'actions/course.c', 'actions/editing.c',
  'actions/files.c', 'actions/navigate.c', 'actions/paste.c', 'actions/player.c',
  'actions/plots.c', 'actions/runs.c', 'actions/settings.c', 'actions/sweep.c')
tui_sources += files('model/journal.c', 'model/lesson.c', 'model/log.c', 'model/neighbours.c',
  'model/replay.c', 'model/run_table.c', 'model/runner.c', 'model/tab.c', 'model/tracer.c',
  'model/workspace.c')
tui_sources += files('panes/cost_pane.c', 'panes/dialog.c', 'panes/explain_pane.c', 'panes/form.c',
  'panes/layout.c', 'panes/lesson_pane.c', 'panes/line.c', 'panes/log_pane.c', 'panes/menu.c',
  'panes/pane.c', 'panes/plot_pane.c', 'panes/source_pane.c')
