#include "tui/keys.h"

#include "tui/code_pane.h"
#include "tui/dialog.h"
#include "tui/editing.h"
#include "tui/files.h"
#include "tui/form.h"
#include "tui/panes.h"
#include "tui/player.h"
#include "tui/plot_pane.h"
#include "tui/runner.h"
#include "tui/screen.h"
#include "tui/sweep.h"

// Situations. A key works in any of those in its `when`.
enum {
    ALWAYS = 1,
    FORM = 2, // the next four tell where the focus is
    RUNS = 4,
    VIEW = 8,
    ROW = 16,    // on the table, or on a view of one of its rows
    RESULT = 32, // the next three tell what is in view
    PLOT = 64,
    CODE = 128,
    MANUAL = 256,
    LESSON = 512,
    FREE = 1024,   // not in a lesson
    TEXT = 2048,   // the focus is on a view that scrolls
    CURSOR = 4096, // or on a plot
};

typedef struct {
    const char *label; // or, with no action, a heading of the help
    const char *help;  // NULL if an earlier entry tells it
    unsigned when;
    action *act;
    uint32_t codes[10]; // `which` is the position here
    const char *word;   // for the bar
    unsigned in_bar;    // the situations in which it is there
    int rank;           // in a short bar, the lowest stay; of a heading, its column
} key;

static void make_wish(console *c, int which) { c->wish = which ? WISH_SUSPEND : WISH_REPAINT; }

static void toggle_mouse(console *c, int which) {
    (void)which;
    c->mouse = !c->mouse;
    console_tell(c, c->mouse ? "the mouse is on" : "the mouse is off, so it can select text");
}

static void interrupt(console *c, int which) {
    bool waited_for = c->runner.task != TASK_NONE && c->runner.task != TASK_BASELINE;
    (waited_for ? runner_escape : files_quit)(c, which);
}

#define SIDEWAYS INPUT_LEFT, INPUT_RIGHT, 'h', 'l'
#define UPRIGHT INPUT_UP, INPUT_DOWN, 'k', 'j'

// clang-format off
static const key keys[] = {
    {"Lesson", NULL, LESSON},
    {"Space", "go on", LESSON, player_turn, {INPUT_NONE, ' '}, "next", LESSON, 0},
    {"Bksp", "go back", LESSON, player_turn, {INPUT_BACKSPACE}, "back", LESSON, 0},
    {"< >", "scroll its text", LESSON, player_scroll, {'<', '>'}},

    {"Move", NULL, ALWAYS},
    {"1-9", "pick the experiment (also [ ])", ALWAYS, panes_pick_tab, {'1', '2', '3', '4', '5', '6', '7', '8', '9'}},
    {"", NULL, ALWAYS, panes_next_tab, {'[', ']'}},
    {"↑↓", "select or scroll (also k j)", ALWAYS, panes_line, {UPRIGHT}, "select", FORM | RUNS, 1},
    {"↑↓", NULL, TEXT, panes_line, {0}, "scroll", TEXT, 1},
    {"←→", "change a value (also h l)", FORM, form_step, {SIDEWAYS}, "change", FORM, 1},
    {"←→", "in the runs: sort by a column", RUNS, panes_sort, {SIDEWAYS}, "sort", RUNS, 1},
    {"←→↑↓", "in a plot: read out a point", VIEW, panes_sideways, {SIDEWAYS}, "read", CURSOR, 1},
    {"i", "invert the sort", ALWAYS, panes_reverse, {'i'}, "invert", RUNS, 5},
    {"PgDn", "page; also PgUp, Home, End", ALWAYS, panes_page, {INPUT_PAGE_UP, INPUT_PAGE_DOWN}, "page", CODE, 3},
    {"", NULL, ALWAYS, panes_end, {INPUT_HOME, INPUT_END}},
    {"Enter", "type a value, list or range", FORM, form_type, {INPUT_ENTER}, "type", FORM, 8},
    {"Enter", "on a run: restore its settings", ROW, panes_restore, {INPUT_ENTER}, "restore", ROW, 2},
    {"u Del", "back to the default value", FORM, form_reset, {'u', INPUT_DELETE}},
    {"Tab", "next pane", ALWAYS, panes_next_focus, {INPUT_BACK_TAB, INPUT_TAB}, "pane", ALWAYS, 7},

    {"Run", NULL, ALWAYS, .rank = 1},
    {"Esc", "cancel; else back to the form", ALWAYS, runner_escape, {INPUT_ESCAPE}},
    {"r", "run", ALWAYS, runner_run, {'r'}, "run", MANUAL, 1},
    {"L", "live: run on every change", ALWAYS, runner_toggle_live, {'L'}},
    {"z", "zero-copy on and off", ALWAYS, form_toggle_zero_copy, {'z'}, "zero-copy", RESULT, 9},
    {"a", "run all variants", ALWAYS, sweep_variants, {'a'}, "all", RESULT, 4},
    {"s", "sweep one or two parameters", ALWAYS, sweep_ask, {'s'}, "sweep", RESULT, 4},
    {"t", "tune threads, blocks and tile", ALWAYS, sweep_tune, {'t'}, "tune", RESULT, 6},
    {"b", "pin the run as the baseline", ALWAYS, panes_pin, {'b'}, "baseline", RUNS, 3},
    {"c", "the command that repeats it", ALWAYS, panes_command, {'c'}, "command", RUNS, 6},

    {"Look", NULL, ALWAYS, .rank = 1},
    {"v", "next view (V back)", ALWAYS, panes_next_view, {'V', 'v'}, "view", FORM | VIEW, 2},
    {"f", "full screen, and back", ALWAYS, panes_enlarge, {'f'}, "full", PLOT | CODE | RUNS, 5},
    {"w", "why: explain the kernel", ALWAYS, panes_explain, {'w'}, "why", RESULT, 8},
    {"d", "diff against the rung before", ALWAYS, code_toggle_difference, {'d'}, "diff", CODE, 4},
    {"E", "edit a copy of the kernel", ALWAYS, editing_edit, {'E'}, "edit", CODE, 4},
    {"p", "next kind of plot (P back)", ALWAYS, plot_pane_next_kind, {'P', 'p'}, "plot", PLOT, 2},
    {"m", "the measure that is plotted", ALWAYS, plot_pane_next_column, {'m'}, "measure", PLOT, 5},
    {"x", "its x axis (y: a heat map's)", ALWAYS, plot_pane_next_axis, {'x', 'y'}, "axis", PLOT, 6},
    {"g", "log or linear scales", ALWAYS, plot_pane_next_scale, {'g'}, "log", PLOT, 8},
    {"R", "recorded results of a real GPU", FREE, plot_pane_next_recording, {'R'}, "recorded", PLOT, 9},

    {"Files and terminal", NULL, ALWAYS},
    {"e", "export CSV, HTML or SVG", ALWAYS, files_export, {'e'}, "export", RESULT, 3},
    {"o", "open a CSV", FREE, files_open, {'o'}},
    {"M", "mouse on and off", ALWAYS, toggle_mouse, {'M'}},
    {"Ctrl-L", "redraw (Ctrl-Z suspends)", ALWAYS, make_wish, {CONTROL('l'), CONTROL('z')}},
    {"?", "this help", ALWAYS, dialog_help, {'?'}, "help", ALWAYS, 0},
    {"q", "quit (Ctrl-C cancels first)", ALWAYS, files_quit, {'q'}, "quit", ALWAYS, 0},
    {"", NULL, ALWAYS, interrupt, {CONTROL('c')}},
};
// clang-format on

