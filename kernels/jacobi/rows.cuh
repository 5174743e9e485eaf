// For stored forks only: see old_names.cuh.
#define WARPLAB_HEADER "row_sums.cuh"
#include "old_names.cuh"
