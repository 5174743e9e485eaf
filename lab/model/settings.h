// Values as people type them, and the request: the one spelling of a run's settings,
//   gemv variant=tuned threads=auto blocks=auto tile=auto memory=device rows=11948 ...
// It has every parameter that has a value, and is quoted for a shell, so that it can follow
// `warplab run`. Limits are not checked here: a value beyond them makes an `invalid` row.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

enum { SWEEP_LIMIT = 100000 }; // runs in a sweep, and so values in a list

// One value (4096, 1e6, 2^20, 64k, auto, a choice) in its canonical spelling, which the caller
// frees; or NULL.
char *value_parse(const wl_parameter *p, const char *typed, failure *why);
bool value_check_limits(const wl_parameter *p, const char *value, failure *why); // WL_INVALID
// Adds the values of a list or range (64,128 32:1024:32 2^10:2^20:x4). Text is never split.
bool values_parse(const wl_parameter *p, const char *typed, text_list *values, failure *why);
// The value one key press up (+1) or down (-1) from `value`, within the limits; the caller frees
// it. From "auto" it starts at `used`, which may be "".
char *value_step(const wl_parameter *p, const char *value, const char *used, int direction);

// A parameter's value: the one in `given`, or else its default.
const char *settings_value(const experiment_info *e, const record *given, const wl_parameter *p);
// The request for canonical values in `given`; the caller frees it. A parameter that the variant
// does not obey has its default there, so that the same run always has the same request.
char *request_format(const experiment_info *e, const record *given);
// The reverse, with no catalogue: `experiment`, then each name with its value. Also reads
// settings as a person would type them after `warplab run`.
bool request_parse(const char *request, record *settings, failure *why);
// Adds the words of a line as a shell would read them, with no expansions.
bool words_parse(const char *line, text_list *words, failure *why);
// The reverse, from the word `first` on. The caller frees it.
char *words_format(const text_list *words, size_t first);
// Sets each of request_parse's values in `given`, in its canonical spelling.
bool settings_read(const experiment_info *e, const record *typed, record *given, failure *why);

// The command line that repeats a result row; the caller frees it.
char *row_command(const record *row);
// Those of `names` ("--card,--counts") that the row's run had, each after a space; the caller frees
// it.
char *row_options(const record *row, const char *names);
