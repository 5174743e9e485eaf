// The end of a Jacobi step, after cublasSgemv has computed A x.
//
// The product includes the diagonal, so (b - Ax) / diagonal is the change
// in x, not the new x.
//
// Arguments: A is n by n, row-major; the vectors have n elements.
// Launch:    a thread per row, after each product.

extern "C" __global__ void jacobi_update(int n, const float *A,
                                         const float *b, const float *x,
                                         float *next, const float *Ax) {
    size_t row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n)
        next[row] = x[row] + (b[row] - Ax[row]) / A[row * n + row];
}
