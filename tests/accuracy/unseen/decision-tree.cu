// Each thread takes its sample down a full binary tree to a leaf.
#define FEATURES 16
#define DEPTH 14

__global__ void classify(const float *samples, const int *feature,
                         const float *threshold, int *leaf, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x) {
        const float *sample = samples + i * FEATURES;
        int node = 1;
        for (int level = 0; level < DEPTH; level++) {
            if (sample[feature[node]] < threshold[node])
                node = 2 * node;
            else
                node = 2 * node + 1;
        }
        leaf[i] = node - (1 << DEPTH);
    }
}
