tui_sources = files('code_pane.c', 'console.c', 'dialog.c', 'editing.c', 'files.c', 'form.c',
  'journal.c', 'keys.c', 'layout.c', 'ledger.c', 'lesson.c', 'line.c', 'log_pane.c', 'loop.c',
  'panes.c', 'player.c', 'plot_pane.c', 'runner.c', 'screen.c', 'sweep.c', 'terminal.c',
  'view_pane.c')
