// An exclusive scan up and down a tree, with two elements for each thread.
__global__ void scan(const int *in, int *out, int *totals, int n) {
    extern __shared__ int temp[];
    int t = threadIdx.x;
    int span = 2 * blockDim.x;
    int i = blockIdx.x * span + 2 * t;
    temp[2 * t] = i < n ? in[i] : 0;
    temp[2 * t + 1] = i + 1 < n ? in[i + 1] : 0;
    int offset = 1;
    for (int active = span / 2; active > 0; active /= 2) {
        __syncthreads();
        if (t < active)
            temp[offset * (2 * t + 2) - 1] +=
                temp[offset * (2 * t + 1) - 1];
        offset *= 2;
    }
    if (t == 0) {
        totals[blockIdx.x] = temp[span - 1];
        temp[span - 1] = 0;
    }
    for (int active = 1; active < span; active *= 2) {
        offset /= 2;
        __syncthreads();
        if (t < active) {
            int left = offset * (2 * t + 1) - 1, right = left + offset;
            int carried = temp[left];
            temp[left] = temp[right];
            temp[right] += carried;
        }
    }
    __syncthreads();
    if (i < n)
        out[i] = temp[2 * t];
    if (i + 1 < n)
        out[i + 1] = temp[2 * t + 1];
}

__global__ void add_offsets(int *out, const int *offsets, int n) {
    int i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] += offsets[blockIdx.x];
    if (i + blockDim.x < n)
        out[i + blockDim.x] += offsets[blockIdx.x];
}
