// The shape of a result file apart from its rows. Reading finds it out, and adding rows keeps to
// it, so a file that a spreadsheet has saved stays in that spreadsheet's form.
#pragma once
#include "export/csv.h"

typedef struct {
    char delimiter;
    bool decimal_comma;
    const char *line_end;
    text_list columns; // in the file's order; none in a file that is still empty
    // Offsets into the text: the header line, and the end of all but a last line that is cut short.
    size_t header_start, header_end, whole_end;
    text_list notes; // the lines among the rows that are not runs, as they stand
} sheet;

#define OUR_SHEET ((sheet){.delimiter = ',', .line_end = "\r\n"})
void sheet_free(sheet *s);

// As csv_load_text. `s` starts as OUR_SHEET.
bool sheet_read(sheet *s, const char *name, const char *text, size_t size, record_list *rows,
                text_list *warnings, failure *why);
// The first step of reading, which starts at `header_end`. Returns the header's line, or 0.
size_t sheet_find_header(sheet *s, const char *name, const char *text, size_t size, failure *why);
size_t sheet_line_end(const char *text, size_t size, size_t at); // after its LF, CRLF or CR
typedef struct {
    record_list rows;   // their fields in the columns' order, without ours that are empty
    size_t *lines;      // by row, for messages
    size_t *first_rows; // by column: the first row that has a value in it, or SIZE_MAX
    bool odd;           // some cell is not in our spelling, or not in its place
} raw_rows;
// The last step. Puts each row's fields in the engine's order, and its numbers in our spelling.
bool sheet_tidy(sheet *s, const char *name, raw_rows *raw, failure *why);

// Gives the sheet a column for each field of the row.
void sheet_add_columns(sheet *s, const record *row);
bool sheet_holds(const sheet *s, const record *row); // it has a column for each value
void sheet_write_header(const sheet *s, FILE *stream);
void sheet_write_row(const sheet *s, const record *row, FILE *stream);
