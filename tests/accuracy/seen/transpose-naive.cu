// A transpose that reads along rows and writes down columns.
__global__ void transpose(const float *in, float *out, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && col < n)
        out[col * n + row] = in[row * n + col];
}
