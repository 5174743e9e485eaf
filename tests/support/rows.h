// Result rows with chosen figures, for the tests of what shows and stores them.
#pragma once
#include "lab/model/catalogue.h"

// A row as the engine would make it on a card. `settings` is as in a request: "gemv threads=64".
// `fields` ("time_us=2.5 status=wrong") override the usual outcome and origin.
record made_row(const char *settings, const char *fields);
void add_made_row(record_list *rows, const char *settings, const char *fields);
// The same with printf's arguments for `settings`, and a time.
void add_timed_row(record_list *rows, double time_us, const char *settings, ...)
    __attribute__((format(printf, 3, 4)));
// A row as the emulator would make it, with an estimate of `estimated_us` for the H100 and its
// limits. The emulator's own time is 777 ms.
record estimated_row(double estimated_us, const char *settings, const char *fields);
void add_estimated_row(record_list *rows, double estimated_us, const char *settings,
                       const char *fields);

// Of the built-in experiments. It lives as long as the program.
const catalogue *built_in_catalogue(void);

#define assert_has(text, part) check_has(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_has(text, part, false, __FILE__, __LINE__)
void check_has(const char *text, const char *part, bool wanted, const char *file, int line);
