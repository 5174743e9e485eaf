// The runs that use the tracer, for faults and for estimates, and what they need of their
// neighbours.
#pragma once
#include "lab/engine/run.h"
#include "lab/estimate/card.h"
#include "lab/model/findings.h"

// engine.c
const card_model *engine_card(const engine *e); // one with no name if the GPU has none
// A second run of the same job, up to its settings, that fills another row.
wl_run *run_branch(const wl_run *run, record *row);
void run_free(wl_run *run);
bool run_plan(wl_run *run); // sizes, plans, and refuses what does not fit

// plan.c
wl_limits limits_for_emulating(wl_limits card);
// Whether a card with these limits would run other code, or another launch, than the emulator.
bool plan_differs_on(const wl_run *run, const wl_limits *card);

// hardware.c
void hardware_report_launch(wl_run *run, const wl_shape *shape, const kernel_usage *usage);

// trace.c
void trace_run(wl_run *run);
device *trace_attach(wl_run *run, device *tracer, placement *place); // in place of the run's own
bool trace_prepare(wl_run *run, bool real_inputs); // up to the solve; other inputs are zeros
void trace_detach(wl_run *run);                    // and closes it
void trace_report_totals(wl_run *run, const finding_list *findings);
// These leave a column alone if the experiment has taken its name for itself.
void trace_set(wl_run *run, const char *column, double value);
void trace_set_text(wl_run *run, const char *column, const char *text);

// estimate.c
// Fills the columns of the estimate, or says why there is none. Adds each line's cost to `costs`,
// which may be NULL. The run's problem is selected.
void estimate_run(wl_run *run, finding_list *costs);
