// The condition of --require: what a run must show beyond a right answer.
#pragma once
#include "cli/command.h"

#define REQUIRE_OPTION                                                                             \
    { "require", 0, "CONDITION", "also demand this of the result, as in 'bank_conflicts == 0'" }

// The columns and parameters that it names, each once.
void requirement_names(const char *condition, text_list *names);
// Refuses one that cannot be read, or that names a measured time where nothing is measured. An
// empty condition is none.
bool requirement_usable(const char *condition, const experiment_info *e, const record *device,
                        failure *why);
// Gives `row` the values of `other` that it lacks, such as an emulated run's counts.
void requirement_complete_row(record *row, const record *other);

// Takes a row that is `ok`. It becomes `wrong` if it does not meet the condition, and `unavailable`
// if it lacks a value for it. Returns a sentence with the deciding columns and their values, which
// the caller frees.
char *requirement_apply(const char *condition, const experiment_info *e, record *row);
// Runs a kernel file's job with all that a condition may name, and applies that. `options` are the
// workbench's. NULL on Ctrl-C.
char *requirement_run(const char *condition, workbench *w, const client_options *options, job j,
                      record *row);
