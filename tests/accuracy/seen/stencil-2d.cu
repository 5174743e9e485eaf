// One five-point step of the heat equation, in double, with fixed edges.
__global__ void heat_step(const double *u, double *next, int n) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    int i = row * n + col;
    if (row == 0 || col == 0 || row == n - 1 || col == n - 1)
        next[i] = u[i];
    else
        next[i] = 0.25 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
}
