// A thread maps an integer to a double. The host fills a frame, launches
// the kernel and waits for it, so one side is always idle:
//
//   CPU  [ fill 0 ]       [ fill 1 ]       [ fill 2 ]
//   GPU            [map 0]          [map 1]          [map 2]
//
// Arguments: `input` and `output` have n elements.
// Launch:    once a frame; any number of blocks of `threads`.

__device__ double apply(double x, int rounds) {
    for (int i = 0; i < rounds; i++)
        x += atan(tgamma(sqrt(acosh(3.141592653589793 * x / 0.7))));
    return x;
}

extern "C" __global__ void map_frame(int n, int rounds, const int *input,
                                     double *output) {
    long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long stride = (long long)gridDim.x * blockDim.x;
    for (long long i = first; i < n; i += stride)
        output[i] = apply(input[i], rounds);
}
