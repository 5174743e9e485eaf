// The second file of language.cu.
#include "expect.cuh"

__device__ int elsewhere_count;
__device__ int twice(int x) { return 2 * x; }

__global__ void from_elsewhere(int *out) {
    if (atomicAdd(&elsewhere_count, 1) == 0)
        *out = 11;
}
