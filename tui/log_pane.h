// The Log view: the latest lines that the worker, compilers and kernels printed, and each run's
// end.
#pragma once
#include "tui/console.h"

void log_add(log_pane *log, const char *line);
void log_add_row(log_pane *log, const record *row, size_t number);
char *log_of_job(const log_pane *log); // the lines since `job_start`; the caller frees them
void log_move(log_pane *log, int down);
void log_draw(log_pane *log, const canvas *area);
void log_free(log_pane *log);
