// The third file of language.cu.
#include <cuda_runtime.h>

int plain_c(void) {
    struct cudaDeviceProp new;
    cudaGetDeviceProperties(&new, 0);
    return new.multiProcessorCount;
}
