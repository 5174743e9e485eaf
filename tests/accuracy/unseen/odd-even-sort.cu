// Each block sorts a list of 128 in shared memory by swapping neighbours.
#define LENGTH 128

__global__ void sort_lists(const int *in, int *out) {
    __shared__ int list[LENGTH];
    int base = blockIdx.x * LENGTH;
    for (int i = threadIdx.x; i < LENGTH; i += blockDim.x)
        list[i] = in[base + i];
    __syncthreads();
    for (int phase = 0; phase < LENGTH; phase++) {
        for (int i = 2 * threadIdx.x + phase % 2; i + 1 < LENGTH;
             i += 2 * blockDim.x)
            if (list[i] > list[i + 1]) {
                int larger = list[i];
                list[i] = list[i + 1];
                list[i + 1] = larger;
            }
        __syncthreads();
    }
    for (int i = threadIdx.x; i < LENGTH; i += blockDim.x)
        out[base + i] = list[i];
}
