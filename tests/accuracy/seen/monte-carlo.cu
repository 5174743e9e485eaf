// Each thread throws 256 darts at a quarter circle, placed by a hash.
__device__ unsigned hash(unsigned h) {
    h ^= h >> 16;
    h *= 0x85ebca6bu;
    h ^= h >> 13;
    h *= 0xc2b2ae35u;
    return h ^ (h >> 16);
}

__global__ void throw_darts(int *hits, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    int inside = 0;
    for (unsigned k = 0; k < 256; k++) {
        unsigned first = hash(i * 256u + k), second = hash(first);
        float x = (first >> 20) / 4096.0f;
        float y = (second >> 20) / 4096.0f;
        if (x * x + y * y < 1.0f)
            inside++;
    }
    hits[i] = inside;
}
