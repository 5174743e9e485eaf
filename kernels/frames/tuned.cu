// A kernel reads, then computes, then writes, so by itself it leaves each
// direction of the PCIe link idle most of the time. With `buffers` frames
// on as many streams, one frame's writes overlap the next one's reads. A
// team of CPU threads fills, while one thread does nothing but launch:
//
//   CPU  [0][1][2][3][4]
//   GPU     [ map 0 ]   [ map 4 ]
//              [ map 1 ]
//                 [ map 2 ]
//                    [ map 3 ]
//
// A thread loads TILE elements before it computes, so that their latencies
// overlap.
//
// Arguments: `input` and `output` have n elements.
// Launch:    once a frame; any number of blocks of `threads`.

// Not inlined: a copy for each element of the tile would be slow to
// compile.
__device__ __noinline__ double apply(double x, int rounds) {
    for (int i = 0; i < rounds; i++)
        x += atan(tgamma(sqrt(acosh(3.141592653589793 * x / 0.7))));
    return x;
}

extern "C" __global__ void map_frame(int n, int rounds, const int *input,
                                     double *output) {
    long long first =
        (long long)blockIdx.x * blockDim.x * TILE + threadIdx.x;
    long long stride = (long long)gridDim.x * blockDim.x * TILE;
    for (long long start = first; start < n; start += stride) {
        int values[TILE];
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            long long i = start + k * blockDim.x;
            values[k] = i < n ? input[i] : 0;
        }
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            long long i = start + k * blockDim.x;
            if (i < n)
                output[i] = apply(values[k], rounds);
        }
    }
}
