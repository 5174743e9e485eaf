// The pull of all bodies on each, staged through shared memory.
__device__ float3 attract(float4 me, float4 other, float3 acc) {
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float s = other.w * inverse * inverse * inverse;
    return make_float3(acc.x + dx * s, acc.y + dy * s, acc.z + dz * s);
}

__global__ void forces(const float4 *bodies, float3 *acceleration, int n) {
    extern __shared__ float4 staged[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 none = make_float4(0, 0, 0, 0);
    float4 me = i < n ? bodies[i] : none;
    float3 acc = make_float3(0, 0, 0);
    for (int first = 0; first < n; first += blockDim.x) {
        int j = first + threadIdx.x;
        staged[threadIdx.x] = j < n ? bodies[j] : none;
        __syncthreads();
        for (int k = 0; k < blockDim.x; k++)
            acc = attract(me, staged[k], acc);
        __syncthreads();
    }
    if (i < n)
        acceleration[i] = acc;
}
