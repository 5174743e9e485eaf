// The runs that one arrow key would ask for next. Their kernels are compiled while nothing runs.
#pragma once
#include "tui/model/workspace.h"

// Adds their requests: first for the parameter under the cursor, then for the others that choose
// a kernel.
void neighbours_list(const workspace *w, text_list *requests);
