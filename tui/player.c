#include "tui/player.h"

#include "tui/panes.h"
#include "tui/runner.h"
#include "tui/screen.h"
#include "tui/sweep.h"
#include <stdlib.h>
#include <string.h>

static const lesson_step *current_step(const console *c) {
    return &c->player.lesson->steps[c->player.step];
}

static void show_view(console *c, const lesson_step *s) {
    if (text_position(PLOT_KIND_NAMES, s->view) >= 0) {
        panes_show(c, VIEW_PLOT);
        record_set(&tab_ledger(c->tab)->choice, "kind", s->view);
    } else if (text_position("source,diff", s->view) >= 0) {
        panes_show(c, VIEW_SOURCE);
    } else if (*s->view || !s->sweep.count) {
        panes_show(c, text_equal(s->view, "explain") ? VIEW_EXPLAIN
                      : text_equal(s->view, "log")   ? VIEW_LOG
                                                     : VIEW_RESULT);
    }
    c->runs_in_front = text_equal(s->view, "runs");
    c->code.marked_line = 0;
    c->code.difference = text_equal(s->view, "diff");
    bool has_line = record_has(&s->options, "line");
    text_replace(&c->code.line_wanted, has_line ? text_copy(record_get(&s->options, "line")) : 0);
    for (field f = {0}; record_next(&s->options, &f);)
        record_set(&tab_ledger(c->tab)->choice, f.name, f.value);
}

static void enter_step(console *c, size_t step, bool asking) {
    c->player = (player){.lesson = c->player.lesson, .step = step};
    const lesson_step *s = current_step(c);
    c->player.asking = asking && *s->question;
    runner_cancel(c);
    tab *t = console_tab(c, s->experiment);
    record_free(&t->given);
    tab_set_aside(t, ledger_new("Runs of this step", console_catalogue(c)));
    c->focus = PANE_FORM;
    t->wants_run = true;
    failure why = {0};
    if (!console_choose(c, s->experiment, &s->settings, &why) ||
        (s->sweep.count && !sweep_start(c, &s->sweep, &why)))
        console_warn(c, "%s", why.text);
    show_view(c, s);
}

void player_start(console *c, const lesson *l) {
    c->player.lesson = l;
    enter_step(c, 0, true);
}

void player_turn(console *c, int which) {
    player *p = &c->player;
    bool onward = direction_of(which) > 0;
    if (*current_step(c)->question && p->asking == onward) {
        p->asking = !onward;
        p->scroll = 0;
    } else if (onward && p->step + 1 < p->lesson->count) {
        enter_step(c, p->step + 1, true);
    } else if (!onward && p->step > 0) {
        enter_step(c, p->step - 1, false);
    } else {
        console_tell(c, onward ? "that was the last step; the controls stay live, and q quits"
                               : "this is the first step");
    }
}

void player_scroll(console *c, int which) { c->player.scroll += direction_of(which); }

// Drops the backquotes from the lines of `page`, and marks what they enclose.
static void mark_code(const canvas *page) {
    bool inside = false;
    for (int y = 0; y < page->height; y++) {
        cell *line = canvas_at(page, 0, y);
        int kept = 0;
        for (int x = 0; x < page->width; x++) {
            inside ^= line[x].code == '`';
            if (line[x].code != '`')
                line[kept++] =
                    (cell){line[x].code, inside ? ROLE_KEYWORD | STYLE_BOLD : line[x].style};
        }
        while (kept < page->width)
            line[kept++] = (cell){' '};
    }
}

// Returns the lines that it needs.
static int draw_text(const lesson_step *s, bool asking, const canvas *area) {
    int y = 0;
    if (*s->text && (asking || !*s->answer))
        y += canvas_wrap(area, y, ROLE_PLAIN, s->text);
    if (*s->question)
        y += canvas_wrap(area, y, STYLE_BOLD | (asking ? ROLE_ACCENT : 0), s->question);
    if (*s->answer && !asking)
        y += canvas_wrap(area, y, ROLE_PLAIN, s->answer);
    return y;
}

// Returns how many lines do not fit.
static int draw_scrolled(player *p, const lesson_step *s, const canvas *area) {
    canvas ruler = canvas_part(area, 0, 0, area->width, 0);
    int hidden = draw_text(s, p->asking, &ruler) - area->height;
    p->scroll = clamp(p->scroll, 0, hidden);
    canvas page = canvas_new(area->width, p->scroll + area->height, area->unicode);
    draw_text(s, p->asking, &page);
    mark_code(&page);
    for (int y = 0; area->width && y < area->height; y++)
        memcpy(canvas_at(area, 0, y), canvas_at(&page, 0, p->scroll + y),
               (size_t)area->width * sizeof(cell));
    canvas_free(&page);
    return hidden;
}

int player_lines(const console *c, const canvas *screen) {
    canvas ruler = canvas_part(screen, 0, 0, screen->width - 4, 0);
    int before = draw_text(current_step(c), true, &ruler);
    int after = draw_text(current_step(c), false, &ruler);
    return clamp(before > after ? before : after, 1, screen->height);
}

void player_draw(console *c, const canvas *area) {
    player *p = &c->player;
    const lesson_step *s = current_step(c);
    char *title = text_format("%zu/%zu  %s", p->step + 1, p->lesson->count, s->title);
    canvas_box(area, ROLE_FAINT, title, STYLE_BOLD);
    free(title);
    canvas inside = canvas_part(area, 2, 1, area->width - 4, area->height - 2);
    int hidden = draw_scrolled(p, s, &inside);
    char *caption =
        text_format("%s%s%s", hidden > 0 ? "< > scroll this text" : "",
                    hidden > 0 && p->asking ? ", " : "", p->asking ? "Space reveals" : "");
    screen_caption(area, *caption ? ROLE_ACCENT : ROLE_FAINT,
                   *caption ? caption : p->lesson->title);
    free(caption);
    screen_hotspot(c, area, (rect){0, 0, area->width, area->height}, player_turn, 1);
}
