// Grid-stride loops, which the emulator runs side by side where it can.
// Each body also runs on the host, one thread after another, and both must
// give the same array. It prints `done`.
#include "expect.cuh"

const int N = 70001, STEP = 40;

#define BOTH_WAYS(name, ...)                                               \
    __global__ void name(int n, int *out) { __VA_ARGS__ }                  \
    void name##_by_hand(int n, int *out, uint3 blockIdx, uint3 threadIdx,  \
                        dim3 gridDim, dim3 blockDim) {                     \
        auto atomicAdd = [](int *to, int more) { *to += more; };           \
        __VA_ARGS__                                                        \
    }
#define FIRST (blockIdx.x * blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * blockDim.x)

struct Counter {
    int count;
    __host__ __device__ int next() { return ++count; }
    __host__ __device__ int &operator[](int) { return count; }
};
__host__ __device__ void raise_by(int &x, int more) { x += more; }

// clang-format off
BOTH_WAYS(plain, for (int i = FIRST; i < n; i += STRIDE) out[i] += i;)
BOTH_WAYS(inclusive, for (size_t i = FIRST; i <= n - 1; i += STRIDE) { int v = i; v *= 3; out[i] += v; })
BOTH_WAYS(with_while, int i = FIRST; while (i < n) { out[i] += 1; i += STRIDE; })
BOTH_WAYS(guarded, if (threadIdx.x % 3) return; for (int i = FIRST; i < n; i += STRIDE) out[i]++;)
BOTH_WAYS(own_limit, int end = n - 97 * threadIdx.x; for (int i = FIRST; i < end; i += STRIDE) out[i]++;)
BOTH_WAYS(atomic, for (int i = FIRST; i < n; i += STRIDE) atomicAdd(&out[i % 7], i % 5);)
BOTH_WAYS(own_word, for (int i = FIRST; i < n; i += STRIDE) out[FIRST] = (out[FIRST] * 3 + i) % 1009;)
// These take more than the index from one turn to the next, or leave early.
BOTH_WAYS(carried, int sum = 0; for (int i = FIRST; i < n; i += STRIDE) out[i] = sum += i % 9;)
BOTH_WAYS(counted, int turn = 0; for (int i = FIRST; i < n; i += STRIDE) out[i] = turn++;)
BOTH_WAYS(shadowed, int sum = 0; for (int i = FIRST; i < n; i += STRIDE) { { int sum = i; out[i] = sum; } sum += 2; out[i] += sum; })
BOTH_WAYS(by_reference, int sum = 0; for (int i = FIRST; i < n; i += STRIDE) { raise_by(sum, 2); out[i] = sum; })
BOTH_WAYS(aliased, int sum = 0; for (int i = FIRST; i < n; i += STRIDE) { int &same = sum; same++; out[i] = sum; })
BOTH_WAYS(by_pointer, int sum = 0; for (int i = FIRST; i < n; i += STRIDE) { int *p = &sum; p[0]++; out[i] = sum; })
BOTH_WAYS(by_method, Counter c = {0}; for (int i = FIRST; i < n; i += STRIDE) out[i] = c.next();)
BOTH_WAYS(by_operator, Counter c; for (int i = FIRST; i < n; i += STRIDE) { if (i == FIRST) c[0] = 0; c[0] += 2; out[i] = c[0]; })
BOTH_WAYS(moving, out += FIRST; for (int i = FIRST; i < n; i += STRIDE) { *out = i; out += STRIDE; })
BOTH_WAYS(shrinking, for (int i = FIRST; i < n; i += STRIDE) { out[i] = n; n -= STEP; })
BOTH_WAYS(skipping, for (int i = FIRST; i < n; i += STRIDE) { out[i]++; if (i % 5 == 0) i += STRIDE; })
BOTH_WAYS(leaving, for (int i = FIRST; i < n; i += STRIDE) { if (i % 101 == 100) break; out[i]++; })
BOTH_WAYS(reread, int was = out[FIRST]; for (int i = FIRST; i < n; i += STRIDE) out[i] = was + 1;)
BOTH_WAYS(afterwards, for (int i = FIRST; i < n; i += STRIDE) out[i]++; out[FIRST] += 5;)
// clang-format on

template <class Kernel, class Body>
void compare(const char *name, Kernel kernel, Body by_hand) {
    for (dim3 shape : {dim3(1, 32), dim3(7, 50), dim3(300, 256)}) {
        int size = N + shape.x * shape.y, *out = zeros<int>(size);
        std::vector<int> got(size), wanted(size);
        kernel<<<shape.x, shape.y>>>(N, out);
        cudaMemcpy(got.data(), out, size * sizeof(int), cudaMemcpyDefault);
        for (unsigned block = 0; block < shape.x; block++)
            for (unsigned t = 0; t < shape.y; t++)
                by_hand(N, wanted.data(), {block}, {t}, shape.x, shape.y);
        if (got != wanted)
            printf("%s differs in %u blocks\n", name, shape.x);
    }
}
#define COMPARE(name) compare(#name, name, name##_by_hand)

int main() {
    COMPARE(plain), COMPARE(inclusive), COMPARE(with_while);
    COMPARE(guarded), COMPARE(own_limit), COMPARE(atomic);
    COMPARE(own_word), COMPARE(carried), COMPARE(counted);
    COMPARE(shadowed), COMPARE(by_reference), COMPARE(aliased);
    COMPARE(by_pointer), COMPARE(by_method), COMPARE(moving);
    COMPARE(shrinking), COMPARE(skipping), COMPARE(leaving);
    COMPARE(reread), COMPARE(afterwards), COMPARE(by_operator);
    puts("done");
}
