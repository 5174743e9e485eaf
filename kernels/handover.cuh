// For stored forks only: see old_names.cuh.
#define WARPLAB_HEADER "grid_reduction.cuh"
#include "old_names.cuh"
