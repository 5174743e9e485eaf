// Sweeps, run-all and tune: asking for one, choosing its picture, and saying how it ended.
#pragma once
#include "tui/console.h"

action sweep_ask, sweep_variants, sweep_tune;
// Sweeps `ranges` ("threads=32:1024:x2") on top of the form, and shows the plot that suits them.
bool sweep_start(console *c, const text_list *ranges, failure *why);
// The same for a typed line, where a range with no name is the selected parameter's.
dialog_answer sweep_typed;
void sweep_conclude(console *c);
