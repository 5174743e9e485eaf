// Each argument makes one mistake, on the line whose comment names it.
#include "expect.cuh"
#include <cstring>

__global__ void copy(int *to, const int *from) {
    to[threadIdx.x] = from[threadIdx.x] + 1; // out-of-bounds, uninitialised
}
__global__ void ignore(int *) {}
__global__ void insist(int n) { assert(n == 1); }
__global__ void greet() { printf("hello\n"); }

struct Matrix {
    int *cells;
};
__global__ void clear(Matrix m) { m.cells[0] = 0; } // in-structure
__device__ int counter;
[[gnu::noinline]] void deep() { volatile int big[1 << 28] = {}; } // stack

#define SHOW(call) puts(cudaGetErrorName(call))

int main(int, char **argv) {
    auto is = [=](const char *name) { return !strcmp(argv[1], name); };
    const auto IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost;
    int host[8] = {}, *pinned, *managed, *fresh, *card = zeros<int>(4);
    cudaMallocHost(&pinned, 16);
    cudaMallocManaged(&managed, 16);
    cudaMalloc(&fresh, 16);
    if (is("none")) {
        ignore<<<1, 1>>>(host);
        copy<<<1, 4>>>(fresh, card);
        copy<<<1, 2>>>(managed, fresh);
        cudaMemcpyAsync(pinned, fresh, 16, OUT);
        int unchanged = managed[3];
        cudaStreamSynchronize(0);
        printf("%d %d %d\n", unchanged, managed[0], pinned[0]);
    } else if (is("host-pointer")) {
        copy<<<1, 4>>>(card, host); // host-pointer
        SHOW(cudaGetLastError());
        SHOW(cudaDeviceSynchronize());
        SHOW(cudaMalloc(&card, 4));
        cudaDeviceReset();
        SHOW(cudaMalloc(&card, 4));
    } else if (is("device-pointer")) {
        printf("%d\n", card[1]); // device-pointer
    } else if (is("too-long")) {
        SHOW(cudaMemcpy(card, host, 32, IN)); // too-long
    } else if (is("wrong-way")) {
        cudaMemcpy(host, card, 16, IN); // wrong-way
    } else if (is("freed")) {
        cudaFree(fresh);
        copy<<<1, 4>>>(fresh, card); // freed
    } else if (is("refused")) {
        copy<<<1, 2000>>>(fresh, card); // refused
    } else if (is("seen")) {
        copy<<<1, 2000>>>(fresh, card);
        SHOW(cudaGetLastError());
    } else if (is("early-copy")) {
        cudaMemcpyAsync(pinned, card, 16, OUT);
        printf("%d\n", pinned[0]); // early-copy
    } else if (is("early-kernel")) {
        copy<<<1, 4>>>(managed, card);
        printf("%d\n", managed[0]); // early-kernel
    } else if (is("out-of-bounds")) {
        copy<<<1, 5>>>(fresh, card);
        SHOW(cudaDeviceSynchronize());
    } else if (is("uninitialised")) {
        copy<<<1, 4>>>(card, fresh);
    } else if (is("assert")) {
        insist<<<1, 1>>>(2); // assert
        SHOW(cudaDeviceSynchronize());
    } else if (is("variable")) {
        printf("%d\n", counter); // variable
    } else if (is("plain-free")) {
        free(card); // plain-free
    } else if (is("short-host")) {
        cudaMemcpy(malloc(4), card, 16, OUT); // short-host
    } else if (is("stack")) {
        deep();
    } else if (is("in-structure")) {
        clear<<<1, 1>>>({host});
    } else if (is("lost")) {
        greet<<<1, 1>>>();
    }
}
