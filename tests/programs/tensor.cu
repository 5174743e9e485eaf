// Prints a hash of the bits that each operation on 16-bit floats and on
// tensor cores gives. tensor-h100.txt is what it prints on an H100. With an
// argument, it prints the inputs and the bits themselves.
#include "expect.cuh"
#include <cmath>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
typedef __nv_bfloat16 brain;
typedef precision::tf32 tf32;

bool verbose;

unsigned next_random() {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 32;
}

template <class T>
void show(const char *name, const T *device, int count,
          bool input = false) {
    if (input && !verbose)
        return;
    std::vector<unsigned> words(count * sizeof(T) / 4);
    cudaMemcpy(words.data(), device, count * sizeof(T), cudaMemcpyDefault);
    unsigned hash = 0;
    printf("%s%s", name, input ? " input" : "");
    for (unsigned word : words) {
        hash = ((hash ^ word) * 0x9e3779b1u ^ hash >> 15) + 1;
        if (verbose)
            printf(" %08x", word);
    }
    printf(verbose ? "\n" : " %08x\n", hash);
}

template <class T, class Make> T *made(int count, Make make) {
    std::vector<T> values(count);
    for (int i = 0; i < count; i++)
        values[i] = make(i);
    T *device = zeros<T>(count);
    cudaMemcpy(device, values.data(), count * sizeof(T), cudaMemcpyDefault);
    return device;
}

// ---- Tensor cores. Every matrix lies in a square of SIDE by SIDE. ----

const int SIDE = 32, SQUARE = SIDE * SIDE, PRODUCTS = 4;

template <class Fragment, class T>
__device__ void hand_out(const Fragment &f, T *out) {
    for (int i = 0; i < f.num_elements; i++)
        out[16 * threadIdx.x + i] = f.x[i];
}

// Block 0 takes C by rows and stores D by columns, block 1 the reverse.
template <int M, int N, int K, class T, class A, class B, class S, class C,
          class D>
__global__ void multiply(const S *a, const S *b, const C *c, D *d, S *held,
                         D *sums) {
    fragment<matrix_a, M, N, K, T, A> left;
    fragment<matrix_b, M, N, K, T, B> right;
    fragment<accumulator, M, N, K, C> before;
    fragment<accumulator, M, N, K, D> after;
    int at = blockIdx.x * SQUARE;
    bool odd = blockIdx.x % 2;
    load_matrix_sync(left, a + at, SIDE);
    load_matrix_sync(right, b + at, SIDE);
    load_matrix_sync(before, c + at, SIDE,
                     odd ? mem_col_major : mem_row_major);
    mma_sync(after, left, right, before);
    store_matrix_sync(d + at, after, SIDE,
                      odd ? mem_row_major : mem_col_major);
    hand_out(left, held + at);
    hand_out(right, held + at + SQUARE / 2);
    hand_out(after, sums + at);
}

// The later products have numbers of ever more different sizes.
template <class T> T *random_matrices() {
    return made<T>(PRODUCTS * SQUARE, [](int i) {
        if (std::is_integral<T>::value)
            return T(int(next_random()) >> 8);
        double digits = int(next_random()) * 0x1p-29;
        return T(ldexp(digits, -int(next_random() % (1 + i / SQUARE * 7))));
    });
}

template <int M, int N, int K, class T, class A, class B, class S, class C,
          class D = C>
void product(const char *type) {
    S *a = random_matrices<S>(), *b = random_matrices<S>();
    C *c = random_matrices<C>();
    const int count = PRODUCTS * SQUARE;
    S *held = zeros<S>(count);
    D *d = zeros<D>(count), *sums = zeros<D>(count);
    multiply<M, N, K, T, A, B><<<PRODUCTS, 32>>>(a, b, c, d, held, sums);
    auto name = [&](const char *what) {
        static char text[80];
        snprintf(text, sizeof text, "%s-%dx%dx%d-%s", type, M, N, K, what);
        return text;
    };
    show(name("a"), a, count, true);
    show(name("b"), b, count, true);
    show(name("c"), c, count, true);
    show(name("operands"), held, count);
    show(name("accumulator"), sums, count);
    show(name("product"), d, count);
}

template <class T, class C> void shapes(const char *type) {
    product<16, 16, 16, T, row_major, col_major, T, C>(type);
    product<32, 8, 16, T, col_major, row_major, T, C>(type);
    product<8, 32, 16, T, row_major, row_major, T, C>(type);
}

// ---- 16-bit floats ----

const int CASES = 2048;

template <class T> __device__ unsigned bits(T value) {
    unsigned word = 0;
    memcpy(&word, &value, sizeof value < 4 ? sizeof value : 4);
    return word;
}

