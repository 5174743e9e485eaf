// Times the kernels as a whole program.
#include "barriers.cu"
#include "cases.h"
#include "loops.cu"

static float host[ELEMENTS];

static float *filled(unsigned seed) {
    float *array;
    cudaMalloc(&array, sizeof host);
    fill(host, seed);
    cudaMemcpy(array, host, sizeof host, cudaMemcpyHostToDevice);
    return array;
}

int main() {
    float *a = filled(1), *b = filled(2), *c = filled(3);
    double us = 0;
#define CASE(kernel, n, blocks_x, blocks_y, threads_x, threads_y)          \
    cudaMemset(c, 0, sizeof host);                                         \
    TIME(                                                                  \
        us,                                                                \
        (kernel<<<dim3(blocks_x, blocks_y), dim3(threads_x, threads_y)>>>( \
            n, a, b, c)))                                                  \
    cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);              \
    report(#kernel, us, host);
    LOOP_CASES
    BARRIER_CASES
    return cudaDeviceSynchronize();
}
