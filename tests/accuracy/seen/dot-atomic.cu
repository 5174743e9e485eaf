// A dot product in which every thread adds its sum to one float.
__global__ void dot(const float *x, const float *y, float *result, int n) {
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x)
        sum += x[i] * y[i];
    atomicAdd(result, sum);
}
