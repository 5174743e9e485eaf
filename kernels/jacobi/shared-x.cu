// One Jacobi step with x staged through shared memory.
//
// Every row needs all of x, so the block fetches TILE elements of it at a
// time, together. A is the real traffic, though, and is read as before.
// Threads past the last row stay, since all must reach the barriers.
//
// Arguments: A is n by n, row-major; b, x and next have n elements.
// Launch:    enough blocks of `threads` rows, once for each step.

// Asking for only one block an SM lets the compiler use more registers,
// and so keep more loads in flight.
extern "C" __global__ void __launch_bounds__(1024, 1)
    jacobi(int n, const float *A, const float *b, const float *x,
           float *next) {
    // Rounded up, since the compiler may read it 16 bytes at a time.
    __shared__ float staged[(TILE + 3) / 4 * 4];
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    const float *a = A + (size_t)min(row, n - 1) * n;

    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        int count = min(TILE, n - first);
        for (int k = threadIdx.x; k < count; k += blockDim.x)
            staged[k] = x[first + k];
        __syncthreads();
#pragma unroll 32
        for (int k = 0; k < count; k++) {
            float term = a[first + k] * staged[k];
            sum += first + k == row ? 0 : term;
        }
        __syncthreads();
    }
    if (row < n)
        next[row] = (b[row] - sum) / a[row];
}
