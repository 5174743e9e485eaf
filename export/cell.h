// The text of one CSV cell: numbers, and text that must not become a formula.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// A number as we write it: a sign, digits, a point and an exponent, or nan or inf.
bool cell_is_number(const char *text);

// Takes spaces off both ends, in place: also no-break and zero-width ones, which pasting leaves.
// Those within become plain spaces.
void cell_trim(char *text);
// The same for words that are quoted for a shell. What is inside quotes stays as it is.
void cell_trim_words(char *text);

// Text that a spreadsheet would run gets an apostrophe before it. So does text that looks as if it
// had been given one, so that taking it off again is never a guess.
bool cell_needs_guard(const char *text);
const char *cell_unguarded(const char *text);

typedef enum { MARK_UNKNOWN = 0, MARK_POINT = 1, MARK_COMMA = 2, MARK_BOTH = 3 } decimal_mark;
typedef enum { NUMBER_READ, NUMBER_AMBIGUOUS, NUMBER_NOT } number_verdict;
enum { NUMBER_ROOM = 80 };

// The decimal mark that a number proves by itself: 2,66 and 1.234,5 do, and 1,234 does not.
decimal_mark cell_decimal_mark(const char *text);
// Respells a number that a spreadsheet wrote (2,66  1 234,5  5.3E-08) as we would. `of_file`
// decides what 1,234 and 1.234 mean.
number_verdict cell_respell(const char *text, decimal_mark of_file, char plain[NUMBER_ROOM]);
