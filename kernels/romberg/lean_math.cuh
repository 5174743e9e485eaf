// For stored forks only: see old_names.cuh.
#define WARPLAB_HEADER "branchless_math.cuh"
#include "old_names.cuh"
