// The emulator takes the same small pieces of CUDA C++ as NVRTC, and refuses the same.
#include "lab/cuda/gpu.h"
#include "lab/device/kernel.h"
#include "lab/emulator/module.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

// What comes before a kernel, and the kernel's body.
typedef const char *const piece[2];

static const piece legal[] = {
    {"", "*x = log2(n) + sqrt((short)n) + fmax(0.0, *x) + pow(*x, 2u) + lround(n) + isinf(n);"},
    {"enum { SIXTEEN = 16 };", "*x = sqrt(SIXTEEN) + std::atan2(n, *x) + erfinv(*x);"},
    {"struct V { float v; }; template <class T> __device__ T exp(T a) { return a; }",
     "*x = exp(V{}).v;"},
    {"__device__ cuDoubleComplex cuCdiv(cuDoubleComplex a, cuDoubleComplex) { return a; }",
     "*x = cuCdiv({}, {}).x;"},
    {"", "*x = std::min(warpSize, n); int warpSize = 3, linux = 1, y1 = 2; *x = warpSize + linux + "
         "y1;"},
    {"struct B { __device__ virtual int f() = 0; __device__ virtual ~B() {} };"
     "struct D : B { __device__ int f() { return 1; } };",
     "B *b = new (x) D; x[9] = b->f();"},
    {"", "for (int v : {1, 2}) { register int r = v; *x += std::move(r); }"},
    {"struct P { int a, b; };", "char bytes[offsetof(P, b)] = {UINT8_MAX - 200}; *x = bytes[n];"},
    {"",
     "clock_t t = clock(); *x = t + __builtin_popcount(n) + std::numeric_limits<short>::max();"},
    {"", "if constexpr (std::is_same_v<decltype(n), int>) *x = 1;"},
    {"", "__shared__ union { float a[4]; int b; } s; __shared__ alignas(8) char c[8]; *x = s.a[n] "
         "+ c[n];"},
    {"", "extern __shared__ float s[]; auto f = [](int i) { return s[i]; }; *x = f(n);"},
    {"#define SIZE 8\n#define THREADS 64\n#include <cooperative_groups/reduce.h>\n", ""},
    // None of these may be taken for a cast of a floating-point number.
    {"struct F { __device__ int operator()(unsigned) const { return 1; } }; typedef void "
     "(*G)(size_t);",
     "*x = F()(sizeof(unsigned) * 2) + (size_t)x % 16; char c[(unsigned)2.5]; *x += sizeof c;"},
    {"", "*x = std::size_t(n) + (std::uint32_t)*x + [](unsigned) mutable { return 1; }(2);"},
    {"template <class> struct Of {}; struct Bits { int b : 3; }; enum class E { A };",
     "Of<unsigned(Bits)> of; Bits b{1}; *x = (unsigned)b.b + static_cast<size_t>(E::A) + "
     "unsigned();"},
};

static const piece illegal[] = {
    {"", "__shared__ float s[warpSize]; *x = s[n];"},
    {"", "constexpr int lanes = warpSize; *x = lanes;"},
    {"", "__shared__ float s[max(3, 4)]; *x = s[n];"},
    {"", "__shared__ float s{0}; *x = s;"},
    {"__shared__ float s = 1;", "*x = s;"},
    {"", "void *p = x; x = (float *)(p + 4);"},
    {"", "*x = rsqrt(n);"},
    {"", "*x = max(*x, 0);"},
    {"", "*x = static_cast<size_t>(x);"},
};

// Whether each compiler takes the pieces, which are put into one file.
static void assert_verdicts(const piece *pieces, size_t count, bool takes) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s __global__ void k%zu(float *x, int n) { %s }\n", pieces[i][0], i,
                pieces[i][1]);
    fclose(out);
    kernel_source source = {.path = "pieces.cu", .text = text, .defines = ""};
    text_list_add(&source.kernels, "k0");
    failure why = {0};
    assert_true(kernel_source_complete(&source, NULL, NULL, &why));
    host_module *m = host_module_build(&source, false, &why);
    if (why.status != (takes ? WL_OK : WL_COMPILE_ERROR))
        fail_msg("the emulator: %s", m ? text : why.text);
    if (m)
        host_module_free(m);
    why = (failure){0};
    cuda_try_compile(&source, &why);
    bool has_nvrtc = text_equal(getenv("WARPLAB_TEST_CUDA") ?: "", "true");
    if (has_nvrtc && why.status != (takes ? WL_OK : WL_COMPILE_ERROR))
        fail_msg("NVRTC: %s", takes ? why.text : text);
    kernel_source_release(&source);
    free(text);
}

static void both_take_what_is_legal(void **state) {
    (void)state;
    assert_verdicts(legal, COUNT_OF(legal), true);
}

static void both_refuse_what_is_not(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(illegal); i++)
        assert_verdicts(&illegal[i], 1, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_take_what_is_legal),
        cmocka_unit_test(both_refuse_what_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
