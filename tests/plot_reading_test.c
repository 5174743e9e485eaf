// A plot can be read, and does not mislead: its numbers, scales, marks and styles.
#include "export/recorded.h"
#include "lab/model/settings.h"
#include "tests/support/plots.h"

#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { PANE_WIDTH = 49, PANE_HEIGHT = 11 }; // of the Plot view at 80 x 24

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static record *last(const record_list *rows) { return &rows->items[rows->count - 1]; }

static plot *grid_of(record_list *rows, int columns, int lines) {
    for (int tile = 1; tile <= lines; tile++) {
        for (int i = 1; i <= columns; i++) {
            char *settings = text_format("gemv threads=%d tile=%d", 32 * i, tile);
            add_estimated_row(rows, 1 + tile + 0.1 * (columns - i), settings, "");
            free(settings);
        }
    }
    return plot_of(rows, (plot_choice){PLOT_HEAT, .x = "threads", .y = "tile"});
}

static void a_small_heat_map_keeps_its_numbers_and_scale(void **state) {
    (void)state;
    for (int columns = 2; columns <= 32; columns *= 2) {
        for (int lines = 2; lines <= 11; lines += 3) {
            record_list rows = {0};
            plot *p = grid_of(&rows, columns, lines);
            const char *screen = drawn(p, PANE_WIDTH, PANE_HEIGHT, true, lines % 2 == 0);
            assert_has(screen, "██▓▓▒▒░░");
            assert_has(screen, "* best");
            assert_has(screen, "≈");
            assert_has(screen, "µs");
            assert_has(screen, columns <= 4 ? "*≈ 2.0 µs" : "*2.0");
            finish(p, &rows);
        }
    }
}

static void the_heat_map_has_one_graded_scale(void **state) {
    (void)state;
    record_list rows = {0};
    plot *p = grid_of(&rows, 4, 8);
    canvas c = canvas_new(PANE_WIDTH, PANE_HEIGHT, true);
    plot_draw(p, &c, false);
    style before = ROLE_SHADE;
    for (size_t i = 0; i < p->count; i++) {
        const plot_point *point = &p->series[i].points[3];
        style shade = canvas_at(&c, point->cell_x, point->cell_y)->style & ROLE_MASK;
        assert_in_range(shade, before, i ? ROLE_COUNT - 1 : ROLE_SHADE);
        assert_int_equal(role_colour(shade | STYLE_PATTERN), role_colour(ROLE_ACCENT));
        before = shade;
    }
    assert_int_equal(before, ROLE_COUNT - 1);
    char *printed;
    FILE *stream = open_memstream(&printed, &(size_t){0});
    canvas_print(&c, stream, COLOUR_256);
    fclose(stream);
    assert_has(printed, "48;5;227m");
    assert_lacks(printed, "▒");
    free(printed);
    canvas_free(&c);
    finish(p, &rows);
}

static void no_run_is_best_across_sizes(void **state) {
    (void)state;
    record_list rows = {0};
    for (int size = 1; size <= 3; size++)
        for (int i = 1; i <= 3; i++)
            add_timed_row(&rows, 100 * size * (1 + (i != size)), "gemv rows=%d threads=%d", size,
                          32 * i);
    plot *p = plot_of(&rows, (plot_choice){PLOT_HEAT, .x = "threads", .y = "rows"});
    for (size_t size = 0; size < 3; size++) {
        for (size_t i = 0; i < 3; i++) {
            assert_int_equal(p->series[size].points[i].marked, i == size);
            assert_float_equal(heat_share(p, &p->series[size].points[i]), i != size, 1e-6);
        }
    }
    assert_has(drawn(p, PANE_WIDTH, PANE_HEIGHT, true, false), "2.0×  * best of its size");
    plot_free(p);
    p = plot_of(&rows, (plot_choice){PLOT_LADDER, .x = "rows"});
    for (size_t i = 0; i < p->count; i++)
        assert_false(p->series[i].points[0].marked || *p->series[i].note.text);
    finish(p, &rows);

    for (int i = 0; i < 4; i++)
        add_timed_row(&rows, 1 + i, "gemv rows=%d cols=%d", 1 + i / 2, 1 + i % 2);
    p = plot_of(&rows, (plot_choice){PLOT_HEAT});
    assert_lacks(drawn(p, 80, 20, true, false), "*");
    finish(p, &rows);
}

