// Two kernels and several constants. It does not check its own answer.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

#define TILE 64
#define FACTOR 2.0f
const int N = 1 << 12;
const int samples = 3, SAMPLES = 4;

__global__ void scale(float *x) {
    int i = blockIdx.x * TILE + threadIdx.x;
    if (i < N)
        x[i] *= FACTOR;
}

template <int STRIDE> __global__ void gather(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i * STRIDE % N];
}

static void misbehave(const char *how) {
    if (!strcmp(how, "abort"))
        abort();
    if (!strcmp(how, "crash"))
        *(volatile int *)(size_t)strlen(how) = 1;
    if (!strcmp(how, "fail"))
        exit(3);
    for (int c; !strcmp(how, "read") && (c = getchar()) != EOF;)
        putchar(c);
    while (!strcmp(how, "flood"))
        puts("and again and again and again and again and again");
    if (!strcmp(how, "spin")) {
        pid_t child = fork();
        FILE *file = fopen(child ? "parent" : "child", "w");
        fprintf(file, "%d\n", getpid());
        fclose(file);
        for (;;)
            usleep(1000);
    }
}

int main(int argc, char **argv) {
    const int tile = 128;
    static float host[N];
    for (int i = 0; i < N; i++)
        host[i] = i % 10;
    float *x, *y;
    cudaMalloc(&x, sizeof host);
    cudaMalloc(&y, sizeof host);
    cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
    // With a TILE that does not divide N, this leaves some out.
    scale<<<N / TILE, TILE>>>(x);
    for (int i = 0; i < samples; i++)
        gather<9><<<N / tile, tile>>>(x, y);
    cudaMemcpy(host, y, sizeof host, cudaMemcpyDeviceToHost);
    printf("TILE %d, tile %d, y[1] %g, %d\n", TILE, tile, host[1], SAMPLES);
    for (int i = 1; i < argc; i++)
        printf("<%s>\n", argv[i]);
    misbehave(argc > 1 ? argv[1] : "");
}
