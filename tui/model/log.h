// The latest lines that the worker, compilers and kernels printed, and one for each run's end.
#pragma once
#include "lab/base/record.h"

enum { LOG_LINES = 2000, LOG_LINE_BYTES = 2000 };

// Starts as zeros.
typedef struct {
    char *lines[LOG_LINES]; // line i is at i % LOG_LINES, from log_oldest to `count`
    size_t count;
} job_log;

// "2.66 µs", "≈ 4.2 µs, estimated for H100" or "no estimate". The caller frees it.
char *describe_time(const record *row);

void log_add(job_log *log, const char *line);
void log_add_row(job_log *log, const record *row, size_t number);
size_t log_oldest(const job_log *log);
char *log_since(const job_log *log, size_t first); // the caller frees it
void log_free(job_log *log);
