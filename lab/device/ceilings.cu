// The kernels that measure a card's ceilings. Each stores a result that
// never occurs, so that the compiler has to keep the work.

const int CHAINS = 8;

__global__ void do_nothing(float *, long long, int) {}

__global__ void read_memory(float4 *data, long long count, int) {
    long long stride = (long long)gridDim.x * blockDim.x;
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (; i + 3 * stride < count; i += 4 * stride) {
        float4 a = __ldcs(data + i);
        float4 b = __ldcs(data + i + stride);
        float4 c = __ldcs(data + i + 2 * stride);
        float4 d = __ldcs(data + i + 3 * stride);
        total += a.x * a.y + a.z * a.w + b.x * b.y + b.z * b.w;
        total += c.x * c.y + c.z * c.w + d.x * d.y + d.z * d.w;
    }
    for (; i < count; i += stride)
        total += __ldcs(data + i).x;
    if (total < 0)
        data->x = total;
}

// Independent chains hide the latency of each multiply-add.
template <class T>
__device__ void multiply_add(int rounds, T factor, float *sink) {
    T chain[CHAINS];
    for (int c = 0; c < CHAINS; c++)
        chain[c] = T(threadIdx.x + c);
#pragma unroll 32
    for (int round = 0; round < rounds; round++)
        for (int c = 0; c < CHAINS; c++)
            chain[c] = chain[c] * factor + T(0.25);
    T total = 0;
    for (int c = 0; c < CHAINS; c++)
        total += chain[c];
    if (total < 0)
        *sink = float(total);
}

__global__ void multiply_add_32(float *sink, long long zero, int rounds) {
    multiply_add<float>(rounds, zero + 0.75f, sink);
}

__global__ void multiply_add_64(float *sink, long long zero, int rounds) {
    multiply_add<double>(rounds, zero + 0.75f, sink);
}