static void a_heat_map_shows_the_best_over_the_rest(void **state) {
    (void)state;
    record_list rows = {0};
    add_timed_row(&rows, 0.1, "gemv threads=32 tile=1 blocks=1 rows=5");
    add_timed_row(&rows, 0.2, "gemv threads=32 tile=1 blocks=2"); // it is repeated
    for (int blocks = 1; blocks <= 4; blocks++)
        for (int i = 0; i < 4; i++)
            add_timed_row(&rows, blocks == i + 1 ? 1 + i : 50, "gemv threads=%d tile=%d blocks=%d",
                          32 << i % 2, 1 + i / 2, blocks);
    plot *p = plot_of(&rows, (plot_choice){PLOT_HEAT, .x = "threads", .y = "tile"});
    for (int i = 0; i < 4; i++)
        assert_float_equal(p->series[i / 2].points[i % 2].y, 1 + i, 0);
    plot_move(p, 1, 1);
    const char *screen = drawn(p, PANE_WIDTH, PANE_HEIGHT, true, true);
    assert_has(screen, "the fastest over blocks");
    assert_has(screen, "threads=64 tile=2: 4.00 µs ±0.5%  blocks=4");
    finish(p, &rows);
}

static void parameters_that_go_in_step_make_one_line(void **state) {
    (void)state;
    record_list rows = {0};
    for (int size = 8; size <= 32; size *= 2) {
        add_timed_row(&rows, size, "gemv variant=tree rows=%d cols=%d", size, 2 * size);
        add_timed_row(&rows, size, "gemv variant=tuned rows=%d cols=%d", size, 2 * size);
    }
    plot *p = plot_of(&rows, (plot_choice){.focus = last(&rows)});
    assert_true(p->kind == PLOT_LINES && p->count == 2 && p->series[1].count == 3);
    assert_has(drawn(p, PANE_WIDTH, PANE_HEIGHT, true, false), "cols goes in step with rows");
    plot_free(p);
    p = plot_of(&rows, (plot_choice){.x = "rows", .y = "cols"});
    assert_true(p->kind == PLOT_HEAT && p->count == 3);
    finish(p, &rows);
}

static void a_program_is_no_rival_of_its_kernels(void **state) {
    (void)state;
    record_list rows = {0};
    const char *const runs[] = {"program status=ok time_us=5", "plain status=ok time_us=3",
                                "tiled status=ok time_us=2"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        record row = {0};
        char *words = text_format("blur.cu variant=%s bytes_in=64 backend=cuda", runs[i]);
        assert_true(request_parse(words, &row, NULL));
        record_list_take(&rows, &row);
        free(words);
    }
    assert_int_not_equal(row_comparison_key(&rows.items[0], NULL),
                         row_comparison_key(last(&rows), NULL));
    plot *p = plot_of(&rows, (plot_choice){0});
    const char *const notes[] = {"1.5× slower", "best", "all kernels"};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        assert_string_equal(p->series[i].note.text, notes[i]);
    finish(p, &rows);
}

