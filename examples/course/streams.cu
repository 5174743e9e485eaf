// Sends an array to the device, squares it there and brings it back, in
// chunks. The streams take turns, so one chunk leaves as the next arrives.
#include <cstdio>

#define N 8000000   // values
#define CHUNKS 8    // parts of the array
#define STREAMS 4   // queues of work
#define THREADS 256 // in a block

const int CHUNK = (N + CHUNKS - 1) / CHUNKS; // values in all but the last
static_assert(THREADS <= 1024, "a block has at most 1024 threads");

__global__ void square(float *values, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        values[i] *= values[i];
}

// Only queues the work. That of one stream is done in order.
void queue_chunks(const float *in, float *d_values, float *out,
                  cudaStream_t *streams) {
    for (int start = 0; start < N; start += CHUNK) {
        cudaStream_t stream = streams[start / CHUNK % STREAMS];
        int n = N - start < CHUNK ? N - start : CHUNK;
        int blocks = (n + THREADS - 1) / THREADS;
        size_t bytes = n * sizeof(float);
        cudaMemcpyAsync(d_values + start, in + start, bytes,
                        cudaMemcpyHostToDevice, stream);
        square<<<blocks, THREADS, 0, stream>>>(d_values + start, n);
        cudaMemcpyAsync(out + start, d_values + start, bytes,
                        cudaMemcpyDeviceToHost, stream);
    }
}

int main() {
    float *in, *out, *d_values;
    // Only copies from and to pinned memory overlap with other work.
    cudaMallocHost(&in, N * sizeof(float));
    cudaMallocHost(&out, N * sizeof(float));
    cudaMalloc(&d_values, N * sizeof(float));
    if (cudaPeekAtLastError() != cudaSuccess) {
        printf("%s\n", cudaGetErrorString(cudaGetLastError()));
        return 1;
    }
    for (int i = 0; i < N; i++) {
        in[i] = 2 + i % 1009;
        out[i] = 0;
    }
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);

    // A kernel's first launch loads it, which would hold up the streams.
    square<<<1, THREADS, 0, streams[0]>>>(d_values, 0);
    queue_chunks(in, d_values, out, streams);
    cudaDeviceSynchronize();

    bool right = true;
    for (int i = 0; i < N; i++)
        right &= out[i] == in[i] * in[i];
    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        printf("%s\n", cudaGetErrorString(error));
    else
        printf("the squares are %s\n", right ? "right" : "WRONG");

    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFreeHost(in);
    cudaFreeHost(out);
    cudaFree(d_values);
    return error != cudaSuccess || !right;
}
