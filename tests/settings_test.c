// Values, ranges and requests as people type them.
#include "kernels/experiments.h"
#include "lab/model/settings.h"
#include "tests/support/lab.h"
#include <stdlib.h>
#include <string.h>

static const wl_parameter count = {"n", "", WL_INTEGER, "auto", 1, 4096};
static const wl_parameter real = {"a", "", WL_REAL, "0", .step = 0.1};
static const wl_parameter mode = {"mode", "", WL_CHOICE, "off", .choices = "off,on,zero-copy"};
static const wl_parameter text = {"f", "", WL_TEXT, "x"};

typedef struct {
    const wl_parameter *parameter;
    const char *typed, *expected;
} example;

static void values_have_one_spelling(void **state) {
    (void)state;
    const example examples[] = {
        {&count, "4096", "4096"},
        {&count, " +007 ", "7"},
        {&count, "1e6", "1000000"},
        {&count, "2^20", "1048576"},
        {&count, "64k", "65536"},
        {&count, "1.5M", "1572864"},
        {&count, "AUTO", "auto"},
        {&count, "-2^3", "-8"},
        {&count, "9007199254740993", "9007199254740993"},
        {&count, "64, 128,256,", "64 128 256"},
        {&count, "32:128:32", "32 64 96 128"},
        {&count, "32:100:32", "32 64 96"},
        {&count, "1:3", "1 2 3"},
        {&count, "3:1:-1", "3 2 1"},
        {&count, "2^10:2^14:x4", "1024 4096 16384"},
        {&count, "1:1000:x10", "1 10 100 1000"},
        {&count, "auto,1:2", "auto 1 2"},
        {&real, "0.10", "0.1"},
        {&real, "-0", "0"},
        {&real, "2pi", "6.283185307179586"},
        {&real, "2^-2", "0.25"},
        {&real, "pi/2, -(1 + 2)/04", "1.5707963267948966 -0.75"},
        {&real, "0:1:1/2", "0 0.5 1"},
        {&real, "-0.3:0.3:0.1", "-0.3 -0.2 -0.1 0 0.1 0.2 0.3"},
        {&mode, "On", "on"},
        {&mode, "all", "off on zero-copy"},
        {&text, " pow(x,2):3 ", "pow(x,2):3"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        text_list values = {0};
        failure why = {0};
        values_parse(examples[i].parameter, examples[i].typed, &values, &why);
        assert_string_equal(why.text, "");
        char *all = text_list_join(&values, " ");
        assert_string_equal(all, examples[i].expected);
        free(all);
        text_list_free(&values);
    }
}

static void bad_values_name_their_cause(void **state) {
    (void)state;
    const example examples[] = {
        {&count, "", "needs a value"},
        {&count, "4/2", "not a number"},
        {&real, "1/0", "not a number"},
        {&real, "1/2pi", "not a number"},
        {&real, "1 < 1+1", "not a number"},
        {&count, "12x", "not a number"},
        {&count, "nan", "not a number"},
        {&count, "1.5", "whole number"},
        {&count, "2^64", "64 bits"},
        {&count, "2^", "not a number"},
        {&count, "1,000,000", "commas"},
        {&count, "1:9:0", "never leads"},
        {&count, "9:1", "never leads"},
        {&count, "1:9:x1", "never leads"},
        {&count, "0:9:x2", "above 0"},
        {&count, "1::2", "not a range"},
        {&count, "1:1e12", "at most 100000"},
        {&real, "auto", "not a number"},
        {&real, "1e999", "not a number"},
        {&mode, "zerocopy", "did you mean zero-copy"},
        {&mode, "purple", "choose from off, on"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        text_list values = {0};
        failure why = {0};
        assert_false(values_parse(examples[i].parameter, examples[i].typed, &values, &why));
        if (!strstr(why.text, examples[i].expected))
            fail_msg("'%s' gave: %s", examples[i].typed, why.text);
        text_list_free(&values);
    }
}

static void assert_step(const wl_parameter *p, const char *from, int direction, const char *to) {
    char *stepped = value_step(p, from, "96", direction);
    assert_string_equal(stepped, to);
    free(stepped);
}

static void arrows_step_within_limits(void **state) {
    (void)state;
    const wl_parameter tol = {"tol", "", WL_REAL, "", 1e-16, 1};
    char *first = value_step(&tol, "", "", -1);
    assert_string_equal(first, "1e-08");
    free(first);
    assert_step(&tol, "1e-08", -1, "1e-09");
    assert_step(&tol, "1e-15", -1, "1e-16");
    assert_step(&tol, "1", 1, "");
    assert_step(&count, "auto", 1, "192");
    assert_step(&count, "auto", -1, "48");
    assert_step(&count, "3000", 1, "4096");
    assert_step(&count, "1", -1, "auto");
    assert_step(&real, "0.2", 1, "0.3");
    assert_step(&mode, "off", -1, "zero-copy");
}

static char *respell(const catalogue *c, const char *typed) {
    record words = {0}, given = {0};
    assert_true(request_parse(typed, &words, NULL));
    const experiment_info *e = catalogue_experiment(c, record_get(&words, "experiment"), NULL);
    assert_true(settings_read(e, &words, &given, NULL));
    char *request = request_format(e, &given);
    record_free(&words);
    record_free(&given);
    return request;
}

static void one_run_has_one_request(void **state) {
    (void)state;
    registry r;
    assert_true(registry_open(&r, built_in_experiments(), NULL, NULL, NULL));
    const char *const same[][2] = {
        {"gemv", "gemv beta=1.0 rows=11948 variant=TUNED"},
        {"gemv variant=tree", "gemv variant=tree tile=8 blocks=3"},
        {"romberg variant=shuffle", "romberg variant=shuffle cpu_share=50"},
        {"jacobi file=\"it's a,b.mtx\"", "jacobi n=auto file=it\\'s\\ a,b.mtx"},
    };
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        char *first = respell(&r.catalogue, same[i][0]),
             *second = respell(&r.catalogue, same[i][1]);
        char *again = respell(&r.catalogue, first);
        assert_string_equal(first, second);
        assert_string_equal(first, again);
        free(first);
        free(second);
        free(again);
    }
    registry_close(&r);
}

static void a_command_from_a_file_stays_text(void **state) {
    (void)state;
    record row = {0};
    record_set(&row, "experiment", "--gemv;id");
    record_set(&row, "request", "gemv rows=$(id) a`b=c --load=x");
    char *command = row_command(&row);
    assert_string_equal(command, "warplab run 'gemv;id' rows='$(id)' 'a`b'=c");
    free(command);
    record_free(&row);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_have_one_spelling),
        cmocka_unit_test(bad_values_name_their_cause),
        cmocka_unit_test(arrows_step_within_limits),
        cmocka_unit_test(one_run_has_one_request),
        cmocka_unit_test(a_command_from_a_file_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
