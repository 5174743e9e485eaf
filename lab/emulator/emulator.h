// The device that runs CUDA source on the CPU, and its twin that traces every memory access.
#pragma once
#include "lab/device/device.h"
#include "lab/model/findings.h"

device *emulator_open(void);

// Traces a sample of a big solve's launches and blocks or, if `whole`, all of them. A kernel's
// faults become findings, and its launch still returns true.
device *tracer_open(bool whole);
// Whether it has failed a launch with WL_CANCELLED only to end a long solve.
bool tracer_had_enough(const device *tracer);

// Adds what the tracer saw, and forgets it: the summary, then the accesses and the faults by line.
void tracer_findings(device *tracer, finding_list *findings);
