// A sweep over levels or iterations is about how the answer settles, more than about its time.
#pragma once
#include "lab/base/record.h"

bool parameter_refines(const char *name);
// The row's column that best tells how far its answer is from the true one, or else `result`. NULL
// if it has no result.
const char *convergence_column(const record *row);
