// One Jacobi step on a sparse matrix, with a thread per row.
//
// A is in CSR (compressed sparse rows): the entries of a row lie side by
// side, from start[row] to before start[row + 1], each with its column.
// The lanes of a warp read a row apart, and all wait for its longest row.
//
// Arguments: `start` has n + 1 elements; b, x and next have n.
// Launch:    a thread per row, once for each step.

extern "C" __global__ void jacobi(int n, const int *start,
                                  const int *column, const float *value,
                                  const float *b, const float *x,
                                  float *next) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    float diagonal = 0;
    for (int k = start[row]; k < start[row + 1]; k++) {
        int col = column[k];
        float a = value[k];
        float term = a * x[col];
        sum += col == row ? 0 : term;
        diagonal += col == row ? a : 0;
    }
    next[row] = (b[row] - sum) / diagonal;
}
