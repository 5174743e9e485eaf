// Runs out to files and back in. Nothing is overwritten unasked, and no run is added twice.
#pragma once
#include "tui/console.h"

action files_export, files_open;
// Quits, but asks first if some runs are in neither the journal nor an export.
action files_quit;
