// The runs that use the tracer, and what they need of engine.c.
#pragma once
#include "lab/engine/run.h"

bool run_set_up(wl_run *run); // sizes, plans and compiles
void trace_run(wl_run *run);
