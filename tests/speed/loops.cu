// Kernels for scripts/bench-emulator that never wait, written as courses
// write them. A vector has n elements, and an image or a matrix n × n.

__global__ void add(int n, const float *a, const float *b, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

__global__ void saxpy(int n, const float *a, const float *, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = 2 * a[i] + c[i];
}

__global__ void strided(int n, const float *a, const float *b, float *c) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        c[i] = a[i] + b[i];
}

__global__ void histogram(int n, const float *a, const float *, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd((int *)c + (int)a[i], 1);
}

__global__ void stencil(int n, const float *a, const float *, float *c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        c[y * n + x] = 0.25f * (a[y * n + x - 1] + a[y * n + x + 1] +
                                a[(y - 1) * n + x] + a[(y + 1) * n + x]);
}

__global__ void blur(int n, const float *a, const float *, float *c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    int count = 0;
    for (int row = y - 1; row <= y + 1; row++)
        for (int col = x - 1; col <= x + 1; col++)
            if (row >= 0 && row < n && col >= 0 && col < n) {
                sum += a[row * n + col];
                count++;
            }
    c[y * n + x] = sum / count;
}

__global__ void transpose(int n, const float *a, const float *, float *c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        c[x * n + y] = a[y * n + x];
}

__global__ void matmul(int n, const float *a, const float *b, float *c) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[y * n + k] * b[k * n + x];
        c[y * n + x] = sum;
    }
}