static void a_recording_of_memory_modes_shows_them_all(void **state) {
    (void)state;
    record_list rows = {0};
    assert_true(recorded_load("gemv-memory", &rows, NULL));
    plot *p = plot_of(&rows, (plot_choice){.focus = last(&rows)});
    const char *screen = drawn(p, PANE_WIDTH, PANE_HEIGHT, true, false);
    const char *const parts[] = {"device", "pinned", "zero-copy", "texture", "tuned"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(screen, parts[i]);
    finish(p, &rows);
}

static void every_dot_of_a_roofline_is_named(void **state) {
    (void)state;
    record_list rows = {0};
    const char *const variants[] = {"tree", "split", "wide"};
    for (int i = 0; i < 6; i++) {
        add_timed_row(&rows, 5, "gemv variant=%s threads=%d", variants[i % 3], 32 << i);
        record_set(last(&rows), "peak_gb_per_s", "3000");
        record_set(last(&rows), "peak_gflop_per_s", "60000");
        record_setf(last(&rows), "gb_per_s", "%d", i < 3 ? 1000 : 20);
        record_setf(last(&rows), "gflop_per_s", "%d", i < 3 ? 500 : 10);
    }
    plot *p = plot_of(&rows, (plot_choice){PLOT_ROOFLINE});
    assert_true(p->series[0].count == 1 && p->series[0].points[0].y == 500);
    assert_has(drawn(p, PANE_WIDTH, PANE_HEIGHT, true, false), "← tree, split, wide");
    double above = 0;
    for (const char *at = svg_of(p); (at = strstr(at, "<text")); at++) {
        if (strstr(at, ", 500 GFLOP/s") > strchr(at, '\n') || !strstr(at, ", 500 GFLOP/s"))
            continue;
        double y = strtod(strstr(at, " y=\"") + 4, NULL);
        assert_true(y - above > 14);
        above = y;
    }
    assert_int_equal(occurrences(svg_of(p), ", 500 GFLOP/s"), 3);
    finish(p, &rows);
}

// Of the last bar that has this read-out.
static double bar_length(const char *svg, const char *readout) {
    double length = NAN;
    for (const char *at = svg; (at = strstr(at, "<rect x")); at++)
        if (text_starts(strstr(at, "<title>") + strlen("<title>"), readout))
            length = strtod(strstr(at, "width=\"") + strlen("width=\""), NULL);
    return length;
}

static void bars_are_to_scale_or_say_that_they_are_not(void **state) {
    (void)state;
    record_list rows = {0};
    add_timed_row(&rows, 620, "gemv variant=thread-column");
    add_timed_row(&rows, 20, "gemv variant=teams");
    add_timed_row(&rows, 4, "gemv variant=tree");
    add_timed_row(&rows, 4, "gemv variant=texture");
    add_timed_row(&rows, 2, "gemv variant=tuned");
    plot *p = plot_of(&rows, (plot_choice){0});
    const char *svg = svg_of(p);
    assert_float_equal(bar_length(svg, "thread-column") / bar_length(svg, "teams"), 31, 0.5);
    assert_has(svg, "the short bars, enlarged");
    assert_int_equal(occurrences(svg, "<title>thread-column"), 1);
    assert_has(drawn(p, 100, 20, true, false), "off the scale");
    finish(p, &rows);
}

static void no_two_lines_share_a_style(void **state) {
    (void)state;
    record_list rows = {0};
    for (int i = 0; i < 2 * MOST_LINES; i++)
        add_timed_row(&rows, 1 + i, "gemv blocks=%d threads=%d", 1 + i / 2, 32 << i % 2);
    plot *p = plot_of(&rows, (plot_choice){PLOT_LINES, .x = "threads"});
    assert_int_equal(p->count, MOST_LINES);
    const char *svg = svg_of(p);
    for (int i = 0; i < MOST_LINES; i++) {
        char group[32], rule[32], colour[8];
        snprintf(group, sizeof group, "<g class=\"c%d\">", i);
        snprintf(rule, sizeof rule, ".c%d{color:", i);
        assert_int_equal(occurrences(svg, group), 1);
        snprintf(colour, sizeof colour, "%.7s", strstr(svg, rule) + strlen(rule));
        snprintf(rule, sizeof rule, "{color:%s}", colour);
        assert_int_equal(occurrences(svg, rule), 1);
    }
    finish(p, &rows);
}

static void measured_times_show_their_spread(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "gemv threads=32", "time_us=10 noise_pct=20 registers=30");
    add_made_row(&rows, "gemv threads=64", "time_us=5 noise_pct=0 registers=30");
    plot *p = plot_of(&rows, (plot_choice){0});
    assert_true(p->y.high >= 12);
    plot_move(p, -1, 0);
    assert_has(drawn(p, 100, 20, true, true), "threads=32: 10.0 µs ±20%");
    assert_has(drawn(p, 100, 20, true, true), "spread up to ±20%");
    assert_int_equal(occurrences(svg_of(p), "class=\"whisker\""), 1);
    plot_free(p);
    p = plot_of(&rows, (plot_choice){PLOT_LADDER, .x = "threads"});
    assert_has(drawn(p, 100, 20, true, false), "10.0 µs ±20%");
    assert_int_equal(occurrences(svg_of(p), "class=\"whisker\""), 1);
    plot_free(p);
    p = plot_of(&rows, (plot_choice){.column = "registers"});
    assert_lacks(drawn(p, 100, 20, true, true), "±");
    finish(p, &rows);
}

static void a_sweep_over_iterations_shows_its_convergence(void **state) {
    (void)state;
    record_list rows = {0};
    add_made_row(&rows, "jacobi iterations=10", "result=1.5 residual=0.1");
    add_made_row(&rows, "jacobi iterations=100", "result=1.25 residual=1e-6");
    plot *p = plot_of(&rows, (plot_choice){0});
    plot_move(p, -1, 0);
    const char *screen = drawn(p, PANE_WIDTH, 14, true, true);
    assert_has(screen, "residual by iterations");
    assert_has(screen, "result 1.25 at iterations=100");
    assert_has(screen, "iterations=10: 0.1  result 1.5");
    plot_free(p);
    p = plot_of(&rows, (plot_choice){PLOT_LINES}); // as a lesson asks for it
    assert_string_equal(p->y.name, "time_us");
    finish(p, &rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_heat_map_keeps_its_numbers_and_scale),
        cmocka_unit_test(the_heat_map_has_one_graded_scale),
        cmocka_unit_test(no_run_is_best_across_sizes),
        cmocka_unit_test(a_heat_map_shows_the_best_over_the_rest),
        cmocka_unit_test(parameters_that_go_in_step_make_one_line),
        cmocka_unit_test(a_program_is_no_rival_of_its_kernels),
        cmocka_unit_test(a_recording_of_memory_modes_shows_them_all),
        cmocka_unit_test(every_dot_of_a_roofline_is_named),
        cmocka_unit_test(bars_are_to_scale_or_say_that_they_are_not),
        cmocka_unit_test(no_two_lines_share_a_style),
        cmocka_unit_test(measured_times_show_their_spread),
        cmocka_unit_test(a_sweep_over_iterations_shows_its_convergence),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
