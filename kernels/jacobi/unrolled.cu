// One Jacobi step that loads a batch of columns before it uses any.
//
// A thread then waits for memory once a batch, not once a column. The
// catch is the columns left over when the batch does not divide n.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    enough blocks of `tile` threads, once for each step.

const int BATCH = 32;

// Asking for only one block an SM lets the compiler use more registers,
// and so keep more loads in flight.
extern "C" __global__ void __launch_bounds__(1024, 1)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    const float *a = A + (size_t)row * n;

    float sum = 0;
    int col = 0;
    for (; col + BATCH <= n; col += BATCH) {
        float terms[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            terms[k] = a[col + k] * x[col + k];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (col + k != row)
                sum += terms[k];
    }
    for (; col < n; col++)
        if (col != row)
            sum += a[col] * x[col];
    next[row] = (b[row] - sum) / a[row];
}
