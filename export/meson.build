sources += files('cell.c', 'csv_append.c', 'csv_header.c', 'csv_load.c', 'csv_read.c', 'csv_tidy.c',
  'csv_write.c', 'markup.c', 'merge.c', 'picture.c', 'recorded.c', 'report.c', 'svg.c',
  'svg_chart.c')
