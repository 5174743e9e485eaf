// A hash of an array, in one part for each block. Each word is mixed with
// its position by a one-to-one function, so no change of a single word goes
// unseen, and others only by a chance of about 1 in 2^64.

typedef unsigned long long word;

__device__ word mixed(word value, long long position) {
    word z = value + (position + 1) * 0x9e3779b97f4a7c15ull;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}

__global__ void fingerprint(const unsigned char *bytes, long long count,
                            word *parts) {
    __shared__ word total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();

    long long thread = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long words = count / 8;
    word sum = 0;
    for (long long i = thread; i < words; i += gridDim.x * blockDim.x)
        sum += mixed(((const word *)bytes)[i], i);
    if (thread < count % 8)
        sum += mixed(bytes[8 * words + thread], words + thread);

    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&total, sum);
    __syncthreads();
    if (threadIdx.x == 0)
        parts[blockIdx.x] = total;
}
