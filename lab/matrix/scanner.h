// Reads a text file of numbers word by word, in constant memory, and knows the line that it is on.
// It passes over a byte-order mark, and takes LF, CRLF or CR as the end of a line.
#pragma once
#include "lab/base/failure.h"
#include <stdio.h>

typedef struct {
    FILE *file;
    const char *path;
    int64_t bytes; // in the whole file
    int ahead;     // the next character
    int64_t ahead_line;
    char word[400]; // the last one read: room for any double printed with %f
    int64_t line;   // that it is on
    failure *why;
} scanner;

// If this succeeds, the caller closes `file`.
bool scanner_open(scanner *s, const char *path, failure *why);
// Sets a WL_BAD_INPUT that names the file and the last word's line. Returns false.
bool scanner_fail(scanner *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Each reads a word, and is false when there is none or after a failure. A comment starts with %
// or # and runs to the end of its line.
bool scanner_next(scanner *s);         // skips comments and empty lines
bool scanner_next_in_line(scanner *s); // stays on the line, and stops at a comment
bool scanner_next_raw(scanner *s);     // also gives the first word of a comment
void scanner_skip_line(scanner *s);
bool scanner_is_comment(const scanner *s);

// The last word as a number that `type` holds, written as in C or Fortran (1.5D+03), or a failure.
bool scanner_number(scanner *s, wl_type type, long double *value);
// The last word as a whole number that is not negative, or else a failure that calls it `what`.
bool scanner_count(scanner *s, const char *what, int64_t *value);
