// One Jacobi step with a thread per row, on a matrix in sliced ELL.
//
// A slice is 32 rows. It holds the first entry of each, then the second of
// each, and so on, so a warp's loads coalesce with no shuffles. Its rows
// are padded to the longest, with the column -1. That costs little if they
// are alike, and 32 times the work if one of them is long.
//
// Arguments: slice s is from start[s] to before start[s + 1]; b, x and next
//            have n elements.
// Launch:    a thread per row, once for each step.

extern "C" __global__ void jacobi(int n, const int *start,
                                  const int *column, const float *value,
                                  const float *b, const float *x,
                                  float *next) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    int slice = row / 32;
    float sum = 0;
    float diagonal = 0;
    for (int k = start[slice] + row % 32; k < start[slice + 1]; k += 32) {
        int col = column[k];
        float a = value[k]; // 0 in the padding
        float term = a * x[col < 0 ? row : col];
        sum += col == row ? 0 : term;
        diagonal += col == row ? a : 0;
    }
    next[row] = (b[row] - sum) / diagonal;
}
