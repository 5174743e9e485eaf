// The runtime's calls.
#include "expect.cuh"

__constant__ int weights[3];
__device__ int total = 5;
__managed__ int shared_total;

__global__ void weigh() { shared_total = total += weights[2]; }
__global__ void add(int *x, int by) {
    x[blockIdx.x * blockDim.x + threadIdx.x] += by;
}
__global__ void increase(int &x) { x++; }
__global__ void big(int *out) {
    __shared__ int fixed[1000];
    fixed[threadIdx.x] = 1;
    *out = fixed[threadIdx.x];
}
__global__ void sample(float *out, cudaTextureObject_t t, float x) {
    *out = tex2D<float>(t, x, 0.5f);
}

void memory() {
    int three[] = {1, 2, 3}, value, *place;
    cudaMemcpyToSymbol(weights, three + 1, 8, 4);
    weigh<<<1, 1>>>();
    cudaMemcpyFromSymbol(&value, total, sizeof value);
    cudaGetSymbolAddress((void **)&place, total);
    add<<<1, 1>>>(place, 1);
    EXPECT(value == 8 && shared_total == 8 && fetch(place) == 9);

    char *rows, back[7] = "";
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, 3, 2);
    cudaMemcpy2D(rows, pitch, "abcdef", 3, 3, 2, cudaMemcpyHostToDevice);
    cudaMemset2D(rows + 1, pitch, '-', 1, 2);
    cudaMemcpy2D(back, 3, rows, pitch, 3, 2, cudaMemcpyDefault);
    EXPECT(pitch == 512 && !strcmp(back, "a-cd-f"));

    cudaPointerAttributes about;
    cudaMallocManaged(&place, 4);
    *place = 1;
    increase<<<1, 1>>>(*place);
    cudaDeviceSynchronize();
    cudaPointerGetAttributes(&about, place);
    EXPECT(*place == 2 && about.type == cudaMemoryTypeManaged);
    cudaHostRegister(three, sizeof three, cudaHostRegisterMapped);
    add<<<1, 3>>>(three, 1);
    cudaDeviceSynchronize();
    EXPECT(three[2] == 4 && cudaHostUnregister(three) == cudaSuccess);
    EXPECT(cudaMalloc(&place, 1UL << 50) == cudaErrorMemoryAllocation);
    EXPECT(cudaFreeHost(rows) == cudaErrorInvalidValue);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    EXPECT(cudaGetLastError() == cudaSuccess);
}

void textures() {
    float texels[] = {10, 20}, *out = zeros<float>(1);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    cudaMallocArray(&resource.res.array.array, &format, 2, 1);
    cudaMemcpyToArray(resource.res.array.array, 0, 0, texels, 8,
                      cudaMemcpyHostToDevice);
    cudaTextureDesc how = {{cudaAddressModeWrap}, cudaFilterModeLinear};
    how.normalizedCoords = 1;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    sample<<<1, 1>>>(out, texture, 0.375f);
    EXPECT(fetch(out) == 12.5f);
    sample<<<1, 1>>>(out, texture, 1.0f);
    EXPECT(fetch(out) == 15);
}

// Of a copy in and a copy out, on these streams.
float time_copies(cudaStream_t in, cudaStream_t out) {
    const int BYTES = 4 << 20;
    char *host, *card = zeros<char>(2 * BYTES);
    cudaEvent_t start, end;
    cudaMallocHost(&host, 2 * BYTES);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    cudaMemcpyAsync(card, host, BYTES, cudaMemcpyDefault, in);
    cudaMemcpyAsync(host + BYTES, card + BYTES, BYTES, cudaMemcpyDefault,
                    out);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float ms;
    cudaEventElapsedTime(&ms, start, end);
    return ms;
}

void streams_and_graphs() {
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    float together = time_copies(a, a), apart = time_copies(a, b);
    EXPECT(apart > 0 && apart < 0.7 * together);

    int *x = zeros<int>(1), calls = 0;
    cudaEvent_t fork;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaEventCreateWithFlags(&fork, cudaEventDisableTiming);
    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    add<<<1, 1, 0, a>>>(x, 1);
    cudaEventRecord(fork, a);
    cudaStreamWaitEvent(b, fork);
    add<<<1, 1, 0, b>>>(x, 10);
    cudaLaunchHostFunc(
        b, [](void *count) { ++*(int *)count; }, &calls);
    cudaEventRecord(fork, b);
    cudaStreamWaitEvent(a, fork);
    cudaStreamEndCapture(a, &graph);
    EXPECT(fetch(x) == 0);
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(runnable, a);
    cudaGraphLaunch(runnable, b);
    EXPECT(fetch(x) == 22 && calls == 2);
    cudaStreamDestroy(b);
    EXPECT(cudaStreamSynchronize(b) == cudaErrorInvalidResourceHandle);
}

void limits_and_errors() {
    int *x = zeros<int>(1), blocks, threads;
    cudaFuncAttributes about;
    cudaFuncGetAttributes(&about, big);
    cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add);
    EXPECT(about.sharedSizeBytes == 4000 && blocks == 264 &&
           threads == 1024);
    big<<<1, 1, 48 << 10>>>(x);
    EXPECT(cudaPeekAtLastError() == cudaErrorInvalidValue);
    cudaGetLastError();
    cudaFuncSetAttribute(big, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         100 << 10);
    big<<<1, 1, 100 << 10>>>(x);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, big, 32,
                                                  100 << 10);
    EXPECT(fetch(x) == 1 && blocks == 2);
    EXPECT(cudaSetDevice(1) == cudaErrorInvalidDevice &&
           cudaGetLastError());
}

int main() {
    memory();
    textures();
    streams_and_graphs();
    limits_and_errors();
    puts("done");
}