// a, b and c are numbers, p, q and r pairs, x a float and n an integer.
// clang-format off
#define EXACT(X, type)                                                     \
    X(a + b) X(a - b) X(a * b) X(__hfma(a, b, c)) X(__hmin(a, b))          \
    X(__hmax(a, b)) X(__hmax_nan(a, b)) X(__hfma_sat(a, b, c))             \
    X(__hfma_relu(a, b, c)) X(p + q) X(p * q) X(__hfma2(p, q, r))          \
    X(__hmin2(p, q)) X(__hsub2_sat(p, q)) X(__hcmadd(p, q, r))             \
    X(__hisnan(a) ? b : -a) X(__hisnan(a) ? b : __habs(a)) X(a < b)        \
    X(a != b) X(p != q) X(__hne(a, b)) X(__hgeu2(p, q))                    \
    X(__hle2_mask(p, q)) X(__hisinf(a)) X(__hisnan2(p))                    \
    X(__hisnan(a) ? 0 : float(a)) X(__float2##type(x))                     \
    X(__float2##type##_rz(x)) X(__float2##type##_rd(x))                    \
    X(__float2##type##_ru(x)) X(__double2##type(x * 1.0000001))            \
    X(__floats2##type##2_rn(x, -x)) X(__int2##type##_rn(n))                \
    X(__uint2##type##_rz(n)) X(__##type##2int_rn(a))                       \
    X(__##type##2short_rd(a)) X(__##type##2uint_ru(a))                     \
    X(__##type##2ll_rz(a) >> 32) X(__lowhigh2highlow(p)) X(hrint(a))       \
    X(h2floor(p)) X(__shfl_xor_sync( ~0u, p, 1))
// clang-format on
#define STORE(operation) out[CASES * row++] = bits(operation);
#define NAME(operation) #operation,
#define OPERATE(T, type)                                                   \
    __device__ void operate(T##2 p, T##2 q, T##2 r, float x, int n,        \
                            unsigned *out) {                               \
        T a = p.x, b = q.y, c = r.x;                                       \
        int row = 0;                                                       \
        EXACT(STORE, type)                                                 \
    }
OPERATE(__half, half)
OPERATE(__nv_bfloat16, bfloat16)

// A card's functions are within an ulp or two.
template <class T> __device__ bool near(T got, double wanted, float ulp) {
    return fabs(float(got) - wanted) <= 2 * ulp * fmax(fabs(wanted), 0.01);
}

template <class T, class Pair>
__global__ void operate_all(const unsigned *in, unsigned *out, Pair *sum,
                            float ulp) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    const Pair *pairs = (const Pair *)in + 4 * i;
    unsigned last = in[4 * i + 3];
    float x = i % 2 ? __uint_as_float(last)
                    : ldexpf(int(last), int(last % 48) - 60);
    operate(pairs[0], pairs[1], pairs[2], x, int(last) >> last % 32,
            out + i);
    T a = (i + 1) * 0.002f;
    float y = a;
    EXPECT(near(hexp(a), exp(y), ulp) && near(hlog(a), log(y), ulp) &&
           near(hsqrt(a), sqrt(y), ulp) && near(hsin(a), sin(y), ulp) &&
           near(hrsqrt(a), 1 / sqrt(y), ulp) && near(hrcp(a), 1 / y, ulp) &&
           near(a / T(3), y / 3, ulp));
    if (i < 100)
        atomicAdd(sum, Pair(T(1), T(2))), atomicAdd(&sum[1].y, T(-1));
}

template <class T, class Pair>
void operations(const char *type, float ulp) {
    static const char *const names[] = {EXACT(NAME, T)};
    const int count = sizeof names / sizeof *names;
    unsigned *in = made<unsigned>(4 * CASES, [](int i) {
        static const unsigned short edges[] = {
            0,      0x8000, 1,      0x3c00, 0x3f80, 0x7bff,
            0x7c00, 0xfc00, 0x7f7f, 0x7f80, 0xff80, 0x7fff};
        unsigned word = next_random();
        if (i < CASES)
            return edges[word % 12] * 0x10000u + edges[word / 12 % 12];
        return i < 3 * CASES ? (word & 0x87ff87ff) | 0x38003800 : word;
    });
    unsigned *out = zeros<unsigned>(count * CASES);
    Pair *sum = zeros<Pair>(2);
    operate_all<T><<<CASES / 128, 128>>>(in, out, sum, ulp);
    show(type, in, 4 * CASES, true);
    for (int row = 0; row < count; row++) {
        printf("%s ", type);
        show(names[row], out + row * CASES, CASES);
    }
    show("atomicAdd", sum, 2);
}

int main(int argc, char **) {
    verbose = argc > 1;
    shapes<half, float>("half");
    shapes<brain, float>("bfloat16");
    shapes<signed char, int>("int8");
    product<16, 16, 16, half, col_major, row_major, half, half>("half-sum");
    product<8, 32, 16, half, col_major, col_major, half, float, half>(
        "half-mixed");
    product<16, 16, 16, unsigned char, col_major, row_major, unsigned char,
            int>("uint8");
    product<16, 16, 8, tf32, row_major, col_major, float, float>("tf32");
    product<8, 8, 4, double, col_major, row_major, double, double>(
        "double");
    operations<half, half2>("half", 0x1p-10f);
    operations<brain, __nv_bfloat162>("bfloat16", 0x1p-7f);
    return cudaDeviceSynchronize();
}
