// Estimates in the result pane, tables, plots, comparisons and the tuner: shown, marked, and never
// mixed with measured times. The emulator's own time, 777 ms in these rows, is shown nowhere.
#include "lab/series/series.h"
#include "tests/support/rows.h"
#include "views/comparison.h"
#include "views/format.h"
#include "views/plot/model.h"
#include "views/result.h"
#include "views/table.h"

#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OLD_EMULATED "backend=emulated device=emulator time_us=777000"
#define FIGURES                                                                                    \
    "cpu_us=387 estimated_gb_per_s=1149 estimated_gflop_per_s=569 peak_gb_per_s=3000 "             \
    "peak_gflop_per_s=60000 copy_in_us=777 estimated_copy_in_us=416 estimated_copy_out_us=10.5 "   \
    "estimated_total_us=437 registers=32 sectors=300000 diagnosis='Latency is the limit.'"

static char screen[1 << 16];

static const char *shown(canvas *c) {
    char *text = canvas_string(c);
    COPY_TEXT(screen, text);
    free(text);
    canvas_free(c);
    assert_lacks(screen, "777");
    return screen;
}

static const char *result_text(result_view v, int width, int height) {
    canvas c = canvas_new(width, height, true);
    assert_in_range(result_draw(&v, &c), 0, height);
    return shown(&c);
}

static const char *plot_text(const record_list *rows, plot_choice choice) {
    plot *p = plot_build(rows->items, rows->count, built_in_catalogue(), &choice);
    canvas c = canvas_new(100, 24, true);
    plot_draw(p, &c, true);
    plot_free(p);
    return shown(&c);
}

