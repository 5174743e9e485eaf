// Plots: what goes into them, and that they can be drawn at any size.
#include "tests/support/plots.h"

#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void set_all(record_list *rows, size_t from, const char *name, const char *value) {
    for (size_t i = from; i < rows->count; i++)
        record_set(&rows->items[i], name, value);
}

static void add_sweep(record_list *rows, const char *settings, double scale) {
    for (int threads = 32; threads <= 512; threads *= 2)
        add_timed_row(rows, scale * 1024 / threads, "gemv %s threads=%d", settings, threads);
}

static void a_sweep_is_a_line_for_each_variant(void **state) {
    (void)state;
    record_list rows = {0};
    add_sweep(&rows, "variant=tuned", 1);
    add_sweep(&rows, "variant=tree", 3);
    add_made_row(&rows, "gemv variant=cublas", "time_us=5");
    add_made_row(&rows, "gemv variant=tuned threads=1024", "time_us=0.1 status=wrong");
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->kind, PLOT_LINES);
    assert_int_equal(p->count, 3);
    assert_string_equal(p->series[0].name, "tree");
    assert_int_equal(p->series[1].count, 5);
    assert_int_equal(p->series[2].look, SERIES_LEVEL);
    assert_true(p->x.log && p->y.log);
    const char *screen = drawn(p, 100, 24, true, false);
    const char *const parts[] = {
        "gemv: time by threads", "threads (log)", "10 µs", "▲ tuned", "256", "1 run is not ok"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(screen, parts[i]);

    plot_move(p, -9, 1);
    plot_move(p, 1, 0);
    assert_int_equal(plot_cursor_row(p), 1);
    assert_has(drawn(p, 50, 8, true, true), "tuned threads=64: 16.0 µs");
    plot_click(p, 49, 0);
    assert_int_equal(plot_cursor_row(p), 9);
    finish(p, &rows);
}

static void devices_and_problems_are_never_joined(void **state) {
    (void)state;
    record_list rows = {0};
    add_sweep(&rows, "", 1);
    add_sweep(&rows, "rows=100", 1);
    add_sweep(&rows, "", 900);
    set_all(&rows, 10, "estimated_us", "2");
    set_all(&rows, 10, "estimated_for", "T4");
    set_all(&rows, 10, "backend", "emulated");
    add_sweep(&rows, "", 1);
    set_all(&rows, 15, "recorded", "gemv-threads");
    plot *p = plot_of(&rows, (plot_choice){0});
    const char *const names[] = {"[H100] rows=11948", "[H100] rows=100",
                                 "[estimated for T4] rows=11948", "[recorded on H100] rows=11948"};
    assert_int_equal(p->count, COUNT_OF(names));
    for (size_t i = 0; i < p->count; i++)
        assert_string_equal(p->series[i].name, names[i]);
    finish(p, &rows);
}

static void values_that_follow_from_auto_do_not_part_a_line(void **state) {
    (void)state;
    record_list rows = {0};
    for (int i = 1; i <= 4; i++) {
        add_timed_row(&rows, i, "zdot n=%d", 1000 * i);
        record_setf(&rows.items[i - 1], "blocks", "%d", i);
        record_setf(&rows.items[i - 1], "pitch", "%d", 1000 * i);
    }
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->count, 1);
    assert_string_equal(p->x.name, "n");
    assert_false(p->x.log);
    finish(p, &rows);
}

static void two_launch_parameters_make_a_heat_map(void **state) {
    (void)state;
    record_list rows = {0};
    for (int tile = 4; tile >= 1; tile /= 2) {
        char settings[16];
        snprintf(settings, sizeof settings, "tile=%d", tile);
        add_sweep(&rows, settings, tile == 2 ? 1 : 2);
    }
    record_set(&rows.items[0], "status", "invalid");
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->kind, PLOT_HEAT);
    assert_string_equal(p->series[0].name, "1");
    assert_int_equal(p->series[2].count, 4);
    assert_has(drawn(p, 100, 20, true, false), "*2.00 µs");
    finish(p, &rows);
}

static void sweeps_that_only_cross_are_no_heat_map(void **state) {
    (void)state;
    record_list rows = {0};
    add_sweep(&rows, "", 1);
    for (int tile = 1; tile <= 8; tile *= 2)
        add_timed_row(&rows, tile, "gemv threads=32 tile=%d", tile);
    add_timed_row(&rows, 1, "gemv rows=5");
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->kind, PLOT_LINES);
    assert_int_equal(p->count, 1);
    assert_has(drawn(p, 100, 24, true, false), "5 of 10 runs shown");
    finish(p, &rows);
}

static void a_variant_that_lacks_a_parameter_shares_the_heat_map(void **state) {
    (void)state;
    record_list rows = {0};
    for (int i = 0; i < 4; i++) {
        add_timed_row(&rows, 1 + i, "frames variant=%s memory=%s", i % 2 ? "serial" : "tuned",
                      i / 2 ? "pinned" : "device");
        record_set(&rows.items[i], "tile", i % 2 ? "" : "1");
        record_set(&rows.items[i], "buffers", i % 2 ? "" : "4");
    }
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->kind, PLOT_HEAT);
    assert_true(p->count == 2 && p->series[0].count == 2 && p->series[1].count == 2);
    finish(p, &rows);
}

