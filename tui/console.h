// The console without its terminal: keys and the worker's events in, a canvas out. tui/loop.h joins
// it to a real terminal, and tests drive it directly. Each part of the state below is changed by
// the file that its comment names.
#pragma once
#include "lab/model/findings.h"
#include "lab/series/series.h"
#include "lab/worker/client.h"
#include "tui/input.h"
#include "tui/journal.h"
#include "tui/layout.h"
#include "tui/ledger.h"
#include "tui/lesson.h"
#include "tui/line.h"
#include "views/explain.h"
#include "views/listing.h"

typedef struct console console;

// What a key or a click does. `which` tells one of an action's keys, or things, from the others.
typedef void action(console *c, int which);

typedef enum { PANE_FORM, PANE_VIEW, PANE_RUNS, PANES } pane;
typedef enum { VIEW_RESULT, VIEW_PLOT, VIEW_SOURCE, VIEW_EXPLAIN, VIEW_LOG, VIEWS } view;
// What only the owner of the terminal can do.
typedef enum { WISH_NONE, WISH_QUIT, WISH_REPAINT, WISH_SUSPEND, WISH_EDITOR } wish;

// An experiment, with its own settings and runs.
typedef struct {
    char *name;
    const experiment_info *experiment;
    record given; // canonical values; the others have their defaults
    int selected, first_line;
    bool wants_run;
    ledger *own;   // what was measured or opened
    ledger *aside; // shown in its place while not NULL: a recorded set, or a lesson's step
    char *swept;   // the first parameter of the latest sweep; or NULL
    char *baseline_tried;
} tab;

typedef enum { TASK_NONE, TASK_RUN, TASK_SERIES, TASK_BASELINE, TASK_TRACE } task;

// runner.c
typedef struct {
    task task; // what the worker is doing
    tab *tab;  // and for whom
    char *request;
    double started_us;
    record progress, provisional;
    series *series;
    bool tuning;
    size_t failed; // rows of the series
    finding_list findings;
} runner;

// code_pane.c
typedef struct {
    bool difference;
    listing *listing;
    char *source, *before; // what the listing was made from
    bool outdated;
    char *failed_source, *errors; // of the latest compile error
    char *line_wanted;            // by a lesson
    int marked_line;              // that line in the listing; or 0
    char *traced;                 // the request that the next three are about
    finding_list findings;
    record trace_row;
    explanation *explanation;
    const record *figures; // only compared: the row that the explanation was made with
    int explained_line;
} code_pane;

// log_pane.c
enum { LOG_LINES = 2000 };
typedef struct {
    char *lines[LOG_LINES]; // a ring
    size_t count, job_start;
    int back; // lines scrolled up from the end
} log_pane;

// dialog.c. An answer that is refused keeps the dialog open, with the reason.
typedef bool dialog_answer(console *c, const char *answer, failure *why);
typedef enum { DIALOG_NONE, DIALOG_LINE, DIALOG_PATH, DIALOG_CHOICE, DIALOG_HELP } dialog_kind;
typedef struct {
    dialog_kind kind;
    char *title, *text;
    const char *letters, *hint;
    line_editor line;
    dialog_answer *answer;
    failure problem;
    int scroll;
} dialog;

// editing.c
typedef struct {
    int fd;
    record folders; // by watch descriptor
} watcher;

// player.c
typedef struct {
    const lesson *lesson; // NULL outside a lesson
    size_t step;
    bool asking;
    int scroll;
} player;

typedef struct {
    rect area;
    action *act;
    int which;
} hotspot;
enum { HOTSPOT_LIMIT = 256 };

struct console {
    client *client;
    client_options options;
    record device;
    record_list recorded; // loaded only with no GPU
    tab **tabs, *tab;
    size_t tab_count;

    pane focus;
    view view;
    bool live, mouse, enlarged, runs_in_front;
    wish wish;
    char *notice; // until the next key; or NULL
    style notice_style;
    char *export_path;

    runner runner;
    code_pane code;
    log_pane log;
    dialog dialog;
    watcher watcher;
    player player;
    journal journal;

    // screen.c: the latest drawing, for the mouse and the page keys.
    layout layout;
    const canvas *screen; // only while drawing
    hotspot hotspots[HOTSPOT_LIMIT];
    int hotspot_count;
    int click_x, click_y; // within the hotspot
};

// Starts the worker and opens the device. The first update runs the first experiment.
console *console_open(const client_options *options, failure *why);
void console_close(console *c);
// Goes to an experiment, and sets values as they were typed ("threads" is "1k").
bool console_choose(console *c, const char *experiment, const record *typed, failure *why);
// Starts another worker with `c->options`, keeping all settings and runs.
bool console_reopen(console *c, failure *why);

void console_input(console *c, input in);
// Takes the worker's events and saved files, and starts the next job. Never waits for the worker.
void console_update(console *c);
void console_draw(console *c, const canvas *screen);

// A sentence for the status line.
void console_tell(console *c, const char *format, ...) __attribute__((format(printf, 2, 3)));
void console_warn(console *c, const char *format, ...) __attribute__((format(printf, 2, 3)));

const catalogue *console_catalogue(const console *c);
bool console_emulated(const console *c);
tab *console_tab(const console *c, const char *name); // or NULL

ledger *tab_ledger(const tab *t); // the one on show
void tab_set_aside(tab *t, ledger *s);
const variant_info *tab_variant(const tab *t);
// The run of the form's present settings, perhaps still provisional; or NULL.
const record *console_current_row(const console *c);

// Frees `*text` and puts `with`, which may be NULL, in its place.
void text_replace(char **text, char *with);
// Of an action whose keys alternate between back and forth: -1 or 1.
static inline int direction_of(int which) { return which % 2 ? 1 : -1; }
