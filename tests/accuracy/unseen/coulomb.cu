// The potential of charged atoms on a plane, with four points a thread.
#define ATOMS 100
#define POINTS 4

__global__ void potential(const float *__restrict__ atoms,
                          float *__restrict__ map, int n) {
    int first = blockIdx.x * blockDim.x * POINTS + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    float spacing = 1.0f / n;
    float energy[POINTS] = {0};
    for (int a = 0; a < 4 * ATOMS; a += 4) {
        float dy = row * spacing - atoms[a + 1];
        float dz = 0.1f + atoms[a + 2];
        float across = dy * dy + dz * dz;
#pragma unroll
        for (int p = 0; p < POINTS; p++) {
            float dx = (first + p * blockDim.x) * spacing - atoms[a];
            energy[p] += atoms[a + 3] / sqrtf(dx * dx + across);
        }
    }
#pragma unroll
    for (int p = 0; p < POINTS; p++) {
        int col = first + p * blockDim.x;
        if (row < n && col < n)
            map[row * n + col] = energy[p];
    }
}
