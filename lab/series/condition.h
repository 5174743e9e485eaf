// The condition of --where: a C expression over an experiment's parameters.
#pragma once
#include "lab/model/catalogue.h"

// Whether it holds for `settings`, with defaults for what they leave out. A choice or a text can
// be compared with a quoted one. Where it divides by 0, it does not hold. If it cannot be read,
// that is false too, with a failure.
bool condition_holds(const char *condition, const experiment_info *e, const record *settings,
                     failure *why);
