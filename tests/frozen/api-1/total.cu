// Adds FACTOR times the sum of x to *sum. A thread takes TILE terms.
#include "helpers.cuh"

extern "C" __global__ void total(int n, const float *x, double *sum) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * TILE;
    double own = 0;
    for (int i = first; i < first + TILE && i < n; i++)
        own += x[i];
    own = block_sum(own);
    if (threadIdx.x == 0)
        atomicAdd(sum, FACTOR * own);
}
