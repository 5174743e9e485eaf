sources += files('canvas.c', 'column_set.c', 'comparison.c', 'convergence.c', 'diff.c', 'display.c',
  'format.c', 'limits.c', 'listing.c', 'result.c', 'result_figures.c', 'result_kernels.c',
  'row_printer.c', 'survey.c', 'syntax.c', 'table.c', 'table_layout.c')
sources += files('explain/costs.c', 'explain/draw.c', 'explain/figures.c', 'explain/lanes.c',
  'explain/model.c')
sources += files('plot/axis.c', 'plot/build.c', 'plot/build_hardware.c', 'plot/build_heat.c',
  'plot/build_ladder.c', 'plot/build_limits.c', 'plot/build_lines.c', 'plot/draw.c',
  'plot/draw_blocks.c', 'plot/draw_chart.c', 'plot/draw_heat.c', 'plot/model.c', 'plot/samples.c',
  'plot/words.c')
