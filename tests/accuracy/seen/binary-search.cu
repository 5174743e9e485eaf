// Each thread finds where its key belongs in a sorted array.
__device__ int lower_bound(const int *sorted, int n, int key) {
    int low = 0, high = n;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

__global__ void search(const int *sorted, const int *keys, int *place,
                       int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        place[i] = lower_bound(sorted, n, keys[i]);
}
