// The device that runs CUDA source on the CPU, and its twin that traces every memory access.
#pragma once
#include "lab/emulator/machine.h"
#include "lab/model/findings.h"

device *emulator_open(void);
// Runs a kernel that the caller has loaded. `progress`, which may be NULL, hears from the calling
// thread what share of the blocks has started.
bool emulator_run(machine *m, const grid_launch *launch,
                  void (*progress)(void *context, double share), void *context, failure *why);

// Traces a sample of a big solve's launches and blocks or, if `whole`, all of them. A kernel's
// faults become findings, and its launch still returns true.
device *tracer_open(bool whole);
// Looks for faults in each launch for about so many steps, which are accesses and branches. The
// blocks that it leaves out are the same on every host. It follows barriers across the grid.
device *tracer_open_for_steps(double steps);
double tracer_steps(const device *tracer); // that it has taken
// For a caller that needs only totals and faults. Lines take a while to look up.
void tracer_skip_lines(device *tracer);
// Whether it has failed a launch with WL_CANCELLED only to end a long solve.
bool tracer_had_enough(const device *tracer);

// Adds what the tracer saw, and forgets it: the summary, then the accesses and the faults by line.
void tracer_findings(device *tracer, finding_list *findings);
