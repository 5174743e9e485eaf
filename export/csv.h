// Result files: CSV, format 1 (docs/csv.md). Reading one never runs anything in it.
#pragma once
#include "lab/base/record.h"
#include "lab/base/text.h"

enum { CSV_ROW_LIMIT = 500000, CSV_BYTE_LIMIT = 512 << 20 }; // for one list of rows; for one file

// Adds the rows of a file, also as a spreadsheet has saved it, to `rows`; on failure adds none.
// "-" is stdin. Sentences about what was skipped go to `warnings`, which may be NULL.
bool csv_load(const char *path, record_list *rows, text_list *warnings, failure *why);
// The same for text in memory; `name` is what messages call it.
bool csv_load_text(const char *name, const char *text, size_t size, record_list *rows,
                   text_list *warnings, failure *why);

// Writes rows with their header. csv_save replaces `path` by rename, so a failure leaves the old
// file whole, and refuses to replace a file that is not a result file.
bool csv_print(FILE *stream, const record *rows, size_t count, failure *why);
bool csv_save(const char *path, const record *rows, size_t count, failure *why);

// Adds rows to a file as they finish: one write a row, so that a killed writer loses none that
// ended. A row that brings new columns rewrites the file by rename. Several processes may add to
// one file.
typedef struct csv_appender csv_appender;
// "-" is stdout. Fails at once, leaving it alone, if the file is not ours or cannot be written.
// `existing`, if not NULL, gets the rows that it has already, as for --resume.
csv_appender *csv_append_open(const char *path, record_list *existing, text_list *warnings,
                              failure *why);
// Stdout's header cannot change once it is out. Before the first row, this gives it the columns of
// `row` too; only rows of several experiments need it.
void csv_append_expect(csv_appender *a, const record *row);
// After a failure, such as a full disk, the file is as it was before the call.
bool csv_append(csv_appender *a, const record *row, failure *why);
void csv_append_close(csv_appender *a); // takes NULL
