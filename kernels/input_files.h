// The sizes of input files, for an experiment's `size`. Each function is given the name of a
// WL_PATH parameter, and ends the run where a file cannot be read or does not fit the settings.
#pragma once
#include "lab/matrix/matrix.h"

static inline bool has_file(wl_run *run, const char *parameter) { return *wl_text(run, parameter); }

// Ends the run with `why` unless `ok`, which it returns.
bool pass_on(wl_run *run, bool ok, const failure *why);

bool input_size(wl_run *run, const char *parameter, matrix_size *found);
// The length of a file with one row or one column, or 0 after a failure.
int64_t input_length(wl_run *run, const char *parameter);
// Gives the setting `name` the value that the file has for it. One that is not `auto` must agree.
void input_resolve(wl_run *run, const char *parameter, const char *name, int64_t found);

// Fills the array that has the parameter's name. False if no file is given.
bool input_fill(wl_run *run, const char *parameter);
