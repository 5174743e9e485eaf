// romberg against closed forms, which a fault shared by kernel and reference cannot pass.
#include "tests/support/lab.h"

#include "lab/base/text.h"
#include <math.h>

static const char *const variants[] = {"per-panel", "hybrid",       "shuffle",
                                       "weights",   "early-ticket", "tuned"};

static const record *run(lab *l, const char *variant, const char *settings) {
    return lab_run(l, JOB_CHECK, "romberg variant=%s %s", variant, settings);
}

static void expect(lab *l, const char *variant, const char *settings, double answer, double limit) {
    const record *row = run(l, variant, settings);
    assert_row(row, "ok", "");
    if (!(fabs(record_number(row, "result") - answer) <= limit * fabs(answer)))
        fail_msg("%s %s gave %s, not %.17g", variant, settings, record_get(row, "result"), answer);
}

static void the_default_meets_its_closed_form(void **state) {
    lab *l = *state;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        expect(l, variants[i], "", 2304618.1156867739, 1e-14);
        assert_true(record_number(&l->row, "truth_error") < 1e-14);
        assert_float_equal(record_number(&l->row, "tolerance") / 0x1p-53, 32 + 524288 / 4., 1);
    }
}

// On [0, 2], the trapezoid rule gives 32 for x^5, Simpson's rule 12 and Boole's rule 64/6.
static void each_level_gains_two_orders(void **state) {
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        expect(*state, variants[i], "f=pow(x,5) b=2 panels=1 levels=1", 32, 1e-15);
        expect(*state, variants[i], "f=pow(x,5) b=2 panels=1 levels=2", 12, 1e-15);
        expect(*state, variants[i], "f=pow(x,5) b=2 panels=1 levels=3", 64. / 6, 1e-15);
    }
}

// From 17 levels, 4^k does not fit in an int.
static void many_levels_do_not_overflow(void **state) {
    const lab *l = *state;
    const char *settings = l->emulated ? "f=1 panels=1 levels=19" : "f=1 panels=1 levels=25";
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        expect(*state, variants[i], settings, 15, 1e-12);
}

static void limits_may_be_reversed_or_equal(void **state) {
    expect(*state, "tuned", "a=15 b=0", -2304618.1156867739, 1e-14);
    expect(*state, "tuned", "a=3 b=3", 0, 0);
    expect(*state, "per-panel", "a=3 b=3", 0, 0);
}

static void the_cpu_may_take_no_panel_or_all(void **state) {
    expect(*state, "hybrid", "f=1 panels=5 levels=3 cpu_share=0", 15, 1e-15);
    expect(*state, "hybrid", "f=1 panels=5 levels=3 cpu_share=100", 15, 1e-15);
}

static void a_typed_f_means_what_it_says(void **state) {
    expect(*state, "tuned", "f=x<1/2?(x>0)/(1+(x>0)):1/2 a=0.25 b=1 levels=2", 0.375, 1e-15);
}

static void the_last_point_is_exactly_b(void **state) {
    assert_true(fma(93, 2.0 / 93, -1) > 1);
    expect(*state, "tuned", "f=sqrt(1-x*x) a=-1 b=1 panels=93 levels=7", M_PI / 2, 1e-5);
}

static void every_function_compiles_on_both_sides(void **state) {
    assert_row(run(*state, "tuned",
                   "a=0.1 b=0.9 panels=3 levels=3 f=sin(x)+cos(x)+tan(x)+asin(x)+acos(x)+atan(x)"
                   "+atan2(x,2)+sinh(x)+cosh(x)+tanh(x)+asinh(x)+acosh(1+x)+atanh(x)+exp(x)+exp2(x)"
                   "+expm1(x)+log(x)+log2(x)+log10(x)+log1p(x)+sqrt(x)+cbrt(x)+pow(x,e)+hypot(x,1)"
                   "+fma(x,x,pi)+erf(x)+erfc(x)+tgamma(x)+lgamma(x)+floor(x)+ceil(x)+round(x)"
                   "+trunc(x)+rint(x)+fmod(x,2)+remainder(x,2)+fabs(x)+fmin(x,1)+fmax(x,1)"
                   "+fdim(1,x)+copysign(1,x)"),
               "ok", "");
}

