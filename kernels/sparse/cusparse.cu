// The end of a Jacobi step, after cusparseSpMV has computed A x.
//
// The product includes the diagonal, so (b - Ax) / diagonal is the change
// in x, not the new x.
//
// Arguments: the vectors have n elements; next may be x.
// Launch:    a thread per row, after each product.

extern "C" __global__ void jacobi_update(int n, const float *diagonal,
                                         const float *b, const float *Ax,
                                         const float *x, float *next) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n)
        next[row] = x[row] + (b[row] - Ax[row]) / diagonal[row];
}
