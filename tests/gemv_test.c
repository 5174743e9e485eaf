// gemv: exact sums at every alignment and launch, the tolerance, and sizes past 32 bits.
#include "tests/support/lab.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

static void assert_exact(const record *row) {
    assert_row(row, "ok", "");
    if (!record_is(row, "error_max_abs", "0"))
        fail_msg("%s is off by %s", record_get(row, "request"), record_get(row, "error_max_abs"));
}

// Columns start at each distance from a 16-byte boundary, and have no float4, one, or many.
// WARPLAB_PORTABLE keeps `tuned` to tuned.cu, which a fork runs on short columns too.
static void wide_loads_lose_no_row(void **state) {
    const char *variants[] = {"wide", "tuned"};
    const int lengths[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1021, 1022, 1023, 1024};
    setenv("WARPLAB_PORTABLE", "1", 1);
    for (size_t v = 0; v < COUNT_OF(variants); v++)
        for (size_t i = 0; i < COUNT_OF(lengths); i++)
            assert_exact(lab_run(*state, JOB_CHECK,
                                 "gemv variant=%s rows=%d cols=7 values=integers threads=32 tile=3 "
                                 "blocks=%d",
                                 variants[v], lengths[i], lengths[i] > 1000 ? 25 : 2));
    unsetenv("WARPLAB_PORTABLE");
}

static void tuned_gives_short_columns_to_teams_unless_it_must_keep_its_source(void **state) {
    const char *request = "gemv rows=20 cols=70 values=integers";
    const record *row = lab_run(*state, JOB_CHECK, "%s", request);
    assert_exact(row);
    assert_string_equal(record_get(row, "source"), "gemv/teams.cu");
    setenv("WARPLAB_PORTABLE", "1", 1);
    row = lab_run(*state, JOB_CHECK, "%s", request);
    unsetenv("WARPLAB_PORTABLE");
    assert_exact(row);
    assert_string_equal(record_get(row, "source"), "gemv/tuned.cu");
}

// Over 256 parts a column are collected in several batches; JOB_MEASURE checks a later solve too.
static void many_parts_are_all_collected(void **state) {
    assert_exact(lab_run(*state, JOB_MEASURE,
                         "gemv rows=40001 cols=2 values=integers threads=32 tile=1 blocks=601"));
}

// A part that is zero must not pass for one that has yet to arrive.
static void parts_may_be_zero(void **state) {
    const record *row =
        lab_run(*state, JOB_MEASURE, "gemv rows=40001 cols=2 alpha=0 beta=0 threads=32 blocks=8");
    assert_exact(row);
    assert_true(record_number(row, "result") == 0);
}

static void the_tolerance_is_zero_only_for_exact_sums(void **state) {
    const char *request = "gemv variant=tree rows=400 cols=2 %s";
    double usual = 0x1p-24 * (8 + 2 * 20) + pow(0x1p-24 * 400, 2) / 8;
    const char *rounded[] = {"", "values=integers alpha=0.1", "values=integers alpha=1e6"};
    for (size_t i = 0; i < COUNT_OF(rounded); i++) {
        const record *row = lab_run(*state, JOB_CHECK, request, rounded[i]);
        assert_row(row, "ok", "");
        assert_true(fabs(record_number(row, "tolerance") / usual - 1) < 1e-5);
    }
    const record *row = lab_run(*state, JOB_CHECK, request, "values=integers alpha=-3 beta=2");
    assert_string_equal(record_get(row, "tolerance"), "0");
}

// The serial sum is the least accurate, and stays within the tolerance from 1 row to millions.
static void right_sums_pass_at_tiny_and_huge_sizes(void **state) {
    for (long rows = 1; rows <= 1 << 22; rows *= 2048)
        assert_row(lab_run(*state, JOB_CHECK, "gemv variant=thread-column rows=%ld cols=1", rows),
                   "ok", "");
}

static void timing_leaves_an_in_place_result_alone(void **state) {
    const char *request = "gemv rows=9001 cols=3 beta=1";
    record once = record_copy(lab_run(*state, JOB_CHECK, "%s", request));
    const record *often = lab_run(*state, JOB_MEASURE, "%s", request);
    assert_row(often, "ok", "");
    assert_string_equal(record_get(often, "result"), record_get(&once, "result"));
    assert_string_equal(record_get(often, "error"), record_get(&once, "error"));
    record_free(&once);
}

static void impossible_settings_name_their_rule(void **state) {
    assert_row(lab_run(*state, JOB_CHECK, "gemv rows=500 threads=48"), "invalid", "multiple of 32");
    assert_row(lab_run(*state, JOB_CHECK, "gemv rows=500 tile=33"), "invalid", "at most 32");
    assert_row(lab_run(*state, JOB_CHECK, "gemv rows=auto"), "invalid", "file");
}

static void sizes_past_32_bits_are_right_or_refused(void **state) {
    lab *l = *state;
    assert_row(lab_run(l, JOB_CHECK, "gemv rows=2^40 cols=2^30"), "invalid", "");
    assert_row(lab_run(l, JOB_CHECK, "gemv rows=2^32 cols=2^10"), "invalid", "memory");
    if (l->emulated)
        return;
    const char *sizes[] = {"rows=65539 cols=32771", "rows=1073741827 cols=2"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const record *row = lab_run(l, JOB_CHECK, "gemv %s values=integers", sizes[i]);
        if (record_is(row, "status", "invalid"))
            assert_row(row, "invalid", "memory");
        else
            assert_exact(row);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_loads_lose_no_row),
        cmocka_unit_test(tuned_gives_short_columns_to_teams_unless_it_must_keep_its_source),
        cmocka_unit_test(many_parts_are_all_collected),
        cmocka_unit_test(parts_may_be_zero),
        cmocka_unit_test(the_tolerance_is_zero_only_for_exact_sums),
        cmocka_unit_test(right_sums_pass_at_tiny_and_huge_sizes),
        cmocka_unit_test(timing_leaves_an_in_place_result_alone),
        cmocka_unit_test(impossible_settings_name_their_rule),
        cmocka_unit_test(sizes_past_32_bits_are_right_or_refused),
    };
    return run_on_devices(tests);
}