enum { RANKS = 10, HELP_COLUMN = 39, HELP_LABEL = 7 };

static unsigned situation(const console *c) {
    static const unsigned in_view[VIEWS] = {RESULT, PLOT, CODE, CODE, 0};
    static const unsigned on_view[VIEWS] = {ROW | TEXT, ROW | CURSOR, TEXT, TEXT, TEXT};
    unsigned now = ALWAYS | (c->player.lesson ? LESSON : FREE) | (c->live ? 0 : MANUAL);
    if (c->focus == PANE_RUNS)
        return now | RUNS | ROW;
    return now | in_view[c->view] | (c->focus == PANE_FORM ? FORM : VIEW | on_view[c->view]);
}

void keys_dispatch(console *c, uint32_t code) {
    unsigned now = situation(c);
    for (const key *k = keys; k < keys + COUNT_OF(keys); k++) {
        for (int which = 0; k->when & now && k->codes[which]; which++) {
            if (k->codes[which] == code) {
                k->act(c, which);
                return;
            }
        }
    }
}

// A click on the bar presses the entry's key or, of a pair, the one that goes forth.
static void click_key(console *c, int which) {
    const key *k = &keys[which];
    bool pair = k->codes[1] && k->act != plot_pane_next_axis;
    k->act(c, pair || k->act == panes_line);
}

static int bar_width(const key *k) { return text_width(k->label) + text_width(k->word) + 3; }

void keys_draw_bar(console *c, const canvas *line) {
    unsigned now = situation(c);
    bool fits[COUNT_OF(keys)] = {0};
    int room = line->width + 1;
    for (int rank = 0; rank < RANKS; rank++) {
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            const key *k = &keys[i];
            if (k->rank == rank && k->in_bar & now && k->when & now && bar_width(k) <= room) {
                fits[i] = true;
                room -= bar_width(k);
            }
        }
    }
    for (int i = 0, x = 1; i < (int)COUNT_OF(keys); i++) {
        if (!fits[i])
            continue;
        screen_hotspot(c, line, (rect){x, 0, bar_width(&keys[i]) - 2, 1}, click_key, i);
        x = canvas_text(line, x, 0, ROLE_ACCENT | STYLE_BOLD, keys[i].label);
        x = canvas_text(line, x + 1, 0, ROLE_PLAIN, keys[i].word) + 2;
    }
}

static bool in_help(const console *c, const key *k) {
    return (k->help || !k->act) && k->when != (c->player.lesson ? FREE : LESSON);
}

int keys_draw_help(const console *c, const canvas *area, int top) {
    bool two_columns = area->width >= 2 * HELP_COLUMN;
    int lines[2] = {0}, column = 0;
    for (const key *k = keys; k < keys + COUNT_OF(keys); k++) {
        if (!in_help(c, k))
            continue;
        if (!k->act && two_columns)
            column = k->rank;
        int x = column * area->width / 2, y = top + lines[column]++;
        if (!k->act) {
            canvas_text(area, x + 1, y, STYLE_BOLD | STYLE_UNDERLINE, k->label);
            continue;
        }
        canvas_field(area, x, y, HELP_LABEL, ALIGN_RIGHT, ROLE_ACCENT | STYLE_BOLD, k->label);
        canvas_text(area, x + HELP_LABEL + 1, y, ROLE_PLAIN, k->help);
    }
    return lines[0] > lines[1] ? lines[0] : lines[1];
}
