// y = A x in double, with a thread for each row of A.
__global__ void matvec(const double *A, const double *x, double *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n) {
        double sum = 0.0;
        for (int j = 0; j < n; j++)
            sum += A[(size_t)row * n + j] * x[j];
        y[row] = sum;
    }
}
