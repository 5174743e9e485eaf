// One Jacobi step, with one block and a thread per row.
//
// Each thread solves its row's equation for its own unknown, taking the
// others from the old x. A block runs on one SM, so the rest of the card
// is idle, and n cannot pass 1024.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    one block of n threads, once for each step.

extern "C" __global__ void jacobi(int n, const float *A, const float *b,
                                  const float *x, float *next) {
    int row = threadIdx.x;
    const float *a = A + row * n;

    float sum = 0;
    for (int col = 0; col < n; col++)
        if (col != row)
            sum += a[col] * x[col];
    next[row] = (b[row] - sum) / a[row];
}
