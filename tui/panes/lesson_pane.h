// The text of a lesson's step, over the other panes.
#pragma once
#include "tui/model/lesson.h"
#include "tui/panes/pane.h"

typedef struct {
    const lesson *lesson; // NULL outside a lesson
    size_t step;
    bool asking; // the step's answer and results are still hidden
    int scroll;
} lesson_pane;

// The lines that the step's text takes on a screen so wide, before and after its answer alike.
int lesson_pane_lines(const lesson_pane *p, const canvas *screen);
void lesson_pane_draw(lesson_pane *p, hotspots *spots, const canvas *area);
// Stands in for a result while the step asks for a prediction.
void lesson_pane_draw_prompt(const canvas *inside);
