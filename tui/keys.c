#include "tui/keys.h"

#include "lab/model/program_rows.h"
#include "tui/actions/actions.h"

// Situations. A key works in any of those in its `when`.
enum {
    ALWAYS = 1,
    FORM = 2, // these four tell where the focus is
    RUNS = 4,
    VIEW = 8,
    ROW = 16,    // on the table, or on a view of one of its rows
    RESULT = 32, // these three tell what is in view
    PLOT = 64,
    CODE = 128,
    MANUAL = 256,
    LESSON = 512,
    FREE = 1024,   // not in a lesson
    TEXT = 2048,   // the focus is on a view that scrolls
    CURSOR = 4096, // or on a plot
    MODES = 8192,  // the result is in view, of an experiment that has memory modes
};

typedef struct {
    const char *label; // or, with no action, a heading of the help
    const char *help;  // NULL if an earlier entry tells it
    unsigned when;
    struct {
        action *once;
        action_on *on;
    } act;              // one of the two
    uint32_t codes[10]; // `which` is the position here
    const char *word;   // for the bar
    unsigned in_bar;    // the situations in which it is there
    int rank;           // in a short bar, the lowest stay; of a heading, its column
} key;

static void ask_terminal(console *c, int which) {
    c->request = which ? REQUEST_SUSPEND : REQUEST_REPAINT;
}

static void toggle_mouse(console *c) {
    c->mouse = !c->mouse;
    notify(c->work, c->mouse ? "the mouse is on" : "the mouse is off, so it can select text");
}

static void show_help(console *c) { dialog_ask(&c->dialog, DIALOG_HELP, "Keys", "", "", NULL); }

static void interrupt(console *c) {
    bool waited_for = c->runner.task != TASK_NONE && c->runner.task != TASK_BASELINE;
    (waited_for ? runs_escape : files_quit)(c);
}

#define SIDEWAYS INPUT_LEFT, INPUT_RIGHT, 'h', 'l'
#define UPRIGHT INPUT_UP, INPUT_DOWN, 'k', 'j'

// clang-format off
static const key keys[] = {
    {"Lesson", NULL, LESSON},
    {"Space", "go on", LESSON, {.on = player_turn}, {INPUT_NONE, ' '}, "next", LESSON, 0},
    {"Bksp", "go back", LESSON, {.on = player_turn}, {INPUT_BACKSPACE}, "back", LESSON, 0},
    {"< >", "scroll its text", LESSON, {.on = player_scroll}, {'<', '>'}},

    {"Move", NULL, ALWAYS},
    {"1-9", "pick the experiment (also [ ])", ALWAYS, {.on = navigate_pick_tab}, {'1', '2', '3', '4', '5', '6', '7', '8', '9'}},
    {"", NULL, ALWAYS, {.on = navigate_next_tab}, {'[', ']'}},
    {"↑↓", "select or scroll (also k j)", ALWAYS, {.on = navigate_line}, {UPRIGHT}, "select", FORM | RUNS, 1},
    {"↑↓", NULL, TEXT, {.on = navigate_line}, {0}, "scroll", TEXT, 1},
    {"←→", "change a value (also h l)", FORM, {.on = setting_step}, {SIDEWAYS}, "change", FORM, 1},
    {"←→", "in the runs: sort by a column", RUNS, {.on = runs_sort}, {SIDEWAYS}, "sort", RUNS, 1},
    {"←→↑↓", "in a plot: read out a point", VIEW, {.on = navigate_sideways}, {SIDEWAYS}, "read", CURSOR, 1},
    {"i", "invert the sort", ALWAYS, {runs_reverse}, {'i'}, "invert", RUNS, 5},
    {"C", "choose the columns of the runs", ALWAYS, {columns_ask}, {'C'}, "columns", RUNS, 4},
    {"PgDn", "page; also PgUp, Home, End", ALWAYS, {.on = navigate_page}, {INPUT_PAGE_UP, INPUT_PAGE_DOWN}, "page", CODE, 3},
    {"", NULL, ALWAYS, {.on = navigate_end}, {INPUT_HOME, INPUT_END}},
    {"Enter", "type a value, list or range", FORM, {setting_type}, {INPUT_ENTER}, "type", FORM, 8},
    {"Enter", "on a run: restore its settings", ROW, {runs_restore}, {INPUT_ENTER}, "restore", ROW, 2},
    {"u Del", "back to the default value", FORM, {setting_reset}, {'u', INPUT_DELETE}},
    {"Tab", "next pane", ALWAYS, {.on = navigate_next_focus}, {INPUT_BACK_TAB, INPUT_TAB}, "pane", ALWAYS, 7},

    {"Run", NULL, ALWAYS, .rank = 1},
    {"Esc", "cancel; else back to the form", ALWAYS, {runs_escape}, {INPUT_ESCAPE}},
    {"r", "run", ALWAYS, {runs_start}, {'r'}, "run", MANUAL, 1},
    {"L", "live: run on every change", ALWAYS, {runs_toggle_live}, {'L'}},
    {"z", "zero-copy on and off", ALWAYS, {setting_toggle_zero_copy}, {'z'}, "zero-copy", MODES, 9},
    {"a", "run all variants", ALWAYS, {sweep_variants}, {'a'}, "all", RESULT, 4},
    {"s", "sweep one or two parameters", ALWAYS, {sweep_ask}, {'s'}, "sweep", RESULT, 4},
    {"t", "tune threads, blocks and tile", ALWAYS, {sweep_tune}, {'t'}, "tune", RESULT, 6},
    {"b", "pin the run as the baseline", ALWAYS, {runs_pin}, {'b'}, "baseline", RUNS, 3},
    {"c", "the command that repeats it", ALWAYS, {runs_command}, {'c'}, "command", RUNS, 6},

    {"Look", NULL, ALWAYS, .rank = 1},
    {"v", "next view (V back)", ALWAYS, {.on = navigate_next_view}, {'V', 'v'}, "view", FORM | VIEW, 2},
    {"f", "full screen, and back", ALWAYS, {navigate_enlarge}, {'f'}, "full", PLOT | CODE | RUNS, 5},
    {"w", "why: explain the kernel", ALWAYS, {navigate_explain}, {'w'}, "why", RESULT, 8},
    {"d", "diff to the variant before", ALWAYS, {navigate_difference}, {'d'}, "diff", CODE, 4},
    {"E", "edit a copy of the kernel", ALWAYS, {editing_edit}, {'E'}, "edit", CODE, 4},
    {"p", "next kind of plot (P back)", ALWAYS, {.on = plots_next_kind}, {'P', 'p'}, "plot", PLOT, 2},
    {"m", "the measure that is plotted", ALWAYS, {plots_next_column}, {'m'}, "measure", PLOT, 5},
    {"x", "its x axis (y: a heat map's)", ALWAYS, {.on = plots_next_axis}, {'x', 'y'}, "axis", PLOT, 6},
    {"g", "log or linear scales", ALWAYS, {plots_next_scale}, {'g'}, "log", PLOT, 8},
    {"K", "the course: lessons, exercises", ALWAYS, {course_ask}, {'K'}, "course", RESULT, 3},
    {"R", "recorded results of a real GPU", FREE, {plots_next_recording}, {'R'}, "recorded", PLOT, 9},

    {"Files and terminal", NULL, ALWAYS},
    {"e", "export CSV, HTML or SVG", ALWAYS, {files_export}, {'e'}, "export", RESULT, 6},
    {"o", "open a CSV", FREE, {files_open}, {'o'}},
    {"M", "mouse on and off", ALWAYS, {toggle_mouse}, {'M'}},
    {"Ctrl-L", "redraw (Ctrl-Z suspends)", ALWAYS, {.on = ask_terminal}, {CONTROL('l'), CONTROL('z')}},
    {"?", "this help", ALWAYS, {show_help}, {'?'}, "help", ALWAYS, 0},
    {"q", "quit (Ctrl-C cancels first)", ALWAYS, {files_quit}, {'q'}, "quit", ALWAYS, 0},
    {"", NULL, ALWAYS, {interrupt}, {CONTROL('c')}},
};
// clang-format on

