// How far a warp is from the end of a loop, from the comparisons that its first lane has made. A
// block that is too long to trace is scaled up by that.
#pragma once
#include <stdint.h>

void trips_forget(void); // at the start of a block
// The rounds that are left of the loop whose test calls the hook that returns to `code`. NaN if its
// counter does not move towards its bound. `step` serves in the first round, and may be 0.
double trips_left(unsigned warp, uintptr_t code, double step);
