// warplab check, for a kernel file and for a whole program. Both print what they find, and return
// the exit status.
#pragma once
#include "cli/command.h"

// Starts as zeros.
typedef struct {
    failure cause; // of the first failure; WL_UNAVAILABLE or WL_BAD_INPUT if it is not graded
    record row;    // that --require looked at: the first that failed, or else the last
} check_summary;

int check_kernels(const arguments *a, check_summary *summary);
int check_program(const arguments *a, check_summary *summary);