enum { RANKS = 10, HELP_COLUMN = 39, HELP_LABEL = 7 };

static unsigned situation(const console *c) {
    static const unsigned in_view[VIEWS] = {RESULT, PLOT, CODE, CODE, 0};
    static const unsigned on_view[VIEWS] = {ROW | TEXT, ROW | CURSOR, TEXT, TEXT, TEXT};
    unsigned now = ALWAYS | (c->lesson.lesson ? LESSON : FREE) | (c->work->live ? 0 : MANUAL);
    if (c->focus == PANE_RUNS)
        return now | RUNS | ROW;
    now |= c->view == VIEW_RESULT && !is_program_name(c->work->tab->name) ? MODES : 0;
    return now | in_view[c->view] | (c->focus == PANE_FORM ? FORM : VIEW | on_view[c->view]);
}

static void press(console *c, const key *k, int which) {
    if (k->act.on)
        k->act.on(c, which);
    else
        k->act.once(c);
}

static bool is_heading(const key *k) { return !k->act.on && !k->act.once; }

void keys_dispatch(console *c, uint32_t code) {
    unsigned now = situation(c);
    for (const key *k = keys; k < keys + COUNT_OF(keys); k++) {
        for (int which = 0; k->when & now && k->codes[which]; which++) {
            if (k->codes[which] == code) {
                press(c, k, which);
                return;
            }
        }
    }
}

// A click on the bar presses the entry's key or, of a pair, the one that goes forth.
void keys_click(console *c, int entry) {
    const key *k = &keys[entry];
    bool pair = k->codes[1] && k->act.on != plots_next_axis;
    press(c, k, pair || k->act.on == navigate_line);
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
        hotspot_add(&c->spots, line, (rect){x, 0, bar_width(&keys[i]) - 2, 1}, CLICK_KEY, i);
        x = canvas_text(line, x, 0, ROLE_ACCENT | STYLE_BOLD, keys[i].label);
        x = canvas_text(line, x + 1, 0, ROLE_PLAIN, keys[i].word) + 2;
    }
}

static bool in_help(const console *c, const key *k) {
    return (k->help || is_heading(k)) && k->when != (c->lesson.lesson ? FREE : LESSON);
}

int keys_draw_help(const console *c, const canvas *area, int top) {
    bool two_columns = area->width >= 2 * HELP_COLUMN;
    int lines[2] = {0}, column = 0;
    for (const key *k = keys; k < keys + COUNT_OF(keys); k++) {
        if (!in_help(c, k))
            continue;
        if (is_heading(k) && two_columns)
            column = k->rank;
        int x = column * area->width / 2, y = top + lines[column]++;
        if (is_heading(k)) {
            canvas_text(area, x + 1, y, STYLE_BOLD | STYLE_UNDERLINE, k->label);
            continue;
        }
        canvas_field(area, x, y, HELP_LABEL, ALIGN_RIGHT, ROLE_ACCENT | STYLE_BOLD, k->label);
        canvas_text(area, x + HELP_LABEL + 1, y, ROLE_PLAIN, k->help);
    }
    return lines[0] > lines[1] ? lines[0] : lines[1];
}
