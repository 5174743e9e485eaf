// Lesson files, and their player.
#include "tests/support/desk.h"

#include "export/recorded.h"
#include "lab/base/embedded.h"
#include "lab/model/settings.h"
#include "tui/actions/actions.h"
#include <stdlib.h>
#include <string.h>

#define START "# Title\n> experiment gemv\n"

static const char sample[] = START "> set rows=200 cols=8\n"
                                   "// a comment\n"
                                   "## One\n"
                                   "A first\nsentence.\n\nA second.\n- an item\n"
                                   "> set variant=texture\n"
                                   "> view source line='sum +='\n"
                                   "## Two\n"
                                   "Before.\n"
                                   "> sweep threads=32,64\n"
                                   "> view runs\n"
                                   "> ask Which wins?\n"
                                   "After.\n"
                                   "## Three\n"
                                   "> experiment romberg\n"
                                   "> set f='x * x' levels=3\n";

static lesson parsed(const char *text) {
    lesson l;
    failure why = {0};
    lesson_parse("t", text, &l, &why);
    assert_string_equal(why.text, "");
    return l;
}

static void assert_is_sample(const char *text) {
    lesson l = parsed(text);
    assert_int_equal(l.count, 3);
    assert_string_equal(l.title, "Title");
    assert_string_equal(l.steps[0].text, "A first sentence.\nA second.\n- an item");
    assert_string_equal(record_get(&l.steps[0].options, "line"), "sum +=");
    assert_string_equal(record_get(&l.steps[1].settings, "rows"), "200");
    assert_string_equal(record_get(&l.steps[1].settings, "variant"), "texture");
    assert_string_equal(l.steps[1].sweep.items[0], "threads=32,64");
    assert_string_equal(l.steps[1].question, "Which wins?");
    assert_string_equal(l.steps[1].answer, "After.");
    assert_false(record_has(&l.steps[2].settings, "rows"));
    assert_string_equal(record_get(&l.steps[2].settings, "f"), "x * x");
    lesson_free(&l);
}

static void any_line_ending_reads_the_same(void **state) {
    (void)state;
    static const char *const endings[] = {"\n", "\r\n", "\r", " \t\n  "};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *text = text_copy("");
        for (const char *at = sample; *at; at++)
            text_replace(&text, *at == '\n' ? text_format("%s%s", text, endings[i])
                                            : text_format("%s%c", text, *at));
        assert_is_sample(text);
        free(text);
    }
}

