// Kernels for `check`. The first argument picks a case, and a comment marks
// each fault.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstring>

enum { BLOCKS = 4096, THREADS = 64 };

__global__ void fill(int *x, int slip) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i + (i == BLOCKS * THREADS - 1) * slip] = i; // last-block
}

// Each launch has the same arguments.
__global__ void walk(int *x) {
    x[0] += 1;
    x[x[0]] = 0; // fifth-launch
}

__global__ void rotate(int *x, int *y, int waits) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    __shared__ int kept[THREADS];
    int i = grid.thread_rank(), next = (i + THREADS) % grid.size();
    kept[threadIdx.x] = x[i] = i;
    grid.sync();
    int value = x[next];
    if (waits)
        grid.sync();
    x[i] = value; // grid-race
    grid.sync();
    y[i] = x[next] - kept[THREADS - 1 - threadIdx.x];
}

__device__ int total_of(const int *x) {
    int sum;
    for (int i = 0; i < 4; i++)
        sum += x[i]; // unset-sum
    return sum;
}
__global__ void add_up(int *x) { x[4] = total_of(x); }

__global__ void pick(int *x) {
    int sum;
    x[1] = x[0] + sum; // unset-use
}

// Only one thread comes to the loop.
__global__ void wait_for(volatile int *x) {
    if (blockIdx.x == 5)
        while (!x[0]) // endless
            continue;
}

// It is slow, and changes nothing when it is launched again.
__global__ void mix(const int *from, int *to, bool loud) {
    unsigned value = *from;
    for (int i = 0; i < 10000000; i++)
        value = value * value + i;
    *to = *from + (value == 1);
    if (loud)
        printf("mixed\n");
}

__global__ void grind(int *x) {
    unsigned value = blockIdx.x;
    for (int i = 0; i < 100000; i++)
        value = value * value + i;
    if (value == 1)
        *x = 1;
}

void repeat(int *few) {
    for (int round = 0, got; round < 2; round++) {
        cudaMemset(few, round, 1);
        for (int i = 0; i < 8; i++)
            mix<<<1, 1>>>(few, few + 1, false);
        cudaMemcpy(&got, few + 1, sizeof got, cudaMemcpyDeviceToHost);
        printf("%d\n", got);
    }
    for (int i = 0; i < 4; i++)
        mix<<<1, 1>>>(few, few + 1, true);
}

int main(int, char **argv) {
    auto is = [=](const char *name) { return !strcmp(argv[1], name); };
    int *x, *y, *few, waits = !is("grid-race"), last;
    cudaMalloc(&x, BLOCKS * THREADS * sizeof(int));
    cudaMalloc(&y, 3 * THREADS * sizeof(int));
    cudaMalloc(&few, 5 * sizeof(int));
    cudaMemset(few, 0, 5 * sizeof(int));
    if (is("big") || is("last-block"))
        fill<<<BLOCKS, THREADS>>>(x, is("last-block"));
    for (int i = 0; is("fifth-launch") && i < 5; i++)
        walk<<<1, 1>>>(few);
    if (is("unset-sum"))
        add_up<<<1, 1>>>(few);
    if (is("unset-use"))
        pick<<<1, 1>>>(few);
    if (is("too-big"))
        grind<<<1 << 20, 32>>>(few);
    if (is("repeats"))
        repeat(few);
    if (is("endless"))
        wait_for<<<8, 1>>>(few);
    if (is("grid") || is("grid-race")) {
        void *arguments[] = {&x, &y, &waits};
        cudaLaunchCooperativeKernel((void *)rotate, 3, THREADS, arguments);
        cudaMemcpy(&last, y, sizeof last, cudaMemcpyDeviceToHost);
        printf("%d\n", last);
    }
    cudaDeviceSynchronize();
}
