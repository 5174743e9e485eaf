// What the console's keys do, with a real worker and no terminal.
#include "tests/support/desk.h"

#include "lab/base/files.h"
#include "lab/model/settings.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_shown(const desk *d, const char *name, const char *value) {
    assert_string_equal(record_get(desk_shown(d), name), value);
}

static const record *baseline(const desk *d) {
    return workspace_baseline(d->console->work, desk_shown(d));
}

static size_t rows_in(const char *path) {
    record_list rows = {0};
    assert_true(csv_load(path, &rows, NULL, &(failure){0}));
    size_t count = rows.count;
    record_list_free(&rows);
    return count;
}

static void opens_on_a_run_and_its_baseline(void **state) {
    desk *d = *state;
    assert_int_equal(desk_runs(d), 2);
    assert_shown(d, "variant", "tuned");
    assert_string_equal(record_get(baseline(d), "variant"), "texture");
    assert_shows(d, "emulated");
    assert_shows(d, "auto (");
    assert_int_equal(rows_in(d->console->runner.journal.path), 2);
}

static void the_newest_change_wins(void **state) {
    desk *d = *state;
    desk_set(d, "threads", "32");
    desk_do(d, "lll");
    assert_int_equal(desk_runs(d), 4);
    assert_shown(d, "threads", "256");
    desk_do(d, "Lh");
    assert_int_equal(desk_runs(d), 4);
    assert_shows(d, "not the form's settings");
    desk_do(d, "r");
    assert_shown(d, "threads", "128");
}

static void typed_values_are_read_or_refused(void **state) {
    desk *d = *state;
    desk_set(d, "rows", "2^8");
    assert_shown(d, "rows", "256");
    desk_set(d, "rows", "many");
    assert_shows(d, "'many' is not a number");
    desk_do(d, "\033");
    assert_shown(d, "rows", "256");
    desk_set(d, "threads", "2000");
    assert_shown(d, "status", "invalid");
    desk_do(d, "u");
    assert_shown(d, "status", "ok");
    desk_set(d, "rows", "1e12");
    assert_shows(d, "this size does not fit");
    desk_do(d, "u");
    desk_set(d, "file", "missing.mtx");
    assert_shows(d, "missing.mtx");
    assert_shown(d, "status", "invalid");
}

static void paste(desk *d, const char *text) {
    console_input(d->console, (input){INPUT_PASTE, .pasted = text});
    desk_settle(d);
}

