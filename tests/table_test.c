// The table of runs, the result pane and comparisons.
#include "tests/support/rows.h"
#include "views/comparison.h"
#include "views/result.h"
#include "views/table.h"

#include <limits.h>
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static char screen[1 << 16];

static const char *shown(canvas *c) {
    char *text = canvas_string(c);
    snprintf(screen, sizeof screen, "%s", text);
    free(text);
    canvas_free(c);
    return screen;
}

static const char *table_text(table *t, int width, int height) {
    canvas c = canvas_new(width, height, true);
    table_draw(t, &c, true);
    return shown(&c);
}

static const char *result_text(result_view v, int width, int height) {
    canvas c = canvas_new(width, height, true);
    assert_in_range(result_draw(&v, &c), 0, height);
    return shown(&c);
}

static void only_ok_rows_of_one_problem_and_device_rank(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "gemv variant=texture", "time_us=4");
    add_made_row(&rows, "gemv threads=64", "time_us=3");
    add_made_row(&rows, "gemv threads=128", "time_us=1 status=wrong");
    add_made_row(&rows, "gemv threads=256", "time_us=nan");
    add_made_row(&rows, "gemv rows=10", "time_us=0.1");
    add_made_row(&rows, "gemv cache=cold", "time_us=0.2");
    add_estimated_row(&rows, 0.3, "gemv", "");
    add_made_row(&rows, "gemv", "time_us=0.4 recorded=gemv-ladder");
    table *t = table_new(&rows, built_in_catalogue());
    for (size_t i = 0; i < rows.count; i++)
        assert_string_equal(table_mark(t, i), i == 0 ? "base" : i == 1 ? "best" : "");
    assert_has(table_text(t, 78, 10), "estimated");
    assert_has(screen, "recorded");

    add_made_row(&rows, "gemv memory=pinned", "time_us=2");
    table_pin(t, 1);
    assert_string_equal(table_mark(t, 8), "best");
    assert_string_equal(table_mark(t, 1), "base");
    assert_string_equal(table_mark(t, 0), "");
    for (int descending = 0; descending < 2; descending++) {
        table_sort(t, "time_us", descending);
        assert_int_equal(table_row_at(t, 0), descending ? 0 : 4);
        assert_int_equal(table_row_at(t, 7), 2);
    }
    table_free(t);
    record_list_free(&rows);
}

static void columns_are_those_that_vary_and_fit(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "gemv threads=512 rows=100", "time_us=2.66 speedup=23 gb_per_s=1812");
    add_made_row(&rows, "gemv threads=512 rows=2000", "time_us=142 speedup=0.4 gb_per_s=3");
    table *t = table_new(&rows, NULL);
    assert_has(table_text(t, 140, 4), "GB/s");
    assert_lacks(screen, "cols");
    assert_string_equal(table_text(t, 48, 4), " # variant rows    time vs CPU   error status\n"
                                              " 2 tuned   2000  142 µs  0.40× 5.3e-08 ok\n"
                                              " 1 tuned    100 2.66 µs    23× 5.3e-08 ok\n");
    assert_int_equal(table_click(t, 3, 2), 0);
    assert_int_equal(table_selected(t), 0);
    assert_int_equal(table_click(t, 3, 3), NO_ROW);
    table_click(t, 12, 0);
    assert_has(table_text(t, 48, 4), "rows↑");
    assert_int_equal(table_row_at(t, 0), 0);
    table_free(t);
    record_list_free(&rows);
}

static void a_growing_table_stays_sorted_and_scrolls(void **state) {
    (void)state;
    record_list rows = {0};
    table *t = table_new(&rows, NULL);
    assert_int_equal(table_selected(t), NO_ROW);
    table_sort(t, "time_us", false);
    for (int i = 0; i < 500; i++) {
        add_timed_row(&rows, i * 37 % 500 + 1, "zdot n=%d", i);
        if (i < 50 || i % 100 == 0)
            table_move(t, 1);
    }
    for (size_t place = 0; place < 500; place++)
        assert_int_equal(row_time(&rows.items[table_row_at(t, place)]), place + 1);
    table_move(t, LONG_MAX);
    assert_has(table_text(t, 80, 5), "500 µs");
    table_move(t, LONG_MIN);
    assert_has(table_text(t, 80, 5), "1.00 µs");
    table_free(t);
    record_list_free(&rows);
}

