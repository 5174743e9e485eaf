#include "tui/model/log.h"

#include "lab/model/rows.h"
#include "tui/model/basics.h"
#include "views/format.h"
#include <stdlib.h>

char *describe_time(const record *row) {
    if (!row_estimated(row))
        return text_copy(row_emulated(row) ? "no estimate" : format_row_time(row).text);
    return text_format("%s, estimated for %s", format_row_time(row).text,
                       record_get(row, "estimated_for"));
}

void log_add(job_log *log, const char *line) {
    text_replace(&log->lines[log->count++ % LOG_LINES], text_format("%.*s", LOG_LINE_BYTES, line));
}

void log_add_row(job_log *log, const record *row, size_t number) {
    char *line;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    fprintf(stream, "%s run %zu, %s: %s", record_get(row, "experiment"), number,
            record_get(row, "variant"), record_get(row, "status"));
    char *time = describe_time(row);
    if (row_ok(row))
        fprintf(stream, ", %s", time);
    free(time);
    if (record_has(row, "estimate_note"))
        fprintf(stream, " (%s)", record_get(row, "estimate_note"));
    if (record_has(row, "message"))
        fprintf(stream, ": %s", record_get(row, "message"));
    fclose(stream);
    log_add(log, line);
    free(line);
}

size_t log_oldest(const job_log *log) {
    return log->count > LOG_LINES ? log->count - LOG_LINES : 0;
}

char *log_since(const job_log *log, size_t first) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (size_t i = first > log_oldest(log) ? first : log_oldest(log); i < log->count; i++)
        fprintf(stream, "%s\n", log->lines[i % LOG_LINES]);
    fclose(stream);
    return text;
}

void log_free(job_log *log) {
    for (size_t i = 0; i < LOG_LINES; i++)
        text_replace(&log->lines[i], NULL);
}
