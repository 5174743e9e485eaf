// The constants and kernels that are read from a program's text, and answers compared.
#include "lab/program/answers.h"
#include "lab/program/events.h"
#include "lab/program/outline.h"
#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static void constants_are_found(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"#define TILE 16 // wide\r\n# define N (1 << 20)\r\n", "TILE=16 N=1048576 "},
        {"#define EPS 1e-5f\n#define HALF (1.0 / 2)\n#define LOW -3", "EPS=1e-05 HALF=0.5 LOW=-3 "},
        {"#define A \\\n  4 * 1024\n#define B 0x10u /* c */\n#define C 010", "A=4096 B=16 C=8 "},
        {"#define F(x) 1\n#define G\n#define H N * 2\n#define I 1 +\n#define J 1 / 0", ""},
        {"// #define A 1\n/* const int B = 2; */ const char *s = \"#define C 3\";", ""},
        {"#if 0\n#define A 1\n#ifdef X\n#else\nint B = 1;\n#endif\n#else\n#define A 2\n#endif",
         "A=2 "},
        {"const int W = 640, H = W / 2, D = 7 / 2;", "W=640 D=3 "},
        {"constexpr std::size_t n{1'000}; enum { K = 3, L, M = 5 };", "n=1000 K=3 M=5 "},
        {"namespace a { static const long b = 1LL << 40; }", "b=1099511627776 "},
        {"const float x = 2; int a[2] = {1, 2}; int *p = 0; struct s { int m = 1; };", ""},
        {"void f(int a = 1) { const int b = 2; }\nint main() { const int c = 3; }", "c=3 "},
        {"int main() { { const int a = 1; } for (int i = 2; i < 3;) {} int n = 1 << 4; }", "n=16 "},
        {"int main() { int a = 1, b = 2, c = 3, d = 4, e = 0; a++; b = 1; --c; f(&d); }", ""},
        {"int main() { int n = 8; s.n = 2; if (n == 2 && n <= 3) f(1 & n); }", "n=8 "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        constant_list all = {0};
        outline_constants(cases[i][0], &all);
        char found[200] = "";
        for (const constant *c = all.items; c < all.items + all.count; c++)
            if (*c->value)
                snprintf(found + strlen(found), sizeof found - strlen(found), "%s=%s ", c->name,
                         c->value);
        assert_string_equal(found, cases[i][1]);
        free(all.items);
    }
}

static void a_change_keeps_the_type_and_the_lines(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"#define N (1 << 20) // big\nint M = N;", "8", "#define N 8 // big\nint M = N;"},
        {"#define N-5", "2", "#define N 2"},
        {"#define N 0.5f\n", "2", "#define N 2.0f\n"},
        {"#define N 1ull << 3\n", "5", "#define N 5ull\n"},
        {"const int N = 4, NN = 4;", "-1", "const int N = (-1), NN = 4;"},
        {"const int N = 4 *\n  4;\n", "3", "const int N = 3 \\\n;\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *changed = outline_change(cases[i][0], "N", cases[i][1]);
        assert_string_equal(changed, cases[i][2]);
        free(changed);
    }
}

static void kernels_are_found(void **state) {
    (void)state;
    text_list names = {0};
    outline_kernels("#define KERNEL __global__ void made()\n__global__ void a(int);\n"
                    "template <int T> static __global__ void __launch_bounds__(f(T)) b(int *x) {}\n"
                    "void __global__ a(int) {} __device__ int c(); // __global__ void d()",
                    &names);
    char *all = text_list_join(&names, " ");
    assert_string_equal(all, "a b");
    free(all);
    text_list_free(&names);
}

static answer_difference difference(const void *is, const void *should, size_t bytes) {
    static char words[ANSWER_TEXT];
    record_list lists[2] = {0};
    for (int i = 0; i < 2; i++) {
        record r = {0};
        record_set(&r, "number", "1");
        record_setf(&r, "bytes", "%zu", bytes);
        record_setf(&r, "hash", "%" PRIx64, answer_hash(i ? should : is, bytes));
        record_set(&r, "words", answer_words(i ? should : is, bytes, words));
        record_list_take(&lists[i], &r);
    }
    answer_difference d;
    assert_true(answers_compare(&lists[0], &lists[1], &d));
    record_list_free(&lists[0]);
    record_list_free(&lists[1]);
    return d;
}

static bool differs(answer_difference d) { return d.error > d.tolerance; }

static void rounding_is_no_difference(void **state) {
    (void)state;
    assert_false(differs(difference((float[]){1.1F, 300.01F}, (float[]){1.1F, 300}, 8)));
    assert_true(differs(difference((float[]){2.1F, 300}, (float[]){1.1F, 300}, 8)));
    assert_true(differs(difference((float[]){__builtin_nanf("")}, (float[]){1}, 4)));
    assert_true(differs(difference((int[]){100001}, (int[]){100000}, 4)));
    for (int i = 1; i < 2000; i++) {
        double x = 1000.0 / i;
        assert_false(differs(difference((double[]){x * (1 + 1e-13)}, &x, 8)));
        assert_true(differs(difference((double[]){x * 1.1}, &x, 8)));
    }
    enum { MANY = 100000 };
    float *a = allocate(2 * MANY, sizeof *a);
    a[3] = 1; // between two samples
    assert_true(differs(difference(a, a + MANY, MANY * sizeof *a)));
    free(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_are_found),
        cmocka_unit_test(a_change_keeps_the_type_and_the_lines),
        cmocka_unit_test(kernels_are_found),
        cmocka_unit_test(rounding_is_no_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
