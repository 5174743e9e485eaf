// One Jacobi step that loads each pair of values one iteration ahead.
//
// The loads for the next column are in flight while this column is
// multiplied. The catch is at the ends: the first pair is loaded before
// the loop, and the last iteration must not load past the row.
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
    float a_ahead = a[0];
    float x_ahead = x[0];
    for (int col = 0; col < n; col++) {
        float a_now = a_ahead;
        float x_now = x_ahead;
        int ahead = min(col + 1, n - 1);
        a_ahead = a[ahead];
        x_ahead = x[ahead];
        if (col != row)
            sum += a_now * x_now;
    }
    next[row] = (b[row] - sum) / a[row];
}
