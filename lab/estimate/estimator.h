// The estimator: a device that traces a sample of the work that it is given, and tells how long a
// card would take for all of it. Its kernels' results are of no use.
#pragma once
#include "lab/emulator/memory.h"
#include "lab/estimate/schedule.h"
#include "lab/model/findings.h"

device *estimator_open(const card_model *card); // the card outlives it
// Starts the clocks. What was queued before only made the inputs.
void estimator_start(device *estimator, bool cold);
// Says that the inputs have not been made. It then gives up at a block that `follows_data`.
void estimator_lack_inputs(device *estimator);

typedef struct {
    const schedule *clocks;
    double instructions, lanes, asked_bytes;
    double downloaded_bytes;
    // Of the launch that takes longest:
    wl_shape shape;
    int registers;
    size_t shared_bytes;
    occupancy occupancy;
    bool follows_data;    // an address or a branch depends on the values in memory
    bool unsure;          // a block was cut short in a loop of unknown length
    const char *obstacle; // why the figures are not sound, or NULL
} solve_estimate;

// Also adds the tracer's findings, and each line's cost. Valid until the device is closed.
solve_estimate estimator_finish(device *estimator, finding_list *findings);

// For a caller that loads the module and owns the memory itself.
void estimator_take_source(device *estimator, char *text);         // it may be NULL
void estimator_add_remote(device *estimator, const region *array); // it is in the host's memory
const launch_counts *estimator_counts(device *estimator, size_t kernel); // of its latest launch