static void single_runs_do_not_bury_a_sweep(void **state) {
    (void)state;
    record_list rows = {0};
    const char *const others[] = {"thread-column", "tree", "texture", "shuffle", "cublas"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        add_timed_row(&rows, 500, "gemv variant=%s", others[i]);
    add_timed_row(&rows, 500, "gemv variant=cublas rows=5");
    for (int tile = 1; tile <= 8; tile++)
        add_timed_row(&rows, tile, "gemv tile=%d", tile);
    plot *p = plot_of(&rows, (plot_choice){0});
    const char *const names[] = {"texture", "tuned", "cublas"};
    assert_int_equal(p->count, COUNT_OF(names));
    for (size_t i = 0; i < p->count; i++)
        assert_string_equal(p->series[i].name, names[i]);
    finish(p, &rows);
}

static void a_long_list_is_plotted_around_its_focus(void **state) {
    (void)state;
    record_list rows = {0};
    for (int n = 1; n <= PLOT_NEAR_ROWS + 1000; n++)
        add_timed_row(&rows, n, "zdot n=%d", n);
    plot *p = plot_of(&rows, (plot_choice){.focus = &rows.items[5500]});
    assert_int_equal(plot_cursor_row(p), 5500);
    assert_has(drawn(p, 50, 12, true, false), "from runs 1001 to 6000");
    plot_free(p);
    p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->series[0].count, rows.count);
    finish(p, &rows);
}

static void the_ladder_keeps_to_one_problem(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "gemv variant=tree rows=5", "time_us=0.1");
    add_made_row(&rows, "gemv variant=shuffle", "time_us=0.1 status=wrong");
    add_made_row(&rows, "gemv variant=tuned threads=32", "time_us=3");
    add_made_row(&rows, "gemv variant=tuned", "time_us=2");
    add_made_row(&rows, "gemv variant=texture", "time_us=4 cpu_us=60");
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_int_equal(p->kind, PLOT_LADDER);
    assert_int_equal(p->count, 3);
    assert_string_equal(p->series[0].note.text, "baseline");
    assert_string_equal(p->series[1].note.text, "2.0× faster");
    assert_string_equal(p->series[2].name, "CPU");
    finish(p, &rows);
}