static void an_estimate_has_two_digits_and_a_mark(void **state) {
    (void)state;
    const struct {
        double us;
        const char *text;
    } cases[] = {{4.249, "≈ 4.2 µs"}, {9.96, "≈ 10 µs"},    {437, "≈ 440 µs"},  {996, "≈ 1.0 ms"},
                 {0.853, "≈ 850 ns"}, {0.9996, "≈ 1.0 µs"}, {1.26e7, "≈ 13 s"}, {NAN, "-"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(format_estimate("time_us", cases[i].us).text, cases[i].text);
    assert_string_equal(format_estimate("gb_per_s", 1149).text, "≈ 1100 GB/s");
    assert_string_equal(format_estimate("gb_per_s", 4.26).text, "≈ 4.3 GB/s");
    assert_string_equal(format_estimate("instructions", 8.64e7).text, "≈ 86e6");
    assert_string_equal(format_estimate_against(3, 2).text, "≈ 1.5× slower");
    assert_string_equal(format_column("sectors", 19970962).text, "20.0e6");
    assert_string_equal(format_column("sectors", 999999).text, "999999");
    assert_string_equal(format_estimate_against(2, 2.04).text, "about the same");
    canvas c = canvas_new(10, 1, false);
    canvas_text(&c, 0, 0, ROLE_PLAIN, format_estimate("time_us", 4.2).text);
    assert_string_equal(shown(&c), "~ 4.2 us\n");
    c = canvas_new(10, 2, true);
    canvas_wrap(&c, 0, ROLE_PLAIN, "it has ≈ 3.9 waves");
    assert_has(shown(&c), "it has\n≈ 3.9");
}

static void a_rows_time_follows_its_origin(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "gemv", "time_us=2.5 estimated_us=9 estimated_for=H100");
    add_made_row(&rows, "gemv", "time_us=2.5 recorded=gemv-ladder");
    add_estimated_row(&rows, 4.25, "gemv", "");
    add_made_row(&rows, "gemv", OLD_EMULATED);
    const char *const texts[] = {"2.50 µs", "2.50 µs", "≈ 4.2 µs", "-"};
    for (time_origin origin = 0; origin <= TIME_EMULATED; origin++) {
        const record *row = &rows.items[origin];
        row_facts facts = row_study(row, NULL);
        assert_int_equal(row_time_origin(row), origin);
        assert_int_equal(facts.origin, origin);
        assert_string_equal(format_row_time(row).text, texts[origin]);
        assert_true(origin == TIME_EMULATED ? isnan(row_time(row)) && isnan(facts.time)
                                            : row_time(row) == facts.time);
    }
    record_list_free(&rows);
}

static void an_experiments_own_names_stay_its_own(void **state) {
    (void)state;
    record row = {0};
    const char *const fields[][2] = {
        {"experiment", "mine"},  {"estimated_us", "5"},     {"status", "ok"},
        {"time_us", "777000"},   {"instructions", "12345"}, {"step_us", "777"},
        {"backend", "emulated"}, {"format", "1"},           {"estimated_for", "H100"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        record_set(&row, fields[i][0], fields[i][1]);
    assert_int_equal(row_time_origin(&row), TIME_EMULATED);
    assert_int_equal(row_study(&row, NULL).origin, TIME_EMULATED);
    assert_string_equal(format_row_figure(&row, "instructions").text, "12345");
    assert_has(result_text((result_view){&row}, 80, 20), "12345");
    record_free(&row);
}

static void estimates_rank_only_with_those_for_the_same_card(void **state) {
    (void)state;
    record_list rows = {0};
    add_estimated_row(&rows, 15, "gemv threads=32", "time_us=1");
    add_estimated_row(&rows, 4, "gemv threads=256", "device='another laptop' " FIGURES);
    add_made_row(&rows, "gemv memory=managed", OLD_EMULATED);
    table *t = table_new(&rows, built_in_catalogue());
    char *caption = table_caption(t);
    assert_has(caption, ", estimated for H100");
    free(caption);
    add_estimated_row(&rows, 1, "gemv", "estimated_for=T4");
    add_made_row(&rows, "gemv", "time_us=2 device=H100");
    for (size_t i = 0; i < rows.count; i++)
        assert_string_equal(table_mark(t, i), i == 1 ? "best" : "");
    table_sort(t, "time_us", false);
    const size_t order[] = {4, 3, 1, 0, 2};
    for (size_t i = 0; i < rows.count; i++)
        assert_int_equal(table_row_at(t, i), order[i]);
    canvas c = canvas_new(200, 8, true);
    table_draw(t, &c, false);
    assert_has(shown(&c), "estimated for T4");
    assert_has(screen, "≈ 4.0 µs");
    assert_has(screen, "≈ 97×");
    assert_has(screen, "≈ 1100");
    assert_lacks(screen, "…");
    table_free(t);
    record_list_free(&rows);
}

static void the_result_says_why_in_the_smallest_console(void **state) {
    (void)state;
    record row = estimated_row(4.24, "gemv cpu_threads=2", FIGURES);
    record base = estimated_row(6.4, "gemv variant=texture", "");
    record card = made_row("gemv", "time_us=3.9 recorded=gemv-ladder");
    result_view v = {&row, &base, &card};
    assert_string_equal(result_text(v, 49, 12),
                        "≈ 4.2 µs, estimated for H100  ok  error 5.3e-08\n"
                        "this run ██▌             ≈ 4.2 µs     ≈ 1100 GB/s\n"
                        "recorded ██▎              3.90 µs         on H100\n"
                        "baseline ███▊            ≈ 6.4 µs   ≈ 1.5× slower\n"
                        "CPU ×2   ██████████ ⋯ █▶   387 µs    ≈ 91× slower\n"
                        "copy in ≈ 420 µs  out ≈ 10 µs  in all ≈ 440 µs\n"
                        "\n"
                        "Limits, of which the longest is ≈ 3.0 µs\n"
                        "memory ███████         arithmetic █▍\n"
                        "L2     ███▌            latency    ██████████████\n"
                        "shared                 launch     █████▋\n"
                        "Latency is the limit.\n");
    assert_has(result_text(v, 80, 30), "latency");
    assert_has(screen, "≈ 750 ns");
    assert_has(screen, "≈ 32");
    for (int height = 0; height < 30; height++)
        for (int width = 0; width < 100; width += 7)
            result_text(v, width, height);
    record_set(&row, "status", "");
    v.provisional = true;
    assert_has(result_text(v, 49, 12), "checking…");
    assert_has(screen, "arithmetic");
    record_free(&row);
    record_free(&base);
    record_free(&card);
}

static void a_measured_time_is_explained_by_the_same_bars(void **state) {
    (void)state;
    record row = estimated_row(9, "gemv", "backend=cuda time_us=2.66 noise_pct=1");
    assert_has(result_text((result_view){&row}, 80, 24), "2.66 µs ±1.0%");
    assert_has(screen, "≈ 3.0 µs");
    assert_lacks(screen, "9.0 µs");
    record_free(&row);
}

static void with_no_estimate_the_reason_or_a_recording_is_shown(void **state) {
    (void)state;
    record row = made_row("gemv", OLD_EMULATED " cpu_us=100 estimate_note='pages migrate'");
    record card = made_row("gemv", "time_us=2.5 recorded=gemv-ladder");
    assert_has(result_text((result_view){&row, &card}, 50, 6), "no estimate  ok");
    assert_has(screen, "Pages migrate.");
    assert_lacks(screen, "slower");
    for (int height = 6; height < 20; height++) {
        assert_has(result_text((result_view){&row, .recorded = &card}, 50, height),
                   "Recorded on NVIDIA H100");
        assert_has(screen, "2.50 µs");
    }
    record_free(&row);
    record_free(&card);
}

static void every_plot_shows_the_estimate_and_marks_it(void **state) {
    (void)state;
    record_list rows = {0};
    add_estimated_row(&rows, 8, "gemv variant=texture threads=64", FIGURES);
    add_estimated_row(&rows, 6, "gemv variant=texture threads=128", FIGURES);
    add_estimated_row(&rows, 5, "gemv variant=tree threads=64", FIGURES);
    add_estimated_row(&rows, 3, "gemv variant=tree threads=128",
                      FIGURES " timeline='cpu:refill:0:777 stream0:kernel:777:777000'");
    const struct {
        plot_choice choice;
        const char *part;
    } cases[] = {{{PLOT_LINES}, "threads=128: ≈ 3.0 µs"},
                 {{PLOT_HEAT}, "≈ 8.0 µs"},
                 {{PLOT_LADDER}, "≈ 2.0× faster"},
                 {{PLOT_ROOFLINE}, "≈ 570 GFLOP/s"},
                 {{PLOT_LINES, "sectors"}, ": 300000"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_has(plot_text(&rows, cases[i].choice), cases[i].part);
        assert_has(screen, "estimated for H100");
    }
    assert_has(plot_text(&rows, (plot_choice){PLOT_TIMELINE}), "emulated: order only");
    assert_has(screen, "refill on cpu: step 1 of 2");
    assert_lacks(screen, "µs");
    add_made_row(&rows, "gemv memory=managed", OLD_EMULATED " estimate_note='Pages migrate'");
    assert_has(plot_text(&rows, (plot_choice){PLOT_LINES}), "1 run has no estimate");
    assert_has(plot_text(&(record_list){rows.items + 4, 1}, (plot_choice){0}), "Pages migrate");
    record_list_free(&rows);
}

static void estimates_are_compared_only_with_their_like(void **state) {
    (void)state;
    const struct {
        const char *new;
        verdict verdict;
    } cases[] = {{"estimated_us=5 time_us=9e9", VERDICT_FASTER},
                 {"estimated_us=11 device=other", VERDICT_SLOWER},
                 {"time_us=1", VERDICT_NOISE},
                 {"estimated_for=T4", VERDICT_UNLIKE},
                 {"estimated_us=''", VERDICT_UNLIKE},
                 {"backend=cuda", VERDICT_UNLIKE},
                 {"status=fault estimated_us=''", VERDICT_BROKEN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        record old = estimated_row(10, "gemv", ""), new = estimated_row(10, "gemv", cases[i].new);
        comparison c = comparison_make(&(record_list){&old, 1}, &(record_list){&new, 1}, NULL, 3);
        assert_int_equal(c.count, 1);
        assert_int_equal(c.pairs[0].verdict, cases[i].verdict);
        comparison_free(&c);
        record_free(&old);
        record_free(&new);
    }
}

// Returns the winner's threads, or 0. The emulator itself is quickest where the card is slowest.
static double tune(const char *card, size_t *runs) {
    const experiment_info *gemv = catalogue_experiment(built_in_catalogue(), "gemv", NULL);
    text_list ranges = {0};
    text_list_split(&ranges, "variant=tree threads=32:512:x2", " ");
    series *s = series_tune(gemv, NULL, &ranges, &(record){0}, 1000, &(failure){0});
    for (job j; series_next(s, &j);) {
        record row = estimated_row(9, j.request, "");
        if (!record_has(&row, "threads"))
            record_set(&row, "threads", "256");
        double distance = fabs(log2(record_number(&row, "threads") / 128));
        record_setf(&row, "time_us", "%g", 10 - distance);
        record_setf(&row, "estimated_us", "%g", 1 + distance);
        record_set(&row, "estimated_for", card);
        series_tell(s, &row);
        record_free(&row);
    }
    double threads = series_winner(s) ? record_number(series_winner(s), "threads") : 0;
    *runs = series_measure(s).done;
    series_free(s);
    text_list_free(&ranges);
    return threads;
}

static void the_tuner_ranks_estimates_and_runs_no_finals(void **state) {
    (void)state;
    size_t runs;
    assert_int_equal(tune("H100", &runs), 128);
    assert_int_equal(runs, 1 + 5 + 1);
    assert_int_equal(tune("", &runs), 0);
    assert_int_equal(runs, 1);
}

int main(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_estimate_has_two_digits_and_a_mark),
        cmocka_unit_test(a_rows_time_follows_its_origin),
        cmocka_unit_test(an_experiments_own_names_stay_its_own),
        cmocka_unit_test(estimates_rank_only_with_those_for_the_same_card),
        cmocka_unit_test(the_result_says_why_in_the_smallest_console),
        cmocka_unit_test(a_measured_time_is_explained_by_the_same_bars),
        cmocka_unit_test(with_no_estimate_the_reason_or_a_recording_is_shown),
        cmocka_unit_test(every_plot_shows_the_estimate_and_marks_it),
        cmocka_unit_test(estimates_are_compared_only_with_their_like),
        cmocka_unit_test(the_tuner_ranks_estimates_and_runs_no_finals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
