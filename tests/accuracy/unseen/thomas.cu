// Each thread solves a tridiagonal system with -1 beside the diagonal.
// The systems are interleaved, so neighbouring threads read neighbours.
#define SIZE 48

__global__ void tridiagonal(const float *diagonal, const float *rhs,
                            float *x, int systems) {
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    if (s >= systems)
        return;
    float upper[SIZE];
    upper[0] = -1.0f / diagonal[s];
    x[s] = rhs[s] / diagonal[s];
    for (int k = 1; k < SIZE; k++) {
        int at = k * systems + s;
        float pivot = diagonal[at] + upper[k - 1];
        upper[k] = -1.0f / pivot;
        x[at] = (rhs[at] + x[at - systems]) / pivot;
    }
    for (int k = SIZE - 2; k >= 0; k--)
        x[k * systems + s] -= upper[k] * x[(k + 1) * systems + s];
}