static void add_everything(record_list *rows) {
    add_sweep(rows, "variant=tree", 5);
    add_sweep(rows, "tile=1", 1);
    add_sweep(rows, "tile=2", 2);
    add_sweep(rows, "variant=tree tile=2", 4);
    const char *const fields[][2] = {
        {"gb_per_s", "2000"},
        {"gflop_per_s", "1000"},
        {"peak_gb_per_s", "3000"},
        {"peak_gflop_per_s", "60000"},
        {"timeline",
         "cpu:refill:0:40 stream0:kernel:20:90 cpu:refill:50:80 stream1:copy-out:90:100 junk"}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        set_all(rows, 0, fields[i][0], fields[i][1]);
}

static void the_roofline_and_the_timeline_use_measured_figures(void **state) {
    (void)state;
    record_list rows = {0};
    add_everything(&rows);
    plot *p = plot_of(&rows, (plot_choice){PLOT_ROOFLINE});
    assert_float_equal(p->series[0].points[0].x, 0.5, 0);
    assert_float_equal(p->series[p->count - 1].points[1].x, 20, 0);
    plot_free(p);
    p = plot_of(&rows, (plot_choice){PLOT_TIMELINE});
    assert_int_equal(p->count, 3);
    plot_move(p, 0, 1);
    const char *screen = drawn(p, 50, 8, true, true);
    assert_has(screen, "overlap 50%");
    assert_has(screen, "kernel on stream0: 70.0 µs, from 20.0 µs");
    finish(p, &rows);
}

static void an_empty_plot_says_why(void **state) {
    (void)state;
    record_list rows = {0};
    add_estimated_row(&rows, 4, "gemv", "");
    const struct {
        plot_choice choice;
        const char *cause;
    } cases[] = {
        {{PLOT_LINES}, "needs a sweep"},
        {{PLOT_HEAT}, "two parameters"},
        {{PLOT_ROOFLINE}, "bytes and arithmetic"},
        {{PLOT_TIMELINE}, "no timeline"},
        {{.column = "speedup"}, "emulated runs have no"},
        {{.column = "time_su"}, "time_us"},
        {{.x = "thraeds"}, "threads"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plot *p = plot_of(&rows, cases[i].choice);
        assert_non_null(plot_problem(p));
        assert_has(plot_problem(p), cases[i].cause);
        plot_move(p, 1, 1);
        assert_int_equal(plot_cursor_row(p), SIZE_MAX);
        plot_free(p);
    }
    record_list_free(&rows);
}

static void recorded_plots_are_named_so_at_every_size(void **state) {
    (void)state;
    record_list rows = {0};
    add_everything(&rows);
    set_all(&rows, 0, "recorded", "gemv-threads");
    for (plot_kind kind = PLOT_LINES; kind < PLOT_KINDS; kind++) {
        plot *p = plot_of(&rows, (plot_choice){kind});
        assert_null(plot_problem(p));
        for (int width = 0; width <= 300; width += 1 + width / 5) {
            for (int height = 0; height <= 100; height += 1 + height / 4) {
                bool unicode = (width + height) % 2;
                const char *screen = drawn(p, width, height, unicode, height % 3);
                if (width >= 20 && height)
                    assert_has(screen, "recorded on");
                if (!unicode)
                    assert_lacks(screen, "?");
                plot_click(p, width / 3, height / 2);
            }
        }
        plot_free(p);
    }
    record_list_free(&rows);
}

static void assert_drawable(plot *p, uint64_t seed) {
    plot_move(p, (int)(seed % 5) - 2, (int)(seed % 3) - 1);
    drawn(p, 20 + (int)(seed % 100), 4 + (int)(seed % 31), true, true);
    const char *svg = plot_problem(p) ? "" : svg_of(p);
    assert_lacks(svg, "nan\"");
    assert_lacks(svg, "inf\"");
}

static void odd_values_can_be_drawn(void **state) {
    (void)state;
    const char *const values[] = {"0", "-3", "1e-300", "9e299",     "-9e299", "nan", "inf",
                                  "",  "7",  "7",      "7.0000001", "64",     "x"};
    const char *const names[] = {"time_us",  "threads",       "tile",   "rows",
                                 "gb_per_s", "peak_gb_per_s", "cpu_us", "variant"};
    for (uint64_t seed = 0; seed < 150; seed++) {
        record_list rows = {0};
        add_everything(&rows);
        for (uint64_t i = 0; i < seed % 40; i++)
            record_set(&rows.items[wl_random(seed, 3 * i) % rows.count],
                       names[wl_random(seed, 3 * i + 1) % COUNT_OF(names)],
                       values[wl_random(seed, 3 * i + 2) % COUNT_OF(values)]);
        if (seed % 7 == 0)
            set_all(&rows, 0, "time_us", values[seed / 7 % COUNT_OF(values)]);
        for (plot_kind kind = PLOT_AUTO; kind < PLOT_KINDS; kind++) {
            plot *p = plot_of(
                &rows, (plot_choice){kind, .x_scale = seed % 3, .y_scale = seed / 3 % 3,
                                     .focus = seed % 2 ? &rows.items[seed % rows.count] : NULL});
            assert_drawable(p, wl_random(seed, kind));
            plot_free(p);
        }
        record_list_free(&rows);
    }
}

static void ticks_are_round_and_within_the_axis(void **state) {
    (void)state;
    const struct {
        plot_axis axis;
        const char *expected;
    } cases[] = {
        {{(char *)"time_us", .low = 0, .high = 2300}, "0|500 µs|1 ms|1.5 ms|2 ms|"},
        {{(char *)"time_us", .log = true, .low = 2.5, .high = 60}, "5 µs|10 µs|20 µs|50 µs|"},
        {{(char *)"n", .log = true, .binary = true, .low = 1024, .high = 0x1p22},
         "4k|32k|256k|2M|"},
        {{(char *)"levels", .whole = true, .low = 1, .high = 3}, "1|2|3|"},
        {{(char *)"n", .whole = true, .low = 0, .high = 4e6}, "0|1e6|2e6|3e6|4e6|"},
        {{(char *)"n", .log = true, .low = 2987, .high = 1048577, .stops = {2987, 47792, 1048577},
          .stop_count = 3},
         "2987|47792|1048577|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double ticks[MOST_TICKS];
        char text[256] = "", *end = text;
        for (size_t k = 0, count = axis_ticks(&cases[i].axis, 5, ticks); k < count; k++)
            end += sprintf(end, "%s|", axis_tick_text(&cases[i].axis, ticks[k]).text);
        assert_string_equal(text, cases[i].expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_is_a_line_for_each_variant),
        cmocka_unit_test(devices_and_problems_are_never_joined),
        cmocka_unit_test(values_that_follow_from_auto_do_not_part_a_line),
        cmocka_unit_test(two_launch_parameters_make_a_heat_map),
        cmocka_unit_test(sweeps_that_only_cross_are_no_heat_map),
        cmocka_unit_test(a_variant_that_lacks_a_parameter_shares_the_heat_map),
        cmocka_unit_test(single_runs_do_not_bury_a_sweep),
        cmocka_unit_test(a_long_list_is_plotted_around_its_focus),
        cmocka_unit_test(the_ladder_keeps_to_one_problem),
        cmocka_unit_test(the_roofline_and_the_timeline_use_measured_figures),
        cmocka_unit_test(an_empty_plot_says_why),
        cmocka_unit_test(recorded_plots_are_named_so_at_every_size),
        cmocka_unit_test(odd_values_can_be_drawn),
        cmocka_unit_test(ticks_are_round_and_within_the_axis),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
