// Sums the points of each cluster, first in shared memory and then in all.
#define CLUSTERS 20
#define DIMS 3

__global__ void accumulate(const float *points, const int *label,
                           float *sums, int n) {
    extern __shared__ float local[];
    for (int k = threadIdx.x; k < CLUSTERS * DIMS; k += blockDim.x)
        local[k] = 0.0f;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int cluster = label[i];
        for (int d = 0; d < DIMS; d++)
            atomicAdd(&local[cluster * DIMS + d], points[i * DIMS + d]);
    }
    __syncthreads();
    for (int k = threadIdx.x; k < CLUSTERS * DIMS; k += blockDim.x)
        atomicAdd(&sums[k], local[k]);
}
