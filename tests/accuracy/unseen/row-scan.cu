// Running sums of rows of 1200: shuffles in a warp, shared memory between.
constexpr int WIDTH = 1200;

__device__ int warp_scan(int value, int lane) {
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
        int below = __shfl_up_sync(0xffffffff, value, d);
        if (lane >= d)
            value += below;
    }
    return value;
}

__global__ void scan_rows(const int *in, int *out) {
    extern __shared__ int totals[];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int warps = blockDim.x / 32;
    size_t row = (size_t)blockIdx.x * WIDTH;
    int carry = 0;
    for (int first = 0; first < WIDTH; first += blockDim.x) {
        int j = first + threadIdx.x;
        int sum = warp_scan(j < WIDTH ? in[row + j] : 0, lane);
        if (lane == 31)
            totals[warp] = sum;
        __syncthreads();
        if (warp == 0)
            totals[lane] = warp_scan(lane < warps ? totals[lane] : 0, lane);
        __syncthreads();
        if (warp > 0)
            sum += totals[warp - 1];
        if (j < WIDTH)
            out[row + j] = carry + sum;
        carry += totals[warps - 1];
        __syncthreads();
    }
}
