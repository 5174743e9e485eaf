#include "tui/console.h"

#include "tui/actions/actions.h"
#include "tui/keys.h"
#include "tui/panes/plot_pane.h"
#include <stdlib.h>

console *console_open(const client_options *options, failure *why) {
    workspace *work = workspace_open(options, why);
    if (!work)
        return NULL;
    console *c = allocate(1, sizeof *c);
    c->work = c->runner.work = work;
    c->mouse = true;
    if (record_has(&work->device, "notice"))
        log_add(&c->runner.log, record_get(&work->device, "notice"));
    editing_open(c);
    return c;
}

void console_close(console *c) {
    runner_free(&c->runner);
    tracer_free(&c->tracer);
    workspace_close(c->work);
    editing_close(c);
    dialog_close(&c->dialog);
    source_pane_free(&c->source);
    explain_pane_free(&c->explain);
    cost_pane_free(&c->costs);
    free(c->export_path);
    free(c);
}

static pane pane_at(const console *c, int x, int y) {
    if (rect_holds(c->layout.form, x, y) || rect_holds(c->layout.strip, x, y))
        return PANE_FORM;
    return rect_holds(c->layout.view, x, y)   ? PANE_VIEW
           : rect_holds(c->layout.runs, x, y) ? PANE_RUNS
                                              : PANES;
}

static void turn_wheel(console *c, int x, int y, int direction) {
    pane p = pane_at(c, x, y);
    bool text = p == PANE_VIEW && (c->view == VIEW_SOURCE || c->view == VIEW_LOG);
    if (p != PANES) {
        navigate_within(c, p, 0, direction * (text ? 3 : 1));
    } else if (rect_holds(c->layout.side, x, y)) {
        c->costs.scroll += 3 * direction;
        if (c->source.listing)
            listing_move(c->source.listing, 3L * direction, 0);
    }
}

// `x` and `y` are within the hotspot.
static void click_hotspot(console *c, hotspot spot, int x, int y) {
    tab *t = c->work->tab;
    bool selected = c->focus == PANE_FORM && t->selected == spot.which;
    switch (spot.target) {
    case CLICK_TAB:
        navigate_pick_tab(c, spot.which);
        break;
    case CLICK_VIEW:
        navigate_show(c, (view)spot.which);
        break;
    case CLICK_KEY:
        keys_click(c, spot.which);
        break;
    case CLICK_PARAMETER:
        c->focus = PANE_FORM;
        t->selected = spot.which;
        if (selected)
            setting_type(c);
        break;
    case CLICK_VARIANT:
        record_set(&t->given, "variant", t->experiment->variants[spot.which].name);
        runner_settings_changed(&c->runner);
        break;
    case CLICK_ARROW:
        setting_step(c, spot.which);
        break;
    case CLICK_LIVE:
        runs_toggle_live(c);
        break;
    case CLICK_LESSON:
        player_turn(c, 1);
        break;
    case CLICK_PLOT:
        navigate_focus(c, PANE_VIEW);
        plot_click(plot_pane_plot(c->work), x, y);
        plot_pane_follow_cursor(c->work);
        break;
    case CLICK_EXPLANATION:
        navigate_focus(c, PANE_VIEW);
        explanation_click(c->explain.explanation, y);
        break;
    case CLICK_COSTS:
        navigate_show(c, VIEW_EXPLAIN);
        break;
    case CLICK_TABLE:
        navigate_focus(c, PANE_RUNS);
        run_table_show(tab_runs(t), table_click(tab_runs(t)->table, x, y));
    }
}

static void click(console *c, int x, int y) {
    for (size_t i = c->spots.count; i-- > 0;) {
        hotspot spot = c->spots.items[i];
        if (rect_holds(spot.area, x, y)) {
            c->spots.count = 0; // they may be out of date until the next drawing
            click_hotspot(c, spot, x - spot.area.x, y - spot.area.y);
            return;
        }
    }
    if (pane_at(c, x, y) != PANES)
        navigate_focus(c, pane_at(c, x, y));
}

void console_input(console *c, input in) {
    text_replace(&c->work->notice, NULL);
    bool from_terminal = in.code == CONTROL('l') || in.code == CONTROL('z');
    if (in.code == INPUT_PASTE)
        paste_text(c, in.pasted);
    else if (c->dialog.kind != DIALOG_NONE && !from_terminal)
        dialog_input(&c->dialog, in, c);
    else if (in.code == INPUT_CLICK)
        click(c, in.x, in.y);
    else if (in.code == INPUT_WHEEL_UP || in.code == INPUT_WHEEL_DOWN)
        turn_wheel(c, in.x, in.y, in.code == INPUT_WHEEL_UP ? -1 : 1);
    else
        keys_dispatch(c, in.code);
}

bool console_wants_update(const console *c) {
    return c->layout.side.width && !c->tracer.wants_costs;
}

void console_update(console *c) {
    editing_update(c);
    c->runner.wants_trace = c->view == VIEW_EXPLAIN;
    c->runner.browsing = c->focus != PANE_FORM;
    runner_update(&c->runner);
    c->tracer.wants_costs = c->layout.side.width > 0;
    tracer_update(&c->tracer, c->work, c->runner.task == TASK_NONE);
}
