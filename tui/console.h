// The console without its terminal: keys and the worker's events in, a canvas out. tui/loop.h joins
// it to a real terminal, and tests drive it directly. Calls go one way: from the files of this
// folder to actions/, from there to panes/, and from there to model/.
#pragma once
#include "tui/panes/cost_pane.h"
#include "tui/panes/dialog.h"
#include "tui/panes/explain_pane.h"
#include "tui/panes/lesson_pane.h"
#include "tui/panes/log_pane.h"
#include "tui/panes/source_pane.h"

typedef enum { PANE_FORM, PANE_VIEW, PANE_RUNS, PANES } pane;
typedef enum { VIEW_RESULT, VIEW_PLOT, VIEW_SOURCE, VIEW_EXPLAIN, VIEW_LOG, VIEWS } view;
// What only the owner of the terminal can do.
typedef enum {
    REQUEST_NONE,
    REQUEST_QUIT,
    REQUEST_REPAINT,
    REQUEST_SUSPEND,
    REQUEST_EDITOR,
} terminal_request;

// What to open when the console has closed: a built-in lesson, a program's file, or neither. Its
// owner frees these.
typedef struct {
    char *lesson, *program;
} successor;

struct console {
    workspace *work;
    runner runner;
    tracer tracer;

    source_pane source;
    explain_pane explain;
    cost_pane costs;
    log_pane log;
    lesson_pane lesson;
    dialog dialog;

    pane focus;
    view view;
    bool mouse, enlarged, runs_in_front;
    layout layout; // of the latest drawing, for the mouse and the page keys
    hotspots spots;
    terminal_request request;
    const char *topic; // of the course, while its dialogs are open
    successor next;

    char *export_path; // the latest
    int watch_fd;      // inotify
    record watched;    // its folders, by watch descriptor
};

// Starts the worker and opens the device. The first update runs the first experiment.
console *console_open(const client_options *options, failure *why);
void console_close(console *c);

void console_input(console *c, input in);
// Takes the worker's events and saved files, and starts the next job. Never waits for the worker.
void console_update(console *c);
bool console_wants_update(const console *c); // the latest drawing has made room for more
void console_draw(console *c, const canvas *screen);
