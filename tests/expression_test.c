// The checker of romberg's `f`: what it accepts, how it respells it, and what it says of the rest.
#include "kernels/romberg/expression.h"
#include "lab/base/text.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void expect_refusal(const char *text, const char *words) {
    failure why = {0};
    char *spelled = expression_translate(text, &why);
    if (spelled || !strstr(why.text, words))
        fail_msg("%s gave '%s', without '%s'", text, spelled ? spelled : why.text, words);
    assert_int_equal(why.status, WL_BAD_INPUT);
    free(spelled);
}

static void every_value_becomes_a_double(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"exp(x)*sin(x)", "exp(x) * sin(x)"},
        {" \texp ( x )\r\n* sin(x) ", "exp(x) * sin(x)"},
        {"1/2", "1.0 / 2.0"},
        {"010+.5+2.+1e3+1E+22+0x1p-1", "10.0 + 0.5 + 2.0 + 1000.0 + 1e+22 + 0.5"},
        {"2*pi", "2.0 * 3.141592653589793"},
        {"x--1", "x - - 1.0"},
        {"++x", "+ + x"},
        {"abs(x)+ln(x)+max(x,0)", "fabs(x) + log(x) + fmax(x, 0.0)"},
        {"(x>0)/(x>1)", "((double)(x > 0.0)) / ((double)(x > 1.0))"},
        {"!x/!x", "(double)!x / (double)!x"},
        {"0<x&&x<=1?x:-x", "(double)(0.0 < x && x <= 1.0) ? x : - x"},
        {"sqrt(x!=0)", "sqrt((double)(x != 0.0))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        failure why = {0};
        char *spelled = expression_translate(cases[i][0], &why);
        assert_string_equal(spelled ? spelled : why.text, cases[i][1]);
        free(spelled);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"x^2", "pow"},
        {"x**2", "pow"},
        {"exp(x^2)", "character 6: C has no power operator"},
        {"x%2", "fmod"},
        {"2x", "2*x"},
        {"x(1+x)", "operator is missing"},
        {"1,5*x", "point"},
        {"1.5f", "suffix"},
        {"1.2.3", "not a number"},
        {".", "not a number"},
        {"1e999", "too large"},
        {"sqr(x)", "did you mean sqrt"},
        {"y", "y is not x"},
        {"nan", "nan is not"},
        {"sin x", "parentheses"},
        {"sin()", "1 argument, not 0"},
        {"pow(x)", "2 arguments, not 1"},
        {"sin(x", "at its end: a ) is missing"},
        {"x)", "closes nothing"},
        {"x+", "at its end: expected"},
        {"x?1", "the : "},
        {"0<x<1", "&&"},
        {"x=1", "right-hand side"},
        {"2*π", "ASCII"},
        {" ", "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i][0], cases[i][1]);
}

static void nothing_but_an_expression_passes(void **state) {
    (void)state;
    static const char *const cases[] = {"x;}",   "x\n#define x 1", "exit(1)", "x/*", "x//",
                                        "\"x\"", "x[0]",           "*x",      "&x",  "x\\",
                                        "x?\?/", "({x;})"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(cases[i], "f");
}

static void length_and_depth_have_limits(void **state) {
    (void)state;
    char text[EXPRESSION_LONGEST + 2] = {0};
    memset(text, '(', EXPRESSION_LONGEST);
    expect_refusal(text, "nested more than");
    memset(text, '-', EXPRESSION_LONGEST);
    text[EXPRESSION_LONGEST] = 'x';
    expect_refusal(text, "longer than");
    failure why = {0};
    char *spelled = expression_translate(text + 1, &why);
    assert_non_null(spelled);
    free(spelled);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_value_becomes_a_double),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(nothing_but_an_expression_passes),
        cmocka_unit_test(length_and_depth_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
