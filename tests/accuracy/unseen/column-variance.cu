// The variance of each column of 64 doubles, in two passes by one thread.
constexpr int ROWS = 64;

__global__ void variance(const double *data, double *out, size_t columns) {
    size_t col = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= columns)
        return;
    double mean = 0.0;
    for (int row = 0; row < ROWS; row++)
        mean += data[row * columns + col];
    mean /= ROWS;
    double squares = 0.0;
    for (int row = 0; row < ROWS; row++) {
        double d = data[row * columns + col] - mean;
        squares += d * d;
    }
    out[col] = squares / (ROWS - 1);
}
