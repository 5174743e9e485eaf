// The assignment step of k-means: the nearest centroid of each point.
#define DIMS 8
#define CLUSTERS 32

__global__ void assign(const float *points, const float *centroids,
                       int *label, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float least = 1e30f;
    int best = 0;
    for (int c = 0; c < CLUSTERS; c++) {
        float distance = 0;
        for (int d = 0; d < DIMS; d++) {
            float diff = points[i * DIMS + d] - centroids[c * DIMS + d];
            distance += diff * diff;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    label[i] = best;
}
