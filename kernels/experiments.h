// The built-in experiments, in the order of the console's tabs. The list ends with NULL.
#pragma once
#include "lab/warplab.h"

const wl_experiment *const *built_in_experiments(void);
