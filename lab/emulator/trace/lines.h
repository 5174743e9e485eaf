// The source lines of a traced module's sites, from its debug information.
#pragma once
#include "lab/emulator/module.h"
#include "lab/emulator/trace/flow.h"

// Gives a line to each site that has none yet.
bool lines_look_up(flow *f, const host_module *m, failure *why);
