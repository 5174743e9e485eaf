// What a traced build says of a file that has not run: unset locals, and code that a GPU may not
// share.
#include "lab/emulator/emulator.h"
#include "lab/emulator/module.h"
#include "tests/support/rig.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// Each is the body of a kernel, on a line of its own, and what is said of that line.
static const char *const cases[][2] = {
    {"float a; x[0] = twice(a);", "uninitialised: the local variable a is used"},
    {"float b; atomicAdd(x, b);", "uninitialised: the local variable b is used"},
    {"float c; for (int i = 0; i < n; i++) c += x[i]; *x = c;", "variable c is used"},
    {"float s = 0, d[4]; for (int j = 0; j < 4; j++) { d[j] += x[j]; } *x = d[n] + s;",
     "d is used"},
    {"float2 e; while (n--) if (x[n] > 0) e.x -= x[n]; *x = e.x;", "variable e is used"},
    {"real f; for (int i = 0; i < n; i++) f = fmaxf(f, x[i]); *x = f;", "variable f is used"},
    {"float g; if (n > 3) g = x[0]; __syncthreads(); x[1] = g;",
     "warning: uninitialised: the local variable g may be"},
    {"float h; for (int i = 0; i < n; i++) if (i) h += x[i]; else h = *x; *x = h;", NULL},
    {"float k[4]; clear(k); for (int j = 0; j < 4; j++) k[j] += x[j]; *x = k[n];", NULL},
    {"float hidden; CLEAR; hidden += x[1]; *x = hidden;", NULL},
    {"Sum m; for (int i = 0; i < n; i++) m.value += x[i]; *x = m.value;", NULL},
    {"float2 p; p.y = 1; p.x = p.y; p.x += 1; *x = p.x;", NULL},
    {"float q; { float q = 0; q += *x; x[1] = q; } q = 1; *x = q;", NULL},
    {"struct A { float r; void add() { r += 1; } } a = {*x}; a.add(); *x = a.r;", NULL},
    {"float t; if (threadIdx.x == 0) t = *x; x[1] = __shfl_sync(~0u, t, 0);", NULL},
    {"float u; /* WARPLAB_EMULATED */ sincosf(*x, &u, x); u += 1; *x = u;", NULL},
    {"int y; y = min(threadIdx.y, n); x[y] = 0;", NULL},
    {"int z; dim3 d, *p = &d; z = p->z + n; x[z] = 0;", NULL},
    {"float v, w; v = 1, w = v; *x = w;", NULL},
    {"float whole; whole = modff(*x, &whole); *x = whole;", NULL},
    {"size_t bin = *x * n; x[bin] = 0;", "becomes unsigned without a cast"},
    {"\n#ifdef WARPLAB_EMULATED\n#endif\n", NULL},
};
enum { FIRST_LINE = 6 };

static char *file_text(void) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("#define CLEAR hidden = 0\n"
          "typedef float real;\n"
          "struct Sum { float value; __device__ Sum() : value(0) {} };\n"
          "__device__ float twice(float v) { return v + v; }\n"
          "__device__ void clear(float *v) { v[0] = v[1] = v[2] = v[3] = 0; }\n",
          out);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fprintf(out, "__global__ void k%zu(float *x, int n) { %s }\n", i, cases[i][0]);
    fclose(out);
    return text;
}

static void assert_line(const finding_list *findings, int line, const char *words) {
    bool said = !words;
    FOR_FINDINGS(f, findings) {
        char *message = fault_message("", f);
        if (f->line == line && is_fault(f) && (!words || text_starts(words, "warning")))
            fail_msg("a right kernel fails: %s", message);
        said |= f->line == line && words && strstr(message, words);
        free(message);
    }
    if (!said)
        fail_msg("line %d lacks \"%s\"", line, words);
}

static void the_same_is_found_by_a_build_and_from_the_cache(void **state) {
    (void)state;
    char *text = file_text();
    rig r = {tracer_open(true)};
    for (int round = 0; round < 2; round++) {
        if (!rig_compile(&r, text, "k0"))
            fail_msg("%s", r.why.text);
        finding_list findings = {0};
        host_module_findings((host_module *)r.module, &findings);
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            assert_line(&findings, FIRST_LINE + (int)i, cases[i][1]);
        assert_line(&findings, FIRST_LINE + COUNT_OF(cases), "tests WARPLAB_EMULATED");
        findings_free(&findings);
    }
    rig_close(&r);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_is_found_by_a_build_and_from_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
