// Escape times of the Mandelbrot set: the lanes leave the loop one by one.
#define MAX_ITERATIONS 256

__global__ void mandelbrot(int *image, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col >= n || row >= n)
        return;
    float re = -2.0f + 3.0f * col / n;
    float im = -1.5f + 3.0f * row / n;
    float x = 0, y = 0;
    int count = 0;
    while (count < MAX_ITERATIONS && x * x + y * y <= 4.0f) {
        float t = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = t;
        count++;
    }
    image[row * n + col] = count;
}
