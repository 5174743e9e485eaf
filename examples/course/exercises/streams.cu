/* Exercise: write `square` and `queue_chunks`.

square squares n values in place. For each chunk, queue_chunks queues a
copy to the device, the kernel and a copy back, so that one chunk can leave
while the next arrives. The last chunk may be short. This grades it:

warplab check streams.cu N=2000001 --require 'bytes_in == 4 * N &&
    sectors > N / 5 && estimated_total_us < 1.6 * estimated_copy_in_us'
*/
#include <cstdio>

#define N 8000000   // values
#define CHUNKS 8    // parts of the array
#define STREAMS 4   // queues of work
#define THREADS 256 // in a block

const int CHUNK = (N + CHUNKS - 1) / CHUNKS; // values in all but the last
static_assert(THREADS <= 1024, "a block has at most 1024 threads");

__global__ void square(float *values, int n) {
    // Your code goes here.
}

void queue_chunks(const float *in, float *d_values, float *out,
                  cudaStream_t *streams) {
    // Your code goes here.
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
