// out = a x + y, with a thread for each element.
__global__ void saxpy(int n, float a, const float *x, const float *y,
                      float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a * x[i] + y[i];
}
