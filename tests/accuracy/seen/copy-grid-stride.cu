// Copies any type with a grid-stride loop.
template <typename T>
__device__ void copy_all(const T *__restrict__ in, T *__restrict__ out,
                         size_t n) {
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += stride)
        out[i] = in[i];
}

__global__ void copy(const double *__restrict__ in,
                     double *__restrict__ out, size_t n) {
    copy_all(in, out, n);
}