static void pasted_settings_are_applied_whole_or_not_at_all(void **state) {
    desk *d = *state;
    paste(d, " threads=64\u00a0blocks=2\r\n");
    assert_shown(d, "threads", "64");
    assert_shown(d, "blocks", "2");
    size_t runs = desk_runs(d);
    static const char *const refused[][2] = {
        {"quit\r", "only settings"},      {"", "only settings"},
        {"threads=32 rows=many", "many"}, {"threads=32 row=5", "rows"},
        {"zdot threads=32 n=x", "'x'"},   {"so threads=32 is best", "'is' is not"},
        {"threads='32", "quote"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        paste(d, refused[i][0]);
        assert_shows(d, refused[i][1]);
        assert_string_equal(record_get(&d->console->work->tab->given, "threads"), "64");
        assert_int_equal(desk_runs(d), runs);
        assert_int_equal(d->console->request, REQUEST_NONE);
    }
    paste(d, "$ warplab run romberg levels=3 \\\r\n  f='x * x' --device cpu\n");
    assert_shown(d, "f", "x * x");
    assert_shows(d, "but not --device cpu");
}

static void a_paste_fills_a_field_and_answers_nothing(void **state) {
    desk *d = *state;
    desk_do(d, "e");
    paste(d, "\t結果.csv\r");
    assert_shows(d, "> 結果.csv");
    assert_int_not_equal(access("結果.csv", F_OK), 0);
    char *too_long = text_format("%0*d", PASTE_LIMIT + 1, 0);
    paste(d, too_long);
    free(too_long);
    assert_shows(d, "the limit is 4000 bytes");
    desk_do(d, "\re\r");
    assert_int_equal(rows_in("結果.csv"), 2);
    paste(d, "r");
    assert_shows(d, "is there already");
}

static void the_form_tells_what_a_variant_ignores(void **state) {
    desk *d = *state;
    desk_set(d, "variant", "texture");
    assert_shows(d, "8 derived");
    assert_shows(d, "not used");
    size_t runs = desk_runs(d);
    desk_do(d, "jjjl");
    assert_shows(d, "texture has no use for tile");
    assert_int_equal(desk_runs(d), runs);
}

static void each_experiment_keeps_its_own(void **state) {
    desk *d = *state;
    desk_do(d, "z");
    desk_type(d, "5\033");
    assert_shows(d, "[zdot]");
    assert_int_equal(desk_runs(d), 0);
    desk_do(d, "[");
    assert_int_equal(desk_runs(d), 3);
    assert_shown(d, "memory", "zero-copy");
}

static void a_baseline_is_never_from_another_problem(void **state) {
    desk *d = *state;
    desk_do(d, "bz");
    assert_string_equal(record_get(baseline(d), "variant"), "tuned");
    assert_int_equal(desk_runs(d), 3);
    desk_set(d, "rows", "300");
    assert_string_equal(record_get(baseline(d), "variant"), "texture");
    assert_string_equal(record_get(baseline(d), "rows"), "300");
    assert_string_equal(record_get(baseline(d), "memory"), "device");
}

static void a_row_gives_its_settings_and_command(void **state) {
    desk *d = *state;
    desk_do(d, "\t\tk\r");
    assert_string_equal(tab_variant(d->console->work->tab)->name, "texture");
    desk_do(d, "c");
    assert_shows(d, "warplab run gemv variant=texture");
    assert_shows(d, " \\\n");
}

static void a_cancelled_sweep_keeps_its_rows(void **state) {
    desk *d = *state;
    desk_type(d, "sblocks = 1:5000:1\r");
    for (int waited_ms = 0; desk_runs(d) < 5; waited_ms += 2) {
        assert_true(waited_ms < HANG_MS);
        usleep(2000);
        console_update(d->console);
    }
    assert_shows(d, "/5000");
    size_t runs = desk_runs(d);
    desk_do(d, "\033");
    assert_shows(d, "which are kept");
    assert_int_equal(desk_runs(d), runs);
    assert_int_equal(rows_in(d->console->runner.journal.path), runs);
    desk_do(d, "sblocks=1:1e6:1\r");
    assert_int_equal(d->console->dialog.problem.status, WL_BAD_INPUT);
}

static void sweeps_choose_their_picture(void **state) {
    desk *d = *state;
    desk_set(d, "blocks", "1,2,4");
    assert_int_equal(plot_kind_of(d->console->work->tab->own->plot), PLOT_LINES);
    desk_do(d, "\th");
    assert_shown(d, "blocks", "2");
    desk_do(d, "sthreads=32, 64 blocks=1,2\r");
    assert_int_equal(plot_kind_of(d->console->work->tab->own->plot), PLOT_HEAT);
    assert_int_equal(desk_runs(d), 2 + 3 + 4);
    desk_do(d, "ppp");
    assert_true(record_has(desk_shown(d), "timeline"));
}

static size_t runs_plotted(const desk *d) {
    return run_table_plotted(d->console->work->tab->own).count;
}

static void a_plot_starts_afresh_unless_the_sweep_is_alike(void **state) {
    desk *d = *state;
    desk_do(d, "sthreads=32,64\r");
    assert_int_equal(runs_plotted(d), 2);
    desk_do(d, "svariant=tree threads=32,64\r");
    assert_int_equal(runs_plotted(d), 4);
    desk_do(d, "sblocks=1,2,4\r");
    assert_shows(d, "from run 7 on");
    desk_do(d, "\t\tjjj");
    assert_int_equal(runs_plotted(d), 9);
    desk_do(d, "eplot.svg\r");
    assert_int_equal(access("plot.svg", R_OK), 0);
}

static void tuning_ends_with_its_winner_in_the_form(void **state) {
    desk *d = *state;
    desk_set(d, "variant", "texture");

    desk_do(d, "t");
    assert_shows(d, "estimated for H100, at threads=");
    assert_row(desk_shown(d), "ok", "");
    assert_shown(d, "threads", record_get(&d->console->work->tab->given, "threads"));
}

static void what_has_no_estimate_is_said_and_not_tuned(void **state) {
    desk *d = *state;
    desk_do(d, "smemory=device,managed\r");
    assert_shows(d, "1 with no estimate");
    desk_set(d, "memory", "managed");
    size_t runs = desk_runs(d);
    desk_do(d, "t");
    assert_shows(d, "there is no estimate to tune by: ");
    assert_int_equal(desk_runs(d), runs);
}

static void sectors_are_plotted_like_any_column(void **state) {
    desk *d = *state;
    desk_do(d, "sblocks=1,2\r");
    desk_do(d, "mmm");
    assert_shows(d, "sectors by blocks");
}

static void all_variants_run_and_the_table_sorts(void **state) {
    desk *d = *state;
    desk_do(d, "a");
    assert_int_equal(runs_plotted(d),
                     d->console->work->tab->experiment->variant_count - 1); // no cuBLAS
    assert_shows(d, "time by variant");
    desk_do(d, "\t\tl");
    desk_press(d, INPUT_HOME);
    assert_shown(d, "variant", "shuffle");
    desk_do(d, "i");
    desk_press(d, INPUT_HOME);
    assert_shown(d, "variant", "wide");
}

static void the_columns_of_the_runs_can_be_chosen(void **state) {
    desk *d = *state;
    desk_do(d, "C");
    assert_shows(d, "[x] speedup");
    desk_click(d, "[x] speedup");
    desk_click(d, "[ ] result");
    desk_do(d, "\r");
    assert_hides(d, "vs CPU");
    assert_shows(d, "result status");
    desk_do(d, "R");
    assert_shows(d, "result status");
    desk_do(d, "C \033C");
    assert_shows(d, "[x] blocks");
    desk_do(d, "u");
    assert_shows(d, "vs CPU");
}

static void code_gets_the_full_width(void **state) {
    desk *d = *state;
    desk_do(d, "vv");
    assert_int_equal(d->console->layout.view.width, 80);
    assert_shows(d, "Runs");
    desk_do(d, "jl");
    assert_int_equal(desk_runs(d), 3);
    d->width = 160;
    d->height = 50;
    desk_click(d, "shuffle");
    assert_shows(d, "gemv/shuffle.cu");
}

static void export_neither_overwrites_nor_repeats(void **state) {
    desk *d = *state;
    desk_do(d, "e\rz");
    assert_int_equal(rows_in("results.csv"), 2);
    desk_do(d, "e\r");
    assert_shows(d, "results.csv is there already");
    desk_do(d, "\033");
    assert_int_equal(rows_in("results.csv"), 2);
    desk_do(d, "e\rae\ra");
    assert_int_equal(rows_in("results.csv"), 3);
    desk_do(d, "o\r");
    assert_shows(d, "3 were here already");
    assert_int_equal(desk_runs(d), 3);

    desk_write("marks.csv", "name,mark\nA,1\n");
    desk_do(d, "ema\t\rra");
    assert_int_not_equal(d->console->dialog.problem.status, WL_OK);
    char *text = read_text_file("marks.csv", 100, NULL);
    assert_string_equal(text, "name,mark\nA,1\n");
    free(text);
}

static void opened_rows_join_their_experiment(void **state) {
    desk *d = *state;
    record rows[2] = {record_copy(desk_shown(d)), record_copy(desk_shown(d))};
    record_set(&rows[0], "device", "another card");
    record_set(&rows[1], "experiment", "unheard-of");
    record_set(&rows[1], "request", "unheard-of n=1");
    assert_true(csv_save("other.csv", rows, 2, &(failure){0}));
    record_free(&rows[0]);
    record_free(&rows[1]);
    desk_do(d, "oother.csv\r");
    assert_shows(d, "unheard-of");
    assert_int_equal(desk_runs(d), 3);
    assert_shown(d, "device", "another card");
    assert_null(baseline(d));
}

static void quitting_asks_when_the_journal_has_failed(void **state) {
    desk *d = *state;
    journal_close(&d->console->runner.journal);
    desk_write("file", "");
    char *under_a_file = text_format("%s/file/state", d->folder);
    setenv("XDG_STATE_HOME", under_a_file, 1);
    free(under_a_file);
    desk_do(d, "r");
    assert_shows(d, "the journal cannot be written");
    desk_do(d, "q");
    assert_int_equal(d->console->request, REQUEST_NONE);
    desk_do(d, "e\rq");
    assert_int_equal(d->console->request, REQUEST_QUIT);
}

static void the_mouse_reaches_tabs_values_rows_and_keys(void **state) {
    desk *d = *state;
    desk_click(d, "memory");
    desk_click(d, "›");
    assert_shown(d, "memory", "pinned");
    desk_click(d, "texture");
    assert_shown(d, "variant", "texture");
    console_input(d->console, (input){INPUT_WHEEL_DOWN, 10, d->console->layout.runs.y + 2});
    assert_shown(d, "variant", "tuned");
    desk_click(d, "Source");
    assert_shows(d, "gemv/tuned.cu");
    desk_click(d, "? help");
    assert_shows(d, "pin the run as the baseline");
}

static void a_crash_and_a_time_out_are_a_row_each(void **state) {
    desk *d = *state;
    desk_set(d, "variant", "texture");
    desk_do(d, "Emine.cu\r");
    assert_int_equal(d->console->request, REQUEST_EDITOR);
    assert_row(desk_shown(d), "ok", "");
    char *text = read_text_file("mine.cu", 1 << 20, NULL);
    const char *body = strchr(strstr(text, "__global__"), '{') + 1;
    char *broken = text_format("%.*s *(volatile int *)8 = 0;%s", (int)(body - text), text, body);
    desk_write("mine.cu", broken);
    desk_settle(d);
    assert_shown(d, "status", "fault");
    assert_shows(d, "run 5, fault: ");

    d->console->work->options.timeout_s = 0.5;
    assert_true(workspace_reopen(d->console->work, NULL));
    text_replace(&broken, text_format("%.*s for (volatile int i = 0;; i = 1) {}%s",
                                      (int)(body - text), text, body));
    desk_write("mine.cu", broken);
    desk_settle(d);
    assert_shows(d, "timeout: one solve took over 0.5 s");

    d->console->work->options.timeout_s = 0;
    assert_true(workspace_reopen(d->console->work, NULL));
    desk_write("mine.cu", text);
    desk_do(d, "w");
    assert_row(desk_shown(d), "ok", "");
    assert_shows(d, "sectors");
    assert_int_equal(desk_runs(d), 7);
    free(broken);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        desk_test(opens_on_a_run_and_its_baseline),
        desk_test(the_newest_change_wins),
        desk_test(typed_values_are_read_or_refused),
        desk_test(pasted_settings_are_applied_whole_or_not_at_all),
        desk_test(a_paste_fills_a_field_and_answers_nothing),
        desk_test(the_form_tells_what_a_variant_ignores),
        desk_test(each_experiment_keeps_its_own),
        desk_test(a_baseline_is_never_from_another_problem),
        desk_test(a_row_gives_its_settings_and_command),
        desk_test(a_cancelled_sweep_keeps_its_rows),
        desk_test(sweeps_choose_their_picture),
        desk_test(a_plot_starts_afresh_unless_the_sweep_is_alike),
        desk_test(tuning_ends_with_its_winner_in_the_form),
        desk_test(what_has_no_estimate_is_said_and_not_tuned),
        desk_test(sectors_are_plotted_like_any_column),
        desk_test(all_variants_run_and_the_table_sorts),
        desk_test(the_columns_of_the_runs_can_be_chosen),
        desk_test(code_gets_the_full_width),
        desk_test(export_neither_overwrites_nor_repeats),
        desk_test(opened_rows_join_their_experiment),
        desk_test(quitting_asks_when_the_journal_has_failed),
        desk_test(the_mouse_reaches_tabs_values_rows_and_keys),
        desk_test(a_crash_and_a_time_out_are_a_row_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
