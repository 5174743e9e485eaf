// zdot: the empty product, repeatable bits, and the limits of its launches.
#include "tests/support/lab.h"

#include "lab/base/text.h"
#include <math.h>

static void an_empty_product_is_zero(void **state) {
    const char *variants[] = {"atomic", "two-stage", "tuned"};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const record *row = lab_run(*state, JOB_MEASURE, "zdot variant=%s n=0", variants[i]);
        assert_row(row, "ok", "");
        assert_true(record_number(row, "result") == 0 && record_number(row, "result_imag") == 0);
    }
}

// Whichever block ends last, and however many threads make the inputs and run the emulator.
static void tuned_gives_the_same_bits_every_run(void **state) {
    const char *request = "zdot n=50021 threads=64 blocks=300 tile=2 cpu_threads=%d";
    record first = record_copy(lab_run(*state, JOB_MEASURE, request, 1));
    assert_row(&first, "ok", "");
    for (int threads = 2; threads < 10; threads++) {
        const record *row = lab_run(*state, JOB_CHECK, request, threads);
        assert_string_equal(record_get(row, "result"), record_get(&first, "result"));
        assert_string_equal(record_get(row, "result_imag"), record_get(&first, "result_imag"));
    }
    record_free(&first);
}

// More products than streams, than blocks, and than a grid's y dimension could number.
static void products_may_be_many(void **state) {
    assert_row(lab_run(*state, JOB_CHECK, "zdot variant=two-stage n=70 count=19"), "ok", "");
    assert_row(lab_run(*state, JOB_CHECK, "zdot n=2 count=65537 threads=32 blocks=5"), "ok", "");
}

static void the_defaults_are_recorded(void **state) {
    const record *row = lab_run(*state, JOB_CHECK, "zdot variant=two-stage n=10000");
    assert_string_equal(record_get(row, "pitch"), "10000");
    assert_string_equal(record_get(row, "threads"), "512");
    assert_true(fabs(record_number(row, "tolerance") / 0x1p-53 - 208) < 0.01);
}

static void what_cannot_fit_is_refused(void **state) {
    assert_row(lab_run(*state, JOB_CHECK, "zdot n=2^40 count=2^20"), "invalid", "");
    assert_row(lab_run(*state, JOB_CHECK, "zdot n=1 count=2 pitch=2^40"), "invalid", "memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_product_is_zero),
        cmocka_unit_test(tuned_gives_the_same_bits_every_run),
        cmocka_unit_test(products_may_be_many),
        cmocka_unit_test(the_defaults_are_recorded),
        cmocka_unit_test(what_cannot_fit_is_refused),
    };
    return run_on_devices(tests);
}
