// The device that runs CUDA source on the CPU, and its twin that traces every memory access.
#pragma once
#include "lab/base/record.h"
#include "lab/device/device.h"

device *emulator_open(void);

// Traces a sample of a big solve's launches and blocks or, if `whole`, all of them. A kernel's
// faults become findings, and its launch still returns true.
device *tracer_open(bool whole);
// Whether it has failed a launch with WL_CANCELLED only to end a long solve.
bool tracer_had_enough(const device *tracer);

// Adds what the tracer saw. The field `finding` tells the kind:
//   summary  once, first: launches, traced_launches, blocks, traced_blocks, and a `note` that says
//            what was sampled (empty if nothing was left out). Counts are scaled to the solve.
//            `crashed` is "yes" if a launch failed with WL_FAULT.
//   access   for each line and kind of access: line, space, access, requests, sectors,
//            ideal_sectors, bank_conflicts, active_lanes_pct; and of one typical request its
//            `width` in bytes and `lanes`: 32 byte offsets separated by spaces, "-" for an idle
//            lane, from the start of the 128-byte line that holds the lowest address.
//   fault    line, kind, block, thread, detail.
// Lines are those of the kernel's file: work in a header's helper counts for the line that calls.
void tracer_findings(device *tracer, record_list *findings);
