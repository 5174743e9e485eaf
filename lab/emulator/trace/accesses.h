// The accesses that the tracer counted at a kernel's sites, as findings by source line.
#pragma once
#include "lab/emulator/trace/flow.h"

// One finding for each line and kind of access, with the counts multiplied by `scale`.
void findings_add_accesses(finding_list *findings, const flow *f, const char *kernel, double scale);
