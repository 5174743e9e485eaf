// An exclusive scan in which every thread adds in every round.
__global__ void scan(const int *in, int *out, int *totals, int n) {
    extern __shared__ int temp[];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int own = i < n ? in[i] : 0;
    temp[t] = own;
    __syncthreads();
    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        int before = t >= offset ? temp[t - offset] : 0;
        __syncthreads();
        temp[t] += before;
        __syncthreads();
    }
    if (i < n)
        out[i] = temp[t] - own;
    if (t == blockDim.x - 1)
        totals[blockIdx.x] = temp[t];
}

__global__ void add_offsets(int *out, const int *offsets, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] += offsets[blockIdx.x];
}
