// For stored forks only: see old_names.cuh.
#define WARPLAB_HEADER "transaction_barrier.cuh"
#include "old_names.cuh"
