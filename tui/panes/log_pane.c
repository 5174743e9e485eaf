#include "tui/panes/log_pane.h"

#include <string.h>

void log_pane_move(log_pane *p, const job_log *log, int down) {
    if (p->back) // what is being read stays in place while lines are added
        p->back += (int)(log->count - p->seen < LOG_LINES ? log->count - p->seen : LOG_LINES);
    p->seen = log->count;
    p->back = clamp(p->back - down, 0, 1 << 24);
}

void log_pane_draw(log_pane *p, const job_log *log, const canvas *area) {
    if (!log->count) {
        canvas_wrap(area, 0, ROLE_FAINT, "What compilers and kernels print appears here.");
        return;
    }
    log_pane_move(p, log, 0);
    size_t first = log->count;
    int lines = 0;
    while (first > log_oldest(log) && lines < area->height + p->back)
        lines +=
            clamp(wrapped_lines(log->lines[--first % LOG_LINES], area->width), 1, LOG_LINE_BYTES);
    p->back = clamp(p->back, 0, lines - area->height);
    int y = lines > area->height ? area->height + p->back - lines : 0;
    for (size_t i = first; i < log->count && y < area->height; i++) {
        const char *line = log->lines[i % LOG_LINES];
        style s = strstr(line, "error") ? ROLE_BAD : ROLE_PLAIN;
        y += clamp(canvas_wrap(area, y, s, line), 1, LOG_LINE_BYTES);
    }
}
