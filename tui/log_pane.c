#include "tui/log_pane.h"

#include "views/format.h"
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 2000 };

void log_add(log_pane *log, const char *line) {
    text_replace(&log->lines[log->count++ % LOG_LINES], text_format("%.*s", LINE_BYTES, line));
    log->back += log->back > 0 && log->back < LOG_LINES; // what is being read stays in place
}

void log_add_row(log_pane *log, const record *row, size_t number) {
    char *line;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    fprintf(stream, "%s run %zu, %s: %s", record_get(row, "experiment"), number,
            record_get(row, "variant"), record_get(row, "status"));
    if (row_ok(row))
        fprintf(stream, ", %s%s", format_time(row_time(row)).text,
                row_emulated(row) ? " emulated" : "");
    if (record_has(row, "message"))
        fprintf(stream, ": %s", record_get(row, "message"));
    fclose(stream);
    log_add(log, line);
    free(line);
}

static size_t oldest(const log_pane *log) {
    return log->count > LOG_LINES ? log->count - LOG_LINES : 0;
}

char *log_of_job(const log_pane *log) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = log->job_start > oldest(log) ? log->job_start : oldest(log); i < log->count;
         i++)
        fprintf(stream, "%s\n", log->lines[i % LOG_LINES]);
    fclose(stream);
    return text;
}

void log_move(log_pane *log, int down) { log->back = clamp(log->back - down, 0, 1 << 24); }

void log_draw(log_pane *log, const canvas *area) {
    if (!log->count) {
        canvas_wrap(area, 0, ROLE_FAINT, "What compilers and kernels print appears here.");
        return;
    }
    canvas ruler = canvas_part(area, 0, 0, area->width, 0);
    size_t first = log->count;
    int lines = 0;
    while (first > oldest(log) && lines < area->height + log->back)
        lines += clamp(canvas_wrap(&ruler, 0, 0, log->lines[--first % LOG_LINES]), 1, LINE_BYTES);
    log->back = clamp(log->back, 0, lines - area->height);
    int y = lines > area->height ? area->height + log->back - lines : 0;
    for (size_t i = first; i < log->count && y < area->height; i++) {
        const char *line = log->lines[i % LOG_LINES];
        style s = strstr(line, "error") ? ROLE_BAD : ROLE_PLAIN;
        y += clamp(canvas_wrap(area, y, s, line), 1, LINE_BYTES);
    }
}

void log_free(log_pane *log) {
    for (size_t i = 0; i < LOG_LINES; i++)
        text_replace(&log->lines[i], NULL);
}