static void the_result_is_complete_in_50_by_6(void **state) {
    (void)state;
    record base = made_row("gemv variant=texture", "time_us=3.92");
    record row = made_row("gemv cpu_threads=16",
                          "time_us=2.66 noise_pct=1 cpu_us=61 gb_per_s=1812 copy_in_us=310 "
                          "copy_out_us=6 total_us=322 registers=32 diagnosis='32 SMs are idle.'");
    assert_string_equal(result_text((result_view){&row, &base}, 50, 6),
                        "2.66 µs ±1.0%  ok  error 5.3e-08 (limit 1e-05)\n"
                        "this run ███▎                2.66 µs     1812 GB/s\n"
                        "baseline ████▊               3.92 µs   1.5× slower\n"
                        "CPU ×16  ██████████████ ⋯ █▶ 61.0 µs    23× slower\n"
                        "copy in 310 µs  copy out 6.00 µs  in all 322 µs\n"
                        "32 SMs are idle.\n");
    assert_has(result_text((result_view){&row, &base}, 90, 20), "registers");
    record_free(&row);
    record_free(&base);
}

static void every_size_is_safe(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "jacobi file=行列.mtx", "cpu_us=1e300 time_us=1e-300 diagnosis='a b'");
    add_made_row(&rows, "jacobi", "status=compile-error time_us= message='line 1\nline 2'");
    add_made_row(&rows, "jacobi", "backend=emulated error=nan cpu_us=inf");
    table *t = table_new(&rows, built_in_catalogue());
    for (int width = 0; width <= 300; width += 1 + width / 8) {
        for (int height = 0; height <= 100; height += 1 + height / 3) {
            table_text(t, width, height);
            table_click(t, width / 2, height % 3);
            for (size_t i = 0; i < rows.count; i++)
                result_text((result_view){&rows.items[i], rows.items, rows.items}, width, height);
        }
    }
    assert_has(table_text(t, 200, 9), "行列.mtx");
    table_free(t);
    record_list_free(&rows);
}

static void comparisons_allow_for_noise(void **state) {
    (void)state;
    const struct {
        const char *old, *new;
        verdict expected;
    } cases[] = {
        {"time_us=10", "time_us=9", VERDICT_FASTER},
        {"time_us=10", "time_us=10.4 device=other", VERDICT_SLOWER},
        {"time_us=10", "time_us=10.2", VERDICT_NOISE},
        {"time_us=10 noise_pct=6", "time_us=11 noise_pct=5", VERDICT_NOISE},
        {"", "status=wrong time_us=1", VERDICT_BROKEN},
        {"status=fault", "", VERDICT_MENDED},
        {"backend=emulated time_us=900", "", VERDICT_UNLIKE},
        {"pitch=5", "pitch=6", VERDICT_UNLIKE},
    };
    record_list old = {0}, new = {0};
    add_made_row(&old, "zdot n=0", "time_us=1"); // an earlier try, which does not count
    add_made_row(&old, "zdot n=99", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char settings[32];
        snprintf(settings, sizeof settings, "zdot n=%zu", i);
        add_made_row(&old, settings, cases[i].old);
        add_made_row(&new, settings, cases[i].new);
    }
    comparison c = comparison_make(&old, &new, built_in_catalogue(), 3);
    assert_int_equal(c.count, COUNT_OF(cases) + 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(c.pairs[i].verdict, cases[i].expected);
    assert_int_equal(c.pairs[c.count - 1].verdict, VERDICT_ONLY_OLD);
    assert_float_equal(c.pairs[0].change_pct, -10, 1e-4);
    comparison_free(&c);
    record_list_free(&old);
    record_list_free(&new);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_ok_rows_of_one_problem_and_device_rank),
        cmocka_unit_test(columns_are_those_that_vary_and_fit),
        cmocka_unit_test(a_growing_table_stays_sorted_and_scrolls),
        cmocka_unit_test(the_result_is_complete_in_50_by_6),
        cmocka_unit_test(every_size_is_safe),
        cmocka_unit_test(comparisons_allow_for_noise),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
