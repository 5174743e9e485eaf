// For stored forks only: see old_names.cuh.
#include "register_queue.cuh"
#include "rows.cuh"
