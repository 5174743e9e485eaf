#include "tui/actions/actions.h"

static const lesson_step *current_step(const console *c) {
    return &c->lesson.lesson->steps[c->lesson.step];
}

static void show_view(console *c, const lesson_step *s) {
    if (text_position(PLOT_KIND_NAMES, s->view) >= 0) {
        navigate_show(c, VIEW_PLOT);
        record_set(&tab_runs(c->work->tab)->choice, "kind", s->view);
    } else if (text_position("source,diff", s->view) >= 0) {
        navigate_show(c, VIEW_SOURCE);
    } else if (*s->view || !s->sweep.count) {
        navigate_show(c, text_equal(s->view, "explain") ? VIEW_EXPLAIN
                         : text_equal(s->view, "log")   ? VIEW_LOG
                                                        : VIEW_RESULT);
    }
    c->runs_in_front = text_equal(s->view, "runs");
    c->source.marked_line = 0;
    c->source.difference = text_equal(s->view, "diff");
    const char *line = record_get(&s->options, "line");
    text_replace(&c->source.line_wanted, *line ? text_copy(line) : NULL);
    text_replace(&c->explain.line_wanted, *line ? text_copy(line) : NULL);
    for (field f = {0}; record_next(&s->options, &f);)
        record_set(&tab_runs(c->work->tab)->choice, f.name, f.value);
}

static void enter_step(console *c, size_t step, bool asking) {
    c->lesson = (lesson_pane){.lesson = c->lesson.lesson, .step = step};
    const lesson_step *s = current_step(c);
    c->lesson.asking = asking && *s->question;
    runner_cancel(&c->runner);
    tab *t = workspace_tab(c->work, s->experiment);
    record_free(&t->given);
    tab_set_temporary(t, run_table_new("Runs of this step", workspace_catalogue(c->work)));
    c->focus = PANE_FORM;
    t->wants_run = true;
    failure why = {0};
    if (!workspace_choose(c->work, s->experiment, &s->settings, &why) ||
        (s->sweep.count && !sweep_start(c, &s->sweep, &why)))
        notify_problem(c->work, "%s", why.text);
    show_view(c, s);
}

void player_start(console *c, const lesson *l) {
    c->lesson.lesson = l;
    c->work->in_lesson = true;
    enter_step(c, 0, true);
}

void player_turn(console *c, int which) {
    lesson_pane *p = &c->lesson;
    bool onward = direction_of(which) > 0;
    if (*current_step(c)->question && p->asking == onward) {
        p->asking = !onward;
        p->scroll = 0;
    } else if (onward && p->step + 1 < p->lesson->count) {
        enter_step(c, p->step + 1, true);
    } else if (!onward && p->step > 0) {
        enter_step(c, p->step - 1, false);
    } else {
        notify(c->work, onward ? "that was the last step; the controls stay live, and q quits"
                               : "this is the first step");
    }
}

void player_scroll(console *c, int which) { c->lesson.scroll += direction_of(which); }
