// What the console's panes show together: nothing twice, nothing unnamed, and no room wasted.
#include "tests/support/desk.h"

#include "tests/support/rows.h"
#include "tui/actions/actions.h"
#include "tui/panes/plot_pane.h"
#include "views/plot/model.h"
#include "views/result.h"
#include <stdlib.h>
#include <string.h>

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void widen(desk *d) {
    d->width = 160;
    d->height = 48;
    desk_draw(d);
    desk_settle(d);
}

static void a_large_terminal_has_the_source_with_its_costs(void **state) {
    desk *d = *state;
    assert_null(d->console->work->trace_client); // a small one pays nothing for it
    desk_set(d, "variant", "thread-column");
    widen(d);
    assert_shows(d, "share of the time");
    assert_shows(d, "gemv/thread-column.cu");
    assert_shows(d, "sectors (taken/ideal)");
    assert_shows(d, "(base)  ≈"); // the list of variants has their times
    assert_int_equal(desk_runs(d), 3);

    desk_set(d, "threads", "2000");
    assert_hides(d, "share of the time");
    assert_shows(d, "__global__");
    desk_do(d, "uRV"); // the last of the recorded runs is of a library
    assert_shows(d, "time by variant");
    assert_hides(d, "has no source");
    desk_do(d, "\033");
    desk_click(d, "(taken/ideal)");
    assert_shows(d, "[Explain]");
    assert_int_equal(occurrences(d->screen, "Limits"), 1);
}

static void all_variants_appear_once(void **state) {
    desk *d = *state;
    size_t variants = d->console->work->tab->experiment->variant_count - 1; // no cuBLAS
    desk_set(d, "threads", "64");
    desk_do(d, "u");
    size_t before = desk_runs(d);
    desk_do(d, "a");
    assert_int_equal(desk_runs(d), before + variants - 2);
    const plot *p = plot_pane_plot(d->console->work);
    assert_int_equal(p->count, variants + 1);
    assert_int_equal(p->notes.count, 0); // the run with other threads is not among them
    assert_string_equal(record_get(desk_shown(d), "variant"), "tuned");

    widen(d);
    assert_int_equal(occurrences(d->screen, "  texture  "), 2); // a bar and a row
    // The CPU has one time, and one ratio, which is the result's.
    p = plot_pane_plot(d->console->work);
    assert_true(p->series[variants].points[0].y == record_number(desk_shown(d), "cpu_us"));
    assert_string_equal(p->series[variants].note.text, "");
    desk_do(d, "a");
    assert_int_equal(desk_runs(d), before + 2 * variants - 2);
}

static void a_result_of_another_variant_is_named(void **state) {
    desk *d = *state;
    assert_hides(d, "not the form's");
    desk_do(d, "\t\tk");
    assert_shows(d, "texture, not the form's tuned");
    desk_do(d, "RV");
    assert_shows(d, "cublas, not the form's tuned");

    lesson l;
    assert_true(lesson_parse("t",
                             "# T\n> experiment gemv\n## S\n> set rows=200 cols=8 variant=texture\n"
                             "> sweep variant=texture,tuned\n> view result\n> ask Which?\nBoth.\n",
                             &l, NULL));
    player_start(d->console, &l);
    desk_settle(d);
    assert_string_equal(record_get(desk_shown(d), "variant"), "texture");
    widen(d);
    assert_shows(d, "gemv/texture.cu");
    assert_hides(d, "≈"); // until it is revealed
    desk_do(d, " ");
    assert_shows(d, "share of the time");
    assert_shows(d, "Runs of this step");
    lesson_free(&l);
}

static void variants_and_modes_are_plotted_together(void **state) {
    desk *d = *state;
    desk_do(d, "svariant=texture,tuned memory=device,zero-copy\r");
    const plot *p = plot_pane_plot(d->console->work);
    assert_true(p->count == 2 && p->series[0].count == 2 && p->series[1].count == 2);
}

static void a_sweep_over_iterations_shows_how_the_answer_settles(void **state) {
    desk *d = *state;
    console_input(d->console, (input){INPUT_PASTE, .pasted = "jacobi variant=tiled n=16"});
    desk_settle(d);
    desk_do(d, "siterations=1,4\r");
    assert_shows(d, "residual by iterations");
    assert_shows(d, " at iterations=4");
    assert_shows(d, " result ");
    assert_hides(d, "estimated"); // the residual is real
    desk_do(d, "m");
    assert_shows(d, "result by iterations");
    desk_do(d, "m");
    assert_shows(d, "time by iterations");
}

static void what_a_run_printed_is_under_its_result(void **state) {
    desk *d = *state;
    desk_type(d, "r");
    for (int i = 1; i <= 20; i++)
        log_add(&d->console->runner.log, i < 20 ? "working" : "0 pixels are wrong");
    desk_settle(d);
    d->width = 140;
    d->height = 48;
    assert_shows(d, "│ 0 pixels are wrong");
    desk_do(d, "\t\tj");
    assert_hides(d, "It printed");
}

static void a_wide_result_has_each_figure_once(void **state) {
    (void)state;
    record row = made_row("gemv", "backend=emulated result=3.25");
    record card = made_row("gemv", "recorded=gemv-ladder result=3.25 registers=48");
    canvas c = canvas_new(120, 30, true);
    result_draw(&(result_view){&row, .recorded = &card}, &c);
    char *text = canvas_string(&c);
    assert_int_equal(occurrences(text, "result"), 1);
    assert_has(text, "registers");
    free(text);
    canvas_free(&c);
    record_free(&row);
    record_free(&card);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        desk_test(a_large_terminal_has_the_source_with_its_costs),
        desk_test(all_variants_appear_once),
        desk_test(a_result_of_another_variant_is_named),
        desk_test(variants_and_modes_are_plotted_together),
        desk_test(a_sweep_over_iterations_shows_how_the_answer_settles),
        desk_test(what_a_run_printed_is_under_its_result),
        cmocka_unit_test(a_wide_result_has_each_figure_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
