// Ways to read and write global memory. A warp's load is one request,
// which fetches every 32-byte sector that one of its lanes touches.
//
// Arguments: x and y, each of 32 floats for every thread.
// Launch: blocks of 256 threads.

__device__ int thread_number() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Neighbours read neighbours: 4 sectors.
__global__ void coalesced(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[t];
}

// Half of every sector is wasted: 8.
__global__ void stride_2(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[2 * t];
}

// A sector for each lane: 32.
__global__ void stride_32(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[32 * t];
}

// The warp straddles a boundary: 5.
__global__ void misaligned(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[t + 1];
}

// The order within a warp does not matter: 4.
__global__ void reversed(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[t ^ 31];
}

// All lanes read one value: 1.
__global__ void broadcast(const float *x, float *y) {
    int t = thread_number();
    y[t] = x[t / 32];
}

// One request fetches 16 sectors, and wastes nothing.
__global__ void vector(const float4 *x, float *y) {
    int t = thread_number();
    float4 v = x[t];
    y[t] = v.x + v.y + v.z + v.w;
}

// The compiler joins the fields of a vector type into one request.
__global__ void fields(const float2 *x, float2 *y) {
    int t = thread_number();
    y[t] = {x[t].x * x[t].y, x[t].x + x[t].y};
}

struct Point {
    float x, y, z;
};

// An array of structures: three requests, each of 12 sectors.
__global__ void structures(const Point *x, float *y) {
    int t = thread_number();
    Point p = x[t];
    y[t] = p.x + p.y + p.z;
}

// Lane k goes round k + 1 times: 32 requests, ever emptier.
__global__ void uneven_loop(const float *x, float *y) {
    int t = thread_number();
    int threads = gridDim.x * blockDim.x;
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i <= t % 32; i++)
        sum += x[i * threads + t];
    y[t] = sum;
}

// A quarter of the lanes take the branch, other ones in each round.
__global__ void divergent(const float *x, float *y) {
    int t = thread_number();
    int threads = gridDim.x * blockDim.x;
    float sum = 0;
    for (int i = 0; i < 8; i++) {
        if ((t + i) % 4 == 0)
            sum += x[i * threads + t];
    }
    y[t] = sum;
}

// The two sides run in turn, and then the warp is whole again.
__global__ void two_paths(const float *x, float *y) {
    int t = thread_number();
    float sum = 0;
    if (t % 32 < 8) {
        sum = x[t];
        sum *= x[t + 64];
    } else {
        sum = x[8 * t] + 1;
    }
    y[t] = sum;
}

// Stores are grouped in the same way: 32 sectors.
__global__ void scattered(const float *x, float *y) {
    int t = thread_number();
    y[32 * t] = x[t];
}
