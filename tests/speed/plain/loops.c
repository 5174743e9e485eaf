// Times what the kernels compute, as plain loops with OpenMP.
#include "../cases.h"
#include <stdlib.h>
#include <string.h>

// `noipa` keeps GCC from fitting a loop to its caller. The linter does not know the word.
#pragma GCC diagnostic ignored "-Wattributes"
#define LOOP(name)                                                                                 \
    __attribute__((noipa)) static void name(int n, const float *a,                                 \
                                            __attribute__((unused)) const float *b, float *c)

LOOP(add) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

LOOP(saxpy) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
        c[i] = 2 * a[i] + c[i];
}

LOOP(strided) { add(n, a, b, c); }

LOOP(histogram) {
    int *counts = (int *)c;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
#pragma omp atomic
        counts[(int)a[i]]++;
}

LOOP(stencil) {
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            c[y * n + x] = 0.25F * (a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] +
                                    a[(y + 1) * n + x]);
}

LOOP(blur) {
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            float sum = 0;
            int count = 0;
            for (int row = y - 1; row <= y + 1; row++)
                for (int col = x - 1; col <= x + 1; col++)
                    if (row >= 0 && row < n && col >= 0 && col < n) {
                        sum += a[row * n + col];
                        count++;
                    }
            c[y * n + x] = sum / (float)count;
        }
}

LOOP(transpose) {
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++)
            c[x * n + y] = a[y * n + x];
}

LOOP(matmul) {
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[y * n + k] * b[k * n + x];
            c[y * n + x] = sum;
        }
}

LOOP(tiled) { matmul(n, a, b, c); }

static void sum_groups(int n, int size, const float *a, float *c) {
#pragma omp parallel for
    for (int group = 0; group < n / size; group++) {
        float sum = 0;
        for (int i = group * size; i < (group + 1) * size; i++)
            sum += a[i];
        c[group] = sum;
    }
}

LOOP(tree) { sum_groups(n, 256, a, c); }
LOOP(shuffle) { sum_groups(n, 32, a, c); }

LOOP(total) {
    unsigned sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += (int)a[i];
    *(unsigned *)c += sum;
}

int main(void) {
    static float a[ELEMENTS], b[ELEMENTS], c[ELEMENTS];
    fill(a, 1);
    fill(b, 2);
    double us = 0;
#define CASE(loop, n, ...)                                                                         \
    memset(c, 0, sizeof c);                                                                        \
    TIME(us, loop(n, a, b, c))                                                                     \
    report(#loop, us, c);
    LOOP_CASES
    BARRIER_CASES
    return 0;
}
