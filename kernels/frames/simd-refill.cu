// The same kernel and the same two pairs of buffers. The CPU was the slower
// side, so it now fills with SIMD instructions, several values at a time.
// Then it is the CPU that waits, for a free buffer:
//
//   CPU  [f0][f1]   [f2][f3]   [f4]
//   GPU      [map 0]    [map 2]    [map 4]
//                [map 1]    [map 3]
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
