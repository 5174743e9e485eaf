// The Log view.
#pragma once
#include "tui/model/log.h"
#include "tui/panes/pane.h"

typedef struct {
    int back;    // lines scrolled up from the end
    size_t seen; // lines that the log had then
} log_pane;

void log_pane_move(log_pane *p, const job_log *log, int down);
void log_pane_draw(log_pane *p, const job_log *log, const canvas *area);
