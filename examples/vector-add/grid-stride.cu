// Each thread takes every element that is a whole grid further on. The
// grid can then be sized for the card, whatever n is.
//
// a, b, c: vectors of n floats.
// Launch: any number of blocks.
__global__ void add(int n, const float *a, const float *b, float *c) {
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = first; i < n; i += stride)
        c[i] = a[i] + b[i];
}
