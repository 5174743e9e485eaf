// Where the panes go: arithmetic only. Rectangles never overlap or leave the screen, and a pane
// that is not shown is empty.
#pragma once
#include "views/canvas.h"

typedef struct {
    int x, y, width, height;
} rect;

typedef struct {
    int width, height;
    int status_lines;
    int lesson_lines;   // of text; 0 outside a lesson
    bool enlarged;      // one pane, under the settings on a single line
    bool wide_view;     // the view needs some 80 columns, if need be those of the form
    bool runs_in_front; // where only one of the view and the runs is shown
    bool side;          // the view would like the source beside it
    bool few_runs;      // a short table will do
} layout_options;

typedef struct {
    rect header, lesson, form, strip, view, side, runs, status, keys;
} layout;

layout layout_plan(const layout_options *options);

bool rect_holds(rect r, int x, int y);
canvas rect_canvas(const canvas *screen, rect r);
