// The conditions of --where and --require: C expressions over parameters and result columns.
#pragma once
#include "lab/model/catalogue.h"

// Whether it holds for `settings`, with defaults for what they leave out. A choice or a text can
// be compared with a quoted one. Where it divides by 0, it does not hold. If it cannot be read,
// that is false too, with a failure.
bool condition_holds(const char *condition, const experiment_info *e, const record *settings,
                     failure *why);
// The same for a result row, whose columns it may name too. A number that is missing is like a
// division by 0.
bool condition_holds_in_row(const char *condition, const experiment_info *e, const record *row,
                            failure *why);