static void mistakes_name_their_line(void **state) {
    const desk *d = *state;
    static const char *const cases[][2] = {
        {"", "t:1: a lesson starts with its title"},
        {START, "t:1: the lesson has no step"},
        {"# Title\n## Step\n", "t:2: the step has no experiment"},
        {START "words\n", "t:3: this text is in no step"},
        {START "## S\n# note\n", "t:4: a lesson has one title"},
        {START "> sweep threads=32,64\n", "t:3: '> sweep' belongs in a step"},
        {START "## S\n> show result\n", "t:4: after > comes"},
        {START "## S\n> view pie\n", "t:4: there is no view 'pie'"},
        {START "## S\n> view lines x_scale=wide\n", "t:4: x_scale is linear or log"},
        {START "## S\n> set f='x\n", "t:4: a quote is not closed"},
        {START "## S\n> set experiment=zdot\n", "t:4: the experiment has a line of its own"},
        {START "## S\n> ask A?\n> ask B?\n", "t:5: a step asks one question"},
        {START "## S\n> set row=1\n", "t:3: in this step, unknown parameter 'row'"},
        {START "## S\n> sweep threads=1:x\n", "t:3: in this step, threads"},
        {START "## S\n> view lines column=speed\n", "t:3: in this step, gemv has no result"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lesson l;
        failure why = {0};
        if (lesson_parse("t", cases[i][0], &l, &why))
            assert_false(lesson_check(&l, workspace_catalogue(d->console->work), &why));
        lesson_free(&l);
        why.text[strlen(cases[i][1])] = 0;
        assert_string_equal(why.text, cases[i][1]);
    }
}

static void steps_go_on_and_back_and_keep_the_answer_hidden(void **state) {
    desk *d = *state;
    lesson l = parsed(sample);
    player_start(d->console, &l);
    desk_settle(d);
    assert_shows(d, "1/3  One");
    assert_shows(d, "sum +=");
    desk_do(d, " ");
    assert_shows(d, "Which wins?");
    assert_hides(d, "After.");
    assert_hides(d, " ok");
    desk_do(d, " ");
    assert_shows(d, "After.");
    assert_int_equal(d->console->work->tab->temporary->rows.count, 2);
    desk_do(d, "z");
    assert_shows(d, "zero-copy");
    size_t runs = desk_runs(d);
    desk_do(d, " ");
    assert_shows(d, "[romberg]");
    desk_do(d, "\177");
    assert_shows(d, "After.");
    assert_hides(d, "zero-copy");
    assert_int_equal(desk_runs(d), runs);
    lesson_free(&l);
}

// Two values of a range fill a plot as well as twelve. recorded_lessons_test.c has them all.
static void shorten_ranges(lesson *l, const catalogue *c) {
    for (lesson_step *step = l->steps; step < l->steps + l->count; step++) {
        for (size_t i = 0; i < step->sweep.count; i++) {
            char **range = &step->sweep.items[i], *values = strchr(*range, '=');
            if (!values || !strchr(values, ':'))
                continue;
            *values++ = 0;
            const experiment_info *e = catalogue_experiment(c, step->experiment, NULL);
            text_list all = {0};
            assert_true(
                values_parse(catalogue_parameter(e, *range, NULL), values, &all, &(failure){0}));
            assert_true(all.count >= 2);
            text_replace(range, text_format("%s=%s,%s", *range, all.items[0], all.items[1]));
            text_list_free(&all);
        }
    }
}

// A recording never passes for a live run, nor shares a step with one.
static void play_shipped(desk *d, const embedded_file *file) {
    lesson l = parsed(file->text);
    failure why = {0};
    lesson_check(&l, workspace_catalogue(d->console->work), &why);
    assert_string_equal(why.text, "");
    shorten_ranges(&l, workspace_catalogue(d->console->work));
    player_start(d->console, &l);
    size_t estimated = 0;
    for (bool last = false; !last; desk_type(d, " ")) {
        const console *c = d->console;
        desk_settle(d);
        assert_hides(d, "scroll this text");
        assert_hides(d, "There is no trace");
        assert_row(desk_shown(d), "ok", "");
        if (c->view == VIEW_PLOT && !c->lesson.asking)
            assert_null(plot_problem(tab_runs(c->work->tab)->plot));
        if (row_recorded(desk_shown(d)) && !c->lesson.asking && c->view <= VIEW_PLOT)
            assert_shows(d, "recorded");
        if (row_estimated(desk_shown(d)) && !c->lesson.asking && c->view == VIEW_RESULT)
            assert_shows(d, "≈");
        estimated += row_estimated(desk_shown(d));
        const record_list *rows = &tab_runs(c->work->tab)->rows;
        for (size_t i = 0; i < rows->count; i++)
            assert_int_equal(row_recorded(&rows->items[i]), row_recorded(desk_shown(d)));
        if (text_equal(l.steps[c->lesson.step].view, "timeline")) // the emulator's would mislead
            assert_true(row_recorded(desk_shown(d)));
        assert_hides(d, "`");
        last = c->lesson.step + 1 == l.count && !c->lesson.asking;
    }
    assert_true(estimated > 0);
    lesson_free(&l);
}

static void shipped_lessons_fit_and_name_their_recordings(void **state) {
    size_t count = 0;
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (text_starts(file->path, "kernels/") && text_ends(file->path, ".lesson")) {
            play_shipped(*state, file);
            count++;
        }
    }
    assert_true(count >= 5);
}

static void recordings_are_shown_apart_from_the_runs(void **state) {
    desk *d = *state;
    desk_do(d, "R");
    assert_true(row_recorded(desk_shown(d)));
    assert_shows(d, "gemv-ladder, recorded on");
    desk_do(d, "e\r");
    assert_shows(d, "wrote 2 runs");
    for (int i = 0; i < 100 && d->console->work->tab->temporary; i++)
        desk_do(d, "R");
    assert_true(row_emulated(desk_shown(d)));
    desk_do(d, "sthreads=32,64\r");
    desk_do(d, "R");
    assert_shows(d, "gemv-threads, recorded on");
    desk_do(d, "\033");
    assert_shows(d, "from run 3 on");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_line_ending_reads_the_same),
        desk_test(mistakes_name_their_line),
        desk_test(steps_go_on_and_back_and_keep_the_answer_hidden),
        desk_test(shipped_lessons_fit_and_name_their_recordings),
        desk_test(recordings_are_shown_apart_from_the_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
