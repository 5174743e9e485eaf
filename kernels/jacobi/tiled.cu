// One Jacobi step, with a thread per row and `tile` rows to a block.
//
// Many blocks reach many SMs. But neighbouring threads read addresses a
// whole row apart, so each of a warp's lanes needs a sector of its own.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    enough blocks of `tile` threads, once for each step.

extern "C" __global__ void jacobi(int n, const float *A, const float *b,
                                  const float *x, float *next) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    const float *a = A + (size_t)row * n;

    float sum = 0;
    for (int col = 0; col < n; col++)
        if (col != row)
            sum += a[col] * x[col];
    next[row] = (b[row] - sum) / a[row];
}
