// Tries the cases of `warplab check`. On the emulator two workers take turns at them, so that their
// compiles overlap; the verdicts come in order, and do not depend on the number of cores.
#pragma once
#include "cli/cases.h"
#include "cli/command.h"

typedef enum {
    CASE_PASSED,
    CASE_FAILED,
    CASE_REFUSED,  // by the host code, whatever the kernel
    CASE_UNGRADED, // the machine is at fault, and not the kernel
} case_verdict;

typedef struct {
    case_verdict verdict;
    bool final; // further cases would only end in the same way, or slowly
    bool bad_input;
    record row;
    finding_list findings;
    text_list log;
} case_outcome;

typedef struct judge judge;

// Cases are numbered by problem, and within that by shape. The arguments outlive the judge.
judge *judge_open(const workbench *w, const client_options *options, const variant_info *v,
                  const case_grid *grid);
// The next case's outcome, which lasts until judge_close. NULL on Ctrl-C. There is none after a
// final one.
const case_outcome *judge_next(judge *j);
void judge_close(judge *j);