// Intervals of one step keep the errors of single values from averaging out.
static void lean_math_agrees_with_the_library_at_any_argument(void **state) {
    static const struct {
        const char *f;
        double reach; // beyond where the lean functions hand over
    } cases[] = {{"exp(x)", 704}, {"sin(x)", 1e10}, {"cos(x)", 1e10}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (int trial = 0; trial < 80; trial++) {
            double x = pow(cases[i].reach, 1 - trial / 60.) * (trial % 2 ? -1 : 1);
            if (trial % 10 == 9) // where a sine or cosine is nearly 0 or 1
                x = (trial + 1) / 10. * 37 * M_PI_2;
            const record *row =
                lab_run(*state, JOB_CHECK, "romberg f=%s a=%.17g b=%.17g panels=1 levels=1 tile=1",
                        cases[i].f, x, nextafter(x, INFINITY));
            assert_row(row, "ok", "");
            assert_true(record_number(row, "error") < 6 * 0x1p-53);
        }
}

static void cancellation_widens_the_tolerance(void **state) {
    const record *row = run(*state, "tuned", "f=1-cos(x) b=1e-4 panels=1 levels=5");
    assert_row(row, "ok", "");
    assert_true(record_number(row, "tolerance") > 1e-9 && record_number(row, "tolerance") < 1e-6);
}

static void a_useless_answer_has_a_warning(void **state) {
    static const char *const cases[][2] = {
        {"f=1/x a=-1 b=1 panels=7 levels=1", "not converged"}, // the two sides cancel on the grid
        {"f=1/x a=-1 b=2.1 levels=9", "not converged"},
        {"f=1/(1e-10+x*x) a=-0.7 b=1 levels=9", "not converged"},
        {"f=cos(x) b=100.53096491487338 panels=2 levels=4", "off the grid"},
        {"f=sqrt(cos(x)) b=12.566370614359172 panels=2 levels=1", "not finite at x = 1.57"},
        {"f=exp(-x*x) a=-1e9 b=3.3e9 panels=3", "f was 0 at every point"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) // the second run finds the problem made
        assert_row(run(*state, "weights", cases[i / 2][0]), "ok", cases[i / 2][1]);
}

// Between the two bounds, either is fair.
static void the_estimate_and_the_warning_follow_the_true_error(void **state) {
    static const char *const integrands[] = {"exp(x)*sin(x)", "sin(x)", "sqrt(x)", "exp(-x*x)",
                                             "1/x"};
    int warned = 0, quiet = 0;
    for (uint64_t i = 0; i < 20 * COUNT_OF(integrands); i++) {
        double a = (double)(1 + wl_random(1, i) % 1000) / 1000;
        const record *row =
            lab_run(*state, JOB_CHECK, "romberg variant=weights f=%s a=%g b=%g panels=%d levels=%d",
                    integrands[i / 20], a, a + (double)(1 + wl_random(2, i) % 300) / 10,
                    1 + (int)(wl_random(3, i) % 40), 1 + (int)(wl_random(4, i) % 12));
        assert_row(row, "ok", "");
        double truth = record_number(row, "truth_error"), said = record_number(row, "method_error");
        bool warns = record_has(row, "message");
        if ((truth > 2e-6 && !warns) || (truth < 5e-7 && warns) ||
            (truth < 0.1 && !(fabs(said - truth) < 0.2 * truth + 1e-12)))
            fail_msg("%s: off by %g, estimated %g", record_get(row, "request"), truth, said);
        ++*(warns ? &warned : &quiet);
    }
    assert_true(warned > 10 && quiet > 10);
}

static void a_good_answer_has_no_warning(void **state) {
    static const char *const cases[] = {
        "",
        "a=3 b=3",
        "f=sin(x) a=-2 b=2 panels=1 levels=1",   // it cancels to nothing
        "f=sin(x) b=1e5",                        // too many waves for the first look
        "f=exp(-x*x) a=-9000 b=17000 levels=14", // a peak that only the grid resolves
        "f=sqrt(x) b=1",
        "f=1-cos(x) b=1e-7 panels=1 levels=5", // all rounding
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const record *row = run(*state, "weights", cases[i]);
        assert_row(row, "ok", "");
        assert_string_equal(record_get(row, "message"), "");
    }
}

static void impossible_problems_are_named(void **state) {
    static const char *const cases[][2] = {
        {"f=x^2", "pow"},
        {"f=1/x", "not finite at x = 0"},
        {"f=sqrt(1-x) b=2 panels=4 levels=1", "not finite at x = 1.5"},
        {"f=1 a=-1e308 b=1e308", "too large"},
        {"b=709", "not finite in double"},
        {"panels=2^20 levels=30", "2^36"},
        {"threads=48", "multiple of 32"},
        {"tile=65", "64"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_row(run(*state, "tuned", cases[i][0]), "invalid", cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_meets_its_closed_form),
        cmocka_unit_test(each_level_gains_two_orders),
        cmocka_unit_test(many_levels_do_not_overflow),
        cmocka_unit_test(limits_may_be_reversed_or_equal),
        cmocka_unit_test(the_cpu_may_take_no_panel_or_all),
        cmocka_unit_test(a_typed_f_means_what_it_says),
        cmocka_unit_test(the_last_point_is_exactly_b),
        cmocka_unit_test(every_function_compiles_on_both_sides),
        cmocka_unit_test(lean_math_agrees_with_the_library_at_any_argument),
        cmocka_unit_test(cancellation_widens_the_tolerance),
        cmocka_unit_test(a_useless_answer_has_a_warning),
        cmocka_unit_test(the_estimate_and_the_warning_follow_the_true_error),
        cmocka_unit_test(a_good_answer_has_no_warning),
        cmocka_unit_test(impossible_problems_are_named),
    };
    return run_on_devices(tests);
}
