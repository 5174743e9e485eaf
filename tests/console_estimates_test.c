// How the console shows estimates, and when it falls back on recordings or traces a GPU's run.
#include "tests/support/desk.h"

#include "tests/support/rows.h"
#include "tui/actions/actions.h"
#include "tui/model/replay.h"
#include <stdlib.h>

// A row with the form's request.
static record row_of_form(const desk *d, double estimated_us, const char *fields) {
    char *request = tab_request(d->console->work->tab);
    record row = estimated_row(estimated_us, request, fields);
    record_set(&row, "request", request);
    record_set(&row, "device", record_get(&d->console->work->device, "device"));
    free(request);
    return row;
}

static void an_estimate_is_shown_before_its_check_ends(void **state) {
    desk *d = *state;
    tab *t = d->console->work->tab;
    t->provisional = row_of_form(d, 4.247, "");
    record_set(&t->provisional, "status", "");
    assert_shows(d, "≈ 4.2 µs, estimated for H100");
    assert_shows(d, "checking");
    assert_hides(d, "777");
    desk_press(d, 'v');
    assert_shows(d, "≈ 4.2 µs, estimated for H100; checking the result");
    record_free(&t->provisional);
}

static void the_log_never_has_the_emulators_time(void **state) {
    desk *d = *state;
    record row = row_of_form(d, 4.247, "");
    log_add_row(&d->console->runner.log, &row, 3);
    record_set(&row, "estimated_us", "");
    record_set(&row, "estimate_note", "pages move");
    log_add_row(&d->console->runner.log, &row, 4);
    record_free(&row);
    desk_do(d, "V");
    assert_shows(d, "run 3, tuned: ok, ≈ 4.2 µs, estimated for H100");
    assert_shows(d, "run 4, tuned: ok, no estimate (pages move)");
}

static void an_estimate_for_another_card_is_not_taken_for_ours(void **state) {
    desk *d = *state;
    run_table *s = d->console->work->tab->own;
    record ours = row_of_form(d, 4, ""), theirs = row_of_form(d, 9, "estimated_for=T4");
    record like = record_copy(&ours);
    run_table_take(s, &ours, true);
    run_table_take(s, &theirs, true);
    assert_int_equal(run_table_find(s, record_get(&like, "request"), &like), s->rows.count - 2);
    record_free(&like);
}

static const record *offer(desk *d, const char *request, const record *row) {
    workspace *w = d->console->work;
    return replay_choose_row(w, w->tab, &(job){.request = request}, row);
}

static void one_run_with_no_estimate_turns_a_whole_step_to_recordings(void **state) {
    desk *d = *state;
    workspace *w = d->console->work;
    tab_set_temporary(w->tab, run_table_new("step", workspace_catalogue(w)));
    record tree = estimated_row(5, "gemv variant=tree", "");
    record split = estimated_row(5, "gemv variant=split", "status=wrong");
    record_set(&split, "estimated_us", "");
    assert_ptr_equal(offer(d, "gemv variant=tree", &tree), &tree);
    run_table_take(w->tab->temporary, &tree, true);
    assert_ptr_equal(offer(d, "gemv variant=split", &split), &split);
    record_set(&split, "status", "ok");
    assert_ptr_equal(offer(d, "gemv variant=split rows=7", &split), &split); // never recorded
    assert_true(row_estimated(desk_shown(d)));

    assert_true(row_recorded(offer(d, "gemv variant=split", &split)));
    assert_true(row_recorded(desk_shown(d)));
    assert_string_equal(record_get(desk_shown(d), "variant"), "tree");
    assert_true(row_recorded(replay_known_row(w, w->tab, &(job){.request = "gemv"}, true)));
    record_free(&split);
}

static void a_step_does_not_wait_for_a_run_that_it_will_not_show(void **state) {
    desk *d = *state;
    lesson l;
    assert_true(lesson_parse("t",
                             "# T\n> experiment frames\n## S\n> set frames=180\n"
                             "> sweep buffers=2,3\n> view lines column=frame_us\n",
                             &l, NULL));
    player_start(d->console, &l);
    desk_settle(d);
    assert_int_equal(tab_runs(d->console->work->tab)->rows.count, 2);
    assert_true(row_recorded(desk_shown(d)));
    assert_int_equal(desk_runs(d), 0);
    lesson_free(&l);
}

// The emulator stands in for the GPU: its last row is dressed as a measured one.
static void a_measured_run_is_traced_only_while_nothing_else_runs(void **state) {
    desk *d = *state;
    workspace *w = d->console->work;
    desk_set(d, "variant", "tree");
    record row = record_copy(desk_shown(d));
    record_set(&row, "backend", "cuda");
    for (field f = {0}; record_next(desk_shown(d), &f);)
        if (column_is_counted(f.name))
            record_set(&row, f.name, "");
    record_set(&row, "limited_by", "cpu");
    size_t at = desk_runs(d);
    run_table_take(w->tab->own, &row, true);

    tracer *t = &d->console->tracer;
    tracer_update(t, w, true);
    assert_true(t->busy);
    tracer_update(t, w, false);
    assert_false(t->busy);
    desk_settle(d);
    assert_true(record_is(&w->tab->own->traced[at], "backend", "cuda"));
    assert_true(record_number(&w->tab->own->traced[at], "sectors") > 0);
    assert_false(record_has(&w->tab->own->rows.items[at], "sectors"));
    assert_string_equal(record_get(&w->tab->own->rows.items[at], "limited_by"),
                        record_get(&w->tab->own->rows.items[at - 1], "limited_by"));
    assert_shows(d, "latency");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        desk_test(an_estimate_is_shown_before_its_check_ends),
        desk_test(the_log_never_has_the_emulators_time),
        desk_test(an_estimate_for_another_card_is_not_taken_for_ours),
        desk_test(one_run_with_no_estimate_turns_a_whole_step_to_recordings),
        desk_test(a_step_does_not_wait_for_a_run_that_it_will_not_show),
        desk_test(a_measured_run_is_traced_only_while_nothing_else_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
